//! Uniform integers from 0 to `span`, inclusive. To match NumPy's sequences, each attempt has to consume as many bits
//! as NumPy's does.

use super::sampler::{Dialect, Sampler};
use crate::{ElementKind, Matrix};

impl Sampler {
    #[inline]
    pub fn bounded(&mut self, span: u64) -> u64 {
        if self.dialect == Dialect::Generator { self.by_words(span, multiplied) } else { self.masked(span) }
    }

    /// Draws by masking and rejection, which is what every dialect uses for shuffling.
    #[inline]
    pub fn masked(&mut self, span: u64) -> u64 {
        self.by_words(span, masked)
    }

    fn by_words(&mut self, span: u64, method: Method) -> u64 {
        match span {
            0 => 0,
            1..=0xffff_ffff => method(span, 32, &mut || self.next_u32().into()),
            _ => method(span, 64, &mut || self.next_u64()),
        }
    }

    pub fn fill_integers(&mut self, out: &Matrix<'_>, low: u64, span: u64) {
        let method: Method = if self.dialect == Dialect::Generator { multiplied } else { masked };
        let bits = if out.kind() == ElementKind::Bool { 1 } else { 8 * out.width() as u32 };
        // Several narrow attempts share a word, and what is left of the last word is dropped.
        let mut word = 0;
        let mut left = 0;
        for at in 0..out.shape().1 {
            let mut narrow = || {
                (word, left) = if left == 0 { (self.next_u32(), 32 - bits) } else { (word >> bits, left - bits) };
                u64::from(word) & ones(bits)
            };
            let drawn = if bits < 32 && span > 0 { method(span, bits, &mut narrow) } else { self.bounded(span) };
            out.write_bytes(at * out.width(), &low.wrapping_add(drawn).to_le_bytes()[..out.width()]);
        }
    }
}

/// A way to draw from 0 to a positive `span`, given a source of attempts that have `bits` random bits each.
type Method = fn(span: u64, bits: u32, attempt: &mut dyn FnMut() -> u64) -> u64;

fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn masked(span: u64, _: u32, attempt: &mut dyn FnMut() -> u64) -> u64 {
    loop {
        let drawn = attempt() & u64::MAX >> span.leading_zeros();
        if drawn <= span {
            return drawn;
        }
    }
}

/// Draws by Lemire's method of multiplication and rejection.
fn multiplied(span: u64, bits: u32, attempt: &mut dyn FnMut() -> u64) -> u64 {
    loop {
        let product = u128::from(attempt()) * (u128::from(span) + 1);
        let fraction = product as u64 & ones(bits);
        if span == ones(bits) || fraction > span || fraction >= (ones(bits) - span) % (span + 1) {
            return (product >> bits) as u64;
        }
    }
}
