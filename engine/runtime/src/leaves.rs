//! Takes the values of compiled code apart and puts them together, by their types.

use jitpad_ir::{Scalar, Type};

use crate::Object;

/// A value as its machine scalars. It holds no counts, so whoever reads one keeps its objects alive while it is used.
#[derive(Clone)]
pub struct Leaves {
    ty: Type,
    words: Vec<u64>,
}

impl Leaves {
    pub fn ty(&self) -> Type {
        self.ty
    }

    pub fn zeroed(ty: Type) -> Leaves {
        Leaves { ty, words: vec![0; ty.layout().leaves.len()] }
    }

    pub fn reference(ty: Type, object: Object) -> Leaves {
        Leaves { ty, words: vec![object.address() as u64] }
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
    pub(crate) unsafe fn read(address: *const u8, ty: Type) -> Leaves {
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
    pub(crate) unsafe fn write(&self, address: *mut u8) {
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

    /// The value that a union holds.
    pub fn variant(&self) -> Leaves {
        let ty = self.ty.variants()[self.words[0] as usize];
        Leaves { ty, words: shared_leaves(ty, self.ty).map(|at| self.words[at]).collect() }
    }

    /// Panics unless its type is one of the union's variants.
    pub fn in_union(&self, union: Type) -> Leaves {
        let mut whole = Leaves::zeroed(union);
        whole.words[0] =
            union.variants().iter().position(|&variant| variant == self.ty).expect("it is a variant") as u64;
        shared_leaves(self.ty, union).zip(&self.words).for_each(|(at, &word)| whole.words[at] = word);
        whole
    }
}

/// Which of a union's leaves holds each leaf of one of its variants.
fn shared_leaves(variant: Type, union: Type) -> impl Iterator<Item = usize> {
    let mut spare: Vec<(usize, Scalar)> = union.layout().scalars().enumerate().skip(1).collect();
    variant.layout().scalars().filter_map(move |scalar| {
        let at = spare.iter().position(|&(_, other)| other == scalar)?;
        Some(spare.remove(at).0)
    })
}
