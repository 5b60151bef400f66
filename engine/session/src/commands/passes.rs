//! `:passes` and `:pipeline`.

use std::time::Duration;

use indexmap::IndexMap;
use jitpad_ir::Name;
use jitpad_output::{Entry, Output};
use jitpad_pass::Row;

use super::history::Compilation;
use super::timing::duration;
use super::{Call, Result, table};
use crate::errors::usage;
use crate::{Engine, Sink};

pub fn passes(call: &mut Call<'_, '_>) -> Result {
    let engine = &mut call.session.engine;
    match call.words[..] {
        [] if engine.history.last.functions.is_empty() => return show_pipeline(call),
        [] => show(&engine.history.last, call.sink),
        [switch @ ("on" | "off")] => engine.history.shows_passes = switch == "on",
        [name] => {
            let mut functions = IndexMap::new();
            for key in engine.calls_of(name)? {
                // One that is out of date is compiled again, as far as the backend.
                let id = engine.compiler.compile_function(&key)?.0[0];
                let compiled = engine.compiler.specialisation(id);
                functions.insert(id, (compiled.signature.clone(), compiled.report.rows.clone()));
            }
            show(&Compilation { functions, others: Duration::ZERO }, call.sink);
        }
        _ => return call.wrong_arguments(),
    }
    Ok(())
}

pub(super) fn show(compilation: &Compilation, sink: Sink<'_>) {
    for (signature, rows) in compilation.functions.values() {
        let total: Duration = rows.iter().map(|row| row.timing.own()).sum();
        let count = |size: Option<usize>| Entry::Number(size.map_or(String::new(), |size| size.to_string()));
        let entries = |row: &Row| {
            let (time, changed) = (row.timing.own(), if row.changed { "yes" } else { "no" });
            let (shown, share) = (Entry::Number(duration(time)), Entry::Share(time.div_duration_f64(total)));
            vec![
                row.pass.into(),
                row.stage.into(),
                changed.into(),
                count(row.sizes.0),
                count(row.sizes.1),
                shown,
                share,
            ]
        };
        let columns = ["pass", "stage", "changed", "before", "after", "time", "share"];
        sink(Output::Table(table(format!("{signature}: {}", duration(total)), &columns, rows.iter().map(entries))));
    }
    if !compilation.others.is_zero() {
        sink(Output::Note(format!("library functions and top-level statements: {}", duration(compilation.others))));
    }
}

pub fn pipeline(call: &mut Call<'_, '_>) -> Result {
    let target = call.engine().active_target()?;
    let compiler = &mut call.session.engine.compiler;
    let mut pipelines = compiler.pipelines(target).to_vec();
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
    let phases = call.engine().phases_of(target)?;
    for (index, pipeline) in call.engine().compiler.pipelines(target).to_vec().into_iter().enumerate() {
        let steps = pipeline.steps().iter().map(|step| {
            let (stage, required) =
                (step.info.produces.unwrap_or(step.stage), step.info.essential.map_or("no", |_| "yes"));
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

impl Engine {
    /// The name and stage of each phase of the backend that compiles for a target.
    pub(super) fn phases_of(&self, target: Name) -> Result<Vec<(&'static str, &'static str)>> {
        let target = self.compiler.targets().get(&target).map_err(usage)?;
        Ok(match (target.backends, target.is_device) {
            ([], _) => Vec::new(),
            (_, true) => self.device_backend(target.name)?.phases().to_vec(),
            (_, false) => self.host_backend(self.host_backend_name())?.phases().to_vec(),
        })
    }
}
