//! Takes the values of compiled code apart and puts them together, by their types.

use jitpad_ir::{Constant, Datum, Name, Scalar, Type};
use smallvec::{SmallVec, smallvec};

use crate::{Object, Str};

/// A value as its machine scalars. It holds no counts, so whoever reads one keeps its objects alive while it is used.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Leaves {
    ty: Type,
    /// A matrix takes six.
    words: SmallVec<[u64; 6]>,
}

/// A value together with a count on each object that it refers to.
pub struct Retained(Leaves);

impl Retained {
    pub fn new(value: Leaves) -> Retained {
        value.retain();
        Retained(value)
    }

    /// # Safety
    /// `address` holds a value of type `ty`, whose counts pass to the result.
    pub unsafe fn take(address: *const u8, ty: Type) -> Retained {
        // SAFETY: as the caller promises.
        Retained(unsafe { Leaves::read(address, ty) })
    }
}

impl std::ops::Deref for Retained {
    type Target = Leaves;

    fn deref(&self) -> &Leaves {
        &self.0
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        self.0.references().for_each(crate::object::release);
    }
}

impl Leaves {
    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn zeroed(ty: Type) -> Leaves {
        Leaves { ty, words: smallvec![0; ty.layout().leaves.len()] }
    }

    /// A number, or an address that owns nothing, from its bit pattern.
    pub fn scalar(ty: Type, bits: u64) -> Leaves {
        assert!(ty.scalar().is_some_and(|scalar| scalar != Scalar::Ref), "{ty} is not a plain scalar");
        Leaves { ty, words: smallvec![bits] }
    }

    /// # Safety
    /// The words are those of a value of this type.
    pub unsafe fn from_words(ty: Type, words: impl Iterator<Item = u64>) -> Leaves {
        Leaves { ty, words: words.collect() }
    }

    /// One word for each leaf, with zeros above the leaf's width.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The same leaves under another type, as when an empty list's element type is settled.
    pub fn retyped(self, ty: Type) -> Leaves {
        assert!(self.ty == ty || self.ty.layout().leaves == ty.layout().leaves, "{} cannot become {ty}", self.ty);
        Leaves { ty, ..self }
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
                self.fields()?.iter().map(Leaves::constant).collect::<Option<Vec<_>>>()?,
            )),
        }
    }

    /// Is `None` for the address of anything but a string.
    pub fn of_constant(constant: &Constant) -> Option<Leaves> {
        let ty = constant.ty;
        match &constant.datum {
            Datum::Zeroed => Some(Leaves::zeroed(ty)),
            Datum::Bits(bits) => Some(Leaves { ty, words: smallvec![*bits] }),
            Datum::Text(text) => Some(Leaves { ty, words: smallvec![Str::constant(*text) as u64] }),
            Datum::Fields(fields) => Some(Leaves::aggregate(
                ty,
                fields.iter().map(Leaves::of_constant).collect::<Option<Vec<_>>>()?.into_iter(),
            )),
            Datum::Symbol(_) => None,
        }
    }

    /// The string, if it is one.
    pub fn string(&self) -> Option<Str> {
        self.object().filter(|_| self.ty == Type::str()).map(Str::of)
    }

    pub fn reference(ty: Type, object: Object) -> Leaves {
        Leaves { ty, words: smallvec![object.address() as u64] }
    }

    pub fn aggregate(ty: Type, fields: impl Iterator<Item = Leaves>) -> Leaves {
        Leaves { ty, words: fields.flat_map(|field| field.words).collect() }
    }

    /// # Safety
    /// The object has an element at `index`, of type `ty`.
    pub unsafe fn element(object: Object, index: usize, ty: Type) -> Leaves {
        // SAFETY: as the caller promises.
        unsafe { Leaves::read(object.data().add(index * object.width()), ty) }
    }

    /// # Safety
    /// The object has a zeroed element at `index`, of this value's type.
    pub unsafe fn store(&self, object: Object, index: usize) {
        // SAFETY: as the caller promises.
        unsafe { self.write(object.data().add(index * object.width())) };
        self.retain();
    }

    /// # Safety
    /// `address` holds a value of type `ty`.
    pub unsafe fn read(address: *const u8, ty: Type) -> Leaves {
        let words = ty.layout().leaves.iter().map(|leaf| {
            let mut bytes = [0; 8];
            // SAFETY: the leaf is there, and no scalar is larger than the buffer.
            unsafe { address.add(leaf.offset as usize).copy_to(bytes.as_mut_ptr(), leaf.scalar.bytes() as usize) };
            u64::from_le_bytes(bytes)
        });
        Leaves { ty, words: words.collect() }
    }

    /// # Safety
    /// `address` has room for a value of this type.
    pub unsafe fn write(&self, address: *mut u8) {
        for (leaf, word) in self.ty.layout().leaves.iter().zip(&self.words) {
            // SAFETY: the leaf is within the room.
            unsafe {
                address.add(leaf.offset as usize).copy_from(word.to_le_bytes().as_ptr(), leaf.scalar.bytes() as usize)
            };
        }
    }

    fn references(&self) -> impl Iterator<Item = Option<Object>> {
        let words = self.ty.layout().scalars().zip(&self.words).filter(|&(scalar, _)| scalar == Scalar::Ref);
        // SAFETY: a leaf of this kind is null or the address of a live object.
        words.map(|(_, &word)| unsafe { Object::at(word as usize) })
    }

    pub(crate) fn retain(&self) {
        self.references().for_each(crate::object::retain);
    }

    /// What it refers to, if it is one reference and not null.
    pub fn object(&self) -> Option<Object> {
        self.references().next().filter(|_| self.words.len() == 1)?
    }

    pub fn fields(&self) -> Option<Vec<Leaves>> {
        let mut words = self.words.iter().copied();
        let field = |&ty: &Type| Leaves { ty, words: words.by_ref().take(ty.layout().leaves.len()).collect() };
        Some(self.ty.fields()?.iter().map(field).collect())
    }

    /// The value that a union holds. Any other value is its own variant.
    pub fn variant(&self) -> Leaves {
        if !self.ty.is_union() {
            return self.clone();
        }
        let ty = self.ty.variants()[self.words[0] as usize];
        Leaves { ty, words: shared_leaves(ty, self.ty).map(|at| self.words[at]).collect() }
    }

    /// Panics unless its type is one of the union's variants.
    pub fn in_union(&self, union: Type) -> Leaves {
        let mut whole = Leaves::zeroed(union);
        whole.words[0] =
            union.variants().iter().position(|&variant| variant == self.ty).expect("it is a variant") as u64;
        for (at, &word) in shared_leaves(self.ty, union).zip(&self.words) {
            whole.words[at] = word;
        }
        whole
    }
}

/// Which of a union's leaves holds each leaf of one of its variants.
fn shared_leaves(variant: Type, union: Type) -> impl Iterator<Item = usize> {
    let mut spare: SmallVec<[(usize, Scalar); 8]> = union.layout().scalars().enumerate().skip(1).collect();
    variant.layout().scalars().filter_map(move |scalar| {
        let at = spare.iter().position(|&(_, other)| other == scalar)?;
        Some(spare.remove(at).0)
    })
}
