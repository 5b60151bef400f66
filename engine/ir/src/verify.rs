//! Checks a function's structure, dominance and operand types.

use std::fmt;

use cranelift_entity::SecondaryMap;

use crate::{
    BinaryOp, Block, Cfg, Def, Dominators, Function, Op, Scalar, Stage, Terminator, Type, TypeKind, UnaryOp, Value,
};

/// The printed function, with each error shown under its line.
#[derive(Debug)]
pub struct VerifierError(String);

impl fmt::Display for VerifierError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for VerifierError {}

pub fn verify(function: &Function) -> Result<(), VerifierError> {
    let cfg = Cfg::new(function);
    let mut verifier = Verifier { function, dominators: Dominators::new(&cfg), cfg, defined: SecondaryMap::new() };
    let mut in_layout = SecondaryMap::<Block, bool>::new();
    for &block in &function.layout {
        in_layout[block] = true;
        let params = function[block].params.iter().map(|&param| (param, 0));
        for (value, position) in params.chain(function[block].insts.iter().copied().zip(1..)) {
            verifier.defined[value] = Some((block, position));
        }
    }

    // Errors are keyed by their line in `Function::lines`.
    let mut errors = Vec::new();
    let mut line = 0;
    for &block in &function.layout {
        let mut check = |result: Result<(), String>| {
            line += 1;
            errors.extend(result.err().filter(|_| verifier.cfg.is_reachable(block)).map(|error| (line, error)));
        };
        check(function[block].params.iter().try_for_each(|&param| verifier.check_type(param)));
        for (&inst, position) in function[block].insts.iter().zip(1..) {
            check(verifier.check_inst(block, position, inst));
        }
        let missing = function[block].terminator.edges().iter().find(|edge| !in_layout[edge.block]);
        check(missing.map_or_else(|| verifier.check_terminator(block), |edge| Err(format!("{} is gone", edge.block))));
    }
    if errors.is_empty() {
        return Ok(());
    }
    let mut text = String::new();
    for (index, (printed, _)) in function.lines().iter().enumerate() {
        text += &format!("{printed}\n");
        for (_, error) in errors.iter().filter(|(line, _)| *line == index) {
            text += &format!("    ^^^ {error}\n");
        }
    }
    Err(VerifierError(text))
}

/// The analyses that the checks need. `defined` has each value's block and position, where parameters are at 0.
struct Verifier<'f> {
    function: &'f Function,
    cfg: Cfg,
    dominators: Dominators,
    defined: SecondaryMap<Value, Option<(Block, usize)>>,
}

fn require(holds: bool, error: impl fmt::Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(error.to_string()) }
}

impl Verifier<'_> {
    fn check_type(&self, value: Value) -> Result<(), String> {
        let ty = self.function.ty(value);
        let allowed = match self.function.stage {
            Stage::Untyped => true,
            Stage::Typed => ty != Type::unknown(),
            Stage::Lowered => matches!(ty.kind(), TypeKind::Scalar(_) | TypeKind::None),
        };
        require(allowed, format_args!("type {ty} does not belong in the {} stage", self.function.stage))
    }

    fn check_use(&self, block: Block, position: usize, value: Value) -> Result<(), String> {
        let available = match (self.function.def(value), self.defined[value]) {
            (Def::Constant(_), _) => return self.check_type(value),
            (Def::Alias(_), _) | (_, None) => false,
            (_, Some((home, at))) if home == block => at < position,
            (_, Some((home, _))) => self.cfg.is_reachable(home) && self.dominators.dominates(home, block),
        };
        require(available, format_args!("{value} is not defined on every path to here"))
    }

    fn check_inst(&self, block: Block, position: usize, value: Value) -> Result<(), String> {
        let function = self.function;
        let inst = &self.function[value];
        require(inst.op.is_allowed_in(function.stage), format_args!("not allowed in the {} stage", function.stage))?;
        require(self.defined[value] == Some((block, position)), "the instruction is placed twice")?;
        self.check_type(value)?;
        for &arg in &inst.args {
            self.check_use(block, position, arg)?;
        }
        let args: Vec<Type> = inst.args.iter().map(|&arg| function.ty(arg)).collect();
        require(is_well_typed(&inst.op, &args, function.ty(value)), format_args!("wrong operand types {args:?}"))
    }

    fn check_terminator(&self, block: Block) -> Result<(), String> {
        let function = self.function;
        let data = &self.function[block];
        for value in data.terminator.operands() {
            self.check_use(block, usize::MAX, value)?;
        }
        let typed = function.stage != Stage::Untyped;
        for edge in data.terminator.edges() {
            let params = &function[edge.block].params;
            let agree = |(&arg, &param): (&Value, &Value)| !typed || function.ty(arg) == function.ty(param);
            require(edge.block != function.entry(), "nothing may jump to the entry")?;
            let matches = edge.args.len() == params.len() && edge.args.iter().zip(params).all(agree);
            require(matches, format_args!("the arguments do not match the parameters of {}", edge.block))?;
        }
        match data.terminator {
            Terminator::Branch(test, _) => require(!typed || is_bool(function.ty(test)), "the test is no boolean"),
            Terminator::Try(_) => {
                let mut before_last = data.insts.iter().rev().skip(1);
                require(!before_last.any(|&inst| function[inst].may_raise()), "only the last instruction may raise")
            }
            Terminator::Return(value) => require(!typed || function.ty(value) == function.result, "wrong result type"),
            _ => Ok(()),
        }
    }
}

