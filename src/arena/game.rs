//! The one game loop.

use std::time::{Instant, SystemTime};

use referee_protocol::{Random, ToBot, Turn};
use referee_rules::{Board, Move, Outcome, Player, Position};
use serde_json::Value;

use super::bot::{Audience, Bot};
use super::forfeit::{Forfeit, Judged};
use super::message::Message;
use super::table::{Seats, facing};
use super::{Credit, Event, Fixture, human};
use crate::entrant::Mover;
use crate::error::{Error, Result};
use crate::log::{self, BotEntry, Ply, Record, Verdict, reason};

/// The random numbers that come with a turn.
const FIRST_NUMBERS: usize = 8;

/// A legal move, and what went with it.
#[derive(Default)]
struct Played {
    chosen: Move,
    info: Value,
    cpu_us: u64,
    wall_us: u64,
}

pub struct Game<'a> {
    fixture: &'a Fixture,
    position: Position,
    /// Where the bots take over.
    opened: Board,
    credits: [Credit; 2],
    moves: Vec<Move>,
    cpu_us: Vec<u64>,
    wall_us: Vec<u64>,
    /// Only as long as the last ply that had any.
    info: Vec<Value>,
    /// The last `turn`, kept for its buffers.
    turn: ToBot,
}

fn bug(error: referee_rules::EndlessChain) -> Error {
    Error::System(error.to_string())
}

impl<'a> Game<'a> {
    pub fn open(fixture: &'a Fixture) -> Result<Self> {
        let mut opened = fixture.setup.start.clone();
        for &chosen in &fixture.opening {
            fixture.setup.game.play(&mut opened, chosen).map_err(bug)?;
        }
        Ok(Self {
            fixture,
            position: fixture.setup.start.clone(),
            opened: opened.board,
            credits: [Player::First, Player::Second].map(|player| fixture.credit(player)),
            moves: Vec::new(),
            cpu_us: Vec::new(),
            wall_us: Vec::new(),
            info: Vec::new(),
            turn: ToBot::Turn(Turn::default()),
        })
    }

    /// The board after the opening.
    pub fn board(&self) -> &Board {
        &self.opened
    }

    /// Plays to the end. `failed_start` is a player that forfeited before the first move.
    pub fn play(
        mut self,
        failed_start: Option<(Player, Forfeit)>,
        seats: &mut Seats,
        audience: &mut Audience,
    ) -> Result<Record> {
        let setup = &self.fixture.setup;
        audience.tell(Event::Began)?;
        for &chosen in &self.fixture.opening {
            self.advance(Played { chosen, ..Played::default() }, audience)?;
        }
        let mut forfeited = failed_start;
        let verdict = loop {
            let player = self.position.player;
            let by_rules = |winner, reason: &str, detail| Verdict {
                winner,
                reason: reason.into(),
                detail,
                evidence: None,
            };
            match setup.game.outcome(&self.position) {
                Some(Outcome::Won(winner)) => {
                    break by_rules(winner.sign(), reason::WON, format!("Player {winner} won by the rules."));
                }
                Some(Outcome::Tie) => {
                    break by_rules(0, reason::TIE, "The game ended level by the rules.".into());
                }
                None if setup.limits.max_plies == Some(self.moves.len()) => {
                    break by_rules(
                        0,
                        reason::PLY_LIMIT,
                        format!("The limit of {} plies was reached.", self.moves.len()),
                    );
                }
                None => {}
            }
            if let Some((loser, forfeit)) = forfeited.take() {
                break lost_by(loser, forfeit);
            }
            match self.take_turn(seats, audience)? {
                Ok(played) => self.advance(played, audience)?,
                Err(forfeit) => forfeited = Some((player, convict(player, forfeit, seats, audience)?)),
            }
        };
        Ok(self.into_record(verdict))
    }

    fn take_turn(&mut self, seats: &mut Seats, audience: &mut Audience) -> Result<Judged<Played>> {
        let (player, ply) = (self.position.player, self.moves.len());
        let (seat, other) = facing(seats, player);
        let asked = Instant::now();
        let chosen = match (seat, &self.fixture.bots[player.index()].mover) {
            (Some(bot), _) => return self.ask_bot(bot, other, audience),
            (None, Mover::Script(script)) => {
                script.get(ply).copied().filter(|_| script.starts_with(&self.moves))
            }
            (None, _) => human::ask(self.fixture.setup.game, &self.position, other, audience)?,
        };
        let wall_us = asked.elapsed().as_micros() as u64;
        Ok(chosen.map(|chosen| Played { chosen, wall_us, ..Played::default() }).ok_or_else(Forfeit::resigned))
    }

