use super::{interrupted, lab_with_data};
use crate::support::Lab;

#[test]
fn each_row_is_the_network_that_train_gives() {
    let lab = lab_with_data();
    let command = "learn compare small.csv 1x4 2x8k5r --teacher @random --games 6 --epochs 2 --seed 3";
    let told = lab.run(&format!("{command} --out kept --json")).exits(0).json();
    let rows = told["networks"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| &row["parameters"]).collect::<Vec<_>>(), [117, 2225]);
    assert!(rows.iter().all(|row| row["wins"].as_u64().unwrap() + row["losses"].as_u64().unwrap() == 6));

    lab.run("learn train small.csv --layers 2 --planes 8 --kernel 5 --residual --epochs 2 --seed 3 --out m")
        .exits(0);
    let [trained, kept] = ["m", "kept/2x8k5r.safetensors"].map(|file| std::fs::read(lab.path(file)).unwrap());
    assert!(trained == kept);

    let table = lab.run(command).exits(0).says("from 6 games against @random").out;
    let percent = |figure: &serde_json::Value| format!("{:.1}%", figure.as_f64().unwrap());
    let line = table.lines().find(|line| line.starts_with("2x8k5r")).unwrap();
    let score = format!("{:.1}%", rows[1]["wins"].as_f64().unwrap() * 100.0 / 6.0);
    assert!(line.contains(&percent(&rows[1]["test_accuracy"])) && line.ends_with(&score), "{table}");
}

#[test]
fn tactical_planes_help_to_predict_a_teacher_that_looks_ahead() {
    let lab = Lab::new();
    let game = "--game chain-reaction --size 4";
    lab.run(&format!(
        "learn data {game} --teacher @minimax:depth=2 --opening-plies 16 --games 200 --seed 1 --out a.csv"
    ))
    .exits(0);
    let command = format!("learn compare a.csv 2x8 2x8t {game} --games 0 --epochs 3 --seed 1 --json");
    let told = lab.run(&command).exits(0).json();
    let error = |row: usize| told["networks"][row]["test_loss"].as_f64().unwrap();
    assert!(error(1) < 0.9 * error(0), "{told}");

    let ran = lab_with_data().run("learn compare small.csv 1x4 1x4t").refuses("train 1x4 without them");
    assert!(!ran.err.contains("epoch"));
}

#[test]
fn the_score_is_the_networks() {
    let lab = lab_with_data();
    let command =
        "learn compare small.csv 1x1 --teacher @perfect --games 20 --opening-plies 1 --epochs 1 --seed 1";
    let told = lab.run(&format!("{command} --json")).exits(0).json();
    // Perfect play wins at least one game of each pair.
    assert!(told["networks"][0]["wins"].as_u64().unwrap() < 10, "{told}");
}

#[test]
fn only_a_teacher_without_chance_always_agrees_with_itself() {
    for game in ["domineering", "chain-reaction"] {
        let lab = Lab::new();
        let agreement = |teacher: &str| {
            let both = format!("--game {game} --size 4x5 --teacher {teacher} --games 30");
            lab.run(&format!("learn data {both} --opening-plies 3 --seed 1 --out a.csv")).exits(0);
            let told =
                lab.run(&format!("learn compare a.csv 1x1 {both} --games 1 --epochs 1 --seed 2 --json"));
            told.exits(0).json()["teacher"]["test_accuracy"].as_f64().unwrap()
        };
        assert_eq!(agreement("@grandpa"), 100.0);
        assert!(agreement("@random") < 75.0);
    }
}

#[test]
fn a_teacher_that_cannot_play_is_found_out_before_the_training() {
    let lab = lab_with_data();
    let ran = lab.run("learn compare small.csv --teacher @sister").refuses("declines");
    assert!(!ran.err.contains("epoch"));
    lab.run("learn compare small.csv 1x4 --teacher @sister --games 0").exits(0).says("a random legal move");
    lab.run("learn compare small.csv 1x4 --epochs 1 --teacher false").refuses("forfeits a test position");
    lab.run("learn compare small.csv 5").refuses("LAYERSxPLANES");
}

#[test]
fn ctrl_c_shows_the_networks_that_are_finished() {
    let lab = lab_with_data();
    let command = "learn compare small.csv 1x1 64x64r --games 0 --epochs 200 --out kept --quiet";
    interrupted(&lab, command, "kept/1x1.safetensors").says("1x1");
}
