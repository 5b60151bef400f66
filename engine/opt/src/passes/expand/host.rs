//! Expands an elementwise op on the host: compiles its row kernel, describes its arrays in a table, and passes both to
//! the runtime.

use jitpad_abi::Header;
use jitpad_ir::{
    ArrayType, BinaryOp, Block, Callee, CompareOp, Diagnostic, ErrorKind, Fault, Flags, FunctionId, Op, Order, Region,
    Scalar, Sink, Space, Step, Symbol, Term, Terminator, Type, UnaryOp, Value,
};

use super::expander::{Expander, LoopNest};
use super::formula::StridedOperand;
use super::kernel;
use crate::analysis::may_write::MayWrite;
use crate::context::Remark;
use crate::row_kernel::{Operand, RowArray, RowKernel};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A new array's elements start on a cache line, so that vectors of them never straddle two.
const ALIGNMENT: i64 = 64;
/// The longest single row for which compiled code calls the kernel itself.
const SHORT_ROW: i64 = 1 << 12;
/// The cost of a call to the math library, in units of one addition.
const CALL_COST: i64 = 40;

/// What the runtime needs to run an elementwise op.
struct Job {
    kernel: FunctionId,
    lengths: Vec<Value>,
    /// The array operands, with the destination first.
    arrays: Vec<StridedOperand>,
    scalars: Vec<Value>,
    /// The cost of an element, or zero if the elements have to be computed in order.
    weight: i64,
}

