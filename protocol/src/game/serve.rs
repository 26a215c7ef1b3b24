use std::io::{self, BufRead, Write};

use serde_json::Value;

use super::{Description, FromGame, Illegal, SeatMove, Setup, Show, State, ToGame, VERSION};
use crate::lines;

/// The rules, and the one game that is being played by them.
pub trait Game {
    /// What kind of game this is, with the options and seats that it was made for.
    fn describe(&self) -> Description;

    /// Forgets the last game and starts another.
    ///
    /// All of its chance must follow from `seed`, for example through [`Random`](crate::Random).
    fn begin(&mut self, seed: u64);

    /// Makes a move for each seat that [`Game::state`] asked. After an error, the state must be as it was.
    ///
    /// A seat that was given legal moves makes one of them. Any other may send anything, and its move is null
    /// once it has forfeited. Null must be accepted.
    fn step(&mut self, moves: &[SeatMove]) -> Result<(), Illegal>;

    /// Who is to move, or how the game ended.
    fn state(&self) -> State;

    /// Goes to a position, or says why it is none. A game whose states have positions must implement this.
    ///
    /// A user may have written the position, so check it.
    fn set_position(&mut self, _position: &Value) -> Result<(), String> {
        Err("this game cannot start from a position".into())
    }

    /// The whole state for a spectator. It is called only when somebody looks.
    fn show(&self) -> Option<Show> {
        None
    }
}

/// Answers the referee on stdin and stdout until stdin ends. Debug text belongs on stderr.
///
/// `set_up` makes the game for the user's options and seats, or refuses them with a reason. A number of seats
/// other than the one that the game then describes is refused for it.
pub fn serve<G: Game>(set_up: impl FnMut(&Setup) -> Result<G, String>) -> io::Result<()> {
    serve_on(io::stdin().lock(), io::stdout().lock(), set_up)
}

fn serve_on<G: Game>(
    input: impl BufRead,
    output: impl Write,
    mut set_up: impl FnMut(&Setup) -> Result<G, String>,
) -> io::Result<()> {
    let mut game = None;
    lines::answer(input, output, |line| {
        let reply = reply(serde_json::from_str(line)?, &mut game, &mut set_up);
        Ok(Some(reply.unwrap_or_else(|detail| FromGame::Error { detail })))
    })
}

fn reply<G: Game>(
    message: ToGame,
    game: &mut Option<G>,
    set_up: impl FnOnce(&Setup) -> Result<G, String>,
) -> Result<FromGame, String> {
    if let ToGame::Setup(setup) = &message {
        *game = None;
        if setup.protocol != VERSION {
            return Err(format!(
                "this game speaks version {VERSION} of the game protocol, not {}",
                setup.protocol
            ));
        }
        let fresh = set_up(setup)?;
        let description = fresh.describe();
        if let Some(asked) = setup.seats.filter(|&asked| asked != description.seats) {
            return Err(format!(
                "the number of seats in {} is {}, not {asked}",
                description.name, description.seats
            ));
        }
        *game = Some(fresh);
        return Ok(FromGame::Game(description));
    }
    let game = game.as_mut().ok_or("the game has not been set up")?;
    let show = match message {
        ToGame::New(new) => {
            game.begin(new.seed);
            if let Some(position) = &new.position {
                game.set_position(position)?;
            }
            new.show
        }
        ToGame::Step(step) => {
            if let Some(position) = &step.position {
                game.set_position(position)?;
            }
            if let Err(illegal) = game.step(&step.moves) {
                return Ok(FromGame::Illegal(illegal));
            }
            step.show
        }
        _ => return Err("this game does not know that type of message".into()),
    };
    Ok(FromGame::State(State { show: show.then(|| game.show()).flatten(), ..game.state() }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Ask;

    /// One seat counts down to 0, and the game itself judges its moves.
    struct Countdown(u64);

    impl Game for Countdown {
        fn describe(&self) -> Description {
            Description { open: true, min_score: Some(0.0), ..Description::new("countdown", 1) }
        }

        fn begin(&mut self, _seed: u64) {
            self.0 = 3;
        }

        fn step(&mut self, moves: &[SeatMove]) -> Result<(), Illegal> {
            let taken = if moves[0].chosen.is_null() { Some(1) } else { moves[0].chosen.as_u64() };
            self.0 = taken.and_then(|taken| self.0.checked_sub(taken)).ok_or(Illegal::new(0, "too many"))?;
            Ok(())
        }

        fn state(&self) -> State {
            let state = match self.0 {
                0 => State::ended([1.5], "Done."),
                left => State::asking([Ask::new(0, left)]),
            };
            state.with_position(self.0)
        }

        fn set_position(&mut self, position: &Value) -> Result<(), String> {
            self.0 = position.as_u64().ok_or("not a count")?;
            Ok(())
        }

        fn show(&self) -> Option<Show> {
            Some(Show::text("|".repeat(self.0 as usize)))
        }
    }

    /// Sends the lines that begin with `>`, and expects those that begin with `<`.
    fn check(conversation: &str) {
        let side = |mark| -> String {
            let lines = conversation.lines().filter_map(|line| line.trim().strip_prefix(mark));
            lines.map(|line| format!("{line}\n")).collect()
        };
        let mut output = Vec::new();
        let set_up = |setup: &Setup| match setup.options.keys().next() {
            Some(key) => Err(format!("no option {key}")),
            None => Ok(Countdown(0)),
        };
        serve_on(side("> ").as_bytes(), &mut output, set_up).unwrap();
        assert_eq!(String::from_utf8(output).unwrap(), side("< "));
    }

    #[test]
    fn plays_games_from_the_start_and_from_positions() {
        check(
            r#"
            > {"type":"setup","protocol":1,"options":{},"seats":null,"later":1}
            < {"type":"game","name":"countdown","seats":1,"board":false,"open":true,"rank_by":"place","min_score":0.0}
            > {"type":"new","seed":81,"show":false}
            < {"type":"state","ask":[{"seat":0,"view":3}],"position":3}
            > {"type":"step","moves":[{"seat":0,"move":4}],"show":false}
            < {"type":"illegal","seat":0,"detail":"too many"}
            > {"type":"step","moves":[{"seat":0,"move":null}],"show":true}
            < {"type":"state","ask":[{"seat":0,"view":2}],"position":2,"show":{"text":"||"}}
            > {"type":"step","position":9,"moves":[{"seat":0,"move":9}]}
            < {"type":"state","scores":[1.5],"detail":"Done.","position":0}
            > {"type":"new","seed":81,"position":5}
            < {"type":"state","ask":[{"seat":0,"view":5}],"position":5}
            > {"type":"new","seed":81,"position":"five"}
            < {"type":"error","detail":"not a count"}
            > {"type":"undo"}
            < {"type":"error","detail":"this game does not know that type of message"}
            "#,
        );
    }

    #[test]
    fn refuses_a_setup_that_does_not_fit() {
        check(
            r#"
            > {"type":"setup","protocol":2,"options":{},"seats":null}
            < {"type":"error","detail":"this game speaks version 1 of the game protocol, not 2"}
            > {"type":"setup","protocol":1,"options":{"komi":7},"seats":null}
            < {"type":"error","detail":"no option komi"}
            > {"type":"setup","protocol":1,"options":{},"seats":3}
            < {"type":"error","detail":"the number of seats in countdown is 1, not 3"}
            > {"type":"new","seed":81}
            < {"type":"error","detail":"the game has not been set up"}
            "#,
        );
    }
}
