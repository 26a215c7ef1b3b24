//! Bots in archives and in folders without a bot.toml, and `referee pack`.

use crate::support::{Lab, needs, needs_sandbox};

/// Runs Python, in which `z(FILE, {NAME: TEXT})` writes a zip and `t(FILE, [(NAME, TYPE, TEXT)])` a tar.gz.
pub fn write_archives(lab: &Lab, calls: &str) {
    let script = r#"
import io, tarfile, zipfile
def z(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
def t(file, members):
    with tarfile.open(file, "w:gz", format=tarfile.GNU_FORMAT) as archive:
        for name, kind, text in members:
            member = tarfile.TarInfo(name)
            member.type, member.size, member.linkname = kind, len(text), "elsewhere"
            archive.addfile(member, io.BytesIO(text.encode()))
"#;
    lab.write("archives.py", format!("{script}{calls}"));
    lab.shell("python3 archives.py").exits(0);
}

fn digest(lab: &Lab, bot: &str) -> (String, String) {
    let game = lab.run(&format!("play {bot} @grandpa --size 2 --json --no-log")).exits(0).json();
    assert_eq!(game["result"]["reason"], "won", "{bot}");
    let field = |name: &str| game["bots"][0][name].as_str().unwrap().to_owned();
    (field("name"), field("digest"))
}

#[test]
fn an_archive_is_the_bot_that_it_was_made_from() {
    needs!("python3", "tar");
    let lab = Lab::new();
    lab.run("new python mybot").exits(0);
    let own = digest(&lab, "mybot").1;
    lab.run("pack mybot").exits(0).says("Wrote mybot.zip with 6 files");
    assert_eq!(digest(&lab, "mybot.zip"), ("mybot".into(), own.clone()));

    for clutter in ["Thumbs.db", "._bot.py", ".git/HEAD", "env/pyvenv.cfg", "env/lib/big.py"] {
        lab.write(&format!("mybot/{clutter}"), "clutter");
    }
    lab.write("__MACOSX/mybot/bot.toml", "clutter");
    lab.write("report.pdf", "");
    lab.shell(
        "python3 -m zipfile -c Mac.ZIP mybot __MACOSX report.pdf
        ln -s /usr/bin/python3 mybot/env/python; tar czf unix.tar.gz -C mybot .
        mkdir -p moodle/files; cp unix.tar.gz moodle/files/a.tgz
        cd mybot; referee pack .; referee pack .",
    )
    .exits(0);
    write_archives(
        &lab,
        r#"z("windows.zip", {"a\\": "", **{"a\\" + name: zipfile.ZipFile("mybot.zip").read(name) for name in zipfile.ZipFile("mybot.zip").namelist()}})"#,
    );
    for (bot, name) in [
        ("Mac.ZIP", "Mac"),
        ("unix.tar.gz", "unix"),
        ("moodle", "moodle"),
        ("windows.zip", "windows"),
        ("mybot/mybot.zip", "mybot"),
    ] {
        assert_eq!(digest(&lab, bot), (name.into(), own.clone()));
    }
}

#[test]
fn a_lone_source_file_needs_no_manifest() {
    needs!("tar");
    needs_sandbox!();
    let lab = Lab::new().bring("tests/bots/single/first.sh");
    lab.shell("mkdir one; cp first.sh one; touch one/{.DS_Store,Report.PDF}; tar czf one.tgz one").exits(0);
    for bot in ["one", "one.tgz", "one.tgz --sandbox"] {
        assert_eq!(digest(&lab, bot).1, digest(&lab, "first.sh").1);
    }
    lab.run("pack first.sh").refuses("a single file does not need a zip");
    lab.run("pack one").refuses("has no bot.toml");
}

#[test]
fn a_bad_archive_is_refused_with_its_cause_and_nothing_escapes() {
    needs!("python3");
    let lab = Lab::new();
    let outside = lab.path("escaped").display().to_string();
    write_archives(
        &lab,
        &format!(
            r#"
z("up.zip", {{"a/../../../../../../escaped": ""}})
t("absolute.tgz", [({outside:?}, tarfile.REGTYPE, "")])
t("link.tgz", [("bot.py", tarfile.SYMTYPE, "")])
t("hard.tgz", [("bot.py", tarfile.LNKTYPE, "")])
link = zipfile.ZipInfo("bot.py"); link.external_attr = 0o120777 << 16
z("link.zip", {{link: "elsewhere"}})
z("many.zip", {{str(number): "" for number in range(10_001)}})
z("deep.zip", {{"a/" * 40 + "bot.py": ""}})
t("name.tgz", [("a" * 2_000_000, tarfile.REGTYPE, "")])
t("twice.tgz", [("bot.py", tarfile.REGTYPE, "")] * 2)
z("empty.zip", {{".git/HEAD": ""}})
z("nested.zip", {{"inner.zip": ""}})
z("several.zip", {{"p/a.py": "", "p/b.py": ""}})
z("typo.zip", {{"p/bot.toml": "rnu = 1"}})
import gzip
huge = tarfile.TarInfo("huge"); huge.size = 5 << 30
open("huge.tgz", "wb").write(gzip.compress(huge.tobuf()))
open("text.zip", "w").write("no zip")
"#
        ),
    );
    for (archive, cause) in [
        ("up.zip", "points outside the archive"),
        ("absolute.tgz", "points outside the archive"),
        ("link.tgz", "is a link"),
        ("hard.tgz", "is a link"),
        ("link.zip", "is a link"),
        ("many.zip", "more than 10000 files"),
        ("huge.tgz", "512.0 MiB once unpacked"),
        ("deep.zip", "more than 32 folders deep"),
        ("name.tgz", "a header is too long"),
        ("twice.tgz", "twice"),
        ("empty.zip", "has no files"),
        ("nested.zip", "contains only another archive"),
        ("several.zip", "the folder ./several.zip/p has no bot.toml"),
        ("typo.zip", "typo.zip/p/bot.toml, line 1"),
        ("text.zip", "cannot be read"),
    ] {
        lab.run(&format!("play {archive} @grandpa")).refuses(cause);
    }
    assert!(!lab.path("escaped").exists());
}
