//! The Python values that calls take.

/// A Python value. A `bool` is a number.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    Number(f64),
    Text(String),
    Texts(Vec<String>),
    Array(Array),
    Handle(Handle),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    /// The elements in C (row-major) order.
    pub elements: Vec<f64>,
    pub is_integer: bool,
}

/// Identifies a figure, an axes or a series. Handles are never reused, and 0 means the current figure or axes.
pub type Handle = u64;
