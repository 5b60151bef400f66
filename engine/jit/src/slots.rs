//! The places where compiled code reads and assigns globals.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;
use jitpad_ir::GlobalId;
use jitpad_runtime::Slot;
use rustc_hash::FxBuildHasher;

/// The slot of each global. Compiled code holds the slots' addresses, so none is ever removed.
#[derive(Default)]
pub struct Slots(RefCell<IndexMap<GlobalId, Rc<Slot>, FxBuildHasher>>);

impl Slots {
    /// The slot of a global. If it has none yet, it gets one that is unbound.
    pub fn of(&self, global: GlobalId) -> Rc<Slot> {
        self.0.borrow_mut().entry(global).or_default().clone()
    }

    pub fn get(&self, global: GlobalId) -> Option<Rc<Slot>> {
        self.0.borrow().get(&global).cloned()
    }

    /// Every global with its slot, oldest first.
    pub fn all(&self) -> Vec<(GlobalId, Rc<Slot>)> {
        self.0.borrow().iter().map(|(&global, slot)| (global, slot.clone())).collect()
    }
}
