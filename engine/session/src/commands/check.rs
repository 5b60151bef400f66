//! `:check`: everything in a file or a cell that cannot run standalone, found without running it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;
use jitpad_compiler::{DryRun, TypesOnly};
use jitpad_ir::{Diagnostic, ErrorKind, FileId, Name, Span};
use jitpad_jit::{Engine, MAIN, global_registry};
use jitpad_output::Output;

use super::call::{Call, Result};
use super::{listing, variables};
use crate::{Segment, read_source, segments};

pub fn check(call: &mut Call<'_, '_>) -> Result {
    let source = &call.workspace.engine().compiler.sources[call.file];
    let is_cell = source.text[call.rest.clone()].starts_with('\n');
    let (name, text, start, earlier, folder) = if is_cell {
        let (name, text) = (source.name.clone(), source.text[..call.rest.end].to_owned());
        (name, text, call.rest.start, call.workspace.cell_history().program.clone(), PathBuf::new())
    } else {
        let (path, text) = variables::read_python_file(call)?;
        (path.display().to_string(), text, 0, String::new(), path.parent().unwrap_or(Path::new("")).into())
    };

    // The check has a compiler of its own, since inference changes what one knows of classes and containers.
    let globals = Rc::<TypesOnly>::default();
    let mut engine = Engine::new(global_registry(), globals.clone(), Rc::default());
    engine.compiler.set_interrupt(Some(call.engine().interrupt().clone()));
    let read_module = |module: Name| {
        let path = folder.join(format!("{module}.py"));
        Some((path.display().to_string(), read_source(&path).ok()?))
    };
    let mut run = DryRun { compiler: &mut engine.compiler, globals, read_module: &read_module, found: Vec::new() };
    // The cells so far give the variables their types.
    let history = run.compiler.sources.add("<earlier cells>".to_owned(), earlier);
    check_file(call, &mut run, history, 0)?;
    run.found.clear();
    let file = run.compiler.sources.add(name, text);
    check_file(call, &mut run, file, start)?;

    let DryRun { mut found, compiler, .. } = run;
    let mut seen = IndexSet::new();
    found.retain(|it| {
        it.trace
            .first()
            .is_some_and(|&at| seen.insert((jitpad_jit::line_of(at, &compiler.sources), it.message.clone())))
    });
    if found.is_empty() {
        return call.note("nothing unsupported was found");
    }
    let count = found.len();
    (call.sink)(Output::Table(listing::reasons("unsupported", found, &compiler.sources)));
    let message = format!("{count} construct{} cannot run standalone", if count == 1 { "" } else { "s" });
    Err(Diagnostic::new(ErrorKind::UnsupportedError, message))
}

/// Checks a file from the byte `start` on. Text that cannot be parsed is one more finding.
fn check_file(call: &Call<'_, '_>, run: &mut DryRun<'_>, file: FileId, start: usize) -> Result {
    let text = run.compiler.sources[file].text.clone();
    for segment in segments(&text, start..text.len()) {
        let python = match segment {
            Segment::Python(range) => range,
            Segment::Command(range) => {
                let line = &text[range.clone()];
                let head = line.split_whitespace().next().filter(|_| line.starts_with([':', '%', '!']));
                match head.map(|head| (head.len(), (call.find_command)(head))) {
                    Some((length, Ok(command))) if command.name == "time" => range.start + length + 1..range.end,
                    Some((_, Err(error))) => {
                        run.found.push(error.at([Span { file, start: range.start as u32, end: range.end as u32 }]));
                        continue;
                    }
                    _ => continue,
                }
            }
        };
        // Leading blank lines keep the code's offsets the same as in the whole file.
        let padded = "\n".repeat(python.start) + text.get(python).unwrap_or_default();
        match run.check(MAIN.into(), file, &padded) {
            Err(error) if error.kind == ErrorKind::SyntaxError || !error.trace.is_empty() => run.found.push(error),
            checked => checked?,
        }
    }
    Ok(())
}
