//! `:pipeline`, which lists and edits jitpad's passes and LLVM's.

use jitpad_ir::Name;
use jitpad_jit::{Engine, PipelineEdit};
use jitpad_pass::{BackendEdit, LLVM_PREFIX};
use jitpad_targets::InnerStep;

use super::call::{Call, Result};

pub fn words(engine: &mut Engine) -> Option<Vec<String>> {
    super::call::words(["add", "after", "remove", "reset", "--llvm"], step_names(engine))
}

/// The names of jitpad's passes, of the backends' phases, and of LLVM's passes with and without their prefix.
pub fn step_names(engine: &mut Engine) -> Vec<String> {
    let inspector = engine.inspector();
    let of_llvm =
        inspector.llvm_passes().into_iter().flat_map(|(name, _)| [name.into(), format!("{LLVM_PREFIX}{name}")]);
    inspector.step_names().into_iter().map(String::from).chain(of_llvm).collect()
}

pub fn pipeline(call: &mut Call<'_, '_>) -> Result {
    let engine = call.workspace.engine();
    let target = engine.active_target()?;
    let mut pipelines = engine.compiler.pipelines(target);
    let edit = match call.words[..] {
        [] => return show(call, false),
        ["--llvm"] => return show(call, true),
        ["add", pass, "after", after] => Some(PipelineEdit::Add { pass, after, reason: "added with :pipeline" }),
        ["remove", step] => Some(PipelineEdit::Remove(step)),
        ["reset"] => None,
        _ => return call.wrong_arguments(),
    };
    let old_edits = pipelines[0].backend_edits().clone();
    match edit {
        Some(edit) => pipelines[0] = engine.edit_pipeline(target, &pipelines[0], edit)?,
        None => pipelines.clear(),
    }
    let edits = pipelines.first().map(|pipeline| pipeline.backend_edits()).filter(|&edits| *edits != old_edits);
    let of_llvm = edits.map(|edits| describe_change(engine, target, &old_edits, edits)).transpose()?;
    engine.compiler.set_pipelines(target, pipelines);
    let names: Vec<&str> = engine.compiler.pipelines(target)[0].steps().iter().map(|step| step.info.name).collect();
    call.note(of_llvm.unwrap_or_else(|| format!("pipeline of {target}: {}", names.join(", "))))
}

/// Lists the passes of each phase that the new edits change.
fn describe_change(engine: &mut Engine, target: Name, old: &[BackendEdit], new: &[BackendEdit]) -> Result<String> {
    let steps = [engine.llvm_steps(target, old)?, engine.llvm_steps(target, new)?];
    let phases: indexmap::IndexSet<&str> = steps.iter().flatten().map(|step| step.phase).collect();
    let mut lines = Vec::new();
    for phase in phases {
        let passes =
            |steps: &Vec<InnerStep>| Vec::from_iter(steps.iter().filter(|it| it.phase == phase).map(|it| it.pass));
        let [before, after] = steps.each_ref().map(passes);
        if before != after {
            lines.push(format!(
                "{phase} of {target}: {}",
                if after.is_empty() { "no passes".into() } else { after.join(", ") }
            ));
        }
    }
    Ok(lines.join("\n"))
}

/// Lists the steps of the active target: jitpad's and the backend's phases, or else LLVM's passes within those.
pub fn show(call: &mut Call<'_, '_>, opens_llvm: bool) -> Result {
    let target = call.engine().active_target()?;
    if opens_llvm {
        return show_llvm(call, target);
    }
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

fn show_llvm(call: &mut Call<'_, '_>, target: Name) -> Result {
    let edits = call.engine().compiler.pipelines(target)[0].backend_edits().clone();
    let steps = call.engine().llvm_steps(target, &edits)?;
    let mut rows = steps.iter().enumerate().map(|(index, step)| {
        let count = |steps: &[InnerStep]| steps.iter().filter(|other| other.pass == step.pass).count();
        let number = if count(&steps) > 1 { format!("#{}", count(&steps[..=index])) } else { String::new() };
        vec![format!("{}{number}", step.pass).into(), step.level.into(), step.description.into()]
    });
    for phase in steps.chunk_by(|a, b| a.phase == b.phase) {
        let title = format!("{} of {target}", phase[0].phase);
        call.table(title, &["step", "runs on", "what it does"], rows.by_ref().take(phase.len()))?;
    }
    Ok(())
}

/// Describes the passes of a name, which jitpad and LLVM may both have.
pub fn help_for(engine: &mut Engine, name: &str) -> Option<String> {
    let own = engine.compiler.passes().get(name).ok().map(|pass| {
        let info = pass.info();
        let stages: Vec<String> = info.stages.iter().map(ToString::to_string).collect();
        let need = info.essential.map_or(String::new(), |reason| format!(" It cannot be removed: {reason}."));
        format!("{name}, a pass on {} IR\n{}.{need}", stages.join(" or "), info.description)
    });
    let of_llvm = engine.inspector().llvm_passes().into_iter().find(|it| it.0 == name.trim_start_matches(LLVM_PREFIX));
    let of_llvm = of_llvm.map(|(name, description)| format!("{LLVM_PREFIX}{name}, a pass of LLVM\n{description}."));
    let is_phase = own.is_none() && engine.inspector().step_names().contains(&name);
    let of_phase =
        is_phase.then(|| format!("{name}, a phase of a backend\n:passes times it, and :print-after shows its result."));
    [own, of_llvm, of_phase].into_iter().flatten().reduce(|all, next| all + "\n" + &next)
}
