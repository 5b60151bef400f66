//! Renders highlighted IR, with the source line beside each group of instructions.

use std::fmt::{self, Formatter};

use html_escape::encode_text as escape;
use unicode_width::UnicodeWidthStr;

use super::style::{
    CODE, GREEN, GREEN_BACKGROUND, GREY, GREY_BACKGROUND, MAX_LINES, RED, RED_BACKGROUND, colored, highlighted, python,
};
use crate::diff::{Change, Line, groups};
use crate::{Dump, truncate};

/// A dump with more lines than this starts out folded.
const MAX_UNFOLDED_LINES: usize = 60;
/// How much of a source line is shown.
const MAX_SOURCE_COLUMNS: usize = 44;
/// Background colours for source lines. Each line always gets the same one, so that its groups are easy to find. Red
/// and green are reserved for diffs.
const SOURCE_COLORS: [&str; 4] = ["53,128,220", "230,160,20", "167,92,216", "20,175,200"];

pub(super) fn write(f: &mut Formatter<'_>, dump: &Dump) -> fmt::Result {
    let lines = dump.lines();
    let heading = format!("<b>{}</b>: {}", escape(&dump.heading), escape(&dump.signature));
    if lines.is_empty() {
        return write!(f, "<div style='color:{GREY}'>{heading} unchanged</div>");
    }
    let (open, note) = match dump.is_unchanged {
        true => ("", colored(GREY, "unchanged")),
        false => (if lines.len() <= MAX_UNFOLDED_LINES { " open" } else { "" }, size_summary(dump, &lines)),
    };
    write!(f, "<details{open}><summary style='cursor:pointer'>{heading} {note}</summary>")?;
    body(f, &lines)?;
    f.write_str("</details>")
}

/// Summarises a dump as its line count or, for a diff, the lines added and removed.
pub(super) fn size_summary(dump: &Dump, lines: &[Line<'_>]) -> String {
    let count = |wanted| lines.iter().filter(|line| line.change == wanted).count();
    if dump.previous.is_none() {
        return colored(GREY, &format!("{} lines", lines.len()));
    }
    let added = format!("+{}", count(Change::Added));
    let removed = format!("−{}", count(Change::Removed));
    format!("{} {}", colored(GREEN, &added), colored(RED, &removed))
}

/// Writes the source and the IR as two blocks with equal line heights, so that either can be copied alone.
pub(super) fn body(f: &mut Formatter<'_>, lines: &[Line<'_>]) -> fmt::Result {
    let shown = &lines[..lines.len().min(MAX_LINES)];
    write!(f, "<div style='margin:4px 0 8px;overflow:hidden;background-color:{GREY_BACKGROUND}'>")?;
    if shown.iter().any(|line| line.origin.is_some()) {
        write!(f, "<pre style='{CODE};float:left;max-width:42%;overflow:hidden'>")?;
        sources(f, shown)?;
        f.write_str("</pre>")?;
    }
    write!(f, "<pre style='{CODE};overflow-x:auto'><span style='display:inline-block;min-width:100%'>")?;
    for run in shown.chunk_by(|a, b| a.change == b.change) {
        let change = run[0].change;
        match change {
            Change::Added => write!(f, "<span style='display:block;background-color:{GREEN_BACKGROUND}'>")?,
            Change::Removed => write!(f, "<span style='display:block;background-color:{RED_BACKGROUND}'>")?,
            Change::Hunk => write!(f, "<span style='color:{GREY}'>")?,
            Change::Whole | Change::Kept => f.write_str("<span>")?,
        }
        for line in run {
            match change {
                Change::Hunk => writeln!(f, " {}", line.text)?,
                _ => writeln!(f, " {}{}", change.sign(), highlighted(&line.text, "span", "color"))?,
            }
        }
        f.write_str("</span>")?;
    }
    if lines.len() > shown.len() {
        writeln!(f, "{}", colored(GREY, &format!(" ... {} more lines", lines.len() - shown.len())))?;
    }
    f.write_str("</span></pre></div>")
}

fn sources(f: &mut Formatter<'_>, lines: &[Line<'_>]) -> fmt::Result {
    let digits = lines.iter().filter_map(|line| Some(line.origin?.number.to_string().width())).max().unwrap_or(0);
    for (origin, length) in groups(lines) {
        let height = "\n".repeat(length);
        let Some(origin) = origin else {
            // The `<span>` keeps the HTML parser from dropping a line break at the start of the `<pre>`.
            write!(f, "<span style='display:block'>{height}</span>")?;
            continue;
        };
        let band = SOURCE_COLORS[origin.number as usize % SOURCE_COLORS.len()];
        let place = html_escape::encode_single_quoted_attribute(&origin.file);
        write!(f, "<span title='{place}:{}' style='display:block;background-color:rgba({band},0.13);", origin.number)?;
        write!(f, "border-right:3px solid rgb({band})'>{}", colored(GREY, &format!(" {:digits$} ", origin.number)))?;
        write!(f, "{} {height}</span>", python(&truncate(origin.text.trim(), MAX_SOURCE_COLUMNS)))?;
    }
    Ok(())
}
