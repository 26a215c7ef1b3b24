//! Standings and statistics as tables.

use std::time::Duration;

use bytesize::ByteSize;
use serde_json::to_value;

use super::table;
use crate::game::RankBy;
use crate::settings::MAX_PLIES;
use crate::stats::{Component, Conditions, Merit, Score, Standing, Standings, versioned};
use crate::text::{count, duration, estimate, plain, quoted};

/// A cross table of more bots is wider than a terminal.
const WIDEST_CROSS_TABLE: usize = 16;
pub const OPENINGS_ADVICE: &str =
    "Bots that use no random numbers need more openings: --opening-plies, or a larger book.";

/// A bot that could not play, as JSON lists it beside the standings.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Failed<'a> {
    pub name: &'a str,
    pub detail: &'a str,
}

/// `chain-reaction 9x6, 1.00 s a move with credit`, and any other limit that is unusual.
pub fn conditions(conditions: &Conditions) -> String {
    let mut title = game_title(conditions);
    let Some(clock) = conditions.clock else { return title };
    let (usual, time) = (crate::game::DEFAULT_LIMITS, |ms| duration(Duration::from_millis(ms)));
    let credit = if clock.has_credit() { "with" } else { "without" };
    let unusual = |limit: Option<u64>, usual| limit.filter(|_| limit != usual);
    title.extend(clock.move_ms.map(|ms| format!(", {} a move {credit} credit", time(ms))));
    title.extend(unusual(clock.start_ms, usual.start_ms).map(|ms| format!(", {} to start", time(ms))));
    title.extend(unusual(clock.idle_ms, usual.idle_ms).map(|ms| format!(", {} idle", time(ms))));
    title.extend(
        unusual(clock.memory_bytes, usual.memory_bytes).map(|bytes| format!(", {}", ByteSize(bytes))),
    );
    let is_usual = |&plies: &usize| conditions.own.is_some() && plies == MAX_PLIES;
    title.extend(
        clock.max_plies.filter(|plies| !is_usual(plies)).map(|plies| format!(", at most {plies} plies")),
    );
    title
}

/// `othello 8x8`, `small-poker, 3 seats, cards=1`.
fn game_title(conditions: &Conditions) -> String {
    let Conditions { game, rows, cols, own, .. } = conditions;
    let digest = own.as_ref().filter(|own| own.has_namesake).map(|own| own.game_digest.as_str());
    let mut title = versioned(game, digest);
    if conditions.has_board() {
        title += &format!(" {rows}x{cols}");
    } else {
        title += &format!(", {}", count(conditions.seats() as u64, "seat"));
    }
    for (key, value) in own.iter().flat_map(|own| own.options()) {
        if !(conditions.has_board() && ["rows", "cols"].contains(&key.as_str())) {
            title += &quoted(&format!(", {key}={value}"));
        }
    }
    plain(&title)
}

pub fn has_many_repeats(games: u64, distinct: u64) -> bool {
    distinct * 10 < games * 9
}

/// A warning, if so many games are repeats that the figures claim too much.
pub fn repeats(&Standings { games, distinct, .. }: &Standings) -> Option<String> {
    has_many_repeats(games, distinct).then(|| {
        format!(
            "Only {distinct} of the {games} games are distinct, so the figures are less certain than they \
             look.\n{OPENINGS_ADVICE}"
        )
    })
}

/// What a reader must know to understand a component's ranks.
pub fn rank_notes(group: &Standings, component: &Component) -> Vec<String> {
    let mut notes = Vec::new();
    if group.components.len() > 1 {
        let number = group.standings[component.places.start].component;
        notes.push(format!(
            "Component {number} of {}. No game links these bots to the others, so they are rated separately.",
            group.components.len()
        ));
    }
    if component.ranked_by == Merit::Elo {
        notes.push(match group.conditions.seats() {
            2 => "Bots are ranked by Elo, because they have not all met equally often.".into(),
            _ => "Bots are ranked by Elo. For that, a bot beats every bot that finishes below it in a game. \
                 A draw is a shared first place."
                .into(),
        });
    }
    notes
}

