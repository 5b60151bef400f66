//! Makes Python's instances from native ones, and finds what a call has changed in those that were copied in.

use std::rc::Rc;

use jitpad_compiler::AttributeSlot;
use jitpad_ir::{Diagnostic, UserClass};
use jitpad_runtime::{Object, OwnedValue, TypedValue};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use super::Change;
use super::containers::contents_of;
use super::export::{Exported, Exporter};
use super::plans::{Plan, PlannedAttribute};
use crate::classes::{new_instance, set_directly};
use crate::errors::unsupported;

/// How deeply the instances that have to be filled at once may nest.
const MAX_DEPTH: usize = 100;

impl<'py> Exporter<'_, 'py> {
    /// Makes a Python instance. Most get their attributes later, so that cycles and long chains need no recursion.
    pub(super) fn export_instance(&mut self, value: &TypedValue<'_>, class: UserClass) -> Exported<'py> {
        let py = self.crossing.py;
        let plan = self.crossing.plan(class, &self.interop.classes, self.compiler);
        let plan =
            plan.ok_or_else(|| unsupported(format!("a {} that native code has made cannot go to Python", class.name)))?;
        let object = value.object().expect("an instance is a reference");
        if self.depth == MAX_DEPTH {
            return Err(unsupported("deeply nested tuples cannot go to Python"));
        }
        let python = plan.class.python.bind(py);
        self.depth += 1;
        let made = if plan.class.is_tuple {
            let item = |name| {
                let attribute = plan.attributes.iter().find(|it| it.name == name).and_then(|it| it.slot);
                self.export_attribute(object, attribute.expect("a tuple has all its items"))
            };
            let items = plan.class.items.iter().copied().map(item).collect::<Result<Vec<_>, _>>()?;
            let make =
                || py.get_type::<PyTuple>().call_method1(intern!(py, "__new__"), (python, PyTuple::new(py, items)?));
            self.check(make())?
        } else {
            self.check(new_instance(py, &plan.class))?
        };
        if plan.is_value_key {
            self.fill(&made, object, &plan)?;
        } else {
            self.unfilled.push((made.clone(), OwnedValue::new(value.clone()), plan));
        }
        self.depth -= 1;
        Ok(made)
    }

    /// Gives their attributes to the instances that have been made, and to those that they lead to.
    pub(super) fn fill_instances(&mut self) -> Result<(), Diagnostic> {
        while let Some((made, native, plan)) = self.unfilled.pop() {
            self.fill(&made, native.value().object().expect("an instance is a reference"), &plan)?;
        }
        Ok(())
    }

    fn fill(&mut self, made: &Bound<'py, PyAny>, object: Object<'_>, plan: &Plan) -> Result<(), Diagnostic> {
        for (attribute, slot) in in_order(object, plan) {
            if !plan.class.items.contains(&attribute.name) {
                let value = self.export_attribute(object, slot)?;
                self.check(set_directly(made, attribute.python_name.bind(made.py()), &value))?;
            }
        }
        Ok(())
    }

    fn export_attribute(&mut self, object: Object<'_>, slot: AttributeSlot) -> Exported<'py> {
        // SAFETY: the slot is from the plan for the object's contents, and no compiled code is running.
        unsafe { self.export_from(object.data().add(slot.offset as usize), slot.ty) }
    }

    /// Adds the changes that bring Python's instances up to date with their copies.
    pub(super) fn instance_changes(&mut self, changes: &mut Vec<Change<'py>>) -> Result<(), Diagnostic> {
        let all_before = std::mem::take(&mut self.crossing.contents_before);
        let mut rest = &all_before[..];
        for at in 0..self.crossing.instances.len() {
            let copied = &self.crossing.instances[at];
            let object = copied.copy.object().expect("an instance is a reference");
            let Some(before) = copied.may_change.then(|| rest.split_off(..object.width())).flatten() else { continue };
            let now = contents_of(object);
            if now == before {
                continue;
            }
            let plan = Rc::clone(&copied.plan);
            let instance = copied.original.clone();
            for (attribute, slot) in in_order(object, &plan) {
                let bytes = slot.offset as usize..(slot.offset + slot.ty.layout().size) as usize;
                if before[slot.rank_offset as usize] == 0 || now[bytes.clone()] != before[bytes] {
                    let name = attribute.python_name.bind(instance.py()).clone();
                    let value = self.export_attribute(object, slot)?;
                    changes.push(Change::Attribute { instance: instance.clone(), name, value });
                }
            }
        }
        Ok(())
    }
}

/// The attributes that an instance has, in the order in which it got them.
fn in_order<'p>(object: Object<'_>, plan: &'p Plan) -> SmallVec<[(&'p PlannedAttribute, AttributeSlot); 8]> {
    assert_eq!(object.contents(), Some(plan.contents));
    let rank = |slot: &AttributeSlot| contents_of(object)[slot.rank_offset as usize];
    let present = plan.attributes.iter().filter_map(|it| Some((it, it.slot.filter(|slot| rank(slot) != 0)?)));
    let mut present: SmallVec<[_; 8]> = present.collect();
    present.sort_by_key(|(_, slot)| rank(slot));
    present
}
