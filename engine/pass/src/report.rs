//! What happened to one function: a row for each pass, and the dumps that were asked for.

use std::time::Duration;

use jitpad_ir::{Function, Span};

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub rows: Vec<Row>,
    pub dumps: Vec<Dump>,
    /// If there is one, it gains the passes' time and there are no rows. Most functions are the library's and tiny, so
    /// that timing each pass would take about as long as running it.
    pub(crate) total_only: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub pass: &'static str,
    /// The form of the code afterwards.
    pub stage: &'static str,
    pub changed: bool,
    /// The instructions before and after, where they can be counted.
    pub sizes: (Option<usize>, Option<usize>),
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// With the analyses that the pass requires.
    pub set_up: Duration,
    pub run: Duration,
    pub tear_down: Duration,
    /// Spent, beside the above, on other functions that this pass had compiled.
    pub nested: Duration,
}

impl Timing {
    pub fn own(&self) -> Duration {
        self.set_up + self.run + self.tear_down
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    Before,
    After,
}

#[derive(Clone, Debug)]
pub struct Dump {
    pub when: When,
    pub pass: &'static str,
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
    /// The source of each line. A backend's text has none.
    pub spans: Vec<Option<Span>>,
}

impl From<&Function> for Printed {
    fn from(function: &Function) -> Printed {
        let (text, spans) = function.lines().into_iter().map(|(line, span)| (line + "\n", span)).unzip();
        Printed { text, spans }
    }
}

impl From<String> for Printed {
    fn from(text: String) -> Printed {
        Printed { text, spans: Vec::new() }
    }
}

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
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DumpRequest {
    pub before: Selection,
    pub after: Selection,
    pub diff: bool,
}

impl DumpRequest {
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
    /// For a function whose passes nobody will look at.
    pub fn brief() -> Report {
        Report { total_only: Some(Duration::ZERO), ..Report::default() }
    }

    /// The time of all its passes, without that of other functions which they had compiled.
    pub fn time(&self) -> Duration {
        self.total_only.unwrap_or_else(|| self.rows.iter().map(|row| row.timing.own()).sum())
    }

    /// Adds a row and its dumps. `input` has its stage, and both texts are there if the request needs them.
    pub fn record(
        &mut self,
        row: Row,
        request: &DumpRequest,
        input: Option<(&'static str, Printed)>,
        output: Option<Printed>,
    ) {
        if let Some(total) = &mut self.total_only {
            return *total += row.timing.own();
        }
        let Row { pass, changed, .. } = row;
        if let Some((stage, text)) = input.clone().filter(|_| request.before.includes(pass, changed)) {
            self.dumps.push(Dump { when: When::Before, pass, stage, changed, text, previous: None });
        }
        if let Some(text) = output.filter(|_| request.needs_output_of(&row)) {
            // A diff between two different languages would be all noise.
            let is_ir = |stage| ["untyped", "typed", "lowered"].contains(&stage);
            let is_comparable = |stage| stage == row.stage || is_ir(stage) && is_ir(row.stage);
            let previous = input.filter(|(stage, _)| request.diff && is_comparable(stage)).map(|(_, text)| text);
            self.dumps.push(Dump { when: When::After, pass, stage: row.stage, changed, text, previous });
        }
        self.rows.push(row);
    }
}
