//! The storage of globals. A global has a cell for each type that it has had, and its slot says which cell is in use.
//! So compiled code can read it from a fixed address.

use std::cell::{Cell, RefCell, UnsafeCell};

use jitpad_ir::{Scalar, Type};
use rustc_hash::FxHashMap;

use crate::binding::{Abi, routines};
use crate::{OwnedValue, TypedValue};

routines![switch_global];

#[repr(C)]
pub struct Slot {
    /// The current type. Compiled code reads its tag at the slot's address.
    ty: Cell<Type>,
    /// The cell for each type. A cell is zeroed while it is not in use.
    cells: RefCell<FxHashMap<Type, Box<[UnsafeCell<u64>]>>>,
}

impl Default for Slot {
    fn default() -> Slot {
        Slot { ty: Cell::new(Type::unbound()), cells: RefCell::default() }
    }
}

impl Slot {
    pub fn ty(&self) -> Type {
        self.ty.get()
    }

    /// The address of the value while it has type `ty`. The address is valid for as long as the slot lives.
    pub fn cell(&self, ty: Type) -> *mut u8 {
        let zeroed = || (0..ty.layout().size.div_ceil(8)).map(|_| UnsafeCell::new(0)).collect();
        UnsafeCell::raw_get(self.cells.borrow_mut().entry(ty).or_insert_with(zeroed).as_ptr()).cast()
    }

    /// Drops the current value, and puts the zeroed cell for `ty` in use. The caller then fills that cell.
    pub fn switch(&self, ty: Type) {
        let old = self.ty.replace(ty);
        let cell = self.cell(old);
        // SAFETY: the old cell owns a value of its type, and is zeroed so that the counts are not released again.
        let value = unsafe {
            let value = OwnedValue::take(cell, old);
            cell.write_bytes(0, old.layout().size as usize);
            value
        };
        // The slot is consistent by now, so a destructor that looks at it cannot find freed objects.
        drop(value);
    }

    /// The current value, with counts of its own, so that it outlives a later assignment.
    pub fn read(&self) -> OwnedValue {
        // SAFETY: the value is retained before anything can change the slot.
        OwnedValue::new(unsafe { self.peek() })
    }

    /// The current value, without changing any reference count.
    ///
    /// # Safety
    /// The value's objects stay alive for `'a`, for example because the slot is not changed meanwhile.
    pub unsafe fn peek<'a>(&self) -> TypedValue<'a> {
        // SAFETY: the cell in use holds a value of the current type, and the caller keeps its objects alive.
        unsafe { TypedValue::read(self.cell(self.ty()), self.ty()) }
    }

    pub fn assign(&self, value: &TypedValue<'_>) {
        value.retain();
        self.switch(value.ty());
        // SAFETY: the cell is for this type, and takes over the counts.
        unsafe { value.write(self.cell(value.ty())) };
    }

    /// Gives the current value another type of the same layout, as when an empty list's element type becomes known.
    pub fn retype(&self, ty: Type) {
        let old = self.ty.replace(ty);
        assert_eq!(old.layout().leaves, ty.layout().leaves, "{old} cannot become {ty}");
        if old != ty {
            // SAFETY: the two cells are distinct and of one size, and the one not in use is zeroed.
            unsafe { std::ptr::swap_nonoverlapping(self.cell(old), self.cell(ty), ty.layout().size as usize) };
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.switch(Type::unbound());
    }
}

impl Abi for &Slot {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

/// A type is passed as its tag.
impl Abi for Type {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

fn switch_global(slot: &Slot, ty: Type) {
    slot.switch(ty);
}
