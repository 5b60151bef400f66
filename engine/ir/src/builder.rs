//! Appends typed or lowered instructions to a function, folding them on the way.

use crate::{
    BinaryOp, Block, Callee, CompareOp, Constant, Edge, Fault, Flags, Function, Inst, Location, Op, Region, Scalar,
    Space, Stage, Terminator, Type, UnaryOp, Value, fold,
};

/// Appends instructions to `block`, giving each the source position `location`.
pub struct InstBuilder<'f> {
    pub function: &'f mut Function,
    pub block: Block,
    pub location: Location,
    /// The edge that errors take. While it is set, each instruction that may raise ends its block with a `try`.
    pub handler: Option<Edge>,
    /// Whether any instruction placed so far can raise to the handler.
    pub has_raised: bool,
    /// Whether floating-point instructions are marked `fast`.
    pub fast: bool,
}

/// An open `try` region, with the outer state that [`InstBuilder::end_try`] restores.
#[must_use]
pub struct TryRegion {
    landing: Block,
    outer_handler: Option<Edge>,
    outer_has_raised: bool,
}

impl<'f> InstBuilder<'f> {
    /// Creates a builder that appends to `block`.
    pub fn new(function: &'f mut Function, block: Block) -> InstBuilder<'f> {
        InstBuilder { function, block, location: Location::default(), handler: None, has_raised: false, fast: false }
    }

    /// Empties a block so that it can be rewritten. Returns a builder for the block that has the block's error handler,
    /// the old instructions, and the terminator that the caller should end with.
    pub fn rewriting(function: &'f mut Function, block: Block) -> (InstBuilder<'f>, Vec<Value>, Terminator) {
        let insts = std::mem::take(&mut function[block].insts);
        let (terminator, handler) = std::mem::take(&mut function[block].terminator).split_try();
        (InstBuilder { handler, ..InstBuilder::new(function, block) }, insts, terminator)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Appends an instruction that has already been created, without folding it.
    pub fn place(&mut self, inst: Value) {
        let Some(handler) = self.handler.clone().filter(|_| self.function[inst].may_raise()) else {
            return self.function[self.block].insts.push(inst);
        };
        self.split_if_may_raise();
        self.function[self.block].insts.push(inst);
        let next = self.function.add_block();
        self.end(Terminator::Try([next.into(), handler]));
        self.block = next;
        self.has_raised = true;
    }

    /// Moves to a new block if the current one may raise, so that a `try` added later catches only later errors.
    pub fn split_if_may_raise(&mut self) {
        if self.function[self.block].insts.iter().any(|&inst| self.function[inst].may_raise()) {
            let next = self.function.add_block();
            self.end(Terminator::jump(next, &[]));
            self.block = next;
        }
    }

    /// Sends errors to a new block until [`InstBuilder::end_try`]. Such regions nest.
    pub fn begin_try(&mut self) -> TryRegion {
        let landing = self.function.add_block();
        let outer_handler = self.handler.replace(landing.into());
        TryRegion { landing, outer_handler, outer_has_raised: std::mem::take(&mut self.has_raised) }
    }

    /// Returns the empty block that the region's errors go to, or `None` if nothing in the region can raise.
    pub fn end_try(&mut self, region: TryRegion) -> Option<Block> {
        self.handler = region.outer_handler;
        std::mem::replace(&mut self.has_raised, region.outer_has_raised).then_some(region.landing)
    }

    /// Appends an instruction, unless it folds to a constant or an existing value. Returns the result either way.
    pub fn push(&mut self, inst: Inst, ty: Type) -> Value {
        if let Some(value) = fold(self.function, &inst.op, &inst.args, ty) {
            return value;
        }
        let value = self.function.create(inst, ty);
        self.place(value);
        value
    }

    /// Like [`InstBuilder::push`], but makes the instruction from an operation and its operands.
    pub fn emit(&mut self, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        let is_float = |&arg: &Value| self.ty(arg).scalar().is_some_and(Scalar::is_float);
        let fast = self.fast && matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_)) && is_float(&args[0]);
        self.push(Inst { flags: Flags { fast, ..Flags::default() }, ..Inst::new(op, args, self.location) }, ty.into())
    }