fn is_bool(ty: Type) -> bool {
    ty.scalar() == Some(Scalar::Bool)
}

/// Whether an arithmetic operation is defined for this kind of scalar.
fn applies_to(op: &Op, ty: Type) -> bool {
    let is_float = ty.scalar().is_some_and(Scalar::is_float);
    match op {
        Op::Unary(UnaryOp::Neg | UnaryOp::Abs) | Op::Compare(_) => true,
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div) => true,
        Op::Unary(UnaryOp::Sqrt | UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Rint) => is_float,
        Op::Binary(BinaryOp::Copysign) => is_float,
        Op::Overflows(op) => !is_float && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul),
        _ => !is_float,
    }
}

/// Whether the operand and result types suit the operation.
fn is_well_typed(op: &Op, args: &[Type], result: Type) -> bool {
    let is_address = |ty: &Type| matches!(ty.layout().leaves[..], [leaf] if leaf.scalar.is_address());
    let is_index = |ty: &Type| ty.scalar() == Some(Scalar::I64);
    let same_scalar = |x: &Type, y: &Type| x.scalar().is_some() && x.scalar() == y.scalar();
    let within = |narrow: &Type, wide: &Type| narrow.variants().iter().all(|ty| wide.variants().contains(ty));
    match (op, args) {
        (Op::Make, _) => result.fields() == Some(args),
        (Op::Field(index), [x]) => x.fields().and_then(|fields| fields.get(*index as usize)) == Some(&result),
        (Op::Retag, [x]) => within(x, &result) || within(&result, x),
        (Op::Holds(_), [_]) => is_bool(result),
        (Op::Reinterpret, [x]) => x.layout().scalars().eq(result.layout().scalars()),
        (Op::Allocate(_), [count]) => is_index(count) && is_address(&result),
        (Op::Element, [x, indices @ ..]) => {
            let rank = if matches!(x.kind(), TypeKind::Buffer(_)) { Some(1) } else { x.array().map(|a| a.ndim.into()) };
            rank == Some(indices.len()) && indices.iter().all(is_index)
        }
        (Op::Elementwise(elementwise), _) => {
            elementwise.is_well_formed(args.len().saturating_sub(elementwise.sink.arity()))
        }
        (Op::Guard(_), [test, operands @ ..]) => is_bool(*test) && operands.iter().all(is_index),
        (Op::Unary(_), [x]) => same_scalar(x, &result) && applies_to(op, *x),
        (Op::Binary(_), [x, y]) => same_scalar(x, y) && same_scalar(x, &result) && applies_to(op, *x),
        (Op::MulAdd, [_, _, _]) => {
            result.scalar().is_some_and(Scalar::is_float) && args.iter().all(|x| same_scalar(x, &result))
        }
        (Op::Compare(_) | Op::Overflows(_), [x, y]) => same_scalar(x, y) && is_bool(result) && applies_to(op, *x),
        (Op::Cast, [x]) => x.scalar().is_some() && result.scalar().is_some() && !is_bool(result),
        (Op::Bitcast, [x]) => {
            x.scalar().is_some() && x.scalar().map(Scalar::bytes) == result.scalar().map(Scalar::bytes)
        }
        (Op::Select, [test, x, y]) => is_bool(*test) && *x == result && *y == result,
        (Op::Offset, [base, bytes]) => is_address(base) && is_index(bytes),
        (Op::Load { .. } | Op::Take { .. }, [base]) => is_address(base),
        (Op::Store { .. } | Op::Exchange { .. }, [base, _]) => is_address(base),
        (Op::Atomic(_), [base, rest @ ..]) => is_address(base) && rest.iter().all(|x| same_scalar(x, &result)),
        (Op::SetLocal(_) | Op::Bound(_) | Op::SetName(_) | Op::Attribute(_), [_]) => true,
        (Op::SetGlobal(_) | Op::Yield | Op::KeepAlive, [_]) => true,
        (Op::GetLocal(_) | Op::GetName(_) | Op::PeekName(_), []) => true,
        (Op::Catch | Op::Poll | Op::CheckStack | Op::Reserve { .. }, []) => true,
        (Op::CallValue(arguments), _) => args.len() == arguments.len() + 1,
        (Op::Apply(_) | Op::Closure(_) | Op::Request(_) | Op::Call(_), _) => true,
        _ => false,
    }
}
