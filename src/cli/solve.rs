//! `referee solve`.

use std::io::Write;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;
use indicatif::HumanCount;
use referee_rules::{Game, Move, Position};
use referee_solver::strong::{self, Counts, Solution};
use referee_solver::{Limits, Score, weak};
use serde::Serialize;

use super::Exit;
use super::flags::{GameFlags, Style};
use crate::destination;
use crate::error::{Context, Error, Result};
use crate::output::{note, say, say_json};
use crate::own::{Graph, OwnGame};
use crate::process::machine;
use crate::settings::Settings;
use crate::solving::{self, SolverStatus, explain};
use crate::view::solution;
use crate::{interrupt, units};

/// Find who wins with perfect play, how soon, and by which moves
#[derive(Args)]
#[command(after_help = "Examples:
  referee solve --game tic-tac-toe
  referee solve --size 3x3 --csv positions.csv
  referee solve --game domineering --size 8x8 --weak
  referee solve --game mygame --size 4x4")]
pub struct Solve {
    /// Only who wins, and a best move: reaches much larger boards, in games without cycles
    #[arg(long)]
    weak: bool,

    /// Write every position, with its value and remoteness, to this file
    #[arg(long, value_name = "FILE", conflicts_with = "weak")]
    csv: Option<PathBuf>,

    /// The most memory to use, such as 2GiB [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes)]
    max_memory: Option<u64>,

    /// Threads for Domineering with --weak, or processes of your own game without it [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,

    #[command(flatten)]
    board: GameFlags,

    #[command(flatten)]
    style: Style,
}

impl Solve {
    pub fn run(self) -> Result<Exit> {
        let settings = Settings { quiet: self.style.quiet, ..self.board.read() };
        let (game, position) = (settings.game()?, settings.start()?);
        if OwnGame::of(game).is_some_and(|own| !own.facts.board) {
            return Err(Error::input(format!("`solve` is for board games, and {} is not one", game.name())));
        }
        if self
            .csv
            .as_ref()
            .zip(settings.position.as_ref())
            .is_some_and(|(csv, given)| destination::is_same_file(csv, given))
        {
            return Err(Error::input("--csv would overwrite the position; name another file"));
        }
        self.csv.as_deref().map_or(Ok(()), destination::check_writable)?;
        let free = machine::available_memory();
        if self.max_memory.is_some_and(|memory| memory > free) {
            note!(
                "warning: --max-memory is more than the {} that is free, so the machine may swap",
                ByteSize(free)
            );
        }
        interrupt::catch()?;
        if self.weak { self.solve_weakly(game, &position) } else { self.solve_strongly(game, &position) }?;
        Ok(Exit::Done)
    }

    /// `noun` is what the solver counts.
    fn limits(&self, noun: &'static str) -> Limits<'static> {
        let memory = self.max_memory.map_or_else(solving::default_memory, |bytes| bytes as usize);
        let mut progress = SolverStatus::new(noun, self.style.quiet);
        Limits::new(memory).threads(self.jobs.map_or_else(machine::usable_cores, usize::from)).progress(
            move |done| {
                progress.update(done);
                interrupt::check().is_ok()
            },
        )
    }

    fn solve_weakly(&self, game: &dyn Game, position: &Position) -> Result<()> {
        let verdict =
            weak::solve(game, position, &mut self.limits("nodes")).map_err(|why| explain(game, why))?;
        if self.style.json {
            return say_json(&WeakJson {
                value: verdict.value.name(),
                best: verdict.best,
                nodes: verdict.nodes,
            });
        }
        let result = solution::verdict(&verdict, position.player);
        if self.style.quiet {
            return say!("{result}");
        }
        say!("{}\n{result}\nNodes: {}", solution::heading(game, position), HumanCount(verdict.nodes))
    }

    fn solve_strongly(&self, game: &'static dyn Game, position: &Position) -> Result<()> {
        let mut limits = self.limits("positions");
        let explored = OwnGame::of(game).map(|own| Graph::explore(own, position, &mut limits)).transpose()?;
        let graph = explored.transpose().map_err(|why| explain(game, why))?;
        let rules = graph.as_ref().map_or(game, |graph| graph);
        let solved = strong::solve(rules, position, &mut limits).map_err(|why| explain(game, why))?;
        drop(limits);
        // The file comes first: a reader who closes the output early still wants it.
        let written = self.csv.as_deref().map_or(Ok(()), |path| self.write_csv(&solved, path));
        let result = solution::score(solved.root(), position.player);
        let said = if self.style.json {
            say_json(&as_json(&solved, position))
        } else if self.style.quiet {
            say!("{result}")
        } else {
            say!("{}\n{result}\n{}", solution::heading(game, position), solution::details(&solved, position))
        };
        written.and(said)
    }

    fn write_csv(&self, solved: &Solution, path: &Path) -> Result<()> {
        let what = format!("cannot write {}", path.display());
        let replacement = destination::replace_file(path)?;
        let mut file = std::io::BufWriter::new(replacement.file());
        let mut progress = SolverStatus::new("positions written", self.style.quiet);
        writeln!(file, "board,player,value,remoteness").context(&what)?;
        for (count, (Position { board, player, .. }, score)) in (0..).zip(solved.positions()) {
            let board = serde_json::to_string(&board).system(&what)?;
            let remoteness = score.remoteness.map(|plies| plies.to_string()).unwrap_or_default();
            writeln!(file, "\"{board}\",{player},{},{remoteness}", score.value).context(&what)?;
            progress.update(referee_solver::Progress { count, bytes: solved.bytes() });
            if let Err(interrupted) = interrupt::check() {
                drop(progress);
                note!("warning: {} was not written", crate::text::plain(&path.to_string_lossy()));
                return Err(interrupted);
            }
        }
        file.flush().context(&what)?;
        drop(file);
        replacement.finish().context(&what)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WeakJson {
    value: &'static str,
    #[cfg_attr(test, schemars(with = "Option<Vec<i16>>"))]
    best: Option<Move>,
    nodes: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StrongJson {
    #[serde(flatten)]
    root: ValueJson,
    positions: u64,
    win: u64,
    lose: u64,
    tie: u64,
    draw: u64,
    moves: Vec<MoveJson>,
    #[cfg_attr(test, schemars(with = "Vec<Vec<i16>>"))]
    line: Vec<Move>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ValueJson {
    value: &'static str,
    remoteness: Option<u32>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct MoveJson {
    #[cfg_attr(test, schemars(with = "Vec<i16>"))]
    r#move: Move,
    #[serde(flatten)]
    value: ValueJson,
}

fn as_json(solved: &Solution, position: &Position) -> StrongJson {
    let value = |score: Score| ValueJson { value: score.value.name(), remoteness: score.remoteness };
    let counts @ Counts { win, lose, tie, draw } = solved.counts();
    let moves =
        solved.moves(position).into_iter().map(|(r#move, score)| MoveJson { r#move, value: value(score) });
    let (root, line) = (value(solved.root()), solved.line(position));
    StrongJson { root, positions: counts.positions(), win, lose, tie, draw, moves: moves.collect(), line }
}
