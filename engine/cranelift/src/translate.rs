//! Translates lowered IR to CLIF. Both are SSA with block parameters, so Cranelift's SSA builder is not needed.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, TrapCode};
use cranelift_codegen::isa::CallConv;
use jitpad_ir::{Block, Callee, Cfg, Datum, Edge, Function, FunctionId, Op, Scalar, Space, Terminator, Type, Value};
use jitpad_targets::{BackendError, Linker};

use crate::error::Result;
use crate::isa::MAX_BACKTRACKING_SIZE;
use crate::types::{POINTER, machine_type};
use crate::{arithmetic, memory};

const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

pub(crate) fn translate(
    id: FunctionId,
    function: &Function,
    linker: &dyn Linker,
    convention: CallConv,
    has_locations: bool,
    clif: &mut ir::Function,
) -> Result<()> {
    clif.name = ir::UserFuncName::testcase(function.name.as_str());
    clif.signature = signature(function, function.params(), function.result, convention);
    let cursor = FuncCursor::new(clif);
    let blocks = SecondaryMap::new();
    let values = SecondaryMap::new();
    let cfg = Cfg::new(function);
    let mut translator =
        Translator { id, function, linker, cursor, blocks, values, spilled: SecondaryMap::new(), has_locations };
    if function.size() >= MAX_BACKTRACKING_SIZE {
        translator.spill_across_blocks(&cfg);
    }
    for &block in cfg.order().iter() {
        translator.declare(block);
    }
    cfg.order().iter().try_for_each(|&block| translator.block(block))
}

fn signature(function: &Function, params: &[Value], result: Type, call_conv: CallConv) -> Signature {
    let passed = |ty: Type| {
        let scalar = ty.scalar()?;
        let param = AbiParam::new(machine_type(scalar));
        Some(match scalar.bytes() {
            4.. => param,
            _ if scalar.is_signed() => param.sext(),
            _ => param.uext(),
        })
    };
    let params = params.iter().filter_map(|&param| passed(function.ty(param))).collect();
    Signature { params, returns: passed(result).into_iter().collect(), call_conv }
}

struct Translator<'a> {
    id: FunctionId,
    function: &'a Function,
    linker: &'a dyn Linker,
    cursor: FuncCursor<'a>,
    blocks: SecondaryMap<Block, Option<ir::Block>>,
    values: SecondaryMap<Value, Option<ir::Value>>,
    /// The stack slots of spilled values, which are stored at their definition and loaded at each use.
    spilled: SecondaryMap<Value, Option<(ir::StackSlot, ir::Type)>>,
    /// Whether to note where each instruction came from, which only listings and profiles need.
    has_locations: bool,
}

