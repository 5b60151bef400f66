//! Pairwise sums of floats that arrive a few at a time, rounded exactly as NumPy's are.
//!
//! The tree of additions depends on the number of terms alone. So a summation asks for the terms of one small subtree
//! after another, and an expression can be summed without ever being stored whole.

use std::mem::{MaybeUninit, offset_of};
use std::ops::Add;

use crate::routine::routines;

routines![sum_begin, sum_add];

/// The floats that are held at once.
const CAPACITY: usize = 512;
/// Up to this many floats are added without halving, in [`LANES`] interleaved sums.
const BLOCK: usize = 128;
const LANES: usize = 8;

/// Lives on the stack of compiled code, which stores terms at its start. All counts are of floats, so a complex term
/// counts twice.
#[repr(C)]
pub struct Summation {
    terms: MaybeUninit<[f64; CAPACITY]>,
    /// The latest sum, in the terms' own type.
    total: [f64; 2],
    /// Where the next sum goes, or null.
    totals: *mut u8,
    /// The subtrees around the present one: the size of each one's right half, and its left half's sum once known.
    open: [MaybeUninit<(usize, Option<[f64; 2]>)>; 56],
    depth: usize,
    wanted: usize,
    left: usize,
    run: usize,
    parts: usize,
    is_single: bool,
}

trait Float: Copy + Add<Output = Self> + Into<f64> {
    /// Exact, for a value that came from this type.
    fn narrow(x: f64) -> Self;
}

impl Float for f32 {
    fn narrow(x: f64) -> f32 {
        x as f32
    }
}

impl Float for f64 {
    fn narrow(x: f64) -> f64 {
        x
    }
}

fn left_half(count: usize) -> usize {
    count / 2 / LANES * LANES
}

fn add<F: Float>(x: [F; 2], y: [F; 2]) -> [F; 2] {
    [x[0] + y[0], x[1] + y[1]]
}

/// The real and imaginary parts of the sum of terms that have `parts` floats each.
fn pairwise<F: Float>(terms: &[F], parts: usize) -> [F; 2] {
    if terms.len() > BLOCK {
        let (left, right) = terms.split_at(left_half(terms.len()));
        return add(pairwise(left, parts), pairwise(right, parts));
    }
    let (rows, rest) = terms.as_chunks::<LANES>();
    let zero = F::narrow(-0.0);
    let mut sum = match rows.iter().copied().reduce(|sums, row| std::array::from_fn(|lane| sums[lane] + row[lane])) {
        None => [zero; 2],
        Some([a, b, c, d, e, f, g, h]) if parts == 1 => [((a + b) + (c + d)) + ((e + f) + (g + h)), zero],
        Some([a, b, c, d, e, f, g, h]) => [(a + c) + (e + g), (b + d) + (f + h)],
    };
    for (index, &term) in rest.iter().enumerate() {
        let part = &mut sum[index & (parts - 1)];
        *part = *part + term;
    }
    sum
}

impl Summation {
    pub const SIZE: u32 = size_of::<Summation>() as u32;
    pub const TOTAL: u32 = offset_of!(Summation, total) as u32;

    /// Asks for the leftmost subtree that fits, of a tree of `count` floats.
    fn descend(&mut self, mut count: usize) {
        while count > CAPACITY {
            self.open[self.depth].write((count - left_half(count), None));
            (self.depth, count) = (self.depth + 1, left_half(count));
        }
        self.wanted = count;
    }

    fn start_run(&mut self) {
        match self.run {
            1..=CAPACITY => self.wanted = self.left.min(CAPACITY / self.run * self.run),
            run => self.descend(run),
        }
    }

    fn finish_run<F: Float>(&mut self, sum: [F; 2]) {
        let sum = add([F::narrow(0.0); 2], sum);
        // SAFETY: `total` has room for two of either type, and `totals` for a sum of each run.
        unsafe {
            self.total.as_mut_ptr().cast::<[F; 2]>().write(sum);
            if !self.totals.is_null() {
                self.totals.cast::<F>().copy_from(sum.as_ptr(), self.parts);
                self.totals = self.totals.add(self.parts * size_of::<F>());
            }
        }
    }

    fn sum_of<F: Float>(&self, start: usize, count: usize) -> [F; 2] {
        // SAFETY: compiled code has stored the wanted terms, as floats no larger than `terms` has room for.
        let terms = unsafe { std::slice::from_raw_parts(self.terms.as_ptr().cast::<F>(), self.wanted) };
        pairwise(&terms[start..][..count], self.parts)
    }

    fn add_terms<F: Float>(&mut self) {
        self.left -= self.wanted;
        if self.run <= CAPACITY {
            (0..self.wanted).step_by(self.run).for_each(|start| self.finish_run(self.sum_of::<F>(start, self.run)));
            return self.start_run();
        }
        let mut sum = self.sum_of::<F>(0, self.wanted);
        while self.depth > 0 {
            // SAFETY: `descend` wrote the entries below `depth`.
            let (right, left) = unsafe { self.open[self.depth - 1].assume_init_mut() };
            let Some(left) = left else {
                *left = Some(sum.map(F::into));
                let right = *right;
                return self.descend(right);
            };
            (sum, self.depth) = (add(left.map(F::narrow), sum), self.depth - 1);
        }
        self.finish_run(sum);
        self.start_run();
    }
}

/// Starts on `count` terms, of which each `run` make a sum. Returns how many to store before [`sum_add`].
fn sum_begin(state: *mut u8, count: i64, run: i64, totals: *mut u8, parts: i64, is_single: bool) -> i64 {
    let (state, parts) = (state.cast::<Summation>(), parts as usize);
    // SAFETY: the `expand` pass reserves `Summation::SIZE` aligned bytes. The other fields may stay unset.
    let summation = unsafe {
        (&raw mut (*state).total).write([0.0; 2]);
        (&raw mut (*state).totals).write(totals);
        (&raw mut (*state).wanted).write(0);
        (&raw mut (*state).depth).write(0);
        (&raw mut (*state).left).write(count as usize * parts);
        (&raw mut (*state).run).write(run as usize * parts);
        (&raw mut (*state).parts).write(parts);
        (&raw mut (*state).is_single).write(is_single);
        &mut *state
    };
    summation.start_run();
    (summation.wanted / parts) as i64
}

/// Adds the stored terms. Returns how many to store next.
fn sum_add(state: *mut u8) -> i64 {
    // SAFETY: `sum_begin` has set it up.
    let summation = unsafe { &mut *state.cast::<Summation>() };
    if summation.is_single {
        summation.add_terms::<f32>()
    } else {
        summation.add_terms::<f64>()
    }
    (summation.wanted / summation.parts) as i64
}
