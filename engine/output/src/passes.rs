//! What each pass did to a function, and what it cost.

use std::time::Duration;

use crate::{Dump, Entry, Table};

#[derive(Clone, Debug, PartialEq)]
pub struct Passes {
    /// The function's signature, such as `dot(float64[::1], float64[::1])`.
    pub signature: String,
    pub runs: Vec<PassRun>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassRun {
    pub name: String,
    /// The stage of the code after the pass.
    pub stage: String,
    /// For a pass within a phase, what it ran on, such as one loop.
    pub subject: String,
    pub changed: bool,
    /// The instruction counts before and after the pass, where they are known.
    pub sizes: (Option<usize>, Option<usize>),
    pub time: Duration,
    /// The pass's diff, if diffs were requested.
    pub diff: Option<Dump>,
    /// The passes within a backend's phase, if it has been opened.
    pub parts: Vec<PassRun>,
}

impl PassRun {
    /// The entries that say whether the pass changed anything, the sizes before and after it, and its time.
    fn outcome(&self) -> [Entry; 4] {
        let count = |size: Option<usize>| Entry::Number(size.map_or(String::new(), |size| size.to_string()));
        let changed = if self.changed { "yes" } else { "no" };
        [changed.into(), count(self.sizes.0), count(self.sizes.1), Entry::Number(format_duration(self.time))]
    }

    /// Builds a table with a row for each of the parts.
    pub fn table(&self) -> Table {
        let row =
            |run: &PassRun| [&*run.name, &run.subject].map(Entry::from).into_iter().chain(run.outcome()).collect();
        Table {
            title: format!("{}: {}", self.name, format_duration(self.time)),
            columns: ["pass", "on", "changed", "before", "after", "time"].map(String::from).into(),
            rows: self.parts.iter().map(row).collect(),
        }
    }
}

impl Passes {
    pub fn total(&self) -> Duration {
        self.runs.iter().map(|run| run.time).sum()
    }

    pub(crate) fn share(&self, time: Duration) -> f64 {
        time.div_duration_f64(self.total().max(Duration::from_nanos(1)))
    }

    /// Builds a table with a row for each pass, without the diffs.
    pub fn table(&self) -> Table {
        let row = |run: &PassRun| {
            let words = [&*run.name, &run.stage].map(Entry::from);
            words.into_iter().chain(run.outcome()).chain([Entry::Share(self.share(run.time))]).collect()
        };
        Table {
            title: format!("{}: {}", self.signature, format_duration(self.total())),
            columns: ["pass", "stage", "changed", "before", "after", "time", "share"].map(String::from).into(),
            rows: self.runs.iter().map(row).collect(),
        }
    }
}

/// Formats a duration in s, ms or µs, whichever suits it.
pub fn format_duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.001.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}
