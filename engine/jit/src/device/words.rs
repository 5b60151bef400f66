//! A value of compiled code, as one word for each of its leaves.

use jitpad_ir::{Type, TypeKind};
use jitpad_runtime::{Object, Str};

/// Whatever it refers to is alive for as long as it is.
#[derive(Clone)]
pub struct Words {
    pub ty: Type,
    pub leaves: Vec<u64>,
}

impl Words {
    /// # Safety
    /// `address` holds a value of type `ty`, whose objects outlive the result.
    pub unsafe fn read(address: *const u8, ty: Type) -> Words {
        // SAFETY: as the caller promises.
        let bytes = unsafe { std::slice::from_raw_parts(address, ty.layout().size as usize) };
        Words { ty, leaves: Words::decode(bytes, ty) }
    }

    /// # Safety
    /// `address` has room for a value of type `ty`.
    pub unsafe fn write(leaves: &[u64], address: *mut u8, ty: Type) {
        if !leaves.is_empty() {
            // SAFETY: as the caller promises.
            Words::encode(leaves, unsafe { std::slice::from_raw_parts_mut(address, ty.layout().size as usize) }, ty);
        }
    }

    pub fn decode(bytes: &[u8], ty: Type) -> Vec<u64> {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        ty.layout()
            .leaves
            .iter()
            .map(|leaf| word(&bytes[leaf.offset as usize..][..leaf.scalar.bytes() as usize]))
            .collect()
    }

    pub fn encode(leaves: &[u64], bytes: &mut [u8], ty: Type) {
        for (leaf, word) in ty.layout().leaves.iter().zip(leaves) {
            let size = leaf.scalar.bytes() as usize;
            bytes[leaf.offset as usize..][..size].copy_from_slice(&word.to_le_bytes()[..size]);
        }
    }

    /// Takes the first item off a tuple.
    pub fn split_first(mut self) -> (Words, Words) {
        let (first, rest) = self.ty.kind().children().split_first().expect("the tuple has an item");
        let leaves = self.leaves.split_off(first.layout().leaves.len());
        (Words { ty: *first, leaves: self.leaves }, Words { ty: Type::tuple(rest.iter().copied()), leaves })
    }

    /// The object that a leaf refers to.
    pub fn object(&self, leaf: usize) -> Object {
        assert!(self.ty.layout().leaves[leaf].scalar == jitpad_ir::Scalar::Ref && self.leaves[leaf] != 0);
        // SAFETY: the leaf is a reference to a live object.
        unsafe { std::mem::transmute::<u64, Object>(self.leaves[leaf]) }
    }

    /// The string that a leaf of type `str` refers to.
    pub fn string(&self, leaf: usize) -> Str {
        // SAFETY: any object can be read as a string, since that only looks at its elements' bytes.
        unsafe { std::mem::transmute::<Object, Str>(self.object(leaf)) }
    }

    /// The arrays, strings and objects in the value, each with its leaves' positions.
    pub fn references(&self) -> Vec<(Type, Vec<usize>)> {
        let mut parts = Vec::new();
        let mut pending = vec![(self.ty, (0..self.leaves.len()).collect::<Vec<_>>())];
        while let Some((ty, mut positions)) = pending.pop() {
            match (ty.kind(), ty.array().is_none().then(|| ty.fields()).flatten()) {
                _ if ty.layout().ref_offsets().next().is_none() => {}
                (TypeKind::Union(variants), _) => {
                    let variant = variants[self.leaves[positions.remove(0)] as usize];
                    let take = |scalar| {
                        let shared = positions.iter().position(|&at| self.ty.layout().leaves[at].scalar == scalar);
                        positions.remove(shared.expect("a union has each variant's leaves"))
                    };
                    pending.push((variant, variant.layout().scalars().map(take).collect()));
                }
                (_, None) => parts.push((ty, positions)),
                (_, Some(fields)) => pending.extend(
                    fields.iter().map(|&field| (field, positions.drain(..field.layout().leaves.len()).collect())),
                ),
            }
        }
        parts
    }
}
