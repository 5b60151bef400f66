//! The processor's sticky flags for floating-point errors, which are also how NumPy knows when to warn.

use std::ffi::c_int;

unsafe extern "C" {
    safe fn fetestexcept(flags: c_int) -> c_int;
    safe fn feclearexcept(flags: c_int) -> c_int;
    safe fn feraiseexcept(flags: c_int) -> c_int;
}

/// Each flag's bit on x86-64, and its name in `np.errstate`.
const FLAGS: [(c_int, &str); 4] = [(0x01, "invalid"), (0x04, "divide"), (0x08, "over"), (0x10, "under")];

#[derive(Clone, Copy)]
pub struct FloatFlags(c_int);

impl FloatFlags {
    /// Returns and clears the flags that have been raised on this thread.
    pub fn take() -> FloatFlags {
        let raised = fetestexcept(FLAGS.iter().fold(0, |all, (bit, _)| all | bit));
        // Clearing is many times slower than testing.
        if raised != 0 {
            feclearexcept(raised);
        }
        FloatFlags(raised)
    }

    /// Raises these flags on this thread.
    pub fn raise(self) {
        if self.0 != 0 {
            feraiseexcept(self.0);
        }
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        FLAGS.into_iter().filter(move |(bit, _)| self.0 & bit != 0).map(|(_, name)| name)
    }
}
