//! `token --roster` and `token --organiser`.

use super::*;
use crate::support::{Ran, needs_sandbox};

const CLASS: &str =
    "Name,Email,Team\nAda Lovelace,ada@,Team Müller\n\"O'Brien, Zoë\",zoe@,\nŠárka Nová,sarka@,Team Müller\n";
const NAMES: [[&str; 2]; 3] =
    [["Ada Lovelace", "Team Müller"], ["O'Brien, Zoë", ""], ["Šárka Nová", "Team Müller"]];

fn enrol(lab: &Lab, list: impl AsRef<[u8]>, flags: &str) -> Ran {
    lab.write("class.csv", list);
    lab.run(&format!("token contest --roster class.csv {flags}"))
}

/// The name, the team and the token of each student.
fn rows(ran: &Ran) -> Vec<[String; 3]> {
    let mut sheet = csv::Reader::from_reader(ran.out.as_bytes());
    assert_eq!(sheet.headers().unwrap(), vec!["Name", "Team", "Token", "Note"], "{}", ran.err);
    sheet.records().map(|row| [0, 1, 2].map(|column| row.as_ref().unwrap()[column].to_owned())).collect()
}

#[test]
fn a_team_shares_an_entrant_and_a_late_student_ends_no_token() {
    needs_sandbox!();
    let lab = contest(&[]);
    let first =
        rows(&enrol(&lab, CLASS, "").exits(0).warns("1 team, and 1 student without a team. Made 2 tokens."));
    let (team, zoe) = (&first[0][2], &first[1][2]);
    assert_eq!(team, &first[2][2]);
    let longest = "𠮷".repeat(60);
    let grown = format!("{}Li Wei,,Team Müller\n{longest},,\n", CLASS.replace("Müller", "MÜLLER"));
    let second = rows(&enrol(&lab, grown, "").exits(0).warns("Made 1 token.").warns("Kept 2 earlier tokens"));
    assert!(second[..4].iter().all(|row| row[2].is_empty()), "{second:?}");

    let server = Server::start(&lab, "");
    for token in [team, zoe, &second[4][2]] {
        assert_eq!(server.request("PUT", "/api/upload/bot.sh", token, good("").as_bytes()).0, 202);
    }
    server.ranks(&["O'Brien, Zoë", "Team Müller", &longest]);

    let renewed = rows(&enrol(&lab, CLASS, "--renew").exits(0).warns(&format!("not in the list: {longest}")));
    assert_eq!(server.request("GET", "/api/me", team, b"").0, 401);
    assert_eq!(server.mine(&renewed[0][2])["name"], "Team Müller");
    assert_eq!(server.mine(&token(&lab, "\" O'Brien,  Zoë\""))["name"], "O'Brien, Zoë");
    assert_eq!(server.request("GET", "/api/me", &renewed[1][2], b"").0, 401);
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let separated =
        |separator| CLASS.replace('"', "").replace(',', separator).replace(&format!("{separator} "), ", ");
    let utf16 = |text: String, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let texts = [
        CLASS.into(),
        separated(";"),
        separated("\t"),
        format!("sep=;\nAlgorithms, spring term;;\n;;\n{}", separated(";")),
        format!("\u{feff}{}", CLASS.replace('\n', "\r\n")),
        CLASS.replace('\n', "\r"),
        CLASS.replacen('ü', "u\u{308}", 1).replace('ë', "e\u{308}"),
        CLASS.replace("Name,Email,Team", "NAME ,email, team").replace("sarka@,Team Müller", ",team  müller "),
        format!("\n\n{}", CLASS.replace('\n', "\n,,\n\n \n")),
        CLASS.replace("Name,Email,Team", "Names,Email,Teams"),
        CLASS.replace("Ada Lovelace", "Ada\u{a0}Lovelace").replace("zoe@,", "zoe@"),
    ];
    let wide = [utf16(separated("\t"), u16::to_le_bytes), utf16(CLASS.into(), u16::to_be_bytes)];
    for list in texts.map(String::into_bytes).into_iter().chain(wide) {
        let rows = rows(&enrol(&Lab::new(), &list, "").exits(0));
        let names: Vec<_> = rows.iter().map(|[name, team, _]| [name, team]).collect();
        assert_eq!(names, NAMES, "{}", String::from_utf8_lossy(&list));
        assert!(rows[0][2].starts_with("Team~20M~c3~bcller.") && rows[0][2] == rows[2][2]);
    }
    // A spreadsheet that separates by semicolons writes none in a list of one column, and quotes no comma.
    for list in ["Name\nO'Brien, Zoë\n", "Class, 2027\nname\n\"O'Brien, Zoë\""] {
        assert_eq!(rows(&enrol(&Lab::new(), list, "").exits(0))[0][0], "O'Brien, Zoë");
    }
}

