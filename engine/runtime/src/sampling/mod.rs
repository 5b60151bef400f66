//! `np.random`: three dialects that turn uniform bits into the same distributions, each in a way of its own.
//!
//! A routine's first arguments name a stream: the object of a `RandomState` or `Generator`, or else null and whether
//! the caller is under Numba, which has a shared stream apart from NumPy's. The prelude checks the parameters.

mod continuous;
mod discrete;
mod integers;
mod pcg;
mod ziggurat;
mod ziggurat_tables;

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};

use crate::matrix::Lent;
use crate::random::Twister;
use crate::routine::routines;
use crate::{Context, Object, Owned, Result, TwisterState};
pub use pcg::Pcg64;

#[derive(Clone)]
pub(crate) struct Stream {
    engine: Engine,
    dialect: Dialect,
    /// The polar method makes normal deviates in pairs.
    spare_normal: Option<f64>,
}

#[derive(Clone)]
enum Engine {
    Twister(Box<Twister>),
    Pcg(Pcg64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Legacy,
    Numba,
    Generator,
}

impl Pcg64 {
    /// The object behind a `Generator` that goes on from this state.
    pub fn into_stream(self) -> Result<Owned> {
        Owned::foreign(RefCell::new(Stream {
            engine: Engine::Pcg(self),
            dialect: Dialect::Generator,
            spare_normal: None,
        }))
    }

    /// The state that such an object has reached.
    pub fn of_stream(object: Object) -> Option<Pcg64> {
        match &object.foreign::<RefCell<Stream>>()?.borrow().engine {
            Engine::Pcg(pcg) => Some(pcg.clone()),
            Engine::Twister(_) => None,
        }
    }
}

impl Stream {
    pub fn from_twister_state(state: &TwisterState) -> Stream {
        Stream { spare_normal: state.spare_normal, ..Stream::legacy(state.twister(), false) }
    }

    pub fn twister_state(&self) -> Option<TwisterState> {
        match &self.engine {
            Engine::Twister(twister) => Some(TwisterState::new(twister, self.spare_normal)),
            Engine::Pcg(_) => None,
        }
    }

    fn legacy(twister: Twister, in_numba: bool) -> Stream {
        let dialect = if in_numba { Dialect::Numba } else { Dialect::Legacy };
        Stream { engine: Engine::Twister(Box::new(twister)), dialect, spare_normal: None }
    }

    fn next_u32(&mut self) -> u32 {
        match &mut self.engine {
            Engine::Twister(twister) => twister.word() as u32,
            Engine::Pcg(pcg) => pcg.next_u32(),
        }
    }

    fn next_u64(&mut self) -> u64 {
        match &mut self.engine {
            Engine::Twister(twister) => twister.word() << 32 | twister.word(),
            Engine::Pcg(pcg) => pcg.next_u64(),
        }
    }

    /// From 0 up to 1.
    fn uniform(&mut self) -> f64 {
        let bits = match &mut self.engine {
            Engine::Twister(twister) => twister.word() >> 5 << 26 | twister.word() >> 6,
            Engine::Pcg(pcg) => pcg.next_u64() >> 11,
        };
        bits as f64 / (1u64 << 53) as f64
    }

    fn uniform_single(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 / (1 << 24) as f32
    }
}

fn with_stream<T>(
    context: &mut Context<'_>,
    own: Option<Object>,
    in_numba: bool,
    f: impl FnOnce(&mut Stream) -> T,
) -> T {
    match own {
        Some(object) => f(&mut object.foreign::<RefCell<Stream>>().expect("the prelude passes a stream").borrow_mut()),
        None => f(context.state.shared_streams[usize::from(in_numba)].get_or_insert_with(|| unseeded(in_numba))),
    }
}

#[cold]
fn unseeded(in_numba: bool) -> Stream {
    Stream::legacy(Twister::from_integer(RandomState::new().hash_one(())), in_numba)
}

fn system_entropy(_: &mut Context<'_>) -> Result<u64> {
    Ok(RandomState::new().hash_one(()))
}

fn new_legacy_stream(_: &mut Context<'_>) -> Result<Owned> {
    Owned::foreign(RefCell::new(unseeded(false)))
}

fn seed_legacy_stream(context: &mut Context<'_>, own: Option<Object>, in_numba: bool, seed: i64) -> Result<()> {
    let seeded = Stream::legacy(Twister::from_word(seed as u32), in_numba && own.is_none());
    with_stream(context, own, in_numba, |stream| *stream = seeded);
    Ok(())
}

/// `entropy` is a `SeedSequence`'s words.
fn new_pcg_stream(_: &mut Context<'_>, [entropy]: Lent<1>) -> Result<Owned> {
    let words: Vec<u32> = entropy.row::<i64>(0).map(|word| word as u32).collect();
    Pcg64::new(&words).into_stream()
}

/// Fills a vector of any integer type with values from `low` to `low + span`, both included.
fn draw_integers(
    context: &mut Context<'_>,
    [out]: Lent<1>,
    own: Option<Object>,
    in_numba: bool,
    low: u64,
    span: u64,
) -> Result<()> {
    with_stream(context, own, in_numba, |stream| stream.fill_integers(out, low, span));
    Ok(())
}

macro_rules! distributions {
    ($($routine:ident = $method:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {
        routines![system_entropy, new_legacy_stream, seed_legacy_stream, new_pcg_stream, draw_integers, $($routine),*];

        $(fn $routine(cx: &mut Context<'_>, own: Option<Object>, in_numba: bool, $($parameter: $ty),*) -> Result<$result> {
            Ok(with_stream(cx, own, in_numba, |stream| stream.$method($($parameter),*)))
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
