//! `test`: the three kinds of case, the family, the grade sheet, and mistakes in a suite.

use serde_json::json;

use crate::support::{Lab, Ran, needs};

/// Plays the legal move at the index in its first argument, or else in `$PICK`, or else the first.
const PICKER: &str = r#"import json, os, sys
pick = int((sys.argv[1:] or [os.environ.get("PICK", 0)])[0])
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print('{"type":"ready","reuse":true}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"type": "move", "move": message["legal"][pick]}), flush=True)
"#;

const CRASHES: &str =
    "read -r _; echo '{\"type\":\"ready\"}'; read -r _; printf '<oops> \\033[31m' >&2; exit 3\n";

pub const WIN_IN_ONE: &str =
    "[[position]]\nname = \"takes the win\"\nboard = [[1, -1, 0], [0, 0, 0], [0, 0, 0]]\nplayer = 1\n";

/// The command that a failure prints behind this label.
#[track_caller]
fn command_after<'a>(ran: &'a Ran, label: &str) -> &'a str {
    ran.out.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap_or_else(|| panic!("{}", ran.out))
}

#[test]
fn a_position_passes_by_best_avoid_or_the_solver() {
    let lab = Lab::new();
    lab.write("start.json", r#"{"board": [[0, 0, 0], [0, 1, 0], [0, 0, 0]], "player": -1}"#);
    let ten = |name, row| {
        format!(
            "[[position]]\nname = '{name}'\ngame = 'count-to-ten'\nboard = [{row}]\nplayer = 1\nbest = 'solved'\n"
        )
    };
    let suite = [
        format!("bot = '@grandpa'\n{WIN_IN_ONE}best = [[0, 0]]\n"),
        "[[position]]\nboard = [[0, 0], [0, 0]]\nplayer = -1\navoid = [[0, 0], [1, 1]]\n".into(),
        "[[position]]\nname = 'corner'\ngame = 'tic-tac-toe'\nposition = 'start.json'\nbest = 'solved'\n"
            .into(),
        ten("one", "[1, -1, -1, 0, 0, 0, 0, 0, 0, 0]"),
        ten("two", "[1, -1, 0, 0, 0, 0, 0, 0, 0, 0]"),
    ];
    lab.write("suite.toml", suite.concat());
    lab.run("test suite.toml")
        .exits(1)
        .says("ok    takes the win: played [0,0]")
        .says("FAIL  position 2: played [0,0], expected any move but [0,0] or [1,1]")
        .says("0 |  0  0")
        .says("ok    corner")
        .says("ok    one")
        .says("FAIL  two: played [1], expected [2] (the solver's value is win)")
        .says("5 cases: 3 passed, 2 failed.");
    lab.run("test . --bot @perfect --filter two").exits(0).says("1 case: 1 passed");
    lab.run("test suite.toml --filter CORN").exits(0).says("1 case: 1 passed");
    lab.run("test suite.toml --filter nothing").refuses("no case has \"nothing\"");
    assert!(!lab.path("games.jsonl").exists());
}

#[test]
fn the_printed_commands_give_the_same_failure_and_the_same_game() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("my bots/it's.py", PICKER);
    let top = "bot = \"it's.py\"\nsize = 4\nseed = 9\nmemory = '300MB'\n";
    let case =
        "[[match]]\nname = \"-a $b's\"\nagainst = '''python3 \"it's.py\" -1'''\ngames = 6\nmin-score = 1\n";
    lab.write(
        "my bots/suite.toml",
        format!("{top}{case}[[match]]\nname = \"-a $b's too\"\nagainst = '@random'\ngames = 1\n"),
    );
    for rest in ["", "--bot mine=@random --seed 3 --move-time 2s", r#"--set "it's:env.PICK=-1" --no-credit"#]
    {
        let _ = std::fs::remove_file(lab.path("all.jsonl"));
        let ran = lab.run(&format!("test 'my bots/suite.toml' --log all.jsonl {rest}")).exits(1);
        let again = lab.shell(command_after(&ran, "Run the case again: ")).exits(1).says("1 case: 0 passed");
        assert_eq!(command_after(&again, "FAIL"), command_after(&ran, "FAIL"));

        let number: usize = command_after(&ran, "The end of game ").trim_end_matches(':').parse().unwrap();
        let watched =
            lab.shell(&format!("{} --json", command_after(&ran, "Watch that game: "))).exits(0).json();
        let logged = &lab.records("all.jsonl")[number - 1];
        assert_eq!((&watched["moves"], &watched["clock"]), (&logged["moves"], &logged["clock"]));
    }
    lab.run("verify all.jsonl").exits(0).says("7 games");
}

#[test]
fn a_match_plays_pairs_that_depend_on_neither_jobs_nor_names() {
    let lab = Lab::new();
    lab.write(
        "suite.toml",
        "game = 'domineering'\nsize = '5x4'\n[[match]]\nagainst = '@random'\ngames = 8\n",
    );
    lab.run("test suite.toml --bot @random --jobs 1 --log one.jsonl").exits(0);
    lab.run("test suite.toml --bot zed=@random --jobs 4 --log four.jsonl").exits(0);
    let moves = |log| {
        lab.records(log).iter().map(|game| game["moves"].as_array().unwrap().clone()).collect::<Vec<_>>()
    };
    let games = moves("one.jsonl");
    assert_eq!((games.len(), &games), (8, &moves("four.jsonl")));
    assert!(games[0][..4] == games[1][..4] && games[0][..4] != games[2][..4]);
    let firsts: Vec<_> =
        lab.records("one.jsonl").iter().map(|game| game["bots"][0]["name"].clone()).collect();
    assert_eq!(firsts[..3], ["@random", "@random.2", "@random"]);
}

#[test]
fn a_match_needs_its_score_and_no_more_forfeits_than_allowed() {
    let lab = Lab::new();
    lab.write("crash.sh", CRASHES);
    let run = |rest: &str| {
        lab.write("suite.toml", format!("bot = '@grandpa'\n[[match]]\ngames = 2\n{rest}"));
        lab.run("test suite.toml")
    };
    run("against = '@grandpa'\nmin-score = 0.5").exits(0).says("scored 0.5 (+1 =0 -1)");
    run("against = '@grandpa'\nmin-score = 0.51").exits(1).says("expected a score of at least 0.51");
    run("against = '@grandpa'\nbot = 'crash.sh'\nmax-forfeits = 1")
        .exits(1)
        .says("it forfeited 2 games (first reason: crash), and the limit is 1 forfeit")
        .says("<oops> \\u{1b}[31m");
    run("against = '@grandpa'\nbot = 'crash.sh'")
        .exits(1)
        .says("it forfeited 2 games (first reason: crash), and no forfeit is allowed");
    run("against = '@grandpa'\nbot = 'crash.sh'\nmax-forfeits = 2").exits(0);
    run("against = 'crash.sh'\nmin-score = 1.0")
        .exits(0)
        .says("scored 1 (+2 =0 -0); the opponent forfeited 2 games (crash)")
        .warns("the opponent in the case \"match 1\" forfeits: crash");
    run("against = 'false'").exits(0);
    run("against = 'false'\nbot = 'true'").refuses("true: it does not start");
    let class = lab.run("test suite.toml --bot true @random --json").exits(1).json()["cases"].take();
    assert_eq!(json!([class[0]["passed"], class[1]["passed"]]), json!([false, true]));
    assert!(class[0]["fault"].as_str().unwrap().starts_with("it does not start"));
    run("against = '@sister'\ngame = 'domineering'")
        .refuses("the opponent in the case \"match 1\" cannot play");
}

#[test]
fn a_replay_asks_again_with_the_same_numbers_and_bless_records_a_change() {
    needs!("python3");
    let lab = Lab::new();
    lab.write("other.py", PICKER);
    lab.run("match mine=@random other.py --games 2 --size 4 --log golden.jsonl --jobs 1 --seed 1").exits(0);
    lab.run("play @grandpa @grandpa --size 2 --log golden.jsonl").exits(0);
    lab.run("play @sister mine=@random --size 3 --log golden.jsonl --seed 1").exits(0);
    lab.write("suite.toml", "bot = '@random'\n[[replay]]\nlog = 'golden.jsonl'\nas = 'mine'\n");
    let (text, old) = (lab.read("golden.jsonl"), lab.records("golden.jsonl"));
    lab.run("test suite.toml --bless").exits(0).says("played 3 games as logged");
    lab.run("test suite.toml --bot @grandpa")
        .exits(1)
        .says(", expected [")
        .says("golden.jsonl, line 1")
        .says("3 of 3");
    lab.write("crash.sh", CRASHES);
    lab.run("test suite.toml --bot crash.sh").exits(1).says("forfeited (crash) at ply 4");
    lab.run("test suite.toml --bot crash.sh --bless").refuses("is left as it was");
    lab.write("other.py", format!("{PICKER}# edited"));
    lab.run("test suite.toml --bot @grandpa --bless").refuses("name it with `against`");
    assert_eq!(lab.read("golden.jsonl"), text);

    lab.write("other.py", PICKER);
    lab.run("test suite.toml --bot @grandpa --bless").exits(0).warns("Recorded 3 games");
    lab.run("test suite.toml --bot @grandpa").exits(0);
    lab.run("test suite.toml").exits(1);
    let new = lab.records("golden.jsonl");
    assert_eq!((new.len(), &new[2], &new[0]["game_seed"]), (4, &old[2], &old[0]["game_seed"]));
    lab.run("verify golden.jsonl").exits(0);
}

#[test]
fn bless_begins_a_log_and_a_mended_forfeit_passes() {
    let lab = Lab::new();
    lab.write(
        "suite.toml",
        "bot = '@random'\n[[replay]]\nlog = 'new.jsonl'\nas = 'mine'\nagainst = '@grandpa'\nsize = 3\n",
    );
    lab.run("test suite.toml").refuses("--bless");
    lab.run("test suite.toml --bless").exits(0).warns("Recorded 2 games");
    lab.run("test suite.toml").exits(0).says("played 2 games as logged");

    lab.write("crash.sh", CRASHES);
    lab.run("play @grandpa crash.sh --log lost.jsonl").exits(0);
    lab.write("suite.toml", "bot = 'crash.sh'\n[[replay]]\nlog = 'lost.jsonl'\nas = 'crash'\n");
    lab.run("test suite.toml").exits(1).says("forfeited (crash) at ply 1, expected a legal move");
    lab.run("test suite.toml --bot @grandpa").exits(0);
}

#[test]
fn the_family_gives_a_star_for_each_round_that_play_shows_won() {
    let lab = Lab::new();
    let mut wins = 0;
    for (bots, side) in [
        ("a=@sister @grandpa", 1),
        ("@grandpa a=@sister", -1),
        ("a=@sister @sister", 1),
        ("@sister a=@sister", -1),
    ] {
        wins +=
            usize::from(lab.run(&format!("play {bots} --seed 0 --json")).json()["result"]["winner"] == side);
    }
    let ran = lab.run("test @family --bot @sister").exits(1);
    assert_eq!(ran.out.matches('★').count(), wins);
    lab.run("test @family --bot @champion:nodes=5000").exits(0).says("★★★★ (4 of 4 rounds)");
    lab.run("test @family").refuses("--bot BOT");
    lab.run("test @famly --bot @random").refuses("there is @family");
    lab.run("test @family --bot absent.py").refuses("there is no file");
    lab.run("test @family --bot @human").refuses("only in `referee play`");
}

#[test]
fn a_class_is_graded_whoever_fails_to_build_or_declines() {
    let lab = Lab::new();
    lab.write("ann/bot.sh", CRASHES);
    lab.write("=bob/bot/bot.toml", "build = \"sh -c 'echo no such type; exit 1'\"\nrun = './bot'\n");
    let second =
        "[[match]]\nname = 'a, \"b\" <c>'\ngame = 'domineering'\nsize = 3\nagainst = '@random'\ngames = 2\n";
    lab.write("suite.toml", format!("{WIN_IN_ONE}best = [[0, 0]]\n{second}"));
    let class = "test suite.toml --bot good=@grandpa ann/bot.sh =bob/bot @sister";
    lab.run(&format!("{class} --csv grades.csv --junit report.xml"))
        .exits(1)
        .says("8 cases: 3 passed, 5 failed");

    let mut sheet = csv::Reader::from_path(lab.path("grades.csv")).unwrap();
    assert_eq!(
        sheet.headers().unwrap().iter().take(8).collect::<Vec<_>>(),
        ["bot", "digest", "passed", "failed", "takes the win", "a, \"b\" <c>", "problem", "source"]
    );
    let rows: Vec<_> = sheet.records().map(Result::unwrap).collect();
    let expected = [
        ("good", 32, "2 0 pass pass", ""),
        (
            "ann/bot",
            32,
            "0 2 fail fail",
            "win: crash: It ended with exit code 3 before it answered.\n  | <oops>",
        ),
        ("'=bob/bot", 0, "0 2 fail fail", "no such type"),
        ("'@sister", 32, "1 1 pass fail", "declines domineering"),
    ];
    assert_eq!(rows.len(), expected.len());
    for (row, (name, digits, marks, problem)) in rows.iter().zip(expected) {
        assert_eq!(
            (&row[0], row[1].len(), &*row.iter().collect::<Vec<_>>()[2..6].join(" ")),
            (name, digits, marks)
        );
        assert!(row[6].contains(problem) && row[6].is_empty() == problem.is_empty(), "{row:?}");
    }
    assert!(rows[1][7].starts_with("ann/bot."), "{:?}", rows[1]);
    let xml = lab.read("report.xml");
    assert!(
        xml.contains(r#"tests="8" failures="5""#) && xml.contains("&lt;oops&gt;") && !xml.contains('\x1b'),
        "{xml}"
    );
    let results = lab.run(&format!("{class} --json")).exits(1).json();
    assert_eq!(json!([results["passed"], results["cases"][7]["bot"]]), json!([3, "@sister"]));
    let grades = lab.read("grades.csv");
    lab.run("test suite.toml --bot @sister --csv grades.csv").refuses("declines domineering");
    assert_eq!(lab.read("grades.csv"), grades);
    lab.run(&format!("{class} --csv suite.toml")).refuses("would be overwritten");
}

#[test]
fn a_mistake_in_a_suite_is_told_with_its_line() {
    let lab = Lab::new();
    lab.run("play @grandpa @random --size 2").exits(0);
    let position = |rest: &str| format!("{WIN_IN_ONE}{rest}");
    for (rest, line, cause) in [
        (String::new(), 1, "no cases"),
        ("move_time = '1s'".into(), 2, "unknown key `move_time`"),
        ("move-time = 100\n[[match]]".into(), 2, "a number and a unit"),
        ("[match]\nagainst = '@random'".into(), 2, "double brackets"),
        ("seed\u{a0}= 1".into(), 2, "no-break space"),
        ("[[match]\n".into(), 2, "not TOML"),
        ("\n[[match]]\ngames = 2".into(), 3, "needs an opponent"),
        ("[[match]]\nagainst = '@nobody'".into(), 3, "no built-in bot"),
        ("[[match]]\nagainst = '@random'\nmin-score = 80".into(), 4, "from 0 to 1"),
        ("[[match]]\nagainst = '@random'\ngames = 0".into(), 4, "from 1 to"),
        ("[[match]]\nagainst = '@random'\nsize = 1".into(), 4, "from 2x2"),
        ("[[match]]\nagainst = '@random'\npoints = -1".into(), 4, "a number from 0 to"),
        ("[[match]]\nagainst = '@random'\npoints = nan".into(), 4, "a number from 0 to"),
        ("[[match]]\nagainst = '@random'\npartial-from = 0".into(), 4, "It needs either `min-score`"),
        ("[[match]]\nagainst = '@random'\npartial-from = 0.5\nmin-score = 0.5".into(), 4, "a lower score"),
        (position("partial-from = 0"), 6, "unknown key `partial-from`"),
        (position("bset = [[0, 0]]"), 6, "unknown key `bset`"),
        (position("best = [[0, 1]]"), 6, "[0,1], which is illegal"),
        (position("best = [0, 0]"), 6, "such as [[0,0]]"),
        (position("best = []"), 6, "one or more moves"),
        (position("best = [[0, 0]]\navoid = [[0, 0]]"), 7, "leaves no move"),
        (position(""), 2, "needs `best` or `avoid`"),
        (position(WIN_IN_ONE), 7, "two cases are named"),
        ("[[position]]\nplayer = 1\nboard = [[2, 0], [0, -1]]".into(), 4, "not a chain-reaction position"),
        ("[[position]]\nboard = [[0, 0], [0, 0]]\nplayer = 2".into(), 4, "1 or -1"),
        ("[[replay]]\nlog = 'absent.jsonl'\nas = 'mine'".into(), 3, "there is no log"),
        ("[[replay]]\nlog = 'games.jsonl'\nas = 'mine'".into(), 4, "it has @grandpa, @random"),
    ] {
        lab.write("suite.toml", format!("bot = '@grandpa'\n{rest}"));
        lab.run("test suite.toml").refuses(cause).warns(&format!("suite.toml, line {line}: "));
    }
}

#[test]
fn settings_come_from_flags_then_the_case_then_the_top_however_the_file_was_saved() {
    let lab = Lab::new();
    let top = "bot = '@random'\ngame = 'Domineering'\nsize = 3\nmove-time = '2s'\nidle-time = '9s'\n\n";
    let case = "[[match]]\nagainst = '@random'\ngames = 1\n";
    let suite =
        format!("\u{feff}{top}{case}{case}game = 'count-to-ten'\nmove-time = '3 S'\nidle-time = '8s'\n");
    lab.write("suite.toml", suite.replace('\n', "\r\n"));
    lab.run("test suite.toml --idle-time 7s --log games.jsonl").exits(0);
    let terms =
        |game: &serde_json::Value| json!([game["cols"], game["clock"]["move_ms"], game["clock"]["idle_ms"]]);
    let played: Vec<_> = lab.records("games.jsonl").iter().map(terms).collect();
    assert_eq!(played, [json!([3, 2000, 7000]), json!([10, 3000, 7000])]);
}
