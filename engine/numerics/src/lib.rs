//! The numerical algorithms and data formats behind jitpad's NumPy: [`linalg`], [`fft`], [`random`] and [`files`].
//!
//! Those four modules are the entry points. They read and write arrays through [`Matrix`], a borrowed strided view.
//!
//! The crate depends on no other part of jitpad, and knows nothing of compiled code's objects, and starts no threads: the
//! runtime wraps it in routines. Given the same seed, the random generators produce the same bits as CPython, NumPy and
//! Numba.

pub mod fft;
pub mod files;
pub mod linalg;
mod matrix;
pub mod random;

pub use faer::c64;
pub use matrix::{Element, ElementKind, Matrix, for_each_position};
