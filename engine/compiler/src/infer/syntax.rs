//! The meaning of each `py.NAME` instruction. Those without a rule here are functions of the prelude's `_syntax`.

use jitpad_ir::{ErrorKind, Fault, Name, Op, TypeKind, Value};

use super::binding::Args;
use super::classes::name_in_errors;
use super::operators::is_operator;
use super::{Flow, Inferrer};
use crate::specialisation::Place;

impl Inferrer<'_> {
    pub(super) fn apply(&mut self, name: Name, args: &[Value]) -> Flow {
        let index =
            |this: &Self| this.out.function.as_integer(args[1]).expect("the builder passes a constant") as usize;
        match name.as_str() {
            operator if is_operator(operator) => self.operator(name, args),
            "not" => self.operator("truth".into(), args).map(|truth| self.negate(truth)),
            "is" => self.identical(args[0], args[1]),
            "isinstance" => self.is_instance(args[0], args[1]),
            "tuple" => Ok(self.out.tuple(args)),
            "slice" => self.split_all(args, &mut |this, bounds| Ok(this.out.record("slice", bounds))),
            "field" | "capture" => Ok(self.field(args[0], index(self))),
            "concat" => self.split_all(args, &mut Self::concat),
            "unpack" => self.split(args[0], &mut |this, items| this.unpack(items, args[1], index(this))),
            "list" | "set" | "dict" => self.container(name, args),
            "array_items" => self.array_items(args[0], &args[1..]),
            "assigned" => self.as_declared("_assigned", args),
            "new_cell" => self.new_cell(),
            "start" | "seek" | "more" | "item" | "after" => {
                self.split_all(args, &mut |this, args| this.iterate(name, args))
            }
            "transient" => self.transient(args),
            "poll" => {
                if self.mode.place == Place::Host {
                    self.out.effect(Op::Poll, &[]);
                }
                Ok(self.out.none())
            }
            "invoke" => self.call(args[0], &Args { target: Some(self.mode.target), ..Args::of(&args[1..]) }),
            "setattr" => self.split(args[0], &mut |this, object| this.set_attribute(object, args[1], args[2])),
            "raise" => self.split_all(args, &mut Self::raise),
            "retarget" => self.retarget(args[0], args[1]),
            "import" | "import_from" | "import_all" => self.import(name, args),
            "join_text" => self.join_text(args),
            "unsupported" => self.unsupported(self.text_of(args[0]).expect("the builder passes a constant").as_str()),
            "huge_literal" => self.unsupported("this constant does not fit in a 64-bit int"),
            "close" => self.close(args[0]),
            _ => self.call_library("_syntax", &name, args),
        }
    }

    /// One step of a `for` loop, which is a special method of the iterable. Most need no `__seek__`.
    fn iterate(&mut self, step: Name, args: &[Value]) -> Flow {
        match self.special_method(&format!("__{step}__"), args) {
            Some(more) if step == "more" => self.operator("truth".into(), &[more?]),
            Some(result) => result,
            None if step == "seek" => Ok(args[1]),
            None => self.lacks_operation(
                &args[..1],
                format!("'{}' object is not iterable", name_in_errors(self.out.ty(args[0]))),
            ),
        }
    }

    /// For a builtin such as `zip`, the version without state, unless its result goes to some other kind of function.
    fn transient(&mut self, functions: &[Value]) -> Flow {
        let library_name =
            |&value: &Value| self.out.ty(value).function().map(|f| f.name).filter(|_| self.is_library(value));
        let names: Option<Vec<Name>> = functions.iter().map(library_name).collect();
        let views: Option<Vec<Value>> =
            names.into_iter().flatten().map(|name| self.library("builtins", &format!("_{name}_view"))).collect();
        Ok(views.and_then(|views| views.first().copied()).unwrap_or(functions[0]))
    }

    /// A loop is left early. If it alone holds a generator, Python now lets that clean up.
    fn close(&mut self, iterable: Value) -> Flow {
        let is_own = self.out.function.as_inst(iterable).is_some_and(|inst| inst.op == Op::Make);
        let TypeKind::Record { class, fields } = self.kind(iterable) else { return Ok(self.out.none()) };
        match is_own && *class == "generator" && self.compiler.code_of(fields[0]).can_be_closed() {
            true => self.call_library("_syntax", "close", &[iterable]),
            false => Ok(self.out.none()),
        }
    }

    fn raise(&mut self, operands: &[Value]) -> Flow {
        let exception = match (self.exception_class(operands[0]), &operands[1..]) {
            (Some(kind), []) => return self.fail(Fault::new(kind, "")),
            // Only `KeyError` quotes its argument.
            (Some(kind), &[message])
                if kind != ErrorKind::KeyError && self.text_of(message).is_some_and(|it| !it.is_empty()) =>
            {
                return self.fail(Fault::new(kind, self.text_of(message).expect("just checked")));
            }
            (None, []) => operands[0],
            (_, arguments) => self.call(operands[0], &Args::of(arguments))?,
        };
        self.call_library("_syntax", "throw", &[exception])?;
        Err(super::Diverged)
    }

    /// The target inside a `with` block: the one that its manager names, or else the one outside.
    fn retarget(&mut self, manager: Value, outer: Value) -> Flow {
        if !matches!(self.kind(manager), TypeKind::Record { class, .. } if *class == "target_override") {
            return Ok(outer);
        }
        let name = self.field(manager, 0);
        let Some(name) = self.text_of(name) else {
            return self.unsupported("target_override takes the target's name as a literal string");
        };
        self.target_named(name).map(|target| self.out.constant(target))
    }

    pub(super) fn target_named(&mut self, name: Name) -> Flow<Name> {
        self.facts.mentions_targets = true;
        match self.compiler.targets.get(&name) {
            Ok(target) => Ok(target.name),
            Err(error) => self.fail(Fault::new(ErrorKind::ValueError, error.to_string())),
        }
    }

    fn join_text(&mut self, pieces: &[Value]) -> Flow {
        let Some((&first, rest)) = pieces.split_first() else { return Ok(self.text("")) };
        rest.iter().try_fold(first, |text, &piece| self.operator("add".into(), &[text, piece]))
    }
}
