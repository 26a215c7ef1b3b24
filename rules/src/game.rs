use std::any::Any;
use std::fmt;

use crate::{Board, Move, Player, Position, Size, Sizes};

/// How the rules end a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Won(Player),
    Tie,
}

/// How a game's pieces are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    Orbs,
    Dominoes,
    Crosses,
    Cars,
    /// Numbered cells, in rows of ten or more.
    Track,
    /// Plain pieces, with a number on those that are not 1 or -1.
    Discs,
}

/// What a move set off. All zero in games without chains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub waves: u32,
    pub overflows: u32,
    /// The opponent's orbs that became the mover's.
    pub captured: u32,
}

/// The rules have failed, which is never a player's fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RulesError {
    /// A chain passed the bound that no legal game reaches.
    #[error("a chain ran for more than {0} waves, which no legal game can; this is a bug in referee")]
    EndlessChain(u32),
    /// The program of a user's game went wrong. The box keeps every move's result small.
    #[error("{0}")]
    Program(Box<String>),
}

/// A two-player game without chance or hidden information, played on a matrix of integers.
pub trait Game: Any + Sync {
    /// The name in flags, messages and logs.
    fn name(&self) -> &'static str;

    /// The rules in Markdown, for someone who is to write a bot.
    fn rules(&self) -> Option<&str> {
        None
    }

    fn sizes(&self) -> Sizes;

    /// Appends the legal moves of an unfinished position, in ascending order.
    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>);

    /// Plays a legal move, and sets whose turn it is.
    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError>;

    /// `None` while the game goes on, and then the player to move has a legal move.
    fn outcome(&self, position: &Position) -> Option<Outcome>;

    /// Why `mv`, which is not among the legal moves, is illegal.
    fn why_illegal(&self, position: &Position, mv: Move) -> String;

    /// Why the game is over on this last `board`, as a sentence without its full stop. `names` are the players'.
    fn why_over(&self, _board: &Board, _outcome: Outcome, _names: [&str; 2]) -> Option<String> {
        None
    }

    /// Refuses a board that a user supplies, if the game cannot be played from it.
    fn check(&self, position: &Position) -> Result<(), String> {
        position.require_single_pieces()
    }

    /// The first position on a board of an allowed size.
    fn start(&self, size: Size) -> Position {
        Position::new(Board::new(size.rows, size.cols), Player::First)
    }

    /// Appends the words by which the solver knows a position: equally many for all boards of a size, and
    /// the same words only for positions that play alike. A shorter key saves memory.
    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        position.pack::<8>(key);
    }

    /// A cell as text.
    fn cell_text(&self, cell: i8) -> String {
        ["O", ".", "X"][(cell.signum() + 1) as usize].into()
    }

    /// What stands between two cells of a row, as text.
    fn cell_separator(&self) -> &'static str {
        " "
    }

    /// How pictures draw its cells.
    fn look(&self) -> Look {
        Look::Orbs
    }

    /// A rough measure of how well `player` stands, for charts and simple bots.
    fn material(&self, position: &Position, player: Player) -> u32 {
        position.board.cells().iter().map(|cell| (cell * player.sign()).max(0) as u32).sum()
    }

    /// Roughly what a move takes, in cells copied, so that a search knows how often to look at the clock.
    fn move_cost(&self, position: &Position) -> usize {
        position.board.cells().len()
    }

    /// What [`Game::material`] counts, in the plural.
    fn material_name(&self) -> &'static str {
        "pieces"
    }

    /// Whether just having moved gives a lead in material, so that a chart should compare only whole rounds.
    fn favours_last_mover(&self) -> bool {
        false
    }

    /// The boards between `position` and the end of `mv`: one before each wave of its chain.
    fn waves(&self, _position: &Position, _mv: Move) -> Result<Vec<Board>, RulesError> {
        Ok(Vec::new())
    }

    /// The cells of such a board that overflow in the next wave, by their numbers in reading order.
    fn overflowing(&self, _board: &Board) -> Vec<usize> {
        Vec::new()
    }

    /// Whether moves set off chains, so that their [`Effect`] is worth reporting.
    fn has_chains(&self) -> bool {
        false
    }

    /// For a game whose positions can repeat: the plies after which a played game ends level.
    fn default_max_plies(&self) -> Option<usize> {
        None
    }

    /// The random plies that open a pair of games, so that bots without chance meet in many games.
    fn default_opening_plies(&self) -> usize {
        0
    }
}

impl dyn Game + '_ {
    /// The legal moves, which are none once the game is over.
    pub fn legal(&self, position: &Position) -> Vec<Move> {
        let mut moves = Vec::new();
        if self.outcome(position).is_none() {
            self.push_legal(position, &mut moves);
        }
        moves
    }

    /// The first position on a board whose size a user chose.
    pub fn checked_start(&self, size: Size) -> Result<Position, String> {
        self.check_size(size)?;
        Ok(self.start(size))
    }

    /// An unfinished position that a user supplies.
    pub fn position(&self, board: Board, player: Player) -> Result<Position, String> {
        let position = Position::new(board, player);
        self.check_size(position.size())?;
        self.check(&position)?;
        match self.outcome(&position) {
            None => Ok(position),
            Some(Outcome::Tie) => Err("the game is already over: it is a draw".into()),
            Some(Outcome::Won(winner)) => Err(format!("the game is already over: player {winner} has won")),
        }
    }

    /// The board as lines of text.
    pub fn board_text(&self, board: &Board) -> String {
        let row = |cells: &[i8]| {
            cells.iter().map(|&cell| self.cell_text(cell)).collect::<Vec<_>>().join(self.cell_separator())
        };
        board.cells().chunks(board.cols()).map(row).collect::<Vec<_>>().join("\n")
    }

    fn check_size(&self, size: Size) -> Result<(), String> {
        if self.sizes().allows(size) {
            return Ok(());
        }
        Err(format!("{} is played on {}, not on {size}", self.name(), self.sizes()))
    }
}

impl fmt::Debug for dyn Game + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
