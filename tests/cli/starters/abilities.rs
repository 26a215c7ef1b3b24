//! What a strategy can do in every language without a change to the protocol file: print from its first line on,
//! send `info`, read its clock, and decline a game.

use serde_json::{Value, json};

use super::edit;
use crate::support::{Lab, confinements, list, needs};

/// Changes to a strategy's file, with which it uses each ability.
struct Probe {
    language: &'static str,
    file: &'static str,
    /// The text in front of which `early` goes. If it is empty, that is the start of the file.
    top: &'static str,
    /// Prints "early bird" as soon as the language allows.
    early: &'static str,
    /// Uses 30 ms by its own clock, in another thread where that is easy. Then it sets the info.
    think: &'static str,
    /// The `decline` that plays everything ends with this.
    accept: &'static str,
    /// Takes the place of `accept`, and declines if `CONDITION` holds.
    decline: &'static str,
}

/// What differs between a language's starters for the two protocols.
struct Variant {
    /// The text in front of which `think` goes.
    choice: &'static str,
    /// Holds for Domineering on 3x5, or for three seats in Trails with radius 2.
    condition: &'static str,
    /// Gives names to the parameters of `decline`.
    renames: &'static [(&'static str, &'static str)],
}

const PYTHON: Probe = Probe {
    language: "python",
    file: "bot.py",
    top: "",
    early: "print('early bird', flush=True)\nimport threading\n",
    think: r#"def burn():
        until = turn.time_left_ms() - 30
        while turn.time_left_ms() > until:
            pass
    thread = threading.Thread(target=burn)
    thread.start()
    thread.join()
    for name, value in [("depth", 1), ("depth", 3), ("half", -0.5), ("nan", float("nan")),
                        ("huge", float("inf")), ('a"b', '"\\\n é🎄'), ("left", turn.time_left_ms())]:
        turn.set_info(name, value)
    "#,
    accept: "    return None\n\n\nif",
    decline: "    return 'too \"small\"' if CONDITION else None\n\n\nif",
};

const JAVASCRIPT: Probe = Probe {
    language: "javascript",
    file: "bot.js",
    top: "",
    early: r#"import "data:text/javascript,process.stdout.write('early ');console.log('bird')";"#,
    think: r#"for (const until = turn.timeLeftMs() - 30; turn.timeLeftMs() > until; );
        turn.setInfo("depth", 1); turn.setInfo("depth", 3); turn.setInfo("half", -0.5);
        turn.setInfo("nan", NaN); turn.setInfo("huge", Infinity); turn.setInfo('a"b', '"\\\n é🎄');
        turn.setInfo("left", turn.timeLeftMs());"#,
    accept: "return null;\n}",
    decline: r#"return CONDITION ? 'too "small"' : null; }"#,
};

/// No code of a Rust program runs before `main`.
const RUST: Probe = Probe {
    language: "rust",
    file: "src/strategy.rs",
    top: "        None\n    }\n}",
    early: r#"println!("early bird");"#,
    think: r#"let until = turn.time_left_ms() - 30.0;
        while turn.time_left_ms() > until {}
        turn.set_info("depth", 1); turn.set_info("depth", 3_usize); turn.set_info("half", -0.5);
        turn.set_info("nan", f64::NAN); turn.set_info("huge", f64::INFINITY);
        turn.set_info("a\"b", "\"\\\n é🎄"); turn.set_info("left", turn.time_left_ms());"#,
    accept: "None\n    }\n}",
    decline: r#"(CONDITION).then(|| "too \"small\"".to_owned()) }}"#,
};

