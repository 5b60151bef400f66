//! The decimal digits of floats. The callers handle signs.

use std::fmt::LowerExp;
use std::str::FromStr;

/// No `float64` has more digits than this, in all or after the point.
pub(crate) const MAX_DIGITS: usize = 1100;

/// A finite magnitude: `digits` with a point after the first, times ten to the `exponent`.
pub(crate) struct Decimal {
    pub digits: String,
    pub exponent: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').expect("a finite float has an exponent");
        let digits = mantissa.chars().filter(char::is_ascii_digit).collect();
        Decimal { digits, exponent: exponent.parse().expect("an exponent is an integer") }
    }

    /// The fewest digits that read back as `x`, in `float32` if `single`.
    pub fn shortest(x: f64, single: bool) -> Decimal {
        if single { Decimal::shortest_of(x as f32) } else { Decimal::shortest_of(x) }
    }

    fn shortest_of<F: LowerExp + FromStr + PartialEq>(x: F) -> Decimal {
        let shortest = Decimal::parse(&format!("{x:e}"));
        if shortest.digits.ends_with(['0', '2', '4', '6', '8']) {
            return shortest;
        }
        // Of two candidates that are equally near, Rust takes the greater and Python the even one.
        let nearest = format!("{x:.*e}", shortest.digits.len() - 1);
        if nearest.parse().ok() == Some(x) { Decimal::parse(&nearest) } else { shortest }
    }

    /// Rounds `x` to one leading digit and `decimals` more.
    pub fn rounded(x: f64, decimals: usize) -> Decimal {
        let mut decimal = Decimal::parse(&format!("{x:.*e}", decimals.min(MAX_DIGITS)));
        decimal.digits += &"0".repeat(decimals.saturating_sub(MAX_DIGITS));
        decimal
    }

    pub fn trimmed(mut self) -> Decimal {
        self.digits.truncate(self.digits.trim_end_matches('0').len().max(1));
        self
    }

    pub fn positional(&self) -> Parts {
        let Ok(exponent) = usize::try_from(self.exponent) else {
            let zeros = "0".repeat(self.exponent.unsigned_abs() as usize - 1);
            return Parts { whole: "0".into(), fraction: zeros + &self.digits, exponent: None };
        };
        let (whole, fraction) = self.digits.split_at(self.digits.len().min(exponent + 1));
        Parts { whole: format!("{whole:0<0$}", exponent + 1), fraction: fraction.into(), exponent: None }
    }

    pub fn scientific(&self) -> Parts {
        let (whole, fraction) = self.digits.split_at(1);
        Parts { whole: whole.into(), fraction: fraction.into(), exponent: Some(self.exponent) }
    }
}

/// A magnitude, split into the parts in which it is written.
pub(crate) struct Parts {
    pub whole: String,
    pub fraction: String,
    pub exponent: Option<i32>,
}

impl Parts {
    /// Rounds `x` to `decimals` digits after the point.
    pub fn fixed(x: f64, decimals: usize) -> Parts {
        let text = format!("{:.*}", decimals.min(MAX_DIGITS), x.abs());
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let fraction = fraction.to_owned() + &"0".repeat(decimals.saturating_sub(MAX_DIGITS));
        Parts { whole: whole.into(), fraction, exponent: None }
    }

    /// Adds `.0` if the number would otherwise look like an integer.
    pub fn with_point_zero(mut self) -> Parts {
        if self.fraction.is_empty() && self.exponent.is_none() {
            self.fraction.push('0');
        }
        self
    }

    /// The text after the whole part: the point, the fraction and the exponent.
    pub fn tail(&self, always_point: bool) -> String {
        let point = if always_point || !self.fraction.is_empty() { "." } else { "" };
        let exponent = self.exponent.map(|exponent| format!("e{exponent:+03}")).unwrap_or_default();
        [point, &self.fraction, &exponent].concat()
    }
}
