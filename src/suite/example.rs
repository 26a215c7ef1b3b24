//! The suite that `referee new` writes for a game that the user names.

use std::path::{Component, Path, PathBuf};

use referee_rules::Position;
use serde_json::Value;

use crate::error::{Context, Result};
use crate::game::RankBy;
use crate::program::{BotKind, Spec};
use crate::settings::{Settings, Setup};
use crate::text;

/// A first position with more moves or cells would fill the file.
const MOST_MOVES: usize = 40;
const MOST_CELLS: usize = 400;

/// A suite that a bot which plays at random passes. It is to be stored in `folder`.
pub fn example(settings: &Settings, setup: &Setup, folder: &Path) -> Result<String> {
    let game =
        settings.program_name().map_or(Ok(setup.game.name().into()), |game| as_seen_from(folder, game))?;
    let mut lines = vec![
        "# Run these cases with `referee test suite.toml`, and add one whenever the bot loses in a silly way.".into(),
        r#"bot = ".""#.into(),
        format!("game = {}", quoted(game)),
    ];
    lines.extend(settings.size.map(|size| format!("size = {}", quoted(size.to_string()))));
    lines.extend(settings.seats.map(|seats| format!("seats = {seats}")));
    lines.extend(settings.game_time.map(|ms| format!(r#"game-time = "{ms}ms""#)));
    let options: Vec<_> =
        settings.options.iter().map(|(key, value)| quoted(format!("{key}={value}"))).collect();
    lines.extend((!options.is_empty()).then(|| format!("option = [{}]", options.join(", "))));
    lines.extend(position_case(setup));
    lines.push(match_case(setup));
    Ok(lines.join("\n") + "\n")
}

/// TOML reads a string of JSON.
pub(super) fn quoted(text: String) -> String {
    Value::from(text).to_string()
}

fn position_case(setup: &Setup) -> Option<String> {
    let (start, board) = (setup.has_board().then_some(&setup.start)?, &setup.start.board);
    let legal: Vec<_> = setup.game.legal(start).iter().map(ToString::to_string).collect();
    if !(1..=MOST_MOVES).contains(&legal.len()) || board.cells().len() > MOST_CELLS {
        return None;
    }
    Some(format!(
        "\n# `best` lists the moves that pass: keep only the good ones. `avoid` would list those that fail.\n\
         [[position]]\nname = \"makes a first move\"\n{}\nbest = [{}]",
        board_lines(start),
        legal.join(", ")
    ))
}

/// The keys `board` and `player`.
pub(super) fn board_lines(Position { board, player, .. }: &Position) -> String {
    let rows: String = board.cells().chunks(board.cols()).map(|row| format!("  {row:?},\n")).collect();
    format!("board = [\n{rows}]\nplayer = {player}")
}

fn match_case(setup: &Setup) -> String {
    let against = match setup.own() {
        _ if setup.seats() == 1 => "",
        Some(own) if !own.lists_moves => "against = \".\"\n",
        _ => "against = \"@random\"\n",
    };
    let least = match setup.ranking().min_score.filter(|_| setup.ranking().by == RankBy::Score) {
        Some(least) => format!("min-mean-score = {least:?}"),
        None => "min-score = 0.0".into(),
    };
    format!(
        "\n# Raise the score below as the bot improves. A match also fails if the bot forfeits any game.\n\
         [[match]]\nname = \"plays without a forfeit\"\n{against}games = {}\n{least}",
        12_usize.next_multiple_of(setup.seats())
    )
}

/// `--game`'s text, with its paths made relative to `folder`.
pub fn as_seen_from(folder: &Path, game: &str) -> Result<String> {
    let moved = |path: &Path| Ok(relative(folder, path)?.to_string_lossy().into_owned());
    match Spec::parse(game, Path::new(".")).kind {
        BotKind::Folder(path) | BotKind::File(path) => moved(&path),
        _ => {
            let word =
                |word: String| if Path::new(&word).is_file() { moved(word.as_ref()) } else { Ok(word) };
            let words =
                shlex::split(game).unwrap_or_default().into_iter().map(word).collect::<Result<Vec<_>>>()?;
            Ok(if words.len() > 1 { text::shell_line(&words) } else { game.into() })
        }
    }
}

/// The way from a folder, which need not exist yet, to a path that does.
fn relative(folder: &Path, path: &Path) -> Result<PathBuf> {
    let real = |path: &Path| path.canonicalize().context(format_args!("cannot find {}", path.display()));
    let folder = std::path::absolute(folder).context("cannot find the current folder")?;
    let existing = folder.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&folder);
    let (from, to) = (real(existing)?.join(folder.strip_prefix(existing).unwrap_or(&folder)), real(path)?);
    let common = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(common).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(to.components().skip(common)).collect();
    Ok(if way.starts_with("..") { way } else { Path::new(".").join(way) })
}
