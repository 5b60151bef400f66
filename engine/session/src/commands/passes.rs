//! `:passes`.

use indexmap::IndexSet;
use jitpad_ir::FunctionId;
use jitpad_jit::{Compiled, Engine};
use jitpad_output::{Output, PassRun};

use super::call::{Call, Result};
use super::pipeline;

pub fn passes(call: &mut Call<'_, '_>) -> Result {
    let wants_diffs = call.take_flag("--diff");
    let opens_llvm = call.take_flag("--llvm");
    let is_plain = !wants_diffs && !opens_llvm;
    match call.words[..] {
        [switch @ ("on" | "off")] if is_plain => {
            call.engine().history.shows_passes = switch == "on";
            return Ok(());
        }
        ["on" | "off"] | [_, _, ..] => return call.wrong_arguments(),
        _ => call.compile_calls()?,
    }
    let engine = call.workspace.engine();
    let functions = match call.words.first() {
        Some(name) => functions_of(engine, name, opens_llvm)?,
        None if engine.history.last.functions.is_empty() => return pipeline::show(call, opens_llvm),
        None if is_plain => {
            engine.history.last.show(call.sink);
            return Ok(());
        }
        None => engine.history.last.functions.clone().into_iter().collect(),
    };
    // LLVM goes first, because taking diffs compiles functions again, which frees their outlined parts.
    let open = |(id, compiled): &(FunctionId, Compiled)| match opens_llvm {
        true => llvm_phases(engine, *id, compiled, wants_diffs),
        false => Ok(Vec::new()),
    };
    let opened: Vec<Vec<PassRun>> = functions.iter().map(open).collect::<Result<_>>()?;
    for ((_, Compiled { mut passes, key }), phases) in functions.into_iter().zip(opened) {
        if let Some(key) = key.filter(|_| wants_diffs) {
            passes = call.engine().inspector().passes_with_diffs(&key)?;
        }
        if opens_llvm && phases.is_empty() {
            call.note(format!(
                "{} has been freed; to see LLVM's passes on a loop, put it in a function",
                passes.signature
            ))?;
        }
        passes.runs.retain(|run| phases.iter().all(|phase| phase.name != run.name));
        passes.runs.extend(phases);
        (call.sink)(Output::Passes(passes));
    }
    Ok(())
}

/// Each specialisation of a function, and the kernels that were made from it. `with_loops` adds its other loops that
/// are compiled apart, even those of array expressions, which count as the library's.
fn functions_of(engine: &mut Engine, name: &str, with_loops: bool) -> Result<Vec<(FunctionId, Compiled)>> {
    let mut functions = Vec::new();
    for key in engine.inspector().calls_of(name)? {
        let program = engine.compiler.compile_function(&key)?;
        let mut ids = IndexSet::from([program.0[0]]);
        ids.extend(jitpad_compiler::kernels_of(&engine.compiler, &program.0));
        if with_loops {
            ids.extend(engine.inspector().outlined_loops(&program));
            let remarks = jitpad_compiler::remarks(&engine.compiler.cache, program.0[0]);
            ids.extend(remarks.iter().filter_map(|remark| remark.kernel).filter(|id| program.0.contains(id)));
        }
        for id in ids {
            if engine.compiler.cache[id].is_shown() {
                functions.push((id, engine.inspector().passes_of(id)?));
            } else if with_loops {
                functions.push((id, Compiled { key: None, ..Compiled::from(&engine.compiler.cache[id]) }));
            }
        }
    }
    Ok(functions)
}

/// LLVM's phases on a function. There are none for a statement, which is freed once it has run.
fn llvm_phases(engine: &mut Engine, id: FunctionId, compiled: &Compiled, with_diffs: bool) -> Result<Vec<PassRun>> {
    let id = match &compiled.key {
        Some(key) => engine.compiler.compile_function(key)?.0[0],
        None if engine.compiler.cache.contains(id) => id,
        None => return Ok(Vec::new()),
    };
    engine.inspector().llvm_phases(id, with_diffs)
}
