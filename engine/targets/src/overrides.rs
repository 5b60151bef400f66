//! The thread's active target. The engine reads it once, on entry, and passes the target down as an argument.

use std::cell::Cell;
use std::marker::PhantomData;

use jitpad_ir::Name;

thread_local! {
    static OVERRIDE: Cell<Option<Name>> = const { Cell::new(None) };
}

/// Makes `target` the active target of this thread until the guard drops.
pub fn target_override(target: &str) -> OverrideGuard {
    OverrideGuard { previous: OVERRIDE.replace(Some(target.into())), thread_bound: PhantomData }
}

/// The target of this thread's innermost [`target_override`], if there is one.
pub fn current_override() -> Option<Name> {
    OVERRIDE.get()
}

/// Restores the previous override when it is dropped.
#[must_use = "the override ends when the guard drops"]
pub struct OverrideGuard {
    previous: Option<Name>,
    thread_bound: PhantomData<*const ()>,
}

impl Drop for OverrideGuard {
    fn drop(&mut self) {
        OVERRIDE.set(self.previous);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_nest_and_survive_a_panic() {
        let _outer = target_override("cuda");
        let unwound = std::panic::catch_unwind(|| {
            let _inner = target_override("cpu");
            std::panic::resume_unwind(Box::new(current_override()));
        });
        assert_eq!(unwound.unwrap_err().downcast_ref(), Some(&Some(Name::new("cpu"))));
        assert_eq!(current_override(), Some("cuda".into()));
    }

    #[test]
    fn threads_do_not_share_an_override() {
        let _guard = target_override("cuda");
        assert_eq!(std::thread::spawn(current_override).join().unwrap(), None);
    }
}
