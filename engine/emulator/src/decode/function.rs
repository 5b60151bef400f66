//! Decodes one function into basic blocks. Sibling modules add the methods for each family of instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{DecodeError, Result};
use super::layout::BasicBlock;
use super::linker::Linker;
use super::opcode::Opcode;
use crate::lanes::{Compute, Operands, Register};
use crate::program::{self, MAX_STACK_BYTES, Op, OpClass, Origin, Pc, SINK, Slot};
use crate::ptx::{self, Declaration, Instruction, Operand, PtxError, Type, Variable};

/// The alignment of frames, and so the maximum alignment of a variable in one.
const FRAME_ALIGNMENT: u64 = 16;

/// Decodes one function. Until the blocks are laid out, a branch target is an index into `blocks`.
pub struct Decoder<'a, 'l, 'h> {
    pub linker: &'l mut Linker<'a, 'h>,
    pub source: &'a ptx::Function<'a>,
    pub function: program::Function,
    /// The function's registers, keyed by declaring scope and name.
    pub registers: FxHashMap<(usize, &'a str), Register>,
    slots: FxHashMap<*const Variable<'a>, Slot>,
    /// Scratch registers, which every instruction reuses.
    temporaries: Vec<Register>,
    temporaries_in_use: usize,
    blocks: Vec<BasicBlock>,
    current_block: Pc,
    /// The blocks that start at a label, keyed by the index of their first instruction.
    labelled_blocks: FxHashMap<usize, Pc>,
    /// The scope, operands and origin of the instruction being decoded.
    pub scope: usize,
    pub operands: &'a [Operand<'a>],
    pub origin: Origin,
}

impl<'a, 'l, 'h> Decoder<'a, 'l, 'h> {
    pub fn new(linker: &'l mut Linker<'a, 'h>, source: &'a ptx::Function<'a>) -> Self {
        Self {
            linker,
            source,
            function: program::Function::default(),
            registers: FxHashMap::default(),
            slots: FxHashMap::default(),
            temporaries: Vec::new(),
            temporaries_in_use: 0,
            blocks: vec![BasicBlock::new()],
            current_block: 0,
            labelled_blocks: FxHashMap::default(),
            scope: 0,
            operands: &[],
            origin: Origin::default(),
        }
    }

    pub fn decode(mut self) -> std::result::Result<(program::Function, Vec<BasicBlock>), PtxError> {
        let source = self.source;
        self.function.parameters = source.parameters.iter().map(|parameter| self.slot(parameter)).collect();
        if source.is_kernel {
            // A kernel's parameters are laid out like a frame, but in a space of their own.
            self.linker.program.parameter_bytes = std::mem::take(&mut self.function.frame_bytes) as usize;
        }
        self.function.results = source.results.iter().map(|result| self.slot(result)).collect();

        let targets = self.branch_targets();
        for index in 0..=source.instructions.len() {
            if targets.contains(&index) {
                let block = self.block_at(index);
                self.end_block(Op::Jump(block), block);
            }
            if let Some(instruction) = source.instructions.get(index) {
                self.instruction(instruction).map_err(|error| error.at(instruction.line, instruction.opcode))?;
            }
        }
        self.emit(Op::Return);
        self.function.frame_bytes = self.function.frame_bytes.next_multiple_of(FRAME_ALIGNMENT);
        if self.function.frame_bytes > MAX_STACK_BYTES {
            let message = format!(
                "a thread needs {} bytes of local memory, and the limit is {MAX_STACK_BYTES}",
                self.function.frame_bytes
            );
            return Err(PtxError { line: source.line, message });
        }
        Ok((self.function, self.blocks))
    }

    /// The instructions that some branch targets. Debug information adds many other labels, which need not split a
    /// block.
    fn branch_targets(&mut self) -> FxHashSet<usize> {
        let mut targets = FxHashSet::default();
        for instruction in self.source.instructions.iter().filter(|instruction| instruction.opcode.starts_with("br")) {
            self.scope = instruction.scope;
            targets
                .extend(instruction.operands.last().and_then(|operand| self.labels(operand).ok()).unwrap_or_default());
        }
        targets
    }

    fn instruction(&mut self, instruction: &'a Instruction<'a>) -> Result<()> {
        self.scope = instruction.scope;
        self.operands = &instruction.operands;
        self.temporaries_in_use = 0;
        self.origin = Origin { location: instruction.location, is_counted: true, class: OpClass::Other };
        let mut opcode = Opcode::new(instruction.opcode);
        match &instruction.guard {
            guard if opcode.name == "bra" => self.branch(&mut opcode, guard.as_ref())?,
            None => self.operation(&mut opcode)?,
            // The interpreter has no predication, since compilers guard little except branches. Branch around the
            // instruction.
            Some(guard) => {
                let guarded = self.new_block();
                let next = self.new_block();
                let branch = self.conditional(guard, guarded, next)?;
                self.origin.is_counted = false;
                self.end_block(branch, guarded);
                self.origin.is_counted = true;
                self.operation(&mut opcode)?;
                self.end_block(Op::Jump(next), next);
            }
        }
        self.origin.is_counted = false;
        opcode.finish()
    }

