//! Takes the values of compiled code apart and puts them together, by their types.

use std::marker::PhantomData;

use jitpad_ir::{Constant, Datum, Name, Scalar, Type};
use smallvec::{SmallVec, smallvec};

use crate::object::{release, retain};
use crate::{Object, Str};

/// A value of compiled code: its type, and one word for each *leaf*, which is a machine scalar in the type's layout.
///
/// It borrows its objects: each leaf of kind `ref` is null or the address of an object that stays alive for `'a`. Safe
/// methods rely on nothing else. What those objects contain is the concern of the unsafe methods that read them.
///
/// ```compile_fail,E0505
/// use jitpad_runtime::{Str, TypedValue};
/// let owned = Str::allocate("gone").unwrap();
/// let value = TypedValue::reference(jitpad_ir::Type::str(), owned.as_object());
/// drop(owned);
/// value.string();
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TypedValue<'a> {
    ty: Type,
    /// Six words hold a two-dimensional array without allocating.
    words: SmallVec<[u64; 6]>,
    objects: PhantomData<Object<'a>>,
}

/// A value that owns a count on each object that it refers to.
///
/// ```compile_fail,E0515
/// use jitpad_runtime::{OwnedValue, TypedValue};
/// fn escape(owned: OwnedValue) -> TypedValue<'static> {
///     owned.value().clone()
/// }
/// ```
pub struct OwnedValue(TypedValue<'static>);

impl OwnedValue {
    pub fn new(value: TypedValue<'_>) -> OwnedValue {
        value.retain();
        // SAFETY: the new counts keep the objects alive, and `value()` lends them only while `self` lives.
        OwnedValue(unsafe { value.assume_alive() })
    }

    /// # Safety
    /// `address` holds a value of type `ty`, whose counts pass to the result.
    pub unsafe fn take(address: *const u8, ty: Type) -> OwnedValue {
        // SAFETY: guaranteed by the caller.
        OwnedValue(unsafe { TypedValue::read(address, ty) })
    }

    #[inline]
    pub fn value(&self) -> &TypedValue<'_> {
        &self.0
    }
}

impl Drop for OwnedValue {
    fn drop(&mut self) {
        for object in self.0.references() {
            // SAFETY: this value owns a count on each, and is not used again.
            unsafe { release(object) };
        }
    }
}

impl<'a> TypedValue<'a> {
    /// Detaches the value from what it borrows.
    ///
    /// # Safety
    /// Something else keeps the value's objects alive for as long as the result, or anything derived from it, is used.
    #[inline]
    pub unsafe fn assume_alive<'b>(self) -> TypedValue<'b> {
        TypedValue { ty: self.ty, words: self.words, objects: PhantomData }
    }

    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn zeroed(ty: Type) -> Self {
        TypedValue { ty, words: smallvec![0; ty.layout().leaves.len()], objects: PhantomData }
    }

    /// Makes a number, or an address that owns nothing, from its bit pattern.
    pub fn scalar(ty: Type, bits: u64) -> Self {
        assert!(ty.scalar().is_some_and(|scalar| scalar != Scalar::Ref), "{ty} is not a plain scalar");
        TypedValue { ty, words: smallvec![bits], objects: PhantomData }
    }

    /// # Safety
    /// The words are those of a value of this type, whose objects stay alive for `'a`.
    pub unsafe fn from_words(ty: Type, words: impl Iterator<Item = u64>) -> Self {
        TypedValue { ty, words: words.collect(), objects: PhantomData }
    }

    /// One word for each leaf, with zeros above the leaf's width.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Gives the value another type of the same layout, as when an empty list's element type becomes known.
    pub fn retyped(self, ty: Type) -> Self {
        assert!(self.ty == ty || self.ty.layout().leaves == ty.layout().leaves, "{} cannot become {ty}", self.ty);
        TypedValue { ty, ..self }
    }

    /// The value as a constant, if it is made of numbers and strings only.
    pub fn constant(&self) -> Option<Constant> {
        match (self.ty.scalar(), self.string()) {
            _ if self.ty.is_singleton() => Some(Constant::zeroed(self.ty)),
            (Some(scalar), _) => {
                (!scalar.is_address()).then(|| Constant { ty: self.ty, datum: Datum::Bits(self.words[0]) })
            }
            (_, Some(string)) => Some(Name::new(&string.to_str()).into()),
            _ => Some(Constant::fields(
                self.ty,
                self.fields()?.iter().map(TypedValue::constant).collect::<Option<Vec<_>>>()?,
            )),
        }
    }

