//! Each thread's table of the instances that may be in a cycle, by address.

use std::cell::RefCell;

/// The fewest instances that are made between two collections.
const MIN_INTERVAL: usize = 2000;
/// The entry of an object that is in no table.
const UNTRACKED: usize = usize::MAX;

struct Table {
    /// Vacant entries are zero.
    entries: Vec<usize>,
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
pub(super) fn track(address: usize) -> usize {
    if rayon::current_thread_index().is_some() {
        return UNTRACKED;
    }
    TABLE.with_borrow_mut(|table| match table.vacant.pop() {
        Some(entry) => {
            table.entries[entry] = address;
            entry
        }
        None => {
            table.entries.push(address);
            table.entries.len() - 1
        }
    })
}

/// Removes an instance from its table, and returns whether it may be freed. It may not if the table is another
/// thread's, whose next collection then frees it.
pub(super) fn untrack(address: usize, entry: usize) -> bool {
    let remove = |table: &RefCell<Table>| {
        let table = &mut *table.borrow_mut();
        let is_own = table.entries.get(entry) == Some(&address);
        if is_own {
            table.entries[entry] = 0;
            table.vacant.push(entry);
        }
        is_own
    };
    entry == UNTRACKED || TABLE.try_with(remove).unwrap_or(false)
}

pub(super) fn all() -> Vec<usize> {
    TABLE.with_borrow(|table| table.entries.iter().copied().filter(|&address| address != 0).collect())
}

/// Whether enough instances have been made for another collection.
pub(super) fn is_due() -> bool {
    TABLE.with_borrow(|table| table.entries.len() - table.vacant.len() >= table.threshold)
}

/// Makes the next collection wait until there are at least `count` more instances.
pub(super) fn postpone(count: usize) {
    TABLE.with_borrow_mut(|table| {
        table.threshold = table.entries.len() - table.vacant.len() + MIN_INTERVAL.max(count);
        if table.entries.len() == table.vacant.len() {
            table.entries.clear();
            table.vacant.clear();
        }
    });
}
