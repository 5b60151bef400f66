//! Prints functions. Values and blocks keep their numbers from pass to pass, so that diffs are small.

use std::fmt::{self, Display, Formatter};

use super::Separated;
use crate::{
    Argument, Block, Callee, Constant, Datum, Def, Edge, Function, GlobalId, Op, Scalar, Span, Stage, Symbol,
    Terminator, Type, TypeKind, Value,
};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|(line, _)| writeln!(f, "{line}"))
    }
}

impl Function {
    /// The lines of the printed function, each with the source that it came from.
    pub fn lines(&self) -> Vec<(String, Option<Span>)> {
        self.lines_from(|block| self.block_lines(block))
    }

    /// The same, with each block printed by `block_lines`.
    pub fn lines_from(
        &self,
        block_lines: impl Fn(Block) -> Vec<(String, Option<Span>)>,
    ) -> Vec<(String, Option<Span>)> {
        let result = if self.stage == Stage::Untyped { String::new() } else { format!(" -> {}", self.result) };
        let mut lines = vec![(format!("{} function {}{result} {{", self.stage, self.name), None)];
        lines.extend(self.layout.iter().flat_map(|&block| block_lines(block)));
        lines.push(("}".into(), None));
        lines
    }

    /// A line for the block's header, one for each instruction, and one for the terminator.
    pub fn block_lines(&self, block: Block) -> Vec<(String, Option<Span>)> {
        let mut lines = vec![(self.display_header(block), None)];
        let insts = self[block].insts.iter();
        lines.extend(insts.map(|&inst| (format!("    {}", self.display_inst(inst)), self[inst].location.span)));
        lines.push((format!("    {}", self.display_terminator(block)), None));
        lines
    }

    pub fn display_header(&self, block: Block) -> String {
        let params: Vec<String> = self[block].params.iter().map(|&param| self.definition(param)).collect();
        let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
        format!("{block}{params}{}:", if self[block].cold { " cold" } else { "" })
    }

    pub fn display_inst(&self, value: Value) -> String {
        let inst = &self[value];
        let mut words = Vec::new();
        if self.ty(value) != Type::none() {
            words.push(format!("{} =", self.definition(value)));
        }
        let flags = [
            (inst.flags.fast, "fast"),
            (inst.flags.raises, "raising"),
            (inst.flags.pure, "pure"),
            (inst.flags.parallel, "parallel"),
            (inst.flags.cold, "seldom"),
        ];
        words.extend(flags.iter().filter(|(set, _)| *set).map(|(_, word)| word.to_string()));
        words.push(inst.op.to_string());
        match &inst.op {
            Op::CallValue(arguments) => {
                let passed = arguments.iter().zip(&inst.args[1..]).map(|(argument, &arg)| match argument {
                    Argument::Positional => self.operand(arg),
                    Argument::Starred => format!("*{}", self.operand(arg)),
                    Argument::Keyword(name) => format!("{name}={}", self.operand(arg)),
                    Argument::Target => format!("under {}", self.operand(arg)),
                });
                words.push(format!("{}({})", self.operand(inst.args[0]), passed.collect::<Vec<_>>().join(", ")));
            }
            _ if inst.args.is_empty() => {}
            _ => words.push(self.operands(&inst.args)),
        }
        words.join(" ")
    }

    pub fn display_terminator(&self, block: Block) -> String {
        let edge = |edge: &Edge| match edge.args[..] {
            [] => edge.block.to_string(),
            _ => format!("{}({})", edge.block, self.operands(&edge.args)),
        };
        match &self[block].terminator {
            Terminator::Jump(to) => format!("jump {}", edge(to)),
            Terminator::Branch(test, [yes, no]) => {
                format!("branch {}, {}, {}", self.operand(*test), edge(yes), edge(no))
            }
            Terminator::Try([ok, error]) => format!("try {}, {}", edge(ok), edge(error)),
            Terminator::Return(value) => format!("return {}", self.operand(*value)),
            Terminator::Unreachable => "unreachable".into(),
        }
    }

    fn definition(&self, value: Value) -> String {
        if self.stage == Stage::Untyped { value.to_string() } else { format!("{value}: {}", self.ty(value)) }
    }

    fn operand(&self, value: Value) -> String {
        match self.def(value) {
            Def::Constant(constant) => constant.to_string(),
            // An instruction without a result is printed without a number, so its uses print as `None`.
            Def::Inst(_) if self.ty(value) == Type::none() => Constant::none().to_string(),
            _ => value.to_string(),
        }
    }

