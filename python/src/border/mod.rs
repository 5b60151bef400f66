//! Carries values between CPython and compiled code, for the length of one call.
//!
//! Arrays pass by reference. Containers are copied, each once however many references lead to it, and what the call
//! changes in a copy is written back to the original.

pub mod arrays;
mod containers;
mod export;
mod import;
mod kinds;
mod ownership;
pub mod patterns;
mod write_back;

use jitpad_compiler::{Compiler, opaque};
use jitpad_ir::{Constant, Scalar, Type, TypeKind};
use jitpad_runtime::{Leaves, Owned};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyRange, PyRangeMethods, PyType};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use export::{Exporter, number as export_number};
pub use import::{Importer, number as import_number, numbers};
pub use kinds::Kind;
pub use write_back::Change;

use crate::namespace::World;

/// All that has crossed for one call. It keeps the native values alive.
pub struct Crossing<'py> {
    pub py: Python<'py>,
    /// Whether only what can be rolled back and written back exactly may cross.
    is_speculative: bool,
    objects: SmallVec<[Owned; 4]>,
    pub arrays: SmallVec<[arrays::Lent<'py>; 4]>,
    containers: Vec<containers::Copied<'py>>,
    /// The native twins of Python's containers and generators, by the addresses of those.
    twins: FxHashMap<usize, Leaves>,
    /// The Python objects that native values stand for. It is filled when the first value goes out.
    originals: FxHashMap<Leaves, Bound<'py, PyAny>>,
    /// The owners of the native buffers that Python had before the call.
    lent_natively: FxHashSet<u64>,
    /// What keeps each native buffer that has gone out alive, by the address of its owner.
    bases: FxHashMap<u64, Bound<'py, PyAny>>,
    functions: Vec<(Leaves, Bound<'py, PyAny>)>,
    /// NumPy's generators, each with the stream that goes on from its state.
    generators: Vec<(Bound<'py, PyAny>, Leaves)>,
    /// The dicts and sets whose hash tables are still to be built, inner ones first.
    pub unindexed: Vec<Leaves>,
    /// As [`jitpad_compiler::Footprint::whole_views`].
    pub whole_views: Vec<(jitpad_ir::Type, u8)>,
}

impl<'py> Crossing<'py> {
    pub fn new(py: Python<'py>, is_speculative: bool) -> Self {
        Crossing {
            py,
            is_speculative,
            objects: SmallVec::new(),
            arrays: SmallVec::new(),
            containers: Vec::new(),
            twins: FxHashMap::default(),
            originals: FxHashMap::default(),
            lent_natively: FxHashSet::default(),
            bases: FxHashMap::default(),
            functions: Vec::new(),
            generators: Vec::new(),
            unindexed: Vec::new(),
            whole_views: Vec::new(),
        }
    }

    pub fn importer<'a>(&'a mut self, world: &'a World, compiler: &'a mut Compiler) -> Importer<'a, 'py> {
        Importer { crossing: self, world, compiler, may_change: true, is_stored: false }
    }

    pub fn exporter<'a>(&'a mut self, world: &'a World, compiler: &'a mut Compiler) -> Exporter<'a, 'py> {
        Exporter { crossing: self, world, compiler }
    }

    /// A value of a known type as a constant, if it consists of numbers and strings.
    pub fn constant(value: &Bound<'py, PyAny>, ty: Type, world: &World, compiler: &mut Compiler) -> Option<Constant> {
        fn is_plain(ty: Type) -> bool {
            ty.is_singleton()
                || ty.scalar().is_some()
                || ty == Type::str()
                || ty.array().is_none() && ty.fields().is_some_and(|all| all.iter().copied().all(is_plain))
        }
        is_plain(ty)
            .then(|| Crossing::new(value.py(), false).importer(world, compiler).import(value, ty)?.constant())?
    }

    /// The types of the sets that have been copied in, whose order is not Python's.
    pub fn copied_sets(&self) -> impl Iterator<Item = Type> {
        self.containers.iter().filter(|it| it.kind.is_set()).map(|it| it.copy.ty())
    }
}

pub fn is_function(value: &Bound<'_, PyAny>) -> bool {
    static FUNCTION: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    FUNCTION.import(value.py(), "types", "FunctionType").is_ok_and(|class| value.get_type_ptr() == class.as_type_ptr())
}

/// A `np.random.Generator` on a PCG64, without its seed sequence.
pub fn generator_type() -> Type {
    Type::record("Generator", [Type::record("PCG64", [Scalar::Ref.into(), opaque("a seed sequence")])])
}

/// The library's `range` has its step in its type if that is 1, and otherwise keeps its length.
pub fn range_type(range: &Bound<'_, PyRange>) -> Option<Type> {
    range.start().and(range.stop()).and(range.len()).ok()?;
    let (step, length) = match range.step().ok()? {
        1 => (Constant::from(1_i64).literal_type(), Type::none()),
        _ => (Type::int(), Type::int()),
    };
    Some(Type::record("range", [Type::int(), Type::int(), step, length]))
}

fn record_class(ty: Type) -> Option<&'static str> {
    if let TypeKind::Record { class, .. } = ty.kind() { Some(class.as_str()) } else { None }
}
