//! `referee solve`.

use std::io::Write;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;
use indicatif::HumanCount;
use referee_rules::{Game, Move, Position, RulesError};
use referee_solver::stored::Contents;
use referee_solver::strong::{self, Counts, Solution};
use referee_solver::{Checkpoint as _, Limits, Score, weak};
use serde::Serialize;

use super::Exit;
use super::flags::{GameFlags, Style};
use crate::destination;
use crate::error::{Context, Error, Result};
use crate::output::{note, say, say_json};
use crate::own::{Graph, OwnGame};
use crate::process::machine;
use crate::settings::Settings;
use crate::solving::{self, Checkpoint, SolverStatus, explain};
use crate::view::solution;
use crate::{interrupt, units};

/// Calculate who wins with perfect play, how soon, and with which moves
#[derive(Args)]
#[command(after_help = "Examples:
  referee solve --game tic-tac-toe
  referee solve --size 3x3 --csv positions.csv
  referee solve --size 3x3 --save 3x3.solution
  referee solve --game domineering --size 8x8 --weak
  referee solve --game mygame --size 4x4

The value of a position is win, lose, tie or draw, for the player who is to move. The value is `tie` if perfect \
play ends the game without a winner, and `draw` if it never ends. The remoteness is the number of plies until the \
game ends. A ply is one move by one player.")]
pub struct Solve {
    /// Find only who wins and one best move. This can solve much larger boards, but only in games whose
    /// positions cannot repeat
    #[arg(long)]
    weak: bool,

    /// Write every position to this file, with its value and its remoteness
    #[arg(long, value_name = "FILE", conflicts_with = "weak")]
    csv: Option<PathBuf>,

    /// Save the solution in this file, for --solution and for the bot @perfect:solution=FILE
    #[arg(long, value_name = "FILE", conflicts_with = "weak")]
    save: Option<PathBuf>,

    /// Read the answer from this file, which --save wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["weak", "save", "fresh"])]
    solution: Option<PathBuf>,

    /// Start from the beginning, even if the progress of an unfinished solve was saved
    #[arg(long)]
    fresh: bool,

    /// The most memory to use, such as 2GiB [default: half of what is free]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes)]
    max_memory: Option<u64>,

