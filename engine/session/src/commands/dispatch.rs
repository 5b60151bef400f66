//! Finds the command that a line names, to run it, complete it or save it.

use std::ops::Range;

use jitpad_ir::{FileId, Span};
use jitpad_jit::errors::usage;
use jitpad_jit::{Engine, Sink};

use super::call::{Call, Command, Result, RunNested, words};
use super::table::{COMMANDS, find};
use super::{magics, variables};
use crate::Workspace;
use crate::cell::{Segment, question};

pub fn run(
    workspace: &mut dyn Workspace,
    file: FileId,
    range: Range<usize>,
    run_nested: RunNested,
    sink: Sink<'_>,
) -> Result {
    let text = workspace.engine().compiler.sources[file].text[range.clone()].to_owned();
    let (head, rest) = match question(&text) {
        Some(name) => (":help", name),
        None => text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())),
    };
    let rest = rest.trim_start_matches([' ', '\t']);
    let words = rest.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    let rest = range.end - rest.len()..range.end;
    let span = Span { file, start: range.start as u32, end: range.end as u32 };
    let find_command = find_by_prefix;
    let result = find_command(head).and_then(|command| {
        (command.run)(&mut Call { workspace, command, words, span, file, rest, sink, run_nested, find_command })
    });
    result.map_err(|error| if error.trace.is_empty() { error.at([span]) } else { error })
}

/// Finds the command for a line's first word, such as `:time` or `%%time`.
fn find_by_prefix(head: &str) -> Result<&'static Command> {
    match head.strip_prefix(':') {
        Some(name) => find(name),
        None if head.starts_with('%') => magics::command_for(head),
        None => Err(usage("shell commands are not supported")),
    }
}

/// The part of a segment that `:save` needs to bring a session to the same state.
pub fn worth_saving(text: &str, segment: Segment, has_finished: bool) -> Option<Range<usize>> {
    let range = match segment {
        Segment::Python(range) => return Some(range),
        Segment::Command(range) => range,
    };
    let (head, rest) = text[range.clone()].split_once(char::is_whitespace).filter(|_| has_finished)?;
    match find_by_prefix(head).ok()?.name {
        "target" | "device" | "backend" | "sanitize" | "pipeline" | "load" => Some(range),
        "edit" if rest.contains('\n') => Some(range),
        "time" | "profile" => Some(range.end - rest.trim_start().len()..range.end),
        _ => None,
    }
}

/// The words that may complete a line. Returns `None` unless the line is a command that takes no Python code.
pub fn words_for(engine: &mut Engine, line: &str) -> Option<Vec<String>> {
    let Some((head, _)) = line.starts_with([':', '%']).then_some(line)?.split_once(' ') else {
        let commands = COMMANDS.iter().map(|command| format!(":{}", command.name));
        return words([], commands.chain(magics::names().map(String::from)));
    };
    match find_by_prefix(head) {
        Ok(Command { name: "load" | "save" | "check", .. }) => Some(variables::files_for(line.rsplit(' ').next()?)),
        Ok(command) => (command.words)(engine),
        Err(_) => Some(Vec::new()),
    }
}
