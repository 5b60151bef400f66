//! Finds the device's objects in the operands of a request, and wraps new ones for its result.

use jitpad_device::DeviceMemory;
use jitpad_ir::{Diagnostic, Type, TypeKind};
use jitpad_runtime::{Owned, TypedValue};

/// Wraps a Rust value in a new object. Returns the word by which compiled code takes the object over.
pub fn handle(value: impl std::any::Any) -> Result<u64, Diagnostic> {
    Ok(Owned::foreign(value)?.into_address() as u64)
}

/// The owner of a device array that another library has made.
pub struct BorrowedMemory {
    pub memory: DeviceMemory,
    /// Keeps that library's array alive.
    pub _keeper: Owned,
}

/// The other library may reuse the memory at once, so queued work has to finish first.
impl Drop for BorrowedMemory {
    fn drop(&mut self) {
        let _ = self.memory.device().synchronize();
    }
}

pub fn memory_at(operands: &TypedValue<'_>, leaf: usize) -> DeviceMemory {
    let owner = operands.object_at(leaf);
    let borrowed = || owner.foreign::<BorrowedMemory>().map(|borrowed| &borrowed.memory);
    owner.foreign().or_else(borrowed).cloned().expect("a device array's owner holds its memory")
}

/// Lists the arrays, strings and objects in a value, each with the positions of its leaves.
pub fn references(value: &TypedValue<'_>) -> Vec<(Type, Vec<usize>)> {
    let mut parts = Vec::new();
    let mut pending = vec![(value.ty(), (0..value.words().len()).collect::<Vec<_>>())];
    while let Some((ty, mut positions)) = pending.pop() {
        match (ty.kind(), ty.array().is_none().then(|| ty.fields()).flatten()) {
            _ if ty.layout().ref_offsets().next().is_none() => {}
            (TypeKind::Union(variants), _) => {
                let variant = variants[value.words()[positions.remove(0)] as usize];
                let take = |scalar| {
                    let shared = positions.iter().position(|&at| value.ty().layout().leaves[at].scalar == scalar);
                    positions.remove(shared.expect("a union has each variant's leaves"))
                };
                pending.push((variant, variant.layout().scalars().map(take).collect()));
            }
            (_, None) => parts.push((ty, positions)),
            (_, Some(fields)) => pending
                .extend(fields.iter().map(|&field| (field, positions.drain(..field.layout().leaves.len()).collect()))),
        }
    }
    parts
}

/// A value's words with its addresses translated for the device, so that they mean nothing on the host.
pub struct DeviceValue {
    pub ty: Type,
    pub words: Vec<u64>,
}
