//! Finds which array arguments a kernel may write. Only those have to be copied back from the device.

use std::ops::Range;

use indexmap::IndexMap;
use jitpad_ir::{Function, Op, Type, Value};

use super::origins::{Access, GLOBALS, MayWrite, Origins, can_point, origin_bit};

/// The arguments and globals through which a kernel may write.
#[derive(Clone, Default)]
pub struct ArgumentWrites {
    /// The ranges of the arguments' leaves that may be written through.
    leaves: Vec<Range<usize>>,
    /// The ranges of those that may be read or written by anything but an atomic update.
    plain_leaves: Vec<Range<usize>>,
    /// Whether the kernel may write to an array that a global holds.
    pub through_globals: bool,
}

impl ArgumentWrites {
    /// Whether the kernel may write through a leaf. Leaves are numbered consecutively across all the arguments.
    pub fn through_leaf(&self, leaf: usize) -> bool {
        self.leaves.iter().any(|range| range.contains(&leaf))
    }

    /// Whether all that the kernel may do through a leaf is to update elements atomically.
    pub fn only_updates(&self, leaf: usize) -> bool {
        !self.plain_leaves.iter().any(|range| range.contains(&leaf))
    }
}

impl MayWrite<'_> {
    pub fn argument_writes(&mut self, function: &Function) -> ArgumentWrites {
        let parts = argument_parts(function);
        let sources: Vec<Value> = parts.keys().copied().collect();
        let effects = self.trace(function, &function.layout, &sources);
        let origins = |is_chosen: &dyn Fn(&&Access) -> bool| {
            effects.accesses.iter().filter(is_chosen).fold(0, |all, access| all | access.origins)
        };
        let leaves = |origins: Origins| {
            let reached = parts.values().enumerate().filter(|&(index, _)| origins & origin_bit(index) != 0);
            reached.map(|(_, leaves)| leaves.clone()).collect()
        };
        let written = origins(&|access| access.writes);
        let plain = origins(&|access| !matches!(function[access.inst].op, Op::Atomic(_)));
        ArgumentWrites { leaves: leaves(written), plain_leaves: leaves(plain), through_globals: written & GLOBALS != 0 }
    }
}

/// The parameters that can point to memory and the fields extracted from them, each with its range of leaves. Tracking
/// fields separately distinguishes the arrays within one tuple or closure.
fn argument_parts(function: &Function) -> IndexMap<Value, Range<usize>> {
    let width = |ty: Type| ty.layout().leaves.len();
    let mut parts = IndexMap::new();
    let mut start = 0;
    for &param in function.params() {
        let end = start + width(function.ty(param));
        parts.insert(param, start..end);
        start = end;
    }
    for inst in function.insts() {
        let Op::Field(index) = function[inst].op else { continue };
        let aggregate = function[inst].args[0];
        let ty = function.ty(aggregate);
        if let (Some(leaves), Some(fields), None) = (parts.get(&aggregate), ty.fields(), ty.array()) {
            let start = leaves.start + fields[..index as usize].iter().copied().map(width).sum::<usize>();
            parts.insert(inst, start..start + width(function.ty(inst)));
        }
    }
    parts.retain(|&value, _| can_point(function.ty(value)));
    parts
}
