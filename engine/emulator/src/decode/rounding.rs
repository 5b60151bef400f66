//! Software floating point, for the rounding modes that the host lacks and for half precision.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::lanes::LaneValue;

/// A rounding mode. An operation receives it as an extra operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub fn from_name(name: &str) -> Option<Self> {
        ["rn", "rz", "rm", "rp"].iter().position(|&known| known == name).map(|index| Self::from_lane(index as u64))
    }

    fn soft(self) -> Round {
        match self {
            Self::Nearest => Round::NearestTiesToEven,
            Self::Zero => Round::TowardZero,
            Self::Down => Round::TowardNegative,
            Self::Up => Round::TowardPositive,
        }
    }

    pub fn add<T: SoftFloat>(self, a: T, b: T) -> T {
        T::from_soft(a.soft().add_r(b.soft(), self.soft()).value)
    }

    pub fn multiply<T: SoftFloat>(self, a: T, b: T) -> T {
        T::from_soft(a.soft().mul_r(b.soft(), self.soft()).value)
    }

    pub fn divide<T: SoftFloat>(self, a: T, b: T) -> T {
        T::from_soft(a.soft().div_r(b.soft(), self.soft()).value)
    }

    pub fn multiply_add<T: SoftFloat>(self, a: T, b: T, c: T) -> T {
        T::from_soft(a.soft().mul_add_r(b.soft(), c.soft(), self.soft()).value)
    }

    /// The square root in this mode. For an `f32`, narrow the result in the same mode.
    pub fn square_root(self, a: f64) -> f64 {
        let nearest = a.sqrt();
        // Scaling keeps the residual of a tiny number from underflowing.
        let scale = if a < 1.0 { 2f64.powi(200) } else { 1.0 };
        let excess = (nearest * scale).mul_add(nearest * scale, -a * scale * scale);
        match (self, excess.partial_cmp(&0.0)) {
            (Self::Zero | Self::Down, Some(Ordering::Greater)) => nearest.next_down(),
            (Self::Up, Some(Ordering::Less)) => nearest.next_up(),
            _ => nearest,
        }
    }

    pub fn integer_to_float<T: SoftFloat>(self, a: i128) -> T {
        T::from_soft(T::Soft::from_i128_r(a, self.soft()).value)
    }

    pub fn convert<A: SoftFloat<Soft: FloatConvert<B::Soft>>, B: SoftFloat>(self, a: A) -> B {
        B::from_soft(a.soft().convert_r(self.soft(), &mut false).value)
    }
}

impl LaneValue for Rounding {
    fn from_lane(bits: u64) -> Self {
        [Self::Nearest, Self::Zero, Self::Down, Self::Up][bits as usize % 4]
    }

    fn into_lane(self) -> u64 {
        self as u64
    }
}

#[derive(Clone, Copy)]
pub struct F16(u16);

impl LaneValue for F16 {
    fn from_lane(bits: u64) -> Self {
        Self(bits as u16)
    }

    fn into_lane(self) -> u64 {
        self.0.into()
    }
}

/// A float type that has a software counterpart in `rustc_apfloat`.
pub trait SoftFloat: LaneValue + Sized {
    type Soft: Float;

    fn soft(self) -> Self::Soft {
        Self::Soft::from_bits(self.into_lane().into())
    }

    fn from_soft(soft: Self::Soft) -> Self {
        Self::from_lane(soft.to_bits() as u64)
    }
}

impl SoftFloat for F16 {
    type Soft = Half;
}

impl SoftFloat for f32 {
    type Soft = Single;
}

impl SoftFloat for f64 {
    type Soft = Double;
}
