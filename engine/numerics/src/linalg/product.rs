//! The product of two matrices of floats or complex numbers, as tasks that the caller may give to threads.

use std::sync::atomic::{AtomicBool, Ordering};

use super::thin::Thin;
use super::tiled::Tiled;
use crate::{ElementKind, Matrix};

/// A plan for computing one matrix product.
pub struct Product<'a>(Method<'a>);

enum Method<'a> {
    Empty,
    Thin(Thin<'a>),
    Tiled(Tiled<'a>),
}

// SAFETY: only `run` touches the matrices' elements, and its callers keep the threads' writes apart.
unsafe impl Sync for Product<'_> {}

impl<'a> Product<'a> {
    /// Plans `product = left @ right` for up to `threads` threads. The three have one element type, and `product` holds
    /// zeros. Panics if the shapes do not match.
    #[inline]
    pub fn new(matrices: [Matrix<'a>; 3], threads: usize) -> Product<'a> {
        let [left, right, product] = &matrices;
        let (rows, inner) = left.shape();
        let (_, columns) = right.shape();
        assert!(right.shape().0 == inner && product.shape() == (rows, columns));
        let is_thin = rows == 1 || columns == 1 || rows * columns <= 16;
        Product(match product.kind() {
            _ if rows == 0 || columns == 0 => Method::Empty,
            ElementKind::Float if is_thin => Method::Thin(Thin::new(matrices, threads)),
            _ => Method::Tiled(Tiled::new(matrices, threads)),
        })
    }

    #[inline]
    pub fn tasks(&self) -> usize {
        match &self.0 {
            Method::Empty => 0,
            Method::Thin(thin) => thin.tasks(),
            Method::Tiled(tiled) => tiled.tasks(),
        }
    }

    /// Whether there is enough work to repay waking other threads.
    #[inline]
    pub fn is_worth_sharing(&self) -> bool {
        match &self.0 {
            Method::Empty => false,
            Method::Thin(thin) => thin.is_worth_sharing(),
            Method::Tiled(tiled) => tiled.tasks() > 1,
        }
    }

    /// The temporary memory that the tasks will allocate.
    #[inline]
    pub fn scratch_bytes(&self) -> usize {
        if let Method::Tiled(tiled) = &self.0 { tiled.scratch_bytes } else { 0 }
    }

    /// Computes one task's part of the product. Returns false if it stopped early because `interrupt` was set.
    ///
    /// # Safety
    /// `task` is below [`Product::tasks`], and no other thread is running the same task. The product overlaps neither
    /// factor, and nothing but these tasks writes to the three matrices meanwhile.
    #[inline]
    pub unsafe fn run(&self, task: usize, interrupt: &AtomicBool) -> bool {
        match &self.0 {
            // SAFETY: guaranteed by the caller.
            Method::Tiled(tiled) => return unsafe { tiled.run(task, interrupt) },
            _ if interrupt.load(Ordering::Relaxed) => return false,
            Method::Thin(thin) => thin.run(task),
            Method::Empty => {}
        }
        true
    }
}