#[test]
fn a_mistake_in_a_list_is_told_with_its_line_before_any_token_is_made() {
    let lab = Lab::new();
    for (row, cause) in [
        (&b"Zo\xeb,"[..], "Windows-1252"),
        (b"ADA,Blue", "in line 2 too"),
        (b"red,", "the same name, here and in line 2"),
        (b",Red", "has no Name"),
        (b"Bob,../up", "contains '/'"),
        (b".bob,", "begins with `.`"),
        (b"@sister,", "begins with `@`"),
        (b"-bob,", "for a formula"),
        (b"Bob,#REF!", "a spreadsheet's error"),
        (b"Bob\x1b[31m,", "contains '\\u{1b}'"),
        ("Bob\u{202e},".as_bytes(), "direction of writing"),
        ("Bob\u{200b},".as_bytes(), "contains '\\u{200b}'"),
        (b"Bob\x1b[31m,Red", "a control character"),
        (&[b'b'; 61], "has 61 characters"),
        (b"O'Brien,Zoe,Red", "more cells"),
        (b"O'Brien, Zoe", "put the name in quotes"),
        (b"\"Bob,Red\r\nEve,Red", "close its quotes"),
    ] {
        let refusal = enrol(&lab, [b"Name,Team\r\nAda,Red\r\n\r\n", row].concat(), "").refuses(cause);
        assert!(!refusal.warns("class.csv, line 4: ").err.contains('\x1b'));
    }
    enrol(&lab, "Name\na/b\nada\n\nAda\n", "").refuses("line 2: ").warns("line 5: ").warns("line 3 too");
    enrol(&lab, "Student,Team\nAda,Red\n", "").refuses("no column has the heading Name");
    enrol(&lab, "", "").refuses("no column has the heading Name");
    enrol(&lab, "Name,name\nAda,Lovelace\n", "").refuses("two columns");
    enrol(&lab, "Name,Team\n,\n", "").refuses("there is no student");
    enrol(&lab, b"PK\x03\x04\0\0", "").refuses("CSV UTF-8");
    let crowd: String = (0..=10_000).map(|number| format!("student {number}\n")).collect();
    enrol(&lab, format!("Name\n{crowd}"), "").refuses("more than 10000 students");
    lab.run("token contest ada --roster class.csv").exits(2);
    lab.run("token contest ada --renew").exits(2);
    lab.run("token contest").exits(2);
    assert!(!lab.path("contest").exists());
}

#[test]
fn the_organisers_token_is_kept_as_a_hash_and_opens_no_uploads() {
    needs_sandbox!();
    let lab = contest(&[]);
    let organisers = token(&lab, "--organiser");
    let secret = organisers.strip_prefix("organiser-").unwrap();
    assert!(secret.len() == 32 && !lab.read("contest/state/organiser.json").contains(secret));
    let server = Server::start(&lab, "");
    let upload = || server.request("PUT", "/api/upload/bot.sh", &organisers, b"exit").0;
    assert_eq!(upload(), 403);
    token(&lab, "organiser");
    assert_eq!(upload(), 401);
    lab.run("token contest --organiser").exits(0).warns("earlier token stops working");
}
