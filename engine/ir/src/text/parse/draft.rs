//! A parsed function whose references to values and blocks have not been resolved yet.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntityRef;

use super::error::{ParseError, Result};
use crate::{Block, BlockData, Constant, Edge, Flags, Function, Inst, Location, Op, Terminator, Type, Value, Values};

/// A function's blocks, in the order of the text.
#[derive(Default)]
pub(super) struct Draft {
    pub blocks: Vec<BlockDraft>,
}

/// A parsed block. `line` is the line of its header, and `last_line` that of its terminator.
pub(super) struct BlockDraft {
    pub line: usize,
    pub block: Block,
    pub params: Vec<(Value, Type)>,
    pub cold: bool,
    pub insts: Vec<InstDraft>,
    pub terminator: TerminatorDraft,
    pub last_line: usize,
}

/// A parsed instruction. `result` is `None` if the text gives it no number.
pub(super) struct InstDraft {
    pub line: usize,
    pub result: Option<(Value, Type)>,
    pub op: Op,
    pub flags: Flags,
    pub args: Vec<Operand>,
}

/// A parsed [`Terminator`].
pub(super) enum TerminatorDraft {
    Jump(EdgeDraft),
    Branch(Operand, [EdgeDraft; 2]),
    Try([EdgeDraft; 2]),
    Return(Operand),
    Unreachable,
}

/// A parsed [`Edge`].
pub(super) struct EdgeDraft {
    pub block: Block,
    pub args: Vec<Operand>,
}

/// A parsed operand. A constant gets its [`Value`] only when the function is built.
pub(super) enum Operand {
    Value(Value),
    Constant(Constant),
}

impl Draft {
    /// Adds the blocks to `function`, which must be empty.
    pub fn build(&self, function: Function) -> Result<Function> {
        let mut builder = Builder { function, line: 0, blocks: BTreeSet::new(), values: BTreeMap::new() };
        for block in &self.blocks {
            builder.declare(block)?;
        }
        builder.allocate();
        builder.function.layout = self.blocks.iter().map(|block| block.block).collect();
        for block in &self.blocks {
            builder.fill(block)?;
        }
        Ok(builder.function)
    }
}

/// Turns a [`Draft`] into a [`Function`], checking that each value and block is defined exactly once.
struct Builder {
    function: Function,
    line: usize,
    blocks: BTreeSet<Block>,
    /// Each value's type, and its block if it is a parameter.
    values: BTreeMap<Value, (Type, Option<Block>)>,
}

impl Builder {
    fn require(&self, holds: bool, subject: impl std::fmt::Display, fault: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(ParseError { line: self.line, message: format!("{subject} {fault}") }) }
    }

    fn declare(&mut self, draft: &BlockDraft) -> Result<()> {
        self.line = draft.line;
        let is_new = self.blocks.insert(draft.block);
        self.require(is_new, draft.block, "is defined twice")?;
        let params = draft.params.iter().map(|&param| (draft.line, param, Some(draft.block)));
        let results = draft.insts.iter().filter_map(|inst| Some((inst.line, inst.result?, None)));
        for (line, (value, ty), home) in params.chain(results) {
            self.line = line;
            let is_new = self.values.insert(value, (ty, home)).is_none();
            self.require(is_new, value, "is defined twice")?;
        }
        Ok(())
    }

    /// Creates blocks and values so that they have the numbers in the text. Unused numbers get placeholder entries.
    fn allocate(&mut self) {
        for _ in 0..self.blocks.last().map_or(0, |last| last.index()) {
            self.function.add_block();
        }
        let count = self.values.last_key_value().map_or(0, |(last, _)| last.index() + 1);
        for value in (0..count).map(Value::new) {
            match self.values.get(&value).copied().unwrap_or((Type::none(), None)) {
                (ty, Some(block)) => self.function.add_param(block, ty),
                (ty, None) => self.function.create(Inst::new(Op::Make, &[], Location::default()), ty),
            };
        }
    }

    fn fill(&mut self, draft: &BlockDraft) -> Result<()> {
        let insts = draft.insts.iter().map(|inst| self.inst(inst)).collect::<Result<_>>()?;
        self.line = draft.last_line;
        let terminator = match &draft.terminator {
            TerminatorDraft::Jump(to) => Terminator::Jump(self.edge(to)?),
            TerminatorDraft::Branch(test, [yes, no]) => {
                Terminator::Branch(self.operand(test)?, [self.edge(yes)?, self.edge(no)?])
            }
            TerminatorDraft::Try([ok, error]) => Terminator::Try([self.edge(ok)?, self.edge(error)?]),
            TerminatorDraft::Return(value) => Terminator::Return(self.operand(value)?),
            TerminatorDraft::Unreachable => Terminator::Unreachable,
        };
        let params = draft.params.iter().map(|&(param, _)| param).collect();
        self.function[draft.block] = BlockData { params, insts, terminator, cold: draft.cold };
        Ok(())
    }

    fn inst(&mut self, draft: &InstDraft) -> Result<Value> {
        self.line = draft.line;
        let args = self.operands(&draft.args)?;
        let inst = Inst { op: draft.op.clone(), args, flags: draft.flags, location: Location::default() };
        let Some((value, _)) = draft.result else { return Ok(self.function.create(inst, Type::none())) };
        self.function[value] = inst;
        Ok(value)
    }

    fn edge(&mut self, draft: &EdgeDraft) -> Result<Edge> {
        self.require(self.blocks.contains(&draft.block), draft.block, "is not defined")?;
        Ok(Edge { block: draft.block, args: self.operands(&draft.args)? })
    }

    fn operands(&mut self, operands: &[Operand]) -> Result<Values> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn operand(&mut self, operand: &Operand) -> Result<Value> {
        match operand {
            Operand::Value(value) => {
                self.require(self.values.contains_key(value), value, "is not defined").map(|()| *value)
            }
            Operand::Constant(constant) => Ok(self.function.constant(constant.clone())),
        }
    }
}
