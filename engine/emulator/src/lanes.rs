//! The registers of a warp, and operations on all of its lanes at once.
//!
//! Every register is 64 bits wide in every lane. An instruction reads only the bits of its own type, so the upper bits
//! may hold anything, and one 64-bit addition serves every integer width.

use std::array;
use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub, SubAssign};

pub const WARP_SIZE: usize = 32;

/// One register across a warp.
pub type Row = [u64; WARP_SIZE];

/// A set of lanes, which iterates in ascending order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub u32);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);

    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    /// The first `count` lanes.
    pub fn below(count: usize) -> Self {
        if count >= WARP_SIZE { Self::ALL } else { Self((1 << count) - 1) }
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn is_single(self) -> bool {
        self.0.is_power_of_two()
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// The lowest lane of a set that is not empty.
    pub fn first(self) -> usize {
        self.0.trailing_zeros() as usize % WARP_SIZE
    }

    /// Unlike a loop over the iterator, this can be unrolled and vectorised for a whole warp.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        if self == Self::ALL {
            for lane in 0..WARP_SIZE {
                visit(lane);
            }
        } else {
            for lane in self {
                visit(lane);
            }
        }
    }

    pub fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        Self(self.into_iter().fold(0, |kept, lane| kept | u32::from(keep(lane)) << lane))
    }

    /// The subset of these lanes in which a predicate register is true.
    #[inline(always)]
    pub fn where_true(self, row: &Row) -> Self {
        if self.is_single() {
            return if row[self.first()] & 1 != 0 { self } else { Self::NONE };
        }
        if self == Self::ALL {
            // The lanes nearly always agree. Testing for that vectorises, whereas collecting their bits does not.
            let (all, any) = row.iter().fold((u64::MAX, 0), |(all, any), value| (all & value, any | value));
            if (all ^ any) & 1 == 0 {
                return if all & 1 != 0 { Self::ALL } else { Self::NONE };
            }
        }
        self.filter(|lane| row[lane] & 1 != 0)
    }
}

pub struct LaneIter(Lanes);

impl IntoIterator for Lanes {
    type Item = usize;
    type IntoIter = LaneIter;

    fn into_iter(self) -> LaneIter {
        LaneIter(self)
    }
}

impl Iterator for LaneIter {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lanes = self.0;
        self.0 = Lanes(lanes.0 & lanes.0.wrapping_sub(1));
        (!lanes.is_empty()).then(|| lanes.first())
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Lanes {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Lanes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl SubAssign for Lanes {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// The index of a row of [`Registers`]. Constants and special registers have rows too, so every operand is a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub result: Register,
    /// The source registers. An operation with fewer than four ignores the rest.
    pub sources: [Register; 4],
}

/// A pure operation on registers, made by [`lanewise!`].
pub type Compute = fn(&mut Registers, &Operands, Lanes);

#[derive(Hash)]
pub struct Registers(Vec<AlignedRow>);

#[derive(Clone, Hash)]
#[repr(align(64))]
struct AlignedRow(Row);

impl Registers {
    pub fn new(count: usize) -> Self {
        Self(vec![AlignedRow([0; WARP_SIZE]); count])
    }

    #[inline(always)]
    pub fn map<const N: usize>(&mut self, operands: &Operands, lanes: Lanes, function: impl Fn([u64; N]) -> u64) {
        #[cfg(target_arch = "x86_64")]
        if lanes == Lanes::ALL && has_wide_vectors() {
            // SAFETY: The CPU has the features.
            return unsafe { self.map_warp(operands, function) };
        }
        for lane in lanes {
            self[operands.result][lane] = function(array::from_fn(|i| self[operands.sources[i]][lane]));
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn map_warp<const N: usize>(&mut self, operands: &Operands, function: impl Fn([u64; N]) -> u64) {
        let sources: [&Row; N] = array::from_fn(|i| &self[operands.sources[i]]);
        let mut result = [0; WARP_SIZE];
        for (lane, result) in result.iter_mut().enumerate() {
            *result = function(array::from_fn(|i| sources[i][lane]));
        }
        self[operands.result] = result;
    }

    #[inline(always)]
    pub fn assign(&mut self, register: Register, lanes: Lanes, values: &Row) {
        if lanes == Lanes::ALL {
            self[register] = *values;
        } else {
            for lane in lanes {
                self[register][lane] = values[lane];
            }
        }
    }

    pub fn fill(&mut self, register: Register, lanes: Lanes, value: u64) {
        if lanes == Lanes::ALL {
            self[register] = [value; WARP_SIZE];
        } else {
            for lane in lanes {
                self[register][lane] = value;
            }
        }
    }
}

impl Index<Register> for Registers {
    type Output = Row;

    #[inline(always)]
    fn index(&self, register: Register) -> &Row {
        &self.0[register.0 as usize].0
    }
}

impl IndexMut<Register> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Row {
        &mut self.0[register.0 as usize].0
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn has_wide_vectors() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

/// Runs `work` with AVX2 if the CPU has it. The code that is inlined into `work` is compiled twice for that.
#[inline(always)]
pub fn with_wide_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_wide_vectors() {
        #[target_feature(enable = "avx2,fma")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: The CPU has the features.
        return unsafe { wide(work) };
    }
    work()
}

/// A type that one lane of a register can hold. Integers are sign- or zero-extended when written.
pub trait LaneValue {
    fn from_lane(bits: u64) -> Self;
    fn into_lane(self) -> u64;
}

macro_rules! lane_values {
    ($($ty:ty),*: |$bits:ident| $from:expr, |$value:ident| $into:expr) => {$(
        impl LaneValue for $ty {
            #[inline(always)]
            fn from_lane($bits: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn into_lane(self) -> u64 {
                let $value = self;
                $into
            }
        }
    )*};
}

lane_values!(u8, u16, u32, i8, i16, i32, i64: |bits| bits as Self, |value| value as u64);
lane_values!(u64: |bits| bits, |value| value);
lane_values!(bool: |bits| bits & 1 != 0, |value| value.into());
lane_values!(f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits().into());
lane_values!(f64: |bits| f64::from_bits(bits), |value| value.to_bits());

/// Turns a typed function of one lane, such as `|a: f32, b: f32| a + b`, into a [`Compute`].
macro_rules! lanewise {
    (|$($source:ident: $ty:ty),*| $result:expr) => {{
        let compute: $crate::lanes::Compute = |registers, operands, lanes| {
            registers.map(operands, lanes, |[$($source),*]| {
                $(let $source = <$ty as $crate::lanes::LaneValue>::from_lane($source);)*
                $crate::lanes::LaneValue::into_lane($result)
            })
        };
        compute
    }};
}
pub(crate) use lanewise;
