//! Errors in registering a pass or building a pipeline.

use jitpad_ir::Stage;

/// Why a pass cannot be registered, or a pipeline is invalid.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PipelineError {
    #[error("no pass is named '{name}'; the passes are {}", known.join(", "))]
    Unknown { name: String, known: Vec<&'static str> },
    #[error("a pass named '{0}' is registered already")]
    Duplicate(&'static str),
    #[error("the pipeline has no step '{0}'")]
    Absent(String),
    #[error("the pipeline needs '{pass}': {reason}")]
    Essential { pass: &'static str, reason: &'static str },
    #[error("'{0}' can run only once")]
    Repeated(&'static str),
    #[error("'{pass}' works on {} IR, but the IR is {found} at that point", accepted.join(" or "))]
    WrongStage { pass: &'static str, accepted: Vec<String>, found: Stage },
    #[error("'{pass}' must come after '{other}'")]
    TooEarly { pass: &'static str, other: &'static str },
    #[error("'{pass}' must come before '{other}'")]
    TooLate { pass: &'static str, other: &'static str },
}
