//! A standalone session's globals, which live in the slots that compiled code uses.

use std::rc::Rc;

use jitpad_compiler::{Compiler, LAST_VALUES, Namespace, SHOWN, Widening};
use jitpad_ir::{Constant, GlobalId, Name, Type};
use jitpad_jit::{MAIN, Slots};

pub struct Globals(pub Rc<Slots>);

impl Namespace<Compiler> for Globals {
    fn type_of(&self, global: GlobalId, _: &mut Compiler) -> Type {
        self.0.get(global).map_or(Type::unbound(), |slot| slot.ty())
    }

    fn constant(&self, global: GlobalId, _: &mut Compiler) -> Option<Constant> {
        self.0.get(global)?.read().value().constant()
    }

    fn names(&self, module: Name) -> Vec<Name> {
        let bound =
            self.0.all().into_iter().filter(|(global, slot)| global.module == module && slot.ty() != Type::unbound());
        bound.map(|(global, _)| global.name).collect()
    }

    fn widen(&self, widening: Widening, used: &[GlobalId], _: &mut [Type], compiler: &mut Compiler) -> bool {
        self.type_vars_solved(compiler);
        crate::widening::widen(self.0.all(), widening, used, compiler)
    }

    fn type_vars_solved(&self, compiler: &Compiler) {
        for (_, slot) in self.0.all().into_iter().filter(|(_, slot)| slot.ty().has_vars()) {
            slot.retype(compiler.resolve(slot.ty()));
        }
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
