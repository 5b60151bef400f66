//! Walks the heap by the objects' shapes, which also leads through the frames of generators.

use rustc_hash::FxHashSet;

use super::{Object, Owned, release};

/// Every object that the roots lead to, themselves included, each once.
///
/// # Safety
/// The caller uses each object only until something is released.
pub unsafe fn reachable<'a>(roots: impl IntoIterator<Item = Object<'a>>) -> Vec<Object<'a>> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<Object<'a>> = roots.into_iter().filter(|root| seen.insert(root.address())).collect();
    let mut next = 0;
    while let Some(&object) = found.get(next) {
        next += 1;
        // SAFETY: guaranteed by the caller.
        unsafe {
            object.for_each_child(|child| {
                // The one reference to an unshared object is met only once.
                if child.count() == 1 || seen.insert(child.address()) {
                    found.push(child);
                }
            });
        }
    }
    found
}

/// Replaces each reference in an object for which `replacement` gives another.
///
/// # Safety
/// A replacement holds what the users of the reference expect, and the old objects outlive any borrow of them.
pub unsafe fn redirect<'a>(object: Object<'_>, replacement: impl Fn(Object<'_>) -> Option<Object<'a>>) {
    for place in object.places(0..usize::MAX) {
        // SAFETY: the place owns a reference or is null, and takes over the new count.
        unsafe {
            if let Some(new) = place.read().and_then(&replacement) {
                release(place.replace(Object::at(Owned::from(new).into_address())));
            }
        }
    }
}
