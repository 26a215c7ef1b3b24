//! A class list as a spreadsheet saves it: a column `Name`, and perhaps a column `Team`.

use std::collections::HashMap;
use std::path::Path;

use csv::StringRecord;

use super::tokens::{normalised, parse_name};
use crate::error::{Error, Result};
use crate::text;

const MOST_STUDENTS: usize = 10_000;
/// How many mistakes one message lists.
const MOST_MISTAKES: usize = 10;
/// Where they do equally well, the last is taken. So in a list of one column, a comma is part of a name.
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
const SAVE_AS: &str = r#"save the list as "CSV UTF-8""#;

pub struct Student {
    pub name: String,
    /// As its first member has it, whatever the letter case of the others.
    pub team: Option<String>,
}

impl Student {
    /// The name under which the student takes part.
    pub fn entrant(&self) -> &str {
        self.team.as_ref().unwrap_or(&self.name)
    }
}

/// Reads the whole list, or fails with the lines of its mistakes.
pub fn read(path: &Path) -> Result<Vec<Student>> {
    let file = path.to_string_lossy();
    let text = text::read_file(path)?.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') {
        return Err(Error::input(format!(
            "{file} is not text, and may be a spreadsheet's own file; {SAVE_AS}"
        )));
    }
    let headers = SEPARATORS.into_iter().filter_map(|separator| Header::find(&text, separator));
    let header = headers.max_by_key(|header| header.row.cells.len()).ok_or_else(|| {
        let why =
            "no column has the heading Name; put each student's whole name in one column with that heading, and any \
             team in a column Team";
        text::error_at(&file, &text, text.len() - text.trim_start().len(), why)
    })?;
    if let Some(heading) =
        ["Name", "Team"].into_iter().find(|heading| header.row.columns(heading).count() > 1)
    {
        let why = format!("two columns have the heading {heading}; rename one");
        return Err(text::error_at(&file, &text, header.row.start, why));
    }

    let (mut class, mut mistakes) = (Class::default(), Vec::new());
    let below = rows(&text, header.separator).filter(|row| row.start > header.row.start);
    for row in below.filter(|row| !row.is_empty() && row.cells != header.row.cells) {
        if let Err(why) = header.student(&row).and_then(|student| class.add(student, row.line)) {
            mistakes.push(text::error_at(&file, &text, row.start, why).to_string());
        }
        if mistakes.len() == MOST_MISTAKES {
            break;
        } else if class.students.len() > MOST_STUDENTS {
            return Err(Error::input(format!("{file} lists more than {MOST_STUDENTS} students")));
        }
    }
    if !mistakes.is_empty() {
        return Err(Error::input(mistakes.join("\n")));
    } else if class.students.is_empty() {
        return Err(text::error_at(&file, &text, header.row.start, "there is no student below the headings"));
    }
    Ok(class.students)
}

struct Row {
    cells: StringRecord,
    /// Where it begins in the text, as an offset and as a line.
    start: usize,
    line: u64,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Text in memory, with rows of any length, cannot fail to be read.
    reader.from_reader(text.as_bytes()).into_records().flatten().filter_map(|cells| {
        let position = cells.position()?;
        // The reader counts the blank lines above a row as its beginning.
        let blank =
            text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        Some(Row { start: position.byte() as usize + blank, line: position.line() + blank as u64, cells })
    })
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    fn columns(&self, heading: &str) -> impl Iterator<Item = usize> {
        let singular = |column| self.cell(column).trim().trim_end_matches(['s', 'S']);
        (0..self.cells.len()).filter(move |&column| singular(column).eq_ignore_ascii_case(heading))
    }

    fn is_empty(&self) -> bool {
        self.cells.as_slice().chars().all(|c| c.is_whitespace() || c == ',' || c == ';')
    }
}

struct Header {
    row: Row,
    separator: u8,
    name: usize,
    team: Option<usize>,
}

impl Header {
    fn find(text: &str, separator: u8) -> Option<Self> {
        rows(text, separator).find_map(|row| {
            let name = row.columns("Name").next()?;
            let team = row.columns("Team").next();
            Some(Self { row, separator, name, team })
        })
    }

    fn student(&self, row: &Row) -> Result<Student, String> {
        let (name, team) = (row.cell(self.name).trim(), self.team.map_or("", |team| row.cell(team)).trim());
        let has_extra_cell = row.cells.iter().skip(self.row.cells.len()).any(|cell| !cell.trim().is_empty());
        let has_comma_and_space =
            |row: &Row| self.separator == b',' && row.cell(self.name + 1).starts_with(' ');
        if name.contains(char::REPLACEMENT_CHARACTER) || team.contains(char::REPLACEMENT_CHARACTER) {
            Err(format!(
                "the file is not UTF-8, but perhaps Windows-1252, so letters would be lost; {SAVE_AS}"
            ))
        } else if name.contains('\n') || team.contains('\n') {
            Err("a name continues on the next line; close its quotes, or remove the line break".into())
        } else if has_extra_cell {
            let separator = char::from(self.separator);
            Err(format!(
                "the row has more cells than there are headings; put a name with {separator:?} in quotes"
            ))
        } else if has_comma_and_space(row) && !has_comma_and_space(&self.row) {
            Err("if the comma is part of the name, put the name in quotes; if not, remove the space after it"
                .into())
        } else if name.is_empty() {
            Err("the row has no Name; fill it in, or remove the row".into())
        } else if team.is_empty() {
            Ok(Student { name: entrant_name(name)?, team: None })
        } else if text::plain(name) != name {
            Err("the name contains a control character; type it again".into())
        } else {
            Ok(Student { name: normalised(name), team: Some(entrant_name(team)?) })
        }
    }
}

fn entrant_name(cell: &str) -> Result<String, String> {
    if cell.starts_with(['=', '+', '-']) {
        return Err(format!("a spreadsheet takes a name that begins with `{}` for a formula", &cell[..1]));
    } else if cell.starts_with('#') && cell.ends_with(['!', '?']) {
        return Err("this is a spreadsheet's error, and not a name".into());
    }
    parse_name(cell)
}

/// The students so far. The keys are in lower case.
#[derive(Default)]
struct Class {
    students: Vec<Student>,
    lines: HashMap<String, u64>,
    /// The place of each entrant's first student.
    entrants: HashMap<String, usize>,
}

impl Class {
    fn add(&mut self, mut student: Student, line: u64) -> Result<(), String> {
        if let Some(earlier) = self.lines.get(&student.name.to_lowercase()) {
            return Err(format!(
                "this name is in line {earlier} too; remove one, or add a number if they are two different \
                 students"
            ));
        }
        let first = *self.entrants.entry(student.entrant().to_lowercase()).or_insert(self.students.len());
        if let Some(first) = self.students.get(first) {
            if first.team.is_none() || student.team.is_none() {
                let earlier = self.lines[&first.name.to_lowercase()];
                return Err(format!(
                    "a team and a student without one have the same name, here and in line {earlier}; rename the team"
                ));
            }
            student.team.clone_from(&first.team);
        }
        self.lines.insert(student.name.to_lowercase(), line);
        self.students.push(student);
        Ok(())
    }
}
