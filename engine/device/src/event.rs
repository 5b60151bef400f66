//! Events, which order streams and time their work.

use std::sync::Arc;
use std::time::Duration;

use crate::raw::RawEvent;
use crate::{Device, Result};

/// A marker in a stream, which completes when the work queued before it has finished.
#[derive(Clone)]
pub struct Event {
    pub(crate) raw: Arc<dyn RawEvent>,
    pub(crate) device: Device,
}

impl Event {
    pub fn is_complete(&self) -> Result<bool> {
        self.raw.is_complete()
    }

    pub fn synchronize(&self) -> Result<()> {
        self.raw.synchronize()
    }

    /// Waits for both events and returns the time from `earlier` to this one, or zero if they came in the other order.
    pub fn elapsed_since(&self, earlier: &Event) -> Result<Duration> {
        self.device.check_owns("event", &earlier.device)?;
        earlier.synchronize()?;
        self.synchronize()?;
        self.raw.elapsed_since(&*earlier.raw)
    }
}
