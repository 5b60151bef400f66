//! The result of a call.

use crate::{Handle, Picture};

pub enum CallResult {
    Nothing,
    /// The objects that were created or found. Their handles are consecutive, so this holds the first and the count.
    Handles(Handle, usize),
    Limits([f64; 2]),
    Show(Vec<Picture>),
    /// A picture to write to the named file.
    Save(String, Picture),
}
