//! The game loop plays a game of three seats that move at once, with real bots.
//!
//! It has a `main` of its own, since the library starts the running program again as its fork server.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use referee::arena::Table;
use referee::error::Result;
use referee::fork_server;
use referee::game::{GameState, Limits, Status, TurnHeader, Verdict, reason};
use referee::log::Record;
use referee::plan::Fixture;
use referee::program::{Entrant, Spec};
use referee::settings::Settings;
use referee_rules::{Effect, Move, Position};
use serde_json::{Value, json};

/// In each of two rounds, all bid a number from 0 to 9, and score it.
struct Auction {
    bids: Vec<Move>,
    rounds: usize,
    scores: [f64; 3],
}

fn write(message: Value, line: &mut Vec<u8>) -> Result<()> {
    line.extend(format!("{message}\n").bytes());
    Ok(())
}

impl GameState for Auction {
    fn status(&self) -> Status<'_> {
        match self.rounds {
            2 => Status::Over(Verdict::by_scores(self.scores.into(), reason::WON, String::new())),
            _ => Status::Ask(&[0, 1, 2]),
        }
    }

    fn legal(&self, _seat: usize) -> &[Move] {
        &self.bids
    }

    fn why_illegal(&self, _seat: usize, _chosen: Move) -> String {
        "too high".into()
    }

    fn step(&mut self, moves: &[Move]) -> Result<()> {
        self.scores.iter_mut().zip(moves).for_each(|(score, bid)| *score += f64::from(bid[0]));
        self.rounds += 1;
        Ok(())
    }

    fn write_start(&self, _seat: usize, _limits: Limits, line: &mut Vec<u8>) -> Result<()> {
        write(json!({"type": "start"}), line)
    }

    fn write_turn(&mut self, seat: usize, header: TurnHeader, line: &mut Vec<u8>) -> Result<()> {
        write(json!({"type": "turn", "seat": seat, "ply": header.ply}), line)
    }

    fn write_end(&self, _verdict: &Verdict, line: &mut Vec<u8>) -> Result<()> {
        write(json!({"type": "end"}), line)
    }

    fn board(&self) -> Option<(&Position, Effect)> {
        None
    }
}

fn play(bids: [u8; 3]) -> Record {
    let meeting = tempfile::tempdir().unwrap();
    let settings = Settings { move_time: Some(20_000), idle_time: Some(30_000), ..Settings::default() };
    let setup = Arc::new(settings.setup().unwrap());
    let bidder = |bid| {
        let command = format!("python3 tests/bots/bidder.py {} {bid}", meeting.path().display());
        let spec = Spec::parse(&command, Path::new(env!("CARGO_MANIFEST_DIR")));
        Arc::new(Entrant::prepare(&spec, &setup.builder(true)).unwrap())
    };
    let fixture = Fixture::single(&setup, bids.map(bidder).into(), 1).unwrap();
    let legal = (0..10).map(|bid| serde_json::from_value(json!([bid])).unwrap()).collect();
    let mut auction = Auction { bids: legal, rounds: 0, scores: [0.0; 3] };
    Table::default().play_game(&mut auction, &fixture, &mut |_| Ok(())).unwrap()
}

fn all_seats_are_asked_at_once() {
    let record = play([4, 7, 4]);
    assert_eq!(json!(record.moves), json!([[4], [7], [4], [4], [7], [4]]));
    assert_eq!(record.result.scores, Some(vec![8.0, 14.0, 8.0]));
    assert_eq!(record.result.places, [2, 1, 2]);
}

fn all_who_make_a_fault_in_one_step_forfeit() {
    let result = play([10, 3, 11]).result;
    assert_eq!(result.reason, reason::ILLEGAL_MOVE);
    assert_eq!([0, 1, 2].map(|seat| result.has_forfeited(seat)), [true, false, true]);
    assert_eq!(result.places, [2, 1, 2]);
}

fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    #[allow(unsafe_code)]
    if let Some(code) = unsafe { fork_server::run_if_asked() } {
        return code;
    }
    all_seats_are_asked_at_once();
    all_who_make_a_fault_in_one_step_forfeit();
    ExitCode::SUCCESS
}
