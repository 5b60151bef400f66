//! Frees the cycles that counting references cannot, by trial deletion.
//!
//! Each thread has a table of its instances that may be in a cycle. A collection takes all that they reach, and
//! subtracts the references among those objects from their counts. An object with a count left is referred to from
//! outside, such as from a variable, so it and all that it reaches are alive. The rest is garbage.

use std::cell::RefCell;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::{Header, Object, Owned, release};

/// The fewest instances that are made between two collections.
const MIN_INTERVAL: usize = 2000;
/// A bit of the count. During a collection, it marks the objects that are not known to be alive.
const SUSPECT: usize = 1 << 62;
/// The entry of an object that is in no table.
const UNTRACKED: usize = usize::MAX;

/// The instances that may be in a cycle.
struct Table {
    entries: Vec<Option<NonNull<Header>>>,
    vacant: Vec<usize>,
    /// The number of instances at which the next collection is due.
    threshold: usize,
}

thread_local! {
    static TABLE: RefCell<Table> =
        const { RefCell::new(Table { entries: Vec::new(), vacant: Vec::new(), threshold: MIN_INTERVAL }) };
}

/// Adds a new instance to this thread's table, and returns its entry. What a worker thread makes passes to another
/// thread, so it is left out.
pub(super) fn track(header: NonNull<Header>) -> usize {
    if rayon::current_thread_index().is_some() {
        return UNTRACKED;
    }
    TABLE.with_borrow_mut(|table| match table.vacant.pop() {
        Some(entry) => {
            table.entries[entry] = Some(header);
            entry
        }
        None => {
            table.entries.push(Some(header));
            table.entries.len() - 1
        }
    })
}

/// Removes an instance from its table, and returns whether it may be freed. It may not if the table is another
/// thread's, whose next collection then frees it.
pub(super) fn untrack(object: Object<'_>) -> bool {
    let entry = object.header().width;
    let remove = |table: &RefCell<Table>| {
        let table = &mut *table.borrow_mut();
        let is_own = table.entries.get_mut(entry).and_then(|it| it.take_if(|it| *it == object.0)).is_some();
        table.vacant.extend(is_own.then_some(entry));
        is_own
    };
    entry == UNTRACKED || TABLE.try_with(remove).unwrap_or(false)
}

pub(super) fn is_due() -> bool {
    TABLE.with_borrow(|table| table.entries.len() - table.vacant.len() >= table.threshold)
}

/// Frees the instances that this thread has made and that nothing outside their cycles refers to.
///
/// # Safety
/// No other thread is using this thread's objects.
pub unsafe fn collect_cycles() {
    let mut suspects: Vec<Object<'_>> = TABLE
        .with_borrow(|table| table.entries.iter().flatten().map(|&it| Object(it, std::marker::PhantomData)).collect());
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
    TABLE.with_borrow_mut(|table| {
        table.threshold = table.entries.len() - table.vacant.len() + MIN_INTERVAL.max(work / 2);
        if table.entries.len() == table.vacant.len() {
            table.entries.clear();
            table.vacant.clear();
        }
    });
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
