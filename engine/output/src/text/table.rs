//! Tables as aligned text.

use std::fmt::{self, Formatter};

use comfy_table::{Cell, CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, DIM, GREEN, Style, YELLOW, bar};
use crate::{Entry, Table, Tone};

const RULE: char = '─';
const BAR_COLUMNS: usize = 10;
const MAX_NAME_COLUMNS: usize = 30;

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
        let cell = |entry: &Entry| {
            let alignment = if entry.is_number() { CellAlignment::Right } else { CellAlignment::Left };
            Cell::new(self.entry(entry)).set_alignment(alignment)
        };
        grid.add_rows(table.rows.iter().map(|row| row.iter().map(cell)));
        for (index, column) in grid.column_iter_mut().enumerate() {
            // Text may wrap, but numbers and bars must not.
            let rigid = table.column(index).filter(|entry| entry.is_number() || matches!(entry, Entry::Share(_)));
            if let Some(widest) = rigid.map(|entry| entry.to_string().width()).max() {
                let heading = table.columns.get(index).into_iter().flat_map(|name| name.split(' '));
                let min_width = heading.map(str::width).fold(widest, usize::max) as u16 + column.padding_width();
                column.set_constraint(match table.is_listing() && self.width.is_some() {
                    // Let the heading wrap, to leave more room for the source.
                    true => ColumnConstraint::Absolute(Width::Fixed(min_width)),
                    false => ColumnConstraint::ContentWidth,
                });
            } else if index == 0 {
                // Names come first, and must not break in the middle.
                let texts: Vec<String> = table.column(index).map(Entry::to_string).collect();
                let longest = texts.iter().flat_map(|text| text.split_whitespace()).map(str::width).max().unwrap_or(0);
                let min_width = longest.min(MAX_NAME_COLUMNS) as u16 + column.padding_width();
                column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(min_width)));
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
