//! A position of a logged game, as a file for `--position` and as a case of a suite.

use referee_rules::{Move, Position};

use super::example::{board_lines, quoted};
use crate::error::{Context, Error, Result};
use crate::game::Status;
use crate::log::{Record, Replayer, Start};
use crate::own::OwnGame;
use crate::text::plain;

/// The game before a ply, and its position then.
fn before(record: &Record, ply: usize) -> Result<(Replayer<'_>, Position)> {
    let replayer = Replayer::before_ply(record, ply)?;
    if ply > record.plies() || matches!(replayer.state.status(), Status::Over(_)) {
        return Err(Error::input(format!(
            "that game is over at ply {}; give an earlier one with --ply",
            record.plies()
        )));
    }
    let position = replayer.state.position().ok_or_else(|| {
        let advice = format!("`referee play BOT... --from LOG --ply {ply}` continues from there");
        Error::input(format!("{} gives no positions; {advice}", replayer.game.name()))
    })?;
    Ok((replayer, position))
}

pub fn position(record: &Record, ply: usize) -> Result<String> {
    let (_, Position { board, player, described, .. }) = before(record, ply)?;
    match described {
        Some(described) => Ok(described.text.to_string()),
        None => serde_json::to_string(&Start { board, player }).system("cannot write JSON"),
    }
}

/// A case that fails the move which was played. `program` is how the user named their own game, if they did, and
/// `bot` is the one whose move they expect.
pub fn case(record: &Record, ply: usize, program: Option<&str>, bot: Option<&str>) -> Result<String> {
    let (replayer, position) = before(record, ply)?;
    let mover = if ply < record.opening { "the referee" } else { record.name(position.player.index()) };
    if let Some(bot) = bot.filter(|&bot| bot != mover) {
        return Err(Error::input(format!(
            "ply {ply} is a move of {mover}, not of {bot}; plies count from 0, as in the analysis"
        )));
    }
    let name = format!("game {}, ply {ply}", record.short_id());
    let mut lines = vec!["\n[[position]]".into(), format!("name = {}", quoted(name))];
    match OwnGame::of(replayer.game) {
        None => lines.push(format!("game = {}", quoted(replayer.game.name().into()))),
        Some(own) => lines.extend(own_game_lines(own, &position, program)?),
    }
    lines.extend(record.move_ms(position.player.index()).map(|ms| format!(r#"move-time = "{ms}ms""#)));
    lines.push(board_lines(&position));

    let legal = replayer.game.legal(&position);
    let listed = |moves: &[Move]| moves.iter().map(Move::to_string).collect::<Vec<_>>().join(", ");
    lines.push(match record.moves.get(ply).and_then(|played| played.on_board()) {
        Some(_) if legal.len() == 1 => {
            return Err(Error::input(format!(
                "ply {ply} had only one legal move, so it cannot be a mistake"
            )));
        }
        Some(played) => {
            let mover = plain(mover);
            format!(
                "# The move that {mover} played. To ask for the right ones, add `best`.\navoid = [{played}]"
            )
        }
        None => format!("# No move was made here, so any legal one passes.\nbest = [{}]", listed(&legal)),
    });
    Ok(lines.join("\n"))
}

fn own_game_lines(game: &OwnGame, position: &Position, program: Option<&str>) -> Result<Vec<String>> {
    let advice = "leave out --case to get the position as a file";
    if !game.facts.board {
        return Err(Error::input(format!("a [[position]] case is for board games; {advice}")));
    }
    let key = |position: &Position| position.described.as_ref().map(|described| described.key);
    let from_board = game.position_with(position.board.clone(), position.player);
    if !from_board.is_ok_and(|from_board| key(&from_board) == key(position)) {
        return Err(Error::input(format!(
            r#"this position has more than its board and its player; {advice}, which a case names as position = "FILE""#
        )));
    }
    let options = game.request.options.iter().filter(|(key, _)| !["rows", "cols"].contains(&key.as_str()));
    let options: Vec<_> = options.map(|(key, value)| quoted(format!("{key}={value}"))).collect();
    let game_line = match program {
        Some(program) => format!("game = {}", quoted(program.into())),
        None => "# The top of the suite must name the `game`.".into(),
    };
    let option_line = (!options.is_empty()).then(|| format!("option = [{}]", options.join(", ")));
    Ok([game_line].into_iter().chain(option_line).collect())
}
