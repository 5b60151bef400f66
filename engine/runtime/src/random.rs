//! The routines behind Python's `random` module.
//!
//! Each routine names its Mersenne Twister by a small negative number. A generator that was never seeded seeds itself
//! from the system.

use jitpad_ir::ErrorKind;
use jitpad_numerics::random::Twister;

use crate::binding::routines;
use crate::error::fail;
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

#[inline]
fn place<'a>(context: &'a mut Context<'_>, generator: i64) -> &'a mut Option<Box<Twister>> {
    let all = &mut context.state.twisters;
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
        Box::new(Twister::from_entropy())
    }
    place(context, generator).get_or_insert_with(unseeded)
}

/// Allocates the two generators of a `random.Random`: the returned number, and the one below it. Those of the `random`
/// module itself are -1 and -2.
fn random_new(context: &mut Context<'_>) -> Result<i64> {
    context.state.random_instances += 1;
    Ok(-1 - 2 * context.state.random_instances)
}

/// Stores a normal deviate for later, and returns the one stored before. NaN stands for none.
fn random_swap_spare(context: &mut Context<'_>, generator: i64, deviate: f64) -> Result<f64> {
    Ok(context.state.spare_deviates.insert(generator, deviate).unwrap_or(f64::NAN))
}

/// Implements `random.seed(n)`, given the magnitude of `n`.
fn random_seed(context: &mut Context<'_>, generator: i64, seed: u64) -> Result<()> {
    *place(context, generator) = Some(Twister::from_integer(seed).into());
    Ok(())
}

/// Implements `random.seed(n)` under Numba, which takes 32 bits and seeds as NumPy does.
fn random_seed_word(context: &mut Context<'_>, generator: i64, seed: i64) -> Result<()> {
    *place(context, generator) = Some(Twister::from_word(seed as u32).into());
    Ok(())
}

/// Implements `random.seed()`.
fn random_unseed(context: &mut Context<'_>, generator: i64) -> Result<()> {
    *place(context, generator) = None;
    Ok(())
}

fn random_float(context: &mut Context<'_>, generator: i64) -> Result<f64> {
    Ok(twister(context, generator).uniform())
}

fn random_bits(context: &mut Context<'_>, generator: i64, count: i64) -> Result<u64> {
    match count {
        ..0 => fail(ErrorKind::ValueError, "number of bits must be non-negative"),
        0..=64 => Ok(twister(context, generator).bits(count as u32)),
        _ => fail(ErrorKind::UnsupportedError, format!("{count} bits do not fit in a 64-bit int")),
    }
}

/// Draws an integer below `limit`, as `randrange`, `choice` and `shuffle` do.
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
