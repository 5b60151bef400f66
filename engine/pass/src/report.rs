//! What happened to one function: a row for each pass, and the dumps that were asked for.

use std::time::Duration;

use jitpad_ir::{Function, Span};

/// The timings and dumps of the passes that have run on one function.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub rows: Vec<Row>,
    pub dumps: Vec<Dump>,
    /// If set, only the total time is accumulated here, and there are no rows. Most functions are tiny library
    /// functions, for which timing each pass would take about as long as running it.
    pub(crate) total_only: Option<Duration>,
}

/// The outcome of one pass on one function.
#[derive(Clone, Debug)]
pub struct Row {
    pub pass: &'static str,
    /// The form of the code afterwards.
    pub stage: &'static str,
    pub changed: bool,
    /// The number of instructions before and after the pass, where that is known.
    pub sizes: (Option<usize>, Option<usize>),
    pub timing: Timing,
}

/// The time that one pass took, by phase.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// This includes computing the analyses that the pass requires.
    pub set_up: Duration,
    pub run: Duration,
    pub tear_down: Duration,
    /// The time spent compiling other functions on the pass's behalf. The other fields exclude it.
    pub nested: Duration,
}

impl Timing {
    /// The pass's time, excluding nested compilations.
    pub fn own(&self) -> Duration {
        self.set_up + self.run + self.tear_down
    }
}

/// Whether a dump was taken before or after its pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Before,
    After,
}

/// The text of a function before or after a pass.
#[derive(Clone, Debug)]
pub struct Dump {
    pub when: When,
    pub pass: &'static str,
    /// For a pass within a backend's phase, that phase and what the pass ran on.
    pub place: Option<String>,
    pub stage: &'static str,
    pub changed: bool,
    pub text: Printed,
    /// The text before the pass, if a diff was asked for.
    pub previous: Option<Printed>,
}

/// Code as text.
#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub text: String,
    /// The source span of each line. This is empty if none is known.
    pub spans: Vec<Option<Span>>,
}

impl From<&Function> for Printed {
    fn from(function: &Function) -> Printed {
        function.lines().into_iter().collect()
    }
}

impl From<String> for Printed {
    fn from(text: String) -> Printed {
        Printed { text, spans: Vec::new() }
    }
}

impl FromIterator<(String, Option<Span>)> for Printed {
    fn from_iter<I: IntoIterator<Item = (String, Option<Span>)>>(lines: I) -> Printed {
        let (text, spans) = lines.into_iter().map(|(line, span)| (line + "\n", span)).unzip();
        Printed { text, spans }
    }
}

/// Marks a name as that of LLVM's pass, as in `llvm:licm`, since some of jitpad's passes have the same names.
pub const LLVM_PREFIX: &str = "llvm:";

/// Which passes to take dumps of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    Off,
    All,
    Changed,
    Passes(Vec<String>),
}

impl Selection {
    pub fn includes(&self, pass: &str, changed: bool) -> bool {
        match self {
            Selection::Off => false,
            Selection::All => true,
            Selection::Changed => changed,
            Selection::Passes(passes) => passes.iter().any(|name| name == pass),
        }
    }

    /// Whether a pass within a backend's phase is selected. There are hundreds of those, so `all` and `changed` leave
    /// them out, and `llvm:changed` asks for them.
    pub fn includes_llvm(&self, pass: &str, changed: bool) -> bool {
        self.names().iter().any(|name| match name.strip_prefix(LLVM_PREFIX) {
            Some("changed") => changed,
            unprefixed => unprefixed.unwrap_or(name) == pass,
        })
    }

    /// The passes that are selected by name.
    pub fn names(&self) -> &[String] {
        if let Selection::Passes(names) = self { names } else { &[] }
    }
}

/// Which dumps the user asked for, and whether to show them as diffs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DumpRequest {
    pub before: Selection,
    pub after: Selection,
    pub diff: bool,
}

impl DumpRequest {
    /// The passes that are selected by name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.before.names().iter().chain(self.after.names()).map(String::as_str)
    }

    /// Whether the text before this pass may be needed.
    pub fn needs_input_of(&self, pass: &str) -> bool {
        self.before.includes(pass, true) || self.diff && self.after.includes(pass, true)
    }

    /// Whether the text after this pass is needed.
    pub fn needs_output_of(&self, row: &Row) -> bool {
        self.after.includes(row.pass, row.changed)
    }
}

impl Report {
    /// A report that records only the total time, for a function whose passes are never shown.
    pub fn brief() -> Report {
        Report { total_only: Some(Duration::ZERO), ..Report::default() }
    }

    /// The total time of the passes, excluding nested compilations.
    pub fn time(&self) -> Duration {
        self.total_only.unwrap_or_else(|| self.rows.iter().map(|row| row.timing.own()).sum())
    }

    /// Adds a row and its dumps. `input` is the stage and text before the pass, and `output` the text after it. The
    /// caller must provide each if `request` needs it.
    pub fn record(
        &mut self,
        row: Row,
        request: &DumpRequest,
        input: Option<(&'static str, Printed)>,
        output: Option<Printed>,
    ) {
        if let Some(total) = &mut self.total_only {
            *total += row.timing.own();
            return;
        }
        let Row { pass, changed, .. } = row;
        if let Some((stage, text)) = input.clone().filter(|_| request.before.includes(pass, changed)) {
            self.dumps.push(Dump { when: When::Before, pass, place: None, stage, changed, text, previous: None });
        }
        if let Some(text) = output.filter(|_| request.needs_output_of(&row)) {
            // A diff between two different languages would be all noise.
            let is_ir = |stage| ["untyped", "typed", "lowered"].contains(&stage);
            let is_comparable = |stage| stage == row.stage || is_ir(stage) && is_ir(row.stage);
            let previous = input.filter(|(stage, _)| request.diff && is_comparable(stage)).map(|(_, text)| text);
            self.dumps.push(Dump { when: When::After, pass, place: None, stage: row.stage, changed, text, previous });
        }
        self.rows.push(row);
    }
}
