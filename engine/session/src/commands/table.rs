//! The table of commands, which gives each its help and its completions, and `:help`, which shows the table.

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::errors::usage;
use jitpad_output::Output;

use super::call::{Call, Command, Result, words};
use super::{check, compare, dumps, edit, inspect, loops, passes, pipeline, profile, targets, timing, variables, why};
use crate::cell::question;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "target",
        arguments: "[NAME | new NAME PARENT]",
        help: "Shows or sets the target that calls to your functions run on, or adds one that inherits from PARENT",
        run: targets::target,
        words: |engine| words(["new"], engine.compiler.targets().iter().map(|target| target.name)),
    },
    Command {
        name: "targets",
        arguments: "",
        help: "Lists the targets, with their parents, backends and devices",
        run: targets::targets,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "device",
        arguments: "[NAME]",
        help: "Shows or picks the device that kernels run on: cuda:N or emulator",
        run: targets::device,
        words: |engine| words([], engine.devices.names()),
    },
    Command {
        name: "backend",
        arguments: "[auto | cranelift | llvm | eager]",
        help: "Shows or picks the CPU's code generator; eager is auto with every loop taken for hot",
        run: targets::backend,
        words: |_| words(["auto", "eager"], ["cranelift", "llvm"]),
    },
    Command {
        name: "sanitize",
        arguments: "[on | off]",
        help: "Switches the emulator's checks for races, divergent barriers and uninitialized loads",
        run: targets::sanitize,
        words: |_| words([], ["on", "off"]),
    },
    Command {
        name: "passes",
        arguments: "[FN] [--diff] [--llvm] | on | off",
        help: "Shows what each pass did and cost in the last compilation or FN's, or does so after every cell; \
            --llvm adds LLVM's passes",
        run: passes::passes,
        words: |engine| words(["on", "off", "--diff", "--llvm"], engine.history.function_names()),
    },
    Command {
        name: "pipeline",
        arguments: "[add PASS after STEP | remove STEP | reset | --llvm]",
        help: "Shows or edits the active target's pipeline; dce#2 is the second dce, and llvm:licm is LLVM's licm",
        run: pipeline::pipeline,
        words: pipeline::words,
    },
    Command {
        name: "print-after",
        arguments: "PASS[,PASS] | all | changed | off [--diff] [--fn FN]",
        help: "Shows the IR after those passes of jitpad or LLVM, from each function's next call on",
        run: dumps::print_after,
        words: dumps::words,
    },
    Command {
        name: "print-before",
        arguments: "PASS[,PASS] | all | changed | off [--fn FN]",
        help: "Shows the IR before those passes of jitpad or LLVM, from each function's next call on",
        run: dumps::print_before,
        words: dumps::words,
    },
    Command {
        name: "ir",
        arguments: "FN [untyped | typed | lowered | clif | llvm | ptx | asm] [ANALYSIS...]",
        help: "Shows one stage of a function that has been called, typed by default; \
            an ANALYSIS is --dominators, --loops, --liveness or --ranges",
        run: inspect::ir,
        words: |engine| inspect::words(inspect::STAGES, engine),
    },
    Command {
        name: "cfg",
        arguments: "FN [untyped | typed | lowered | clif | llvm] [ANALYSIS...]",
        help: "Shows the control-flow graph of a function that has been called, with the same analyses as :ir",
        run: inspect::cfg,
        words: |engine| inspect::words(inspect::GRAPH_STAGES, engine),
    },
    Command {
        name: "loops",
        arguments: "FN",
        help: "Says which loops of a function are vectorised, fused or parallel, which checks they keep, and why",
        run: loops::loops,
        words: |engine| words([], engine.history.function_names()),
    },
    Command {
        name: "why",
        arguments: "FN",
        help: "Says whether a function ran natively, and gives each reason why not, with its line",
        run: why::why,
        words: |engine| words([], engine.history.function_names()),
    },
    Command {
        name: "check",
        arguments: "[FILE]",
        help: "Lists all that cannot run standalone in FILE or in the rest of the cell, and runs none of it",
        run: check::check,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "edit",
        arguments: "FN [as NAME]",
        help: "Prints FN's typed IR as a cell to change, which defines NAME as a function that runs that IR",
        run: edit::edit,
        words: |engine| words(["as"], engine.history.function_names()),
    },
    Command {
        name: "time",
        arguments: "CODE",
        help: "Runs CODE, and shows its compile time and run time apart",
        run: timing::time,
        words: |_| None,
    },
    Command {
        name: "timeit",
        arguments: "[-n N] [-r N] CODE",
        help: "Runs CODE repeatedly, and shows the median and spread of its run time",
        run: timing::timeit,
        words: |_| None,
    },
    Command {
        name: "compare",
        arguments: "[SETUP vs SETUP] EXPRESSION",
        help: "Times EXPRESSION under two pipelines, backends or targets, and checks that the answers agree",
        run: compare::compare,
        words: |_| None,
    },
    Command {
        name: "profile",
        arguments: "[sm_NN] CODE",
        help: "Runs CODE, and shows what each line cost: its time on the CPU, or in a kernel its memory traffic",
        run: profile::profile,
        words: |_| None,
    },
    Command {
        name: "vars",
        arguments: "",
        help: "Lists the variables, with their types and values",
        run: variables::vars,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "load",
        arguments: "FILE",
        help: "Runs a Python file in this session",
        run: variables::load,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "save",
        arguments: "FILE [--force]",
        help: "Writes the code that has run without error to a file",
        run: variables::save,
        words: |_| words(["--force"], [""; 0]),
    },
    Command {
        name: "reset",
        arguments: "",
        help: "Forgets all variables, functions, overloads and imported files, and keeps the settings",
        run: variables::reset,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "help",
        arguments: "[COMMAND | PASS | NAME]",
        help: "Lists the commands, or describes one, a pass, or a function or variable, as NAME? does",
        run: help,
        words: |engine| {
            words([], COMMANDS.iter().map(|command| command.name.into()).chain(pipeline::step_names(engine)))
        },
    },
    Command {
        name: "quit",
        arguments: "",
        help: "Leaves jitpad",
        run: |_| Err(Diagnostic::new(ErrorKind::SystemExit, "")),
        words: |_| words([], [""; 0]),
    },
];

