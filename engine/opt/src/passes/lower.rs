//! Flattens every value to its machine scalars, and every operation on aggregates, arrays and objects to operations
//! on those.
//!
//! All compiled functions get one signature: `(context, result address, arguments...)`. Results go through memory
//! because Cranelift, LLVM and Rust agree on no other way to return several values. On a device, the arguments follow a
//! third address, where the thread's stack began, since threads share the context.

use cranelift_entity::SecondaryMap;
use jitpad_abi::Header;
use jitpad_ir::{
    ArrayType, BinaryOp, Block, Callee, Cfg, CompareOp, Constant, Datum, Diagnostic, Edge, Flags, Function, GlobalId,
    Inst, InstBuilder, Layout, Leaf, Op, Order, Region, Scalar, Space, Stage, Symbol, Terminator, Type, TypeKind,
    Value, Values,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::device::DeviceTables;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    is_late: true,
    produces: Some(Stage::Lowered),
    requires: &[Cfg::ID],
    after: &["generators"],
    essential: Some("backends know machine scalars only"),
    ..PassInfo::new(
        "lower",
        "Breaks tuples, unions, arrays and objects into machine scalars",
        TYPED,
        Effect::ControlFlow,
    )
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    *function = lower(function, &analyses.get(function), context.is_on_device().then(|| context.device_tables()));
    Ok(true)
}

fn lower(typed: &Function, cfg: &Cfg, device: Option<&mut DeviceTables>) -> Function {
    let mut function = Function::new(typed.name, Stage::Lowered);
    function.is_elementwise = typed.is_elementwise;
    function.signature = typed.signature.clone();
    function.result = Type::none();
    function.call_sites = typed.call_sites.clone();
    let entry = function.entry();
    let [context, result] = [(); 2].map(|()| function.add_param(entry, Scalar::Ptr.into()));
    let stack_base = device.is_some().then(|| function.add_param(entry, Scalar::Ptr.into()));
    let mut blocks = SecondaryMap::with_default(entry);
    let mut leaves = SecondaryMap::<Value, Values>::new();
    for &block in cfg.order() {
        blocks[block] = if block == typed.entry() { entry } else { function.add_block() };
        for &param in &typed[block].params {
            leaves[param] =
                typed.ty(param).layout().scalars().map(|s| function.add_param(blocks[block], s.into())).collect();
        }
    }
    let mut out = InstBuilder::new(&mut function, entry);
    let scratch = out.emit(Op::Reserve { space: Space::Stack, bytes: 0 }, &[], Scalar::Ptr);
    let mut lowering = Lowering {
        typed,
        out,
        blocks,
        leaves,
        owners: SecondaryMap::new(),
        context,
        result,
        stack_base,
        scratch,
        device,
    };
    for &block in cfg.order() {
        lowering.block(block);
    }
    function
}

/// The state of lowering one function. `leaves` has the machine scalars of each typed value.
struct Lowering<'a> {
    typed: &'a Function,
    out: InstBuilder<'a>,
    blocks: SecondaryMap<Block, Block>,
    leaves: SecondaryMap<Value, Values>,
    /// The object that a lowered address points into.
    owners: SecondaryMap<Value, Option<Value>>,
    context: Value,
    result: Value,
    stack_base: Option<Value>,
    /// Stack memory that all calls share for their results.
    scratch: Value,
    device: Option<&'a mut DeviceTables>,
}

