//! Parses operations, including their parameters in square brackets.

use cranelift_entity::EntityRef;
use indexmap::IndexSet;

use super::cursor::Cursor;
use super::error::Result;
use crate::{Callee, CodeId, ElementwiseOp, Fault, FunctionId, GlobalId, Name, Op, Region, Step, Term};

impl Cursor<'_> {
    pub(super) fn op(&mut self, callees: &mut IndexSet<Name>) -> Result<Op> {
        let start = *self;
        let word = self.word();
        let number = |line: &mut Self| line.parsed("a number");
        Ok(match word {
            "get_local" => Op::GetLocal(self.bracketed_name()?),
            "set_local" => Op::SetLocal(self.bracketed_name()?),
            "bound" => Op::Bound(self.bracketed_name()?),
            "get_name" => Op::GetName(self.bracketed_name()?),
            "peek_name" => Op::PeekName(self.bracketed_name()?),
            "set_name" => Op::SetName(self.bracketed_name()?),
            "attribute" => Op::Attribute(self.bracketed_name()?),
            "closure" => Op::Closure(CodeId::new(self.bracketed(|line| line.numbered("code"))?)),
            "make" => Op::Make,
            "field" => Op::Field(self.bracketed(number)?),
            "retag" => Op::Retag,
            "holds" => Op::Holds(self.bracketed(Cursor::ty)?),
            "reinterpret" => Op::Reinterpret,
            "allocate" => Op::Allocate(self.bracketed(Cursor::ty)?),
            "element" => Op::Element,
            "set_global" => Op::SetGlobal(self.bracketed(|line| line.global("]"))?),
            "yield" => Op::Yield,
            "catch" => Op::Catch,
            "request" => Op::Request(self.bracketed(number)?),
            "guard" => {
                Op::Guard(self.bracketed(|line| Ok(Fault::new(line.parsed("an error class")?, line.string()?)))?)
            }
            "poll" => Op::Poll,
            "check_stack" => Op::CheckStack,
            "exchange" => self.place().map(|(region, offset)| Op::Exchange { offset, region })?,
            "take" => Op::Take { offset: self.bracketed(number)? },
            "keep_alive" => Op::KeepAlive,
            "overflows" => Op::Overflows(self.bracketed(|line| line.parsed("a binary operation"))?),
            "cast" => Op::Cast,
            "bitcast" => Op::Bitcast,
            "mul_add" => Op::MulAdd,
            "select" => Op::Select,
            "offset" => Op::Offset,
            "load" => self.place().map(|(region, offset)| Op::Load { offset, region })?,
            "store" => self.place().map(|(region, offset)| Op::Store { offset, region })?,
            "atomic" => Op::Atomic(self.bracketed(|line| line.parsed("an atomic operation"))?),
            "reserve" => {
                self.bracketed(|line| Ok(Op::Reserve { space: line.parsed("a space")?, bytes: number(line)? }))?
            }
            "routine" => Op::Call(Callee::Routine(self.bracketed_name()?)),
            "call" => {
                let name = self.bracketed_name()?;
                Op::Call(Callee::Function(FunctionId::new(callees.insert_full(name).0), name))
            }
            _ => match word.parse() {
                Ok(sink) => {
                    Op::Elementwise(ElementwiseOp { sink, steps: self.bracketed(|line| line.steps(callees))? }.into())
                }
                Err(_) => return bare_op(word).map_or_else(|| start.expected("an operation"), Ok),
            },
        })
    }

    fn steps(&mut self, callees: &mut IndexSet<Name>) -> Result<Vec<Step>> {
        if self.sees("]") {
            return Ok(Vec::new());
        }
        self.separated(";", |line| {
            line.numbered("t")?;
            line.expect(":")?;
            let ty = line.ty()?;
            line.expect("=")?;
            let raises = line.eat_word("raising");
            let name = Name::new(line.until("(")?);
            let inputs = line.list("(", ")", |line| {
                if line.sees_numbered("t") {
                    line.numbered("t").map(Term::Step)
                } else {
                    line.numbered("x").map(Term::Operand)
                }
            })?;
            Ok(Step { function: FunctionId::new(callees.insert_full(name).0), name, inputs, ty, raises })
        })
    }

    pub(super) fn bracketed_name(&mut self) -> Result<Name> {
        self.bracketed(|line| line.until("]")).map(Name::new)
    }

    pub(super) fn global(&mut self, end: &str) -> Result<GlobalId> {
        let path = self.until(end)?;
        let (module, name) = path.rsplit_once('.').unwrap_or(("__main__", path));
        Ok(GlobalId { module: module.into(), name: name.into() })
    }

    fn place(&mut self) -> Result<(Region, u32)> {
        self.bracketed(|line| {
            let region = line.parsed("a region")?;
            line.expect("+")?;
            Ok((region, line.parsed("an offset")?))
        })
    }
}

/// Parses an operation that has no parameters in square brackets.
fn bare_op(word: &str) -> Option<Op> {
    if let Some(name) = word.strip_prefix("py.") {
        return name.parse().map(Op::Apply).ok();
    }
    word.parse().map(Op::Unary).or(word.parse().map(Op::Binary)).or(word.parse().map(Op::Compare)).ok()
}
