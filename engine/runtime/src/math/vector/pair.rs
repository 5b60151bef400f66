//! Double-double arithmetic: numbers held as the sum of two floats, which keeps the rounding errors of a formula's
//! leading terms.

use std::ops::{Add, Div, Mul, Neg};

/// A high part and a much smaller low part. The pair is *normalised* if the high part is their sum, rounded.
#[derive(Clone, Copy)]
pub struct Pair(pub f64, pub f64);

impl Pair {
    /// The exact sum of two floats. `large` must be zero, or have an exponent at least as large as that of `small`.
    #[inline(always)]
    pub fn ordered_sum(large: f64, small: f64) -> Pair {
        let sum = large + small;
        Pair(sum, small - (sum - large))
    }

    #[inline(always)]
    pub fn sum(x: f64, y: f64) -> Pair {
        let sum = x + y;
        let from_y = sum - x;
        Pair(sum, (x - (sum - from_y)) + (y - from_y))
    }

    #[inline(always)]
    pub fn product(x: f64, y: f64) -> Pair {
        Pair(x * y, x.mul_add(y, -(x * y)))
    }

    /// Adds a number that is no larger, which takes fewer steps than `+`.
    #[inline(always)]
    pub fn plus_smaller(self, other: Pair) -> Pair {
        Pair::ordered_sum(self.0, other.0).plus_tail(self.1 + other.1)
    }

    #[inline(always)]
    pub fn plus_tail(self, tail: f64) -> Pair {
        Pair(self.0, self.1 + tail)
    }

    /// Multiplies by a power of two.
    #[inline(always)]
    pub fn scaled(self, power: f64) -> Pair {
        Pair(self.0 * power, self.1 * power)
    }

    /// The sum rounded, and what the rounding left out.
    #[inline(always)]
    pub fn normalised(self) -> Pair {
        Pair::ordered_sum(self.0, self.1)
    }

    #[inline(always)]
    pub fn rounded(self) -> f64 {
        self.0 + self.1
    }
}

impl From<f64> for Pair {
    /// The low part is negative zero, since the optimiser can remove additions of that.
    #[inline(always)]
    fn from(x: f64) -> Pair {
        Pair(x, -0.0)
    }
}

impl Neg for Pair {
    type Output = Pair;

    #[inline(always)]
    fn neg(self) -> Pair {
        Pair(-self.0, -self.1)
    }
}

impl Add for Pair {
    type Output = Pair;

    #[inline(always)]
    fn add(self, other: Pair) -> Pair {
        Pair::sum(self.0, other.0).plus_tail(self.1 + other.1)
    }
}

/// One of the factors has to be normalised.
impl Mul for Pair {
    type Output = Pair;

    #[inline(always)]
    fn mul(self, other: Pair) -> Pair {
        let Pair(product, error) = Pair::product(self.0, other.0);
        Pair(product, self.0.mul_add(other.1, self.1.mul_add(other.0, error)))
    }
}

/// The divisor has to be normalised.
impl Div for Pair {
    type Output = Pair;

    #[inline(always)]
    fn div(self, other: Pair) -> Pair {
        let inverse = other.0.recip();
        let quotient = self.0 * inverse;
        let remainder = quotient.mul_add(-other.1, quotient.mul_add(-other.0, self.0) + self.1);
        Pair(quotient, remainder * inverse)
    }
}
