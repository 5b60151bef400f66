//! Types, their layout in memory, and how they print.

mod display;
mod interned;
mod layout;
mod options;
mod scalar;

pub use interned::{ArrayType, Constant, Datum, FunctionType, Order, Symbol, Type, TypeKind, UserClass};
pub use layout::{Layout, Leaf};
pub use options::{Arithmetic, Options, Role};
pub use scalar::Scalar;
