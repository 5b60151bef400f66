//! Writes what a call has changed in the copied containers and instances back to Python's objects.
//!
//! Every new value is converted before the first is stored, so a failure leaves Python's objects as they were.

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, Scalar, Type, TypeKind};
use jitpad_runtime::TypedValue;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyType};

use super::containers::{Column, columns, contents_of};
use super::sets::{Table, arrangement};
use super::{ContainerKind, Crossing, Exporter, numbers};
use crate::classes::set_directly;

pub enum Change<'py> {
    /// Replaces some items of a list, and replaces everything after its first `kept` items by `rest`.
    List { list: Bound<'py, PyList>, replaced: Vec<(usize, Bound<'py, PyAny>)>, kept: usize, rest: Bound<'py, PyList> },
    /// Stores entries in a dict, after emptying it if `is_emptied` is set.
    Entries { dict: Bound<'py, PyDict>, is_emptied: bool, entries: Vec<[Bound<'py, PyAny>; 2]> },
    /// Replaces the items of a deque.
    Deque { deque: Bound<'py, PyAny>, items: Bound<'py, PyList> },
    /// Replaces the keys of a set.
    Set { set: Bound<'py, PyAny>, table: Table<'py> },
    /// Assigns an attribute of an instance, whatever its class defines.
    Attribute { instance: Bound<'py, PyAny>, name: Bound<'py, PyString>, value: Bound<'py, PyAny> },
    /// Assigns an attribute of a class.
    Member { class: Bound<'py, PyType>, name: Bound<'py, PyString>, value: Bound<'py, PyAny> },
    /// Assigns a variable, or deletes it if there is no value.
    Variable { scope: Bound<'py, PyAny>, name: Bound<'py, PyAny>, value: Option<Bound<'py, PyAny>> },
}

impl Crossing<'_> {
    /// Records the contents of the containers that may change. Call it once everything is imported and indexed.
    pub fn remember_contents(&mut self, compiler: &mut Compiler) {
        for copied in self.containers.iter_mut().filter(|it| it.may_change) {
            let columns = columns(&copied.copy, copied.kind, compiler);
            copied.length = columns[1].len();
            if number_type(copied.kind, &columns[1]).is_none() {
                copied.before = columns.map(|column| column.bytes().into_owned());
            }
            if copied.kind == ContainerKind::Set {
                copied.before[0] = bytemuck::cast_slice(&arrangement(&copied.copy, compiler)).to_vec();
            }
        }
        for copied in self.instances.iter().filter(|it| it.may_change) {
            self.contents_before.extend_from_slice(contents_of(copied.copy.object().expect("it is a reference")));
        }
    }
}

/// The type of a container's elements, if it is a list of ints or of floats.
fn number_type(kind: ContainerKind, values: &Column<'_>) -> Option<Scalar> {
    match *values.element.kind() {
        TypeKind::Python(scalar) if kind == ContainerKind::List && scalar != Scalar::Bool => Some(scalar),
        _ => None,
    }
}

/// The positions at which a column of numbers and the list that it was copied from both have items, and these differ.
fn changed_numbers(column: &Column<'_>, original: &Bound<'_, PyList>, scalar: Scalar) -> Vec<usize> {
    let bytes = column.bytes();
    let now: &[[u8; 8]] = bytes.as_chunks().0;
    let mut changed = Vec::new();
    numbers(original, scalar, |at, bits| {
        if now.get(at).is_some_and(|&word| word != bits.to_ne_bytes()) {
            changed.push(at);
        }
    });
    changed
}

/// The positions among the first `count` at which a column differs from `before`.
fn differences(column: &Column<'_>, before: &[u8], count: usize) -> Vec<usize> {
    /// The number of elements that are compared at once, since most runs have no change.
    const RUN: usize = 256;
    let now = column.bytes();
    let width = column.width();
    let differs = |start: usize, end: usize| match (width, end - start) {
        // Single elements are compared inline, because a call of `memcmp` for each would take most of the time.
        (1, 1) => now[start] != before[start],
        (8, 1) => now[start * 8..].first_chunk::<8>() != before[start * 8..].first_chunk(),
        _ => now[start * width..end * width] != before[start * width..end * width],
    };
    let runs =
        (0..count).step_by(RUN).map(|start| start..count.min(start + RUN)).filter(|run| differs(run.start, run.end));
    runs.flatten().filter(|&at| differs(at, at + 1)).collect()
}

impl<'py> Exporter<'_, 'py> {
    /// The changes that bring Python's containers up to date with their copies.
    pub fn changes(&mut self) -> Result<Vec<Change<'py>>, Diagnostic> {
        let mut changes = Vec::new();
        for at in 0..self.crossing.containers.len() {
            if self.crossing.containers[at].may_change {
                changes.extend(self.change(at)?);
            }
        }
        self.instance_changes(&mut changes)?;
        self.fill_instances().map(|()| changes)
    }

    fn change(&mut self, at: usize) -> Result<Option<Change<'py>>, Diagnostic> {
        let copied = &self.crossing.containers[at];
        let kind = copied.kind;
        let length = copied.length;
        let [keys, values] = columns(&copied.copy, kind, self.compiler);
        let kept = length.min(values.len());
        let changed = match number_type(kind, &values) {
            Some(scalar) => changed_numbers(&values, copied.original.cast().expect("it is a list"), scalar),
            None => differences(&values, &copied.before[1], kept),
        };
        let has_same_keys = match kind {
            ContainerKind::Set => {
                bytemuck::cast_slice::<_, u8>(&arrangement(&copied.copy, self.compiler)) == copied.before[0]
            }
            _ => !kind.is_mapping() || kept == length && keys.bytes().starts_with(&copied.before[0]),
        };
        if changed.is_empty() && values.len() == length && has_same_keys {
            return Ok(None);
        }
        let original = copied.original.clone();
        let copy = copied.copy.clone();
        Ok(Some(match kind {
            ContainerKind::List => {
                // If most items have changed, the tail is replaced as one slice. That is faster than single stores, and
                // keeping the few unchanged objects gains little.
                let kept = if changed.len() > kept / 2 { changed[0] } else { kept };
                let replaced = changed
                    .into_iter()
                    .take_while(|&at| at < kept)
                    .map(|at| Ok((at, self.export_part(&values.get(at))?)));
                let replaced = replaced.collect::<Result<_, Diagnostic>>()?;
                let list = original.cast_into().expect("it is a list");
                Change::List { list, replaced, kept, rest: self.export_column(&values.starting_at(kept))? }
            }
            _ if kind.is_mapping() => {
                let (changed, kept) = if has_same_keys { (changed, kept) } else { (Vec::new(), 0) };
                self.require_keys(&keys)?;
                let entry = |at| Ok([self.export_part(&keys.get(at))?, self.export_part(&values.get(at))?]);
                let entries =
                    changed.into_iter().chain(kept..values.len()).map(entry).collect::<Result<_, Diagnostic>>()?;
                Change::Entries {
                    dict: original.cast_into().expect("it is a dict"),
                    is_emptied: !has_same_keys,
                    entries,
                }
            }
            ContainerKind::Deque => Change::Deque { deque: original, items: self.export_column(&values)? },
            _ => Change::Set { set: original, table: self.table_of(&copy, kind)? },
        }))
    }

    /// The change that gives a variable this value, which may be `unbound`.
    pub fn assignment(
        &mut self,
        scope: &Bound<'py, PyAny>,
        name: &Bound<'py, PyAny>,
        value: &TypedValue<'_>,
    ) -> Result<Change<'py>, Diagnostic> {
        let value = (value.ty() != Type::unbound()).then(|| self.export(value)).transpose()?;
        Ok(Change::Variable { scope: scope.clone(), name: name.clone(), value })
    }

    pub fn apply(&self, changes: Vec<Change<'py>>) -> PyResult<()> {
        changes.into_iter().try_for_each(Change::apply)?;
        self.store_generators()
    }
}

impl Change<'_> {
    fn apply(self) -> PyResult<()> {
        match self {
            Change::List { list, replaced, kept, rest } => {
                replaced.into_iter().try_for_each(|(at, item)| list.set_item(at, item))?;
                list.set_slice(kept, list.len(), &rest)
            }
            Change::Entries { dict, is_emptied, entries } => {
                if is_emptied {
                    dict.clear();
                }
                entries.into_iter().try_for_each(|[key, value]| dict.set_item(key, value))
            }
            Change::Deque { deque, items } => {
                deque.call_method0(intern!(deque.py(), "clear"))?;
                deque.call_method1(intern!(deque.py(), "extend"), (items,)).map(drop)
            }
            Change::Set { set, table } => table.replace(&set),
            Change::Attribute { instance, name, value } => set_directly(&instance, &name, &value),
            Change::Member { class, name, value } => class.setattr(name, value),
            Change::Variable { scope, name, value: Some(value) } => scope.set_item(name, value),
            Change::Variable { scope, name, value: None } if scope.contains(&name)? => scope.del_item(name),
            Change::Variable { .. } => Ok(()),
        }
    }
}
