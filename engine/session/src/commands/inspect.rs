//! `:ir` and `:cfg`.

use jitpad_compiler::Program;
use jitpad_ir::Stage;
use jitpad_jit::Engine;
use jitpad_jit::errors::usage;
use jitpad_opt::{Annotations, ShownAnalysis};
use jitpad_output::{Dump, Graph, Output};
use jitpad_pass::Printed;

use super::call::{Call, Result};
use super::graphs;

pub const STAGES: &[&str] = &["untyped", "typed", "lowered", "clif", "llvm", "ptx", "asm"];
pub const GRAPH_STAGES: &[&str] = STAGES.split_at(5).0;

const ANALYSES: [(&str, ShownAnalysis); 4] = [
    ("--dominators", ShownAnalysis::Dominators),
    ("--loops", ShownAnalysis::Loops),
    ("--liveness", ShownAnalysis::Liveness),
    ("--ranges", ShownAnalysis::Ranges),
];

pub fn words(stages: &[&'static str], engine: &Engine) -> Option<Vec<String>> {
    let functions = engine.history.function_names().map(|name| name.as_str());
    super::call::words(ANALYSES.map(|(flag, _)| flag), stages.iter().copied().chain(functions))
}

/// What a command has been asked to show.
struct View<'a> {
    stage: &'a str,
    analyses: Vec<ShownAnalysis>,
    programs: Vec<Program>,
}

fn view<'a>(call: &mut Call<'a, '_>, stages: &[&str]) -> Result<View<'a>> {
    let analyses: Vec<_> = ANALYSES.into_iter().filter(|(flag, _)| call.take_flag(flag)).map(|it| it.1).collect();
    let (name, stage) = match call.words[..] {
        [name] => (name, "typed"),
        [name, stage] if stages.contains(&stage) => (name, stage),
        _ => return call.wrong_arguments(),
    };
    if !analyses.is_empty() && stage.parse::<Stage>().is_err() {
        return Err(usage(format!("the analyses work on untyped, typed and lowered IR, and not on {stage}")));
    }
    if analyses.contains(&ShownAnalysis::Ranges) && stage == "untyped" {
        return Err(usage("ranges need types, so they work on typed and lowered IR"));
    }
    call.compile_calls()?;
    let mut programs = Vec::new();
    for key in call.engine().inspector().calls_to_show(name, stage)? {
        let engine = call.engine();
        if stage == "ptx" {
            programs.extend(engine.inspector().kernels_for(&key)?);
            continue;
        }
        let program = engine.compiler.compile_function(&key)?;
        let loops = if stage == "untyped" { Vec::new() } else { engine.inspector().outlined_loops(&program) };
        programs.push(program);
        for part in loops {
            programs.push(engine.compiler.program(part)?);
        }
    }
    Ok(View { stage, analyses, programs })
}

pub fn ir(call: &mut Call<'_, '_>) -> Result {
    let View { stage, analyses, programs } = view(call, STAGES)?;
    for program in programs {
        let engine = call.engine();
        let mut inspector = engine.inspector();
        let printed: Printed = match stage.parse() {
            Ok(stage) => {
                let function = inspector.stage_of(&program, stage);
                let annotations = Annotations::new(function, &analyses);
                function.lines_from(|block| annotations.block_lines(block)).into_iter().collect()
            }
            Err(_) => inspector.backend_text(&program, stage)?,
        };
        let origins = jitpad_jit::origins(&printed, &engine.compiler.sources);
        let text = printed.text;
        let signature = engine.compiler.cache[program.0[0]].signature.clone();
        let heading = if stage.parse::<Stage>().is_ok() { format!("{stage} IR") } else { stage.to_uppercase() };
        (call.sink)(Output::Dump(Dump { heading, signature, stage: stage.into(), text, origins, ..Dump::default() }));
    }
    Ok(())
}

pub fn cfg(call: &mut Call<'_, '_>) -> Result {
    let View { stage, analyses, programs } = view(call, GRAPH_STAGES)?;
    for program in programs {
        let title = format!("{}, {stage}", call.engine().compiler.cache[program.0[0]].signature);
        let mut inspector = call.engine().inspector();
        let nodes = match stage.parse() {
            Ok(stage) => graphs::of_function(inspector.stage_of(&program, stage), &analyses),
            Err(_) => graphs::of_text(&inspector.backend_text(&program, stage)?.text),
        };
        (call.sink)(Output::Graph(Graph { title, nodes }));
    }
    Ok(())
}
