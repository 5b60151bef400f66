//! A function: flat tables of values and blocks.
//!
//! An instruction has at most one result, so it *is* its value, as in LLVM. Blocks take parameters in place of phis.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Block, CallSite, Callee, Constant, Datum, ElementwiseOp, Flags, FunctionId, Name, Op, PyOp, Region, Sink, Site,
    Span, Stage, Symbol, Type, Value,
};

/// A short list of values, such as an instruction's operands.
pub type Values = SmallVec<[Value; 4]>;

/// A function in SSA form. Index it with a [`Block`] or with the [`Value`] of an instruction.
#[derive(Clone)]
pub struct Function {
    pub name: Name,
    /// The name with the argument types, as dumps and tables show it.
    pub signature: String,
    pub stage: Stage,
    pub result: Type,
    /// The blocks in use, entry first. The entry's parameters are the function's, and nothing jumps to it.
    pub layout: Vec<Block>,
    pub call_sites: PrimaryMap<CallSite, Location>,
    /// The places where the lowered code can fail.
    pub sites: Vec<Site>,
    /// Whether the function is the loop of an array expression. This is only a hint to backends.
    pub is_elementwise: bool,
    values: PrimaryMap<Value, (Type, Def)>,
    blocks: PrimaryMap<Block, BlockData>,
    constants: FxHashMap<Constant, Value>,
    has_aliases: bool,
}

/// How a value is defined.
#[derive(Clone, Debug)]
pub enum Def {
    Param,
    Constant(Constant),
    Inst(Inst),
    /// The value has been replaced by another. [`Function::apply_replacements`] removes its uses.
    Alias(Value),
}

/// An instruction. Its result type is [`Function::ty`] of its value.
#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub flags: Flags,
    pub location: Location,
}

/// An instruction's position in the user's source, and the inlined call that it came from, if any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub span: Option<Span>,
    pub inlined_at: Option<CallSite>,
}

/// The contents of a basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// Whether the block is rarely run, as error paths are.
    pub cold: bool,
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the boolean is true.
    Branch(Value, [Edge; 2]),
    /// Takes the second edge if the block raised, and the first otherwise. Only the block's last instruction may
    /// raise. An instruction that raises in any other kind of block leaves the function.
    Try([Edge; 2]),
    Return(Value),
    #[default]
    Unreachable,
}

