//! Converts between NumPy's structured dtypes and the engine's.

use jitpad_compiler::{Structure, StructureField};
use jitpad_ir::Type;
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::prelude::*;

use crate::bridge;

/// The element type of a dtype that has fields, or else a description of its records.
pub(super) fn element_type(
    dtype: &Bound<'_, PyArrayDescr>,
    field_type: impl Fn(&Bound<'_, PyArrayDescr>) -> Result<Type, String>,
) -> Result<Type, String> {
    let mut fields = Vec::new();
    let narrowed = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX);
    for name in dtype.names().unwrap_or_default() {
        let (field, offset) = dtype.get_field(&name).map_err(|error| error.to_string())?;
        let element = field_type(&field.base())?;
        let shape = field.shape().into_iter().map(narrowed).collect();
        fields.push(StructureField { name: name.into(), element, offset: narrowed(offset), shape });
    }
    Structure { fields, size: narrowed(dtype.itemsize()) }.element_type()
}

pub(super) fn dtype<'py>(
    py: Python<'py>,
    structure: Structure,
    field_dtype: impl Fn(Type) -> PyResult<Bound<'py, PyArrayDescr>>,
) -> PyResult<Bound<'py, PyArrayDescr>> {
    let describe =
        |field: StructureField| Ok((field.name.to_string(), field_dtype(field.element)?, field.offset, field.shape));
    let fields = structure.fields.into_iter().map(describe).collect::<PyResult<Vec<_>>>()?;
    Ok(bridge::ask(py, "structured_dtype", (fields, structure.size))?.cast_into()?)
}
