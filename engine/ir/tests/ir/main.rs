//! The IR's text form and analyses, tested from text.

mod control_flow;
mod fold;
mod layout;
mod text;
mod verify;

use jitpad_ir::Function;

fn parse(text: &str) -> Function {
    Function::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}
