//! Tables as aligned text.

use std::fmt::{self, Formatter};

use comfy_table::{Cell, CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle};

use super::{BOLD, DIM, Style};
use crate::{Entry, Table};

const RULE: char = '─';
const BAR_COLUMNS: usize = 10;
/// A bar's last character, by how many eighths of it are filled.
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

impl Style {
    pub(super) fn table(self, f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        let mut grid = comfy_table::Table::new();
        grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill(RULE)));
        if let Some(width) = self.width {
            grid.set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
        }
        grid.set_header(table.columns.iter().enumerate().map(|(column, name)| {
            let is_numeric = table.is_numeric(column);
            Cell::new(name).set_alignment(if is_numeric { CellAlignment::Right } else { CellAlignment::Left })
        }));
        grid.add_rows(table.rows.iter().map(|row| row.iter().map(cell)));
        for (index, column) in grid.column_iter_mut().enumerate() {
            // Words survive wrapping, but numbers and bars do not.
            if table.column(index).any(|entry| !matches!(entry, Entry::Text(_))) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }

        let mut separator = "";
        if !table.title.is_empty() {
            write!(f, "{}", self.paint(BOLD, &table.title))?;
            separator = "\n";
        }
        for line in grid.lines() {
            let paint = if line.starts_with(RULE) { DIM } else { anstyle::Style::new() };
            write!(f, "{separator}{}", self.paint(paint, line.trim_end()))?;
            separator = "\n";
        }
        Ok(())
    }
}

impl Table {
    fn column(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }

    /// Whether the column's heading belongs flush right.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.column(column).any(|entry| matches!(entry, Entry::Number(_)))
    }
}

fn cell(entry: &Entry) -> Cell {
    match entry {
        Entry::Text(text) => Cell::new(text),
        Entry::Number(number) => Cell::new(number).set_alignment(CellAlignment::Right),
        Entry::Share(share) => {
            let eighths = (share.clamp(0.0, 1.0) * (8 * BAR_COLUMNS) as f64).round() as usize;
            Cell::new(format!("{:5.1}% {}{}", share * 100.0, "█".repeat(eighths / 8), EIGHTHS[eighths % 8]))
        }
    }
}
