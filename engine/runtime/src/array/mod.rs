//! The work on arrays that needs no code specialised for the element type.

mod elements;
pub(crate) mod elementwise;
pub(crate) mod masks;
pub(crate) mod print;
pub(crate) mod sort;
pub(crate) mod summation;
pub(crate) mod views;
