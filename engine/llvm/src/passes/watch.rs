//! Times each pass of a phase, and finds what it changed.
//!
//! LLVM calls back only before a pass, so a run lasts until the next call. It has changed something if the text of what
//! it ran on differs by then.

use std::time::{Duration, Instant};

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::FunctionValue;
use jitpad_pass::Printed;
use jitpad_targets::{InnerPass, PassWatch};

use super::catalog::{self, ALWAYS_INLINE, Level};
use super::gate::with_gate;
use crate::Result;
use crate::listing::{Printer, size};

/// LLVM does not announce `always-inline`, as that cannot be skipped, so its changes would count for the pass before.
/// An empty function of this name ends the module. Function passes reach it last and leave it alone, so what changes
/// after them is the work of `always-inline`.
const SENTINEL: &str = "jitpad.sentinel";

/// Runs `work`, which runs passes on the printer's module. Returns the watched runs, and the time that `work` would
/// have taken unwatched.
pub(crate) fn watch(
    printer: &Printer<'_, '_>,
    wanted: &PassWatch,
    work: impl FnOnce() -> Result<()>,
) -> Result<(Vec<InnerPass>, Duration)> {
    let module = printer.module;
    let context = module.get_context();
    let sentinel = module.add_function(SENTINEL, context.void_type().fn_type(&[], false), None);
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(sentinel, "entry"));
    builder.build_return(None)?;

    let mut watcher =
        Watcher { printer, wanted, running: None, runs: Vec::new(), since: Instant::now(), total: Duration::ZERO };
    watcher.before_pass("", SENTINEL);
    watcher.total = Duration::ZERO;
    with_gate(context, &mut |pass, subject| watcher.before_pass(pass, subject), work)?;
    watcher.before_pass("", "");
    if let Some(sentinel) = module.get_function(SENTINEL) {
        // SAFETY: Nothing refers to the function, and this is the only handle that is used from here on.
        unsafe { sentinel.delete() };
    }
    Ok((watcher.runs, watcher.total))
}

struct Watcher<'a, 'ctx> {
    printer: &'a Printer<'a, 'ctx>,
    wanted: &'a PassWatch,
    running: Option<Running>,
    runs: Vec<InnerPass>,
    /// When LLVM last got control back.
    since: Instant,
    total: Duration,
}

struct Running {
    name: &'static str,
    subject: String,
    before: Snapshot,
}

struct Snapshot {
    /// The function that was printed, or `None` for all of them.
    function: Option<String>,
    text: Printed,
    size: usize,
}

impl Watcher<'_, '_> {
    fn before_pass(&mut self, pass: &str, subject: &str) {
        let time = self.since.elapsed();
        self.total += time;
        let after = self.running.take().map(|running| self.finish(running, time));
        // The sentinel is described as `NAME`, or as `(NAME)` when it is a component of the call graph.
        let (pass, subject) = match subject.trim_matches(['(', ')']) {
            SENTINEL if has_calls_to_inline(self.printer.module) => (ALWAYS_INLINE, "[module]"),
            SENTINEL => ("", ""),
            subject => (pass, subject),
        };
        if let Some(pass) = catalog::find(pass).filter(|pass| self.wanted.includes(pass.name)) {
            // A loop is described as `loop %HEADER in function NAME`.
            let function = subject.rsplit(' ').next().filter(|_| pass.level >= Level::Function).map(String::from);
            let before = after.filter(|after| after.function == function).unwrap_or_else(|| self.snapshot(function));
            self.running = Some(Running { name: pass.name, subject: shortened(subject), before });
        }
        self.since = Instant::now();
    }

    /// Records a run, and returns what it has left.
    fn finish(&mut self, Running { name, subject, before }: Running, time: Duration) -> Snapshot {
        let after = self.snapshot(before.function);
        let changed = after.text.text != before.text.text;
        if changed || name != ALWAYS_INLINE {
            let is_shown = self.wanted.wants_text() && (changed || self.runs.iter().all(|run| run.name != name));
            let texts = is_shown.then(|| [before.text, after.text.clone()]);
            self.runs.push(InnerPass { name, subject, changed, sizes: (before.size, after.size), time, texts });
        }
        after
    }

    fn snapshot(&self, function: Option<String>) -> Snapshot {
        let module = self.printer.module;
        let is_shown = |it: &FunctionValue<'_>| {
            let name = it.get_name().to_string_lossy();
            function.as_ref().map_or(name != SENTINEL, |wanted| *wanted == name)
        };
        let text = self.printer.functions(module.get_functions().filter(is_shown));
        // The sentinel has one instruction.
        Snapshot { function, text, size: size(module) - 1 }
    }
}

/// Shortens `loop %block2 in function dot.fn32` to `%block2 in dot`.
fn shortened(subject: &str) -> String {
    let without_id = subject.trim_end_matches(char::is_numeric);
    let subject = [".fn", "_fn"].iter().find_map(|mark| without_id.strip_suffix(mark)).unwrap_or(subject);
    subject.replace("[module]", "the module").replace("loop %", "%").replace(" in function ", " in ")
}

fn has_calls_to_inline(module: &Module<'_>) -> bool {
    let kind = Attribute::get_named_enum_kind_id("alwaysinline");
    module.get_functions().any(|function| function.get_enum_attribute(AttributeLoc::Function, kind).is_some())
}
