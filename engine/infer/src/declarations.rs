//! Numba's explicit signatures and `locals=`. The rules are in the prelude's `_signatures` module.
//!
//! A decorator appends a *declaration* to the function's environment. The value thus remains an ordinary
//! function, and each of its signatures gets its own specialisation.

use jitpad_ir::{Attr, CodeKind, Container, FunctionType, Inst, Key, Mode, Op, SyntaxOp, Type, TypeKind, Value};

use crate::inferrer::{Flow, Inferrer};
use crate::promotion::in_numba;
use crate::type_names::class_of;

impl Inferrer<'_> {
    fn declaration(&self, function: Type) -> Option<Type> {
        let function = function.function().filter(|ty| self.context.codes()[ty.code].kind == CodeKind::User)?;
        function.env.last().copied().filter(|&last| class_of(last) == "_Declaration")
    }

    /// Replaces the function's declaration, or removes it if `declaration` is `None`.
    pub fn declare(&mut self, function: Value, declaration: Option<Value>) -> Value {
        let ty = self.out.ty(function);
        let is_declared = self.declaration(ty).is_some();
        let Some(ty) = ty.function().filter(|_| !self.is_library(function) && (is_declared || declaration.is_some()))
        else {
            return function;
        };
        let mut env = self.out.fields(function);
        env.truncate(env.len() - usize::from(is_declared));
        env.extend(declaration);
        let ty = FunctionType { env: env.iter().map(|&value| self.out.ty(value)).collect(), ..ty.clone() };
        self.out.emit(Op::Make, &env, TypeKind::Function(ty))
    }

    /// Selects the declared signature that suits the arguments. Calls `then` with the function restricted to that
    /// signature, and with the arguments converted to it.
    pub fn conform(
        &mut self,
        function: Value,
        values: &[Value],
        then: &mut dyn FnMut(&mut Self, Value, &[Value]) -> Flow,
    ) -> Flow {
        let Some(declaration) = self.declaration(self.out.ty(function)) else { return then(self, function, values) };
        self.split_all(values, &mut |this, values| {
            let last = this.out.ty(function).function().map_or(0, |ty| ty.env.len() - 1);
            let declaration =
                if declaration.is_singleton() { this.out.zeroed(declaration) } else { this.field(function, last) };
            let conformed = this.call_method(declaration, "_conform", values)?;
            let [narrowed, values] = [0, 1].map(|index| this.field(conformed, index));
            let function = this.declare(function, Some(narrowed));
            let values = this.out.fields(values);
            then(this, function, &values)
        })
    }

    /// Converts the last operand by calling `method` of the current function's declaration, if it has one.
    pub fn as_declared(&mut self, method: &str, operands: &[Value]) -> Flow {
        let Some(declaration) = self.declaration(self.key.function) else { return Ok(operands[operands.len() - 1]) };
        let declaration = self.out.zeroed(declaration);
        self.call_method(declaration, method, operands)
    }

    /// Whether the function was translated with `py.assigned` on its assignments, which `locals=` needs.
    pub fn reports_assignments(&self, function: Value) -> bool {
        let body = &self.context.codes().of(self.out.ty(function)).body;
        body.insts().any(|inst| body[inst].applies(SyntaxOp::Assigned))
    }

    /// The result type of a jitted function for arguments of these types. No call is emitted.
    pub fn returned_type(&mut self, function: Value, args: Vec<Type>) -> Flow<Type> {
        let options = self.out.ty(function).function().expect("the prelude passes a function").options;
        let args = args.into_iter().map(in_numba).collect();
        Ok(self.specialise(Key { function: self.out.ty(function), args, mode: Mode { options, ..self.mode } })?.result)
    }

    /// Passes a list or dict display as its items, if the callee has [`Attr::KeepsDisplays`]. Numba's decorators need
    /// the order of the types and the text of the strings, which a container's type would lose.
    pub fn keep_displays(&mut self, call: &Inst, args: &mut [Value]) {
        let callee = args[0];
        for (arg, &source) in args.iter_mut().zip(&call.args) {
            let Some(inst) = self.source.as_inst(source) else { continue };
            if !(inst.applies(Container::List) || inst.applies(Container::Dict)) || !self.keeps_displays(callee) {
                continue;
            }
            let spans = inst.location.span.zip(call.location.span);
            let is_inside = spans.is_some_and(|(inner, outer)| outer.start <= inner.start && inner.end <= outer.end);
            let has_all_items =
                self.source.insts().filter(|&user| self.source[user].args.contains(&source)).count() == 1;
            if is_inside && has_all_items {
                let items: Vec<Value> = inst.args.iter().map(|&item| self.value(item)).collect();
                let items: Vec<Value> = items.into_iter().map(|item| self.wrap_literal(item)).collect();
                let items = self.out.tuple(&items);
                *arg = self.out.record("_Display", &[items]);
            }
        }
    }

    fn keeps_displays(&mut self, callee: Value) -> bool {
        let constructor = match *self.kind(callee) {
            TypeKind::Class(class) => self.member(class, "__new__"),
            _ => None,
        };
        let function = self.out.ty(constructor.unwrap_or(callee)).function();
        function.is_some_and(|function| self.context.codes()[function.code].attrs.contains(Attr::KeepsDisplays))
    }
}
