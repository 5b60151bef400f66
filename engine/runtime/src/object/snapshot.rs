//! Saves what some objects hold, so that they can be put back as they were.

use std::mem::MaybeUninit;

use rustc_hash::FxHashSet;

use super::{BIG_INT, FOREIGN, Object, Owned, release, retain};

/// What saving an object costs besides its elements, in bytes that could be copied in that time.
const COST_PER_OBJECT: usize = 256;

/// Objects, with the elements that those which can change had.
pub struct Snapshot(Vec<(Owned, Vec<MaybeUninit<u8>>)>);

impl Snapshot {
    /// Saves all that the roots lead to. Returns `None` if that takes more than `budget` bytes, or includes a foreign
    /// object, which cannot be saved.
    pub fn of<'a>(roots: impl IntoIterator<Item = Object<'a>>, mut budget: usize) -> Option<Snapshot> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Object<'a>> = roots.into_iter().collect();
        let mut saved = Vec::new();
        while let Some(object) = pending.pop() {
            if !seen.insert(object.address()) {
                continue;
            }
            let is_immutable = object.is_text() || object.has_shape(&BIG_INT);
            let size = if is_immutable { 0 } else { object.length() * object.width() };
            budget = budget.checked_sub(size + COST_PER_OBJECT).filter(|_| !object.has_shape(&FOREIGN))?;
            // SAFETY: the object has this many bytes of elements, and nothing is released until all have been visited.
            unsafe {
                saved.push((object.into(), std::slice::from_raw_parts(object.data().cast(), size).to_vec()));
                object.for_each_child(|child| pending.push(child));
            }
        }
        Some(Snapshot(saved))
    }

    /// # Safety
    /// Nothing borrows what the objects hold now.
    pub unsafe fn restore(self) {
        for (object, elements) in &self.0 {
            let object = object.as_object();
            // SAFETY: the old elements refer only to objects that the snapshot keeps alive, and get counts of their
            // own.
            unsafe {
                let dropped: Vec<_> = object.references(0..usize::MAX).collect();
                object.data().copy_from_nonoverlapping(elements.as_ptr().cast(), elements.len());
                for reference in object.references(0..usize::MAX) {
                    retain(reference);
                }
                for reference in dropped {
                    release(reference);
                }
            }
        }
    }
}
