//! Puts a backend's phases in the same reports as the compiler's passes.

use indexmap::IndexMap;
use jitpad_compiler::{Compiler, Specialisation};
use jitpad_ir::{FunctionId, SourceMap};
use jitpad_output::PassRun;
use jitpad_pass::{Dump, DumpRequest, Printed, Report, Row, Selection, Timing, When};
use jitpad_targets::{HostBackend, InnerPass, PassWatch, Phase, PhaseLog};
use rustc_hash::FxHashMap;

use crate::dumps::{shown_dump, shown_row};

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

    /// Adds the phases to their functions' reports, in place of those of any backend that compiled them before.
    pub fn report_to(self, compiler: &mut Compiler) {
        for (id, (request, phases)) in self.functions {
            let function = &mut compiler.cache[id];
            let mut report = std::mem::take(&mut function.report);
            report.rows.retain(|row| !is_backends(row));
            record(&mut report, function, &request, phases);
            function.report = report;
        }
    }

    /// Adds only the dumps, for a compilation whose code is not used.
    pub fn report_dumps_to(self, compiler: &mut Compiler) {
        for (id, (request, phases)) in self.functions {
            let mut report = Report::default();
            record(&mut report, &compiler.cache[id], &request, phases);
            compiler.cache[id].report.dumps.extend(report.dumps);
        }
    }
}

pub fn is_backends(row: &Row) -> bool {
    row.stage.parse::<jitpad_ir::Stage>().is_err()
}

fn record(report: &mut Report, function: &Specialisation, request: &DumpRequest, mut phases: Vec<Phase>) {
    let lowered = function.lowered.as_deref().expect("a backend is given lowered functions");
    let mut size = Some(lowered.size());
    let mut text = (*request != DumpRequest::default()).then(|| ("lowered", Printed::from(lowered)));
    // A pass runs many times. Only the runs that change something are dumped, or else one to say that none did.
    let mut dumped: Vec<&str> =
        phases.iter().flat_map(|it| &it.passes).filter(|it| it.changed).map(|it| it.name).collect();
    for phase in &mut phases {
        let first = report.dumps.len();
        let output = phase.text.take();
        let input = std::mem::replace(&mut text, output.clone().map(|text| (phase.stage, text)));
        report.record(row(phase, &mut size), request, input, output);
        let after_phase =
            report.dumps.split_off(first + report.dumps[first..].partition_point(|it| it.when == When::Before));
        for pass in phase.passes.iter().filter(|pass| pass.texts.is_some()) {
            if pass.changed || !dumped.contains(&pass.name) {
                dumped.push(pass.name);
                let wanted = [(When::Before, &request.before), (When::After, &request.after)].into_iter();
                let wanted = wanted.filter(|(_, selection)| selection.includes_llvm(pass.name, pass.changed));
                report.dumps.extend(wanted.filter_map(|(when, _)| inner_dump(phase, pass, when, request.diff)));
            }
        }
        report.dumps.extend(after_phase);
    }
}

fn inner_dump(phase: &Phase, pass: &InnerPass, when: When, is_diff: bool) -> Option<Dump> {
    let [before, after] = pass.texts.as_ref()?;
    let (text, previous) = match when {
        When::Before => (before.clone(), None),
        When::After => (after.clone(), is_diff.then(|| before.clone())),
    };
    let place = Some(format!("{}, on {}", phase.name, pass.subject));
    Some(Dump { when, pass: pass.name, place, stage: phase.stage, changed: pass.changed, text, previous })
}

/// Adds the optimising tier's phases to a function's report, if the compiler still has the function.
pub fn append(compiler: &mut Compiler, function: FunctionId, phases: Vec<Phase>) {
    if compiler.cache.contains(function) {
        let compiled = &mut compiler.cache[function];
        let mut size = compiled.lowered.as_ref().map(|lowered| lowered.size());
        compiled.report.rows.retain(|row| phases.iter().all(|phase| phase.name != row.pass));
        compiled.report.rows.extend(phases.iter().map(|phase| row(phase, &mut size)));
    }
}

/// Makes a phase's row of the report. `size` is the size before the phase, and is updated to the size after it.
fn row(phase: &Phase, size: &mut Option<usize>) -> Row {
    let sizes = (std::mem::replace(size, phase.size), phase.size);
    let timing = Timing { run: phase.time, ..Timing::default() };
    Row { pass: phase.name, stage: phase.stage, changed: phase.changed, sizes, timing }
}

