//! `jitpad run` and `jitpad -c`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jitpad_session::Outcome;
use serde::Deserialize;

use crate::Failure;
use crate::shell::Shell;

/// Runs the file that `arguments` starts with, and returns the exit status.
pub fn run_file(mut shell: Shell, arguments: Vec<String>) -> Result<i32, Failure> {
    let path = PathBuf::from(&arguments[0]);
    let text = shell.interpreter.read_source(&path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => Failure::Other(error.to_string()),
        _ => Failure::Usage(error.to_string()),
    })?;
    shell.interpreter.set_arguments(arguments);
    if path.extension().is_some_and(|extension| extension == "ipynb") {
        run_notebook(shell, &path, &text)
    } else {
        Ok(status(shell.run_program(&path, &text)))
    }
}

pub fn run_code(mut shell: Shell, code: &str) -> i32 {
    shell.interpreter.set_arguments(vec!["-c".into()]);
    status(shell.run_program(Path::new("<string>"), code))
}

fn run_notebook(mut shell: Shell, path: &Path, json: &str) -> Result<i32, Failure> {
    let notebook: Notebook = serde_json::from_str(json)
        .map_err(|error| Failure::Other(format!("{} is not a Jupyter notebook: {error}", path.display())))?;
    shell.interpreter.open_notebook(path);
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let text = match cell.source {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        };
        // Jupyter does not count an empty cell either.
        if text.trim().is_empty() {
            continue;
        }
        let outcome = shell.run_cell(&text);
        let may_fail = cell.metadata.tags.iter().any(|tag| tag == "raises-exception");
        if outcome != Outcome::Finished && !(outcome == Outcome::Failed && may_fail) {
            return Ok(status(outcome));
        }
    }
    Ok(0)
}

fn status(outcome: Outcome) -> i32 {
    match outcome {
        Outcome::Finished => 0,
        Outcome::Failed => 1,
        Outcome::Exit(status) => status,
    }
}

/// The parts of the notebook format, version 4, that are needed to run one.
#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Source,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}
