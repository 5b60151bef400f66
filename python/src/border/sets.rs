//! Copies sets slot by slot, since the order of a set depends on all that has been added to it and removed.
//!
//! The prelude's sets probe and grow as CPython's do, and a transaction uses CPython's hashes. The stable ABI does not
//! show a set's table, so its layout is declared here and checked against a real set.

use std::ffi::c_void;
use std::sync::OnceLock;

use jitpad_ir::{Diagnostic, Type};
use jitpad_runtime::{Owned, SaltedHashes, Shape, TypedValue};
use pyo3::exceptions::{PyImportError, PyMemoryError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PySet, PyString};

use super::containers::{REMOVED, columns, fields_of};
use super::crossing::Imported;
use super::{ContainerKind, Exporter, Importer};
use crate::errors::unsupported;

/// The start of CPython's `PySetObject`.
#[repr(C)]
struct SetObject {
    base: ffi::PyObject,
    /// The number of slots that have been used, and of those that hold a key now.
    filled: usize,
    used: usize,
    mask: usize,
    table: *mut Slot,
    hash: isize,
    finger: usize,
    small_table: [Slot; 8],
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Slot {
    key: *mut ffi::PyObject,
    hash: i64,
}

/// The address of the key that CPython leaves in a slot whose own has been removed. It is known once the layout has
/// been checked.
static DUMMY: OnceLock<usize> = OnceLock::new();
/// CPython's hash function for the bytes of a string.
static HASH_BYTES: OnceLock<HashBytes> = OnceLock::new();

type HashBytes = unsafe extern "C" fn(*const c_void, isize) -> isize;

/// Checks that this Python's sets and hashes are as expected.
pub fn check_sets(py: Python<'_>) -> PyResult<()> {
    let unknown = || PyImportError::new_err("jitpad does not know this Python's sets and hashes");
    // SAFETY: the function takes nothing, and returns a static structure that starts with the hash function.
    let function = unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"PyHash_GetFuncDef".as_ptr());
        let describe = std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn() -> *const HashBytes>>(symbol);
        describe.ok_or_else(unknown)?().read()
    };
    HASH_BYTES.get_or_init(|| function);
    let set = PySet::new(py, [1, 2])?;
    set.discard(1)?;
    let size: usize = set.get_type().getattr("__basicsize__")?.extract()?;
    // SAFETY: the object has at least as many bytes as the structure, in which any bits are valid.
    let raw =
        (size >= size_of::<SetObject>()).then(|| unsafe { &*set.as_ptr().cast::<SetObject>() }).ok_or_else(unknown)?;
    let is_expected = (raw.filled, raw.used, raw.mask) == (2, 1, 7)
        && std::ptr::eq(raw.table, raw.small_table.as_ptr())
        && raw.small_table.map(|slot| slot.hash)[..4] == [0, -1, 2, 0]
        && ["a", "a longer text"]
            .iter()
            .all(|text| PyString::new(py, text).hash().ok() == Some(hash_text(text.as_bytes()) as isize));
    is_expected.then(|| _ = DUMMY.get_or_init(|| raw.small_table[1].key.expose_provenance())).ok_or_else(unknown)
}

/// Makes compiled code use CPython's hashes. Panics if any code has run with others.
pub fn adopt_hashes(py: Python<'_>) {
    let none = py.None().bind(py).hash().expect("None has a hash") as i64;
    assert!(SaltedHashes { text: hash_text, none }.install(), "nothing is hashed before there is a host");
}

fn hash_text(bytes: &[u8]) -> i64 {
    // SAFETY: the function only reads these bytes and a key that never changes, so it needs no GIL.
    let hash = HASH_BYTES
        .get()
        .filter(|_| !bytes.is_empty())
        .map(|it| unsafe { it(bytes.as_ptr().cast(), bytes.len().cast_signed()) });
    hash.map_or(0, |hash| if hash == -1 { -2 } else { hash as i64 })
}

/// The mark that the prelude keeps for a key with this hash.
fn mark_of(hash: i64) -> u64 {
    Some(hash.wrapping_add(1) as u64).filter(|&mark| mark != REMOVED).unwrap_or(1)
}

/// The object of an exact set or frozenset. Panics for any other value.
fn object_of(set: &Bound<'_, PyAny>) -> *mut SetObject {
    assert!(
        DUMMY.get().is_some() && (set.is_exact_instance_of::<PySet>() || set.is_exact_instance_of::<PyFrozenSet>())
    );
    set.as_ptr().cast()
}

impl<'py> Importer<'_, 'py> {
    /// The fields of a native set with the same slots as Python's. `types` are those of the fields.
    pub(super) fn set_fields(&mut self, set: &Bound<'py, PyAny>, types: &[Type]) -> Option<Vec<Imported>> {
        // SAFETY: the layout has been checked, and the table has `mask + 1` slots, whose keys are alive.
        let (slots, counts) = unsafe {
            let raw = &*object_of(set);
            let hold = |slot: &Slot| {
                (
                    slot.hash,
                    Bound::from_borrowed_ptr_or_opt(
                        set.py(),
                        if slot.hash == -1 { std::ptr::null_mut() } else { slot.key },
                    ),
                )
            };
            let slots: Vec<_> = std::slice::from_raw_parts(raw.table, raw.mask + 1).iter().map(hold).collect();
            (slots, [raw.used, raw.filled, raw.finger])
        };
        let element = types[4].kind().children()[0];
        let marks = Owned::zeroed(Shape::of(Type::int()), slots.len()).ok()?;
        let keys = Owned::zeroed(Shape::of(element), slots.len()).ok()?;
        for (at, (hash, key)) in slots.iter().enumerate() {
            let mark = if key.is_some() {
                mark_of(*hash)
            } else if *hash == -1 {
                REMOVED
            } else {
                0
            };
            // SAFETY: both buffers were made for these types, and have an element for each slot.
            unsafe {
                marks.as_object().data().cast::<u64>().add(at).write(mark);
                let place = keys.as_object().data().add(at * keys.as_object().width());
                key.as_ref().map_or(Some(()), |key| self.import_to(key, element, place))?;
            }
        }
        let counts = counts.map(|count| TypedValue::scalar(Type::int(), count as u64));
        Some(counts.into_iter().chain([self.keep(types[3], marks), self.keep(types[4], keys)]).collect())
    }
}

