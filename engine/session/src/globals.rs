//! A standalone session's globals, which live in the slots that compiled code uses.

use std::cell::Cell;
use std::rc::Rc;

use jitpad_compiler::{Compiler, LAST_VALUES, Namespace, SHOWN, Used, Widening};
use jitpad_ir::{Constant, Diagnostic, ErrorKind, GlobalId, Name, Type};
use jitpad_jit::{MAIN, Slots};

use crate::migration;

#[derive(Default)]
pub struct Globals {
    pub slots: Rc<Slots>,
    /// Whether some instances may have an older layout than their classes.
    has_stale_instances: Cell<bool>,
}

impl Globals {
    /// Gives existing instances the layouts that have been inferred. No code may run unless this has succeeded.
    pub fn update_instances(&self, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let is_stale = compiler.types.classes.commit(&compiler.types.vars) || self.has_stale_instances.get();
        self.has_stale_instances.set(is_stale && !migration::update_instances(&self.slots.all(), compiler));
        if self.has_stale_instances.get() {
            let message = "there is not enough memory to make room for new attributes in existing instances";
            return Err(Diagnostic::new(ErrorKind::MemoryError, message));
        }
        Ok(())
    }

    /// Unbinds every global, and frees what they held.
    pub fn clear(&self) {
        for (_, slot) in self.slots.all() {
            slot.switch(Type::unbound());
        }
        // SAFETY: no code is running.
        unsafe { jitpad_runtime::collect_cycles() };
    }
}

impl Drop for Globals {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Namespace<Compiler> for Globals {
    fn type_of(&self, global: GlobalId, _: &mut Compiler) -> Type {
        self.slots.get(global).map_or(Type::unbound(), |slot| slot.ty())
    }

    fn constant(&self, global: GlobalId, _: &mut Compiler) -> Option<Constant> {
        self.slots.get(global)?.read().value().constant()
    }

    fn names(&self, module: Name) -> Vec<Name> {
        let bound = self
            .slots
            .all()
            .into_iter()
            .filter(|(global, slot)| global.module == module && slot.ty() != Type::unbound());
        bound.map(|(global, _)| global.name).collect()
    }

    fn widen(&self, widening: Widening, used: &Used, _: &mut [Type], compiler: &mut Compiler) -> bool {
        self.type_vars_solved(compiler);
        !self.has_stale_instances.get() && migration::widen(&self.slots.all(), widening, used, compiler)
    }

    fn type_vars_solved(&self, compiler: &mut Compiler) {
        for (_, slot) in self.slots.all().into_iter().filter(|(_, slot)| slot.ty().has_vars()) {
            slot.retype(compiler.resolve(slot.ty()));
        }
        // A failure is remembered, and reported before the next statement runs.
        _ = self.update_instances(compiler);
    }
}

/// Clears the value that a statement has shown, if any. With `is_kept`, that value becomes `_` first.
pub fn take_shown(slots: &Slots, is_kept: bool) {
    let shown = slots.of(GlobalId { module: MAIN.into(), name: SHOWN.into() });
    if is_kept && shown.ty() != Type::unbound() && shown.ty() != Type::none() {
        let [newest, older, oldest] = LAST_VALUES.map(|name| slots.of(jitpad_compiler::last_value(name)));
        for (from, to) in [(&older, &oldest), (&newest, &older), (&shown, &newest)] {
            to.assign(from.read().value());
        }
    }
    shown.switch(Type::unbound());
}
