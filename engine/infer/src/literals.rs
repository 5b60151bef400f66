//! Numba's literal types, with which an overload chooses by an argument's value.
//!
//! A function is first inferred for ordinary types. If it finds that it wants the value of a parameter, its caller
//! specialises it for that value, or else wants one of its own parameters in turn.

use jitpad_ir::{Key, Mode, Summary, Type, Value};

use crate::inferrer::{Args, Flow, Inferrer};

impl Inferrer<'_> {
    /// Asks the caller for the value of a parameter. Returns false if this is no parameter that could be a literal.
    pub fn want_literal(&mut self, value: Value) -> bool {
        let is_open = self.constant_of(value).is_none() && can_be_literal(self.out.ty(value));
        let position = self.params.iter().position(|&param| param == value).filter(|_| is_open);
        self.findings.wanted_literals.extend(position);
        position.is_some()
    }

    /// The value with a literal type, if it is a constant that has one in Numba.
    pub fn as_literal(&mut self, value: Value) -> Value {
        if can_be_literal(self.out.ty(value)) { self.wrap_literal(value) } else { value }
    }

    /// Whether a call would want any argument as a literal. The current function does not come to depend on the callee.
    pub fn wants_literals(&mut self, callee: Value, args: &Args) -> bool {
        let callees = self.dependencies.callees.len();
        let refusals = self.findings.refusals.len();
        let requests = self.literal_requests;
        self.result_type(callee, args);
        self.dependencies.callees.truncate(callees);
        self.findings.refusals.truncate(refusals);
        self.literal_requests > requests
    }

    /// Infers a callee, after replacing the arguments that it wants as literals.
    pub fn infer_with_literals(&mut self, function: Value, values: &mut [Value], mode: Mode) -> Flow<Summary> {
        loop {
            let args = values.iter().map(|&value| self.out.ty(value)).collect();
            let callee = self.infer_callee(Key { function: self.out.ty(function), args, mode })?;
            let findings = self.context.callee(callee.id).findings;
            let mut has_changed = false;
            for at in findings.map(|found| found.wanted_literals.clone()).unwrap_or_default() {
                self.literal_requests += 1;
                let literal = self.as_literal(values[at]);
                has_changed |= literal != values[at];
                self.want_literal(values[at]);
                values[at] = literal;
            }
            if !has_changed {
                return Ok(callee);
            }
        }
    }
}

fn can_be_literal(ty: Type) -> bool {
    [Type::int(), Type::bool(), Type::str()].contains(&ty)
}
