//! `:loops`, which reports how each loop and array expression of a function was compiled.

use std::collections::BTreeMap;

use jitpad_compiler::{LoopReport, Obstacle, Program, Remark};
use jitpad_ir::{ErrorKind, Place, SourceMap};
use jitpad_jit::{Engine, Line, line_of};
use jitpad_output::{Entry, Output, Tone};
use jitpad_targets::VectorLoop;

use super::call::{Call, Result};
use super::listing;

/// The findings on one line, for each column.
type Notes = [Vec<(String, Option<Tone>)>; 2];

pub fn loops(call: &mut Call<'_, '_>) -> Result {
    let [name] = call.words[..] else { return call.wrong_arguments() };
    call.compile_calls()?;
    for key in call.engine().inspector().calls_to_show(name, "typed")? {
        let program = call.engine().compiler.compile_function(&key)?;
        let lines = notes_on_loops(call.engine(), &program)?;
        let compiler = &call.workspace.engine().compiler;
        let signature = compiler.cache[program.0[0]].signature.clone();
        if lines.is_empty() {
            call.note(format!("{signature} has no loop or array expression"))?;
            continue;
        }
        let notes = lines.into_iter().map(|(line, notes)| (line, notes.map(entry).into())).collect();
        (call.sink)(Output::Table(listing::annotated(&signature, &["loop", "checks"], notes, &compiler.sources)));
    }
    Ok(())
}

fn entry(notes: Vec<(String, Option<Tone>)>) -> Entry {
    let has = |tone| notes.iter().any(|note| note.1 == Some(tone));
    let tone = [Tone::Warning, Tone::Good].into_iter().find(|&tone| has(tone));
    let mut texts: Vec<String> = notes.into_iter().map(|note| note.0).collect();
    texts.dedup();
    let entry = Entry::from(texts.join("; "));
    if let Some(tone) = tone { entry.toned(tone) } else { entry }
}

fn notes_on_loops(engine: &mut Engine, program: &Program) -> Result<BTreeMap<Line, Notes>> {
    let mut lines = BTreeMap::<_, Notes>::new();
    let mut vectorised = BTreeMap::new();
    let mut reports = jitpad_compiler::loop_reports(&engine.compiler.cache, program.0[0]);
    let remarks = jitpad_compiler::remarks(&engine.compiler.cache, program.0[0]);
    let cache = &engine.compiler.cache;
    let root = &cache[program.0[0]];
    let in_thread = match root.key.mode.place {
        Place::Offloaded => ("serial, in one thread of the device, as it is no prange loop", Some(Tone::Warning)),
        _ => ("serial, in each thread of the kernel", None),
    };
    let is_edited = !engine.compiler.backend_edits(root.id).is_empty();
    let on_device: Vec<_> =
        reports.extract_if(.., |report| cache[report.function].key.mode.place != Place::Host).collect();
    // The host never runs the first copy of a loop that has become a kernel.
    reports.retain(|report| !root.is_staged || program.0.contains(&report.function));
    let innermost = reports.iter().filter(|report| report.is_innermost).map(|report| report.function);
    for function in innermost.chain(remarks.iter().filter_map(|remark| remark.kernel)) {
        if !vectorised.contains_key(&function) && program.0.contains(&function) {
            vectorised.insert(function, engine.inspector().vector_loops(function, program)?);
        }
    }
    let sources = &engine.compiler.sources;
    for Remark { span, text, kernel } in remarks {
        let notes = &mut lines.entry(line_of(span, sources)).or_default()[0];
        // A `prange` loop that stays serial is examined again as a plain loop, with the same outcome.
        if text.starts_with("on one core") && notes.iter().any(|note| note.0.starts_with("not parallel")) {
            continue;
        }
        let tone = if text.starts_with("not ") { Tone::Warning } else { Tone::Good };
        let lanes = kernel.and_then(|kernel| vectorised.get(&kernel)?.iter().map(|it| it.lanes).max());
        notes.push((lanes.map_or(text.clone(), |lanes| format!("{text}, vectorised by {lanes}")), Some(tone)));
    }
    for report in reports {
        let line = line_of(report.span, sources);
        let is_this = |found: &&VectorLoop| found.span.is_some_and(|span| line_of(span, sources) == line);
        let found = vectorised.get(&report.function).into_iter().flatten().filter(is_this).max_by_key(|it| it.lanes);
        let [form, checks] = lines.entry(line).or_default();
        match found {
            _ if !report.is_innermost => form.extend(form.is_empty().then(|| ("outer loop".into(), None))),
            Some(VectorLoop { lanes, has_ordered_sum: true, .. }) => {
                let text = format!(
                    "the sum stays scalar to keep its order, unless fastmath=True; the rest is vectorised by {lanes}"
                );
                form.push((text, Some(Tone::Warning)));
            }
            Some(VectorLoop { lanes, .. }) => form.push((format!("vectorised by {lanes}"), Some(Tone::Good))),
            None => {
                form.push((format!("not vectorised: {}", why_scalar(&report, is_edited, sources)), Some(Tone::Warning)))
            }
        }
        checks.extend(on_checks(&report, sources));
    }
    for report in on_device {
        let [form, checks] = lines.entry(line_of(report.span, sources)).or_default();
        form.extend(form.is_empty().then(|| (in_thread.0.into(), in_thread.1)));
        // Checks are not moved out of a device's loops, so there is no reason to give for those that are left.
        checks.extend(on_checks(&LoopReport { is_innermost: false, ..report }, sources));
    }
    Ok(lines)
}

fn why_scalar(report: &LoopReport, is_edited: bool, sources: &SourceMap) -> String {
    match (report.call, report.obstacle, report.checks.first()) {
        (Some(call), ..) => format!("`{}` makes a call", sources.excerpt(call)),
        (_, Some(obstacle @ (Obstacle::NotCounted | Obstacle::SideExit)), _) => obstacle.to_string(),
        (.., Some(&(_, span))) => format!("the check of `{}` may end it", sources.excerpt(span.unwrap_or(report.span))),
        _ if is_edited => "LLVM's edited pipeline left it scalar".into(),
        _ => "LLVM found a dependence, or no gain".into(),
    }
}

fn on_checks(report: &LoopReport, sources: &SourceMap) -> Vec<(String, Option<Tone>)> {
    let mut counts = BTreeMap::<_, usize>::new();
    for &(kind, span) in &report.checks {
        let name = match kind {
            ErrorKind::IndexError => "bounds".into(),
            ErrorKind::OverflowError | ErrorKind::UnsupportedError => "overflow".into(),
            ErrorKind::ZeroDivisionError => "zero divisor".into(),
            other => other.to_string(),
        };
        let span = span.unwrap_or(report.span);
        *counts.entry((line_of(span, sources).1, name, sources.excerpt(span))).or_default() += 1;
    }
    let left: Vec<String> = counts
        .iter()
        .map(|((line, name, code), count)| format!("{count} {name} for `{code}` on line {line}"))
        .collect();
    let why = report.obstacle.map_or("not linear in the counter".into(), |it| it.to_string());
    let hoisted = (report.hoisted > 0).then(|| (format!("{} made outside the loop", report.hoisted), Some(Tone::Good)));
    let rest = match (left.join(", "), report.is_innermost) {
        (left, _) if left.is_empty() => ("none left".into(), Some(Tone::Good)),
        (left, true) => (format!("left: {left} ({why})"), Some(Tone::Warning)),
        (left, false) => (format!("left: {left}"), None),
    };
    hoisted.into_iter().chain([rest]).collect()
}
