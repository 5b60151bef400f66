//! jitpad's library: Python's builtins and standard modules, NumPy and Numba, written in Python.
//!
//! The source is in `library/`. The build script parses it into a static index, which [`Module::find`] and
//! [`Class::find`] search. The compiler translates a [`Definition`] when a program first uses it, so the library costs
//! nothing at start-up, and works on every backend and in kernels.
//!
//! Every name is defined once in its module, and class names are unique across modules; the build fails otherwise. The
//! compiler refers to particular definitions only through [`LangItem`], and learns about the others from their
//! [attributes](jitpad_ir::Attr).

mod index;
mod lang_items;

pub use index::{Annotation, Class, Definition, Entry, Module};
pub use lang_items::{BUILTINS, CORE, LangItem, OFFLOAD, is_missing, is_missing_module};
