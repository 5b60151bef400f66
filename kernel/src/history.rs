//! The history of cells, for `history_request`. It is not saved, so there is only ever one session to query.

use std::collections::HashSet;

use jitpad_session::output::truncate;
use jupyter_protocol::{ExecutionCount, HistoryEntry};
use serde::Deserialize;
use wildmatch::WildMatch;

/// This session's number. A query may also call it 0.
const SESSION: usize = 1;
/// Values are truncated to this many characters.
const MAX_VALUE_CHARACTERS: usize = 1000;

#[derive(Default)]
pub struct History {
    /// Each cell's code and the text of its value.
    cells: Vec<(String, String)>,
}

#[derive(Deserialize)]
pub struct Query {
    #[serde(default)]
    output: bool,
    #[serde(flatten)]
    access: Access,
}

#[derive(Deserialize)]
#[serde(tag = "hist_access_type", rename_all = "lowercase")]
enum Access {
    Range { session: Option<isize>, start: Option<usize>, stop: Option<usize> },
    Tail { n: Option<usize> },
    Search { pattern: Option<String>, unique: Option<bool>, n: Option<usize> },
}

impl History {
    /// The execution count of the latest cell.
    pub fn count(&self) -> ExecutionCount {
        ExecutionCount(self.cells.len())
    }

    pub fn push(&mut self, code: &str) {
        self.cells.push((code.into(), String::new()));
    }

    pub fn set_latest_value(&mut self, text: &str) {
        if let Some((_, value)) = self.cells.last_mut() {
            *value = truncate(text, MAX_VALUE_CHARACTERS).into();
        }
    }

    pub fn find(&self, query: &Query) -> Vec<HistoryEntry> {
        let newest_first = self.cells.iter().enumerate().map(|(index, cell)| (index + 1, cell)).rev();
        let found: Vec<_> = match &query.access {
            Access::Range { session, start, stop } => {
                let is_ours = [0, SESSION as isize].contains(&session.unwrap_or(0));
                let range = start.unwrap_or(0)..stop.filter(|&stop| stop > 0).unwrap_or(usize::MAX);
                newest_first.filter(|(number, _)| is_ours && range.contains(number)).collect()
            }
            Access::Tail { n } => newest_first.take(n.unwrap_or(usize::MAX)).collect(),
            Access::Search { pattern, unique, n } => {
                let pattern = WildMatch::new(pattern.as_deref().unwrap_or("*"));
                let mut seen = HashSet::new();
                newest_first
                    .filter(|(_, (code, _))| pattern.matches(code) && (*unique != Some(true) || seen.insert(code)))
                    .take(n.unwrap_or(usize::MAX))
                    .collect()
            }
        };
        let entry = |(number, cell): (usize, &(String, String))| match query.output {
            true => HistoryEntry::InputOutput(SESSION, number, cell.clone()),
            false => HistoryEntry::Input(SESSION, number, cell.0.clone()),
        };
        found.into_iter().rev().map(entry).collect()
    }
}