    fn operands(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.operand(value)).collect::<Vec<_>>().join(", ")
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Op::GetLocal(name) => write!(f, "get_local[{name}]"),
            Op::SetLocal(name) => write!(f, "set_local[{name}]"),
            Op::Bound(name) => write!(f, "bound[{name}]"),
            Op::GetName(name) => write!(f, "get_name[{name}]"),
            Op::PeekName(name) => write!(f, "peek_name[{name}]"),
            Op::SetName(name) => write!(f, "set_name[{name}]"),
            Op::Attribute(name) => write!(f, "attribute[{name}]"),
            Op::Apply(name) => write!(f, "py.{name}"),
            Op::CallValue(_) => f.write_str("py.call"),
            Op::Closure(code) => write!(f, "closure[{code}]"),
            Op::Make => f.write_str("make"),
            Op::Field(index) => write!(f, "field[{index}]"),
            Op::Retag => f.write_str("retag"),
            Op::Holds(ty) => write!(f, "holds[{ty}]"),
            Op::Reinterpret => f.write_str("reinterpret"),
            Op::Allocate(ty) => write!(f, "allocate[{ty}]"),
            Op::Element => f.write_str("element"),
            Op::Elementwise(elementwise) => write!(f, "{elementwise}"),
            Op::SetGlobal(global) => write!(f, "set_global[{global}]"),
            Op::Yield => f.write_str("yield"),
            Op::Catch => f.write_str("catch"),
            Op::Request(index) => write!(f, "request[{index}]"),
            Op::Guard(fault) => write!(f, "guard[{} {:?}]", fault.kind, fault.message),
            Op::Poll => f.write_str("poll"),
            Op::CheckStack => f.write_str("check_stack"),
            Op::Exchange { offset, region } => write!(f, "exchange[{region}+{offset}]"),
            Op::Take { offset } => write!(f, "take[{offset}]"),
            Op::KeepAlive => f.write_str("keep_alive"),
            Op::Unary(op) => write!(f, "{op}"),
            Op::Binary(op) => write!(f, "{op}"),
            Op::Compare(op) => write!(f, "{op}"),
            Op::Overflows(op) => write!(f, "overflows[{op}]"),
            Op::Cast => f.write_str("cast"),
            Op::Bitcast => f.write_str("bitcast"),
            Op::MulAdd => f.write_str("mul_add"),
            Op::Select => f.write_str("select"),
            Op::Offset => f.write_str("offset"),
            Op::Load { offset, region } => write!(f, "load[{region}+{offset}]"),
            Op::Store { offset, region } => write!(f, "store[{region}+{offset}]"),
            Op::Atomic(op) => write!(f, "atomic[{op}]"),
            Op::Reserve { space, bytes } => write!(f, "reserve[{space} {bytes}]"),
            Op::Call(Callee::Function(_, name)) => write!(f, "call[{name}]"),
            Op::Call(Callee::Routine(name)) => write!(f, "routine[{name}]"),
        }
    }
}

/// Python's values print as in Python, and NumPy's as `int32(1)`.
impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.datum {
            Datum::Zeroed if matches!(self.ty.kind(), TypeKind::None | TypeKind::Unbound) => write!(f, "{}", self.ty),
            Datum::Zeroed => write!(f, "<{}>", self.ty),
            Datum::Text(text) => write!(f, "{text:?}"),
            Datum::Fields(fields) if self.ty.items().is_some() => write!(f, "({})", Separated(fields, ", ")),
            Datum::Fields(fields) => write!(f, "<{}>({})", self.ty, Separated(fields, ", ")),
            Datum::Symbol(symbol) => write!(f, "@{symbol}"),
            Datum::Bits(bits) => {
                let number = match (self.ty.scalar(), self.as_float(), self.as_integer()) {
                    (Some(Scalar::Bool), ..) => if *bits == 0 { "False" } else { "True" }.into(),
                    (Some(Scalar::F32), Some(x), _) => format!("{:?}", x as f32),
                    (_, Some(x), _) => format!("{x:?}"),
                    (_, _, n) => n.unwrap_or_default().to_string(),
                };
                let is_plain = [Type::bool(), Type::int(), Type::float()].contains(&self.ty);
                if is_plain { f.write_str(&number) } else { write!(f, "{}({number})", self.ty) }
            }
        }
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Symbol::Text(text) => write!(f, "text[{text:?}]"),
            Symbol::Shape(ty) => write!(f, "shape[{ty}]"),
            Symbol::Site(index) => write!(f, "site[{index}]"),
            Symbol::Global(global) => write!(f, "global[{global}]"),
            Symbol::Cell(global, ty) => write!(f, "cell[{global}: {ty}]"),
            Symbol::Slot(function) => write!(f, "slot[{function}]"),
            Symbol::Context => f.write_str("context"),
            Symbol::Tag(ty) => write!(f, "tag[{ty}]"),
        }
    }
}

impl Display for GlobalId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.module != "__main__" {
            write!(f, "{}.", self.module)?;
        }
        write!(f, "{}", self.name)
    }
}
