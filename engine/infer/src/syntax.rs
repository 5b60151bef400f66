//! The meaning of each [`PyOp`].

use jitpad_ir::{
    BinaryOperator, ErrorKind, Fault, LoopStep, Name, Op, Operator, Place, PyOp, SyntaxOp, TypeKind, Value,
};
use jitpad_prelude::{BUILTINS, LangItem};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::type_names::name_in_errors;

impl Inferrer<'_> {
    pub fn apply(&mut self, op: PyOp, args: &[Value]) -> Flow {
        match op {
            PyOp::Operator(op) => self.operator(op, args),
            PyOp::Syntax(op) => self.syntax(op, args),
            PyOp::Library(op) => self.call_item(LangItem::Op(op), args),
            PyOp::Loop(step) => self.split_all(args, &mut |this, args| this.iterate(step, args)),
            PyOp::Container(kind) => self.container(kind, args),
        }
    }

    fn syntax(&mut self, op: SyntaxOp, args: &[Value]) -> Flow {
        let index =
            |this: &Self| this.out.function.as_integer(args[1]).expect("the frontend passes a constant") as usize;
        let text = |this: &Self, at: usize| this.text_of(args[at]).expect("the frontend passes a constant");
        match op {
            SyntaxOp::Not => self.operator(Operator::Truth, args).map(|truth| self.negate(truth)),
            SyntaxOp::Is => self.identical(args[0], args[1]),
            SyntaxOp::Isinstance => self.is_instance(args[0], args[1]),
            SyntaxOp::Tuple => self.tuple_display(args),
            SyntaxOp::Concat => self.split_all(args, &mut Self::concat),
            SyntaxOp::Slice => self.split_all(args, &mut |this, bounds| Ok(this.out.record("slice", bounds))),
            SyntaxOp::Field => self.split(args[0], &mut |this, items| Ok(this.field(items, index(this)))),
            SyntaxOp::Capture => Ok(self.field(args[0], index(self))),
            SyntaxOp::Unpack => self.split(args[0], &mut |this, items| this.unpack(items, args[1], index(this))),
            SyntaxOp::ArrayItems => self.array_items(args[0], &args[1..]),
            SyntaxOp::Assigned => self.as_declared("_assigned", args),
            SyntaxOp::HostsVariable => Ok(args[0]),
            SyntaxOp::Sent => self.sent(),
            SyntaxOp::NewCell => self.new_cell(),
            SyntaxOp::Transient => self.transient(args),
            SyntaxOp::Poll => {
                if self.mode.place == Place::Host {
                    self.out.effect(Op::Poll, &[]);
                }
                Ok(self.out.none())
            }
            SyntaxOp::Invoke => self.call(args[0], &Args { target: Some(self.mode.target), ..Args::of(&args[1..]) }),
            SyntaxOp::Setattr => self.assign_to(args[0], text(self, 1), args[2]),
            SyntaxOp::SetShape => self.set_shape(args[0], args[1]),
            SyntaxOp::Delattr => self.split(args[0], &mut |this, object| this.delete_attribute(object, text(this, 1))),
            SyntaxOp::NewClass => self.new_class(args),
            SyntaxOp::Define => self.define(args[0], args[1], args[2]),
            SyntaxOp::FinishClass => self.finish_class(self.out.ty(args[0]).user_class().expect("it is the new class")),
            SyntaxOp::Raise => self.split_all(args, &mut |this, args| this.raise(args, None)),
            SyntaxOp::RaiseFrom => self.split_all(&args[1..], &mut |this, raised| this.raise(raised, Some(args[0]))),
            SyntaxOp::Retarget => self.retarget(args[0], args[1]),
            SyntaxOp::Import => self.import(text(self, 0)),
            SyntaxOp::ImportFrom => self.import_from(text(self, 0), text(self, 1)),
            SyntaxOp::ImportAll => self.import_all(text(self, 0)),
            SyntaxOp::JoinText => self.join_text(args),
            SyntaxOp::Unsupported => self.unsupported(text(self, 0).as_str()),
            SyntaxOp::Close => self.close(args[0]),
        }
    }

    /// Emits one step of a `for` loop, by calling a special method of the iterable. `__seek__` is optional.
    fn iterate(&mut self, step: LoopStep, args: &[Value]) -> Flow {
        match self.special_method(&format!("__{step}__"), args) {
            Some(more) if step == LoopStep::More => self.operator(Operator::Truth, &[more?]),
            Some(result) => result,
            None if step == LoopStep::Seek => Ok(args[1]),
            None => self.lacks_operation(
                &args[..1],
                format!("'{}' object is not iterable", name_in_errors(self.out.ty(args[0]))),
            ),
        }
    }

    /// Swaps a builtin such as `zip` for its stateless version, unless the consumer of its result has no such version.
    /// `functions` are the builtin and, optionally, the consumer.
    fn transient(&mut self, functions: &[Value]) -> Flow {
        let library_name =
            |&value: &Value| self.out.ty(value).function().map(|f| f.name).filter(|_| self.is_library(value));
        let names: Option<Vec<Name>> = functions.iter().map(library_name).collect();
        let views: Option<Vec<Value>> =
            names.into_iter().flatten().map(|name| self.library(BUILTINS, &format!("_{name}_view"))).collect();
        Ok(views.and_then(|views| views.first().copied()).unwrap_or(functions[0]))
    }

    /// Closes the iterable of a loop that is left early, if it is a generator that only the loop holds, as Python does.
    fn close(&mut self, iterable: Value) -> Flow {
        let is_own = self.out.function.as_inst(iterable).is_some_and(|inst| inst.op == Op::Make);
        let TypeKind::Record { class, fields } = self.kind(iterable) else { return Ok(self.out.none()) };
        if is_own && *class == "generator" && self.context.codes().of(fields[0]).can_be_closed() {
            self.call_item(LangItem::Close, &[iterable])
        } else {
            Ok(self.out.none())
        }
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

    /// The canonical name of a target. Raises `ValueError` if there is no such target.
    pub fn target_named(&mut self, name: Name) -> Flow<Name> {
        self.dependencies.mentions_targets = true;
        match self.context.targets().get(&name) {
            Ok(target) => Ok(target.name),
            Err(error) => self.fail(Fault::new(ErrorKind::ValueError, error.to_string())),
        }
    }

    fn join_text(&mut self, pieces: &[Value]) -> Flow {
        let Some((&first, rest)) = pieces.split_first() else { return Ok(self.text("")) };
        rest.iter().try_fold(first, |text, &piece| self.operator(BinaryOperator::Add.into(), &[text, piece]))
    }
}