impl Translator<'_> {
    fn fail<T>(&self, what: impl std::fmt::Display) -> Result<T> {
        Err(BackendError::Internal(format!("Cranelift cannot translate `{what}` in {}", self.function.name)))
    }

    /// Spills every value that is used outside its defining block. The single-pass allocator would keep such values on
    /// the stack too, but it visits each in every block where it is live, which is quadratic in a long function.
    fn spill_across_blocks(&mut self, cfg: &Cfg) {
        let function = self.function;
        let mut defining_block = SecondaryMap::<Value, Option<Block>>::new();
        for &block in cfg.order() {
            let data = &function[block];
            for &value in data.params.iter().chain(&data.insts) {
                defining_block[value] = Some(block);
            }
            let operands = data.insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
            for value in operands.chain(data.terminator.operands()) {
                let crosses_blocks = defining_block[value].is_some_and(|defining_block| defining_block != block)
                    && self.spilled[value].is_none();
                if let Some(ty) = function.ty(value).scalar().filter(|_| crosses_blocks).map(machine_type) {
                    let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, ty.bytes(), 0);
                    self.spilled[value] = Some((self.cursor.func.create_sized_stack_slot(slot), ty));
                }
            }
        }
    }

    fn store_if_spilled(&mut self, value: Value) {
        if let (Some((slot, _)), Some(defined)) = (self.spilled[value], self.values[value]) {
            self.cursor.ins().stack_store(POINTER, defined, slot, 0);
        }
    }

    fn declare(&mut self, block: Block) {
        let clif = &mut *self.cursor.func;
        let new = clif.dfg.make_block();
        clif.layout.append_block(new);
        if self.function[block].cold && block != self.function.entry() {
            clif.layout.set_cold(new);
        }
        for &param in &self.function[block].params {
            let scalar = self.function.ty(param).scalar();
            self.values[param] = scalar.map(|scalar| clif.dfg.append_block_param(new, machine_type(scalar)));
        }
        self.blocks[block] = Some(new);
    }

    fn target(&self, block: Block) -> ir::Block {
        self.blocks[block].expect("reachable blocks are declared")
    }

    fn block(&mut self, block: Block) -> Result<()> {
        self.cursor.goto_bottom(self.target(block));
        if self.has_locations {
            // Locations are relative to the first one that is set, which must therefore be a real one.
            self.cursor.func.params.ensure_base_srcloc(ir::SourceLoc::new(0));
            self.cursor.set_srcloc(ir::SourceLoc::default());
        }
        for &param in self.function[block].params.iter() {
            self.store_if_spilled(param);
        }
        for &inst in &self.function[block].insts {
            if self.has_locations {
                self.cursor.set_srcloc(ir::SourceLoc::new(inst.as_u32()));
            }
            self.values[inst] = self.inst(inst)?;
            self.store_if_spilled(inst);
        }
        match &self.function[block].terminator {
            Terminator::Jump(edge) => {
                let (to, args) = self.edge(edge)?;
                self.cursor.ins().jump(to, &args)
            }
            Terminator::Branch(test, edges) => self.branch(*test, edges)?,
            Terminator::Return(value) => {
                let results = self.operands(&[*value])?;
                self.cursor.ins().return_(&results)
            }
            Terminator::Unreachable => self.cursor.ins().trap(UNREACHABLE),
            Terminator::Try(_) => return self.fail("try"),
        };
        Ok(())
    }

    /// Emits a conditional branch, with its targets in the order that suits register allocation.
    ///
    /// The allocator places the second target next, and the first after everything reachable from the second. A loop
    /// body or a cold block as the first target would keep its operands live across the rest of the function.
    fn branch(&mut self, test: Value, [yes, no]: &[Edge; 2]) -> Result<ir::Inst> {
        let mut test = self.operand(test)?;
        let mut targets = [self.edge(yes)?, self.edge(no)?];
        if self.function[yes.block].cold || !self.function[no.block].cold {
            test = arithmetic::negation(&mut self.cursor, test);
            targets.reverse();
        }
        let [(first, first_args), (second, second_args)] = targets;
        Ok(self.cursor.ins().brif(test, first, &first_args, second, &second_args))
    }

    fn edge(&mut self, edge: &Edge) -> Result<(ir::Block, Vec<BlockArg>)> {
        Ok((self.target(edge.block), self.operands(&edge.args)?.into_iter().map(BlockArg::Value).collect()))
    }

    /// Values of type `None` take no register, and are left out.
    fn operands(&mut self, values: &[Value]) -> Result<Vec<ir::Value>> {
        let function = self.function;
        values.iter().filter(|&&value| function.ty(value) != Type::none()).map(|&value| self.operand(value)).collect()
    }

    /// Translates an operand. A constant is rematerialised at each use, so that it holds no register in between.
    fn operand(&mut self, value: Value) -> Result<ir::Value> {
        if let Some((slot, ty)) = self.spilled[value] {
            return Ok(self.cursor.ins().stack_load(POINTER, ty, slot, 0));
        }
        let Some(constant) = self.function.as_constant(value) else {
            return self.values[value].map_or_else(|| self.fail(value), Ok);
        };
        let (scalar, bits) = match (constant.ty.scalar(), &constant.datum) {
            (Some(scalar), &Datum::Bits(bits)) => (scalar, bits),
            (Some(scalar), &Datum::Symbol(symbol)) => (scalar, self.linker.symbol(self.id, symbol) as u64),
            _ => return self.fail(constant),
        };
        Ok(match scalar {
            Scalar::F32 => self.cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
            Scalar::F64 => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            _ => self.cursor.ins().iconst(machine_type(scalar), bits as i64),
        })
    }

    fn inst(&mut self, value: Value) -> Result<Option<ir::Value>> {
        let function = self.function;
        let inst = &self.function[value];
        let args = self.operands(&inst.args)?;
        let first = inst.args.first().and_then(|&arg| function.ty(arg).scalar());
        let cursor = &mut self.cursor;
        let translated = match (&inst.op, &args[..], first, function.ty(value).scalar()) {
            (&Op::Call(callee), ..) => return self.call(value, callee, &args),
            (&Op::Store { offset, region }, &[base, x], ..) => {
                memory::store(cursor, region, base, offset, x);
                return Ok(None);
            }
            (&Op::Load { offset, region }, &[base], _, Some(to)) => {
                Some(memory::load(cursor, region, base, offset, to))
            }
            (&Op::Atomic(op), &[address, ref rest @ ..], _, Some(to)) => memory::atomic(cursor, op, to, address, rest),
            (&Op::Reserve { space: Space::Stack, bytes }, ..) => Some(memory::reserve(cursor, bytes)),
            (&Op::Unary(op), &[x], Some(of), _) => arithmetic::unary(cursor, op, of, x),
            (&Op::Binary(op), &[x, y], Some(of), _) => arithmetic::binary(cursor, op, of, x, y),
            (Op::MulAdd, &[x, y, z], ..) => Some(cursor.ins().fma(x, y, z)),
            (&Op::Compare(op), &[x, y], Some(of), _) => Some(arithmetic::compare(cursor, op, of, x, y)),
            (&Op::Overflows(op), &[x, y], Some(of), _) => arithmetic::overflows(cursor, op, of, x, y),
            (Op::Cast, &[x], Some(from), Some(to)) => Some(arithmetic::cast(cursor, from, to, x)),
            (Op::Bitcast, &[x], _, Some(to)) => Some(arithmetic::bitcast(cursor, machine_type(to), x)),
            (Op::Select, &[test, x, y], ..) => Some(cursor.ins().select(test, x, y)),
            (Op::Offset, &[base, bytes], ..) => Some(cursor.ins().iadd(base, bytes)),
            _ => None,
        };
        if translated.is_none() { self.fail(function.display_inst(value)) } else { Ok(translated) }
    }

    fn call(&mut self, value: Value, callee: Callee, args: &[ir::Value]) -> Result<Option<ir::Value>> {
        let address = match callee {
            Callee::Function(id, _) => {
                let slot = self.cursor.ins().iconst(POINTER, self.linker.slot(id) as i64);
                self.cursor.ins().load(POINTER, MemFlagsData::trusted(), slot, 0)
            }
            Callee::Routine(name) => {
                let missing = || BackendError::Internal(format!("there is no routine named {name}"));
                self.cursor.ins().iconst(POINTER, self.linker.routine(name).ok_or_else(missing)? as i64)
            }
        };
        let function = self.function;
        let convention = self.cursor.func.signature.call_conv;
        let signature = signature(function, &function[value].args, function.ty(value), convention);
        // Reuse an identical signature, because Cranelift computes the ABI of each one that a function imports.
        let known = self.cursor.func.dfg.signatures.iter().find(|(_, known)| **known == signature).map(|(it, _)| it);
        let signature = known.unwrap_or_else(|| self.cursor.func.import_signature(signature));
        let call = self.cursor.ins().call_indirect(signature, address, args);
        Ok(self.cursor.func.dfg.inst_results(call).first().copied())
    }
}
