//! The checks: what each is called, and what usually mends it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    StartUp,
    Flushing,
    Answers,
    BothPlayers,
    Games,
    LatePositions,
    UnknownMessages,
    EndOfInput,
    Reuse,
    Limits,
}

impl Check {
    pub const ALL: [Self; 10] = [
        Self::StartUp,
        Self::Flushing,
        Self::Answers,
        Self::BothPlayers,
        Self::Games,
        Self::LatePositions,
        Self::UnknownMessages,
        Self::EndOfInput,
        Self::Reuse,
        Self::Limits,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::StartUp => "start-up",
            Self::Flushing => "flushing",
            Self::Answers => "answers",
            Self::BothPlayers => "both players",
            Self::Games => "games",
            Self::LatePositions => "late positions",
            Self::UnknownMessages => "unknown fields and messages",
            Self::EndOfInput => "end of input",
            Self::Reuse => "reuse",
            Self::Limits => "limits",
        }
    }

    pub fn hint(self, has_board: bool) -> &'static str {
        match self {
            Self::StartUp if !has_board => {
                r#"Read the line of type "start", and answer with the line {"type":"ready","protocol":2}. Print nothing else on stdout."#
            }
            Self::Answers if !has_board => {
                r#"Answer each "turn" with one line, {"type":"move","move":…}, and choose the move from `legal` if the turn has that field. Debug text belongs on stderr."#
            }
            Self::BothPlayers if !has_board => {
                "Take your seat from `seat`. Seats count from 0, and yours may be any of them."
            }
            Self::LatePositions if !has_board => {
                "Read the state of the game from `view`, because the referee may have made the earlier \
                 moves for you. There may be just one legal move."
            }
            Self::StartUp => {
                r#"Read the line of type "start", and answer with the line {"type":"ready"}. Print nothing else on stdout."#
            }
            Self::Flushing => {
                "Read one line at a time, end each answer with a newline, and flush stdout: print(..., flush=True), \
                 fflush(stdout), hFlush stdout."
            }
            Self::Answers => {
                r#"Answer each "turn" with one line, {"type":"move","move":[0,0]}, and choose the move from `legal`. Rows and columns count from 0. Debug text belongs on stderr."#
            }
            Self::BothPlayers => {
                "Rows and columns count from 0. `player` is 1 or -1, and a cell is yours if it has that sign. `last` is null before the first move."
            }
            Self::Games => {
                r#"Choose from `legal`, or decline a game by answering "start" with {"type":"unsupported"}. --game checks one game only."#
            }
            Self::LatePositions => {
                "Always return one of the moves in `legal`, even if there is only one, or if they all lose. Read the \
                 position from `board`, since a game may begin anywhere. A chain stops once it has taken the last orb."
            }
            Self::UnknownMessages => {
                r#"Parse each line as JSON, take the fields that you know by name, and skip a line whose "type" you do not know."#
            }
            Self::EndOfInput => {
                "Exit when stdin ends, and stop any threads. Otherwise the referee has to wait for the bot \
                 and then kill it."
            }
            Self::Reuse => {
                r#"After "end", print nothing, forget the game and answer the next "start", which may be for another side, size or game. Or do not offer `reuse`."#
            }
            Self::Limits => {
                "Look for a loop that never ends. Stop thinking well before `budget_ms` is used up, which counts the \
                 CPU time of all threads. To try other limits, add --move-time or --memory."
            }
        }
    }
}
