//! Sets of the places in which references are stored.

use std::ops::BitOr;

use jitpad_ir::Region;

/// A set of places that hold references: the elements of buffers, the globals, and fields by their offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overwrites(u32);

impl Overwrites {
    pub const ALL: Overwrites = Overwrites(u32::MAX);
    pub(crate) const BUFFERS: Overwrites = Overwrites(1);
    pub(crate) const GLOBALS: Overwrites = Overwrites(2);

    pub fn at(region: Region, offset: u32) -> Overwrites {
        match region {
            Region::Buffer => Overwrites::BUFFERS,
            Region::Global => Overwrites::GLOBALS,
            Region::Field => Overwrites(4 << (offset / 8 % (u32::BITS - 2))),
            // A reference that is stored there is not counted.
            Region::Frozen => Overwrites::default(),
            _ => Overwrites::ALL,
        }
    }

    pub fn overlaps(self, other: Overwrites) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Overwrites) -> Overwrites {
        Overwrites(self.0 & !other.0)
    }
}

impl BitOr for Overwrites {
    type Output = Overwrites;

    fn bitor(self, other: Overwrites) -> Overwrites {
        Overwrites(self.0 | other.0)
    }
}

impl FromIterator<Overwrites> for Overwrites {
    fn from_iter<I: IntoIterator<Item = Overwrites>>(sets: I) -> Overwrites {
        sets.into_iter().fold(Overwrites::default(), BitOr::bitor)
    }
}
