//! How a backend reports its work: as a few phases, each of which may be made of passes.

use std::time::Duration;

use jitpad_ir::{Function, FunctionId};
use jitpad_pass::{BackendEdit, DumpRequest, Printed};

/// Receives the phases of a backend's work, which users see alongside the compiler's passes.
pub trait PhaseLog {
    /// Whether [`Phase::text`] is wanted. Printing code is slow, so a backend asks first.
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool;

    /// Which of [`Phase::passes`] are wanted. Watching passes is slow, so by default none is.
    fn watch(&self, _function: FunctionId) -> Option<PassWatch> {
        None
    }

    fn record(&mut self, phase: Phase);
}

/// Collects the phases, without their text.
impl PhaseLog for Vec<Phase> {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        false
    }

    fn record(&mut self, phase: Phase) {
        self.push(phase);
    }
}

/// Buffers phases on a background thread, for a [`PhaseLog`] that has to stay on its own thread.
#[derive(Default)]
pub struct Relay {
    wanted: Vec<(FunctionId, &'static str)>,
    watches: Vec<(FunctionId, PassWatch)>,
    phases: Vec<Phase>,
}

impl Relay {
    /// Creates a relay that wants the same texts and passes as `log`.
    pub fn new(
        log: &dyn PhaseLog,
        functions: &[(FunctionId, &Function)],
        phases: &[(&'static str, &'static str)],
    ) -> Relay {
        let pairs = functions.iter().flat_map(|&(id, _)| phases.iter().map(move |&(name, _)| (id, name)));
        Relay {
            wanted: pairs.filter(|&(id, name)| log.wants_text(id, name)).collect(),
            watches: functions.iter().filter_map(|&(id, _)| Some((id, log.watch(id)?))).collect(),
            phases: Vec::new(),
        }
    }

    /// Passes the buffered phases on to `log`.
    pub fn hand_over(self, log: &mut dyn PhaseLog) {
        for phase in self.phases {
            log.record(phase);
        }
    }
}

impl PhaseLog for Relay {
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool {
        self.wanted.contains(&(function, phase))
    }

    fn watch(&self, function: FunctionId) -> Option<PassWatch> {
        self.watches.iter().find(|(id, _)| *id == function).map(|(_, watch)| watch.clone())
    }

    fn record(&mut self, phase: Phase) {
        self.phases.push(phase);
    }
}

/// One step of a backend's work on a function.
pub struct Phase {
    /// The function that was worked on. A phase over a whole unit gives the unit's first function.
    pub function: FunctionId,
    pub name: &'static str,
    /// The form of the code afterwards: `clif`, `llvm`, `ptx` or `asm`.
    pub stage: &'static str,
    pub changed: bool,
    /// The number of instructions afterwards, where the backend can count them cheaply.
    pub size: Option<usize>,
    /// The phase's time, excluding the time spent producing `text`.
    pub time: Duration,
    pub text: Option<Printed>,
    /// The runs of the [watched](PhaseLog::watch) passes, in order.
    pub passes: Vec<InnerPass>,
}

/// Which passes to report within a backend's phases.
#[derive(Clone)]
pub enum PassWatch {
    /// Those that the request names, with their text.
    Named(DumpRequest),
    All {
        with_text: bool,
    },
}

impl PassWatch {
    pub fn includes(&self, pass: &str) -> bool {
        match self {
            PassWatch::Named(request) => {
                [&request.before, &request.after].iter().any(|it| it.includes_llvm(pass, true))
            }
            PassWatch::All { .. } => true,
        }
    }

    pub fn wants_text(&self) -> bool {
        !matches!(self, PassWatch::All { with_text: false })
    }
}

/// One run of a pass within a phase.
pub struct InnerPass {
    pub name: &'static str,
    /// What the pass ran on, such as a function or one of its loops.
    pub subject: String,
    pub changed: bool,
    /// The number of instructions in the unit, before and after.
    pub sizes: (usize, usize),
    pub time: Duration,
    /// The text before and after, if it is wanted. Of the runs of a pass that change nothing, only the first has it.
    pub texts: Option<[Printed; 2]>,
}

/// The passes within a backend's phases, which users can list and edit.
pub trait Optimiser {
    /// The name and description of every pass that can run.
    fn passes(&self) -> Vec<(&'static str, &'static str)>;

    /// The steps that run after these edits, in order, or why the edits cannot be made.
    fn steps(&self, edits: &[BackendEdit]) -> Result<Vec<InnerStep>, String>;
}

/// One occurrence of a pass in a phase.
pub struct InnerStep {
    pub phase: &'static str,
    pub pass: &'static str,
    /// What the pass runs on, such as `function` or `loop`.
    pub level: &'static str,
    pub description: &'static str,
}
