//! The threads that compile a unit's other functions meanwhile.

use std::num::NonZero;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Few units have enough functions of any size for more.
const MOST: usize = 3;

/// Runs `work` here, and on up to this many other threads at once.
pub(crate) fn share(helpers: usize, work: impl Fn() + Sync) {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let others = NonZero::new(std::thread::available_parallelism().ok()?.get() - 1)?;
        let builder = ThreadPoolBuilder::new().num_threads(others.get().min(MOST));
        builder.thread_name(|index| format!("cranelift-{index}")).build().ok()
    });
    // A forked child does not inherit the threads.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    let is_wanted = helpers > 0 && *PROCESS == std::process::id();
    let Some(pool) = is_wanted.then(|| POOL.as_ref()).flatten() else { return work() };
    pool.in_place_scope(|scope| {
        for _ in 0..helpers.min(pool.current_num_threads()) {
            scope.spawn(|_| work());
        }
        work();
    });
}
