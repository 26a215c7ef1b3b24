//! Holds what a record says of its game as a whole against the state to which its moves lead.

use referee_rules::Game;
use serde_json::json;

use super::{OwnFields, Record};
use crate::game::{Action, Ending, Forfeit, GameState, Status, Verdict, reason};
use crate::own::OwnGame;

pub fn check(record: &Record, game: &'static dyn Game, state: &dyn GameState) -> Result<(), String> {
    let moves = record.moves.len();
    let beside = [
        ("cpu_us", record.cpu_us.as_ref().map(Vec::len)),
        ("wall_us", record.wall_us.as_ref().map(Vec::len)),
        ("info", record.info.as_ref().map(Vec::len)),
        ("opening", Some(record.opening).filter(|&opening| opening > record.plies())),
    ];
    for (field, length) in beside {
        if let Some(length) = length.filter(|&length| length != moves) {
            return Err(format!("`{field}` covers {length} plies, but there are {moves} moves"));
        }
    }
    if record.board.as_ref().zip(state.board()).is_some_and(|(board, (position, _))| *board != position.board)
    {
        return Err("the moves do not lead to the recorded board".into());
    }
    match (&record.own, OwnGame::of(game)) {
        _ if record.is_unfinished => return Ok(()),
        (Some(own), Some(game)) => check_places(record, own, game, state)?,
        _ => check_winner(record, state)?,
    }
    let is_last = |forfeit: &&Forfeit| forfeit.ply.is_none_or(|ply| ply == record.plies());
    record
        .result
        .forfeits
        .iter()
        .filter(is_last)
        .try_for_each(|forfeit| check_illegal_move(record, forfeit, state))
}

fn max_plies(record: &Record) -> Option<usize> {
    record.clock.and_then(|clock| clock.max_plies)
}

/// For format 1.
fn check_winner(record: &Record, state: &dyn GameState) -> Result<(), String> {
    let (result, plies) = (&record.result, record.plies());
    if !result.places.contains(&1) {
        return Err("the record's winner is not 1, -1 or 0".into());
    }
    let said = (result.winner_sign(), result.reason.as_str());
    let is_rule = [reason::WON, reason::TIE, reason::PLY_LIMIT].contains(&said.1);
    let needs_turn = [reason::ILLEGAL_MOVE, reason::RESIGNED].contains(&said.1);
    let at_limit = max_plies(record).map_or(said.1 == reason::PLY_LIMIT, |limit| limit == plies);
    let true_result = match state.status() {
        Status::Over(ending) => match record.ranking().verdict(2, ending, Vec::new()).winner_sign() {
            0 => (0, reason::TIE),
            winner => (winner, reason::WON),
        },
        _ if at_limit => (0, reason::PLY_LIMIT),
        _ if is_rule => return Err(format!("the result is {:?}, but the game is not over", said.1)),
        // Either bot can fail to start. Later, a fault is judged only on the bot's own turn.
        _ if plies == record.opening && result.winner().is_some() && !needs_turn => said,
        Status::Ask(asked) => (if asked == [0] { -1 } else { 1 }, said.1),
    };
    if said == true_result {
        return Ok(());
    }
    let (winner, reason) = true_result;
    let recorded = format!("the record has winner {} ({:?})", said.0, said.1);
    Err(format!("{recorded}, but the moves give winner {winner} ({reason:?})"))
}

/// For format 2.
fn check_places(
    record: &Record,
    own: &OwnFields,
    game: &OwnGame,
    state: &dyn GameState,
) -> Result<(), String> {
    let (ranking, seats, plies) = (game.facts.ranking(), record.bots.len(), record.plies());
    if own.ranking.by != ranking.by {
        return Err("the game is not ranked as the record says".into());
    }
    let out = record.result.out();
    let status = state.status();
    for (at, forfeit) in out.iter().enumerate() {
        let (seat, ply) = (forfeit.seat, forfeit.ply.unwrap_or(plies));
        let was_asked = own.turns.iter().any(|turn| (turn.ply, turn.seat) == (ply, seat))
            || (ply == plies && matches!(status, Status::Ask(asked) if asked.contains(&seat)));
        if out[..at].iter().any(|earlier| earlier.seat == seat) || !(was_asked || ply == record.opening) {
            return Err(format!("seat {seat} cannot have forfeited at ply {ply}"));
        } else if ranking.is_decided(seats, at + 1) && ply < plies {
            return Err(format!(
                "the forfeit of seat {seat} ends the game at ply {ply}, but the record continues"
            ));
        }
    }
    for (turn, chosen) in own.turns.iter().zip(&record.moves).filter(|(turn, _)| turn.ply >= record.opening) {
        let is_out =
            out.iter().any(|one| one.seat == turn.seat && one.ply.is_some_and(|ply| ply <= turn.ply));
        if turn.is_forced != is_out || (chosen.is_null() && !is_out) {
            let (seat, ply) = (turn.seat, turn.ply);
            return Err(format!("who moved for seat {seat} at ply {ply} does not agree with the forfeits"));
        }
    }
    let ending = match status {
        Status::Over(ending) => ending,
        _ if ranking.is_decided(seats, out.len()) => Ending::Forfeits,
        _ if max_plies(record) == Some(plies) || record.is_full() => Ending::PlyLimit(plies),
        _ => return Err(format!("the result is {:?}, but the game is not over", record.result.reason)),
    };
    let summary =
        |result: &Verdict| json!({"scores": result.scores, "places": result.places, "reason": result.reason});
    let said = summary(&record.result);
    let true_result = summary(&ranking.verdict(seats, ending, out.into_iter().cloned().collect()));
    if said == true_result {
        Ok(())
    } else {
        Err(format!("the record has {said}, but the moves give {true_result}"))
    }
}

/// For a forfeit that ended the game.
fn check_illegal_move(record: &Record, forfeit: &Forfeit, state: &dyn GameState) -> Result<(), String> {
    let attempted = forfeit.evidence.as_ref().and_then(|evidence| evidence.attempted.as_ref());
    let attempted = attempted.filter(|_| forfeit.reason == reason::ILLEGAL_MOVE).and_then(|value| {
        if record.has_board() {
            serde_json::from_value(value.clone()).ok()
        } else {
            serde_json::value::to_raw_value(value).ok().map(Action::Json)
        }
    });
    let legal = state.legal(forfeit.seat);
    match attempted.and_then(|chosen| legal.find(&chosen)).filter(|_| !legal.is_unlisted()) {
        Some(legal) => Err(format!("{legal} is recorded as an illegal move, but it is legal")),
        None => Ok(()),
    }
}
