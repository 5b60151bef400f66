//! How a caller stops work on a file that is too large or takes too long.

use super::Result;

/// Each method returns [`Error::Stopped`](super::Error::Stopped) to stop the work.
pub trait Limits {
    /// Called before an allocation whose size the file decides.
    fn require_memory(&self, bytes: usize) -> Result<()>;

    /// Called regularly during long work.
    fn check_interrupt(&self) -> Result<()>;
}

/// Appends an item, asking the limits first if the vector has to grow.
pub(super) fn push<T>(items: &mut Vec<T>, item: T, limits: &dyn Limits) -> Result<()> {
    if items.len() == items.capacity() {
        limits.require_memory((2 * items.len()).saturating_mul(size_of::<T>()))?;
    }
    items.push(item);
    Ok(())
}