/// A jump to a block, with an argument for each of the block's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub block: Block,
    pub args: Values,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(name: Name, stage: Stage) -> Function {
        let mut function = Function {
            name,
            signature: name.to_string(),
            stage,
            result: Type::unknown(),
            layout: Vec::new(),
            call_sites: PrimaryMap::new(),
            sites: Vec::new(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            constants: FxHashMap::default(),
            is_elementwise: false,
            has_aliases: false,
        };
        function.add_block();
        function
    }

    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    pub fn params(&self) -> &[Value] {
        &self[self.entry()].params
    }

    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.layout.push(block);
        block
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.values.push((ty, Def::Param));
        self[block].params.push(param);
        param
    }

    /// Creates an instruction without placing it in a block.
    pub fn create(&mut self, inst: Inst, ty: Type) -> Value {
        self.values.push((ty, Def::Inst(inst)))
    }

    pub fn append(&mut self, block: Block, inst: Inst, ty: Type) -> Value {
        let value = self.create(inst, ty);
        self[block].insts.push(value);
        value
    }

    /// The value for a constant. Equal constants are one value.
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        let entry = self.constants.entry(constant.into());
        *entry.or_insert_with_key(|constant| self.values.push((constant.ty, Def::Constant(constant.clone()))))
    }

    /// Every constant that has been created, in no particular order.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> {
        self.constants.keys()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].0
    }

    /// Changes the type of a parameter or an instruction.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].0 = ty;
    }

    pub fn def(&self, value: Value) -> &Def {
        &self.values[value].1
    }

    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match self.def(value) {
            Def::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn as_integer(&self, value: Value) -> Option<i128> {
        self.as_constant(value)?.as_integer()
    }

    pub fn as_inst(&self, value: Value) -> Option<&Inst> {
        match self.def(value) {
            Def::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    /// The operands of `value`, if it is an instruction with this operation.
    pub fn operands_of(&self, value: Value, op: &Op) -> Option<&[Value]> {
        self.as_inst(value).filter(|inst| inst.op == *op).map(|inst| &inst.args[..])
    }

    /// Rewrites each operand of a block's instructions and terminator.
    pub fn map_operands(&mut self, block: Block, mut map: impl FnMut(Value) -> Value) {
        for index in 0..self[block].insts.len() {
            let inst = self[block].insts[index];
            for arg in &mut self[inst].args {
                *arg = map(*arg);
            }
        }
        for operand in self[block].terminator.operands_mut() {
            *operand = map(*operand);
        }
    }

    /// The instructions in use, in layout order.
    pub fn insts(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self[block].insts.iter().copied())
    }

    /// The number of instructions in use, terminators included.
    pub fn size(&self) -> usize {
        self.size_of(&self.layout)
    }

    pub fn size_of(&self, blocks: &[Block]) -> usize {
        blocks.iter().map(|&block| self[block].insts.len() + 1).sum()
    }

    /// The functions that this one calls, with an entry for each call.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.insts().filter_map(|inst| self[inst].callee())
    }

    /// The callees, plus the functions whose slots this one passes to the runtime to call.
    pub fn dependencies(&self) -> impl Iterator<Item = FunctionId> {
        let constants = self.insts().flat_map(|inst| &self[inst].args).filter_map(|&arg| self.as_constant(arg));
        let slots = constants
            .filter_map(|constant| if let Datum::Symbol(Symbol::Slot(id)) = constant.datum { Some(id) } else { None });
        self.callees().chain(slots)
    }

    pub fn may_raise(&self) -> bool {
        self.insts().any(|inst| self[inst].may_raise())
    }

    /// The traceback frames for `location`: its own span, followed by the calls that it was inlined through.
    pub fn frames(&self, location: Location) -> Vec<Span> {
        let chain = std::iter::successors(Some(location), |at| at.inlined_at.map(|call| self.call_sites[call]));
        chain.filter_map(|at| at.span).collect()
    }

    /// Marks `old` to be replaced by `new`. Uses are rewritten by the next [`Function::apply_replacements`], so a pass
    /// walks the function once however many values it replaces.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        self.values[old].1 = Def::Alias(new);
        self.has_aliases = true;
    }

    /// Follows the pending replacements of `value`.
    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.values, value)
    }

    /// Brings one instruction's operands up to date with the replacements marked so far.
    pub fn resolve_args(&mut self, inst: Value) {
        for index in 0..self[inst].args.len() {
            self[inst].args[index] = self.resolve(self[inst].args[index]);
        }
    }

    /// Rewrites all uses of replaced values and drops the replaced instructions. Returns whether there were any.
    pub fn apply_replacements(&mut self) -> bool {
        if !std::mem::take(&mut self.has_aliases) {
            return false;
        }
        for index in 0..self.layout.len() {
            let block = self.layout[index];
            let mut insts = std::mem::take(&mut self[block].insts);
            insts.retain(|&inst| self.as_inst(inst).is_some());
            for &inst in &insts {
                self.resolve_args(inst);
            }
            self[block].insts = insts;
            for operand in self.blocks[block].terminator.operands_mut() {
                *operand = resolve(&self.values, *operand);
            }
        }
        true
    }

    /// Drops the values and blocks that are no longer in use, and so renumbers the rest.
    pub fn compact(&mut self) {
        let mut values = PrimaryMap::new();
        let mut new_values = SecondaryMap::<Value, Option<Value>>::with_capacity(self.values.len());
        let mut new_blocks = SecondaryMap::with_default(self.entry());
        let mut keep = |value: &mut Value| {
            *value = *new_values[*value].get_or_insert_with(|| values.push(self.values[*value].clone()));
        };
        let mut blocks = PrimaryMap::with_capacity(self.layout.len());
        for block in &mut self.layout {
            let mut data = std::mem::take(&mut self.blocks[*block]);
            for param in &mut data.params {
                keep(param);
            }
            for inst in &mut data.insts {
                if let Def::Inst(Inst { args, .. }) = &self.values[*inst].1 {
                    for &arg in args {
                        keep(&mut { arg });
                    }
                }
                keep(inst);
            }
            for operand in data.terminator.operands_mut() {
                keep(operand);
            }
            new_blocks[*block] = blocks.push(data);
            *block = new_blocks[*block];
        }
        for edge in blocks.values_mut().flat_map(|data: &mut BlockData| data.terminator.edges_mut()) {
            edge.block = new_blocks[edge.block];
        }
        for (_, def) in values.values_mut() {
            if let Def::Inst(inst) = def {
                for arg in &mut inst.args {
                    *arg = new_values[*arg].expect("operands are kept");
                }
            }
        }
        self.constants.retain(|_, value| new_values[*value].inspect(|&new| *value = new).is_some());
        self.values = values;
        self.blocks = blocks;
    }

    /// Moves a block's instructions from `at` on, and its terminator, to a new block.
    pub fn split_block(&mut self, block: Block, at: usize) -> Block {
        let tail = self.add_block();
        let head = &mut self[block];
        let insts = head.insts.split_off(at);
        let terminator = std::mem::take(&mut head.terminator);
        self[tail] = BlockData { params: Vec::new(), insts, terminator, cold: head.cold };
        tail
    }
}