    /// The value of a constant. Returns `None` if it holds the address of anything but a string.
    pub fn of_constant(constant: &Constant) -> Option<Self> {
        let ty = constant.ty;
        match &constant.datum {
            Datum::Zeroed => Some(TypedValue::zeroed(ty)),
            // No bit pattern but null is a constant reference.
            Datum::Bits(1..) if ty.layout().scalars().next() == Some(Scalar::Ref) => None,
            Datum::Bits(bits) => Some(TypedValue { ty, words: smallvec![*bits], objects: PhantomData }),
            Datum::Text(text) => {
                Some(TypedValue { ty, words: smallvec![Str::constant(*text) as u64], objects: PhantomData })
            }
            Datum::Fields(fields) => Some(TypedValue::aggregate(
                ty,
                fields.iter().map(TypedValue::of_constant).collect::<Option<Vec<_>>>()?.into_iter(),
            )),
            Datum::Symbol(_) => None,
        }
    }

    /// The value as a string, if it is one.
    pub fn string(&self) -> Option<Str<'a>> {
        self.object().filter(|_| self.ty == Type::str()).and_then(Str::of)
    }

    /// A value whose only leaf refers to `object`.
    pub fn reference(ty: Type, object: Object<'a>) -> Self {
        TypedValue { ty, words: smallvec![object.address() as u64], objects: PhantomData }
    }

    /// A tuple or record of these fields. Panics if a field has a number where `ty` has a reference.
    pub fn aggregate(ty: Type, fields: impl Iterator<Item = Self>) -> Self {
        let mut expected = ty.layout().scalars();
        let mut words = SmallVec::new();
        for field in fields {
            let mut found = field.ty.layout().scalars();
            for &word in &field.words {
                let is_reference = found.next() == Some(Scalar::Ref);
                assert!(
                    expected.next() != Some(Scalar::Ref) || is_reference || word == 0,
                    "{ty} has no field {}",
                    field.ty
                );
                words.push(word);
            }
        }
        TypedValue { ty, words, objects: PhantomData }
    }

    /// # Safety
    /// The object has an element of type `ty` at `index`, which is not overwritten while the result is in use.
    pub unsafe fn element(object: Object<'a>, index: usize, ty: Type) -> Self {
        // SAFETY: guaranteed by the caller.
        unsafe { TypedValue::read(object.data().add(index * object.width()), ty) }
    }

    /// # Safety
    /// The object has a zeroed element at `index`, of this value's type.
    pub unsafe fn store(&self, object: Object<'_>, index: usize) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.store_at(object.data().add(index * object.width())) };
    }

    /// Writes the value, with counts of its own.
    ///
    /// # Safety
    /// `address` has room for a value of this type, and holds no references.
    pub unsafe fn store_at(&self, address: *mut u8) {
        // SAFETY: guaranteed by the caller.
        unsafe { self.write(address) };
        self.retain();
    }

    /// # Safety
    /// `address` holds a value of type `ty`, whose objects stay alive for `'a`.
    pub unsafe fn read(address: *const u8, ty: Type) -> Self {
        let words = ty.layout().leaves.iter().map(|leaf| {
            let mut bytes = [0; 8];
            // SAFETY: the leaf is within the value, and no scalar is larger than the buffer.
            unsafe { address.add(leaf.offset as usize).copy_to(bytes.as_mut_ptr(), leaf.scalar.bytes() as usize) };
            u64::from_le_bytes(bytes)
        });
        TypedValue { ty, words: words.collect(), objects: PhantomData }
    }

    /// # Safety
    /// `address` has room for a value of this type.
    pub unsafe fn write(&self, address: *mut u8) {
        for (leaf, word) in self.ty.layout().leaves.iter().zip(&self.words) {
            // SAFETY: the leaf is within the room that the caller guarantees.
            unsafe {
                address.add(leaf.offset as usize).copy_from(word.to_le_bytes().as_ptr(), leaf.scalar.bytes() as usize)
            };
        }
    }

    /// The objects that the value's leaves refer to.
    pub fn objects(&self) -> impl Iterator<Item = Object<'a>> {
        self.references().flatten()
    }

    /// The same value, with each reference for which `replacement` gives another replaced.
    pub fn redirected(&self, replacement: impl Fn(Object<'a>) -> Option<Object<'a>>) -> Self {
        let mut new = self.clone();
        let words = self.ty.layout().scalars().zip(&mut new.words).filter(|&(scalar, _)| scalar == Scalar::Ref);
        for ((_, word), object) in words.zip(self.references()) {
            *word = object.and_then(&replacement).map_or(*word, |other| other.address() as u64);
        }
        new
    }

    fn references(&self) -> impl Iterator<Item = Option<Object<'a>>> {
        let words = self.ty.layout().scalars().zip(&self.words).filter(|&(scalar, _)| scalar == Scalar::Ref);
        // SAFETY: a leaf of this kind is null or the address of a live object.
        words.map(|(_, &word)| unsafe { Object::at(word as usize) })
    }

    pub(crate) fn retain(&self) {
        for object in self.references() {
            retain(object);
        }
    }

    /// The object that the value refers to, if the value is a single reference and not null.
    pub fn object(&self) -> Option<Object<'a>> {
        self.references().next().filter(|_| self.words.len() == 1)?
    }

    /// The object that leaf number `leaf` refers to. Panics unless that leaf is a reference and not null.
    pub fn object_at(&self, leaf: usize) -> Object<'a> {
        assert!(self.ty.layout().leaves[leaf].scalar == Scalar::Ref);
        // SAFETY: a `ref` leaf is null or the address of an object that stays alive for `'a`.
        unsafe { Object::at(self.words[leaf] as usize) }.expect("the reference is not null")
    }

    /// The string that leaf number `leaf` refers to. Panics unless it refers to one.
    pub fn string_at(&self, leaf: usize) -> Str<'a> {
        Str::of(self.object_at(leaf)).expect("the leaf is a string")
    }

    /// Splits a tuple into its first item and the tuple of the others. Panics for any other value.
    pub fn split_first(&self) -> (Self, Self) {
        let (&first, rest) = self.ty.items().and_then(<[Type]>::split_first).expect("the tuple has an item");
        let (head, tail) = self.words.split_at(first.layout().leaves.len());
        let part = |ty, words: &[u64]| TypedValue { ty, words: words.into(), objects: PhantomData };
        (part(first, head), part(Type::tuple(rest.iter().copied()), tail))
    }

    /// The fields of a tuple, a record or an array.
    pub fn fields(&self) -> Option<Vec<Self>> {
        let mut words = self.words.iter().copied();
        let field = |&ty: &Type| TypedValue {
            ty,
            words: words.by_ref().take(ty.layout().leaves.len()).collect(),
            objects: PhantomData,
        };
        Some(self.ty.fields()?.iter().map(field).collect())
    }

    /// The value that a union holds. Any other value is its own variant.
    pub fn variant(&self) -> Self {
        if !self.ty.is_union() {
            return self.clone();
        }
        let ty = self.ty.variants()[self.words[0] as usize];
        TypedValue { ty, words: shared_leaves(ty, self.ty).map(|at| self.words[at]).collect(), objects: PhantomData }
    }

    /// Wraps the value in a union. Panics unless `union` is one, and has the value's type among its variants.
    pub fn in_union(&self, union: Type) -> Self {
        assert!(union.is_union(), "{union} is not a union");
        let mut whole = TypedValue::zeroed(union);
        whole.words[0] =
            union.variants().iter().position(|&variant| variant == self.ty).expect("it is a variant") as u64;
        for (at, &word) in shared_leaves(self.ty, union).zip(&self.words) {
            whole.words[at] = word;
        }
        whole
    }
}

