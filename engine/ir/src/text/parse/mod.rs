//! Reads what the printer writes, so that a pass or a backend can be tested alone.
//!
//! Values and blocks keep their numbers. A use may precede its definition, so each function is first read into a
//! draft, which refers to both by number. Locations and sites are not in the text, and stay empty.

mod cursor;
mod draft;
mod edited;
mod error;
mod op;
mod types;

use std::str::FromStr;

use cranelift_entity::EntityRef;
use indexmap::IndexSet;

use crate::{Argument, Block, Flags, Function, Name, Op, Stage, Type, Value};
use cursor::Cursor;
use draft::{BlockDraft, Draft, EdgeDraft, InstDraft, Operand, TerminatorDraft};
pub use error::ParseError;
use error::Result;

impl Function {
    /// Reads one function, as [`Function::parse_all`] does.
    pub fn parse(text: &str) -> Result<Function> {
        Function::parse_one(text, &[])
    }

    fn parse_one(text: &str, known_types: &[(String, Type)]) -> Result<Function> {
        let functions = <[Function; 1]>::try_from(Function::parse_with(text, known_types)?);
        let miscounted =
            |all: Vec<_>| ParseError { line: 1, message: format!("expected 1 function, found {}", all.len()) };
        functions.map(|[function]| function).map_err(miscounted)
    }

    /// Reads functions without verifying them. `#` starts a comment.
    ///
    /// In `call[name]`, the nth function of the text has [`FunctionId`](crate::FunctionId) n, counted from 0. Names
    /// that the text does not define take the following numbers, in order of their first call.
    pub fn parse_all(text: &str) -> Result<Vec<Function>> {
        Function::parse_with(text, &[])
    }

    fn parse_with(text: &str, known_types: &[(String, Type)]) -> Result<Vec<Function>> {
        let cursor = |(text, line)| {
            let mut cursor = Cursor::new(text, line);
            cursor.known_types = known_types;
            cursor
        };
        let lines = || text.lines().zip(1..).map(cursor).filter(|line| !line.at_end());
        let defined = lines().filter_map(|mut line| line.signature().ok()).map(|function| function.name);
        let mut parser = Parser { callees: defined.collect() };
        let mut lines = lines();
        let mut functions = Vec::new();
        while let Some(header) = lines.next() {
            let function = parser.function(header, &mut lines)?;
            if parser.callees.get_index_of(&function.name) != Some(functions.len()) {
                return header.fail(format!("{} is defined twice", function.name));
            }
            functions.push(function);
        }
        Ok(functions)
    }
}

/// Reads an operation as it is printed, such as `mul` or `load[array+0]`. It cannot be one that refers to a function.
impl FromStr for Op {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Op> {
        let mut line = Cursor::new(text, 1);
        let op = line.op(&mut IndexSet::new())?;
        if op.needs_compiler() {
            return line.fail(format!("`{op}` cannot be made from its text; copy an instruction that has it"));
        }
        line.finish().map(|()| op)
    }
}

impl FromStr for Type {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Type> {
        let mut line = Cursor::new(text, 1);
        let ty = line.ty()?;
        line.finish().map(|()| ty)
    }
}

/// The state that the functions of one text share: the callees' names, whose indices are their ids.
struct Parser {
    callees: IndexSet<Name>,
}

