//! The lines of a dump, each marked with how it differs from the previous dump.

use std::borrow::Cow;
use std::time::Duration;

use similar::{DiffTag, TextDiff};

use crate::{Dump, SourceLine};

const CONTEXT_LINES: usize = 3;
/// After this long, the diff algorithm returns a correct diff that may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// The line belongs to a full listing, not to a diff.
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

pub(crate) struct Line<'a> {
    pub change: Change,
    pub text: Cow<'a, str>,
    pub origin: Option<&'a SourceLine>,
}

impl Dump {
    /// Returns the whole text or, if there is a previous dump, a unified diff. The diff is empty if nothing changed.
    pub(crate) fn lines(&self) -> Vec<Line<'_>> {
        let new: Vec<_> = self.text.trim_end().lines().collect();
        let Some(previous) = &self.previous else {
            return (0..new.len()).map(|index| line(Change::Whole, &new, &self.origins, index)).collect();
        };
        let old: Vec<_> = previous.trim_end().lines().collect();
        let compared = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| self.compared(line))));
        let [old_keys, new_keys] = compared.each_ref().map(|lines| Vec::from_iter(lines.iter().map(|line| &**line)));
        let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old_keys, &new_keys);
        let mut lines = Vec::new();
        for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
            lines.push(Line { change: Change::Hunk, text: hunk.header().to_string().into(), origin: None });
            for (tag, removed, added) in hunk.ops().iter().map(|op| op.as_tag_tuple()) {
                if tag != DiffTag::Equal {
                    lines.extend(removed.map(|index| line(Change::Removed, &old, &self.previous_origins, index)));
                }
                let change = if tag == DiffTag::Equal { Change::Kept } else { Change::Added };
                lines.extend(added.map(|index| line(change, &new, &self.origins, index)));
            }
        }
        lines
    }

    /// The part of a line that a diff compares. LLVM numbers its metadata (`!7`) and attribute groups (`#2`) anew each
    /// time that it prints, and lists a block's predecessors in no fixed order.
    fn compared<'a>(&self, line: &'a str) -> Cow<'a, str> {
        if self.stage != "llvm" {
            return line.into();
        }
        let mut pieces = line.split(" ; preds = ").next().unwrap_or_default().split_inclusive(['!', '#']);
        let first = pieces.next();
        first.into_iter().chain(pieces.map(|piece| piece.trim_start_matches(char::is_numeric))).collect()
    }
}

fn line<'a>(change: Change, texts: &[&'a str], origins: &'a [Option<SourceLine>], index: usize) -> Line<'a> {
    Line { change, text: texts[index].into(), origin: origins.get(index).and_then(Option::as_ref) }
}

/// Groups consecutive lines by their source line, and returns each group's origin and length. Jumps and labels have no
/// origin, and join the group that surrounds them.
pub(crate) fn groups<'a>(lines: &[Line<'a>]) -> Vec<(Option<&'a SourceLine>, usize)> {
    let mut groups: Vec<(Option<&SourceLine>, usize)> = Vec::new();
    for hunk in lines.chunk_by(|_, next| next.change != Change::Hunk) {
        let first = groups.len();
        for run in hunk.chunk_by(|a, b| a.origin == b.origin) {
            match &mut groups[first..] {
                [.., (origin, length), (None, gap)] if *origin == run[0].origin => {
                    *length += *gap + run.len();
                    groups.pop();
                }
                _ => groups.push((run[0].origin, run.len())),
            }
        }
    }
    groups
}
