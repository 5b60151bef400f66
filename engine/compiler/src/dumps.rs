//! Which IR to keep as text while compiling.

use jitpad_pass::DumpRequest;

use crate::Specialisation;

/// Which passes to dump, and for which functions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dumps {
    pub request: DumpRequest,
    /// The name of the only function to dump, or `None` for all the user's functions.
    pub function: Option<String>,
}

impl Dumps {
    /// What to dump for one function. Functions that are not [shown](Specialisation::is_shown) must be selected by
    /// name.
    pub fn request_for(&self, function: &Specialisation) -> DumpRequest {
        let is_wanted = self.function.as_deref().map_or(function.is_shown(), |name| function.name() == name);
        if is_wanted { self.request.clone() } else { DumpRequest::default() }
    }
}
