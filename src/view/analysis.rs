//! The analysis of a game in words, and as its replay page shows it.

use referee_rules::{Look, Move};
use referee_solver::Value;
use serde::Serialize;

use super::narrator::who;
use super::replay::changes;
use crate::error::Result;
use crate::game::Finish;
use crate::judge::{Analysis, Loss, Mistake, Rating, chances};
use crate::log::{Record, Replayer};
use crate::text::{count, plain};

fn percent(chance: f64) -> String {
    format!("{:.0}%", 100.0 * chance)
}

fn noun(value: Value) -> &'static str {
    match value {
        Value::Win => "win",
        Value::Tie => "draw",
        Value::Draw => "never-ending game",
        Value::Lose => "loss",
    }
}

/// `turns a win into a loss; [0,1] keeps the win`.
fn harm(analysis: &Analysis, Mistake { ply, loss, better }: &Mistake) -> String {
    match *loss {
        Loss::Proven { before, after } => {
            format!("turns a {} into a {}; {better} keeps the {0}", noun(before), noun(after))
        }
        Loss::Likely { after, .. } if analysis.values[*ply] == Some(Value::Win) => {
            format!("leaves it a chance of {}; {better} is a proven win", percent(after))
        }
        Loss::Likely { before, after } => {
            format!("lowers its chance from {} to {}; {better} looks better", percent(before), percent(after))
        }
    }
}

/// The remark on a move that is a mistake.
fn remark(analysis: &Analysis, mistake: &Mistake) -> String {
    let source = if mistake.is_proven() { "That" } else { "In the judge's opinion, that" };
    format!("{source} {}.", harm(analysis, mistake))
}

/// What stands under the board after this ply, with a newline. It is empty unless the move is a mistake.
pub fn mark(analysis: &Analysis, ply: usize) -> String {
    let Some(mistake) = analysis.mistake_at(ply) else { return String::new() };
    format!("{} {}\n", if mistake.is_proven() { "??" } else { "?" }, remark(analysis, mistake))
}

fn found(analysis: &Analysis, is_proven: bool, noun: &str) -> String {
    match analysis.mistakes.iter().filter(|mistake| mistake.is_proven() == is_proven).count() {
        0 => format!("no {noun}"),
        mistakes => count(mistakes as u64, noun),
    }
}

/// What is proven, and how far that reaches.
fn proofs(analysis: &Analysis) -> String {
    let (solved, plies) = (analysis.values.iter().flatten().count(), analysis.values.len());
    let mistakes = found(analysis, true, "mistake");
    match plies - solved {
        0 => format!("{mistakes} in the whole game"),
        _ if analysis.opinions.is_some() => format!(
            "{}. Proofs reach {solved} of the {plies} positions",
            found(analysis, true, "proven mistake")
        ),
        _ if solved == 0 => "no ply could be solved within --analyse-time".into(),
        first => {
            format!("{mistakes} from ply {first} on; earlier plies were not solved within --analyse-time")
        }
    }
}

/// `None` if there is no judge, or nothing is left to its opinion.
fn opinion(analysis: &Analysis) -> Option<String> {
    let is_needed = analysis.values.contains(&None) || !analysis.mistakes.iter().all(Mistake::is_proven);
    let judge = plain(&analysis.opinions.as_ref().filter(|_| is_needed)?.judge);
    Some(format!(
        "In the opinion of {judge}, which is no proof: {}.",
        found(analysis, false, "likely mistake")
    ))
}

/// Explains a loss for which the loser's moves are not to blame.
fn lost_from_the_start(analysis: &Analysis, record: &Record) -> Option<String> {
    let seat = (0..2).find(|&seat| record.result.finish(seat) == Finish::Loss)?;
    let mut its_plies =
        (record.opening..analysis.seats.len()).filter(|&ply| analysis.seats[ply] == seat).peekable();
    let first = *its_plies.peek()?;
    let loser = who(record.name(seat), seat, record.has_board());
    its_plies.all(|ply| analysis.values[ply] == Some(Value::Lose)).then(|| {
        format!("{loser} was already lost before its first move, at ply {first}, and never got a chance.")
    })
}

