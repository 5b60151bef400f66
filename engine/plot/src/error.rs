//! Why a call fails.

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// A mistake for which matplotlib raises a `TypeError` too. `Value` is the same for `ValueError`.
    Type(String),
    Value(String),
    /// A call that matplotlib may accept, but this crate does not implement.
    Unsupported(String),
    Interrupted,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;
