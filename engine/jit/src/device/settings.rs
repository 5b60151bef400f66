//! How launches are checked and measured.

use std::rc::Rc;

use jitpad_device::{LaunchShape, Profile};
use jitpad_ir::Span;

use super::loaded::LoadedKernel;

/// The settings that commands change.
#[derive(Default)]
pub struct LaunchSettings {
    pub skips_sanitizer: bool,
    /// Whether each launch is waited for, so that `:time` can give it its own time.
    pub is_timed: bool,
    /// Each launch so far, while `:profile` runs.
    pub profiles: Option<Vec<ProfiledLaunch>>,
}

pub struct ProfiledLaunch {
    pub profile: Profile,
    pub kernel: Rc<LoadedKernel>,
    pub shape: LaunchShape,
    /// The loop or array expression that the kernel was made from.
    pub part: Option<Span>,
}
