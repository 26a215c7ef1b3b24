use super::lab_with_data;
use crate::support::Lab;

fn wins(arguments: &str) -> u64 {
    let result =
        Lab::new().run(&format!("match {arguments} --seed 1 --move-time 60s --json")).exits(0).json();
    result["wins"].as_u64().unwrap()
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
        ("@net:model=small.csv", "not a whole safetensors file"),
        ("@net --game tic-tac-toe", "not tic-tac-toe"),
    ] {
        lab.run(&format!("play @random {arguments}")).refuses(cause);
    }
}
