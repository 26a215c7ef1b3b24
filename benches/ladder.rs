//! How long the ladder's planner takes for a large class. No game is really played.

use std::sync::Arc;
use std::time::{Duration, Instant};

use referee::game::Verdict;
use referee::plan::{Ladder, Next, Planner, Schedule};
use referee::program::Entrant;
use referee::settings::Settings;
use referee_protocol::Random;

const ENTRANTS: usize = 1000;
const GAMES_EACH: u64 = 400;

fn main() {
    let setup = Arc::new(Settings::default().setup().expect("the default game"));
    let schedule = Schedule { setup, run: "run".into(), seed: 1, games: None, deals_anew: false };
    let entrants: Vec<_> =
        (0..ENTRANTS).map(|bot| Arc::new(Entrant::script(&bot.to_string(), Vec::new()))).collect();
    let (mut live, mut restarted) =
        (Ladder::new(schedule.clone(), GAMES_EACH), Ladder::new(schedule, 2 * GAMES_EACH));
    live.enter(entrants.clone());

    let (mut random, mut games) = (Random::new(1), 0);
    let (mut planning, mut loading) = (Duration::ZERO, Duration::ZERO);
    while let Ok(Next::Play(fixture)) = timed(&mut planning, || live.next()) {
        let strength = |bot: &Arc<Entrant>| bot.name.parse::<f64>().expect("a number") / ENTRANTS as f64;
        let scores = fixture.bots.iter().map(|bot| strength(bot) + random.next_f64()).collect();
        let record = fixture.blank_record().finish(Verdict::by_scores(scores));
        live.add(&record);
        timed(&mut loading, || restarted.add(&record));
        games += 1;
    }
    timed(&mut loading, || restarted.enter(entrants));
    let mut fitting = Duration::ZERO;
    assert!(matches!(timed(&mut fitting, || restarted.next()), Ok(Next::Play(_))));
    println!("{ENTRANTS} entrants, {games} games");
    println!("planning a game: {:.1?}", planning / games);
    println!("loading all records: {loading:.1?}, and the first fit: {fitting:.1?}");
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    *total += began.elapsed();
    result
}
