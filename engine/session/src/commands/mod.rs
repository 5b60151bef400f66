//! The lines of a cell that start with a colon. One table gives each command its help and completion.

mod dumps;
mod inspect;
mod listing;
mod loops;
mod magics;
mod passes;
mod profile;
mod targets;
mod timing;
mod why;
mod workspace;

use std::ops::Range;

use jitpad_ir::{Diagnostic, ErrorKind, FileId, Span};
use jitpad_output::{Entry, Output, Table};

use crate::Workspace;
use crate::cell::{Segment, question};
use jitpad_jit::errors::usage;
use jitpad_jit::{Engine, Sink};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

struct Command {
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    run: fn(&mut Call<'_, '_>) -> Result,
    /// The words that may follow it, or `None` if Python does.
    words: fn(&mut Engine) -> Option<Vec<String>>,
}

const COMMANDS: &[Command] = &[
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
        words: |engine| words([], engine.device_names()),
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
        arguments: "[FN] [--diff] | on | off",
        help: "Shows what each pass did and cost in the last compilation or FN's, or does so after every cell",
        run: passes::passes,
        words: |engine| words(["on", "off", "--diff"], engine.history.function_names()),
    },
    Command {
        name: "pipeline",
        arguments: "[add PASS after STEP | remove STEP | reset]",
        help: "Shows or edits the active target's pipeline; dce#2 is the second dce",
        run: passes::pipeline,
        words: |engine| {
            words(["add", "after", "remove", "reset"], engine.compiler.passes().infos().map(|pass| pass.name))
        },
    },
    Command {
        name: "print-after",
        arguments: "PASS[,PASS] | all | changed | off [--diff] [--fn FN]",
        help: "Shows the IR after those passes, from each function's next call on",
        run: dumps::print_after,
        words: dumps::words,
    },
    Command {
        name: "print-before",
        arguments: "PASS[,PASS] | all | changed | off [--fn FN]",
        help: "Shows the IR before those passes, from each function's next call on",
        run: dumps::print_before,
        words: dumps::words,
    },
    Command {
        name: "ir",
        arguments: "FN [untyped | typed | lowered | clif | llvm | ptx | asm]",
        help: "Shows one stage of a function that has been called; typed by default",
        run: inspect::ir,
        words: |engine| words(inspect::STAGES, engine.history.function_names()),
    },
    Command {
        name: "cfg",
        arguments: "FN [untyped | typed | lowered]",
        help: "Shows the control-flow graph of a function that has been called",
        run: inspect::cfg,
        words: |engine| words(["untyped", "typed", "lowered"], engine.history.function_names()),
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
        name: "profile",
        arguments: "CODE",
        help: "Runs CODE, and counts each kernel line's memory transactions, bank conflicts and divergence",
        run: profile::profile,
        words: |_| None,
    },
    Command {
        name: "vars",
        arguments: "",
        help: "Lists the variables, with their types and values",
        run: workspace::vars,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "load",
        arguments: "FILE",
        help: "Runs a Python file in this session",
        run: workspace::load,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "save",
        arguments: "FILE [--force]",
        help: "Writes the code that has run without error to a file",
        run: workspace::save,
        words: |_| words(["--force"], [""; 0]),
    },
    Command {
        name: "reset",
        arguments: "",
        help: "Forgets all variables, functions, overloads and imported files, and keeps the settings",
        run: workspace::reset,
        words: |_| words([], [""; 0]),
    },
    Command {
        name: "help",
        arguments: "[COMMAND | NAME]",
        help: "Lists the commands, or describes one, or a function or variable, as NAME? does",
        run: help,
        words: |_| words([], COMMANDS.iter().map(|command| command.name)),
    },
    Command {
        name: "quit",
        arguments: "",
        help: "Leaves jitpad",
        run: |_| Err(Diagnostic::new(ErrorKind::SystemExit, "")),
        words: |_| words([], [""; 0]),
    },
];

fn words<const N: usize>(fixed: [&str; N], others: impl IntoIterator<Item = impl ToString>) -> Option<Vec<String>> {
    Some(fixed.into_iter().map(String::from).chain(others.into_iter().map(|word| word.to_string())).collect())
}

/// One use of a command.
struct Call<'a, 's> {
    workspace: &'a mut dyn Workspace,
    command: &'static Command,
    /// What follows the command's name, up to any comment.
    words: Vec<&'a str>,
    /// Where all of it is, and all that follows its name.
    span: Span,
    file: FileId,
    rest: Range<usize>,
    sink: Sink<'s>,
}