    /// How many threads to use, and how many processes of your own game. With --weak, only Domineering uses
    /// more than one [default: one for each core]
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
        self.check_files(settings.position.as_deref())?;
        let free = machine::available_memory();
        if self.max_memory.is_some_and(|memory| memory > free) {
            note!(
                "warning: --max-memory is more than the {} that is free, so the machine may swap",
                ByteSize(free)
            );
        }
        interrupt::catch()?;
        if let Some(path) = &self.solution {
            return self.look_up(game, &position, path).map(|()| Exit::Done);
        }
        let solver = if self.weak { "weak" } else { "strong" };
        let checkpoint = Checkpoint::new(game, &position, solver, self.fresh, self.style.quiet);
        let solved = if self.weak {
            self.solve_weakly(game, &position, &checkpoint)
        } else {
            self.solve_strongly(game, &position, &checkpoint)
        };
        match solved {
            Ok(()) | Err(Error::ClosedOutput) => checkpoint.remove(),
            Err(_) => checkpoint.leave(),
        }
        solved.map(|()| Exit::Done)
    }

    /// Refuses before the work begins a file that cannot be written, or that is needed for something else.
    fn check_files(&self, position: Option<&Path>) -> Result<()> {
        let mut taken = vec![("the position", position), ("the solution", self.solution.as_deref())];
        for (flag, path) in [("--save", &self.save), ("--csv", &self.csv)] {
            let Some(path) = path.as_deref() else { continue };
            let is_this =
                |other: Option<&Path>| other.is_some_and(|other| destination::is_same_file(path, other));
            if let Some((what, _)) = taken.iter().find(|&&(_, other)| is_this(other)) {
                return Err(Error::input(format!("{flag} would overwrite {what}; name another file")));
            }
            taken.push(("the solution", Some(path)));
        }
        self.save.as_deref().map_or(Ok(()), destination::check_writable_for_solution)?;
        self.csv.as_deref().map_or(Ok(()), destination::check_writable)
    }

    /// `noun` is what the solver counts.
    fn limits<'a>(&self, noun: &'static str) -> Limits<'a> {
        let memory = self.max_memory.map_or_else(solving::default_memory, |bytes| bytes as usize);
        let mut progress = SolverStatus::new(noun, self.style.quiet);
        Limits::new(memory).threads(self.jobs.map_or_else(machine::usable_cores, usize::from)).progress(
            move |done| {
                progress.update(done);
                interrupt::check().is_ok()
            },
        )
    }

    fn solve_weakly(&self, game: &dyn Game, position: &Position, checkpoint: &Checkpoint) -> Result<()> {
        let verdict = weak::solve(game, position, &mut self.limits("nodes").checkpoint(Some(checkpoint)))
            .map_err(|why| explain(game, why))?;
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

    fn solve_strongly(
        &self,
        game: &'static dyn Game,
        position: &Position,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let mut limits = self.limits("positions").checkpoint(Some(checkpoint));
        let Some(graph) = fetch_graph(game, position, &mut limits)? else {
            let solved = strong::solve(game, position, &mut limits).map_err(|why| explain(game, why))?;
            drop(limits);
            let delivered = self.deliver(game, position, &solved);
            return keep_on_failure(delivered, checkpoint, &|out| solved.write_checkpoint(out));
        };
        // To fetch the positions is nearly all the work, so they are what is kept.
        let solved = strong::solve(&graph, position, &mut limits.checkpoint(None));
        let solved = solved.map_err(|why| explain(game, why));
        let delivered = solved.and_then(|solved| self.deliver(game, position, &solved));
        keep_on_failure(delivered, checkpoint, &|out| graph.write_checkpoint(out))
    }

    fn look_up(&self, game: &'static dyn Game, position: &Position, path: &Path) -> Result<()> {
        let mut limits = self.limits("positions");
        // A solution holds no boards, so the rules must give them for --csv.
        let graph = if self.csv.is_some() { fetch_graph(game, position, &mut limits)? } else { None };
        let rules = graph.as_ref().map_or(game, |graph| graph);
        let subject = solving::subject(game, position);
        let solved = solving::read_solution(path, &subject, rules, position, &mut limits)?;
        drop(limits);
        if solved.score(position).is_none() {
            return Err(Error::input(format!(
                "{} does not cover this position; solve it without --solution",
                path.display()
            )));
        }
        self.deliver(game, position, &solved)
    }

    fn deliver(&self, game: &'static dyn Game, position: &Position, solved: &Solution) -> Result<()> {
        // The files come first: a reader who closes the output early still wants them.
        let subject = solving::subject(game, position);
        let saved = self.save.as_deref().map_or(Ok(()), |path| save(solved, &subject, path));
        let written = self.csv.as_deref().map_or(Ok(()), |path| self.write_csv(solved, path));
        saved.and(written).and(self.print(game, position, solved))
    }

    fn print(&self, game: &dyn Game, position: &Position, solved: &Solution) -> Result<()> {
        let result = solution::score(solved.root(), position.player);
        if self.style.json {
            say_json(&as_json(solved, position)?)
        } else if self.style.quiet {
            say!("{result}")
        } else {
            say!("{}\n{result}\n{}", solution::heading(game, position), solution::details(solved, position)?)
        }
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

/// All positions of a user's game. `None` for a built-in game.
fn fetch_graph(game: &'static dyn Game, position: &Position, limits: &mut Limits) -> Result<Option<Graph>> {
    let explored = OwnGame::of(game).map(|own| Graph::explore(own, position, limits)).transpose()?;
    explored.transpose().map_err(|why| explain(game, why))
}

/// A file that cannot be written must not cost the solve.
fn keep_on_failure(delivered: Result<()>, checkpoint: &Checkpoint, work: Contents) -> Result<()> {
    if !matches!(delivered, Ok(()) | Err(Error::ClosedOutput)) {
        checkpoint.save(work);
    }
    delivered
}

fn save(solved: &Solution, subject: &str, path: &Path) -> Result<()> {
    let replacement = destination::replace_solution(path)?;
    let written = solved.write(&mut replacement.file(), subject);
    written.and_then(|()| replacement.finish()).context(format_args!("cannot write {}", path.display()))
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

fn as_json(solved: &Solution, position: &Position) -> Result<StrongJson, RulesError> {
    let value = |score: Score| ValueJson { value: score.value.name(), remoteness: score.remoteness };
    let counts @ Counts { win, lose, tie, draw } = solved.counts();
    let moves =
        solved.moves(position)?.into_iter().map(|(r#move, score)| MoveJson { r#move, value: value(score) });
    let (root, line) = (value(solved.root()), solved.line(position)?);
    Ok(StrongJson { root, positions: counts.positions(), win, lose, tie, draw, moves: moves.collect(), line })
}
