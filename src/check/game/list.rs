//! The checks of a game: what each is called, and what usually mends it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GameCheck {
    SetUp,
    Plays,
    Ends,
    Scores,
    Repeats,
    Positions,
    LegalMoves,
    OddMoves,
    Show,
}

impl GameCheck {
    pub const ALL: [Self; 9] = [
        Self::SetUp,
        Self::Plays,
        Self::Ends,
        Self::Scores,
        Self::Repeats,
        Self::Positions,
        Self::LegalMoves,
        Self::OddMoves,
        Self::Show,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SetUp => "set-up",
            Self::Plays => "random play",
            Self::Ends => "ends",
            Self::Scores => "lowest score",
            Self::Repeats => "repeats from a seed",
            Self::Positions => "goes on from its positions",
            Self::LegalMoves => "accepts each legal move",
            Self::OddMoves => "judges odd moves",
            Self::Show => "pictures",
        }
    }

    /// Why a game that works may not need this check.
    pub fn why_untried(self) -> &'static str {
        match self {
            Self::SetUp | Self::Plays | Self::Repeats => "",
            Self::Ends | Self::LegalMoves => "the game does not list its legal moves",
            Self::Scores => "the game does not state one",
            Self::Positions => "the game never shows its whole state to the bots",
            Self::OddMoves => "not needed, since the game lists its legal moves",
            Self::Show => "the game draws none of its own",
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::SetUp => {
                "Fix the error above. A game must load, report its name and its number of seats, and give \
                 its first state."
            }
            Self::Plays => {
                "Fix the error above. If it happens only late in a game, check how you handle full boards, \
                 empty hands and players who must pass."
            }
            Self::Ends => {
                "Check the rule that ends the game. If only some games go on for ever, set a limit at which they \
                 end in a draw: `MAX_PLIES` in a starter, or `max_plies` in the protocol. At least one random \
                 game must end before that limit."
            }
            Self::Scores => {
                "Lower the game's lowest score: `MIN_SCORE` in a starter, or `min_score` in the protocol. A seat \
                 that forfeits gets that score, so no other score may be worse."
            }
            Self::Repeats => {
                "Make all random choices from the game's seed, and keep nothing from one game to the next. \
                 Sort a set before you list it or draw from it."
            }
            Self::Positions => {
                "A position must contain everything that affects the rest of the game, such as a count of \
                 passes. A game with chance must not give positions."
            }
            Self::LegalMoves => "The function that lists the moves and the one that makes them must agree.",
            Self::OddMoves => {
                "A bot may send any JSON. Check a move's type before you use it, and change nothing if it is illegal."
            }
            Self::Show => {
                r#"Drawing must not change the game or use its random numbers. An SVG begins <svg xmlns="http://www.w3.org/2000/svg"."#
            }
        }
    }
}