pub fn find(name: &str) -> Result<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
        let nearest = COMMANDS.iter().map(|command| (strsim::osa_distance(name, command.name), command.name)).min();
        let hint = nearest.filter(|&(distance, _)| distance <= 2).map(|(_, name)| format!("did you mean :{name}?"));
        usage(format!("there is no command :{name}"))
            .with_hint(hint.unwrap_or_else(|| ":help lists the commands".into()))
    })
}

pub fn help_for(name: &str) -> Option<String> {
    find(name).ok().map(|command| format!("{}\n{}.", command.form(), command.help))
}

fn help(call: &mut Call<'_, '_>) -> Result {
    let name = match call.words[..] {
        [] => {
            let rows = COMMANDS.iter().map(|it| vec![it.form().into(), it.help.into()]);
            return call.table("", &["command", "what it does"], rows);
        }
        [name] => name,
        _ => return call.wrong_arguments(),
    };
    let line =
        &call.workspace.engine().compiler.sources[call.file].text[call.span.start as usize..call.span.end as usize];
    let is_question = question(line).is_some();
    let with_source = line.contains("??");
    let of_command = help_for(name.trim_start_matches(':')).map(Output::Note);
    let of_name = call.workspace.describe(name, with_source);
    let found = if is_question { of_name.or(of_command) } else { of_command.or(of_name) };
    match found.or_else(|| pipeline::help_for(call.engine(), name).map(Output::Note)) {
        Some(description) => (call.sink)(description),
        None if is_question => return Err(usage(format!("nothing is named '{name}'"))),
        None => _ = find(name.trim_start_matches(':'))?,
    }
    Ok(())
}
