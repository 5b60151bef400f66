//! Checks that a Python value has the type that a shortcut was made for, and converts it to words.

use std::mem::MaybeUninit;

use jitpad_ir::{Scalar, Type, TypeKind};
use jitpad_runtime::Owned;
use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use crate::border::patterns::{ArrayPattern, ScalarPattern};
use crate::border::{Crossing, Importer, arrays, import_number};
use crate::decorated::Decorated;
use crate::host::Host;
use crate::observe::type_of;

pub const MAX_WORDS: usize = 96;

pub enum Guard {
    Number(Scalar),
    Scalar(ScalarPattern),
    Array(ArrayPattern),
    Tuple(Vec<Guard>),
    /// One particular object, whose type determines its whole value and cannot change.
    Identity(Py<PyAny>),
}

/// The words and arrays that a call has imported so far.
pub struct Operands<'a, 'py> {
    words: &'a mut [MaybeUninit<u64>; MAX_WORDS],
    count: usize,
    owners: &'a [Owned],
    /// For each owner in use, the address of the array that has its memory.
    roots: SmallVec<[usize; 4]>,
    /// Each array, with the address of its owner.
    pub arrays: SmallVec<[(u64, arrays::Array<'py>); 4]>,
}

impl<'a> Operands<'a, '_> {
    #[inline]
    pub fn new(words: &'a mut [MaybeUninit<u64>; MAX_WORDS], owners: &'a [Owned]) -> Self {
        Operands { words, count: 0, owners, roots: SmallVec::new(), arrays: SmallVec::new() }
    }

    #[inline]
    fn push(&mut self, word: u64) {
        self.words[self.count].write(word);
        self.count += 1;
    }

    pub fn words(&self) -> &[u64] {
        // SAFETY: `push` has initialised the first `count` words.
        unsafe { self.words[..self.count].assume_init_ref() }
    }
}

impl Guard {
    /// Makes a guard for values of type `ty`, of which `value` is one. Returns `None` if they are not simple enough.
    pub fn of(value: &Bound<'_, PyAny>, ty: Type, host: &mut Host) -> Option<Guard> {
        let py = value.py();
        match *ty.kind() {
            TypeKind::Python(scalar) => Some(Guard::Number(scalar)),
            TypeKind::Scalar(_) => ScalarPattern::of(py, ty).map(Guard::Scalar),
            TypeKind::Array(array) => ArrayPattern::of(py, array).map(Guard::Array),
            TypeKind::Tuple(ref parts) => {
                let items = value.cast_exact::<PyTuple>().ok().filter(|it| it.len() == parts.len())?;
                let guards = items.iter().zip(parts).map(|(item, &part)| Guard::of(&item, part, host));
                guards.collect::<Option<_>>().map(Guard::Tuple)
            }
            _ => {
                let is_fixed = matches!(ty.kind(), TypeKind::None | TypeKind::Literal(_))
                    || value.is_instance_of::<Decorated>()
                    || host.interop.known.borrow().contains_key(&value.as_ptr().addr());
                (is_fixed && ty.is_singleton()).then_some(())?;
                Importer::new(&mut Crossing::new(py, false), &host.interop, &mut host.engine.compiler, type_of)
                    .import_variable(Some(value), ty)?;
                Some(Guard::Identity(value.clone().unbind()))
            }
        }
    }

    pub fn arrays(&self) -> usize {
        match self {
            Guard::Array(_) => 1,
            Guard::Tuple(items) => items.iter().map(Guard::arrays).sum(),
            _ => 0,
        }
    }

    /// Appends a value's words to the operands. Returns `None` if the value has another type.
    #[inline]
    pub fn import<'py>(&self, value: &Bound<'py, PyAny>, operands: &mut Operands<'_, 'py>) -> Option<()> {
        match self {
            Guard::Number(scalar) => operands.push(import_number(value, *scalar)?),
            Guard::Scalar(pattern) => operands.push(pattern.bits(value)?),
            Guard::Identity(object) => value.is(object).then_some(())?,
            Guard::Array(pattern) => {
                let (array, root) = pattern.matches(value)?;
                let at = operands.roots.iter().position(|&it| it == root).unwrap_or_else(|| {
                    operands.roots.push(root);
                    operands.roots.len() - 1
                });
                let owner = operands.owners[at].as_object().address() as u64;
                operands.push(owner);
                operands.push(arrays::data(array).expose_provenance() as u64);
                for &length in array.shape() {
                    operands.push(length as u64);
                }
                for &stride in array.strides() {
                    operands.push(stride as u64);
                }
                operands.arrays.push((owner, array.clone()));
            }
            Guard::Tuple(guards) => {
                let items = value.cast_exact::<PyTuple>().ok().filter(|it| it.len() == guards.len())?;
                guards.iter().zip(items.iter_borrowed()).try_for_each(|(guard, item)| guard.import(&item, operands))?;
            }
        }
        Some(())
    }
}
