//! The pass viewer: a row for each pass that changed something, which expands to its diff if it has one.

use std::fmt::{self, Formatter};
use std::time::Duration;

use html_escape::encode_text as escape;
use unicode_width::UnicodeWidthStr;

use super::dump;
use super::style::{GREY, MONOSPACE, bar, colored};
use crate::{PassRun, Passes, format_duration};

/// Rows are aligned as monospace text, since a table row cannot be a `<details>`.
const ROW: &str = "white-space:pre;padding:1px 0";
const EXPANDABLE: &str = "cursor:pointer;list-style-position:outside";
const MAX_BAR_PIXELS: f64 = 160.0;

pub(super) fn write(f: &mut Formatter<'_>, passes: &Passes) -> fmt::Result {
    let total = format_duration(passes.total());
    write!(f, "<div style='margin:4px 0'><b>{}</b> {}</div>", escape(&passes.signature), colored(GREY, &total))?;
    write!(f, "<div style='padding-left:18px;font-family:{MONOSPACE};font-size:12px;line-height:1.5'>")?;
    let (changed, unchanged): (Vec<_>, Vec<_>) = passes.runs.iter().partition(|run| run.changed);
    let slowest = passes.runs.iter().map(|run| run.time).max().unwrap_or_default();
    let names = passes.runs.iter().map(|run| run.name.width()).max().unwrap_or(0).max("pass".len());
    let rows = Rows { passes, names, slowest: slowest.max(Duration::from_nanos(1)) };

    let heading = format!("{:names$}  {:8} {:^15} {:>9} {:>6}", "pass", "stage", "instructions", "time", "share");
    write!(f, "<div style='{ROW};color:{GREY};border-bottom:1px solid {GREY}'>{heading}</div>")?;
    for run in &changed {
        rows.write(f, run)?;
    }
    if !unchanged.is_empty() {
        let count = unchanged.len();
        let time = format_duration(unchanged.iter().map(|run| run.time).sum());
        let summary = format!("{count} pass{} changed nothing, in {time}", if count == 1 { "" } else { "es" });
        write!(f, "<details style='color:{GREY}'><summary style='{ROW};{EXPANDABLE}'>{summary}</summary>")?;
        for run in &unchanged {
            rows.write(f, run)?;
        }
        f.write_str("</details>")?;
    }
    f.write_str("</div>")
}

struct Rows<'a> {
    passes: &'a Passes,
    /// The width of the column of pass names.
    names: usize,
    slowest: Duration,
}

impl Rows<'_> {
    fn write(&self, f: &mut Formatter<'_>, run: &PassRun) -> fmt::Result {
        let [before, after] = [run.sizes.0, run.sizes.1].map(|size| size.map_or(String::new(), |it| it.to_string()));
        let arrow = if before.is_empty() && after.is_empty() { ' ' } else { '→' };
        let row = fmt::from_fn(|f| {
            // nbconvert collapses spaces that stand alone between two tags.
            write!(f, "<b>{}{:2$}  </b>", escape(&run.name), "", self.names - run.name.width())?;
            write!(f, "{} {before:>6} {arrow} {after:6}", colored(GREY, &format!("{:8}", run.stage)))?;
            write!(f, " {:>9} {:5.1}% ", format_duration(run.time), self.passes.share(run.time) * 100.0)?;
            bar(f, run.time.div_duration_f64(self.slowest), MAX_BAR_PIXELS)
        });
        let Some((diff, lines)) = run.diff.as_ref().map(|diff| (diff, diff.lines())).filter(|it| !it.1.is_empty())
        else {
            return write!(f, "<div style='{ROW}'>{row}</div>");
        };
        write!(
            f,
            "<details><summary style='{ROW};{EXPANDABLE}'>{row}  {}</summary>",
            dump::size_summary(diff, &lines)
        )?;
        dump::body(f, diff, &lines)?;
        f.write_str("</details>")
    }
}
