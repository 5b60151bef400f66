//! LLVM's passes one by one: which there are, how users edit their order, and how they are watched as they run.

mod catalog;
mod gate;
mod schedule;
mod watch;

pub(crate) use schedule::{Plan, Schedule, Step};
pub(crate) use watch::watch;
