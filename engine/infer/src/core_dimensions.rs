//! The layout of a generalised ufunc, such as `(m,n),(n)->(m)`, which decides how many axes its results have.

use jitpad_ir::{ErrorKind, Fault, Value};

use crate::inferrer::{Flow, Inferrer};

impl Inferrer<'_> {
    /// Returns a tuple for the inputs and one for the outputs. Each has a tuple of the names of each operand's axes.
    pub fn core_dimensions(&mut self, layout: Value) -> Flow {
        let Some(layout) = self.text_of(layout) else {
            return self.unsupported("the layout of @guvectorize must be a literal string");
        };
        let text = layout.replace(' ', "");
        let (inputs, outputs) = text.split_once("->").unwrap_or((&text, ""));
        let Some((inputs, outputs)) = operands(inputs).zip(operands(outputs)) else {
            return self.fail(Fault::new(ErrorKind::ValueError, format!("bad token in signature \"{layout}\"")));
        };
        let sides = [inputs, outputs].map(|side| {
            let operand = |names: Vec<&str>| {
                let names: Vec<Value> = names.into_iter().map(|name| self.text(name)).collect();
                self.out.tuple(&names)
            };
            let operands: Vec<Value> = side.into_iter().map(operand).collect();
            self.out.tuple(&operands)
        });
        Ok(self.out.tuple(&sides))
    }
}

fn operands(text: &str) -> Option<Vec<Vec<&str>>> {
    if text.is_empty() {
        return Some(Vec::new());
    }
    let is_name =
        |name: &&str| name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let operands = text.strip_prefix('(')?.strip_suffix(')')?.split("),(");
    operands
        .map(|names| Some(Vec::from_iter(names.split_terminator(','))).filter(|it| it.iter().all(is_name)))
        .collect()
}
