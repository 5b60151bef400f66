//! The lines of a cell that start with a colon, and IPython's spellings of them.

mod call;
mod check;
mod compare;
mod cpu_profile;
mod dispatch;
mod dumps;
mod edit;
mod graphs;
mod inspect;
mod listing;
mod loops;
mod magics;
mod passes;
mod pipeline;
mod profile;
mod table;
mod targets;
mod timing;
mod variables;
mod why;

pub use dispatch::{run, words_for, worth_saving};
pub use table::help_for;