/// The proofs and then the opinions, each with a line for each mistake.
pub fn summary(analysis: &Analysis, record: &Record) -> String {
    let line = |mistake: &Mistake| {
        let (seat, played) = (analysis.seats[mistake.ply], &record.moves[mistake.ply]);
        let mover = who(record.name(seat), seat, record.has_board());
        format!("  ply {}: {mover} plays {played}, which {}", mistake.ply, harm(analysis, mistake))
    };
    let (proven, likely): (Vec<_>, Vec<_>) =
        analysis.mistakes.iter().partition(|mistake| mistake.is_proven());
    let mut lines = vec![format!("Analysis: {}.", proofs(analysis))];
    lines.extend(proven.into_iter().map(line));
    lines.extend(lost_from_the_start(analysis, record));
    lines.extend(opinion(analysis));
    lines.extend(likely.into_iter().map(line));
    lines.join("\n")
}

/// What `review.js` draws.
#[derive(Serialize)]
pub struct Review {
    summary: Vec<String>,
    judge: Option<String>,
    /// For each move.
    plies: Vec<Remark>,
}

#[derive(Serialize)]
struct Remark {
    seat: usize,
    text: String,
    /// Seat 0's chance to win before the move: by the analysis, and by the bot that made the move.
    chance: Option<f64>,
    own_chance: Option<f64>,
    /// Whether `chance` is proven.
    is_solved: bool,
    /// `proven` or `likely`.
    mistake: Option<&'static str>,
    /// The cells of the better move.
    better: Vec<usize>,
}

impl Review {
    pub fn of(analysis: &Analysis, record: &Record) -> Result<Self> {
        let own_chances = [0, 1].map(|seat| {
            let rating =
                |ply: usize| Rating::of(record.info_of(ply).filter(|_| analysis.seats[ply] == seat)?);
            chances(&record.bots[seat].command, &Vec::from_iter((0..analysis.seats.len()).map(rating)))
        });
        let (mut replayer, mut plies) = (Replayer::new(record)?, Vec::new());
        for (ply, &seat) in analysis.seats.iter().enumerate() {
            let (value, mistake) = (analysis.values[ply], analysis.mistake_at(ply));
            let chance = analysis.chance(ply);
            let text = match (mistake, value, chance) {
                (Some(mistake), ..) => {
                    format!("{} On the command line, this move is --ply {ply}.", remark(analysis, mistake))
                }
                (_, Some(value), _) => {
                    format!("With perfect play, this is a {} for the player to move.", noun(value))
                }
                (_, _, Some(chance)) => {
                    format!("The judge gave the player to move a winning chance of {}.", percent(chance))
                }
                _ if analysis.opinions.is_some() => "The judge gave no score.".into(),
                _ => "Not solved within --analyse-time.".into(),
            };
            let of_seat_0 = |chance: f64| if seat == 0 { chance } else { 1.0 - chance };
            let better = mistake.and_then(|mistake| mistake.better.on_board());
            plies.push(Remark {
                seat,
                text,
                chance: chance.map(of_seat_0),
                own_chance: own_chances[seat][ply].map(of_seat_0),
                is_solved: value.is_some(),
                mistake: mistake.map(|mistake| if mistake.is_proven() { "proven" } else { "likely" }),
                better: better.map_or(Ok(Vec::new()), |better| cells(&replayer, better))?,
            });
            replayer.step()?;
        }
        let proofs = format!("Result: {}.", proofs(analysis));
        let summary = [Some(proofs), lost_from_the_start(analysis, record), opinion(analysis)];
        let summary = summary.into_iter().flatten().collect();
        Ok(Self { summary, judge: analysis.opinions.as_ref().map(|opinions| plain(&opinions.judge)), plies })
    }
}

/// Where a move would be made in the replayer's position.
fn cells(replayer: &Replayer, chosen: Move) -> Result<Vec<usize>> {
    let (game, before) = (replayer.game, replayer.position());
    let mut after = before.clone();
    game.play(&mut after, chosen)?;
    let placed = game.waves(before, chosen)?.into_iter().next().unwrap_or(after.board);
    let mut cells: Vec<_> = changes(&before.board, &placed).into_iter().map(|(cell, _)| cell).collect();
    // A disc that is set down may turn many others.
    let was_empty = |&cell: &usize| before.board.cells()[cell] == 0;
    if game.look() == Look::Discs && cells.iter().any(was_empty) {
        cells.retain(was_empty);
    }
    Ok(cells)
}