pub fn ranking(group: &Standings) -> String {
    let mut parts = vec![format!("{}: {}", conditions(&group.conditions), count(group.games, "game"))];
    for component in &group.components {
        let mut lines = rank_notes(group, component);
        lines.push(ranks(&group.conditions, &group.standings[component.places.clone()]));
        parts.push(lines.join("\n"));
    }
    parts.extend(repeats(group));
    parts.join("\n\n")
}

fn ranks(conditions: &Conditions, bots: &[Standing]) -> String {
    let columns = Column::all(conditions);
    let header: Vec<_> = columns.iter().map(|column| column.title()).collect();
    table(&header, bots.iter().map(|bot| columns.iter().map(|column| column.text(bot)).collect()))
}

/// A column of the standings, in the terminal and on the site.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    Rank,
    Bot,
    Points,
    MeanPlace,
    Games,
    Wins,
    Draws,
    Losses,
    Forfeits,
    Elo,
    EloMargin,
    MeanScore,
    ScoreMargin,
}

impl Column {
    /// Those that make sense in this game.
    pub fn all(conditions: &Conditions) -> Vec<Self> {
        let mut columns = vec![Self::Rank, Self::Bot];
        if conditions.rank_by() == RankBy::Score {
            columns.extend([Self::Games, Self::Forfeits, Self::MeanScore, Self::ScoreMargin]);
        } else {
            columns.push(if conditions.seats() == 2 { Self::Points } else { Self::MeanPlace });
            columns.extend([Self::Games, Self::Wins, Self::Draws, Self::Losses, Self::Forfeits]);
            columns.extend([Self::Elo, Self::EloMargin]);
        }
        columns
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Rank => "rank",
            Self::Bot => "bot",
            Self::Points => "score",
            Self::MeanPlace => "mean place",
            Self::Games => "games",
            Self::Wins => "wins",
            Self::Draws => "draws",
            Self::Losses => "losses",
            Self::Forfeits => "forfeits",
            Self::Elo => "Elo",
            Self::MeanScore => "mean score",
            Self::EloMargin | Self::ScoreMargin => "95%",
        }
    }

    pub fn text(self, bot: &Standing) -> String {
        let margin = bot.mean_score.and_then(|mean| Some(mean.score_high? - mean.mean_score));
        match self {
            // A competition's house bots take no rank.
            Self::Rank if bot.rank == 0 => "house".into(),
            Self::Rank => bot.rank.to_string(),
            Self::Bot => bot.label.clone(),
            Self::Points => bot.score.points().to_string(),
            Self::MeanPlace => bot.mean_place.map(|place| format!("{place:.2}")).unwrap_or_default(),
            Self::Games => bot.games.to_string(),
            Self::Wins => bot.score.wins.to_string(),
            Self::Draws => bot.score.draws.to_string(),
            Self::Losses => bot.score.losses.to_string(),
            Self::Forfeits => bot.forfeits.to_string(),
            Self::Elo => format!("{:+}", bot.elo.round() as i64),
            Self::EloMargin => format!("±{:.0}", (bot.elo_high - bot.elo_low) / 2.0),
            Self::MeanScore => {
                bot.mean_score.map(|mean| estimate(mean.mean_score, margin)).unwrap_or_default()
            }
            Self::ScoreMargin => format!("±{}", margin.map_or("?".into(), |value| estimate(value, margin))),
        }
    }
}

/// Each bot's points against each other one.
pub fn cross_table(group: &Standings) -> String {
    let bots = group.standings.len();
    if bots > WIDEST_CROSS_TABLE {
        return format!("The cross table of {bots} bots is too wide to print; --json has it.");
    }
    let table_of_all = group.cross_table(0..bots);
    let numbers = (1..=bots).map(|number| number.to_string());
    let header: Vec<_> =
        [String::new(), "points against".into()].into_iter().chain(numbers.clone()).collect();
    let row = |((bot, number), scores): ((&Standing, String), Vec<Option<Score>>)| {
        let cells = scores.into_iter().map(|score| score.map(points_of_games).unwrap_or_default());
        [number, bot.label.clone()].into_iter().chain(cells).collect()
    };
    table(&header, group.standings.iter().zip(numbers).zip(table_of_all.cells).map(row))
}

