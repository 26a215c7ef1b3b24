//! A CSV file whose columns are known only after its last row. The rows wait in a temporary file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::{Path, PathBuf};

use crate::destination::{check_writable, replace_file};
use crate::error::{Context, Result};
use crate::text;

const CANNOT_SPOOL: &str = "cannot write a temporary file (TMPDIR moves it)";

pub struct SparseCsv {
    pub path: PathBuf,
    pub rows: u64,
    /// The place of each column, by its title.
    columns: HashMap<String, usize>,
    /// A row there lacks the columns that came after it.
    spool: csv::Writer<File>,
    row: Vec<String>,
}

impl SparseCsv {
    /// These columns come first, even if they stay empty.
    pub fn new(path: &Path, titles: &[&str]) -> Result<Self> {
        check_writable(path)?;
        let spool =
            csv::WriterBuilder::new().flexible(true).from_writer(tempfile::tempfile().system(CANNOT_SPOOL)?);
        let columns = titles.iter().map(|&title| title.to_owned()).zip(0..).collect();
        Ok(Self { path: path.into(), rows: 0, columns, spool, row: Vec::new() })
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn has_column(&self, title: &str) -> bool {
        self.columns.contains_key(title)
    }

    /// Sets a cell of the current row. `None` leaves it empty, but makes its column.
    pub fn set(&mut self, title: &str, value: Option<impl ToString>) {
        if !self.has_column(title) {
            self.columns.insert(title.into(), self.width());
        }
        self.row.resize(self.width(), String::new());
        self.row[self.columns[title]] = value.map(|value| value.to_string()).unwrap_or_default();
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.rows += 1;
        self.spool.write_record(self.row.drain(..)).system(CANNOT_SPOOL)
    }

    pub fn finish(self) -> Result<()> {
        let mut spool = self.spool.into_inner().map_err(|error| error.into_error()).system(CANNOT_SPOOL)?;
        spool.rewind().system(CANNOT_SPOOL)?;
        let mut titles = Vec::from_iter(self.columns);
        titles.sort_by_key(|&(_, place)| place);
        let file = replace_file(&self.path)?;
        let write = || -> io::Result<()> {
            let mut writer = csv::Writer::from_writer(BufWriter::new(file.file()));
            writer.write_record(titles.iter().map(|(title, _)| text::csv_cell(title)))?;
            let mut rows = csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .from_reader(BufReader::new(spool));
            for row in rows.records() {
                let row = row?;
                writer.write_record(
                    (0..titles.len()).map(|place| text::csv_cell(row.get(place).unwrap_or_default())),
                )?;
            }
            writer.flush()
        };
        write().and_then(|()| file.finish()).context(format_args!("cannot write {}", self.path.display()))
    }
}
