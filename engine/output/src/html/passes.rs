//! The pass viewer: a row for each pass that changed something, which expands to its diff or to the passes within it.

use std::fmt::{self, Formatter};
use std::time::Duration;

use html_escape::encode_text as escape;
use unicode_width::UnicodeWidthStr;

use super::dump;
use super::style::{GREY, MONOSPACE, TRACK, bar, colored};
use crate::{PassRun, Passes, format_duration, truncate};

/// Rows are aligned as monospace text, since a table row cannot be a `<details>`.
const ROW: &str = "white-space:pre;padding:1px 0";
const EXPANDABLE: &str = "cursor:pointer;list-style-position:outside";
const MAX_BAR_PIXELS: f64 = 160.0;
const MAX_DETAIL_COLUMNS: usize = 24;

pub(super) fn write(f: &mut Formatter<'_>, passes: &Passes) -> fmt::Result {
    let total = format_duration(passes.total());
    write!(f, "<div style='margin:4px 0'><b>{}</b> {}</div>", escape(&passes.signature), colored(GREY, &total))?;
    write!(f, "<div style='padding-left:18px;font-family:{MONOSPACE};font-size:12px;line-height:1.5'>")?;
    Rows::new(passes, &passes.runs, "stage", |run| &run.stage).write(f)?;
    f.write_str("</div>")
}

/// The rows of a function's passes, or of those within one phase.
struct Rows<'a> {
    passes: &'a Passes,
    runs: &'a [PassRun],
    /// The heading and the contents of the second column.
    detail: (&'static str, fn(&PassRun) -> &str),
    /// The widths of the first two columns.
    widths: [usize; 2],
    slowest: Duration,
}

impl<'a> Rows<'a> {
    fn new(passes: &'a Passes, runs: &'a [PassRun], heading: &'static str, detail: fn(&PassRun) -> &str) -> Rows<'a> {
        let names = runs.iter().map(|run| run.name.width()).fold("pass".len(), usize::max);
        let details = runs.iter().map(|run| detail(run).width()).fold(8, usize::max).min(MAX_DETAIL_COLUMNS);
        let slowest = runs.iter().map(|run| run.time).fold(Duration::from_nanos(1), Duration::max);
        Rows { passes, runs, detail: (heading, detail), widths: [names, details], slowest }
    }

    fn write(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (changed, unchanged): (Vec<_>, Vec<_>) = self.runs.iter().partition(|run| run.changed);
        let [names, details] = self.widths;
        let detail = self.detail.0;
        let heading =
            format!("{:names$}  {detail:details$} {:^15} {:>9} {:>6}", "pass", "instructions", "time", "share");
        write!(f, "<div style='{ROW};color:{GREY};border-bottom:1px solid {GREY}'>{heading}</div>")?;
        for run in &changed {
            self.row(f, run)?;
        }
        if !unchanged.is_empty() {
            let count = unchanged.len();
            let time = format_duration(unchanged.iter().map(|run| run.time).sum());
            let summary = format!("{count} pass{} changed nothing, in {time}", if count == 1 { "" } else { "es" });
            write!(f, "<details style='color:{GREY}'><summary style='{ROW};{EXPANDABLE}'>{summary}</summary>")?;
            for run in &unchanged {
                self.row(f, run)?;
            }
            f.write_str("</details>")?;
        }
        Ok(())
    }

    fn row(&self, f: &mut Formatter<'_>, run: &PassRun) -> fmt::Result {
        let [names, details] = self.widths;
        let [before, after] = [run.sizes.0, run.sizes.1].map(|size| size.map_or(String::new(), |it| it.to_string()));
        let arrow = if before.is_empty() && after.is_empty() { ' ' } else { '→' };
        let detail = format!("{:details$}", truncate(self.detail.1(run), details));
        let row = fmt::from_fn(|f| {
            // nbconvert collapses spaces that stand alone between two tags.
            write!(f, "<b>{}{:2$}  </b>", escape(&run.name), "", names - run.name.width())?;
            write!(f, "{} {before:>6} {arrow} {after:6}", colored(GREY, &detail))?;
            write!(f, " {:>9} {:5.1}% ", format_duration(run.time), self.passes.share(run.time) * 100.0)?;
            bar(
                f,
                run.time.div_duration_f64(self.slowest),
                if run.subject.is_empty() { MAX_BAR_PIXELS } else { MAX_BAR_PIXELS / 3.0 },
            )
        });
        if !run.parts.is_empty() {
            write!(f, "<details open><summary style='{ROW};{EXPANDABLE}'>{row}</summary>")?;
            write!(f, "<div style='margin:2px 0 6px;padding-left:20px;border-left:2px solid {TRACK}'>")?;
            Rows::new(self.passes, &run.parts, "on", |run| &run.subject).write(f)?;
            return f.write_str("</div></details>");
        }
        let Some((diff, lines)) = run.diff.as_ref().map(|diff| (diff, diff.lines())).filter(|it| !it.1.is_empty())
        else {
            return write!(f, "<div style='{ROW}'>{row}</div>");
        };
        write!(
            f,
            "<details><summary style='{ROW};{EXPANDABLE}'>{row}  {}</summary>",
            dump::size_summary(diff, &lines)
        )?;
        dump::body(f, &lines)?;
        f.write_str("</details>")
    }
}
