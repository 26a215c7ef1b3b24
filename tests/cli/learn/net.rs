use super::lab_with_data;
use crate::support::{Lab, repository};

fn wins(arguments: &str) -> u64 {
    let result =
        Lab::new().run(&format!("match {arguments} --seed 1 --move-time 60s --json")).exits(0).json();
    result["wins"].as_u64().unwrap()
}

#[test]
fn the_built_in_models_are_small_and_beat_the_simple_bots() {
    for game in ["domineering", "chain-reaction"] {
        assert!(
            repository(&format!("learn/models/{game}.safetensors")).metadata().unwrap().len() < 1_000_000
        );
    }
    assert!(wins("@net @random --game domineering --size 8 --games 200") >= 194);
    assert!(wins("@net @flat-mc --game domineering --size 8 --games 200") > 100);
    assert!(wins("@net @random --game chain-reaction --games 40") >= 39);
    assert!(wins("@net @sister --game chain-reaction --games 40") >= 28);
}

#[test]
fn it_plays_on_any_board_with_and_without_search() {
    let lab = Lab::new();
    for game in ["domineering", "chain-reaction"] {
        for size in ["2x2", "2x9", "32x32"] {
            let flags = format!("--game {game} --size {size} --max-plies 6 --move-time 60s --json");
            let record = lab.run(&format!("play @net @net:playouts=2 {flags}")).exits(0).json();
            assert!(["won", "ply-limit"].contains(&record["result"]["reason"].as_str().unwrap()), "{record}");
            assert!(record["info"][0]["probability"].as_f64().unwrap() > 0.0, "{record}");
        }
    }
}

#[test]
fn search_makes_a_poor_network_stronger() {
    let lab = lab_with_data();
    lab.run("learn train small.csv --layers 1 --planes 8 --seed 1 --out m").exits(0);
    let net = format!("@net:model={}", lab.path("m").display());
    assert!(wins(&format!("{net},playouts=100 {net} --game domineering --size 5 --games 40")) >= 28);
}

#[test]
fn a_model_that_does_not_fit_is_refused() {
    let lab = lab_with_data();
    lab.run("learn train small.csv --layers 1 --planes 2 --epochs 1 --out m").exits(0);
    for (arguments, cause) in [
        ("@net:model=m", "its model plays domineering"),
        ("@net:model=missing", "cannot use the model \"missing\""),
        ("@net:model=small.csv", "not a complete safetensors file"),
        ("@net --game tic-tac-toe", "not tic-tac-toe"),
    ] {
        lab.run(&format!("play @random {arguments}")).refuses(cause);
    }
}