const C: Probe = Probe {
    language: "c",
    file: "strategy.c",
    top: "",
    early: r#"#include <math.h>
        #include <stdio.h>
        __attribute__((constructor)) static void early(void) { puts("early bird"); fflush(stdout); }"#,
    think: r#"for (double until = time_left_ms(turn) - 30; time_left_ms(turn) > until;) {}
        set_info_text(turn, "depth", "one"); set_info_number(turn, "depth", 3);
        set_info_number(turn, "half", -0.5); set_info_number(turn, "nan", NAN);
        set_info_number(turn, "huge", INFINITY); set_info_text(turn, "a\"b", "\"\\\n é🎄");
        set_info_number(turn, "left", time_left_ms(turn));"#,
    accept: "return NULL;",
    decline: r#"return CONDITION ? "too \"small\"" : NULL;"#,
};

const CPP: Probe = Probe {
    language: "cpp",
    file: "strategy.cpp",
    top: "",
    early: r#"#include <iostream>
        #include <thread>
        struct Early { Early() { std::cout << "early bird" << std::endl; } } early;"#,
    think: r#"std::thread([&] {
            for (double until = turn.time_left_ms() - 30; turn.time_left_ms() > until;) {}
        }).join();
        turn.set_info("depth", 0); turn.set_info("depth", std::size_t{3}); turn.set_info("half", -0.5);
        turn.set_info("nan", NAN); turn.set_info("huge", INFINITY); turn.set_info("a\"b", "\"\\\n é🎄");
        turn.set_info("left", turn.time_left_ms());"#,
    accept: r#"return "";"#,
    decline: r#"return CONDITION ? "too \"small\"" : "";"#,
};

const JAVA: Probe = Probe {
    language: "java",
    file: "Strategy.java",
    top: "  /**\n   * Returns",
    early: r#"static { System.out.println("early bird"); }"#,
    think: r#"Thread thread = new Thread(() -> {
          for (double until = turn.timeLeftMs() - 30; turn.timeLeftMs() > until; ) {}
        });
        thread.start();
        try { thread.join(); } catch (InterruptedException never) { throw new Error(never); }
        turn.setInfo("depth", 1); turn.setInfo("depth", 3L); turn.setInfo("half", -0.5);
        turn.setInfo("nan", Double.NaN); turn.setInfo("huge", Double.POSITIVE_INFINITY);
        turn.setInfo("a\"b", "\"\\\n é🎄"); turn.setInfo("left", turn.timeLeftMs());"#,
    accept: "return null;\n  }\n}",
    decline: r#"return CONDITION ? "too \"small\"" : null; }}"#,
};

const HASKELL: Probe = Probe {
    language: "haskell",
    file: "Main.hs",
    top: "play decline firstState",
    early: r#"putStrLn "early bird" >>"#,
    think: r#"do
    start <- timeLeftMs turn
    let burn = timeLeftMs turn >>= \left -> if left > start - 30 then burn else pure ()
    burn
    mapM_ (uncurry (setInfo turn)) [("depth", Number 1), ("depth", Number 3), ("half", Number (-0.5)),
      ("nan", Number (0 / 0)), ("huge", Number (1 / 0)), ("a\"b", Text "\"\\\n é🎄")]
    timeLeftMs turn >>= setInfo turn "left" . Number
    "#,
    accept: "= Nothing",
    decline: r#"= if CONDITION then Just "too \"small\"" else Nothing"#,
};

const GO: Probe = Probe {
    language: "go",
    file: "strategy.go",
    top: "// Strategy is made",
    early: r#"import ("fmt"; "math")
        var _, _ = fmt.Print("early ")
        func init() { fmt.Println("bird") }"#,
    think: r#"done := make(chan bool)
        go func() { for until := turn.TimeLeftMs() - 30; turn.TimeLeftMs() > until; {}; done <- true }()
        <-done
        turn.SetInfo("depth", 1); turn.SetInfo("depth", 3); turn.SetInfo("half", -0.5)
        turn.SetInfo("nan", math.NaN()); turn.SetInfo("huge", math.Inf(1))
        turn.SetInfo("a\"b", "\"\\\n é🎄"); turn.SetInfo("left", turn.TimeLeftMs());"#,
    accept: r#"return """#,
    decline: r#"if CONDITION { return `too "small"` }; return """#,
};

