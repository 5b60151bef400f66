//! The routines that allocate objects and count references to them.

use crate::binding::routines;
use crate::object::{release, retain};
use crate::{Context, Owned, Result, Shape};

routines! { safe [allocate, allocate_bytes, retain] unsafe [release(object)] }

fn allocate(_: &mut Context<'_>, shape: &'static Shape, length: i64) -> Result<Owned> {
    Owned::zeroed(shape, length as usize)
}

/// Allocates the memory of an array that is about to be filled, so the bytes are not zeroed.
fn allocate_bytes(_: &mut Context<'_>, length: i64) -> Result<Owned> {
    Owned::uninitialised_bytes(length as usize)
}