    fn operation(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        match opcode.name {
            "brx" => self.switch(opcode),
            "ret" | "exit" | "trap" => self.leave(opcode),
            "call" => self.call(opcode),
            "mov" => self.mov(opcode),
            "cvt" => self.convert(opcode),
            "setp" | "set" => self.compare(opcode),
            "selp" => self.select(opcode),
            "ld" | "ldu" | "st" => self.load_or_store(opcode),
            "atom" | "red" => self.atomic(opcode),
            "cvta" => self.convert_address(opcode),
            "isspacep" => self.test_address(opcode),
            "bar" | "barrier" => self.barrier(opcode),
            "membar" | "fence" => self.fence(opcode),
            "shfl" | "vote" | "match" | "redux" => self.collective(opcode),
            "activemask" => self.active_mask(opcode),
            "nanosleep" => self.sleep(opcode),
            _ => match opcode.take_type()? {
                ty if ty.is_float() => {
                    self.origin.class = OpClass::Flops(flops(opcode.name));
                    if ty == Type::F16 { self.half_arithmetic(opcode) } else { self.float_arithmetic(opcode, ty) }
                }
                ty => self.integer_arithmetic(opcode, ty),
            },
        }
    }

    fn branch(&mut self, opcode: &mut Opcode<'a>, guard: Option<&'a Operand<'a>>) -> Result<()> {
        opcode.take("uni");
        let [label] = self.operands()?;
        let [target] = self.labels(label)?[..] else { return Err(DecodeError::BadOperands) };
        let target = self.block_at(target);
        let next = self.new_block();
        let op = match guard {
            Some(guard) => self.conditional(guard, target, next)?,
            None => Op::Jump(target),
        };
        self.end_block(op, next);
        Ok(())
    }

    fn conditional(&mut self, guard: &'a Operand<'a>, taken: Pc, not_taken: Pc) -> Result<Op> {
        Ok(match *guard {
            Operand::Not(name) => Op::Branch { condition: self.register(name)?, if_true: not_taken, if_false: taken },
            _ => Op::Branch { condition: self.source(guard, Type::PREDICATE)?, if_true: taken, if_false: not_taken },
        })
    }

    fn switch(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.require_any(&["idx"])?;
        opcode.take("uni");
        let [index, table] = self.operands()?;
        let index = self.source(index, Type::U32)?;
        let targets = self.labels(table)?.into_iter().map(|target| self.block_at(target)).collect();
        self.terminate(Op::Switch { index, targets });
        Ok(())
    }

    fn leave(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.take("uni");
        let [] = self.operands()?;
        self.terminate(match opcode.name {
            "trap" => Op::Trap("the kernel executed `trap`"),
            "ret" if !self.source.is_kernel => Op::Return,
            _ => Op::Exit,
        });
        Ok(())
    }

    /// Resolves a label, or a table of labels, to instruction indices.
    fn labels(&self, operand: &Operand<'a>) -> Result<Vec<usize>> {
        let Operand::Name(name) = *operand else { return Err(DecodeError::BadOperands) };
        let label = |name| match self.declaration(name) {
            Some((_, &Declaration::Label(index))) => Ok(index),
            _ => Err(DecodeError::Other(format!("there is no label `{name}`"))),
        };
        match self.declaration(name) {
            Some((_, Declaration::BranchTargets(names))) => names.iter().copied().map(label).collect(),
            _ => Ok(vec![label(name)?]),
        }
    }

    fn new_block(&mut self) -> Pc {
        self.blocks.push(BasicBlock::new());
        self.blocks.len() as Pc - 1
    }

    fn block_at(&mut self, instruction: usize) -> Pc {
        if !self.labelled_blocks.contains_key(&instruction) {
            let block = self.new_block();
            self.labelled_blocks.insert(instruction, block);
        }
        self.labelled_blocks[&instruction]
    }

    fn end_block(&mut self, terminator: Op, next: Pc) {
        self.emit(terminator);
        self.current_block = next;
    }

    /// Ends the block with an op that does not fall through.
    pub fn terminate(&mut self, terminator: Op) {
        let unreachable = self.new_block();
        self.end_block(terminator, unreachable);
    }

    pub fn emit(&mut self, op: Op) {
        self.blocks[self.current_block as usize].push((op, self.origin));
        self.origin.is_counted = false;
    }

    pub fn compute(&mut self, compute: Compute, result: Register, sources: &[Register]) {
        let sources = std::array::from_fn(|index| sources.get(index).copied().unwrap_or(SINK));
        self.emit(Op::Compute(compute, Operands { result, sources }));
    }

    /// Computes a value into a temporary, which is valid until the end of the current instruction.
    pub fn intermediate(&mut self, compute: Compute, sources: &[Register]) -> Register {
        let result = self.temporary();
        self.compute(compute, result, sources);
        result
    }

    pub fn temporary(&mut self) -> Register {
        if self.temporaries_in_use == self.temporaries.len() {
            self.temporaries.push(self.linker.new_register());
        }
        self.temporaries_in_use += 1;
        self.temporaries[self.temporaries_in_use - 1]
    }

    /// Returns a variable's slot in the frame, allocating it on first use.
    pub fn slot(&mut self, variable: &'a Variable<'a>) -> Slot {
        *self.slots.entry(variable).or_insert_with(|| {
            let offset = self.function.frame_bytes.next_multiple_of(variable.alignment.min(FRAME_ALIGNMENT));
            self.function.frame_bytes = offset + variable.size;
            Slot { offset, size: variable.size }
        })
    }
}

/// The floating-point operations in an instruction. As in NVIDIA's profilers, a change of sign or a choice is none.
fn flops(name: &str) -> u8 {
    match name {
        "fma" | "mad" => 2,
        "neg" | "abs" | "copysign" | "min" | "max" | "testp" => 0,
        _ => 1,
    }
}