/// Splits functions into the units that a backend compiles. A unit has one pipeline and one set of dumps, so functions
/// stay together unless they differ in their edits or are being dumped.
pub fn units_of(functions: &[FunctionId], compiler: &Compiler) -> impl Iterator<Item = Vec<FunctionId>> + use<> {
    let mut units = IndexMap::<_, Vec<FunctionId>>::new();
    for &id in functions {
        let is_dumped = compiler.dumps().request_for(&compiler.cache[id]) != DumpRequest::default();
        units.entry((compiler.backend_edits(id), is_dumped.then_some(id))).or_default().push(id);
    }
    units.into_values()
}

/// Whether the dumps of a function name a step that neither the compiler nor its quick backend has. The optimising
/// tier may never get to the function, so it is then run at once, only for its dumps.
pub fn asks_for_optimiser(function: FunctionId, backend: &dyn HostBackend, compiler: &Compiler) -> bool {
    let is_foreign = |name: &str| {
        compiler.passes().infos().all(|pass| pass.name != name) && backend.phases().iter().all(|phase| phase.0 != name)
    };
    backend.optimiser().is_none() && compiler.dumps().request_for(&compiler.cache[function]).names().any(is_foreign)
}

impl PhaseLog for Phases {
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool {
        let (request, _) = &self.functions[&self.owner(function)];
        // One phase's output is the next one's input, so a diff or a dump before any phase needs every text.
        request.after.includes(phase, true) || request.diff || request.before != Selection::Off
    }

    fn watch(&self, function: FunctionId) -> Option<PassWatch> {
        let (request, _) = &self.functions[&self.owner(function)];
        request.names().next().map(|_| PassWatch::Named(request.clone()))
    }

    fn record(&mut self, phase: Phase) {
        let owner = self.owner(phase.function);
        self.functions.entry(owner).or_default().1.push(phase);
    }
}

/// Keeps the text that one phase leaves, for `:ir`.
pub struct TextOf {
    pub phase: &'static str,
    pub text: Option<Printed>,
}

impl PhaseLog for TextOf {
    fn wants_text(&self, _: FunctionId, phase: &str) -> bool {
        phase == self.phase && self.text.is_none()
    }

    fn record(&mut self, phase: Phase) {
        self.text = self.text.take().or(phase.text);
    }
}

/// Keeps every pass within the phases, for `:passes --llvm`.
pub struct OpenedPhases {
    pub with_diffs: bool,
    pub phases: Vec<Phase>,
}

impl OpenedPhases {
    /// A row for each phase, with its passes as its parts. The runs of a pass that changed nothing share one row.
    pub fn rows(&self, function: &Specialisation, sources: &SourceMap) -> Vec<PassRun> {
        let mut size = function.lowered.as_ref().map(|lowered| lowered.size());
        let opened = |phase: &Phase| {
            let mut parts = IndexMap::<_, Vec<&InnerPass>>::new();
            for (index, pass) in phase.passes.iter().enumerate() {
                parts.entry((pass.name, pass.changed.then_some(index))).or_default().push(pass);
            }
            let part = |runs: Vec<&InnerPass>| {
                let first = runs[0];
                let diff = first.changed.then(|| inner_dump(phase, first, When::After, true)).flatten();
                PassRun {
                    name: first.name.into(),
                    stage: phase.stage.into(),
                    subject: if runs.len() == 1 { first.subject.clone() } else { format!("{} runs", runs.len()) },
                    changed: first.changed,
                    sizes: if first.changed { (Some(first.sizes.0), Some(first.sizes.1)) } else { (None, None) },
                    time: runs.iter().map(|run| run.time).sum(),
                    diff: diff.map(|diff| shown_dump(diff, &function.signature, sources)),
                    parts: Vec::new(),
                }
            };
            PassRun { parts: parts.into_values().map(part).collect(), ..shown_row(&row(phase, &mut size)) }
        };
        self.phases.iter().map(opened).collect()
    }
}

impl PhaseLog for OpenedPhases {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        false
    }

    fn watch(&self, _: FunctionId) -> Option<PassWatch> {
        Some(PassWatch::All { with_text: self.with_diffs })
    }

    fn record(&mut self, phase: Phase) {
        self.phases.push(phase);
    }
}
