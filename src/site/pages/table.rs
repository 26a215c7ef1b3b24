//! A table under a heading, as `section.html` shows it.

use crate::site::filter::Filter;
use crate::site::route::Page;

#[derive(Default)]
pub struct Section {
    pub title: String,
    pub note: String,
    /// Classes for the style sheet, here and in cells.
    pub style: &'static str,
    /// A column's cells take the style of its head too.
    pub head: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub style: &'static str,
    pub link: Option<String>,
    /// Whether the text is a time by RFC 3339, which the browser shows in its own zone.
    pub is_time: bool,
    /// A range and a point in it, in percent of the cell's width.
    pub range: Option<[i64; 3]>,
    /// Several links in place of the text, each with a remark.
    pub parts: Vec<(Cell, String)>,
}

pub fn cell(text: impl ToString) -> Cell {
    Cell { text: text.to_string(), ..Cell::default() }
}

impl Cell {
    pub fn styled(self, style: &'static str) -> Self {
        Self { style, ..self }
    }

    /// Has its link ask for only some rows.
    pub fn filtered(self, filter: &Filter) -> Self {
        Self { link: self.link.map(|path| path + &filter.query()), ..self }
    }

    pub fn to(self, page: Page) -> Self {
        Self { link: Some(page.path()), ..self }
    }
}

impl Section {
    /// A column has a title and a style: `figure` is set right, and a phone leaves out what is `extra`.
    pub fn new(title: impl ToString, columns: &[(&str, &'static str)], rows: Vec<Vec<Cell>>) -> Self {
        let head = columns.iter().map(|&(title, style)| cell(title).styled(style)).collect();
        Self { title: title.to_string(), head, rows, ..Self::default() }
    }

    pub fn noted(self, note: impl ToString) -> Self {
        Self { note: note.to_string(), ..self }
    }
}
