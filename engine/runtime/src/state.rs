//! What a session's routines remember from one cell to the next.

use rustc_hash::FxHashMap;
use rustfft::FftPlanner;

use crate::array::PrintOptions;
use crate::random::Twister;
use crate::sampling::Stream;

/// The print options, random generators and FFT plans of one session.
#[derive(Default)]
pub struct State {
    pub(crate) print_options: PrintOptions,
    pub(crate) generators: Vec<Option<Box<Twister>>>,
    /// The second of a pair of normal deviates, by generator.
    pub(crate) spare_deviates: FxHashMap<i64, f64>,
    /// How many `random.Random` objects have been made.
    pub(crate) instances: i64,
    /// The list that is `sys.argv`, once something has asked for it.
    pub(crate) arguments: Option<crate::Owned>,
    /// The streams of `np.random`, outside Numba and under it.
    pub(crate) shared_streams: [Option<Stream>; 2],
    pub(crate) suspended: crate::generators::Generators,
    /// What `set_num_threads` chose.
    pub(crate) threads: Option<usize>,
    pub(crate) fft_planner: Option<FftPlanner<f64>>,
}

/// A Mersenne Twister's state, as `random.getstate` and `np.random.get_state` give it.
pub struct TwisterState {
    pub words: [u32; 624],
    pub position: usize,
    pub spare_normal: Option<f64>,
}

impl TwisterState {
    pub(crate) fn new(twister: &Twister, spare_normal: Option<f64>) -> TwisterState {
        TwisterState { words: twister.words, position: twister.next, spare_normal }
    }

    pub(crate) fn twister(&self) -> Twister {
        Twister { words: self.words, next: self.position }
    }
}

/// The number by which the prelude names the generator of the `random` module, outside Numba.
const RANDOM_MODULE: i64 = -1;

/// These let a host that has generators of its own hand their states to compiled code, and take them back.
impl State {
    pub fn random_module(&self) -> Option<TwisterState> {
        let spare = self.spare_deviates.get(&RANDOM_MODULE).copied().filter(|deviate| !deviate.is_nan());
        Some(TwisterState::new(self.generators.get(RANDOM_MODULE.unsigned_abs() as usize)?.as_ref()?, spare))
    }

    pub fn set_random_module(&mut self, state: &TwisterState) {
        let at = RANDOM_MODULE.unsigned_abs() as usize;
        self.generators.resize_with(self.generators.len().max(at + 1), || None);
        self.generators[at] = Some(state.twister().into());
        self.spare_deviates.insert(RANDOM_MODULE, state.spare_normal.unwrap_or(f64::NAN));
    }

    pub fn numpy_random(&self) -> Option<TwisterState> {
        self.shared_streams[0].as_ref()?.twister_state()
    }

    pub fn set_numpy_random(&mut self, state: &TwisterState) {
        self.shared_streams[0] = Some(Stream::from_twister_state(state));
    }
}