    fn ask_bot(
        &mut self,
        bot: &mut Bot,
        mut other: Option<&mut Bot>,
        audience: &mut Audience,
    ) -> Result<Judged<Played>> {
        let mut random = self.compose_turn();
        if let Err(forfeit) = bot.ask(&self.turn, audience)? {
            return Ok(Err(forfeit));
        }
        let (chosen, info) = loop {
            match bot.hear(other.as_deref_mut(), audience)? {
                Ok(Message::Move { chosen, info }) => break (chosen, info),
                Ok(Message::More { count }) => {
                    bot.send(
                        &ToBot::Random { values: (0..count).map(|_| random.next_f64()).collect() },
                        audience,
                    )?;
                }
                Ok(Message::Resign) => return Ok(bot.settle(false)?.and(Err(Forfeit::resigned()))),
                Ok(_) => {
                    return Ok(Err(
                        bot.objection(r#"does not answer a turn: that takes {"type":"move","move":[…]}"#)
                    ));
                }
                Err(forfeit) => return Ok(Err(forfeit)),
            }
        };
        let (cpu_us, wall_us) = match bot.settle(false)? {
            Ok(times) => times,
            Err(forfeit) => return Ok(Err(forfeit)),
        };
        let credit = &mut self.credits[bot.player.index()];
        credit.spend(cpu_us);
        bot.allow(Some(credit.budget_us()), &self.fixture.setup);
        if info.is_none() {
            audience.tell(Event::Warning(
                bot.player,
                "its `info` is over 4 KiB or 32 levels, and is logged as null",
            ))?;
        }
        Ok(self.check(chosen).map(|chosen| Played {
            chosen,
            info: info.unwrap_or_default(),
            cpu_us,
            wall_us,
        }))
    }

    /// Fills in the `turn` message, and gives the rest of its random stream.
    fn compose_turn(&mut self) -> Random {
        let (ply, player) = (self.moves.len(), self.position.player);
        let seed = self.fixture.turn_seed(ply);
        let mut random = Random::new(seed);
        if let ToBot::Turn(turn) = &mut self.turn {
            (turn.ply, turn.player, turn.seed, turn.last) = (ply, player, seed, self.moves.last().copied());
            turn.budget_ms = self.credits[player.index()].budget_us() / 1000;
            turn.board.clone_from(&self.position.board);
            turn.legal.clear();
            self.fixture.setup.game.push_legal(&self.position, &mut turn.legal);
            turn.random.clear();
            turn.random.extend((0..FIRST_NUMBERS).map(|_| random.next_f64()));
        }
        random
    }

    fn check(&self, chosen: Result<Move, Value>) -> Judged<Move> {
        match (chosen, &self.turn) {
            (Ok(chosen), ToBot::Turn(turn)) if turn.legal.contains(&chosen) => Ok(chosen),
            (Ok(chosen), _) => {
                let why = self.fixture.setup.game.why_illegal(&self.position, chosen);
                Err(Forfeit::illegal_move(chosen.to_vec().into(), &why))
            }
            (Err(numbers), _) => {
                Err(Forfeit::illegal_move(numbers, "no move has so many numbers, or such large ones"))
            }
        }
    }

    fn advance(&mut self, played: Played, audience: &mut Audience) -> Result<()> {
        let Played { chosen, info, cpu_us, wall_us } = played;
        let (number, player) = (self.moves.len(), self.position.player);
        let effect = self.fixture.setup.game.play(&mut self.position, chosen).map_err(bug)?;
        self.moves.push(chosen);
        self.cpu_us.push(cpu_us);
        self.wall_us.push(wall_us);
        if !info.is_null() {
            self.info.resize(number, Value::Null);
            self.info.push(info);
        }
        let is_opening = number < self.fixture.opening.len();
        let is_timed = !is_opening && self.fixture.has_clock(player);
        audience.tell(Event::Moved(Ply {
            number,
            player,
            chosen,
            effect,
            after: &self.position,
            is_opening,
            cpu_us: Some(cpu_us),
            credit_us: self.credits[player.index()].saved_us().filter(|_| is_timed),
            info: self.info.get(number),
        }))
    }

    fn into_record(mut self, result: Verdict) -> Record {
        let (fixture, setup) = (self.fixture, &self.fixture.setup);
        let bots = [Player::First, Player::Second].map(|player| {
            let bot = &fixture.bots[player.index()];
            let (name, digest) = (bot.name.clone(), Some(bot.digest.clone()));
            BotEntry {
                name,
                command: bot.command(),
                env: bot.env(),
                digest,
                move_ms: bot.move_ms,
                no_clock: !fixture.has_clock(player),
            }
        });
        if !self.info.is_empty() {
            self.info.resize(self.moves.len(), Value::Null);
        }
        Record {
            format: log::FORMAT,
            id: Some(fixture.id.clone()),
            game: setup.game.name().into(),
            rows: setup.start.board.rows(),
            cols: setup.start.board.cols(),
            run: Some(fixture.run.clone()),
            seed: Some(fixture.seed),
            index: Some(fixture.index),
            game_seed: Some(fixture.game_seed),
            clock: Some(setup.limits),
            bots,
            position: setup.custom_start(),
            opening: fixture.opening.len(),
            moves: self.moves,
            cpu_us: Some(self.cpu_us),
            wall_us: Some(self.wall_us),
            info: Some(self.info).filter(|info| !info.is_empty()),
            board: Some(self.position.board),
            result,
            played: Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string()),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            cpu_clock: Some(setup.host.clock.name().into()),
            confinement: Some(setup.host.confinement().into()),
            is_unfinished: false,
        }
    }
}

/// Completes the evidence of a fault, or fails if the cause may lie outside the bot.
pub fn convict(
    loser: Player,
    forfeit: Forfeit,
    seats: &mut Seats,
    audience: &mut Audience,
) -> Result<Forfeit> {
    match &mut seats[loser.index()] {
        Some(bot) if reason::is_fault(forfeit.reason) => bot.convict(forfeit, audience),
        _ => Ok(forfeit),
    }
}

fn lost_by(loser: Player, forfeit: Forfeit) -> Verdict {
    Verdict {
        winner: loser.opponent().sign(),
        reason: forfeit.reason.into(),
        detail: forfeit.sentence(),
        evidence: reason::is_fault(forfeit.reason).then_some(*forfeit.evidence),
    }
}