impl Expander<'_> {
    pub(super) fn on_host(&mut self, mut nest: LoopNest<'_>, args: &[Value], ty: Type) -> Result<Value> {
        let sink = nest.op.sink;
        let steps = &nest.op.steps[..];
        if sink == Sink::Sum {
            let scratch = self.scratch_destination(&nest, ty);
            let job = self.job(&nest, steps, scratch)?;
            let [kernel, table, scalars, weight] = self.arguments(&job);
            let parts = self.out.int(ty.layout().leaves.len() as i64);
            let total = self.out.zeroed(ty);
            let total = self.out.spill(&[total]);
            let is_copy = self.out.bool(steps.is_empty());
            let request = self.out.spill(&[args[1], args[2], total, parts, is_copy]);
            self.raising_routine("sweep_sum", &[kernel, table, scalars, weight, request], Type::none());
            return Ok(self.out.load(total, 0, Region::Any, ty));
        }
        if sink == Sink::Reduce {
            return self.reduce(&nest, ty);
        }
        let array = if sink == Sink::Map { self.new_array(args[0], ty) } else { args[0] };
        let array = if sink == Sink::Map { self.following_operands(array, &nest) } else { array };
        let target = self.target(&mut nest, array);
        if sink == Sink::Assign && steps.is_empty() && nest.operands[0].dtype.is_some() {
            let table = self.table(&nest.lengths, &[target, nest.operands[0].clone()]);
            self.raising_routine("copy_view", &[table], Type::none());
        } else {
            let job = self.job(&nest, steps, target)?;
            self.run(&job, sink == Sink::Assign);
        }
        Ok(if sink == Sink::Map { array } else { self.out.none() })
    }

    /// Expands a reduction as repeated assignment to one stack slot. That cannot be reordered, so a costly formula is
    /// computed ahead of it in batches, which can use vectors and threads.
    fn reduce(&mut self, nest: &LoopNest<'_>, ty: Type) -> Result<Value> {
        let steps = &nest.op.steps[..];
        let initial = nest.operands[0].operand;
        let cell = self.out.spill(&[initial]);
        let zero = self.out.int(0);
        match steps {
            [terms @ .., last]
                if self.cost(terms) >= CALL_COST / 2
                    && last.inputs == [Term::Operand(0), Term::Step(terms.len() - 1)] =>
            {
                let dtype = terms[terms.len() - 1].ty;
                let scratch = self.scratch_destination(nest, dtype);
                let job = self.job(nest, terms, scratch)?;
                let folding = RowKernel {
                    steps: vec![Step { inputs: vec![Term::Operand(0), Term::Operand(1)], ..last.clone() }],
                    operands: vec![Operand::Destination, Operand::Array(RowArray { dtype, has_zero_stride: false })],
                    destination: RowArray { dtype: ty, has_zero_stride: true },
                };
                let folding = self.out.constant(Symbol::Slot(folding.compile(self.context)?));
                let args = [&self.arguments(&job)[..], &[folding, cell]].concat();
                self.raising_routine("sweep_ahead", &args, Type::none());
            }
            _ => {
                let strides = vec![zero; nest.lengths.len()];
                let job =
                    self.job(nest, steps, StridedOperand { operand: cell, start: cell, strides, dtype: Some(ty) })?;
                self.run(&Job { weight: 0, ..job }, false);
            }
        }
        Ok(self.out.load(cell, 0, Region::Any, ty))
    }

    /// A placeholder destination with a null address. The runtime substitutes a scratch buffer of its own.
    fn scratch_destination(&mut self, nest: &LoopNest<'_>, dtype: Type) -> StridedOperand {
        let null = self.out.zeroed(Scalar::Ptr);
        let zero = self.out.int(0);
        StridedOperand { operand: null, start: null, strides: vec![zero; nest.lengths.len()], dtype: Some(dtype) }
    }

    /// Compiles the row kernel that stores the result of `steps` in `target`, and sorts the operands for it.
    fn job(&mut self, nest: &LoopNest<'_>, steps: &[Step], target: StridedOperand) -> Result<Job> {
        let function = &*self.out.function;
        let row_array = |strided: &StridedOperand| {
            let has_zero_stride = strided.strides.last().is_some_and(|&stride| function.as_integer(stride) == Some(0));
            strided.dtype.map(|dtype| RowArray {
                dtype,
                has_zero_stride: has_zero_stride && function.as_constant(strided.start).is_none(),
            })
        };
        let destination = row_array(&target).expect("the destination is an array");
        let carries = nest.op.sink == Sink::Reduce && steps.len() == nest.op.steps.len();
        let mut operands = Vec::new();
        let mut arrays = vec![target];
        let mut scalars = Vec::new();
        for (index, strided) in nest.operands.iter().enumerate() {
            operands.push(match row_array(strided) {
                _ if strided.operand == arrays[0].operand || carries && index == 0 => Operand::Destination,
                Some(array) => {
                    arrays.push(strided.clone());
                    Operand::Array(array)
                }
                None => {
                    scalars.push(strided.operand);
                    Operand::Scalar(function.ty(strided.operand))
                }
            });
        }
        let bytes: u32 = arrays.iter().flat_map(|array| array.dtype).map(|dtype| dtype.layout().size).sum();
        let weight = if self.is_order_observable(nest) { 0 } else { self.cost(steps) + i64::from(bytes.div_ceil(3)) };
        let kernel = RowKernel { steps: steps.to_vec(), operands, destination }.compile(self.context)?;
        let how = match (weight, nest.op.sink) {
            (0, _) => "in order, since its formula can fail or has effects",
            (_, Sink::Reduce) if carries => "in order, since it is a reduction",
            _ => "on all cores if it is large",
        };
        if let Some(span) = self.out.location.span {
            let text = match steps.len() + usize::from(nest.op.sink == Sink::Sum) {
                ..=1 => format!("one loop, {how}"),
                operations => format!("{operations} operations fused into one loop, {how}"),
            };
            self.context.add_remark(Remark { span, text, kernel: Some(kernel) });
        }
        Ok(Job { kernel, lengths: nest.lengths.clone(), arrays, scalars, weight })
    }

    /// Whether the program could observe the order in which the elements are computed.
    fn is_order_observable(&self, nest: &LoopNest<'_>) -> bool {
        let mut may_write = MayWrite::new(self.context);
        let steps = &nest.op.steps;
        let user_steps = steps.iter().filter(|step| step.raises || !self.context.function(step.function).is_permanent);
        nest.op.sink == Sink::Assign && nest.op.has_raising_step()
            || user_steps
                .map(|step| may_write.summary(step.function))
                .any(|effects| effects.obstacle.is_some() || effects.writes != 0)
    }

    /// Estimates the cost of a formula for one element, in the units of [`CALL_COST`].
    fn cost(&self, steps: &[Step]) -> i64 {
        let bodies = steps.iter().flat_map(|step| self.context.function(step.function).body);
        let cost = |op: &Op| match op {
            Op::Call(_) | Op::Poll => CALL_COST,
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Unary(UnaryOp::Sqrt) => CALL_COST / 4,
            _ => 1,
        };
        bodies.flat_map(|body| body.insts().map(|inst| cost(&body[inst].op))).sum()
    }

    /// The arguments that the runtime's routines take for a job: the kernel, the table, the scalars and the weight.
    fn arguments(&mut self, job: &Job) -> [Value; 4] {
        let kernel = self.out.constant(Symbol::Slot(job.kernel));
        let table = self.table(&job.lengths, &job.arrays);
        [kernel, table, self.out.spill(&job.scalars), self.out.int(job.weight)]
    }

    /// Runs a job. A short single row bypasses the runtime and calls the kernel directly, so that LLVM can inline it.
    fn run(&mut self, job: &Job, may_overlap: bool) {
        let mut done = None;
        if let Some(&count) = job.lengths.first().filter(|_| job.lengths.len() == 1 && self.may_repeat) {
            let done = *done.insert(self.out.function.add_block());
            let long = self.out.function.add_block();
            let is_short = self.out.compare_to(CompareOp::Le, count, SHORT_ROW.into());
            self.continue_if(is_short, long);
            if may_overlap && job.arrays.len() > 1 {
                let are_disjoint = self.are_disjoint(count, &job.arrays);
                self.continue_if(are_disjoint, long);
            }
            let array_words = self.array_words(&job.arrays);
            let flags = Flags { raises: true, ..Flags::default() };
            let args = [count, self.out.spill(&array_words), self.out.spill(&job.scalars)];
            self.out.call(Callee::Function(job.kernel, kernel::NAME.into()), &args, flags, Type::none());
            self.out.end(Terminator::jump(done, &[]));
            self.out.block = long;
        }
        let args = self.arguments(job);
        self.raising_routine("sweep", &args, Type::none());
        if let Some(done) = done {
            self.out.end(Terminator::jump(done, &[]));
            self.out.block = done;
        }
    }

    fn continue_if(&mut self, holds: Value, otherwise: Block) {
        let next = self.out.function.add_block();
        self.out.end(Terminator::Branch(holds, [next.into(), otherwise.into()]));
        self.out.block = next;
    }

    /// Tests that no other row overlaps the first: the distance between their starts must be at least the sum of their
    /// extents.
    fn are_disjoint(&mut self, count: Value, arrays: &[StridedOperand]) -> Value {
        let out = &mut self.out;
        let measure = |row: &StridedOperand| {
            let stride = out.unary(UnaryOp::Abs, row.strides[0]);
            let size = row.dtype.map_or(0, |dtype| dtype.layout().size);
            let bytes = out.binary(BinaryOp::Mul, stride, count);
            let size = out.int(size.into());
            (out.cast(row.start, Type::int()), out.binary(BinaryOp::Add, bytes, size))
        };
        let rows: Vec<(Value, Value)> = arrays.iter().map(measure).collect();
        let mut all = self.out.bool(true);
        for (&(start, extent), array) in rows.iter().zip(arrays).skip(1) {
            let gap = self.out.binary(BinaryOp::Sub, start, rows[0].0);
            let gap = self.out.unary(UnaryOp::Abs, gap);
            let extent = self.out.binary(BinaryOp::Add, extent, rows[0].1);
            let mut is_disjoint = self.out.compare(CompareOp::Ge, gap, extent);
            if let Some(are_columns) = self.are_columns(gap, [&arrays[0], array]) {
                is_disjoint = self.out.binary(BinaryOp::Or, is_disjoint, are_columns);
            }
            all = self.out.binary(BinaryOp::And, all, is_disjoint);
        }
        all
    }

    /// Tests that two rows whose starts are `gap` apart lie in each other's gaps, as a matrix's columns do. Returns `None`
    /// unless they come from one matrix.
    fn are_columns(&mut self, gap: Value, [first, second]: [&StridedOperand; 2]) -> Option<Value> {
        let out = &mut self.out;
        let [owner, other] =
            [first, second].map(|row| out.function.operands_of(row.operand, &Op::Make).map(|it| it[0]));
        (owner? == other? && first.dtype == second.dtype && out.function.as_constant(first.strides[0]).is_none())
            .then_some(())?;
        let size = out.int(first.dtype?.layout().size.into());
        let end = out.binary(BinaryOp::Add, gap, size);
        let tests = [
            (CompareOp::Eq, first.strides[0], second.strides[0]),
            (CompareOp::Ge, gap, size),
            (CompareOp::Le, end, first.strides[0]),
        ];
        tests
            .map(|(op, x, y)| out.compare(op, x, y))
            .into_iter()
            .reduce(|all, test| out.binary(BinaryOp::And, all, test))
    }

    /// Allocates the uninitialised result of a `map`.
    fn new_array(&mut self, shape: Value, ty: Type) -> Value {
        let ArrayType { dtype, order, .. } = ty.array().expect("a map yields an array");
        let mut lengths = self.out.fields(shape);
        if order != Order::F {
            lengths.reverse();
        }
        let mut bytes = self.out.int(dtype.layout().size.into());
        let mut strides = Vec::new();
        for length in lengths {
            strides.push(bytes);
            let wraps = self.out.test(Op::Overflows(BinaryOp::Mul), &[bytes, length]);
            let fits = self.out.not(wraps);
            self.out.guard(fits, Fault::new(ErrorKind::ValueError, "array is too big"), &[]);
            bytes = self.out.binary(BinaryOp::Mul, bytes, length);
        }
        if order != Order::F {
            strides.reverse();
        }
        let [header, slack] = [Header::SIZE.into(), ALIGNMENT - 1].map(|number| self.out.int(number));
        let bytes = self.out.binary(BinaryOp::Add, bytes, slack);
        let owner = self.raising_routine("allocate_bytes", &[bytes], Scalar::Ref.into());
        let start = self.out.offset(owner, header);
        let zero = self.out.int(0);
        let address = self.out.cast(start, Type::int());
        let negated = self.out.binary(BinaryOp::Sub, zero, address);
        let padding = self.out.binary(BinaryOp::And, negated, slack);
        let data = self.out.offset(start, padding);
        let strides = self.out.tuple(&strides);
        self.out.emit(Op::Make, &[owner, data, shape, strides], ty)
    }

    /// If the type of a new array leaves the order of its axes open, gives it the order of the operands.
    fn following_operands(&mut self, array: Value, nest: &LoopNest<'_>) -> Value {
        let ty = self.out.ty(array);
        if ty.array().is_some_and(|array| !array.is_permuted) {
            return array;
        }
        let mut arrays = vec![StridedOperand::of(&mut self.out, array, &nest.lengths)];
        arrays.extend(nest.operands.iter().filter(|strided| !strided.strides.is_empty()).cloned());
        let table = self.table(&nest.lengths, &arrays);
        let strides = self.out.call(Callee::Routine("follow_strides".into()), &[table], Flags::default(), Scalar::Ptr);
        let mut fields = self.out.fields(array);
        fields[ArrayType::STRIDES as usize] =
            self.out.load(strides, 0, Region::Any, self.out.ty(fields[ArrayType::SHAPE as usize]));
        self.out.emit(Op::Make, &fields, ty)
    }

    /// The words that describe each array: its address, its item size and its strides.
    fn array_words(&mut self, arrays: &[StridedOperand]) -> Vec<Value> {
        let words = |array: &StridedOperand| {
            let size = self.out.int(array.dtype.map_or(0, |dtype| dtype.layout().size.into()));
            [vec![array.start, size], array.strides.clone()].concat()
        };
        arrays.iter().flat_map(words).collect()
    }

    /// Builds a table on the stack that describes arrays of one shape, in the format that the runtime reads.
    fn table(&mut self, lengths: &[Value], arrays: &[StridedOperand]) -> Value {
        let counts = [lengths.len(), arrays.len()].map(|count| self.out.int(count as i64));
        let words = [&counts, lengths, &self.array_words(arrays)].concat();
        let bytes = 8 * words.len() as u32;
        let table = self.out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr);
        for (word, at) in words.into_iter().zip((0..).step_by(8)) {
            self.out.store(table, at, Region::Any, word);
        }
        table
    }
}
