//! What the solvers found, in words.

use indicatif::HumanCount;
use referee_rules::{Game, Player, Position};
use referee_solver::strong::Solution;
use referee_solver::weak::Verdict;
use referee_solver::{Mistake, Score, Value};

use super::narrator::who;
use super::replay::{BoardReplay, Note};
use super::{board, table};
use crate::log::Record;
use crate::solving::Analysis;
use crate::text::count;

pub fn heading(game: &dyn Game, position: &Position) -> String {
    let board = board(game, &position.board, None, false);
    format!("{} {}, player {} to move\n{board}\n", game.name(), position.size(), position.player)
}

/// The result of the strong solver, in one line.
pub fn score(score: Score, mover: Player) -> String {
    match score.remoteness {
        Some(plies) => format!("Value for player {mover}: {}, remoteness {plies}", score.value),
        None => format!("Value for player {mover}: {}; neither side can force an end", score.value),
    }
}

/// The moves, a line of perfect play, and the counts.
pub fn details(solution: &Solution, position: &Position) -> String {
    let row = |(mv, score): (_, Score)| {
        let remoteness = score.remoteness.map_or("-".into(), |plies| plies.to_string());
        vec![format!("{mv}"), score.value.to_string(), remoteness]
    };
    let moves = table(&["move", "value", "remoteness"], solution.moves(position).into_iter().map(row));
    let mut line: Vec<_> = solution.line(position).iter().map(ToString::to_string).collect();
    line.extend((solution.root().value == Value::Draw).then(|| "and a position repeats".into()));
    let play = if line.is_empty() {
        "The game is over.".into()
    } else {
        format!("{moves}\n\nPerfect play: {}", line.join(" "))
    };
    let counts = solution.counts();
    let [positions, win, lose, tie, draw] =
        [counts.positions(), counts.win, counts.lose, counts.tie, counts.draw].map(HumanCount);
    format!("\n{play}\nPositions: {positions} ({win} win, {lose} lose, {tie} tie, {draw} draw)")
}

pub fn verdict(verdict: &Verdict, mover: Player) -> String {
    let advice = match (verdict.value, verdict.best) {
        (_, None) => "the game is over".into(),
        (Value::Lose, Some(best)) => format!("every move loses, such as {best}"),
        (_, Some(best)) => format!("a best move is {best}"),
    };
    format!("Value for player {mover}: {}; {advice}", verdict.value)
}

/// `turns a win into a loss; [0,1] keeps the win`.
pub fn mistake(mistake: &Mistake) -> String {
    let noun = |value: Value| if value == Value::Lose { "loss" } else { value.name() };
    let Mistake { before, after, better, .. } = *mistake;
    format!("turns a {} into a {}; {better} keeps the {0}", noun(before), noun(after))
}

/// Notes on each ply what the mover had, and marks the mistakes.
pub fn annotate(replay: &mut BoardReplay, analysis: &Analysis) {
    for (ply, (step, value)) in replay.plies.iter_mut().zip(&analysis.values).enumerate() {
        let made = analysis.mistake_at(ply);
        let text = match (made, value) {
            (Some(made), _) => format!("That {}.", mistake(made)),
            (None, Some(value)) => format!("Value for the mover: {value}."),
            (None, None) => "Not solved within --analyse-time.".into(),
        };
        step.note = Some(Note { text, marked: made.is_some() });
    }
}

/// How far back the analysis of a game reached.
pub fn reach(analysis: &Analysis) -> String {
    let judged = analysis.values.iter().flatten().count();
    let found = match analysis.mistakes.len() {
        0 => "no mistake".into(),
        mistakes => count(mistakes as u64, "mistake"),
    };
    match analysis.values.len() - judged {
        0 => format!("{found} in the whole game"),
        _ if judged == 0 => "no ply could be solved within --analyse-time".into(),
        first => format!("{found} from ply {first} on; earlier plies were not solved within --analyse-time"),
    }
}

/// The reach of an analysis, and a line for each mistake.
pub fn summary(analysis: &Analysis, record: &Record) -> String {
    let line = |(seat, made): &(usize, Mistake)| {
        let (mover, played) = (who(record.name(*seat), *seat, true), &record.moves[made.ply]);
        format!("\n  ply {}: {mover} plays {played}, which {}", made.ply, mistake(made))
    };
    format!("Analysis: {}.{}", reach(analysis), analysis.mistakes.iter().map(line).collect::<String>())
}