/// For each leaf of a variant, the index of the union's leaf that holds it.
fn shared_leaves(variant: Type, union: Type) -> impl Iterator<Item = usize> {
    let mut spare: SmallVec<[(usize, Scalar); 8]> = union.layout().scalars().enumerate().skip(1).collect();
    variant.layout().scalars().filter_map(move |scalar| {
        let at = spare.iter().position(|&(_, other)| other == scalar)?;
        Some(spare.remove(at).0)
    })
}

/// Reads the word of each leaf of `ty` from the bytes of a value. The words are plain numbers, and borrow nothing.
pub fn decode_words(bytes: &[u8], ty: Type) -> Vec<u64> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    ty.layout().leaves.iter().map(|leaf| word(&bytes[leaf.offset as usize..][..leaf.scalar.bytes() as usize])).collect()
}

/// Writes words to the places of the leaves of `ty` in the bytes of a value.
pub fn encode_words(words: &[u64], bytes: &mut [u8], ty: Type) {
    for (leaf, word) in ty.layout().leaves.iter().zip(words) {
        let size = leaf.scalar.bytes() as usize;
        bytes[leaf.offset as usize..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Owned, Slot, live_objects};

    #[test]
    #[should_panic(expected = "has no field")]
    fn a_number_cannot_pose_as_a_reference() {
        TypedValue::aggregate(Type::tuple([Type::str()]), std::iter::once(TypedValue::scalar(Type::int(), 8)));
    }

    #[test]
    fn an_object_cannot_pose_as_a_string() {
        let object = Owned::foreign(1).unwrap();
        assert!(TypedValue::reference(Type::str(), object.as_object()).string().is_none());
    }

    #[test]
    fn a_value_read_from_a_slot_outlives_the_slot() {
        let before = live_objects();
        let slot = Slot::default();
        slot.assign(&TypedValue::reference(Type::str(), Str::allocate("kept").unwrap().as_object()));
        let value = slot.read();
        drop(slot);
        assert_eq!(value.value().string().unwrap().to_str(), "kept");
        drop(value);
        assert_eq!(live_objects(), before);
    }
}
