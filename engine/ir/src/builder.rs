//! Appends typed or lowered instructions to a function, folding them on the way.

use crate::{
    BinaryOp, Block, Callee, CompareOp, Constant, Edge, Fault, Flags, Function, Inst, Location, Op, Region, Scalar,
    Space, Stage, Terminator, Type, UnaryOp, Value, fold,
};

pub struct InstBuilder<'f> {
    pub function: &'f mut Function,
    pub block: Block,
    pub location: Location,
    /// Where errors go. While it is set, each raising instruction ends its block with a `try`.
    pub handler: Option<Edge>,
    /// Whether anything has gone to the handler.
    pub has_raised: bool,
    /// Whether floating-point instructions are marked `fast`.
    pub fast: bool,
}

/// The state that [`InstBuilder::begin_try`] has set aside.
#[must_use]
pub struct TryRegion {
    landing: Block,
    outer_handler: Option<Edge>,
    outer_has_raised: bool,
}

impl<'f> InstBuilder<'f> {
    /// A cursor at the end of `block`.
    pub fn new(function: &'f mut Function, block: Block) -> InstBuilder<'f> {
        InstBuilder { function, block, location: Location::default(), handler: None, has_raised: false, fast: false }
    }

    /// Empties a block, so that it can be written anew. Returns a cursor in it whose errors go where the block's did,
    /// the instructions, and the terminator to end with.
    pub fn rewriting(function: &'f mut Function, block: Block) -> (InstBuilder<'f>, Vec<Value>, Terminator) {
        let insts = std::mem::take(&mut function[block].insts);
        let (terminator, handler) = std::mem::take(&mut function[block].terminator).split_try();
        (InstBuilder { handler, ..InstBuilder::new(function, block) }, insts, terminator)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Places an instruction that exists already.
    pub fn place(&mut self, inst: Value) {
        let Some(handler) = self.handler.clone().filter(|_| self.function[inst].may_raise()) else {
            return self.function[self.block].insts.push(inst);
        };
        self.leave_errors_behind();
        self.function[self.block].insts.push(inst);
        let next = self.function.add_block();
        self.end(Terminator::Try([next.into(), handler]));
        (self.block, self.has_raised) = (next, true);
    }

    /// Moves to a new block if this one may raise, so that a `try` at its end catches only what follows.
    pub fn leave_errors_behind(&mut self) {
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

    pub fn push(&mut self, inst: Inst, ty: Type) -> Value {
        if let Some(value) = fold(self.function, &inst.op, &inst.args, ty) {
            return value;
        }
        let value = self.function.create(inst, ty);
        self.place(value);
        value
    }

    pub fn emit(&mut self, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        let is_float = |&arg: &Value| self.ty(arg).scalar().is_some_and(Scalar::is_float);
        let fast = self.fast && matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_)) && is_float(&args[0]);
        self.push(Inst { flags: Flags { fast, ..Flags::default() }, ..Inst::new(op, args, self.location) }, ty.into())
    }

    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.emit(op, args, Type::none());
    }

    pub fn call(&mut self, callee: Callee, args: &[Value], flags: Flags, ty: impl Into<Type>) -> Value {
        self.push(Inst { flags, ..Inst::new(Op::Call(callee), args, self.location) }, ty.into())
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.function[self.block].terminator = terminator;
    }

    /// Ends the block with a branch to two new blocks, and goes on in the first. Returns the second.
    pub fn fork(&mut self, condition: Value) -> Block {
        let yes = self.function.add_block();
        let no = self.function.add_block();
        self.end(Terminator::Branch(condition, [yes.into(), no.into()]));
        self.block = yes;
        no
    }

    /// Loops over the indices from zero to `stop`. The body yields what to carry on, and so does the loop.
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

    /// Python's type for a scalar before lowering, and the machine's after.
    fn plain(&self, python: Type, scalar: Scalar) -> Type {
        if self.function.stage == Stage::Lowered { scalar.into() } else { python }
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Constant::integer(self.plain(Type::int(), Scalar::I64), value.into()))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Constant::integer(self.plain(Type::bool(), Scalar::Bool), value.into()))
    }

    /// A whole number of the same type as `model`.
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

    pub fn test(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit(op, args, self.plain(Type::bool(), Scalar::Bool))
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

    /// `x` if it compares so with `y`, and otherwise `y`: a minimum or a maximum.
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

    /// The address of stack memory that holds these values, laid out as a tuple.
    pub fn spill(&mut self, values: &[Value]) -> Value {
        let tuple = self.tuple(values);
        let bytes = self.ty(tuple).layout().size;
        let address = self.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr);
        self.store(address, 0, Region::Any, tuple);
        address
    }

    pub fn guard(&mut self, condition: Value, fault: Fault, operands: &[Value]) {
        if self.function.as_integer(condition) != Some(1) {
            let args: Vec<Value> = std::iter::once(condition).chain(operands.iter().copied()).collect();
            self.effect(Op::Guard(fault), &args);
        }
    }

    /// Raises, which ends the block.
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
