//! Seats two bots, has their game played, and keeps the processes that can play again.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use referee_protocol::{End, Start, ToBot};
use referee_rules::{Board, Player};

use super::bot::{Audience, Bot};
use super::forfeit::{Forfeit, Judged};
use super::game::{Game, convict};
use super::message::Message;
use super::stderr::{SHOWN_LINES, last_lines};
use super::{Event, Fixture, Observer};
use crate::entrant::Mover;
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::text;

/// The bots' processes, by player. A human or a script has none.
pub type Seats = [Option<Bot>; 2];

const PLAYERS: [Player; 2] = [Player::First, Player::Second];

/// A player's seat, and the opponent's process.
pub fn facing(seats: &mut Seats, player: Player) -> (&mut Option<Bot>, Option<&mut Bot>) {
    let [first, second] = seats;
    if player == Player::First { (first, second.as_mut()) } else { (second, first.as_mut()) }
}

/// Plays one game at a time. Between games it holds at most the last game's two processes, and nobody
/// watches them: drop it rather than let it stand idle.
#[derive(Default)]
pub struct Table {
    kept: Vec<Bot>,
    stop: Arc<AtomicBool>,
}

impl Table {
    /// Raising `stop` ends the game in progress with [`Error::Interrupted`].
    pub fn new(stop: Arc<AtomicBool>) -> Self {
        Self { kept: Vec::new(), stop }
    }

    pub fn play(&mut self, fixture: &Fixture, observer: Observer) -> Result<Record> {
        let stop = self.stop.clone();
        let audience = &mut Audience { observer, stop: &stop };
        let mut seats = PLAYERS.map(|player| {
            let at =
                self.kept.iter().position(|bot| Arc::ptr_eq(&bot.entrant, &fixture.bots[player.index()]));
            at.map(|at| self.kept.swap_remove(at))
        });
        self.clear(audience)?;

        let game = Game::open(fixture)?;
        let start = start_bots(fixture, game.board(), &mut seats, audience)?;
        let record = game.play(start, &mut seats, audience)?;

        let mut end = End::default();
        (end.winner, end.reason) = (record.result.winner, record.result.reason.clone());
        end.board = record.board.clone().unwrap_or_default();
        let (end, mut leaving) = (ToBot::End(end), Vec::new());
        for mut bot in seats.into_iter().flatten() {
            bot.send(&end, audience)?;
            if bot.can_play_again() && !fixture.setup.fresh { self.kept.push(bot) } else { leaving.push(bot) }
        }
        match see_off(leaving, audience) {
            // The game is over, so it belongs in the log.
            Ok(()) | Err(Error::Interrupted) => Ok(record),
            Err(error) => Err(error),
        }
    }

    /// Lets the kept processes end in their own time. Dropping the table kills them at once.
    pub fn close(&mut self, observer: Observer) -> Result<()> {
        self.clear(&mut Audience { observer, stop: &self.stop.clone() })
    }

    fn clear(&mut self, audience: &mut Audience) -> Result<()> {
        see_off(std::mem::take(&mut self.kept), audience)
    }
}

