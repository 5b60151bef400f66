//! Puts a backend's phases in the same reports as the compiler's passes.

use jitpad_compiler::Compiler;
use jitpad_ir::FunctionId;
use jitpad_pass::{DumpRequest, Printed, Row, Selection, Timing};
use jitpad_targets::{Phase, PhaseLog};
use rustc_hash::FxHashMap;

pub struct Phases {
    first: Option<FunctionId>,
    functions: FxHashMap<FunctionId, (DumpRequest, Vec<Phase>)>,
}

impl Phases {
    pub fn new(compiler: &Compiler, functions: &[FunctionId]) -> Phases {
        let entry = |&id| (id, (compiler.dumps().request_for(&compiler.cache[id]), Vec::new()));
        Phases { first: functions.first().copied(), functions: functions.iter().map(entry).collect() }
    }

    /// The function that a phase is reported under. One that is not in the unit, such as a kernel's entry, counts as
    /// the first.
    fn owner(&self, function: FunctionId) -> FunctionId {
        self.first.filter(|_| !self.functions.contains_key(&function)).unwrap_or(function)
    }

    pub fn report_to(self, compiler: &mut Compiler) {
        for (id, (request, phases)) in self.functions {
            let specialisation = &mut compiler.cache[id];
            let lowered = specialisation.lowered.clone().expect("a backend is given lowered functions");
            // The new phases replace those of any backend that compiled the function before.
            specialisation.report.rows.retain(|row| row.stage.parse::<jitpad_ir::Stage>().is_ok());
            let mut size = Some(lowered.size());
            let mut text = (request != DumpRequest::default()).then(|| ("lowered", Printed::from(&*lowered)));
            for phase in &phases {
                let output = phase.text.clone().map(Printed::from);
                let input = std::mem::replace(&mut text, output.clone().map(|text| (phase.stage, text)));
                specialisation.report.record(row(phase, &mut size), &request, input, output);
            }
        }
    }
}

/// Adds the optimising tier's phases to a function's report, if the compiler still has the function.
pub fn append(compiler: &mut Compiler, function: FunctionId, phases: Vec<Phase>) {
    if compiler.cache.contains(function) {
        let compiled = &mut compiler.cache[function];
        let mut size = compiled.lowered.as_ref().map(|lowered| lowered.size());
        compiled.report.rows.extend(phases.iter().map(|phase| row(phase, &mut size)));
    }
}

/// Makes a phase's row of the report. `size` is the size before the phase, and is updated to the size after it.
fn row(phase: &Phase, size: &mut Option<usize>) -> Row {
    let sizes = (std::mem::replace(size, phase.size), phase.size);
    let timing = Timing { run: phase.time, ..Timing::default() };
    Row { pass: phase.name, stage: phase.stage, changed: phase.changed, sizes, timing }
}

impl PhaseLog for Phases {
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool {
        let (request, _) = &self.functions[&self.owner(function)];
        // One phase's output is the next one's input, so a diff or a dump before any phase needs every text.
        request.after.includes(phase, true) || request.diff || request.before != Selection::Off
    }

    fn record(&mut self, phase: Phase) {
        let owner = self.owner(phase.function);
        self.functions.entry(owner).or_default().1.push(phase);
    }
}

/// Keeps the text that one phase leaves, for `:ir`.
pub struct TextOf {
    pub phase: &'static str,
    pub text: Option<String>,
}

impl PhaseLog for TextOf {
    fn wants_text(&self, _: FunctionId, phase: &str) -> bool {
        phase == self.phase && self.text.is_none()
    }

    fn record(&mut self, phase: Phase) {
        self.text = self.text.take().or(phase.text);
    }
}
