use std::io::{self, BufRead, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{FromBot, Start, ToBot, Turn, VERSION};
use crate::serve::{Seat, turn_before_start};
use crate::{self as v1, lines};

/// A player of one game.
pub trait Bot {
    /// Decides what to do on this turn.
    fn answer(&mut self, turn: &Turn) -> Answer;
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        (**self).answer(turn)
    }
}

/// What a [`Bot`] does on its turn.
///
/// ```
/// use referee_protocol::v2::{Answer, FromBot};
///
/// let line = serde_json::to_string(&FromBot::from(Answer::play("fold")))?;
/// assert_eq!(line, r#"{"type":"move","move":"fold"}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Answer(FromBot);

impl Answer {
    /// Plays a move.
    pub fn play(chosen: impl Into<Value>) -> Self {
        Self::play_with_info(chosen, Value::Null)
    }

    /// Plays a move, with a note for the log and the replay.
    pub fn play_with_info(chosen: impl Into<Value>, info: Value) -> Self {
        Self(FromBot::Move { chosen: chosen.into(), info })
    }

    /// Gives up the game.
    pub fn resign() -> Self {
        Self(FromBot::Resign)
    }
}

impl From<Answer> for FromBot {
    fn from(answer: Answer) -> Self {
        answer.0
    }
}

/// Plays on stdin and stdout until stdin ends, offering `reuse`. It declines every board game.
///
/// `new_game` makes a fresh bot for each game, or declines it with a reason for the user.
pub fn serve<B: Bot>(new_game: impl FnMut(&Start) -> Result<B, String>) -> io::Result<()> {
    serve_either(decline_board_game, new_game)
}

fn decline_board_game(start: &v1::Start) -> Result<Box<dyn v1::Bot>, String> {
    Err(format!("this bot speaks only protocol 2, but {} is a board game, which uses protocol 1", start.game))
}

/// As [`serve`], but each game is played in the protocol that its `start` names.
pub fn serve_either<A: v1::Bot, B: Bot>(
    new_v1_bot: impl FnMut(&v1::Start) -> Result<A, String>,
    new_v2_bot: impl FnMut(&Start) -> Result<B, String>,
) -> io::Result<()> {
    serve_on(io::stdin().lock(), io::stdout().lock(), new_v1_bot, new_v2_bot)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    V1(v1::FromBot),
    V2(FromBot),
}

fn serve_on<A: v1::Bot, B: Bot>(
    input: impl BufRead,
    output: impl Write,
    mut new_v1_bot: impl FnMut(&v1::Start) -> Result<A, String>,
    mut new_v2_bot: impl FnMut(&Start) -> Result<B, String>,
) -> io::Result<()> {
    let (mut protocol, mut v1_seat, mut v2_bot) = (VERSION, Seat::default(), None);
    lines::answer(input, output, |line| {
        if let Some(named) = protocol_of_start(line)? {
            // The last game's bot goes first, so that the two never hold memory together.
            (protocol, v1_seat.bot, v2_bot) = (named, None, None);
        }
        Ok(match protocol {
            v1::VERSION => v1_seat.reply(line, &mut new_v1_bot)?.map(Reply::V1),
            VERSION => reply(line, &mut v2_bot, &mut new_v2_bot)?.map(Reply::V2),
            _ => {
                let detail = format!("this bot does not speak protocol {protocol}");
                protocol = VERSION;
                Some(Reply::V2(FromBot::Unsupported { detail }))
            }
        })
    })
}

