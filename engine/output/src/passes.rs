//! What each pass did to a function, and what it cost.

use std::time::Duration;

use crate::{Dump, Entry, Table};

#[derive(Clone, Debug, PartialEq)]
pub struct Passes {
    /// The function's signature, such as `dot(float64[::1], float64[::1])`.
    pub signature: String,
    pub runs: Vec<PassRun>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PassRun {
    pub name: String,
    /// The stage of the code after the pass.
    pub stage: String,
    pub changed: bool,
    /// The instruction counts before and after the pass, where they are known.
    pub sizes: (Option<usize>, Option<usize>),
    pub time: Duration,
    /// The pass's diff, if diffs were requested.
    pub diff: Option<Dump>,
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
        let count = |size: Option<usize>| Entry::Number(size.map_or(String::new(), |size| size.to_string()));
        let row = |run: &PassRun| {
            let words = [&*run.name, &run.stage, if run.changed { "yes" } else { "no" }].map(Entry::from);
            let time = [Entry::Number(format_duration(run.time)), Entry::Share(self.share(run.time))];
            words.into_iter().chain([count(run.sizes.0), count(run.sizes.1)]).chain(time).collect()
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
