//! `referee token`.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::Exit;
use crate::error::{Context, Result};
use crate::output::{note, say, say_bytes};
use crate::site::competition::class_list::{self, Student};
use crate::site::competition::{Folder, tokens};
use crate::text::{self, count};

/// Make the tokens (passwords) with which entrants and the organiser sign in to the site
#[derive(Args)]
#[command(after_help = "Examples:
  referee token contest ada grace > tokens.txt
  referee token contest --roster class.csv > tokens.csv
  referee token contest --organiser")]
#[command(group(ArgGroup::new("holders").required(true).args(["names", "roster", "organiser"])))]
#[command(override_usage = "referee token <DIR> <NAME>...
       referee token <DIR> --roster <FILE> [--renew]
       referee token <DIR> --organiser")]
pub struct Token {
    /// The competition's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The entrants to make tokens for. Each token is printed on its own line. An entrant's earlier token
    /// stops working
    #[arg(value_name = "NAME", value_parser = tokens::parse_name)]
    names: Vec<String>,

    /// Make tokens for a class list, and print them as CSV. The list is a CSV file with a column Name and an
    /// optional column Team. Students who already have a token keep it, and it is not printed again
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,

    /// With --roster, also make new tokens for those who already have one. Their earlier tokens stop working
    #[arg(long, conflicts_with_all = ["names", "organiser"])]
    renew: bool,

    /// Print a token for the organiser's page. The organiser's earlier token stops working
    #[arg(long)]
    organiser: bool,
}

impl Token {
    pub fn run(self) -> Result<Exit> {
        let students = self.roster.as_deref().map(class_list::read).transpose()?;
        if !self.folder.exists() {
            note!(
                "warning: there is no competition in {} yet, so a new one is created",
                self.folder.display()
            );
        }
        let folder = Folder::make(&self.folder)?;
        if let Some(students) = students {
            self.enrol(&folder, &students)?;
        } else if self.organiser {
            if tokens::has_organiser(&folder) {
                note!("The organiser's earlier token stops working.");
            }
            say!("{}", tokens::make_organisers(&folder)?)?;
        }
        let mut made = HashSet::new();
        for name in self.names.iter().filter(|&name| made.insert(name)) {
            say!("{}", tokens::make(&folder, name)?)?;
        }
        Ok(Exit::Done)
    }

    /// Prints a row for each student. An earlier token cannot be printed, since only its hash is kept.
    fn enrol(&self, folder: &Folder, students: &[Student]) -> Result<()> {
        let earlier = tokens::names(folder)?;
        let by_lower_case: HashMap<_, _> =
            earlier.iter().map(|name| (name.to_lowercase(), name.as_str())).collect();
        // A name whose letter case was corrected in the list is still the same entrant.
        let holder_of = |entrant: &str| match earlier.binary_search(&entrant.into()) {
            Ok(exact) => Some(earlier[exact].as_str()),
            Err(_) => by_lower_case.get(&entrant.to_lowercase()).copied(),
        };
        let mut new_tokens: HashMap<&str, Option<String>> = HashMap::new();
        let mut rows = vec![["Name", "Team", "Token", "Note"].map(String::from).to_vec()];
        for student in students {
            let (entrant, holder) = (student.entrant(), holder_of(student.entrant()));
            if !new_tokens.contains_key(entrant) {
                let make = || tokens::make(folder, holder.unwrap_or(entrant));
                new_tokens.insert(entrant, (self.renew || holder.is_none()).then(make).transpose()?);
            }
            let token = new_tokens[entrant].clone();
            let note = if token.is_none() { "the earlier token still works" } else { "" };
            let team = student.team.clone().unwrap_or_default();
            rows.push(vec![student.name.clone(), team, token.unwrap_or_default(), note.into()]);
        }
        say_bytes(&text::csv_bytes(rows).system("cannot write CSV")?)?;

        let made = new_tokens.values().flatten().count();
        let teams: HashSet<_> = students.iter().filter_map(|student| student.team.as_ref()).collect();
        note!(
            "The list has {}, and {} without a team. Made {}.",
            count(teams.len() as u64, "team"),
            count((new_tokens.len() - teams.len()) as u64, "student"),
            count(made as u64, "token")
        );
        if made < new_tokens.len() {
            note!(
                "Kept {}, which cannot be printed again. To replace one, run `referee token DIR NAME`; to replace \
                 all, add --renew.",
                count((new_tokens.len() - made) as u64, "earlier token")
            );
        }
        let listed: HashSet<_> = new_tokens.keys().filter_map(|name| holder_of(name)).collect();
        let others: Vec<_> = earlier.iter().filter(|name| !listed.contains(name.as_str())).cloned().collect();
        if !others.is_empty() {
            note!(
                "These entrants can still sign in, although they are not in the list: {}",
                text::quoted(&others.join("; "))
            );
        }
        Ok(())
    }
}
