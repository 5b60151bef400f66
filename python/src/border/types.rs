//! The native types of the Python objects that are neither containers nor arrays.

use jitpad_compiler::opaque;
use jitpad_ir::{Constant, Scalar, Type, TypeKind};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyRange, PyRangeMethods, PyType};

use crate::bridge;

pub fn is_function(value: &Bound<'_, PyAny>) -> bool {
    static FUNCTION: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    FUNCTION.import(value.py(), "types", "FunctionType").is_ok_and(|class| value.get_type_ptr() == class.as_type_ptr())
}

/// The type of an `np.random.Generator` on a PCG64. Its seed sequence does not cross.
pub fn generator_type() -> Type {
    Type::record("Generator", [Type::record("PCG64", [Scalar::Ref.into(), opaque("a seed sequence")])])
}

/// The type of a range. The prelude's `range` has its step in its type if that is 1, and otherwise stores its length.
pub fn range_type(range: &Bound<'_, PyRange>) -> Option<Type> {
    range.start().and(range.stop()).and(range.len()).ok()?;
    let (step, length) = match range.step().ok()? {
        1 => (Constant::from(1_i64).literal_type(), Type::none()),
        _ => (Type::int(), Type::int()),
    };
    Some(Type::record("range", [Type::int(), Type::int(), step, length]))
}

pub fn record_class(ty: Type) -> Option<&'static str> {
    if let TypeKind::Record { class, .. } = ty.kind() { Some(class.as_str()) } else { None }
}

/// The type of a file that a transaction can write, and whether it is `sys.stdout`. See `writer_kind` in `_output.py`.
pub fn writer_type(file: &Bound<'_, PyAny>) -> Option<(Type, bool)> {
    let kind: String = bridge::ask(file.py(), "writer_kind", (file,)).ok()?.extract().ok()?;
    Some((Type::record("_Writer", [Type::int(), Constant::from(kind == "binary").literal_type()]), kind == "stdout"))
}
