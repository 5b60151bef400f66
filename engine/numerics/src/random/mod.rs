//! Random numbers that match CPython's, NumPy's and Numba's bit for bit.

mod continuous;
mod discrete;
mod integers;
mod pcg;
mod sampler;
mod twister;
mod ziggurat;
mod ziggurat_tables;

pub use pcg::Pcg64;
pub use sampler::Sampler;
pub use twister::{Twister, TwisterState, entropy};