/// The marks of a native set's slots, followed by where its next `pop` starts to look.
pub fn arrangement(set: &TypedValue<'_>, compiler: &mut jitpad_compiler::Compiler) -> Vec<u64> {
    let fields = fields_of(set, compiler);
    let marks = fields[3].object_at(0);
    // SAFETY: the buffer holds ints, and no compiled code is running.
    let marks = unsafe { std::slice::from_raw_parts(marks.data().cast::<u64>(), marks.length()) };
    [marks, fields[2].words()].concat()
}

/// What a Python set is to hold.
pub struct Table<'py> {
    /// The keys in order, with their hashes.
    keys: Vec<(Bound<'py, PyAny>, i64)>,
    /// See [`arrangement`]. Without one, CPython places the keys.
    arrangement: Option<Vec<u64>>,
}

impl<'py> Exporter<'_, 'py> {
    pub(super) fn table_of(&mut self, set: &TypedValue<'_>, kind: ContainerKind) -> Result<Table<'py>, Diagnostic> {
        let [_, column] = columns(set, kind, self.compiler);
        self.require_keys(&column)?;
        let with_hash = |key: Bound<'py, PyAny>| key.hash().map(|hash| (key, hash as i64));
        let keys = self.export_column(&column)?.iter().map(with_hash).collect::<PyResult<Vec<_>>>();
        let keys = self.check(keys)?;
        let arrangement = arrangement(set, self.compiler);
        let marks = arrangement[..arrangement.len() - 1].iter().copied().filter(|mark| ![0, REMOVED].contains(mark));
        let is_exact = marks.eq(keys.iter().map(|&(_, hash)| hash.wrapping_add(1) as u64));
        // Only the hashes that come from addresses differ. Any order is then right, unless the program has seen
        // another.
        if !is_exact && self.crossing.ordered_sets.contains(&self.compiler.resolve(set.ty())) {
            return Err(unsupported("a set of new instances would have another order in Python"));
        }
        Ok(Table { keys, arrangement: is_exact.then_some(arrangement) })
    }
}

impl<'py> Table<'py> {
    pub(super) fn into_set(self, py: Python<'py>, kind: ContainerKind) -> PyResult<Bound<'py, PyAny>> {
        let set = match kind {
            ContainerKind::FrozenSet if self.arrangement.is_none() || self.keys.is_empty() => {
                return PyFrozenSet::new(py, self.keys.iter().map(|(key, _)| key)).map(Bound::into_any);
            }
            ContainerKind::FrozenSet => PyFrozenSet::empty(py)?.into_any(),
            _ => PySet::empty(py)?.into_any(),
        };
        self.fill(&set).map(|()| set)
    }

    /// Replaces the contents of a set.
    pub(super) fn replace(self, set: &Bound<'py, PyAny>) -> PyResult<()> {
        set.cast::<PySet>()?.clear();
        self.fill(set)
    }

    /// Fills a set, or a frozenset that nothing else has seen.
    fn fill(self, set: &Bound<'py, PyAny>) -> PyResult<()> {
        let raw = object_of(set);
        // SAFETY: the layout has been checked.
        let is_fresh = unsafe { (*raw).filled == 0 && (*raw).mask == 7 };
        let Some((&finger, marks @ [_, ..])) =
            self.arrangement.as_ref().filter(|_| is_fresh).and_then(|it| it.split_last())
        else {
            return self.keys.iter().try_for_each(|(key, _)| set.cast::<PySet>()?.add(key));
        };
        assert!(marks.len().is_power_of_two() && marks.len() >= 8 && marks.contains(&0));
        let dummy =
            Slot { key: std::ptr::with_exposed_provenance_mut(*DUMMY.get().expect("it has been checked")), hash: -1 };
        let used = self.keys.len();
        let mut keys = self.keys.into_iter().map(|(key, hash)| Slot { key: key.into_ptr(), hash });
        // SAFETY: the set has only its empty small table, and CPython frees a larger one with `PyMem_Free`. There is a
        // key for each mark in use, in the slot where CPython looks for it, and the table takes over its reference.
        unsafe {
            let table =
                if marks.len() == 8 { (*raw).table } else { ffi::PyMem_Calloc(marks.len(), size_of::<Slot>()).cast() };
            if table.is_null() {
                return Err(PyMemoryError::new_err(()));
            }
            for (at, &mark) in marks.iter().enumerate().filter(|&(_, &mark)| mark != 0) {
                table.add(at).write(if mark == REMOVED { dummy } else { keys.next().unwrap_or(dummy) });
            }
            (*raw).table = table;
            (*raw).mask = marks.len() - 1;
            (*raw).filled = marks.iter().filter(|&&mark| mark != 0).count();
            (*raw).used = used;
            (*raw).finger = finger as usize;
        }
        Ok(())
    }
}
