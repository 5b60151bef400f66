//! Which IR to keep as text while compiling.

use jitpad_pass::DumpRequest;

use crate::Specialisation;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dumps {
    pub request: DumpRequest,
    /// The one function to dump, if not all of the user's.
    pub function: Option<String>,
}

impl Dumps {
    /// What to dump of one function. The library and top-level statements are left out, unless asked for by name.
    pub fn request_for(&self, function: &Specialisation) -> DumpRequest {
        let is_wanted = self.function.as_deref().map_or(function.is_shown(), |name| function.name() == name);
        if is_wanted { self.request.clone() } else { DumpRequest::default() }
    }
}
