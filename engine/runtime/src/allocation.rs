//! The routines that allocate objects and count references to them.

use crate::binding::routines;
use crate::marker::marker_address;
use crate::object::{release, retain};
use crate::{Context, Object, Owned, Result, Shape};

routines! {
    safe [allocate, allocate_bytes, duplicate, marker_address, new_identity, retain] unsafe [release(object)]
}

#[inline]
fn allocate(context: &mut Context<'_>, shape: &'static Shape, length: i64) -> Result<Owned> {
    match context.thread {
        _ if length == 0 => Ok(Owned::empty()),
        // SAFETY: other threads use this one's objects only during a parallel job.
        None => unsafe { Owned::zeroed_after_collecting(shape, length as usize) },
        Some(_) => Owned::zeroed(shape, length as usize),
    }
}

/// A shallow copy of an instance.
fn duplicate(context: &mut Context<'_>, instance: Object<'_>) -> Result<Owned> {
    let copy = allocate(context, instance.shape(), 1)?;
    // SAFETY: both objects have one element of this shape, and the copy gets counts of its own.
    unsafe {
        copy.as_object().data().copy_from_nonoverlapping(instance.data(), instance.width());
        for reference in instance.references(0..1) {
            retain(reference);
        }
    }
    Ok(copy)
}

/// A number for `id` and `hash` that no other instance gets. An address would not do, since instances can move.
fn new_identity(context: &mut Context<'_>) -> Result<i64> {
    context.state.identities += 1;
    Ok(context.state.identities)
}

/// Allocates the memory of an array that is about to be filled, so the bytes are not zeroed.
fn allocate_bytes(_: &mut Context<'_>, length: i64) -> Result<Owned> {
    Owned::uninitialised_bytes(length as usize)
}
