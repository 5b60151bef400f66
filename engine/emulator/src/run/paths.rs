//! Which lanes of a warp run next.

use crate::lanes::Lanes;
use crate::program::Pc;

/// Lanes that have the same program counter.
#[derive(Clone, Copy)]
pub struct Path {
    pub pc: Pc,
    pub lanes: Lanes,
}

/// The runnable lanes of a warp.
///
/// The lowest address runs first, which brings lanes together again. On its own that would let lanes that spin on a
/// lock starve the lane that holds it, so lanes that have used up a turn rest until all the others have had one.
#[derive(Default)]
pub struct Paths {
    /// In descending order of address, with no address twice.
    paths: Vec<Path>,
    resting: Lanes,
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

    pub fn rest(&mut self, lanes: Lanes) {
        self.resting |= lanes;
    }

    /// Removes the path to run, and gives the address from which another should run instead.
    pub fn take_next(&mut self) -> Option<(Path, Pc)> {
        if self.lowest_awake().is_none() {
            self.resting = Lanes::NONE;
        }
        let path = self.paths.remove(self.lowest_awake()?);
        Some((path, self.lowest_awake().map_or(Pc::MAX, |index| self.paths[index].pc)))
    }

    fn lowest_awake(&self) -> Option<usize> {
        self.paths.iter().rposition(|path| !(path.lanes - self.resting).is_empty())
    }
}
