//! Drives the planner by a simulation, with no processes, and ranks its records without any rules.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use referee::game::Verdict;
use referee::log::{Reader, Record};
use referee::plan::{Fixture, Next, Order, Planner, RoundRobin, Schedule, Shard};
use referee::program::Entrant;
use referee::settings::Settings;
use referee::stats::Tally;

/// Four bots that play six games with each other.
fn planner(shard: Shard) -> RoundRobin {
    let setup = Arc::new(Settings::default().setup().unwrap());
    let schedule = Schedule { setup, run: "run".into(), seed: 7, games: Some(6), deals_anew: false };
    let mut planner = RoundRobin::new(schedule, Order::ByRound, shard);
    planner.enter(["a", "b", "c", "d"].map(|name| Some(Arc::new(Entrant::script(name, Vec::new())))));
    planner
}

/// All that it asks for before it needs a result.
fn asked(planner: &mut RoundRobin) -> Vec<Fixture> {
    std::iter::from_fn(|| match planner.next().unwrap() {
        Next::Play(fixture) => Some(fixture),
        Next::Wait | Next::Done => None,
    })
    .collect()
}

/// The later a bot's name is in the alphabet, the better it does.
fn simulate(fixture: &Fixture) -> Record {
    let scores = fixture.bots.iter().map(|bot| f64::from(bot.name.as_bytes()[0])).collect();
    fixture.blank_record().finish(Verdict::by_scores(scores))
}

fn ids(fixtures: &[Fixture]) -> BTreeSet<&str> {
    fixtures.iter().map(|fixture| fixture.id.as_str()).collect()
}

#[test]
fn it_waits_until_the_last_result_has_come() {
    let mut planner = planner(Shard::WHOLE);
    let fixtures = asked(&mut planner);
    assert_eq!((fixtures.len(), ids(&fixtures).len()), (36, 36));
    for fixture in fixtures.iter().rev() {
        assert!(matches!(planner.next(), Ok(Next::Wait)));
        planner.record(simulate(fixture)).unwrap();
    }
    assert!(matches!(planner.next(), Ok(Next::Done)));
}

#[test]
fn fed_a_log_it_asks_only_for_the_other_games() {
    let all = asked(&mut planner(Shard::WHOLE));
    let (logged, missing): (Vec<_>, Vec<_>) = all.into_iter().partition(|fixture| fixture.game_seed % 3 == 0);
    assert!(!logged.is_empty() && !missing.is_empty());
    let mut resumed = planner(Shard::WHOLE);
    for fixture in &logged {
        let line = serde_json::to_string(&simulate(fixture)).unwrap();
        resumed
            .record(Reader::new("a line", Cursor::new(line + "\n")).next().unwrap().unwrap().record)
            .unwrap();
    }
    assert_eq!(ids(&asked(&mut resumed)), ids(&missing));
}

#[test]
fn the_shards_together_ask_for_each_game_once() {
    let all = asked(&mut planner(Shard::WHOLE));
    let sharded: Vec<_> = (1..=5).flat_map(|part| asked(&mut planner(Shard { part, of: 5 }))).collect();
    assert_eq!((sharded.len(), ids(&sharded)), (all.len(), ids(&all)));
}

#[test]
fn standings_need_no_rules() {
    let mut tally = Tally::default();
    for fixture in asked(&mut planner(Shard::WHOLE)) {
        tally.add(&Record { game: "no such game".into(), ..simulate(&fixture) }, None);
    }
    let table = tally.standings(|_| true).remove(0).standings;
    let wins: Vec<_> = table.iter().map(|row| (row.bot.name.as_str(), row.score.wins)).collect();
    assert_eq!(wins, [("d", 18), ("c", 12), ("b", 6), ("a", 0)]);
}
