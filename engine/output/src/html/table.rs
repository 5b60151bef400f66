//! Renders tables, including source listings with notes beside their lines.

use std::fmt::{self, Formatter};

use html_escape::encode_text as escape;

use super::style::{CODE, GREY, MAX_LINES, bar, colored, python, title};
use crate::{Entry, Table};

pub(super) fn write(f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
    // A source listing gets tight rows and no stripes.
    let is_listing = table.is_listing();
    let cell = if is_listing { "padding:0 10px;vertical-align:top;line-height:18px" } else { "padding:2px 10px" };
    let row_style = if is_listing { " style='background:none'" } else { "" };
    title(f, &table.title)?;
    f.write_str("<table style='border-collapse:collapse;margin:0;color:inherit;table-layout:auto'><thead><tr>")?;
    for (column, name) in table.columns.iter().enumerate() {
        let side = if table.is_numeric(column) { "right" } else { "left" };
        write!(f, "<th style='padding:2px 10px;text-align:{side};border-bottom:1px solid {GREY}'>")?;
        write!(f, "{}</th>", escape(name))?;
    }
    f.write_str("</tr></thead><tbody>")?;
    for row in table.rows.iter().take(MAX_LINES) {
        write!(f, "<tr{row_style}>")?;
        for entry in row {
            let layout = match entry {
                _ if entry.is_number() => "right;white-space:nowrap",
                Entry::Share(_) => "left;white-space:nowrap",
                _ => "left;white-space:pre-wrap",
            };
            write!(f, "<td style='{cell};text-align:{layout}'>")?;
            self::entry(f, entry)?;
            f.write_str("</td>")?;
        }
        f.write_str("</tr>")?;
    }
    f.write_str("</tbody></table>")?;
    match table.rows.len().saturating_sub(MAX_LINES) {
        0 => Ok(()),
        rest => f.write_str(&colored(GREY, &format!("... {rest} more rows"))),
    }
}

fn entry(f: &mut Formatter<'_>, entry: &Entry) -> fmt::Result {
    match entry {
        Entry::Text(text) | Entry::Number(text) => f.write_str(&escape(text)),
        // A long line wraps, or it would push the notes off the page.
        Entry::Source(code) => write!(f, "<pre style='{CODE};white-space:pre-wrap'>{}</pre>", python(code)),
        Entry::Share(share) => {
            write!(f, "<span style='display:inline-block;width:3.8em;text-align:right'>{:.1}%</span> ", share * 100.0)?;
            bar(f, *share, 100.0)
        }
        Entry::Toned(tone, entry) => {
            write!(f, "<span style='{}'>", tone.css())?;
            self::entry(f, entry)?;
            f.write_str("</span>")
        }
        Entry::Lines(entries) => entries.iter().enumerate().try_for_each(|(index, entry)| {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            self::entry(f, entry)
        }),
    }
}
