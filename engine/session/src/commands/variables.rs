//! The user's variables and code: `:vars`, `:reset`, `:load` and `:save`.

use std::fs;
use std::io::ErrorKind::{InvalidData, NotFound};
use std::path::{Path, PathBuf};

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::errors::usage;
use jitpad_output::Entry;

use super::call::{Call, Result};
use crate::read_source;

pub fn vars(call: &mut Call<'_, '_>) -> Result {
    if !call.words.is_empty() {
        return call.wrong_arguments();
    }
    let mut variables = call.workspace.variables()?;
    variables.sort_unstable();
    let rows: Vec<Vec<Entry>> = variables.into_iter().map(|row| row.map(Entry::from).into()).collect();
    if rows.is_empty() { call.note("there are no variables") } else { call.table("", &["name", "type", "value"], rows) }
}

pub fn reset(call: &mut Call<'_, '_>) -> Result {
    // IPython's `%reset` needs this flag to go ahead without asking.
    call.take_flag("-f");
    if !call.words.is_empty() {
        return call.wrong_arguments();
    }
    call.workspace.reset()?;
    call.workspace.cell_history().program.clear();
    let engine = call.engine();
    engine.compiler.forget_definitions();
    engine.history.forget();
    call.note("forgot all variables, functions, overloads and imported files")
}

/// Reads the file that a command names.
pub fn read_python_file(call: &mut Call<'_, '_>) -> Result<(PathBuf, String)> {
    let path = path(call)?;
    if path.extension().is_some_and(|extension| extension == "ipynb") {
        return Err(usage(format!(":{} takes a Python file, not a notebook", call.command.name))
            .with_hint("jitpad run takes a notebook"));
    }
    let text = read_source(&path).map_err(|error| {
        let kind = match error.kind() {
            NotFound => ErrorKind::FileNotFoundError,
            InvalidData => ErrorKind::SyntaxError,
            _ => ErrorKind::OSError,
        };
        Diagnostic::new(kind, error.to_string())
    })?;
    Ok((path, text))
}

pub fn load(call: &mut Call<'_, '_>) -> Result {
    let (path, text) = read_python_file(call)?;
    if call.workspace.cell_history().loading.contains(&path) {
        return Err(usage(format!("{} loads itself", path.display())));
    }
    let length = text.len();
    let file = call.engine().compiler.sources.add(path.display().to_string(), text);
    // The file imports the modules beside it, as it would if it were run as a program.
    let folder = call.workspace.set_folder(path.parent().unwrap_or(Path::new("")).into())?;
    call.workspace.cell_history().loading.push(path);
    let result = (call.run_nested)(call.workspace, file, 0..length, false, call.sink);
    call.workspace.cell_history().loading.pop();
    call.workspace.set_folder(folder)?;
    result.map_err(|error| error.at([call.span]))
}

pub fn save(call: &mut Call<'_, '_>) -> Result {
    let is_forced = call.take_flag("--force");
    let path = path(call)?;
    let cell_history = call.workspace.cell_history();
    if !is_forced && !cell_history.saved.contains(&path) && fs::metadata(&path).is_ok_and(|old| old.len() > 0) {
        return Err(usage(format!("{} exists", path.display())).with_hint("--force replaces it"));
    }
    let program = format!("{}\n", cell_history.program.trim_end());
    jitpad_runtime::replace_file(&path.to_string_lossy(), |file| std::io::Write::write_all(file, program.as_bytes()))?;
    cell_history.saved.push(path.clone());
    call.note(format!("saved {} lines to {}", program.trim_end().lines().count(), path.display()))
}

/// The command's one argument as a path. It may contain spaces, be in quotes, or start with `~/`.
fn path(call: &mut Call<'_, '_>) -> Result<PathBuf> {
    let (Some(first), Some(last)) = (call.words.first(), call.words.last()) else { return call.wrong_arguments() };
    let rest = &call.workspace.engine().compiler.sources[call.file].text[call.rest.clone()];
    let name = &rest[rest.find(first).unwrap_or(0)..rest.rfind(last).unwrap_or(0) + last.len()];
    Ok(expand_home(name.trim_matches(['"', '\''])))
}

fn expand_home(name: &str) -> PathBuf {
    name.strip_prefix("~/").zip(std::env::home_dir()).map_or(name.into(), |(rest, home)| home.join(rest))
}

/// The folders and Python files that `typed` may be the start of.
pub fn files_for(typed: &str) -> Vec<String> {
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = fs::read_dir(expand_home(if folder.is_empty() { "." } else { folder })).into_iter().flatten();
    let spell = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let slash = if entry.path().is_dir() { "/" } else { "" };
        (!slash.is_empty() || name.ends_with(".py")).then(|| format!("{folder}{name}{slash}"))
    };
    entries.flatten().filter_map(spell).collect()
}
