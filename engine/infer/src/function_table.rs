//! Numba's first-class functions, whose type is only a signature.
//!
//! Each function that is converted to a signature gets a number, and a call switches over the functions that have one.
//! So every call stays direct: it can be inlined, and a host knows which globals it may read.

use jitpad_ir::{CompareOp, Type, Value};

use crate::inferrer::{Args, Flow, Inferrer};

impl Inferrer<'_> {
    /// The number of a function that has been converted to a signature.
    pub fn number_function(&mut self, signature: Type, function: Type) -> Value {
        let (number, _) = self.context.types().numbered_functions.insert_full((signature, function));
        self.out.int(number as i64)
    }

    /// Calls `action` with the type of the function that has this signature and this number, or else with `None`.
    pub fn with_numbered_function(&mut self, signature: Type, number: Value, action: Value) -> Flow {
        let all = &self.context.types().numbered_functions;
        self.dependencies.numbered_functions.get_or_insert(all.len());
        let candidates: Vec<(usize, Type)> =
            all.iter().enumerate().filter(|(_, it)| it.0 == signature).map(|(at, it)| (at, it.1)).collect();
        self.switch(
            candidates.len() + 1,
            |this, at| this.out.compare_to(CompareOp::Eq, number, candidates[at].0 as _),
            |this, at| {
                // Only a call that was running when the function got its number can miss it.
                let fallback = this.out.none();
                let function = candidates.get(at).map_or(fallback, |&(_, function)| this.type_value(function));
                this.call(action, &Args::of(&[function]))
            },
        )
    }
}
