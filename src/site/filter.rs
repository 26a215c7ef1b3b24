//! Which rows of a list the query of an address asks for.

use super::snapshot::{Participant, Snapshot};
use super::summary::GameSummary;
use crate::game::{Finish, reason};

pub const RESULTS: [(&str, Finish); 3] =
    [("won", Finish::Win), ("drawn", Finish::Draw), ("lost", Finish::Loss)];

/// What is empty lets everything through.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// A part of a name, or the start of a game's id.
    pub search: String,
    /// These two are for an entrant's games.
    pub against: String,
    pub result: Option<Finish>,
    /// Only games with a forfeit.
    pub forfeit: bool,
}

impl Filter {
    /// Any other key is ignored, since links collect them on their way.
    pub fn parse(query: &str) -> Result<Self, &'static str> {
        let mut filter = Self::default();
        for (key, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            match &*key {
                "search" => filter.search = value.trim().into(),
                "against" => filter.against = value.into(),
                "forfeit" => filter.forfeit = !["0", "false", "no"].contains(&&*value),
                "result" => {
                    let known = RESULTS.iter().find(|(word, _)| *word == value);
                    filter.result = Some(known.ok_or("a result is won, drawn or lost")?.1);
                }
                _ => {}
            }
        }
        Ok(filter)
    }

    pub fn against(name: &str) -> Self {
        Self { against: name.into(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn result_word(&self) -> &'static str {
        RESULTS.iter().find(|(_, finish)| self.result == Some(*finish)).map_or("", |(word, _)| word)
    }

    /// What follows a path in an address.
    pub fn query(&self) -> String {
        let forfeit = if self.forfeit { "1" } else { "" };
        let all = [
            ("search", &*self.search),
            ("against", &self.against),
            ("result", self.result_word()),
            ("forfeit", forfeit),
        ];
        let given = all.into_iter().filter(|(_, value)| !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }

    pub fn finds(&self, one: &Participant) -> bool {
        let search = self.search.to_lowercase();
        search.is_empty()
            || one.display_name.iter().chain([&one.name]).any(|name| name.to_lowercase().contains(&search))
    }

    /// The places in [`Snapshot::games`] of those that it lets through: of all, or of one entrant's.
    pub fn games(&self, snapshot: &Snapshot, of: Option<&Participant>) -> Vec<usize> {
        let mut places = of.map_or_else(|| (0..snapshot.games.len()).collect(), |one| one.games.clone());
        if !self.search.is_empty() {
            let mut has_name = vec![false; snapshot.games.len()];
            let found = snapshot.participants.values().filter(|one| self.finds(one));
            found.flat_map(|one| &one.games).for_each(|&at| has_name[at] = true);
            // To read every game's id takes far longer than all the rest.
            let may_be_id = self.search.bytes().all(|byte| byte.is_ascii_hexdigit());
            places
                .retain(|&at| has_name[at] || (may_be_id && snapshot.games[at].id.starts_with(&self.search)));
        }
        if !self.is_empty() {
            places.retain(|&at| self.lets_through(&snapshot.games[at], of));
        }
        places
    }

    fn lets_through(&self, game: &GameSummary, of: Option<&Participant>) -> bool {
        let finish = of.and_then(|one| game.seat_of(&one.name)).map(|seat| game.finish(seat));
        (self.against.is_empty() || game.seat_of(&self.against).is_some())
            && self.result.zip(finish).is_none_or(|(wanted, finish)| wanted == finish)
            && (!self.forfeit || game.out.iter().any(|out| reason::is_fault(&out.reason)))
    }
}
