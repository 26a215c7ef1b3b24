//! Columns of text for the terminal.

use comfy_table::{CellAlignment, Table, presets};

use crate::text;

/// After the first, columns that hold only figures are set flush right.
pub fn table(header: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header.iter().map(|title| text::plain(title.as_ref())));
    let mut is_figure = (0..header.len()).map(|column| column > 0).collect::<Vec<_>>();
    for row in rows {
        for (cell, is_figure) in row.iter().zip(&mut is_figure) {
            *is_figure &=
                cell.chars().next().is_none_or(|first| first.is_ascii_digit() || "+-±".contains(first));
        }
        table.add_row(row.iter().map(|cell| text::plain(cell)));
    }
    for (column, is_figure) in table.column_iter_mut().zip(is_figure) {
        column.set_padding((0, 2));
        column.set_cell_alignment(if is_figure { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}
