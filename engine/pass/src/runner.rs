//! Runs passes. Every pass goes through here, so a new one is timed, verified and dumped for free.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use jitpad_ir::{Diagnostic, ErrorKind, Function, verify};

use crate::{Analyses, DumpRequest, Effect, Printed, Report, Row, Step, Timing};

/// A compiler that holds the runner's state. The state lives there because [`run`] is re-entrant: inference is a
/// pass, and it compiles the functions that it meets.
pub trait Driver {
    fn runner(&mut self) -> &mut Runner;
}

/// The runner's settings, and its state across nested runs.
pub struct Runner {
    /// Whether to verify the function after each pass. On in debug builds.
    pub verify: bool,
    /// The passes that are running, outermost first. After a panic, the last is the one that panicked.
    pub active: Vec<&'static str>,
    pub interrupt: Option<Arc<AtomicBool>>,
    /// The time that nested runs have taken since the running pass began.
    nested: Duration,
}

impl Default for Runner {
    fn default() -> Runner {
        Runner { verify: cfg!(debug_assertions), active: Vec::new(), interrupt: None, nested: Duration::ZERO }
    }
}

/// Runs `steps` on `function`, adding timings and the requested dumps to `report`. Stops at the first error or
/// interrupt.
pub fn run<'a, C: Driver + 'a>(
    steps: impl IntoIterator<Item = &'a Step<C>>,
    function: &mut Function,
    compiler: &mut C,
    request: &DumpRequest,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let began = Instant::now();
    let nested_before = compiler.runner().nested;
    let mut analyses = Analyses::default();
    let mut nested = Duration::ZERO;
    let is_measured = report.total_only.is_none() || compiler.runner().verify;
    let result = steps.into_iter().try_for_each(|step| {
        let input = request.needs_input_of(step.info.name).then(|| (function.stage.into(), Printed::from(&*function)));
        compiler.runner().active.push(step.info.name);
        let row = run_step(step, function, &mut analyses, compiler, is_measured);
        let row = row.and_then(|row| check(step, row, function, compiler));
        compiler.runner().active.pop();
        // Check after the pass: if a nested run was interrupted, the pass's result must not be kept.
        if compiler.runner().interrupt.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Diagnostic::new(ErrorKind::KeyboardInterrupt, ""));
        }
        let row = row?;
        nested += row.timing.nested;
        if report.total_only.is_none() {
            let output = request.needs_output_of(&row).then(|| Printed::from(&*function));
            report.record(row, request, input, output);
        }
        Ok(())
    });
    let elapsed = began.elapsed();
    if let Some(total) = &mut report.total_only {
        *total += elapsed.saturating_sub(nested);
    }
    compiler.runner().nested = nested_before + elapsed;
    result
}

/// Runs one pass. Sizes and times are taken only if `is_measured`.
fn run_step<C: Driver>(
    step: &Step<C>,
    function: &mut Function,
    analyses: &mut Analyses,
    compiler: &mut C,
    is_measured: bool,
) -> Result<Row, Diagnostic> {
    let size_before = is_measured.then(|| function.size());
    let mut last = is_measured.then(Instant::now);
    let mut lap = || {
        let Some(last) = &mut last else { return Duration::ZERO };
        let began = std::mem::replace(last, Instant::now());
        *last - began
    };
    for analysis in step.info.requires {
        (analysis.compute)(function, analyses);
    }
    step.pass.set_up(function, compiler);
    compiler.runner().nested = Duration::ZERO;
    let set_up = lap();
    let changed = step.pass.run(function, analyses, compiler)?;
    let nested = compiler.runner().nested;
    let run = lap().saturating_sub(nested);
    step.pass.tear_down(function, compiler);
    if changed {
        analyses.invalidate(step.info.effect == Effect::Instructions, step.info.preserves);
    }
    let timing = Timing { set_up, run, tear_down: lap(), nested };
    let sizes = (size_before, is_measured.then(|| function.size()));
    Ok(Row { pass: step.info.name, stage: function.stage.into(), changed, sizes, timing })
}

/// Checks that a pass behaved as it declared, and verifies the function if that is enabled.
fn check<C: Driver>(step: &Step<C>, row: Row, function: &Function, compiler: &mut C) -> Result<Row, Diagnostic> {
    let fault = if row.changed && step.info.effect == Effect::None {
        "changed the function, but declares that it only analyses".into()
    } else if !row.changed && row.sizes.0 != row.sizes.1 {
        "changed the function, but reported no change".into()
    } else if function.stage != step.info.produces.unwrap_or(step.stage) {
        format!("left the function in the {} stage", function.stage)
    } else if let Some(Err(error)) = compiler.runner().verify.then(|| verify(function)) {
        format!("left invalid IR:\n{error}")
    } else {
        return Ok(row);
    };
    let message = format!("while compiling {}, the pass '{}' {fault}", function.signature, row.pass);
    Err(Diagnostic::new(ErrorKind::InternalError, message))
}