fn resolve(values: &PrimaryMap<Value, (Type, Def)>, mut value: Value) -> Value {
    while let Def::Alias(next) = values[value].1 {
        value = next;
    }
    value
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

/// Panics unless the value is an instruction.
impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        self.as_inst(value).unwrap_or_else(|| panic!("{value} is not an instruction"))
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        match &mut self.values[value].1 {
            Def::Inst(inst) => inst,
            _ => panic!("{value} is not an instruction"),
        }
    }
}

impl Inst {
    pub fn new(op: Op, args: &[Value], location: Location) -> Inst {
        Inst { op, args: args.into(), flags: Flags::default(), location }
    }

    /// Whether the result depends on the operands alone and nothing else happens.
    pub fn is_pure(&self) -> bool {
        self.op.is_pure() || self.flags.pure
    }

    /// Whether the instruction is this Python operation.
    pub fn applies(&self, op: impl Into<PyOp>) -> bool {
        self.op == Op::Apply(op.into())
    }

    pub fn callee(&self) -> Option<FunctionId> {
        if let Op::Call(Callee::Function(id, _)) = self.op { Some(id) } else { None }
    }

    /// Whether the instruction's running time is unbounded.
    pub fn is_slow(&self) -> bool {
        matches!(self.op, Op::Call(_) | Op::Request(_) | Op::Allocate(_) | Op::Elementwise(_)) && !self.flags.pure
    }

    /// If the instruction is an elementwise op, returns the op and the operands of its formula.
    pub fn elementwise(&self) -> Option<(&ElementwiseOp, &[Value])> {
        let Op::Elementwise(elementwise) = &self.op else { return None };
        Some((elementwise, &self.args[elementwise.sink.arity()..]))
    }

    /// Whether the instruction can be removed when its result is unused.
    pub fn is_removable(&self) -> bool {
        match self.op {
            Op::Load { region, .. } => region != Region::Volatile,
            Op::Reserve { .. } => true,
            Op::Elementwise(ref elementwise) => elementwise.sink == Sink::Map && !elementwise.has_raising_step(),
            _ => self.is_pure(),
        }
    }

    pub fn may_raise(&self) -> bool {
        use Op::*;
        match self.op {
            Call(_) => self.flags.raises,
            Guard(_) | Poll | CheckStack | Allocate(_) | Request(_) | Elementwise(_) => true,
            Bound(_) | GetName(_) | Attribute(_) | Apply(_) | CallValue(_) => true,
            _ => false,
        }
    }
}

impl Terminator {
    pub fn jump(block: Block, args: &[Value]) -> Terminator {
        Terminator::Jump(Edge { block, args: args.into() })
    }

    /// Splits a `try` into the jump that it takes on success and the edge to its handler. Any other terminator is
    /// returned as it is, with no handler.
    pub fn split_try(self) -> (Terminator, Option<Edge>) {
        match self {
            Terminator::Try([success, handler]) => (Terminator::Jump(success), Some(handler)),
            other => (other, None),
        }
    }

    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch(_, edges) | Terminator::Try(edges) => edges,
            Terminator::Return(_) | Terminator::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    /// Retargets every edge that leads to `from`, so that it leads to `to`.
    pub fn redirect(&mut self, from: Block, to: Block) {
        for edge in self.edges_mut().iter_mut().filter(|edge| edge.block == from) {
            edge.block = to;
        }
    }

    /// The value that is tested or returned.
    pub fn subject(&self) -> Option<Value> {
        match *self {
            Terminator::Branch(value, _) | Terminator::Return(value) => Some(value),
            _ => None,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.subject().into_iter().chain(self.edges().iter().flat_map(|edge| edge.args.iter().copied()))
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (subject, edges) = self.parts_mut();
        subject.into_iter().chain(edges.iter_mut().flat_map(|edge| edge.args.iter_mut()))
    }

    fn parts_mut(&mut self) -> (Option<&mut Value>, &mut [Edge]) {
        match self {
            Terminator::Jump(edge) => (None, std::slice::from_mut(edge)),
            Terminator::Branch(condition, edges) => (Some(condition), edges),
            Terminator::Try(edges) => (None, edges),
            Terminator::Return(value) => (Some(value), &mut []),
            Terminator::Unreachable => (None, &mut []),
        }
    }
}

impl From<Block> for Edge {
    fn from(block: Block) -> Edge {
        Edge { block, args: Values::new() }
    }
}
