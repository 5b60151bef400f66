//! A sampling profiler for the CPU.
//!
//! During a profile, functions get machine code of their own that has line tables and call markers, so nothing else pays
//! for those. A thread interrupts the running code every millisecond. The sample belongs to the line of its instruction,
//! or else to the marked call, or else to the nearest return address into the user's code.

mod signal;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use jitpad_ir::Span;
use jitpad_runtime::CallSite;
use jitpad_targets::NativeCode;
use rangemap::RangeMap;

use self::signal::{Handler, Sample, Subject, take_sample};

const INTERVAL: Duration = Duration::from_millis(1);
/// The tier of code that was not compiled here: the runtime's routines and the C library.
const RUNTIME: &str = "runtime";

/// Where the time went.
#[derive(Default)]
pub struct Profile {
    /// The time in native code, by the place in the source, if it is known, and by tier.
    pub native: IndexMap<(Option<Span>, &'static str), Duration>,
    /// The number of objects that each place allocated, and their bytes.
    pub allocations: IndexMap<Span, (u64, u64)>,
    /// The time in the engine outside native code, which includes compiling.
    pub in_engine: Duration,
    /// The time in the host's own interpreter.
    pub in_host: Duration,
}

pub struct Profiler {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Profile>>,
    sites: IndexMap<Span, &'static CallSite>,
    _handler: Handler,
}

#[derive(Default)]
struct Shared {
    is_native: AtomicBool,
    is_stopping: AtomicBool,
    code: Mutex<RangeMap<usize, (Option<Span>, &'static str)>>,
}

/// The nanoseconds that profiles have spent in the host's interpreter, which the host shares out among its lines.
pub static HOST_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

impl Profiler {
    /// Starts sampling this thread. `is_in_engine` says whether a host has left its interpreter for the engine.
    pub fn start(is_in_engine: fn() -> bool) -> std::io::Result<Profiler> {
        let (_handler, subject) = Handler::install();
        let shared = Arc::<Shared>::default();
        let own = shared.clone();
        let thread = thread::Builder::new().name("profiler".into()).spawn(move || own.run(subject, is_in_engine))?;
        Ok(Profiler { shared, thread: Some(thread), sites: IndexMap::new(), _handler })
    }

    pub fn set_native(&self, is_native: bool) {
        self.shared.is_native.store(is_native, Relaxed);
    }

    pub fn add_code(&self, code: &dyn NativeCode) {
        let Some(lines) = code.lines() else { return };
        self.shared.code().extend(lines.ranges.iter().map(|(range, span)| (range.clone(), (*span, lines.backend))));
    }

    /// The address that marks a call at this place.
    pub fn site(&mut self, span: Span) -> usize {
        std::ptr::from_ref(*self.sites.entry(span).or_insert_with(|| CallSite::leak(span))).expose_provenance()
    }

    pub fn finish(mut self) -> Profile {
        let counts = |site: &&CallSite| (site.span, (site.allocations.load(Relaxed), site.bytes.load(Relaxed)));
        let allocations = self.sites.values().map(counts).filter(|(_, (count, _))| *count > 0).collect();
        Profile { allocations, ..self.stop() }
    }

    fn stop(&mut self) -> Profile {
        self.shared.is_stopping.store(true, Relaxed);
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn code(&self) -> MutexGuard<'_, RangeMap<usize, (Option<Span>, &'static str)>> {
        self.code.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, subject: Subject, is_in_engine: fn() -> bool) -> Profile {
        let mut profile = Profile::default();
        let mut last = Instant::now();
        let mut place = (None, RUNTIME);
        // The native time that is waiting for its sample.
        let mut pending = Duration::ZERO;
        while !self.is_stopping.load(Relaxed) {
            thread::sleep(INTERVAL);
            if let Some(sample) = take_sample() {
                place = self.place_of(&sample, place.0);
                *profile.native.entry(place).or_default() += std::mem::take(&mut pending);
            }
            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
            if self.is_native.load(Relaxed) {
                pending += elapsed;
                subject.request_sample();
            } else if is_in_engine() {
                profile.in_engine += elapsed;
            } else {
                profile.in_host += elapsed;
                HOST_NANOSECONDS.fetch_add(elapsed.as_nanos() as u64, Relaxed);
            }
        }
        if !pending.is_zero() {
            *profile.native.entry(place).or_default() += pending;
        }
        profile
    }

    /// A sample's place in the source and its tier. With nothing else to go by, the place is the previous sample's.
    fn place_of(&self, sample: &Sample, previous: Option<Span>) -> (Option<Span>, &'static str) {
        let code = self.code();
        let (own, tier) = code.get(&sample.instruction).copied().unwrap_or((None, RUNTIME));
        // A return address is just past its call.
        let caller = || sample.stack.iter().find_map(|word| code.get(&word.wrapping_sub(1))?.0);
        (own.or(sample.site.map(|site| site.span)).or_else(caller).or(previous), tier)
    }
}
