//! Which lanes of a warp run next.

use crate::lanes::Lanes;
use crate::program::Pc;

/// Lanes that have the same program counter.
#[derive(Clone, Copy, Hash)]
pub struct Path {
    pub pc: Pc,
    pub lanes: Lanes,
}

/// The runnable lanes of a warp.
///
/// The lowest program counter runs first, which makes lanes reconverge. By itself that would let lanes that spin on a
/// lock starve its holder, so lanes that use up a time slice are preempted until all the others have had one.
#[derive(Default, Hash)]
pub struct Paths {
    /// Sorted by descending program counter, with no duplicates.
    paths: Vec<Path>,
    preempted: Lanes,
}

impl Paths {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn add(&mut self, pc: Pc, lanes: Lanes) {
        match self.paths.binary_search_by(|path| pc.cmp(&path.pc)) {
            Ok(index) => self.paths[index].lanes |= lanes,
            Err(index) => self.paths.insert(index, Path { pc, lanes }),
        }
    }

    pub fn preempt(&mut self, lanes: Lanes) {
        self.preempted |= lanes;
    }

    /// Removes the path to run next. Also returns the program counter of the following path, at which this one must
    /// yield.
    pub fn take_next(&mut self) -> Option<(Path, Pc)> {
        if self.lowest_eligible().is_none() {
            self.preempted = Lanes::NONE;
        }
        let path = self.paths.remove(self.lowest_eligible()?);
        Some((path, self.lowest_eligible().map_or(Pc::MAX, |index| self.paths[index].pc)))
    }

    fn lowest_eligible(&self) -> Option<usize> {
        self.paths.iter().rposition(|path| !(path.lanes - self.preempted).is_empty())
    }
}
