//! Training side by side with PyTorch: are the outputs the same, and which is faster?
//!
//! `PYTHON=python3 cargo bench -p referee-learn`, where that Python has torch, numpy and safetensors.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use referee_learn::{Architecture, BATCH, Encoding, Example, Network, Optimiser, Pass, write_example};
use referee_protocol::Random;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const ENCODING: Encoding = Encoding::Domineering;
const EXAMPLES: usize = 32 * BATCH;
/// PyTorch is also tried on batches of this size, and its better speed counts.
const LARGE_BATCH: usize = 4 * BATCH;
const ROUNDS: usize = 5;
/// Adam magnifies rounding errors, so only the first steps of two runs can agree.
const COMPARED_STEPS: usize = 4;
const RATE: f32 = 0.001;

struct PyTorch(Child);

impl PyTorch {
    fn start(data: &Path) -> Self {
        let mut python = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()));
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/pytorch.py")).arg(data);
        Self(python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("PYTHON names a Python"))
    }

    fn answer<T: DeserializeOwned>(&mut self) -> T {
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("PYTHON names a Python with torch, numpy and safetensors")
    }

    fn ask<T: DeserializeOwned>(&mut self, request: Value) -> T {
        writeln!(self.0.stdin.as_mut().unwrap(), "{request}").unwrap();
        self.answer()
    }

    fn train(&mut self, model: &Path, threads: usize, batch: usize) -> (f64, Vec<f32>) {
        self.ask(json!({"model": model, "threads": threads, "batch": batch, "rate": RATE}))
    }
}

fn random_examples(random: &mut Random) -> Vec<Example> {
    let (game, mut examples) = (ENCODING.game(), Vec::new());
    let mut position = game.start(ENCODING.default_size());
    while examples.len() < EXAMPLES {
        let legal = game.legal(&position);
        if legal.is_empty() {
            position = game.start(position.size());
            continue;
        }
        let chosen = legal[random.below(legal.len())];
        examples.push(Example { position: position.clone(), chosen });
        game.play(&mut position, chosen).unwrap();
    }
    examples
}

/// The examples a second in one pass over `examples`, and the loss of each step.
fn train(network: &Network, examples: &[Example], threads: usize) -> (f64, Vec<f32>) {
    let mut optimiser = Optimiser::new(network.clone(), threads);
    let began = Instant::now();
    let losses =
        examples.chunks(BATCH).map(|batch| optimiser.step(batch, RATE) as f32 / BATCH as f32).collect();
    (examples.len() as f64 / began.elapsed().as_secs_f64(), losses)
}

fn greatest_difference(ours: &[f32], theirs: &[f32]) -> f32 {
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let [data, model, copy] = ["data.csv", "model", "copy"].map(|name| folder.path().join(name));
    let mut random = Random::new(1);
    let (examples, mut text) = (random_examples(&mut random), Vec::new());
    examples.iter().for_each(|example| write_example(&mut text, ENCODING, example));
    fs::write(&data, text).unwrap();
    let mut pytorch = PyTorch::start(&data);
    println!("PyTorch {}", pytorch.answer::<String>());

    println!("network  greatest difference in scores  in the losses of {COMPARED_STEPS} steps");
    for architecture in ["3x20k5r".parse().unwrap(), Architecture::DEFAULT] {
        // One step, so that the biases are not all zero.
        let mut optimiser = Optimiser::new(Network::random(ENCODING, architecture, &mut random), 1);
        optimiser.step(&examples[..BATCH], RATE);
        let network = optimiser.network();
        fs::write(&model, network.to_bytes()).unwrap();
        let theirs: Vec<Vec<f32>> = pytorch.ask(json!({"model": model, "copy": copy}));
        assert!(
            Network::from_bytes(&fs::read(&copy).unwrap()).unwrap() == *network,
            "PyTorch's file differs"
        );
        let score = |example: &Example| Pass::default().scores(network, &example.position).to_vec();
        let ours: Vec<f32> = examples[..theirs.len()].iter().flat_map(score).collect();
        let scores = greatest_difference(&ours, &theirs.concat());
        let (ours, theirs) = (train(network, &examples, 1).1, pytorch.train(&model, 1, BATCH).1);
        let losses = greatest_difference(&ours[..COMPARED_STEPS], &theirs[..COMPARED_STEPS]);
        println!("{:<8} {scores:>29.1e} {losses:>25.1e}", architecture.to_string());
        assert!(scores < 1e-4 && losses < 1e-3, "the two networks differ");
    }

    let network = Network::from_bytes(&fs::read(&model).unwrap()).unwrap();
    println!("examples a second, the best of {ROUNDS} rounds taken in turns");
    println!("threads  referee  PyTorch  PyTorch, batches of {LARGE_BATCH}  ratio");
    for threads in [1, 2] {
        let [mut ours, mut same, mut large] = [0.0f64; 3];
        for _ in 0..ROUNDS {
            ours = ours.max(train(&network, &examples, threads).0);
            same = same.max(pytorch.train(&model, threads, BATCH).0);
            large = large.max(pytorch.train(&model, threads, LARGE_BATCH).0);
        }
        println!("{threads:>7} {ours:>8.0} {same:>8.0} {large:>24.0} {:>6.2}", ours / same.max(large));
    }
    pytorch.0.wait().unwrap();
}