/// The starter for the game that the flags name, with the probe's changes.
fn probed(lab: &Lab, probe: &Probe, variant: &Variant, flags: &str) {
    lab.run(&format!("new {} bot {flags}", probe.language)).exits(0);
    if probe.top.is_empty() {
        let file = format!("bot/{}", probe.file);
        lab.write(&file, format!("{}\n{}", probe.early, lab.read(&file)));
    } else {
        edit(lab, probe.file, probe.top, &format!("{} {}", probe.early, probe.top));
    }
    edit(lab, probe.file, variant.choice, &format!("{}{}", probe.think, variant.choice));
    edit(lab, probe.file, probe.accept, &probe.decline.replace("CONDITION", variant.condition));
    variant.renames.iter().for_each(|(old, new)| edit(lab, probe.file, old, new));
}

/// Plays with a budget of five seconds for each move, and returns the record.
fn play(lab: &Lab, flags: &str) -> Value {
    let command =
        format!("play bot @random {flags} --seed 1 --move-time 5s --no-credit --show-stderr --json");
    lab.run(&command).exits(0).warns("early").warns("bird").json()
}

/// Checks the `info` of the bot's moves, each with the microseconds that the referee charged for it.
fn check_moves<'a>(moves: impl Iterator<Item = (&'a Value, &'a Value)>) {
    let mut errors_ms = Vec::new();
    for (info, cpu_us) in moves {
        let left = &info["left"];
        let expected =
            json!({"depth": 3, "half": -0.5, "nan": null, "huge": null, "a\"b": "\"\\\n é🎄", "left": left});
        assert_eq!(*info, expected);
        errors_ms.push((5000.0 - left.as_f64().unwrap() - cpu_us.as_f64().unwrap() / 1000.0).abs());
    }
    // Both figures are CPU time, so load does not part them. A paused virtual machine can, on the odd move.
    errors_ms.sort_by(f64::total_cmp);
    assert!(errors_ms.len() >= 3 && errors_ms[errors_ms.len() / 2] < 15.0, "{errors_ms:?}");
}

