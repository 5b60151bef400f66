//! Pairwise sums of the floats that a kernel computes, rounded exactly as NumPy's are.
//!
//! The tree of additions depends only on the number of terms. So the terms are computed one small subtree at a time and
//! never stored whole, and threads that take a subtree each get the same sum as a single thread.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Add, Range};
use std::sync::OnceLock;

use super::elementwise::ElementwiseLoop;
use crate::binding::routines;
use crate::parallel::prange::FunctionSlot;
use crate::{Context, Result};

routines! {
    safe []
    unsafe [sweep_sum(context, kernel, table, scalars, weight, request)]
}

/// The most floats that are computed and held at once.
const CAPACITY: usize = 1024;
/// Up to this many floats are added without halving, in [`LANES`] interleaved sums.
const BLOCK: usize = 128;
const LANES: usize = 8;
/// A sum of up to this many bytes of terms skips the check for free memory, which would take a noticeable share of its
/// time.
const MAX_UNCHECKED_BYTES: usize = 1 << 30;

/// The parameters of a summation, as compiled code lays them out.
#[derive(Clone, Copy)]
#[repr(C)]
struct SumRequest {
    /// The number of terms in each sum.
    run: usize,
    /// The address of the array of sums, or zero if there is none. The final sum is also stored at `last`.
    totals: usize,
    last: usize,
    /// The number of floats in a term: 1, or 2 if it is complex.
    parts: usize,
    /// Whether the kernel only copies its one array.
    is_copy: bool,
}

trait Float: Copy + Add<Output = Self> + From<f32> + Send + Sync {}

impl Float for f32 {}
impl Float for f64 {}

/// The real and imaginary parts of a sum.
type Sum<F> = [F; 2];

fn halves(floats: Range<usize>) -> [Range<usize>; 2] {
    let middle = floats.start + floats.len() / 2 / LANES * LANES;
    [floats.start..middle, middle..floats.end]
}

fn add<F: Float>(x: Sum<F>, y: Sum<F>) -> Sum<F> {
    [x[0] + y[0], x[1] + y[1]]
}

/// Halves a range of floats until at most `most` are left, and adds up the sums that `leaf` returns for those ranges.
fn tree<F: Float>(
    floats: Range<usize>,
    most: usize,
    leaf: &mut impl FnMut(Range<usize>) -> Result<Sum<F>>,
) -> Result<Sum<F>> {
    if floats.len() <= most {
        return leaf(floats);
    }
    let [left, right] = halves(floats);
    Ok(add(tree(left, most, leaf)?, tree(right, most, leaf)?))
}

fn pairwise<F: Float>(terms: &[F], parts: usize) -> Sum<F> {
    if terms.len() > BLOCK {
        let [left, right] = halves(0..terms.len());
        return add(pairwise(&terms[left], parts), pairwise(&terms[right], parts));
    }
    let (rows, rest) = terms.as_chunks::<LANES>();
    let zero = F::from(-0.0);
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

/// A summation in progress. Its ranges count floats, so a complex term counts twice.
struct Summation<'k, F> {
    elementwise: ElementwiseLoop<'k>,
    request: SumRequest,
    /// The number of floats in all the terms.
    floats: usize,
    float: PhantomData<F>,
}

impl<'k, F: Float> Summation<'k, F> {
    /// # Safety
    /// The loop can be run, its terms consist of `request.parts` floats of type `F`, and the request's addresses have
    /// room for the sums.
    unsafe fn new(elementwise: ElementwiseLoop<'k>, request: SumRequest) -> Self {
        Summation { floats: elementwise.count() * request.parts, elementwise, request, float: PhantomData }
    }

    /// Computes a range of at most [`CAPACITY`] floats, and passes them to `read`.
    fn with_terms<T>(
        &self,
        context: &mut Context<'_>,
        floats: Range<usize>,
        read: impl FnOnce(&[F]) -> T,
    ) -> Result<T> {
        assert!(floats.len() <= CAPACITY && floats.end <= self.floats);
        let mut memory = MaybeUninit::<[F; CAPACITY]>::uninit();
        let buffer = memory.as_mut_ptr().expose_provenance();
        let shift = self.request.parts / 2;
        // SAFETY: either the array holds these floats, or the buffer has room for them and the kernel fills it.
        unsafe {
            let start = match self.elementwise.dense_source().filter(|_| self.request.is_copy) {
                Some(source) => context.check_interrupt().map(|()| source + floats.start * size_of::<F>())?,
                None => self
                    .elementwise
                    .run(context, floats.start >> shift..floats.end >> shift, Some(buffer))
                    .map(|()| buffer)?,
            };
            Ok(read(std::slice::from_raw_parts(std::ptr::with_exposed_provenance(start), floats.len())))
        }
    }

