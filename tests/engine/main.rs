//! The engine as a user meets it: cells in, outputs out. `cargo insta review` refreshes the snapshots.

mod analyses;
mod checks;
mod commands;
mod comparisons;
mod dumps;
mod edits;
mod extending;
mod files;
mod garbled;
mod incremental;
mod interactive;
mod interrupts;
mod language;
mod limits;
mod llvm_passes;
mod longevity;
mod loops;
mod offload;
mod overloads;
mod pipelines;
mod plots;
mod profiles;
mod registry;
mod robustness;
mod targets;
mod tiering;

use jitpad_session::{Entry, Output, Session};

/// What a terminal would show for these cells.
fn transcript(session: &mut Session, cells: &[&str]) -> String {
    let mut shown = String::new();
    for cell in cells {
        session.run_cell(cell, &mut |output| match output {
            Output::Text(_, text) => shown += &text,
            other => shown += &format!("{}\n", other.to_string().trim_end()),
        });
    }
    shown
}

fn run(cells: &[&str]) -> String {
    transcript(&mut jitpad_tests::session(), cells)
}

/// Runs a cell, and returns the functions that it compiles according to `:passes on`.
fn compiled(session: &mut Session, cell: &str) -> Vec<String> {
    session.eval(":passes on").unwrap();
    let outputs = session.eval(cell).unwrap_or_else(|error| panic!("{error}"));
    session.eval(":passes off").unwrap();
    let signature = |output: &Output| match output {
        Output::Passes(passes) => Some(passes.signature.clone()),
        _ => None,
    };
    outputs.iter().filter_map(signature).collect()
}

/// One column of the first table that a cell shows.
fn column(session: &mut Session, cell: &str, name: &str) -> Vec<String> {
    let outputs = session.eval(cell).unwrap_or_else(|error| panic!("{error}"));
    let table = outputs.into_iter().find_map(|output| match output {
        Output::Table(table) => Some(table),
        Output::Passes(passes) => Some(passes.table()),
        _ => None,
    });
    let table = table.unwrap();
    let index = table.columns.iter().position(|column| column == name).unwrap();
    let text = |entry: &Entry| match entry {
        Entry::Share(share) => share.to_string(),
        entry => entry.to_string().trim().to_owned(),
    };
    table.rows.iter().map(|row| text(&row[index])).collect()
}

fn dumps(session: &mut Session, cell: &str) -> Vec<jitpad_session::Dump> {
    let outputs = session.eval(cell).unwrap_or_else(|error| panic!("{error}"));
    outputs.into_iter().filter_map(|output| if let Output::Dump(dump) = output { Some(dump) } else { None }).collect()
}

/// A session that has run these cells.
fn after(cells: &[&str]) -> Session {
    let mut session = jitpad_tests::session();
    for cell in cells.iter() {
        session.eval(cell).unwrap_or_else(|error| panic!("{error}"));
    }
    session
}

const DOT: &str = "
import numpy as np
def dot(a, b):
    s = 0.0
    for i in range(len(a)):
        s += a[i] * b[i]
    return s

v = np.ones(1000)";

const IMPORTS: &str = "
import operator
import numpy as np
from numba import cuda, njit, types
from numba.core.target_extension import target_override
from numba.extending import overload, overload_attribute, overload_method, register_jitable";

/// `where()` says which target's overload it was compiled with.
const WHERE: &str = "
def where():
    return 'python'

@overload(where, target='cpu')
def _():
    return lambda: 'cpu'

@overload(where, target='CUDA')
def _():
    return lambda: 'cuda'

@njit
def jitted():
    return where()

def plain():
    return where()";