fn see_off(mut bots: Vec<Bot>, audience: &mut Audience) -> Result<()> {
    bots.iter_mut().for_each(Bot::show_out);
    while let Some(mut bot) = bots.pop() {
        match bot.linger(bots.last_mut(), audience) {
            Ok(false) => audience.tell(Event::Lingered(bot.player))?,
            Ok(true) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Starts both bots side by side. Gives the player that fails to, and how. If both fail, nobody has won.
fn start_bots(
    fixture: &Fixture,
    board: &Board,
    seats: &mut Seats,
    audience: &mut Audience,
) -> Result<Option<(Player, Forfeit)>> {
    let greet = |player: Player, seats: &mut Seats, audience: &mut Audience| {
        let entrant = &fixture.bots[player.index()];
        let Mover::Program(program) = &entrant.mover else { return Ok(Ok(())) };
        let bot = match &mut seats[player.index()] {
            Some(bot) => bot.reseat(player).map(|()| bot)?,
            empty => empty.insert(Bot::launch(entrant, &program.launch, player, &fixture.setup)?),
        };
        bot.allow(fixture.setup.limits.start_ms.map(|ms| ms.saturating_mul(1000)), &fixture.setup);
        let start = ToBot::Start(start_message(fixture, board, player));
        // A new process may well say that it is ready before it has read anything.
        if bot.reusable { bot.ask(&start, audience) } else { bot.send(&start, audience).map(Ok) }
    };
    let reused = PLAYERS.map(|player| seats[player.index()].is_some());
    let greeted = [greet(Player::First, seats, audience)?, greet(Player::Second, seats, audience)?];
    let mut failure = None;
    for (player, greeted) in PLAYERS.into_iter().zip(greeted) {
        let mut ready = match greeted {
            Ok(()) => await_ready(fixture, player, seats, audience),
            Err(forfeit) => Ok(Err(forfeit)),
        };
        if reused[player.index()] && matches!(ready, Ok(Err(_)) | Err(Error::Unfit(_))) {
            tracing::debug!(
                bot = fixture.bots[player.index()].name,
                "a reused process failed, and is replaced"
            );
            audience.tell(Event::Replaced(player))?;
            seats[player.index()] = None;
            drop(greet(player, seats, audience)?);
            ready = await_ready(fixture, player, seats, audience);
        }
        if let Err(forfeit) = ready? {
            let forfeit = convict(player, forfeit.during("starting"), seats, audience)?;
            if let Some((_, first)) = failure {
                let [one, other] = &fixture.bots;
                return Err(not_started(&one.name, &first)
                    .together_with(not_started(&other.name, &forfeit))
                    .into());
            }
            failure = Some((player, forfeit));
        }
    }
    Ok(failure)
}

fn not_started(name: &str, forfeit: &Forfeit) -> Unfit {
    let stderr = text::plain_lines(&last_lines(&forfeit.evidence.stderr, SHOWN_LINES), "  | ");
    let detail = format!("it does not start ({}). {}\n{stderr}", forfeit.reason, forfeit.sentence());
    Unfit::new(name, detail.trim_end())
}

fn start_message(fixture: &Fixture, board: &Board, player: Player) -> Start {
    let (setup, mut start) = (&fixture.setup, Start::default());
    (start.protocol, start.game) = (referee_protocol::VERSION, setup.game.name().into());
    (start.rows, start.cols, start.board, start.player) = (board.rows(), board.cols(), board.clone(), player);
    (start.move_ms, start.credit) = (fixture.move_ms(player), setup.limits.has_credit());
    start.max_plies = setup.limits.max_plies;
    if !setup.no_clock {
        (start.start_ms, start.idle_ms) = (setup.limits.start_ms, setup.limits.idle_ms);
        start.memory_bytes = setup.limits.memory_bytes;
    }
    start
}

fn await_ready(
    fixture: &Fixture,
    player: Player,
    seats: &mut Seats,
    audience: &mut Audience,
) -> Result<Judged<()>> {
    let (Some(bot), other) = facing(seats, player) else { return Ok(Ok(())) };
    let is_new = !bot.reusable;
    Ok(match bot.await_reply(other, audience)? {
        Ok(Message::Ready { reuse }) => {
            if let Err(forfeit) = bot.settle(is_new)? {
                return Ok(Err(forfeit));
            }
            bot.reusable = reuse;
            bot.allow(Some(fixture.credit(player).budget_us()), &fixture.setup);
            audience.tell(Event::Ready { player, reuse }).map(Ok)?
        }
        Ok(Message::Unsupported { detail }) => {
            let game = format!("{} on {}", fixture.setup.game.name(), fixture.setup.start.size());
            let detail = format!("it declines {game}: {}", text::plain(&detail));
            return Err(Unfit::new(&bot.entrant.name, detail.trim_end_matches([':', ' '])).into());
        }
        Ok(_) => Err(bot.objection(r#"does not answer `start`: that takes {"type":"ready"}"#)),
        Err(forfeit) => Err(forfeit),
    })
}