    fn serially(&self, context: &mut Context<'_>, floats: Range<usize>) -> Result<Sum<F>> {
        tree(floats, CAPACITY, &mut |leaf| self.with_terms(context, leaf, |terms| pairwise(terms, self.request.parts)))
    }

    fn in_parallel(&self, context: &mut Context<'_>, floats: Range<usize>, tasks: usize) -> Result<Sum<F>> {
        let most = (floats.len() / tasks).max(CAPACITY);
        let mut subtrees = Vec::new();
        tree(floats.clone(), most, &mut |subtree| {
            subtrees.push((subtree, OnceLock::new()));
            Ok([F::from(0.0); 2])
        })?;
        context.share(subtrees.len(), |context, task| {
            let (subtree, sum) = &subtrees[task];
            self.serially(context, subtree.clone()).map(|found| _ = sum.set(found))
        })?;
        let mut sums = subtrees.into_iter().flat_map(|(_, sum)| sum.into_inner());
        tree(floats, most, &mut |_| Ok(sums.next().expect("each subtree has been summed")))
    }

    /// Stores the sum of one run of terms.
    ///
    /// # Safety
    /// `run` is in range, and no other thread stores the same run.
    unsafe fn deliver(&self, run: usize, is_last: bool, sum: Sum<F>) {
        let SumRequest { totals, last, parts, .. } = self.request;
        let sum = add([F::from(0.0); 2], sum);
        let places = [(totals != 0).then(|| totals + run * parts * size_of::<F>()), is_last.then_some(last)];
        for place in places.into_iter().flatten() {
            // SAFETY: there is room for a sum of each run, which one thread writes.
            unsafe { std::ptr::with_exposed_provenance_mut::<F>(place).copy_from(sum.as_ptr(), parts) };
        }
    }

    fn all(&self, context: &mut Context<'_>) -> Result<()> {
        let count = self.elementwise.count();
        let SumRequest { run, parts, .. } = self.request;
        let tasks = self.elementwise.tasks(count);
        let length = run * parts;
        if count == 0 {
            return Ok(());
        }
        if count == run {
            let sum =
                if tasks > 1 { self.in_parallel(context, 0..length, tasks) } else { self.serially(context, 0..length) };
            // SAFETY: this is the only run.
            return sum.map(|sum| unsafe { self.deliver(0, true, sum) });
        }
        let runs = count / run;
        let each = (count / run).div_ceil(tasks);
        context.share(runs.div_ceil(each), |context, task| {
            let mine = task * each..runs.min((task + 1) * each);
            let at_once = (CAPACITY / length).max(1);
            mine.clone().step_by(at_once).try_for_each(|first| {
                let floats = first * length..mine.end.min(first + at_once) * length;
                // SAFETY: each task stores only its own runs.
                let deliver = |run: usize, sum| unsafe { self.deliver(run, run + 1 == runs, sum) };
                if length > CAPACITY {
                    return self.serially(context, floats).map(|sum| deliver(first, sum));
                }
                self.with_terms(context, floats, |terms| {
                    for (terms, run) in terms.chunks(length).zip(first..) {
                        deliver(run, pairwise(terms, parts));
                    }
                })
            })
        })
    }
}

/// # Safety
/// The arguments are what the `expand` pass writes for this kernel, and `request` points to a [`SumRequest`].
unsafe fn sweep_sum(
    context: &mut Context<'_>,
    kernel: FunctionSlot<'_>,
    table: *mut u8,
    scalars: *mut u8,
    weight: i64,
    request: *mut u8,
) -> Result<()> {
    // SAFETY: guaranteed by the caller.
    let elementwise = unsafe { ElementwiseLoop::read(kernel, table, scalars, weight) };
    // SAFETY: guaranteed by the caller.
    let request = unsafe { request.cast::<SumRequest>().read() };
    // NumPy would store all the terms, and raise `MemoryError` if they did not fit. Without this check, such a sum
    // would run for hours instead.
    let bytes = elementwise.count().saturating_mul(elementwise.item_size());
    if !request.is_copy && bytes > MAX_UNCHECKED_BYTES {
        crate::memory::require(bytes)?;
    }
    match elementwise.item_size() / request.parts {
        // SAFETY: guaranteed by the caller, and the floats have this size.
        4 => unsafe { Summation::<f32>::new(elementwise, request) }.all(context),
        // SAFETY: as above.
        _ => unsafe { Summation::<f64>::new(elementwise, request) }.all(context),
    }
}