/// `None` for any other message. A turn is told by its first bytes, so that it is parsed only once.
#[inline]
fn protocol_of_start(line: &str) -> serde_json::Result<Option<u32>> {
    #[derive(Deserialize)]
    struct Head {
        r#type: String,
        protocol: Option<u32>,
    }

    if line.starts_with(r#"{"type":"turn","#) || line.starts_with(r#"{"type":"end","#) {
        return Ok(None);
    }
    let head: Head = serde_json::from_str(line)?;
    Ok(head.protocol.filter(|_| head.r#type == "start"))
}

fn reply<B: Bot>(
    line: &str,
    bot: &mut Option<B>,
    new_game: impl FnOnce(&Start) -> Result<B, String>,
) -> io::Result<Option<FromBot>> {
    Ok(match serde_json::from_str(line)? {
        ToBot::Start(start) => Some(match new_game(&start) {
            Ok(fresh) => {
                *bot = Some(fresh);
                FromBot::Ready { protocol: VERSION, reuse: true }
            }
            Err(detail) => FromBot::Unsupported { detail },
        }),
        ToBot::Turn(turn) => Some(bot.as_mut().ok_or_else(turn_before_start)?.answer(&turn).into()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const START_1: &str = r#"{"type":"start","protocol":1,"game":"hex","rows":1,"cols":1,"player":1,"board":[[0]],"move_ms":5,"credit":true}"#;
    const TURN_1: &str = r#"{"type":"turn","ply":0,"player":1,"board":[[0]],"last":null,"legal":[[0,0]],"budget_ms":5,"seed":7,"random":[0.5]}"#;
    const END_1: &str = r#"{"type":"end","winner":1,"reason":"won","board":[[1]]}"#;
    const START_2: &str = r#"{"type":"start","protocol":2,"game":"nim","options":{"matches":3},"seats":2,"seat":1,"move_ms":5,"credit":true,"start_ms":1,"idle_ms":null,"memory_bytes":null,"max_plies":9,"position":[3,0]}"#;
    const TURN_2: &str = r#"{"type":"turn","ply":1,"seat":1,"view":2,"legal":[{"b":0.1,"a":"é"}],"position":[2,1],"budget_ms":5,"seed":7,"random":[0.5]}"#;
    const BARE_TURN_2: &str =
        r#"{"type":"turn","ply":1,"seat":1,"view":null,"budget_ms":5,"seed":7,"random":[0.5]}"#;
    const END_2: &str = r#"{"type":"end","scores":null,"places":[2,1],"reason":"timeout"}"#;

    struct FirstMove;

    impl v1::Bot for FirstMove {
        fn answer(&mut self, turn: &v1::Turn) -> v1::Answer {
            v1::Answer::play(turn.legal[0])
        }
    }

    impl Bot for FirstMove {
        fn answer(&mut self, turn: &Turn) -> Answer {
            turn.legal.as_ref().map_or_else(Answer::resign, |legal| Answer::play(legal[0].clone()))
        }
    }

    fn replies<A: v1::Bot>(
        lines: &[&str],
        new_v1_bot: impl FnMut(&v1::Start) -> Result<A, String>,
    ) -> io::Result<Vec<String>> {
        let mut output = Vec::new();
        let only_nim =
            |start: &Start| if start.game == "nim" { Ok(FirstMove) } else { Err("only nim".into()) };
        serve_on(lines.join("\n").as_bytes(), &mut output, new_v1_bot, only_nim)?;
        Ok(String::from_utf8(output).unwrap().lines().map(String::from).collect())
    }

    #[test]
    fn messages_are_written_as_they_were_read() {
        for line in [START_2, TURN_2, BARE_TURN_2, END_2] {
            assert_eq!(serde_json::to_string(&serde_json::from_str::<ToBot>(line).unwrap()).unwrap(), line);
        }
    }

    #[test]
    fn one_process_changes_protocol_from_game_to_game() {
        let spaced = TURN_1.replace(':', ": ");
        let unknown = r#"{"type":"news","protocol":7}"#;
        let lines =
            [START_1, TURN_1, END_1, START_2, "", unknown, TURN_2, BARE_TURN_2, END_2, START_1, &spaced];
        let expected = [
            r#"{"type":"ready","reuse":true}"#,
            r#"{"type":"move","move":[0,0]}"#,
            r#"{"type":"ready","protocol":2,"reuse":true}"#,
            r#"{"type":"move","move":{"b":0.1,"a":"é"}}"#,
            r#"{"type":"resign"}"#,
            r#"{"type":"ready","reuse":true}"#,
            r#"{"type":"move","move":[0,0]}"#,
        ];
        assert_eq!(replies(&lines, |_| Ok(FirstMove)).unwrap(), expected);
    }

    #[test]
    fn other_protocols_and_games_are_declined_with_a_reason() {
        let lines = [START_1, r#"{"type":"start","protocol":3}"#, &START_2.replace("nim", "go"), START_2];
        let expected =
            ["hex is a board game, which uses protocol 1", "speak protocol 3", "only nim", "ready"];
        let replies = replies(&lines, decline_board_game).unwrap();
        assert_eq!(replies.len(), expected.len());
        for (reply, part) in replies.iter().zip(expected) {
            assert!(reply.contains(part), "{reply}");
            assert_eq!(reply.contains("unsupported"), part != "ready", "{reply}");
        }
    }

    #[test]
    fn the_bot_of_an_earlier_game_gets_no_turn() {
        let error =
            replies(&[START_2, &START_2.replace("nim", "go"), TURN_2], decline_board_game).unwrap_err();
        assert_eq!(error.to_string(), "got a turn before a start");
    }

    #[test]
    fn a_ready_of_protocol_1_can_be_told_apart() {
        let ready: FromBot = serde_json::from_str(r#"{"type":"ready"}"#).unwrap();
        assert_eq!(ready, FromBot::Ready { protocol: 0, reuse: false });
    }
}
