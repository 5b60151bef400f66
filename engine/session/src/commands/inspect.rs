//! `:ir` and `:cfg`.

use jitpad_ir::{Cfg, Function, Stage, Terminator};
use jitpad_output::{Dump, Graph, Node, Output};
use jitpad_pass::Printed;

use super::call::{Call, Result};

pub const STAGES: [&str; 7] = ["untyped", "typed", "lowered", "clif", "llvm", "ptx", "asm"];

fn name_and_stage<'a>(call: &Call<'a, '_>, stages: &[&str]) -> Result<(&'a str, &'a str)> {
    match call.words[..] {
        [name] => Ok((name, "typed")),
        [name, stage] if stages.contains(&stage) => Ok((name, stage)),
        _ => call.wrong_arguments(),
    }
}

pub fn ir(call: &mut Call<'_, '_>) -> Result {
    let (name, stage) = name_and_stage(call, &STAGES)?;
    call.compile_calls()?;
    let mut programs = Vec::new();
    for key in call.engine().inspector().calls_to_show(name, stage)? {
        match stage {
            "ptx" => programs.extend(call.engine().inspector().kernels_for(&key)?),
            _ => programs.push(call.engine().compiler.compile_function(&key)?),
        }
    }
    for program in programs {
        let engine = call.engine();
        let printed: Printed = match stage.parse() {
            Ok(stage) => engine.inspector().stage_of(&program, stage).into(),
            Err(_) => engine.inspector().backend_text(&program, stage)?.into(),
        };
        let origins = jitpad_jit::origins(&printed, stage, &engine.compiler.sources, engine.devices.lines());
        let text = printed.text;
        let signature = engine.compiler.cache[program.0[0]].signature.clone();
        let heading = if stage.parse::<Stage>().is_ok() { format!("{stage} IR") } else { stage.to_uppercase() };
        (call.sink)(Output::Dump(Dump { heading, signature, stage: stage.into(), text, origins, ..Dump::default() }));
    }
    Ok(())
}

pub fn cfg(call: &mut Call<'_, '_>) -> Result {
    let (name, stage) = name_and_stage(call, &STAGES[..3])?;
    call.compile_calls()?;
    for key in call.engine().inspector().calls_to_show(name, stage)? {
        let program = call.engine().compiler.compile_function(&key)?;
        let graph = graph(call.engine().inspector().stage_of(&program, stage.parse().expect("it was checked")));
        (call.sink)(Output::Graph(graph));
    }
    Ok(())
}

fn graph(function: &Function) -> Graph {
    let cfg = Cfg::new(function);
    let node = |&block: &jitpad_ir::Block| {
        let data = &function[block];
        let index = |target| cfg.order().iter().position(|&other| other == target);
        let labels = match data.terminator {
            Terminator::Branch(..) => ["true", "false"],
            Terminator::Try(_) => ["ok", "error"],
            _ => [""; 2],
        };
        let insts = data.insts.iter().map(|&inst| function.display_inst(inst));
        Node {
            name: block.to_string(),
            lines: std::iter::once(function.display_header(block))
                .chain(insts)
                .chain([function.display_terminator(block)])
                .collect(),
            edges: data
                .terminator
                .edges()
                .iter()
                .zip(labels)
                .filter_map(|(edge, label)| Some((index(edge.block)?, label.into())))
                .collect(),
        }
    };
    Graph {
        title: format!("{}, {}", function.signature, function.stage),
        nodes: cfg.order().iter().map(node).collect(),
    }
}
