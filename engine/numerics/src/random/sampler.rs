//! A source of random bits, together with the dialect that turns those bits into distributions.

use super::{Pcg64, Twister, TwisterState};

/// Draws from the distributions of `np.random`.
#[derive(Clone)]
pub struct Sampler {
    source: BitGenerator,
    pub(super) dialect: Dialect,
    /// The second of a pair of normal deviates, since the polar method makes two at a time.
    pub(super) spare_normal: Option<f64>,
}

#[derive(Clone)]
enum BitGenerator {
    Twister(Box<Twister>),
    Pcg(Pcg64),
}

/// Whose algorithms to use. `RandomState`, Numba and `Generator` draw different values from the same bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Legacy,
    Numba,
    Generator,
}

impl Sampler {
    pub fn from_twister_state(state: &TwisterState) -> Sampler {
        Sampler { spare_normal: state.spare_normal, ..Sampler::legacy(state.twister(), false) }
    }

    pub fn twister_state(&self) -> Option<TwisterState> {
        match &self.source {
            BitGenerator::Twister(twister) => Some(TwisterState::new(twister, self.spare_normal)),
            BitGenerator::Pcg(_) => None,
        }
    }

    /// The sampler of an `np.random.Generator`.
    pub fn generator(pcg: Pcg64) -> Sampler {
        Sampler { source: BitGenerator::Pcg(pcg), dialect: Dialect::Generator, spare_normal: None }
    }

    pub fn pcg_state(&self) -> Option<Pcg64> {
        match &self.source {
            BitGenerator::Pcg(pcg) => Some(pcg.clone()),
            BitGenerator::Twister(_) => None,
        }
    }

    /// The sampler of an `np.random.RandomState`, or of `np.random` under Numba.
    pub fn legacy(twister: Twister, in_numba: bool) -> Sampler {
        let dialect = if in_numba { Dialect::Numba } else { Dialect::Legacy };
        Sampler { source: BitGenerator::Twister(Box::new(twister)), dialect, spare_normal: None }
    }

    #[inline]
    pub(super) fn next_u32(&mut self) -> u32 {
        match &mut self.source {
            BitGenerator::Twister(twister) => twister.word() as u32,
            BitGenerator::Pcg(pcg) => pcg.next_u32(),
        }
    }

    #[inline]
    pub(super) fn next_u64(&mut self) -> u64 {
        match &mut self.source {
            BitGenerator::Twister(twister) => twister.word() << 32 | twister.word(),
            BitGenerator::Pcg(pcg) => pcg.next_u64(),
        }
    }

    /// A float in `[0, 1)` with 53 random bits.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        let bits = match &mut self.source {
            BitGenerator::Twister(twister) => twister.word() >> 5 << 26 | twister.word() >> 6,
            BitGenerator::Pcg(pcg) => pcg.next_u64() >> 11,
        };
        bits as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn uniform_single(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }
}