impl Parser {
    fn function<'t>(
        &mut self,
        mut header: Cursor<'t>,
        lines: &mut impl Iterator<Item = Cursor<'t>>,
    ) -> Result<Function> {
        let function = header.signature()?;
        let mut next = || lines.next().map_or_else(|| header.fail("the function has no closing `}`"), Ok);
        let mut draft = Draft::default();
        loop {
            let mut line = next()?;
            if !draft.blocks.is_empty() && line.eat("}") {
                line.finish()?;
                return draft.build(function);
            }
            let mut block = line.block_header(function.stage)?;
            loop {
                let mut line = next()?;
                if let Some(terminator) = line.terminator()? {
                    block.terminator = terminator;
                    block.last_line = line.line;
                    line.finish()?;
                    break;
                }
                block.insts.push(self.inst(line, function.stage)?);
            }
            draft.blocks.push(block);
        }
    }

    fn inst(&mut self, mut line: Cursor<'_>, stage: Stage) -> Result<InstDraft> {
        if line.sees_numbered("block") || line.sees("}") {
            return line.fail("the block above has no terminator");
        }
        let result = line.sees_numbered("v").then(|| line.definition(stage)).transpose()?;
        if result.is_some() {
            line.expect("=")?;
        }
        let flags = Flags {
            fast: line.eat_word("fast"),
            raises: line.eat_word("raising"),
            pure: line.eat_word("pure"),
            parallel: line.eat_word("parallel"),
            cold: line.eat_word("seldom"),
        };
        let (op, args) = if line.eat_word("py.call") {
            let callee = line.operand()?;
            let (arguments, args): (Vec<_>, Vec<_>) = line.list("(", ")", Cursor::argument)?.into_iter().unzip();
            (Op::CallValue(arguments.into()), std::iter::once(callee).chain(args).collect())
        } else {
            let op = line.op(&mut self.callees)?;
            (op, if line.at_end() { Vec::new() } else { line.separated(",", Cursor::operand)? })
        };
        line.finish()?;
        Ok(InstDraft { line: line.line, result, op, flags, args })
    }
}

impl Cursor<'_> {
    /// Reads the first line of a function, and returns an empty function with that signature.
    fn signature(&mut self) -> Result<Function> {
        let stage = self.parsed("a stage")?;
        self.expect("function")?;
        let name = self.until(if stage == Stage::Untyped { " {" } else { " ->" })?;
        let mut function = Function::new(name.into(), stage);
        if self.eat("->") {
            function.result = self.ty()?;
        }
        self.expect("{")?;
        self.finish()?;
        Ok(function)
    }

    fn block_header(&mut self, stage: Stage) -> Result<BlockDraft> {
        let block = Block::new(self.numbered("block")?);
        let params = if self.sees("(") { self.list("(", ")", |line| line.definition(stage))? } else { Vec::new() };
        let cold = self.eat_word("cold");
        self.expect(":")?;
        self.finish()?;
        let line = self.line;
        let terminator = TerminatorDraft::Unreachable;
        Ok(BlockDraft { line, block, params, cold, insts: Vec::new(), terminator, last_line: line })
    }

    fn definition(&mut self, stage: Stage) -> Result<(Value, Type)> {
        let value = Value::new(self.numbered("v")?);
        if stage == Stage::Untyped {
            return Ok((value, Type::unknown()));
        }
        self.expect(":")?;
        Ok((value, self.ty()?))
    }

    fn terminator(&mut self) -> Result<Option<TerminatorDraft>> {
        Ok(Some(if self.eat_word("jump") {
            TerminatorDraft::Jump(self.edge()?)
        } else if self.eat_word("branch") {
            let test = self.operand()?;
            self.expect(",")?;
            TerminatorDraft::Branch(test, self.two_edges()?)
        } else if self.eat_word("try") {
            TerminatorDraft::Try(self.two_edges()?)
        } else if self.eat_word("return") {
            TerminatorDraft::Return(self.operand()?)
        } else if self.eat_word("unreachable") {
            TerminatorDraft::Unreachable
        } else {
            return Ok(None);
        }))
    }

    fn two_edges(&mut self) -> Result<[EdgeDraft; 2]> {
        let first = self.edge()?;
        self.expect(",")?;
        Ok([first, self.edge()?])
    }

    fn edge(&mut self) -> Result<EdgeDraft> {
        let block = Block::new(self.numbered("block")?);
        let args = if self.sees("(") { self.list("(", ")", Cursor::operand)? } else { Vec::new() };
        Ok(EdgeDraft { block, args })
    }

    fn argument(&mut self) -> Result<(Argument, Operand)> {
        let mut ahead = *self;
        let keyword = ahead.word();
        let argument = if ahead.eat("=") {
            *self = ahead;
            Argument::Keyword(keyword.into())
        } else if self.eat("*") {
            Argument::Starred
        } else if self.eat_word("under") {
            Argument::Target
        } else {
            Argument::Positional
        };
        Ok((argument, self.operand()?))
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.sees_numbered("v") {
            return Ok(Operand::Value(Value::new(self.numbered("v")?)));
        }
        self.constant().map(Operand::Constant)
    }
}
