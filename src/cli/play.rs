//! `referee play`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::Exit;
use super::flags::{BOT, LogFlags, SettingsFlags, Style};
use crate::arena::{Event, Remote, Table};
use crate::destination::write_file;
use crate::error::{Error, Mismatch, Result};
use crate::game::Status;
use crate::log::{self, BotEntry, Record, Replayer};
use crate::output::{note, say, say_json};
use crate::plan::{Fixture, draw_seed};
use crate::program::{BotKind, Entrant, Spec};
use crate::settings::{Settings, Setup};
use crate::site::hand::{HandGame, LocalPage};
use crate::view::replay::{Replay, Viewer};
use crate::view::{self, Narrator, StderrEcho, Transcript, page};
use crate::{interrupt, own, text, units};

/// Play one game, and show each move as it happens
#[derive(Args)]
#[command(after_help = "Examples:
  referee play mybot @sister --seed 1
  referee play @human @grandpa --game domineering --size 6x6
  referee play @human mybot --browser
  referee play @human @random @random --game examples/poker
  referee play mybot @sister --from games.jsonl --ply 40 --no-clock --show-stderr")]
pub struct Play {
    #[arg(value_name = "BOT", required = true, help = format!("One bot for each player, starting with player 1. Use @human to play yourself. {BOT}"))]
    bots: Vec<String>,

    /// The seed from which all random numbers are made [default: chosen at random, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Change a setting of the bot NAME, as in mybot:move-time=50ms. KEY is move-time, args or env.VARIABLE.
    /// The NAME * stands for all bots
    #[arg(long, value_name = "NAME:KEY=VALUE")]
    set: Vec<String>,

    /// Make your moves as @human in a browser. The link to the page is printed
    #[arg(long)]
    browser: bool,

    #[command(flatten)]
    settings: SettingsFlags,

    #[command(flatten)]
    debugging: Debugging,

    #[command(flatten)]
    log: LogFlags,

    /// Write the game's replay page to this file [default: a file in the cache]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    #[command(flatten)]
    style: Style,
}

#[derive(Args)]
#[command(next_help_heading = "Debugging")]
struct Debugging {
    /// Continue a game from this log, with the same settings and random numbers. The bots begin without credit
    #[arg(long, value_name = "LOG", conflicts_with_all = ["game", "size", "option", "seats", "position", "seed", "opening_plies", "openings"])]
    from: Option<PathBuf>,

    /// Choose the game whose id starts with this text [default: the last game]
    #[arg(long, requires = "from")]
    id: Option<String>,

    /// Let the bots play again from this ply, counted from 0 [default: the ply at which a bot forfeited]
    #[arg(long, value_name = "N", requires = "from")]
    ply: Option<usize>,

    /// Turn off the time and memory limits, so that you can pause a bot in a debugger
    #[arg(long)]
    no_clock: bool,

    /// Write every line that is sent to or from the bots to this file
    #[arg(long, value_name = "FILE")]
    transcript: Option<PathBuf>,

    /// Show what the bots print while they run (their stderr), and what a game that you wrote prints
    #[arg(long)]
    show_stderr: bool,
}

impl Play {
    pub fn run(self) -> Result<Exit> {
        interrupt::catch()?;
        let mut specs = Spec::parse_all(&self.bots, &self.set)?;
        let has_human = specs.iter().any(|spec| matches!(spec.kind, BotKind::Human));
        if self.browser && !has_human {
            return Err(Error::input("--browser is for your own moves, so name @human as one of the bots"));
        }
        own::echo_stderr(self.debugging.show_stderr);
        let earlier = self
            .debugging
            .from
            .as_ref()
            .map(|path| log::find(path, self.debugging.id.as_deref()))
            .transpose()?;
        let earlier = earlier.map(|logged| logged.record);
        let (mut setup, kept) = match &earlier {
            Some(record) => self.setup_as_in(record)?,
            None => (self.setup()?, 0),
        };
        if let Some(record) = earlier.as_ref().filter(|_| self.settings.read().move_time.is_none()) {
            for (spec, side) in specs.iter_mut().zip(0..) {
                spec.move_ms = spec.move_ms.or(logged_as(record, &spec.name, side).move_ms);
            }
        }
        setup.no_clock = self.debugging.no_clock;
        let mut appender = setup.open_log(self.log.path())?;

        let prepare = |spec| Entrant::prepare(spec, &setup.builder(self.style.quiet)).map(Arc::new);
        let bots = specs.iter().map(prepare).collect::<Result<_>>()?;
        let seed =
            self.seed.or(earlier.as_ref().and_then(|record| record.seed)).map_or_else(draw_seed, Ok)?;
        let mut fixture = Fixture::single(&Arc::new(setup), bots, seed)?;
        if let Some(record) = &earlier {
            fixture.go_on_from(record, kept);
            if specs
                .iter()
                .zip(0..)
                .any(|(spec, seat)| logged_as(record, &spec.name, seat).name != record.name(seat))
            {
                let how = if specs.len() == 2 { "the other way round" } else { "in other seats" };
                note!("warning: in the logged game, the bots sat {how}");
            }
            self.warn_of_missing_flags(record, &specs, &fixture);
        }

        let page = self.browser.then(|| LocalPage::open(&fixture)).transpose()?;
        if let Some(page) = &page {
            self.tell(&format!("Play it: {}", page.link))?;
        }
        let played = self.watch(&fixture, has_human, page.as_ref().map(|page| &page.game));
        // The game is logged first, since the page may keep us waiting.
        let logged = played.as_ref().ok().zip(appender.as_mut()).map(|(record, log)| log.append(record));
        if let Some(page) = page {
            page.close(&played);
        }
        let record = played?;
        logged.transpose()?;
        if self.style.json {
            say_json(&record)?;
        } else {
            say!("{}", view::ending(&record))?;
        }
        if let Some(path) = self.log.path().filter(|_| self.style.is_chatty()) {
            let command =
                ["referee", "replay", &path.to_string_lossy(), "--id", &record.short_id()].map(String::from);
            say!("See it again: {}", text::shell_line(&command))?;
        }
        self.link_to_page(&record).map(|()| Exit::Done)
    }