impl Lowering<'_> {
    fn block(&mut self, block: Block) {
        let data = &self.typed[block];
        self.out.block = self.blocks[block];
        let (terminator, handler) = data.terminator.clone().split_try();
        for (index, &value) in data.insts.iter().enumerate() {
            // Only the last instruction can raise, and the handler's arguments may be defined just before it.
            self.out.handler = handler.as_ref().filter(|_| index + 1 == data.insts.len()).map(|edge| self.edge(edge));
            let inst = &self.typed[value];
            self.out.location = inst.location;
            self.out.fast = inst.flags.fast;
            self.leaves[value] = self.inst(inst, self.typed.ty(value));
        }
        let terminator = match &terminator {
            Terminator::Try(_) => unreachable!("it has been split"),
            Terminator::Jump(edge) => Terminator::Jump(self.edge(edge)),
            Terminator::Branch(test, [yes, no]) => {
                Terminator::Branch(self.leaves(*test)[0], [self.edge(yes), self.edge(no)])
            }
            Terminator::Return(value) => {
                for (leaf, part) in self.typed.ty(*value).layout().leaves.iter().zip(self.leaves(*value)) {
                    self.out.store(self.result, leaf.offset, Region::Any, part);
                }
                Terminator::Return(self.out.none())
            }
            Terminator::Unreachable => Terminator::Unreachable,
        };
        self.out.end(terminator);
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        Edge { block: self.blocks[edge.block], args: self.flatten(&edge.args) }
    }

    fn flatten(&mut self, values: &[Value]) -> Values {
        values.iter().flat_map(|&value| self.leaves(value)).collect()
    }

    fn leaves(&mut self, value: Value) -> Values {
        match self.typed.as_constant(value) {
            Some(constant) => self.constant(constant),
            None => self.leaves[value].clone(),
        }
    }

    fn constant(&mut self, constant: &Constant) -> Values {
        let layout = constant.ty.layout();
        let leaf = match constant.datum {
            Datum::Zeroed => return layout.scalars().map(|scalar| self.out.zeroed(scalar)).collect(),
            Datum::Fields(ref fields) => return fields.iter().flat_map(|field| self.constant(field)).collect(),
            Datum::Bits(_) => self.out.constant(Constant { ty: layout.leaves[0].scalar.into(), ..constant.clone() }),
            Datum::Text(text) => self.out.constant(Symbol::Text(text)),
            Datum::Symbol(symbol) => self.symbol(symbol),
        };
        [leaf][..].into()
    }

    /// Lowers a symbol. A device reads globals from its context, to which each launch copies them.
    fn symbol(&mut self, symbol: Symbol) -> Value {
        match (symbol, &mut self.device) {
            (Symbol::Context, _) => self.context,
            (Symbol::Tag(ty), Some(_)) => self.out.constant(Constant::integer(Scalar::Ptr.into(), ty.tag() as i128)),
            (Symbol::Global(_) | Symbol::Cell(..), Some(device)) => {
                let offset = self.out.int(device.offset_of(symbol).into());
                self.out.offset(self.context, offset)
            }
            _ => self.out.constant(symbol),
        }
    }

    fn inst(&mut self, inst: &Inst, ty: Type) -> Values {
        let args = self.flatten(&inst.args);
        let first = inst.args.first().map_or(Type::none(), |&arg| self.typed.ty(arg));
        let scalar = match inst.op {
            Op::Make | Op::Reinterpret => return args,
            Op::Field(index) => {
                let before = &first.fields().expect("verified")[..index as usize];
                let start: usize = before.iter().map(|field| field.layout().leaves.len()).sum();
                return args[start..][..ty.layout().leaves.len()].into();
            }
            Op::Retag => return self.retag(&args, first, ty),
            Op::Holds(variant) if first.is_union() => {
                let tag = first.variants().iter().position(|&other| other == variant);
                self.out.compare_to(CompareOp::Eq, args[0], tag.map_or(-1, |tag| tag as i128))
            }
            Op::Holds(variant) => self.out.bool(first == variant),
            Op::Element => self.element(&args, first),
            Op::Offset => self.point_into(args[0], args[0], args[1]),
            Op::Load { offset, region } => return self.load(args[0], offset, region, ty),
            Op::Store { offset, region } => {
                self.store(args[0], offset, region, &args[1..], self.typed.ty(inst.args[1]));
                return Values::new();
            }
            Op::SetGlobal(global) => {
                self.set_global(global, &args, first);
                return Values::new();
            }
            Op::Allocate(element) => {
                let shape = self.out.constant(Symbol::Shape(element));
                return self.call(Callee::Routine("allocate".into()), &[shape, args[0]], true, ty);
            }
            Op::Catch => {
                self.out.handler = None;
                return self.call(Callee::Routine("exception_catch".into()), &[], true, ty);
            }
            Op::Request(index) => return self.request(index, inst, &args, ty),
            Op::Call(callee) if inst.flags.raises || matches!(callee, Callee::Function(..)) => {
                return self.call(callee, &args, inst.flags.raises, ty);
            }
            Op::KeepAlive => {
                self.keep_alive(&args);
                return Values::new();
            }
            _ => {
                let machine = ty.layout().leaves.first().map_or(Type::none(), |leaf| leaf.scalar.into());
                let value = self.out.push(Inst { args, ..inst.clone() }, machine);
                return ty.layout().leaves.iter().map(|_| value).collect();
            }
        };
        [scalar][..].into()
    }

    /// Converts between a union and a wider or narrower type, by renumbering the tag and moving the shared leaves.
    fn retag(&mut self, args: &[Value], from: Type, to: Type) -> Values {
        let tag_of = |variant: &Type| to.variants().iter().position(|other| other == variant);
        let mut leaves = Values::new();
        if to.is_union() {
            let pairs = from.variants().iter().enumerate().filter_map(|(old, ty)| Some((old, tag_of(ty)?)));
            leaves.extend(self.renumber(args.first().copied(), &pairs.collect::<Vec<_>>()));
        }
        let mut payload = args[usize::from(from.is_union())..].to_vec();
        for scalar in to.layout().scalars().skip(leaves.len()) {
            let shared = payload.iter().position(|&leaf| self.out.ty(leaf) == scalar.into());
            leaves.push(shared.map_or_else(|| self.out.zeroed(scalar), |at| payload.remove(at)));
        }
        leaves
    }

    /// The new tag for `tag`, given the old and the new one of each variant that the value may hold.
    fn renumber(&mut self, tag: Option<Value>, pairs: &[(usize, usize)]) -> Option<Value> {
        /// The bits for each entry of a table that is held in one word.
        const BITS: usize = 4;
        let out = &mut self.out;
        let (&(first_old, first_new), rest) = pairs.split_first()?;
        let first = out.constant(Constant::integer(Layout::TAG.into(), first_new as i128));
        let Some(tag) = tag.filter(|_| !rest.is_empty()) else { return Some(first) };
        let step = first_new as i128 - first_old as i128;
        if rest.iter().all(|&(old, new)| new as i128 - old as i128 == step) {
            let step = out.like(tag, step);
            return Some(out.binary(BinaryOp::Add, tag, step));
        }
        if rest.len() > 1 && pairs.iter().all(|&(old, new)| old.max(new) < 1 << BITS) {
            let index = out.cast(tag, Scalar::U64);
            let table = pairs.iter().map(|&(old, new)| (new as i128) << (BITS * old)).sum();
            let [table, bits, mask] = [table, BITS as i128, (1 << BITS) - 1].map(|number| out.like(index, number));
            let shift = out.binary(BinaryOp::Mul, index, bits);
            let entries = out.binary(BinaryOp::Shr, table, shift);
            let entry = out.binary(BinaryOp::And, entries, mask);
            return Some(out.cast(entry, Layout::TAG));
        }
        Some(rest.iter().fold(first, |others, &(old, new)| {
            let is_this = out.compare_to(CompareOp::Eq, tag, old as i128);
            let new = out.like(tag, new as i128);
            out.select(is_this, new, others)
        }))
    }

    /// Computes the address of an element of an array or a buffer.
    fn element(&mut self, args: &[Value], container: Type) -> Value {
        let Some(ArrayType { dtype, ndim, order, .. }) = container.array() else {
            let TypeKind::Buffer(element) = container.kind() else { unreachable!("verified") };
            let header = self.out.int(Header::SIZE.into());
            let size = self.out.int(element.layout().size.into());
            let data = self.out.offset(args[0], header);
            let bytes = self.out.binary(BinaryOp::Mul, args[1], size);
            return self.point_into(args[0], data, bytes);
        };
        let ndim = usize::from(ndim);
        let (strides, indices) = args[2 + ndim..].split_at(ndim);
        let mut axes: Vec<(Value, Value)> = indices.iter().copied().zip(strides.iter().copied()).collect();
        if order == Order::F {
            axes.reverse();
        }
        // A constant stride along the dense axis is what lets a loop over it vectorise.
        if let Some((_, stride)) = axes.last_mut().filter(|_| order != Order::Any) {
            *stride = self.out.int(dtype.layout().size.into());
        }
        self.owners[args[1]] = Some(args[0]);
        axes.into_iter().fold(args[1], |address, (index, stride)| {
            let bytes = self.out.binary(BinaryOp::Mul, index, stride);
            self.point_into(args[0], address, bytes)
        })
    }

    /// Emits `base + bytes`, and records that the result points into `owner`.
    fn point_into(&mut self, owner: Value, base: Value, bytes: Value) -> Value {
        let address = self.out.offset(base, bytes);
        self.owners[address] = if self.is_ref(owner) { Some(owner) } else { self.owners[owner] };
        address
    }

    fn is_ref(&self, value: Value) -> bool {
        self.out.ty(value) == Scalar::Ref.into()
    }

    /// Keeps the references among `values` alive up to here.
    fn keep_alive(&mut self, values: &[Value]) {
        for &value in values {
            let is_borrowed =
                self.out.function.as_constant(value).is_some() || self.out.function.params().contains(&value);
            if self.is_ref(value) && !is_borrowed {
                self.out.effect(Op::KeepAlive, &[value]);
            }
        }
    }

    fn load(&mut self, address: Value, offset: u32, region: Region, ty: Type) -> Values {
        let leaves = ty
            .layout()
            .leaves
            .iter()
            .map(|leaf| self.out.load(address, offset + leaf.offset, region, leaf.scalar))
            .collect();
        self.keep_alive(self.owners[address].clone().as_slice());
        leaves
    }

    fn store(&mut self, address: Value, offset: u32, region: Region, parts: &[Value], ty: Type) {
        for (leaf, &part) in ty.layout().leaves.iter().zip(parts) {
            let offset = offset + leaf.offset;
            match leaf.scalar {
                Scalar::Ref if region == Region::Frozen => {
                    let borrowed = self.out.cast(part, Scalar::Ptr);
                    self.out.store(address, offset, region, borrowed);
                }
                Scalar::Ref => _ = self.out.emit(Op::Exchange { offset, region }, &[address, part], Scalar::Ref),
                _ => self.out.store(address, offset, region, part),
            }
        }
        self.keep_alive(self.owners[address].clone().as_slice());
    }

    /// Assigns a global, first asking the runtime to switch its cell if the global's type changes.
    fn set_global(&mut self, global: GlobalId, parts: &[Value], ty: Type) {
        let [slot, tag, cell] =
            [Symbol::Global(global), Symbol::Tag(ty), Symbol::Cell(global, ty)].map(|s| self.symbol(s));
        let present = self.out.load(slot, 0, Region::Global, Scalar::Ptr);
        let differs = self.out.compare(CompareOp::Ne, present, tag);
        let ready = self.out.fork(differs);
        self.out.function[self.out.block].cold = true;
        self.out.call(Callee::Routine("switch_global".into()), &[slot, tag], Flags::default(), Type::none());
        self.out.end(Terminator::jump(ready, &[]));
        self.out.block = ready;
        self.store(cell, 0, Region::Global, parts, ty);
    }

    fn grow_scratch(&mut self, size: u32) {
        if let Op::Reserve { bytes, .. } = &mut self.out.function[self.scratch].op {
            *bytes = size.max(*bytes);
        }
    }

    /// Calls a function with the common signature, and loads its result from the scratch memory.
    fn call(&mut self, callee: Callee, args: &[Value], raises: bool, ty: Type) -> Values {
        self.grow_scratch(ty.layout().size);
        let operands: Values =
            [self.context, self.scratch].into_iter().chain(self.stack_base).chain(args.iter().copied()).collect();
        self.out.call(callee, &operands, Flags { raises, ..Flags::default() }, Scalar::Bool);
        let take = |leaf: &Leaf| match leaf.scalar {
            Scalar::Ref => self.out.emit(Op::Take { offset: leaf.offset }, &[self.scratch], Scalar::Ref),
            scalar => self.out.load(self.scratch, leaf.offset, Region::Any, scalar),
        };
        ty.layout().leaves.iter().map(take).collect()
    }

    /// Lowers a request. The session only borrows the operands, so references are stored as raw addresses.
    fn request(&mut self, index: u32, inst: &Inst, args: &[Value], ty: Type) -> Values {
        let layout = Type::tuple(inst.args.iter().map(|&arg| self.typed.ty(arg))).layout();
        let operands = self.out.emit(Op::Reserve { space: Space::Stack, bytes: layout.size }, &[], Scalar::Ptr);
        for (leaf, &part) in layout.leaves.iter().zip(args) {
            let part = if leaf.scalar == Scalar::Ref { self.out.cast(part, Scalar::Ptr) } else { part };
            self.out.store(operands, leaf.offset, Region::Any, part);
        }
        let index = self.out.int(index.into());
        let result = self.call(Callee::Routine("request".into()), &[index, operands], true, ty);
        self.keep_alive(args);
        result
    }
}