impl Call<'_, '_> {
    fn engine(&mut self) -> &mut Engine {
        self.workspace.engine()
    }

    fn note(&mut self, text: impl Into<String>) -> Result {
        (self.sink)(Output::Note(text.into()));
        Ok(())
    }

    fn table(
        &mut self,
        title: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<Entry>>,
    ) -> Result {
        (self.sink)(Output::Table(table(title, columns, rows)));
        Ok(())
    }

    /// Has the function that the first word names compiled for the calls that it has had, if the host has not needed to
    /// so far. Without a word, does so for the latest calls.
    fn compile_calls(&mut self) -> Result {
        self.workspace.compile_calls(self.words.first().copied(), self.sink)
    }

    /// Removes a word such as `--diff`, and says whether it was there.
    fn take_flag(&mut self, flag: &str) -> bool {
        self.words.extract_if(.., |word| *word == flag).count() > 0
    }

    fn wrong_arguments<T>(&self) -> Result<T> {
        Err(usage(format!("the command is {}", self.command.form())))
    }
}

fn table(title: impl Into<String>, columns: &[&str], rows: impl IntoIterator<Item = Vec<Entry>>) -> Table {
    Table {
        title: title.into(),
        columns: columns.iter().map(|&name| name.into()).collect(),
        rows: rows.into_iter().collect(),
    }
}

fn find(name: &str) -> Result<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(|| {
        let nearest = COMMANDS.iter().map(|command| (strsim::osa_distance(name, command.name), command.name)).min();
        let hint = nearest.filter(|&(distance, _)| distance <= 2).map(|(_, name)| format!("did you mean :{name}?"));
        usage(format!("there is no command :{name}"))
            .with_hint(hint.unwrap_or_else(|| ":help lists the commands".into()))
    })
}

/// `head` is a line's first word, such as `:time` or `%%time`.
fn find_spelt(head: &str) -> Result<&'static Command> {
    match head.strip_prefix(':') {
        Some(name) => find(name),
        None if head.starts_with('%') => magics::command_for(head),
        None => Err(usage("shell commands are not supported")),
    }
}

pub fn run(workspace: &mut dyn Workspace, file: FileId, range: Range<usize>, sink: Sink<'_>) -> Result {
    let text = workspace.engine().compiler.sources[file].text[range.clone()].to_owned();
    let (head, rest) = match question(&text) {
        Some(name) => (":help", name),
        None => text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())),
    };
    let rest = rest.trim_start_matches([' ', '\t']);
    let words = rest.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let rest = range.end - rest.len()..range.end;
    let span = Span { file, start: range.start as u32, end: range.end as u32 };
    let result = find_spelt(head)
        .and_then(|command| (command.run)(&mut Call { workspace, command, words, span, file, rest, sink }));
    result.map_err(|error| if error.trace.is_empty() { error.at([span]) } else { error })
}

/// The part of a segment that `:save` needs to bring a session to the same state.
pub fn worth_saving(text: &str, segment: Segment, has_finished: bool) -> Option<Range<usize>> {
    let range = match segment {
        Segment::Python(range) => return Some(range),
        Segment::Command(range) => range,
    };
    let (head, rest) = text[range.clone()].split_once(char::is_whitespace).filter(|_| has_finished)?;
    match find_spelt(head).ok()?.name {
        "target" | "device" | "backend" | "sanitize" | "pipeline" | "load" => Some(range),
        "time" | "profile" => Some(range.end - rest.trim_start().len()..range.end),
        _ => None,
    }
}

/// The words that may complete a line, if it is a command that Python does not follow.
pub fn words_for(engine: &mut Engine, line: &str) -> Option<Vec<String>> {
    let Some((head, _)) = line.starts_with([':', '%']).then_some(line)?.split_once(' ') else {
        let commands = COMMANDS.iter().map(|command| format!(":{}", command.name));
        return words([], commands.chain(magics::names().map(String::from)));
    };
    match find_spelt(head) {
        Ok(Command { name: "load" | "save", .. }) => Some(workspace::files_for(line.rsplit(' ').next()?)),
        Ok(command) => (command.words)(engine),
        Err(_) => Some(Vec::new()),
    }
}

impl Command {
    fn form(&self) -> String {
        format!(":{} {}", self.name, self.arguments).trim_end().to_owned()
    }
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
    match if is_question { of_name.or(of_command) } else { of_command.or(of_name) } {
        Some(description) => (call.sink)(description),
        None if is_question => return Err(usage(format!("nothing is named '{name}'"))),
        None => _ = find(name.trim_start_matches(':'))?,
    }
    Ok(())
}