    /// A log must not be able to run code, so its arguments and variables are shown, and not applied.
    fn warn_of_missing_flags(&self, record: &Record, specs: &[Spec], fixture: &Fixture) {
        let mut flags = Vec::new();
        for (side, spec) in specs.iter().enumerate().filter(|(_, spec)| !matches!(spec.kind, BotKind::Human))
        {
            let (logged, command) = (logged_as(record, &spec.name, side), fixture.bots[side].command());
            let mut sets = Vec::new();
            match arguments_after(&command, &logged.command) {
                _ if !spec.args.is_empty() => {}
                Some([]) => {}
                Some(arguments) => sets.push(format!("args={}", text::shell_line(arguments))),
                None if logged.name == spec.name && !logged.command.is_empty() => {
                    let line = format!("{} was run as: {}", spec.name, text::shell_line(&logged.command));
                    note!("warning: in the logged game, {}", text::plain(&line));
                }
                None => {}
            }
            let given = fixture.bots[side].env();
            let missing = logged.env.iter().filter(|(variable, _)| !given.contains_key(*variable));
            sets.extend(missing.map(|(variable, value)| format!("env.{variable}={value}")));
            flags.extend(sets.into_iter().flat_map(|set| ["--set".into(), format!("{}:{set}", spec.name)]));
        }
        if !self.settings.read().sandbox && record.confinement.as_ref().is_some_and(|kind| kind != "none") {
            flags.push("--sandbox".into());
        }
        if !flags.is_empty() {
            note!("warning: to play as in the logged game, add: {}", text::plain(&text::shell_line(&flags)));
        }
    }

    fn link_to_page(&self, record: &Record) -> Result<()> {
        if self.html.is_none() && !self.style.is_chatty() {
            return Ok(());
        }
        let replay = Replay::of(record, Viewer::Owner);
        let written = match &self.html {
            Some(path) => {
                write_file(path, page::document(&page::data(&replay?)?).as_bytes())?;
                Ok(path.clone())
            }
            None => replay.and_then(|replay| page::keep(&replay)),
        };
        match written {
            Ok(path) if self.style.is_chatty() => say!("Watch it: {}", page::link(&path)?)?,
            Ok(_) => {}
            // Nobody asked for this page, and the game has been played.
            Err(error) => note!("warning: there is no replay page: {}", text::plain(&error.to_string())),
        }
        Ok(())
    }

    /// The game has a seat for each bot that is named.
    fn setup(&self) -> Result<Setup> {
        let (settings, named) =
            (Settings { quiet: self.style.quiet, ..self.settings.read() }, self.bots.len());
        if settings.program_name().is_none() {
            let setup = settings.setup()?;
            return self.require_bots(setup.seats()).map(|()| setup);
        }
        self.require_bots(settings.seats.unwrap_or(named))?;
        Settings { seats: Some(named), ..settings }.setup()
    }

    fn require_bots(&self, seats: usize) -> Result<()> {
        let named = self.bots.len();
        if named == seats {
            return Ok(());
        }
        let tip = r#". A bot that is a command line needs quotes around it, as in "perl bot.pl""#;
        let (bots, tip) = (text::count(seats as u64, "bot"), if named > seats { tip } else { "" });
        Err(Error::input(format!("this game takes {bots}, not {named}{tip}")))
    }

