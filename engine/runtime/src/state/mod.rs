//! What a session's routines remember from one cell to the next.

mod files;
mod print_options;
mod suspensions;

use jitpad_numerics::fft::Planner;
use jitpad_numerics::random::{Sampler, Twister, TwisterState};
use rustc_hash::FxHashMap;

pub use files::Files;
pub(crate) use files::{Handle, OpenFile};
pub(crate) use print_options::PrintOptions;
pub(crate) use suspensions::Suspension;
use suspensions::Suspensions;

/// The print options, random generators, open files and FFT plans of one session.
#[derive(Default)]
pub struct State {
    pub(crate) print_options: PrintOptions,
    pub(crate) twisters: Vec<Option<Box<Twister>>>,
    /// The second of a pair of normal deviates, keyed by the generator's number.
    pub(crate) spare_deviates: FxHashMap<i64, f64>,
    /// How many `random.Random` objects have been made.
    pub(crate) random_instances: i64,
    /// How many instances have been given an identity.
    pub(crate) identities: i64,
    /// The list that is `sys.argv`, once something has asked for it.
    pub(crate) arguments: Option<crate::Owned>,
    /// The global samplers of `np.random`: the first for code outside Numba, and the second for code under it.
    pub(crate) samplers: [Option<Sampler>; 2],
    pub files: Files,
    pub(crate) suspended: Suspensions,
    /// The number of threads that `set_num_threads` chose.
    pub(crate) threads: Option<usize>,
    /// What `set_parallel_chunksize` was given. It is only reported back, since chunks must not depend on it.
    pub(crate) chunk_size: i64,
    /// Whether `get_thread_id` gives 0 on every thread.
    pub(crate) hides_threads: bool,
    pub(crate) fft_planner: Option<Planner>,
}

/// The states of a session's random generators at one moment.
pub struct Generators {
    twisters: Vec<Option<Box<Twister>>>,
    spare_deviates: FxHashMap<i64, f64>,
    samplers: [Option<Sampler>; 2],
}

/// The number by which the prelude names the generator of the `random` module, outside Numba.
const RANDOM_MODULE: i64 = -1;

/// These methods let a host that has its own generators pass their states to compiled code, and take them back.
impl State {
    pub fn generators(&self) -> Generators {
        let State { twisters, spare_deviates, samplers, .. } = self;
        Generators { twisters: twisters.clone(), spare_deviates: spare_deviates.clone(), samplers: samplers.clone() }
    }

    pub fn set_generators(&mut self, saved: Generators) {
        Generators { twisters: self.twisters, spare_deviates: self.spare_deviates, samplers: self.samplers } = saved;
    }

    /// Makes the generators draw new seeds, so that a forked child does not repeat its parent's numbers.
    pub fn unseed(&mut self) {
        self.set_generators(State::default().generators());
    }

    pub fn random_module(&self) -> Option<TwisterState> {
        let spare = self.spare_deviates.get(&RANDOM_MODULE).copied().filter(|deviate| !deviate.is_nan());
        Some(TwisterState::new(self.twisters.get(RANDOM_MODULE.unsigned_abs() as usize)?.as_ref()?, spare))
    }

    pub fn set_random_module(&mut self, state: &TwisterState) {
        let at = RANDOM_MODULE.unsigned_abs() as usize;
        self.twisters.resize_with(self.twisters.len().max(at + 1), || None);
        self.twisters[at] = Some(state.twister().into());
        self.spare_deviates.insert(RANDOM_MODULE, state.spare_normal.unwrap_or(f64::NAN));
    }

    pub fn numpy_random(&self) -> Option<TwisterState> {
        self.samplers[0].as_ref()?.twister_state()
    }

    pub fn set_numpy_random(&mut self, state: &TwisterState) {
        self.samplers[0] = Some(Sampler::from_twister_state(state));
    }
}
