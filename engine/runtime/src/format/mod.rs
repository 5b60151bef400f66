//! Values as text: `str`, `repr`, `format` and `%`.

pub(crate) mod decimal;
pub(crate) mod numbers;
mod spec;
pub(crate) mod template;
