//! Standings and statistics as tables.

use std::time::Duration;

use bytesize::ByteSize;
use serde_json::to_value;

use super::table;
use crate::stats::{Component, Conditions, Score, Standing, Standings};
use crate::text::{count, duration, plain};

/// A cross table of more bots is wider than a terminal.
const WIDEST_CROSS_TABLE: usize = 16;
pub const OPENINGS_ADVICE: &str = "Bots that use no random numbers need random openings: --opening-plies.";

/// A bot that could not play, as JSON lists it beside the standings.
#[derive(serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Failed<'a> {
    pub name: &'a str,
    pub detail: &'a str,
}

/// `chain-reaction 9x6, 1.00 s a move with credit`, and any other limit that is unusual.
pub fn conditions(conditions: &Conditions) -> String {
    let mut title = format!("{} {}x{}", plain(&conditions.game), conditions.rows, conditions.cols);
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
    title.extend(clock.max_plies.map(|plies| format!(", at most {plies} plies")));
    title
}

pub fn has_many_repeats(games: u64, distinct: u64) -> bool {
    distinct * 10 < games * 9
}

/// A warning, if so many games are repeats that the figures claim too much.
pub fn repeats(&Standings { games, distinct, .. }: &Standings) -> Option<String> {
    has_many_repeats(games, distinct).then(|| {
        format!(
            "Only {distinct} of the {games} games are distinct, so the figures claim more than is known.\n\
             {OPENINGS_ADVICE}"
        )
    })
}

/// What a reader must know to understand a component's ranks.
pub fn rank_notes(group: &Standings, component: &Component) -> Vec<String> {
    let mut notes = Vec::new();
    if group.components.len() > 1 {
        let number = group.standings[component.places.start].component;
        notes.push(format!(
            "Component {number} of {}. No game links these bots to the others, so they are rated apart.",
            group.components.len()
        ));
    }
    if !component.is_round_robin {
        notes.push("Ranks go by Elo, since the bots have not all met equally often.".into());
    }
    notes
}

pub fn ranking(group: &Standings) -> String {
    let mut parts = vec![format!("{}: {}", conditions(&group.conditions), count(group.games, "game"))];
    for component in &group.components {
        let mut lines = rank_notes(group, component);
        lines.push(ranks(&group.standings[component.places.clone()]));
        parts.push(lines.join("\n"));
    }
    parts.extend(repeats(group));
    parts.join("\n\n")
}

fn ranks(bots: &[Standing]) -> String {
    let header = ["rank", "bot", "score", "games", "wins", "draws", "losses", "forfeits", "Elo", "95%"];
    table(&header, bots.iter().map(|bot| rank_row(bot).into()))
}

/// The rank, the name, the points, the games, wins, draws, losses and forfeits, the rating and its margin.
pub fn rank_row(bot: &Standing) -> [String; 10] {
    let counts = [bot.games, bot.score.wins, bot.score.draws, bot.score.losses, bot.forfeits];
    let [games, wins, draws, losses, forfeits] = counts.map(|count| count.to_string());
    let rating = format!("{:+}", bot.elo.round() as i64);
    let margin = format!("±{:.0}", (bot.elo_high - bot.elo_low) / 2.0);
    let points = bot.score.points().to_string();
    [bot.rank.to_string(), bot.label.clone(), points, games, wins, draws, losses, forfeits, rating, margin]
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
        let result = ["0-1", "½-½", "1-0"][(1 + game.winner.signum()) as usize];
        vec![id, game.plies.to_string(), game.bots[0].clone(), game.bots[1].clone(), result.into()]
    });
    table(&["longest games", "plies", "player 1", "player -1", "result"], rows)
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
    let mut rows = vec![titles.chain(component).map(String::from).collect()];
    for (group, bot) in groups.iter().flat_map(|group| group.standings.iter().map(move |bot| (group, bot))) {
        let (mut group, bot) =
            (to_value(&group.conditions).unwrap_or_default(), to_value(bot).unwrap_or_default());
        if let Some(own) = bot.get("move_ms") {
            group["clock"]["move_ms"] = own.clone();
        }
        let values =
            OF_GROUP.iter().map(|path| group.pointer(path)).chain(OF_BOT.map(|field| bot.get(field)));
        let values = values.chain(STATISTICS.map(|field| bot["statistics"].get(field)));
        rows.push(values.chain(component.map(|field| bot.get(field))).map(cell).collect());
    }
    rows
}