fn has_abilities_in_protocol_1(probe: &Probe, variant: &Variant) {
    let lab = Lab::new();
    probed(&lab, probe, variant, "");
    for confinement in confinements() {
        let record = play(&lab, &format!("--game domineering --size 5x4 {confinement}"));
        assert_eq!(record["result"]["reason"], "won", "{record}");
        check_moves(list(&record["info"]).iter().zip(list(&record["cpu_us"])).step_by(2));
    }
    lab.run("play bot @random --game domineering --size 3x5").refuses(r#"too "small""#);
    // A game without a board has no size to give to `decline`, and the author must still hear what is wrong.
    if which::which("python3").is_ok() {
        let lab = lab.bring("examples/poker");
        lab.run("play bot @random --game poker --seats 2").refuses("this game needs protocol 2");
    }
}

fn has_abilities_in_protocol_2(probe: &Probe, variant: &Variant) {
    let lab = Lab::new().bring("examples/trails");
    probed(&lab, probe, variant, "--game trails");
    let record = play(&lab, "@random --game trails --option radius=8 --max-plies 7");
    assert_eq!(record["result"]["forfeits"], json!([]), "{record}");
    let own = list(&record["steps"]).iter().flat_map(list).filter(|action| action["seat"] == 0);
    check_moves(own.map(|action| (&action["info"], &action["cpu_us"])));
    lab.run("play bot @random @random --game trails --option radius=2").refuses(r#"too "small""#);
}

macro_rules! tests {
    ($check:ident: $($test:ident needs $($program:literal),+: $probe:ident at $choice:literal
        declines $condition:literal $(after $old:literal => $new:literal)*;)+) => {$(
        #[test]
        fn $test() {
            needs!($($program),+);
            $check(&$probe, &Variant { choice: $choice, condition: $condition, renames: &[$(($old, $new)),*] });
        }
    )+};
}

tests! { has_abilities_in_protocol_1:
    python needs "python3": PYTHON at "return turn.legal"
        declines "(game, rows, cols) == ('domineering', 3, 5)";
    javascript needs "node": JAVASCRIPT at "return turn.legal"
        declines "game === 'domineering' && rows === 3 && cols === 5";
    rust needs "cargo": RUST at "let index"
        declines r#"(game, _rows, _cols) == ("domineering", 3, 5)"#;
    c needs "cc": C at "return turn->legal"
        declines "game[0] == 'd' && rows == 3 && cols == 5";
    cpp needs "c++": CPP at "return turn.legal"
        declines r#"game == "domineering" && rows == 3 && cols == 5"#
        after "/*rows*/" => "rows" after "/*cols*/" => "cols";
    java needs "javac": JAVA at "return turn.legal"
        declines r#"game.equals("domineering") && rows == 3 && cols == 5"#;
    haskell needs "ghc": HASKELL at "pure (legal turn"
        declines r#"(_game, _rows, _cols) == ("domineering", 3, 5)"#;
    go needs "go": GO at "return turn.Legal"
        declines r#"game == "domineering" && rows == 3 && cols == 5"#;
}

tests! { has_abilities_in_protocol_2:
    python_in_protocol_2 needs "python3": PYTHON at "return turn.legal"
        declines "(game, options['radius'], seats) == ('trails', 2, 3)";
    javascript_in_protocol_2 needs "python3", "node": JAVASCRIPT at "return turn.legal"
        declines "game === 'trails' && options.radius === 2 && seats === 3";
    rust_in_protocol_2 needs "python3", "cargo": RUST at "Some(legal[random"
        declines r#"(_game, _options["radius"].as_i64(), _seats) == ("trails", Some(2), 3)"#;
    cpp_in_protocol_2 needs "python3", "c++": CPP at "return turn.legal"
        declines r#"game == "trails" && options["radius"] == 2 && seats == 3"#
        after "/*game*/" => "game" after "/*options*/" => "options" after "/*seats*/" => "seats";
    java_in_protocol_2 needs "python3", "javac": JAVA at "return turn.legal"
        declines r#"game.equals("trails") && options.get("radius").asInt() == 2 && seats == 3"#;
}

/// Plays a new starter in which `mistake` takes the place of the last `return`.
fn crashes_saying(language: &str, file: &str, mistake: &str, words: &[&str]) {
    let lab = Lab::new();
    lab.run(&format!("new {language} bot")).exits(0);
    let line =
        lab.read(&format!("bot/{file}")).lines().position(|line| line.contains("return turn")).unwrap();
    edit(&lab, file, "return turn", mistake);
    let result = lab.run("play bot @random --json").exits(0).json()["result"].take();
    assert_eq!(result["reason"], "crash");
    let stderr = result["evidence"]["stderr"].as_str().unwrap();
    for words in words {
        assert!(stderr.contains(&words.replace("LINE", &(line + 1).to_string())), "{stderr}");
    }
}

#[test]
fn python_explains_a_forgotten_return_and_a_call_of_input_at_its_line() {
    needs!("python3");
    crashes_saying("python", "bot.py", "turn", &["Is a `return` missing?"]);
    let words = ["bot.py\", line LINE, in choose_move", "a bot cannot use input()"];
    crashes_saying("python", "bot.py", "input(); return turn", &words);
}

#[test]
fn javascript_explains_a_forgotten_return_and_shows_the_line_of_an_error() {
    needs!("node");
    crashes_saying("javascript", "bot.js", "turn", &["Is a `return` missing?"]);
    crashes_saying("javascript", "bot.js", "return tern", &["bot.js:LINE"]);
}
