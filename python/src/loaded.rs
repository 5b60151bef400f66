//! The values that calls have put in the slots of globals.
//!
//! A global has one slot, though several detached calls may read it at once. They share the slot for as long as they
//! agree on its value, and a call that needs another value has to wait for them.

use std::rc::{Rc, Weak};
use std::thread::{self, ThreadId};

use jitpad_ir::Type;
use jitpad_runtime::Slot;

use crate::border::Imported;

/// A filled slot, which is emptied when the last call that uses it ends.
pub struct Loaded {
    pub slot: Rc<Slot>,
    pub value: Imported,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.slot.switch(Type::unbound());
    }
}

/// The slots that detached calls are reading, each with the thread of its call.
#[derive(Default)]
pub struct SharedSlots(Vec<(ThreadId, Weak<Loaded>)>);

impl SharedSlots {
    /// Fills a slot for a call. Returns `None` if a detached call has it, unless both only read one value.
    pub fn load(&self, slot: &Rc<Slot>, value: Imported, is_assigned: bool) -> Option<Rc<Loaded>> {
        let Some(other) = self.0.iter().filter_map(|(_, it)| it.upgrade()).find(|it| Rc::ptr_eq(&it.slot, slot)) else {
            slot.assign(&value);
            return Some(Rc::new(Loaded { slot: slot.clone(), value }));
        };
        // Each call has its own copy of a string.
        let is_same = other.value == value || value.constant().is_some_and(|it| other.value.constant() == Some(it));
        (is_same && !is_assigned).then_some(other)
    }

    /// Notes that this thread's call is about to detach.
    pub fn share(&mut self, loaded: &[Rc<Loaded>]) {
        self.0.extend(loaded.iter().map(|it| (thread::current().id(), Rc::downgrade(it))));
    }

    /// Undoes this thread's last [`SharedSlots::share`].
    pub fn withdraw(&mut self, loaded: &[Rc<Loaded>]) {
        for _ in loaded {
            if let Some(at) = self.0.iter().rposition(|(owner, _)| *owner == thread::current().id()) {
                self.0.remove(at);
            }
        }
    }

    /// Whether a call that this thread is still inside of has a slot. Waiting for that would never end.
    pub fn has_own(&self) -> bool {
        self.0.iter().any(|(owner, _)| *owner == thread::current().id())
    }

    /// Forgets the calls of other threads, which a forked child does not have.
    pub fn forget_other_threads(&mut self) {
        let lost: Vec<_> = self.0.extract_if(.., |(owner, _)| *owner != thread::current().id()).collect();
        for loaded in lost.iter().filter(|(_, it)| !self.0.iter().any(|(_, own)| own.ptr_eq(it))) {
            loaded.1.upgrade().inspect(|it| it.slot.switch(Type::unbound()));
        }
    }
}
