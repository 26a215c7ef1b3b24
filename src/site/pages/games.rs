//! Tables of games. Board games have a column for each player, and any others one for all seats.

use super::Pages;
use super::table::{Cell, Section, cell};
use crate::game::reason;
use crate::log::{seat_name, short_id};
use crate::site::route::Page;
use crate::site::summary::GameSummary;
use crate::text::figure;

type Column = (&'static str, &'static str);

const BY_PLACE: Column = ("Bots and scores, the best first", "seats");
const PARTICULARS: [Column; 4] =
    [("Remarks", "remarks"), ("Plies", "figure extra"), ("Played", "figure extra"), ("Id", "figure extra")];

impl Pages<'_> {
    fn has_only_boards(&self) -> bool {
        self.snapshot.groups.iter().all(|group| group.conditions.has_board())
    }

    pub(super) fn games<'g>(&self, games: impl Iterator<Item = &'g GameSummary>) -> Section {
        let row = |game: &GameSummary| {
            let mut row = self.seats(game);
            let score = ["0–1", "½–½", "1–0"][(1 + game.winner.signum()) as usize];
            let (at, text) = if self.has_only_boards() { (1, score) } else { (0, "watch") };
            row.insert(at, cell(text).to(Page::game(&game.id)).styled("result"));
            row.extend(self.particulars(game));
            row
        };
        let mut columns = self.seat_columns();
        columns.insert(usize::from(self.has_only_boards()), ("Replay", ""));
        columns.extend(PARTICULARS);
        Section::new("", &columns, games.map(row).collect())
    }

    pub(super) fn games_of<'g>(&self, name: &str, games: impl Iterator<Item = &'g GameSummary>) -> Section {
        let row = |game: &GameSummary| {
            let seat = game.seat_of(name).unwrap_or(0);
            let (text, style) = match (game.bots.len(), game.places[seat]) {
                (1, _) => ("watch".into(), "result"),
                _ if game.is_won_by(seat) => ("won".into(), "result won"),
                (2, 1) => ("drew".into(), "result"),
                (2, _) => ("lost".into(), "result lost"),
                (seats, place) => {
                    (format!("{place} of {seats}"), if place == seats { "result lost" } else { "result" })
                }
            };
            let others =
                if self.has_only_boards() { self.entrant(&game.bots[1 - seat]) } else { self.by_place(game) };
            let result = cell(text).to(Page::game(&game.id)).styled(style);
            let mut row = vec![result, others, cell(seat_name(game.has_board(), seat))];
            row.extend(self.particulars(game));
            row
        };
        let others = if self.has_only_boards() { ("Against", "") } else { BY_PLACE };
        let columns = [&[("Replay", ""), others, ("As", "extra")][..], &PARTICULARS].concat();
        Section::new("", &columns, games.map(row).collect())
    }

    /// Games with a figure of which they hold the record.
    pub(super) fn record_games(
        &self,
        unit: &'static str,
        games: &[GameSummary],
        figure: fn(&GameSummary) -> usize,
    ) -> Section {
        let row = |game: &GameSummary| {
            std::iter::once(cell(figure(game)).to(Page::game(&game.id)).styled("result"))
                .chain(self.seats(game))
                .collect()
        };
        Section::new("", &[vec![(unit, "")], self.seat_columns()].concat(), games.iter().map(row).collect())
    }

    fn seat_columns(&self) -> Vec<Column> {
        if self.has_only_boards() { vec![("Player 1", ""), ("Player -1", "")] } else { vec![BY_PLACE] }
    }

    fn seats(&self, game: &GameSummary) -> Vec<Cell> {
        if self.has_only_boards() {
            vec![self.player(game, 0), self.player(game, 1)]
        } else {
            vec![self.by_place(game)]
        }
    }

    /// The cells under [`PARTICULARS`].
    fn particulars(&self, game: &GameSummary) -> [Cell; 4] {
        let size = if game.has_board() { format!(" {}x{}", game.rows, game.cols) } else { String::new() };
        let title = (self.snapshot.groups.len() > 1).then(|| format!("{}{size}", game.game));
        let is_told = game.reason == reason::WON || game.out.iter().any(|out| out.reason == game.reason);
        let out = game
            .out
            .iter()
            .map(|out| format!("{}: {}", self.snapshot.display_name(&game.bots[out.seat]), out.reason));
        let remarks = title.into_iter().chain((!is_told).then(|| game.reason.to_string())).chain(out);
        let played = Cell { is_time: true, ..cell(game.played.as_deref().unwrap_or_default()) };
        [
            cell(remarks.collect::<Vec<_>>().join(", ")).styled("quiet"),
            cell(game.plies),
            played.styled("quiet"),
            cell(short_id(&game.id)).styled("quiet id"),
        ]
    }

    fn player(&self, game: &GameSummary, seat: usize) -> Cell {
        self.entrant(&game.bots[seat]).styled(if game.is_won_by(seat) { "winner" } else { "" })
    }

    fn by_place(&self, game: &GameSummary) -> Cell {
        let mut seats = Vec::from_iter(0..game.bots.len());
        seats.sort_by_key(|&seat| game.places[seat]);
        let score = |seat: usize| game.scores.as_ref().map(|scores| figure(scores[seat])).unwrap_or_default();
        Cell {
            parts: seats.into_iter().map(|seat| (self.player(game, seat), score(seat))).collect(),
            ..Cell::default()
        }
    }
}