    /// Emits an instruction that has no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.emit(op, args, Type::none());
    }

    pub fn call(&mut self, callee: Callee, args: &[Value], flags: Flags, ty: impl Into<Type>) -> Value {
        self.push(Inst { flags, ..Inst::new(Op::Call(callee), args, self.location) }, ty.into())
    }

    /// Sets the terminator of the current block.
    pub fn end(&mut self, terminator: Terminator) {
        self.function[self.block].terminator = terminator;
    }

    /// Ends the block with a branch to two new blocks. Continues in the true block, and returns the false one.
    pub fn fork(&mut self, condition: Value) -> Block {
        let yes = self.function.add_block();
        let no = self.function.add_block();
        self.end(Terminator::Branch(condition, [yes.into(), no.into()]));
        self.block = yes;
        no
    }

    /// Emits a loop over the indices `0..stop`. `body` receives the index and the loop-carried values, and returns
    /// their next values. Returns the carried values after the loop.
    pub fn repeat(
        &mut self,
        stop: Value,
        carried: Vec<Value>,
        body: impl FnOnce(&mut Self, Value, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let header = self.function.add_block();
        let entering = [vec![self.int(0)], carried].concat();
        let params: Vec<Value> = entering.iter().map(|&x| self.function.add_param(header, self.ty(x))).collect();
        self.end(Terminator::jump(header, &entering));
        self.block = header;
        let has_more = self.compare(CompareOp::Lt, params[0], stop);
        let done = self.fork(has_more);
        let one = self.int(1);
        let carried = body(self, params[0], params[1..].to_vec());
        let next = self.binary(BinaryOp::Step, params[0], one);
        self.end(Terminator::jump(header, &[vec![next], carried].concat()));
        self.block = done;
        params[1..].to_vec()
    }

    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.function.constant(constant)
    }

    pub fn zeroed(&mut self, ty: impl Into<Type>) -> Value {
        self.constant(Constant::zeroed(ty.into()))
    }

    pub fn none(&mut self) -> Value {
        self.zeroed(Type::none())
    }

    /// Chooses the type of a scalar: Python's type before lowering, and the machine type after.
    fn type_for_stage(&self, python: Type, scalar: Scalar) -> Type {
        if self.function.stage == Stage::Lowered { scalar.into() } else { python }
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Constant::integer(self.type_for_stage(Type::int(), Scalar::I64), value.into()))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Constant::integer(self.type_for_stage(Type::bool(), Scalar::Bool), value.into()))
    }

    /// An integer-valued constant with the same type as `model`.
    pub fn like(&mut self, model: Value, value: i128) -> Value {
        let ty = self.ty(model);
        let is_float = ty.scalar().is_some_and(Scalar::is_float);
        self.constant(if is_float { Constant::float(ty, value as f64) } else { Constant::integer(ty, value) })
    }

    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.emit(Op::Unary(op), &[x], self.ty(x))
    }

    pub fn not(&mut self, x: Value) -> Value {
        self.unary(UnaryOp::Not, x)
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.emit(Op::Binary(op), &[x, y], self.ty(x))
    }

    /// Emits an operation whose result is a boolean.
    pub fn test(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit(op, args, self.type_for_stage(Type::bool(), Scalar::Bool))
    }

    pub fn compare(&mut self, op: CompareOp, x: Value, y: Value) -> Value {
        self.test(Op::Compare(op), &[x, y])
    }

    pub fn compare_to(&mut self, op: CompareOp, x: Value, y: i128) -> Value {
        let y = self.like(x, y);
        self.compare(op, x, y)
    }

    /// Whether `0 <= x < bound`, for a bound that is not negative.
    pub fn is_below(&mut self, x: Value, bound: Value) -> Value {
        let [x, bound] = [x, bound].map(|value| self.cast(value, Scalar::U64));
        self.compare(CompareOp::Lt, x, bound)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit(Op::Select, &[condition, yes, no], self.ty(yes))
    }

    /// Emits `x if x op y else y`, which is a minimum or a maximum.
    pub fn pick(&mut self, op: CompareOp, x: Value, y: Value) -> Value {
        let holds = self.compare(op, x, y);
        self.select(holds, x, y)
    }

    /// Converts between any two scalar types, as C does.
    pub fn cast(&mut self, x: Value, to: impl Into<Type>) -> Value {
        let to = to.into();
        match (self.ty(x).scalar(), to.scalar()) {
            (Some(Scalar::Bool), Some(Scalar::Bool)) => self.emit(Op::Bitcast, &[x], to),
            (_, Some(Scalar::Bool)) => {
                let zero = self.like(x, 0);
                self.emit(Op::Compare(CompareOp::Ne), &[x, zero], to)
            }
            _ => self.emit(Op::Cast, &[x], to),
        }
    }

    pub fn offset(&mut self, address: Value, bytes: Value) -> Value {
        self.emit(Op::Offset, &[address, bytes], Scalar::Ptr)
    }

    pub fn load(&mut self, address: Value, offset: u32, region: Region, ty: impl Into<Type>) -> Value {
        let ty = ty.into();
        if ty.is_singleton() { self.zeroed(ty) } else { self.emit(Op::Load { offset, region }, &[address], ty) }
    }

    pub fn store(&mut self, address: Value, offset: u32, region: Region, value: Value) {
        if !self.ty(value).is_singleton() {
            self.effect(Op::Store { offset, region }, &[address, value]);
        }
    }

    /// Stores the values on the stack, laid out as a tuple, and returns their address.
    pub fn spill(&mut self, values: &[Value]) -> Value {
        let tuple = self.tuple(values);
        let bytes = self.ty(tuple).layout().size;
        let address = self.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr);
        self.store(address, 0, Region::Any, tuple);
        address
    }

    /// Raises `fault` unless `condition` holds. `operands` fill the placeholders in its message.
    pub fn guard(&mut self, condition: Value, fault: Fault, operands: &[Value]) {
        if self.function.as_integer(condition) != Some(1) {
            let args: Vec<Value> = std::iter::once(condition).chain(operands.iter().copied()).collect();
            self.effect(Op::Guard(fault), &args);
        }
    }

    /// Raises unconditionally. Nothing should be emitted in the block afterwards.
    pub fn fail(&mut self, fault: Fault) {
        let never = self.bool(false);
        self.guard(never, fault, &[]);
    }

    pub fn tuple(&mut self, items: &[Value]) -> Value {
        let ty = Type::tuple(items.iter().map(|&item| self.ty(item)));
        self.emit(Op::Make, items, ty)
    }

    pub fn record(&mut self, class: &str, fields: &[Value]) -> Value {
        let ty = Type::record(class, fields.iter().map(|&field| self.ty(field)));
        self.emit(Op::Make, fields, ty)
    }

    pub fn field(&mut self, aggregate: Value, index: u32) -> Value {
        let ty = self.ty(aggregate).fields().expect("an aggregate has fields")[index as usize];
        self.emit(Op::Field(index), &[aggregate], ty)
    }

    pub fn fields(&mut self, aggregate: Value) -> Vec<Value> {
        let count = self.ty(aggregate).fields().map_or(0, <[Type]>::len);
        (0..count as u32).map(|index| self.field(aggregate, index)).collect()
    }
}
