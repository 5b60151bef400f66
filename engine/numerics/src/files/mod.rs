//! NumPy's data files: `.npy`, `.npz` and tables of numbers as text.

mod error;
mod limits;
mod npy;
mod npz;
mod replace;
mod syntax;
mod table;
mod text;

pub use error::{Error, Result};
pub use limits::Limits;
pub use npy::Npy;
pub use npz::{NpzReader, NpzWriter, is_npz};
pub use replace::replace_file;
pub use syntax::Syntax;
pub use table::{Table, TableOptions};
pub use text::{read_text, write_text};