/// `1.5/2`.
pub fn points_of_games(score: Score) -> String {
    format!("{}/{}", score.points(), score.games())
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn statistics(group: &Standings) -> String {
    let micros = |us: Option<u64>| us.map_or("-".into(), crate::text::micros);
    let mut header = vec!["bot", "mean move", "longest move", "budget used", "mean plies"];
    if group.standings.iter().any(|bot| bot.statistics.chains.is_some()) {
        header.extend(["captured", "lost", "overflows", "longest chain", "board held", "comebacks"]);
    }
    let row = |Standing { label, statistics: own, .. }: &Standing| {
        let mut row = vec![label.clone(), micros(own.mean_move_us), micros(own.max_move_us)];
        row.extend([own.budget_used.map_or("-".into(), percent), format!("{:.1}", own.mean_plies)]);
        if let Some(chains) = &own.chains {
            row.extend(
                [chains.captured, chains.lost, chains.overflows, chains.longest_chain.into()]
                    .map(|n| n.to_string()),
            );
            row.extend([percent(chains.board_held), chains.comebacks.to_string()]);
        }
        row
    };
    table(&header, group.standings.iter().map(row))
}

pub fn longest_games(group: &Standings) -> String {
    let rows = group.longest.iter().map(|game| {
        let id = game.id.as_deref().map_or("none".into(), crate::log::short_id);
        if !group.conditions.has_board() {
            let places: Vec<_> = game.places.iter().map(usize::to_string).collect();
            return vec![id, game.plies.to_string(), game.bots.join(", "), places.join(", ")];
        }
        let result = ["0-1", "½-½", "1-0"][(1 + game.winner.signum()) as usize];
        vec![id, game.plies.to_string(), game.bots[0].clone(), game.bots[1].clone(), result.into()]
    });
    if group.conditions.has_board() {
        table(&["longest games", "plies", "player 1", "player -1", "result"], rows)
    } else {
        table(&["longest games", "plies", "seats", "places"], rows)
    }
}

/// A header, and a row for each bot in each group. The columns are the fields of `--json`.
pub fn rows(groups: &[Standings]) -> Vec<Vec<String>> {
    const OF_GROUP: [&str; 5] = ["/game", "/rows", "/cols", "/clock/move_ms", "/clock/credit"];
    const OF_BOT: [&str; 11] = [
        "rank", "name", "digest", "games", "wins", "losses", "draws", "forfeits", "elo", "elo_low",
        "elo_high",
    ];
    const STATISTICS: [&str; 10] = [
        "mean_move_us",
        "max_move_us",
        "budget_used",
        "mean_plies",
        "captured",
        "lost",
        "overflows",
        "longest_chain",
        "board_held",
        "comebacks",
    ];
    let cell = |value: Option<&serde_json::Value>| match value {
        None | Some(serde_json::Value::Null) => String::new(),
        Some(value) => value.as_str().map_or_else(|| value.to_string(), String::from),
    };
    let titles = OF_GROUP.iter().filter_map(|path| path.rsplit('/').next()).chain(OF_BOT).chain(STATISTICS);
    // Only where it matters, so that other tables keep their columns.
    let component = groups.iter().any(|group| group.components.len() > 1).then_some("component");
    let has_own = groups.iter().any(|group| group.conditions.own.is_some());
    let (of_own_group, of_own_bot): (&[&str], &[&str]) = match has_own {
        true => {
            (&["game_digest", "options", "seats"], &["mean_place", "mean_score", "score_low", "score_high"])
        }
        false => (&[], &[]),
    };
    let titles = titles.chain(component).chain(of_own_group.iter().chain(of_own_bot).copied());
    let mut rows = vec![titles.map(String::from).collect()];
    for (group, bot) in groups.iter().flat_map(|group| group.standings.iter().map(move |bot| (group, bot))) {
        let (mut group, bot) =
            (to_value(&group.conditions).unwrap_or_default(), to_value(bot).unwrap_or_default());
        if let Some(own) = bot.get("move_ms") {
            group["clock"]["move_ms"] = own.clone();
        }
        let values =
            OF_GROUP.iter().map(|path| group.pointer(path)).chain(OF_BOT.map(|field| bot.get(field)));
        let values = values.chain(STATISTICS.map(|field| bot["statistics"].get(field)));
        let values = values.chain(component.map(|field| bot.get(field)));
        let values = values.chain(of_own_group.iter().map(|field| group.get(field)));
        rows.push(values.chain(of_own_bot.iter().map(|field| bot.get(field))).map(cell).collect());
    }
    rows
}
