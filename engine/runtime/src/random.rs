//! The Mersenne Twister behind `random` and `np.random`.
//!
//! Each routine names its generator by a small negative number. One that was never seeded seeds itself
//! from the system.

use std::hash::{BuildHasher, RandomState};

use jitpad_ir::ErrorKind;

use crate::routine::{fail, routines};
use crate::{Context, Result};

routines![
    random_new,
    random_swap_spare,
    random_seed,
    random_seed_word,
    random_unseed,
    random_float,
    random_bits,
    random_below
];

const WORDS: usize = 624;

#[derive(Clone)]
pub(crate) struct Twister {
    pub words: [u32; WORDS],
    pub next: usize,
}

fn scramble(word: u32, factor: u32) -> u32 {
    (word ^ word >> 30).wrapping_mul(factor)
}

impl Twister {
    pub fn from_word(seed: u32) -> Twister {
        let mut words = [seed; WORDS];
        for at in 1..WORDS {
            words[at] = scramble(words[at - 1], 1_812_433_253).wrapping_add(at as u32);
        }
        Twister { words, next: WORDS }
    }

    pub fn from_integer(seed: u64) -> Twister {
        let key = &[seed as u32, (seed >> 32) as u32][..if seed >> 32 == 0 { 1 } else { 2 }];
        let Twister { mut words, next } = Twister::from_word(19_650_218);
        for (round, at) in (1..WORDS).cycle().take(2 * WORDS - 1).enumerate() {
            let (factor, term) = match round {
                ..WORDS => (1_664_525, key[round % key.len()].wrapping_add((round % key.len()) as u32)),
                _ => (1_566_083_941, (at as u32).wrapping_neg()),
            };
            let previous = words[if round > 0 && at == 1 { WORDS - 1 } else { at - 1 }];
            words[at] = (words[at] ^ scramble(previous, factor)).wrapping_add(term);
        }
        words[0] = 1 << 31;
        Twister { words, next }
    }

    /// In three runs, within each of which no index wraps around, so that they vectorise.
    #[inline(never)]
    fn twist(&mut self) {
        const LAG: usize = 397;
        let mut step = |at: usize, next: usize, far: usize| {
            let joined = self.words[at] & 1 << 31 | self.words[next] & u32::MAX >> 1;
            self.words[at] = self.words[far] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df;
        };
        for at in 0..WORDS - LAG {
            step(at, at + 1, at + LAG);
        }
        for at in WORDS - LAG..WORDS - 1 {
            step(at, at + 1, at + LAG - WORDS);
        }
        step(WORDS - 1, 0, LAG - 1);
        self.next = 0;
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        if self.next >= WORDS {
            self.twist();
        }
        let mut word = self.words[self.next];
        self.next += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        (word ^ word >> 18).into()
    }

    fn bits(&mut self, count: u32) -> u64 {
        match count {
            0 => 0,
            1..=32 => self.word() >> (32 - count),
            _ => self.word() | self.bits(count - 32) << 32,
        }
    }
}

#[inline]
fn place<'a>(context: &'a mut Context<'_>, generator: i64) -> &'a mut Option<Box<Twister>> {
    let all = &mut context.state.generators;
    let at = generator.unsigned_abs() as usize;
    if all.len() <= at {
        all.resize_with(at + 1, || None);
    }
    &mut all[at]
}

#[inline]
fn twister<'a>(context: &'a mut Context<'_>, generator: i64) -> &'a mut Twister {
    #[cold]
    fn unseeded() -> Box<Twister> {
        Box::new(Twister::from_integer(RandomState::new().hash_one(())))
    }
    place(context, generator).get_or_insert_with(unseeded)
}

/// The numbers of a `random.Random`'s two generators are this and the one below. Those of `random` itself are -1 and -2.
fn random_new(context: &mut Context<'_>) -> Result<i64> {
    context.state.instances += 1;
    Ok(-1 - 2 * context.state.instances)
}

/// Keeps a normal deviate for later and returns the one kept before. Nan stands for none.
fn random_swap_spare(context: &mut Context<'_>, generator: i64, deviate: f64) -> Result<f64> {
    Ok(context.state.spare_deviates.insert(generator, deviate).unwrap_or(f64::NAN))
}

/// As `random.seed(n)`, given the magnitude of `n`.
fn random_seed(context: &mut Context<'_>, generator: i64, seed: u64) -> Result<()> {
    *place(context, generator) = Some(Twister::from_integer(seed).into());
    Ok(())
}

/// As `random.seed(n)` under Numba, which takes 32 bits and starts from them as NumPy does.
fn random_seed_word(context: &mut Context<'_>, generator: i64, seed: i64) -> Result<()> {
    *place(context, generator) = Some(Twister::from_word(seed as u32).into());
    Ok(())
}

/// As `random.seed()`.
fn random_unseed(context: &mut Context<'_>, generator: i64) -> Result<()> {
    *place(context, generator) = None;
    Ok(())
}

fn random_float(context: &mut Context<'_>, generator: i64) -> Result<f64> {
    let twister = twister(context, generator);
    Ok((twister.word() >> 5 << 26 | twister.word() >> 6) as f64 / (1u64 << 53) as f64)
}

fn random_bits(context: &mut Context<'_>, generator: i64, count: i64) -> Result<u64> {
    match count {
        ..0 => fail(ErrorKind::ValueError, "number of bits must be non-negative"),
        0..=64 => Ok(twister(context, generator).bits(count as u32)),
        _ => fail(ErrorKind::UnsupportedError, format!("{count} bits do not fit in a 64-bit int")),
    }
}

/// What `randrange`, `choice` and `shuffle` draw.
fn random_below(context: &mut Context<'_>, generator: i64, limit: u64) -> Result<u64> {
    let Some(top_bit) = limit.checked_ilog2() else {
        return fail(ErrorKind::ValueError, "empty range for randrange()");
    };
    let twister = twister(context, generator);
    loop {
        let drawn = twister.bits(top_bit + 1);
        if drawn < limit {
            return Ok(drawn);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn seeded_streams_are_pythons_and_numpys() {
        let drawn = run(|cx| {
            random_seed(cx, 0, 42)?;
            *place(cx, 1) = Some(Twister::from_word(42).into());
            let floats = [random_float(cx, 0)?, random_float(cx, 1)?];
            Ok(format!("{floats:?} {} {}", random_bits(cx, 0, 40)?, random_below(cx, 0, 1000)?))
        });
        assert_eq!(drawn, "[0.6394267984578837, 0.3745401188473625] 811856239313 281");
    }

    #[test]
    fn unseeded_streams_differ() {
        assert_ne!(run(|cx| random_bits(cx, 0, 64)), run(|cx| random_bits(cx, 0, 64)));
    }
}
