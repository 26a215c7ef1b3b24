use serde_json::Value;

use super::{interrupted, lab_with_data};
use crate::support::Lab;

const TINY: &str = "--layers 2 --planes 8 --epochs 2 --seed 1";

#[test]
fn a_small_board_is_learnt_far_above_chance_and_the_model_wins() {
    for (game, teacher) in [("domineering --size 5", "@flat-mc"), ("chain-reaction --size 3", "@ucb")] {
        let lab = Lab::new();
        lab.run(&format!(
            "learn data --game {game} --teacher {teacher} --opening-plies 2 --games 200 --seed 1 --out a.csv"
        ))
        .exits(0);
        let flags = "--layers 3 --planes 16 --residual --epochs 6 --seed 1 --json";
        let ran = lab.run(&format!("learn train a.csv --game {game} --out a.safetensors {flags}")).exits(0);
        let epochs: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(epochs.len(), 6);
        let figure = |epoch: usize, name: &str| epochs[epoch][name].as_f64().unwrap();
        assert!(figure(5, "test_accuracy") > figure(5, "random_accuracy") + 20.0, "{}", ran.out);
        assert!(
            ["train_loss", "test_loss"].iter().all(|loss| figure(5, loss) < figure(0, loss)),
            "{}",
            ran.out
        );
        assert_eq!(lab.read("a.svg").matches("<circle").count(), 4 * 6);

        let duel =
            format!("match @net:model=a.safetensors @random --game {game} --opening-plies 0 --seed 1 --json");
        let result = lab.run(&duel).exits(0).json();
        assert!(result["wins"].as_u64().unwrap() >= 80, "{result}");
    }
}

#[test]
fn the_same_examples_and_seed_give_the_same_model() {
    let lab = lab_with_data();
    let clean = lab.read("small.csv");
    let saved =
        format!("\u{feff}a;b\n\n{}", clean.replace(',', ";").replace('1', "1.0")).replace('\n', "\r\n");
    lab.write("saved.csv", &saved);
    lab.write("wide.csv", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let model = |arguments: &str| {
        let ran = lab.run(&format!("learn train {TINY} --out m.safetensors {arguments}")).exits(0);
        ran.says("Epoch 2: training error").says("a random legal move");
        std::fs::read(lab.path("m.safetensors")).unwrap()
    };
    let expected = model("small.csv --jobs 1");
    assert!(["small.csv --jobs 3", "saved.csv", "wide.csv"].iter().all(|same| model(same) == expected));
    assert!(
        ["--seed 2", "--kernel 5", "--residual"]
            .iter()
            .all(|flag| model(&format!("small.csv {flag}")) != expected)
    );
}

#[test]
fn only_a_model_with_tactical_planes_has_format_2() {
    let lab = Lab::new();
    lab.run("learn data --game chain-reaction --teacher @random --size 3 --games 10 --seed 1 --out a.csv")
        .exits(0);
    let description = |flags: &str| {
        lab.run(&format!("learn train a.csv --game chain-reaction {TINY} --out m {flags}")).exits(0);
        let bytes = std::fs::read(lab.path("m")).unwrap();
        let mut header = serde_json::Deserializer::from_slice(&bytes[8..]).into_iter::<Value>();
        header.next().unwrap().unwrap()["__metadata__"]["referee"].as_str().unwrap().to_owned()
    };
    let shared = r#""game":"chain-reaction","layers":2,"planes":8,"kernel":3,"residual":false"#;
    assert_eq!(description(""), format!(r#"{{"format":1,{shared}}}"#));
    assert_eq!(description("--tactics"), format!(r#"{{"format":2,{shared},"tactics":true}}"#));
}

#[test]
fn a_board_that_is_not_square_takes_its_size() {
    let lab = Lab::new();
    lab.run("learn data --teacher @random --size 3x5 --games 10 --out a.csv").exits(0);
    lab.run(&format!("learn train a.csv {TINY} --out m")).refuses("give --size");
    lab.run(&format!("learn train a.csv {TINY} --out m --size 3x5")).exits(0).warns("domineering 3x5");
}

#[test]
fn bad_input_is_refused_before_any_file_is_touched() {
    let lab = lab_with_data();
    let clean = lab.read("small.csv");
    let first = clean.lines().next().unwrap();
    lab.write("short.csv", format!("{first}\n{}\n", &first[2..]));
    lab.write("illegal.csv", format!("{first}\n\n{}{}1\n", &first[..96], "0,".repeat(15)));
    lab.write("one.csv", first);
    lab.write("m", "kept");
    lab.run("play @random @random").exits(0);
    for (arguments, cause) in [
        ("short.csv", "short.csv: line 2: it has 63 values"),
        ("illegal.csv", "illegal.csv: line 3: the move [3,3] is illegal"),
        ("one.csv", "only one game"),
        ("missing.csv", "cannot read missing.csv"),
        ("games.jsonl", "learn data --from"),
        ("small.csv --kernel 4", "odd"),
        ("small.csv --layers 64 --planes 512", "million weights"),
        ("small.csv --tactics", "only chain-reaction has tactical planes"),
        ("small.csv --size 99", "32x32"),
        ("small.csv --out ./small.csv", "is the data"),
        ("small.csv --curves small.csv", "is the data"),
        ("small.csv --out games.jsonl", "is a log"),
        ("small.csv --out m.svg", "a file each"),
        ("small.csv --out .", "not a plain file"),
        ("small.csv --out missing/m", "cannot write missing/m: No such file"),
    ] {
        lab.run(&format!("learn train --out m {arguments}")).refuses(cause);
        assert_eq!((lab.read("m"), lab.read("small.csv")), ("kept".into(), clean.clone()), "{arguments}");
    }
}

#[test]
fn ctrl_c_keeps_the_best_model_and_the_curves() {
    let lab = lab_with_data();
    interrupted(&lab, "learn train small.csv --epochs 10000 --out m", "m").says("Wrote m");
    assert!(lab.read("m.svg").contains("<polyline"));
    lab.run("play @net:model=m @random --game domineering --size 4").exits(0);
}

#[test]
fn a_first_epoch_that_is_cut_short_replaces_no_model() {
    let lab = lab_with_data();
    lab.write("m", "the old model");
    let script = "referee learn train small.csv --layers 32 --planes 128 --jobs 1 --out m 2>notes &
        until [ -s notes ]; do sleep 0.01; done; kill $!; wait $!";
    lab.shell(script).exits(143);
    assert!(lab.read("notes").contains("m is left as it was") && lab.read("m") == "the old model");
}
