//! The lines of a dump, each marked with how it differs from the previous dump.

use std::borrow::Cow;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::Dump;

const CONTEXT_LINES: usize = 3;
/// After this long the diff settles for a correct answer that is not the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The line is no part of a diff.
    Whole,
    /// The `@@` line that opens a hunk.
    Hunk,
    Kept,
    Added,
    Removed,
}

impl Change {
    pub(crate) fn sign(self) -> &'static str {
        match self {
            Change::Whole | Change::Hunk => "",
            Change::Kept => " ",
            Change::Added => "+",
            Change::Removed => "-",
        }
    }
}

impl Dump {
    /// The whole text, or a unified diff, which is empty if nothing changed.
    pub(crate) fn lines(&self) -> Vec<(Change, Cow<'_, str>)> {
        let Some(previous) = &self.previous else {
            return self.text.trim_end().lines().map(|line| (Change::Whole, line.into())).collect();
        };
        let old: Vec<_> = previous.trim_end().lines().collect();
        let new: Vec<_> = self.text.trim_end().lines().collect();
        let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
        let mut lines = Vec::new();
        for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            lines.push((Change::Hunk, hunk.header().to_string().into()));
            for op in hunk.ops() {
                lines.extend(op.iter_changes(&old, &new).map(|change| match change.tag() {
                    ChangeTag::Equal => (Change::Kept, change.value().into()),
                    ChangeTag::Insert => (Change::Added, change.value().into()),
                    ChangeTag::Delete => (Change::Removed, change.value().into()),
                }));
            }
        }
        lines
    }
}
