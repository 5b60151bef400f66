//! Saves strided parts of arrays, so that the work of iterations that ran ahead of an error can be undone.

use smallvec::SmallVec;

/// Runs of bytes at regular distances.
pub(super) struct Lattice {
    first: usize,
    run: usize,
    /// The stride and the count of each axis, outermost first.
    axes: SmallVec<[(usize, usize); 4]>,
}

impl Lattice {
    pub fn new(first: usize, mut run: usize, axes: impl Iterator<Item = (usize, usize)>) -> Lattice {
        let mut axes: SmallVec<[_; 4]> = axes.collect();
        axes.sort_unstable_by(|a, b| b.cmp(a));
        while let Some(&(stride, count)) = axes.last().filter(|&&(stride, _)| stride <= run) {
            run += stride * (count - 1);
            axes.pop();
        }
        Lattice { first, run, axes }
    }

    fn runs(&self) -> usize {
        self.axes.iter().fold(1, |runs, &(_, count)| runs.saturating_mul(count))
    }

    pub fn bytes(&self) -> usize {
        self.runs().saturating_mul(self.run)
    }

    /// The cost of saving the bytes, in bytes of a contiguous copy. A run costs at least a cache line.
    pub fn cost(&self) -> usize {
        self.runs().saturating_mul(self.run.max(64))
    }

    fn starts(&self) -> impl Iterator<Item = *mut u8> {
        (0..self.runs()).map(|run| {
            let step = |(address, rest): (usize, usize), &(stride, count): &(usize, usize)| {
                (address + rest % count * stride, rest / count)
            };
            std::ptr::with_exposed_provenance_mut(self.axes.iter().rev().fold((self.first, run), step).0)
        })
    }

    /// Copies the bytes. Returns `None` if there is no memory for that.
    ///
    /// # Safety
    /// The bytes are allocated, and nothing writes to them meanwhile.
    pub unsafe fn save(self) -> Option<Saved> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.bytes()).ok()?;
        for start in self.starts() {
            // SAFETY: guaranteed by the caller.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start, self.run) });
        }
        Some(Saved { place: self, bytes })
    }
}

pub(super) struct Saved {
    place: Lattice,
    bytes: Vec<u8>,
}

impl Saved {
    /// # Safety
    /// The place is still allocated, and nothing else uses it meanwhile.
    pub unsafe fn restore(self) {
        for (start, run) in self.place.starts().zip(self.bytes.chunks(self.place.run)) {
            // SAFETY: guaranteed by the caller.
            unsafe { start.copy_from_nonoverlapping(run.as_ptr(), run.len()) };
        }
    }
}
