//! Lists lines of the user's code with a command's notes beside them.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use jitpad_ir::{Diagnostic, SourceMap};
use jitpad_jit::{Line, line_of, source_line};
use jitpad_output::{Entry, Table, Tone};

/// The most lines without notes that are shown between two lines that have some.
const MAX_GAP_LINES: u32 = 12;

/// A listing with each diagnostic's message beside its line. Those without a line are left out.
pub fn reasons(column: &str, reasons: Vec<Diagnostic>, sources: &SourceMap) -> Table {
    let mut lines = BTreeMap::<Line, IndexSet<String>>::new();
    for reason in reasons {
        if let Some(&span) = reason.trace.first() {
            lines.entry(line_of(span, sources)).or_default().insert(reason.message);
        }
    }
    let entry = |(line, reasons): (Line, IndexSet<String>)| {
        (line, vec![Entry::from(Vec::from_iter(reasons).join("; ")).toned(Tone::Warning)])
    };
    annotated("", &[column], lines.into_iter().map(entry).collect(), sources)
}

/// A listing with an entry for each of `columns` beside each line of `notes`.
pub fn annotated(title: &str, columns: &[&str], mut notes: BTreeMap<Line, Vec<Entry>>, sources: &SourceMap) -> Table {
    let noted: Vec<Line> = notes.keys().copied().collect();
    let runs: Vec<&[Line]> = noted.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= MAX_GAP_LINES + 1).collect();
    let mut rows = Vec::new();
    for run in runs {
        let (file, first) = run[0];
        let (_, last) = run[run.len() - 1];
        for number in first..=last {
            let line = source_line((file, number), sources);
            let place = if number == first { format!("{}:{number}", line.file) } else { number.to_string() };
            let source = Entry::Source(line.text.trim_end().replace('\t', "    "));
            let entries = notes.remove(&(file, number)).unwrap_or_else(|| vec!["".into(); columns.len()]);
            rows.push([Entry::Number(place).toned(Tone::Quiet), source].into_iter().chain(entries).collect());
        }
    }
    super::call::table(title, &[&["line", "source"], columns].concat(), rows)
}
