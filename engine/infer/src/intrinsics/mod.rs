//! The primitives that the prelude is built on. It calls the variant `SizeOf` as `_size_of`, and so on.
//!
//! Each variant's comment gives the operands and the result. A rule returns `None` if the prelude passed the wrong
//! operands, which is a bug in jitpad.

mod arrays;
mod classes;
mod device;
mod dispatch;
mod errors;
mod functions;
mod iteration;
mod machine;
mod memory;
mod tuples;
mod types;

pub use dispatch::{RUNTIME_MODULE, builtin_of_prelude};
