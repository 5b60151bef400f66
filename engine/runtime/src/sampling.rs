//! The routines behind `np.random`. The prelude checks the distributions' parameters.
//!
//! Two arguments of each routine choose a sampler. `own` is the object of a `RandomState` or `Generator`. If it is
//! null, `in_numba` chooses between NumPy's global sampler and the separate one that code under Numba uses.

use std::cell::RefCell;

use jitpad_numerics::random::{Pcg64, Sampler, Twister, entropy};

use crate::binding::{Matrices, routines};
use crate::{Context, Object, Owned, Result};

/// Makes the object behind an `np.random.Generator` that continues from this state.
pub fn new_generator(state: Pcg64) -> Result<Owned> {
    Owned::foreign(RefCell::new(Sampler::generator(state)))
}

/// The current state of an object that [`new_generator`] made. Returns `None` for any other object.
pub fn generator_state(object: Object<'_>) -> Option<Pcg64> {
    object.foreign::<RefCell<Sampler>>()?.borrow().pcg_state()
}

fn with_sampler<T>(
    context: &mut Context<'_>,
    own: Option<Object<'_>>,
    in_numba: bool,
    f: impl FnOnce(&mut Sampler) -> T,
) -> T {
    match own {
        Some(object) => {
            f(&mut object.foreign::<RefCell<Sampler>>().expect("the prelude passes a sampler").borrow_mut())
        }
        None => f(context.state.samplers[usize::from(in_numba)].get_or_insert_with(|| unseeded(in_numba))),
    }
}

#[cold]
fn unseeded(in_numba: bool) -> Sampler {
    Sampler::legacy(Twister::from_entropy(), in_numba)
}

fn system_entropy(_: &mut Context<'_>) -> Result<u64> {
    Ok(entropy())
}

fn new_legacy_stream(_: &mut Context<'_>) -> Result<Owned> {
    Owned::foreign(RefCell::new(unseeded(false)))
}

fn seed_legacy_stream(context: &mut Context<'_>, own: Option<Object<'_>>, in_numba: bool, seed: i64) -> Result<()> {
    let seeded = Sampler::legacy(Twister::from_word(seed as u32), in_numba && own.is_none());
    with_sampler(context, own, in_numba, |sampler| *sampler = seeded);
    Ok(())
}

/// Makes the object behind a new `Generator`. `entropy` holds the words of its `SeedSequence`.
fn new_pcg_stream(_: &mut Context<'_>, [entropy]: Matrices<'_, 1>) -> Result<Owned> {
    let words: Vec<u32> = entropy.row::<i64>(0).map(|word| word as u32).collect();
    new_generator(Pcg64::new(&words))
}

/// Fills a vector of any integer type with values from `low` to `low + span`, both included.
fn draw_integers(
    context: &mut Context<'_>,
    [out]: Matrices<'_, 1>,
    own: Option<Object<'_>>,
    in_numba: bool,
    low: u64,
    span: u64,
) -> Result<()> {
    with_sampler(context, own, in_numba, |sampler| sampler.fill_integers(out, low, span));
    Ok(())
}

macro_rules! distributions {
    ($($routine:ident = $method:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {
        routines![system_entropy, new_legacy_stream, seed_legacy_stream, new_pcg_stream, draw_integers, $($routine),*];

        $(fn $routine(cx: &mut Context<'_>, own: Option<Object<'_>>, in_numba: bool, $($parameter: $ty),*) -> Result<$result> {
            Ok(with_sampler(cx, own, in_numba, |sampler| sampler.$method($($parameter),*)))
        })*
    };
}

distributions! {
    draw_uniform = uniform() -> f64;
    draw_uniform_single = uniform_single() -> f32;
    draw_bounded = bounded(span: u64) -> u64;
    draw_masked = masked(span: u64) -> u64;
    draw_normal = normal() -> f64;
    draw_exponential = exponential() -> f64;
    draw_gamma = gamma(shape: f64) -> f64;
    draw_beta = beta(a: f64, b: f64) -> f64;
    draw_pareto = pareto(a: f64) -> f64;
    draw_rayleigh = rayleigh() -> f64;
    draw_poisson = poisson(mean: f64) -> i64;
    draw_binomial = binomial(trials: i64, chance: f64) -> i64;
    draw_geometric = geometric(chance: f64) -> i64;
}
