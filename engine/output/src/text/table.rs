//! Tables as aligned text.

use std::fmt::{self, Formatter};

use comfy_table::{Cell, CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, GREEN, Style, YELLOW, bar};
use crate::{Entry, Table, Tone};

const RULE: char = '─';
const BAR_COLUMNS: usize = 10;
const MAX_NAME_COLUMNS: usize = 30;
const MIN_SOURCE_COLUMNS: usize = 24;
/// The blanks that `comfy_table` puts around each cell.
const PADDING: usize = 2;

impl Style {
    pub(super) fn table(self, f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        let title = (!table.title.is_empty()).then(|| self.paint(BOLD, &table.title).to_string());
        let lines = match table.source_column() {
            Some(source) if self.width.is_some_and(|width| is_crowded(table, source, width)) => {
                self.stacked(table, source)
            }
            _ => self.grid(table, table.is_listing()).lines().collect(),
        };
        let lines = lines.iter().map(|line| {
            let paint = if line.starts_with(RULE) { DIM } else { anstyle::Style::new() };
            self.paint(paint, line.trim_end()).to_string()
        });
        f.write_str(&title.into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
    }

    /// A listing with the notes of each source line below it.
    fn stacked(self, table: &Table, source: usize) -> Vec<String> {
        let rows = table.rows.iter().map(|row| row[source + 1..].to_vec()).collect();
        let notes = Table { title: String::new(), columns: table.columns[source + 1..].to_vec(), rows };
        let mut grid = self.grid(&notes, true);
        // Without wrapping, the height of each row is known.
        grid.set_content_arrangement(ContentArrangement::Disabled);
        let mut grid = grid.lines().peekable();
        let mut lines: Vec<String> = std::iter::from_fn(|| grid.next_if(|line| !line.starts_with(RULE))).collect();
        lines.extend(grid.next());
        let margin = |column| table.column(column).map(|entry| entry.to_string().width()).max().unwrap_or(0);
        let margins: Vec<usize> = (0..source).map(margin).collect();
        for (row, notes) in table.rows.iter().zip(&notes.rows) {
            let pad = |(entry, margin): (&Entry, &usize)| {
                format!("{}{} ", " ".repeat(margin - entry.to_string().width()), self.entry(entry))
            };
            lines.push(row.iter().zip(&margins).map(pad).chain([self.entry(&row[source])]).collect());
            let height = notes.iter().map(|entry| entry.to_string().lines().count()).fold(1, usize::max);
            lines.extend(grid.by_ref().take(height).filter(|line| !line.trim().is_empty()));
        }
        lines
    }

    fn grid(self, table: &Table, wraps_headings: bool) -> comfy_table::Table {
        let mut grid = comfy_table::Table::new();
        grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill(RULE)));
        if let Some(width) = self.width {
            grid.set_width(width).set_content_arrangement(ContentArrangement::Dynamic);
        }
        grid.set_header(table.columns.iter().enumerate().map(|(column, name)| {
            let is_numeric = table.is_numeric(column);
            Cell::new(name).set_alignment(if is_numeric { CellAlignment::Right } else { CellAlignment::Left })
        }));
        let cell = |entry: &Entry| {
            let alignment = if entry.is_number() { CellAlignment::Right } else { CellAlignment::Left };
            Cell::new(self.entry(entry)).set_alignment(alignment)
        };
        grid.add_rows(table.rows.iter().map(|row| row.iter().map(cell)));
        for (index, column) in grid.column_iter_mut().enumerate() {
            if let Some(width) = rigid_width(table, index) {
                column.set_constraint(match wraps_headings && self.width.is_some() {
                    true => ColumnConstraint::Absolute(Width::Fixed((width + PADDING) as u16)),
                    false => ColumnConstraint::ContentWidth,
                });
            } else if index == 0 {
                // Names come first, and must not break in the middle.
                let min_width = longest_word(table, index).min(MAX_NAME_COLUMNS) + PADDING;
                column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(min_width as u16)));
            }
        }
        grid
    }

    pub fn entry(self, entry: &Entry) -> String {
        match entry {
            Entry::Text(text) | Entry::Number(text) => text.clone(),
            Entry::Share(share) => format!("{:5.1}% {}", share * 100.0, bar(*share, BAR_COLUMNS)),
            Entry::Source(code) => self.python(code, 0),
            Entry::Toned(tone, entry) => {
                let paint = match tone {
                    Tone::Good => GREEN,
                    Tone::Warning => YELLOW.bold(),
                    Tone::Quiet => DIM,
                };
                self.paint(paint, entry).to_string()
            }
            Entry::Lines(entries) => entries.iter().map(|entry| self.entry(entry)).collect::<Vec<_>>().join("\n"),
        }
    }
}

/// The least width of a column of numbers or bars, which must not wrap. Its heading may.
fn rigid_width(table: &Table, column: usize) -> Option<usize> {
    let rigid = table.column(column).filter(|entry| entry.is_number() || matches!(entry, Entry::Share(_)));
    let widest = rigid.map(|entry| entry.to_string().width()).max()?;
    let heading = table.columns.get(column).into_iter().flat_map(|name| name.split(' '));
    Some(heading.map(str::width).fold(widest, usize::max))
}

fn longest_word(table: &Table, column: usize) -> usize {
    let longest = |entry: &Entry| entry.to_string().split_whitespace().map(str::width).max();
    table.column(column).filter_map(longest).max().unwrap_or(0)
}

/// Whether the numbers of a listing leave its source too little room to be read.
fn is_crowded(table: &Table, source: usize, width: u16) -> bool {
    let numbers = (source + 1..table.columns.len()).any(|column| rigid_width(table, column).is_some());
    let least = |column| match rigid_width(table, column) {
        Some(width) => width,
        None if column == source => MIN_SOURCE_COLUMNS,
        None => longest_word(table, column),
    };
    numbers && (0..table.columns.len()).map(|column| least(column) + PADDING).sum::<usize>() > width.into()
}
