//! What the solvers found, in words.

use indicatif::HumanCount;
use referee_rules::{Game, Player, Position, RulesError};
use referee_solver::strong::Solution;
use referee_solver::weak::Verdict;
use referee_solver::{Score, Value};

use super::{board, table};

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
pub fn details(solution: &Solution, position: &Position) -> Result<String, RulesError> {
    let row = |(mv, score): (_, Score)| {
        let remoteness = score.remoteness.map_or("-".into(), |plies| plies.to_string());
        vec![format!("{mv}"), score.value.to_string(), remoteness]
    };
    let moves = table(&["move", "value", "remoteness"], solution.moves(position)?.into_iter().map(row));
    let mut line: Vec<_> = solution.line(position)?.iter().map(ToString::to_string).collect();
    line.extend((solution.root().value == Value::Draw).then(|| "and a position repeats".into()));
    let play = if line.is_empty() {
        "The game is over.".into()
    } else {
        format!("{moves}\n\nPerfect play: {}", line.join(" "))
    };
    let counts = solution.counts();
    let [positions, win, lose, tie, draw] =
        [counts.positions(), counts.win, counts.lose, counts.tie, counts.draw].map(HumanCount);
    Ok(format!("\n{play}\nPositions: {positions} ({win} win, {lose} lose, {tie} tie, {draw} draw)"))
}

pub fn verdict(verdict: &Verdict, mover: Player) -> String {
    let advice = match (verdict.value, verdict.best) {
        (_, None) => "the game is over".into(),
        (Value::Lose, Some(best)) => format!("every move loses, such as {best}"),
        (_, Some(best)) => format!("a best move is {best}"),
    };
    format!("Value for player {mover}: {}; {advice}", verdict.value)
}
