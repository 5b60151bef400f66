//! `:passes` and `:pipeline`.

use jitpad_jit::Compiled;
use jitpad_jit::errors::usage;
use jitpad_output::Output;

use super::call::{Call, Result};

pub fn passes(call: &mut Call<'_, '_>) -> Result {
    let wants_diffs = call.take_flag("--diff");
    if !matches!(call.words[..], ["on" | "off"]) {
        call.compile_calls()?;
    }
    let engine = call.workspace.engine();
    match (&call.words[..], wants_diffs) {
        ([], _) if engine.history.last.functions.is_empty() => return show_pipeline(call),
        ([], false) => engine.history.last.show(call.sink),
        ([], true) => {
            for Compiled { passes, key } in engine.history.last.functions.clone().into_values() {
                (call.sink)(Output::Passes(key.map_or(Ok(passes), |key| engine.inspector().passes_with_diffs(&key))?));
            }
        }
        (&[switch @ ("on" | "off")], false) => engine.history.shows_passes = switch == "on",
        ([name], true) => {
            for key in engine.inspector().calls_of(name)? {
                (call.sink)(Output::Passes(engine.inspector().passes_with_diffs(&key)?));
            }
        }
        ([name], false) => {
            for key in engine.inspector().calls_of(name)? {
                // A function that has been invalidated is compiled again, up to but excluding the backend.
                let program = engine.compiler.compile_function(&key)?;
                let functions =
                    std::iter::once(program.0[0]).chain(jitpad_compiler::kernels_of(&engine.compiler, &program.0));
                for compiled in functions.map(|id| &engine.compiler.cache[id]).filter(|it| it.is_shown()) {
                    (call.sink)(Output::Passes(Compiled::from(compiled).passes));
                }
            }
        }
        _ => return call.wrong_arguments(),
    }
    Ok(())
}

pub fn pipeline(call: &mut Call<'_, '_>) -> Result {
    let target = call.engine().active_target()?;
    let compiler = &mut call.workspace.engine().compiler;
    let mut pipelines = compiler.pipelines(target);
    let edited = match call.words[..] {
        [] => return show_pipeline(call),
        ["add", pass, "after", step] => Some(pipelines[0].edit().add_after(step, pass, "added with :pipeline")),
        ["remove", step] => Some(pipelines[0].edit().remove(step)),
        ["reset"] => None,
        _ => return call.wrong_arguments(),
    };
    match edited {
        Some(edited) => pipelines[0] = edited.named("edited").finish(compiler.passes()).map_err(usage)?,
        None => pipelines.clear(),
    }
    compiler.set_pipelines(target, pipelines);
    let names: Vec<&str> = compiler.pipelines(target)[0].steps().iter().map(|step| step.info.name).collect();
    call.note(format!("pipeline of {target}: {}", names.join(", ")))
}

fn show_pipeline(call: &mut Call<'_, '_>) -> Result {
    let target = call.engine().active_target()?;
    let phases = call.engine().inspector().phases_of(target)?;
    for (index, pipeline) in call.engine().compiler.pipelines(target).into_iter().enumerate() {
        let steps = pipeline.steps().iter().map(|step| {
            let stage = step.info.produces.unwrap_or(step.stage);
            let required = step.info.essential.map_or("no", |_| "yes");
            vec![step.info.name.into(), stage.to_string().into(), required.into(), (*step.reason).into()]
        });
        let phases =
            phases.iter().map(|&(name, stage)| vec![name.into(), stage.into(), "yes".into(), "the backend's".into()]);
        let title =
            format!("{} of {target} ({})", if index == 0 { "pipeline" } else { "fallback pipeline" }, pipeline.name());
        call.table(title, &["pass", "stage", "required", "why"], steps.chain(phases))?;
    }
    Ok(())
}
