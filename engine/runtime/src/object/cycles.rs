//! Frees the cycles that counting references cannot, by trial deletion.
//!
//! A collection takes all that a thread's [tracked](super::tracking) instances reach, and
//! subtracts the references among those objects from their counts. An object with a count left is referred to from
//! outside, such as from a variable, so it and all that it reaches are alive. The rest is garbage.

use std::sync::atomic::Ordering::Relaxed;

use super::{Object, Owned, Shape, release, tracking};
use crate::Result;

/// A bit of the count. During a collection, it marks the objects that are not known to be alive.
const SUSPECT: usize = 1 << 62;

impl Owned {
    /// Like [`Owned::zeroed`], but first frees the unreachable cycles if enough instances have been made.
    ///
    /// # Safety
    /// As for [`collect_cycles`].
    #[inline(always)]
    pub(crate) unsafe fn zeroed_after_collecting(shape: &'static Shape, length: usize) -> Result<Owned> {
        if shape.may_be_in_cycle && tracking::is_due() {
            // SAFETY: guaranteed by the caller.
            unsafe { collect_cycles() };
        }
        Owned::zeroed(shape, length)
    }
}

/// Frees the instances that this thread has made and that nothing outside their cycles refers to.
///
/// # Safety
/// No other thread is using this thread's objects.
pub unsafe fn collect_cycles() {
    // SAFETY: an instance leaves the table before it is freed.
    let mut suspects: Vec<Object<'_>> =
        tracking::all().into_iter().filter_map(|it| unsafe { Object::at(it) }).collect();
    // SAFETY: the table's objects are allocated, and so is all that they reach. Nothing is freed until the counts are
    // whole again.
    let work = unsafe {
        subtract_inner_references(&mut suspects);
        clear_the_living(&suspects)
    };
    suspects.retain(|object| object.count() & SUSPECT != 0);
    for &object in &suspects {
        object.header().count.fetch_and(!SUSPECT, Relaxed);
        // SAFETY: nothing has been freed yet.
        unsafe { for_each_inner(object, |child| adjust(child, 1)) };
    }
    let garbage: Vec<Owned> = suspects.into_iter().map(Owned::from).collect();
    for place in garbage.iter().flat_map(|object| object.as_object().places(0..usize::MAX)) {
        // SAFETY: the place owns its reference, and nothing but `garbage` can reach the object that it is in.
        unsafe { release(place.replace(None)) };
    }
    drop(garbage);
    // Waiting in proportion to the live objects keeps the total time linear in the number of allocations.
    tracking::postpone(work / 2);
}

fn adjust(object: Object<'_>, by: isize) {
    object.header().count.store(object.count().wrapping_add_signed(by), Relaxed);
}

/// Visits the children of an object that have references themselves. No other child can be in a cycle.
///
/// # Safety
/// The object's children stay allocated for `'a`.
unsafe fn for_each_inner<'a>(object: Object<'a>, mut visit: impl FnMut(Object<'a>)) {
    // SAFETY: guaranteed by the caller.
    unsafe {
        object.for_each_child(|child| {
            if child.has_references() {
                visit(child);
            }
        });
    }
}

/// Adds all that the suspects reach, marks them, and takes the references among them off their counts.
///
/// # Safety
/// Nothing is freed until the counts are restored.
unsafe fn subtract_inner_references(suspects: &mut Vec<Object<'_>>) {
    for &object in &*suspects {
        adjust(object, SUSPECT.cast_signed());
    }
    let mut next = 0;
    while let Some(&object) = suspects.get(next) {
        next += 1;
        // SAFETY: guaranteed by the caller.
        unsafe {
            for_each_inner(object, |child| {
                if child.count() & SUSPECT == 0 {
                    adjust(child, SUSPECT.cast_signed());
                    suspects.push(child);
                }
                adjust(child, -1);
            });
        }
    }
}

/// Unmarks the suspects that have a count left and all that they reach, and adds their references back. Returns the
/// number of those references.
///
/// # Safety
/// Nothing is freed until the counts are restored.
unsafe fn clear_the_living(suspects: &[Object<'_>]) -> usize {
    let mut references = 0;
    let mut pending = Vec::new();
    for &root in suspects.iter().filter(|root| root.count() > SUSPECT) {
        adjust(root, -SUSPECT.cast_signed());
        pending.push(root);
        while let Some(object) = pending.pop() {
            // SAFETY: guaranteed by the caller.
            unsafe {
                for_each_inner(object, |child| {
                    references += 1;
                    adjust(child, 1);
                    if child.count() & SUSPECT != 0 {
                        adjust(child, -SUSPECT.cast_signed());
                        pending.push(child);
                    }
                });
            }
        }
    }
    references
}
