//! The Python objects that cross into Numba's code as records of plain values: named tuples, the members of
//! enumerations, slices, polynomials and C functions. See `_stand_ins.py`.

use jitpad_ir::{Name, Type, TypeKind};
use pyo3::prelude::*;

use super::types::record_class;
use crate::bridge;

/// The record that stands for an object. Its first fields are part of its type.
#[derive(FromPyObject)]
pub struct StandIn<'py> {
    #[pyo3(attribute("record"))]
    pub class: String,
    pub constants: Vec<Bound<'py, PyAny>>,
    pub values: Vec<Bound<'py, PyAny>>,
}

impl<'py> StandIn<'py> {
    pub fn of(value: &Bound<'py, PyAny>) -> Option<StandIn<'py>> {
        bridge::ask(value.py(), "stand_in", (value,)).ok()?.extract().ok()
    }
}

pub fn is_stand_in(ty: Type) -> bool {
    matches!(record_class(ty), Some("ValueTuple" | "Member" | "IntMember" | "CFunction" | "slice" | "Polynomial"))
}

/// For an instance of a `jitclass`, the name of the module that has its class's members.
pub fn jitclass_module(ty: Type) -> Option<Name> {
    (record_class(ty)? == "JitInstance").then_some(())?;
    if let TypeKind::Module(name) = *ty.fields()?[0].kind() { Some(name) } else { None }
}
