//! How a type is held in registers and in memory.
//!
//! Every type flattens to a list of scalars, its leaves. Counting references therefore needs no code per type: it
//! applies to the `Ref` leaves, which are null where a union's present variant does not use them.

use super::Scalar;

/// One of the machine scalars that a value flattens to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub scalar: Scalar,
    /// Bytes from the start of the value in memory.
    pub offset: u32,
}

/// The layout of a type. Fields are placed as in a C struct.
///
/// A union is a tag, which is the variant's index, followed by leaves that the variants share: a variant's nth leaf of
/// some scalar type is stored in the union's nth leaf of that type.
#[derive(Clone, Debug)]
pub struct Layout {
    pub leaves: Vec<Leaf>,
    pub field_offsets: Vec<u32>,
    pub size: u32,
    pub align: u32,
}

impl Layout {
    pub const TAG: Scalar = Scalar::U8;

    pub(super) fn of_union<'a>(variants: impl Iterator<Item = &'a Layout>) -> Layout {
        let mut shared = Vec::new();
        for variant in variants {
            let mut spare = shared.clone();
            for scalar in variant.scalars() {
                match spare.iter().position(|&other| other == scalar) {
                    Some(at) => drop(spare.remove(at)),
                    None => shared.push(scalar),
                }
            }
        }
        let fields: Vec<Layout> = std::iter::once(Layout::TAG).chain(shared).map(Layout::of_scalar).collect();
        Layout::of_struct(fields.iter())
    }

    pub(super) fn of_scalar(scalar: Scalar) -> Layout {
        let size = scalar.bytes();
        Layout { leaves: vec![Leaf { scalar, offset: 0 }], field_offsets: Vec::new(), size, align: size }
    }

    pub(super) fn of_struct<'a>(fields: impl Iterator<Item = &'a Layout>) -> Layout {
        let mut layout = Layout { leaves: Vec::new(), field_offsets: Vec::new(), size: 0, align: 1 };
        for field in fields {
            let start = layout.size.next_multiple_of(field.align);
            layout.leaves.extend(field.leaves.iter().map(|leaf| Leaf { offset: start + leaf.offset, ..*leaf }));
            layout.field_offsets.push(start);
            layout.size = start + field.size;
            layout.align = layout.align.max(field.align);
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        layout
    }

    pub fn scalars(&self) -> impl Iterator<Item = Scalar> {
        self.leaves.iter().map(|leaf| leaf.scalar)
    }

    /// The byte offsets of the counted references.
    pub fn ref_offsets(&self) -> impl Iterator<Item = u32> {
        self.leaves.iter().filter(|leaf| leaf.scalar == Scalar::Ref).map(|leaf| leaf.offset)
    }
}
