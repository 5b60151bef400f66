//! Copies instances of the user's classes in. Each is first made empty and filled later, so that cycles and long chains
//! need no recursion.

use std::time::Instant;

use jitpad_compiler::{AttributeSlot, opaque_description};
use jitpad_ir::UserClass;
use jitpad_runtime::{Object, Owned, TypedValue};
use pyo3::intern;
use pyo3::prelude::*;

use super::crossing::{CopiedInstance, Imported};
use super::import::Importer;
use super::plans::{Lookup, Plan};
use crate::classes::plain_attribute;

impl<'py> Importer<'_, 'py> {
    pub(super) fn import_class(&mut self, value: &Bound<'py, PyAny>, class: UserClass) -> Option<Imported> {
        let host =
            self.interop.classes.of(class).filter(|host| self.crossing.is_speculative && host.python.is(value))?;
        host.is_unchanged(value.py()).then(|| TypedValue::zeroed(class.value()))
    }

    pub(super) fn import_instance(&mut self, original: &Bound<'py, PyAny>, class: UserClass) -> Option<Imported> {
        if let Some(copy) = self.crossing.copy_of(original) {
            return Some(copy).filter(|copy| copy.ty().instance() == Some(class));
        }
        let plan = self.crossing.plan(class, &self.interop.classes, self.compiler)?;
        (plan.class.python.as_ptr() == original.get_type_ptr().cast()).then_some(())?;
        let copy = self.keep(plan.instance, Owned::zeroed(plan.shape, 1).ok()?);
        self.crossing.note_copy(original, &copy);
        let may_change = self.may_change;
        self.crossing.instances.push(CopiedInstance {
            original: original.clone(),
            copy: copy.clone(),
            plan,
            may_change,
        });
        self.check_deadline(self.crossing.instances.len()).map(|()| copy)
    }

    /// Gives their attributes to the instances that have been made, and to those that they lead to.
    pub(super) fn fill_instances(&mut self) -> Option<()> {
        while let Some(CopiedInstance { original, copy, plan, .. }) = self.crossing.instances.get(self.filled) {
            self.filled += 1;
            let original = original.clone();
            let plan = plan.clone();
            let object = copy.object()?;
            self.is_stored = true;
            let filled = self.fill(&original, object, &plan);
            self.is_stored = false;
            filled?;
            self.check_deadline(self.filled)?;
        }
        (!self.crossing.is_overdue).then_some(())
    }

    /// Fails once the copying has taken too long. It reads the clock only for some values of `count`.
    fn check_deadline(&mut self, count: usize) -> Option<()> {
        let crossing = &mut *self.crossing;
        crossing.is_overdue |=
            count.is_multiple_of(256) && crossing.copying_deadline.is_some_and(|it| Instant::now() > it);
        (!crossing.is_overdue).then_some(())
    }

    fn fill(&mut self, original: &Bound<'py, PyAny>, object: Object<'_>, plan: &Plan) -> Option<()> {
        if let Some(slot) = plan.identity {
            self.fill_attribute(object, slot, original.hash().ok()?.into_pyobject(original.py()).ok()?.as_any())?;
        }
        if plan.is_complete {
            return plan.class.for_each_attribute(original, |name, value| {
                self.fill_attribute(object, plan.attributes.iter().find(|it| it.name == name)?.slot?, &value)
            });
        }
        let py = original.py();
        for attribute in &plan.attributes {
            let name = attribute.python_name.bind(py);
            let value = match &attribute.lookup {
                Lookup::Direct => plain_attribute(original, name),
                Lookup::UnlessMethod(function) => plain_attribute(original, name).filter(|found| {
                    let part = |name| plain_attribute(found, name);
                    !(part(intern!(py, "__func__")).is_some_and(|it| it.is(function))
                        && part(intern!(py, "__self__")).is_some_and(|it| it.is(original)))
                }),
                Lookup::InDict => plan.class.dict_of(original).and_then(|dict| dict.get_item(name).ok()?),
            };
            if let Some(value) = value {
                self.fill_attribute(object, attribute.slot?, &value)?;
            }
        }
        Some(())
    }

    fn fill_attribute(&mut self, object: Object<'_>, slot: AttributeSlot, value: &Bound<'py, PyAny>) -> Option<()> {
        let count = object.data().wrapping_add(AttributeSlot::COUNT_OFFSET as usize);
        let address = object.data().wrapping_add(slot.offset as usize);
        // SAFETY: the object was made for the layout that the slot is of, and nothing else uses it yet. An attribute
        // that is filled twice only leaks its first value.
        unsafe {
            match slot.ty.variants().iter().copied().find(|&ty| opaque_description(ty).is_some()) {
                None => self.import_to(value, slot.ty, address)?,
                // Reading an opaque value bails out, so any value may cross as one.
                Some(opaque) => {
                    let mut usable = slot.ty.variants().iter().filter(|&&ty| opaque_description(ty).is_none());
                    let imported = usable.find_map(|&ty| self.import(value, ty)).unwrap_or(TypedValue::zeroed(opaque));
                    (if slot.ty.is_union() { imported.in_union(slot.ty) } else { imported }).store_at(address);
                }
            }
            *count += 1;
            *object.data().add(slot.rank_offset as usize) = *count;
        }
        Some(())
    }
}
