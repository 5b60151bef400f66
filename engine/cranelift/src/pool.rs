//! The thread pool that compiles a unit's functions in parallel.

use std::num::NonZero;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Few units have enough large functions to keep more threads busy.
const MAX_THREADS: usize = 3;

/// Runs `work` on this thread and, concurrently, on up to `extra_threads` threads of the pool.
pub(crate) fn run_in_parallel(extra_threads: usize, work: impl Fn() + Sync) {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let others = NonZero::new(jitpad_runtime::max_threads() - 1)?;
        let builder = ThreadPoolBuilder::new().num_threads(others.get().min(MAX_THREADS));
        builder.thread_name(|index| format!("cranelift-{index}")).build().ok()
    });
    // A forked child does not inherit the pool's threads, so it has to work alone.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    let is_wanted = extra_threads > 0 && *PROCESS == std::process::id();
    let Some(pool) = is_wanted.then(|| POOL.as_ref()).flatten() else { return work() };
    pool.in_place_scope(|scope| {
        for _ in 0..extra_threads.min(pool.current_num_threads()) {
            scope.spawn(|_| work());
        }
        work();
    });
}