    /// The setup of a recorded game, and how many of its plies are kept.
    fn setup_as_in(&self, record: &Record) -> Result<(Setup, usize)> {
        self.require_bots(record.bots.len())?;
        let first_forfeit = record.result.out().first().and_then(|forfeit| forfeit.ply);
        let kept = self.debugging.ply.or(first_forfeit).unwrap_or(record.plies());
        let replay = Mismatch::apart(Replayer::before_ply(record, kept))?
            .map_err(|mismatch| Error::input(format!("the record of that game is invalid: {mismatch}")))?;
        let settings = self.settings.read().or(&Settings::as_in(record));
        let setup = settings.setup_from(settings.host()?, replay.game, replay.start.clone())?;
        let is_over = matches!(replay.state.status(), Status::Over(_));
        if kept > record.plies() || is_over || setup.limits.max_plies.is_some_and(|limit| limit <= kept) {
            let plies = record.plies().min(setup.limits.max_plies.unwrap_or(usize::MAX));
            return Err(Error::input(format!(
                "that game is over at ply {plies}; give an earlier one with --ply"
            )));
        }
        Ok((setup, kept))
    }

    /// A human needs to be told even where stdout is kept for the result.
    fn tell(&self, story: &str) -> Result<()> {
        if self.style.is_chatty() {
            say!("{story}")
        } else {
            note!("{story}");
            Ok(())
        }
    }

    /// Plays the game, and passes on as much of it as was asked for.
    fn watch(&self, fixture: &Fixture, has_human: bool, by_hand: Option<&Arc<HandGame>>) -> Result<Record> {
        let (setup, names) =
            (&fixture.setup, Vec::from_iter(fixture.bots.iter().map(|bot| bot.name.clone())));
        let narrator = Narrator::new(setup.game, names.clone()).numbered(has_human);
        let transcript = self.debugging.transcript.as_deref();
        let mut transcript =
            transcript.map(|path| Transcript::create(path, setup.has_board())).transpose()?;
        let mut echo = self.debugging.show_stderr.then(|| StderrEcho::new(names.clone()));
        let is_told = self.style.is_chatty() || (has_human && by_hand.is_none());
        // A game with secrets is told once it is over, and a human gets no seed from which to foresee chance.
        let mut held_back = Vec::new();
        let mut tell_in_time = |story: String| {
            if setup.is_open() {
                return self.tell(&story);
            }
            held_back.push(story);
            Ok(())
        };
        let has_chance = setup.own().is_some_and(|own| !own.gives_position());
        let seed = Some(fixture.seed).filter(|_| !(has_human && has_chance && setup.is_open()));
        let mut observer = |event: Event| {
            transcript.as_mut().map_or(Ok(()), |transcript| transcript.add(&event))?;
            by_hand.map_or(Ok(()), |game| game.observe(event))?;
            match (event, &mut echo) {
                (Event::Began(game), _) if is_told => tell_in_time(narrator.beginning(game, seed))?,
                (Event::Moved(ply, game), _) if is_told => tell_in_time(narrator.ply(&ply, game))?,
                (Event::Stderr(seat, bytes), Some(echo)) => echo.add(seat, bytes),
                (Event::Warning(seat, what), _) => {
                    note!("warning: {}: {what}", text::plain(&names[seat]))
                }
                _ => {}
            }
            Ok(())
        };
        let mut table = Table::default();
        table.follows_stderr = self.debugging.show_stderr;
        table.shows = is_told || by_hand.is_some();
        table.remote = by_hand.map(|game| game.clone() as Arc<dyn Remote>);
        let record = table.play(fixture, &mut observer)?;
        match table.close(&mut observer) {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(error) => return Err(error),
        }
        if let Some(echo) = &mut echo {
            (0..names.len()).for_each(|seat| echo.finish_line(seat));
        }
        held_back.iter().try_for_each(|story| self.tell(story)).map(|()| record)
    }
}

/// The logged bot of this name, or else the one that had this side.
fn logged_as<'a>(record: &'a Record, name: &str, side: usize) -> &'a BotEntry {
    let is_in_place = record.name(side) == name;
    &record.bots[record.seat_of(name).filter(|_| !is_in_place).unwrap_or(side)]
}

/// The words that the logged command has after the last word of `command`, if it has that word. Folders are
/// ignored, since each build of a bot has its own.
fn arguments_after<'a>(command: &[String], logged: &'a [String]) -> Option<&'a [String]> {
    let last = Path::new(command.last()?).file_name();
    let is_last = |&at: &usize| logged.get(at).is_some_and(|word| Path::new(word).file_name() == last);
    let at = Some(command.len() - 1).filter(is_last).or_else(|| (0..logged.len()).find(is_last))?;
    Some(&logged[at + 1..])
}
