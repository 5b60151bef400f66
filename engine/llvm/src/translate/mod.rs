//! Translates lowered IR to LLVM IR. What differs between host and device is behind the [`Platform`] trait.

mod arithmetic;
mod call;
mod memory;

use cranelift_entity::SecondaryMap;
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::types::{BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicValue, BasicValueEnum, FastMathFlags, FunctionValue, PhiValue, PointerValue};
use jitpad_ir::{
    Block, Cfg, Datum, Edge, Function, FunctionId, Location, Name, Op, Region, Scalar, Space, Symbol, Terminator, Type,
    Value,
};
use rustc_hash::FxHashMap;

use crate::{Error, Result};
pub(crate) use memory::set_alias_class;

/// How a module refers to its environment: symbols, routines, other functions and shared memory.
pub(crate) trait Platform<'ctx> {
    /// Adds a function that is about to be defined.
    fn declare(&mut self, id: FunctionId, function: &Function, ty: FunctionType<'ctx>) -> FunctionValue<'ctx>;

    fn symbol(&mut self, function: FunctionId, symbol: Symbol) -> PointerValue<'ctx>;

    fn routine(&mut self, name: Name, ty: FunctionType<'ctx>) -> Result<FunctionValue<'ctx>>;

    /// The same for a call that may run often, and may therefore be worth inlining.
    fn hot_routine(&mut self, name: Name, ty: FunctionType<'ctx>) -> Result<FunctionValue<'ctx>> {
        self.routine(name, ty)
    }

    /// Returns the slot that holds the entry point of a function outside the module, or `None` if such calls are
    /// impossible.
    fn slot(&mut self, _id: FunctionId, _name: Name) -> Option<PointerValue<'ctx>> {
        None
    }

    /// Allocates shared memory, or returns `None` if the platform has none.
    fn shared(&mut self, _bytes: u32) -> Option<PointerValue<'ctx>> {
        None
    }

    /// Sets the source location of the builder's next instructions, if the module has a line table.
    fn locate(&self, _builder: &Builder<'ctx>, _within: FunctionValue<'ctx>, _function: &Function, _at: Location) {}

    /// Whether array accesses and barriers must stay as written, for the sanitizer.
    fn sanitizes(&self) -> bool {
        false
    }
}

/// Defines the functions and verifies the module, since LLVM's passes abort on an invalid one. With `names_values`,
/// values keep the numbers that they have in the lowered IR.
pub(crate) fn translate<'a, 'ctx>(
    module: &Module<'ctx>,
    functions: impl Iterator<Item = &'a (FunctionId, &'a Function)>,
    names_values: bool,
    platform: &mut dyn Platform<'ctx>,
) -> Result<()> {
    let context = module.get_context();
    let mut declared = FxHashMap::default();
    let mut bodies = Vec::new();
    for &(id, function) in functions {
        declared.entry(id).or_insert_with(|| {
            let signature = Signature::new(function, function.params(), function.result);
            let new = platform.declare(id, function, signature.llvm_type(context));
            for (place, extension) in signature.extensions(context) {
                new.add_attribute(place, extension);
            }
            new.add_attribute(AttributeLoc::Function, attribute(context, "nounwind", 0));
            bodies.push((id, function));
            new
        });
    }
    for (id, function) in bodies {
        let builder = context.create_builder();
        let declared = &declared;
        let platform = &mut *platform;
        let blocks = FxHashMap::default();
        let phis = FxHashMap::default();
        let values = SecondaryMap::new();
        let mut translator =
            Translator { context, module, builder, platform, declared, id, function, blocks, phis, values };
        translator.body()?;
        if names_values {
            translator.name_values();
        }
    }
    Ok(module.verify()?)
}

/// Shortens and sanitises a name so that every assembler accepts it.
pub(crate) fn identifier(name: &str) -> String {
    name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// A readable name for a symbol in dumps. LLVM makes it unique.
pub(crate) fn symbol_name(symbol: Symbol) -> String {
    identifier(&symbol.to_string())
}

pub(crate) fn attribute(context: ContextRef<'_>, name: &str, value: u64) -> Attribute {
    context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
}

/// The type of a scalar in a register. A boolean is an `i1` there.
fn llvm_type(context: ContextRef<'_>, scalar: Scalar) -> BasicTypeEnum<'_> {
    match scalar {
        Scalar::Bool => context.bool_type().into(),
        Scalar::I8 | Scalar::U8 => context.i8_type().into(),
        Scalar::I16 | Scalar::U16 => context.i16_type().into(),
        Scalar::I32 | Scalar::U32 => context.i32_type().into(),
        Scalar::I64 | Scalar::U64 => context.i64_type().into(),
        Scalar::F32 => context.f32_type().into(),
        Scalar::F64 => context.f64_type().into(),
        Scalar::Ptr | Scalar::Ref => context.ptr_type(AddressSpace::default()).into(),
    }
}

/// A C signature. Values of type `None` are left out.
struct Signature {
    params: Vec<Scalar>,
    result: Option<Scalar>,
}

impl Signature {
    fn new(function: &Function, params: &[Value], result: Type) -> Signature {
        Signature {
            params: params.iter().filter_map(|&it| function.ty(it).scalar()).collect(),
            result: result.scalar(),
        }
    }

    fn llvm_type<'ctx>(&self, context: ContextRef<'ctx>) -> FunctionType<'ctx> {
        let params: Vec<_> = self.params.iter().map(|&param| llvm_type(context, param).into()).collect();
        match self.result {
            Some(result) => llvm_type(context, result).fn_type(&params, false),
            None => context.void_type().fn_type(&params, false),
        }
    }

    /// The `signext` and `zeroext` attributes of the parameters and result that have fewer than 32 bits.
    fn extensions(&self, context: ContextRef<'_>) -> impl Iterator<Item = (AttributeLoc, Attribute)> {
        let params = (0..).map(AttributeLoc::Param).zip(self.params.iter().copied());
        let small = params.chain(self.result.map(|it| (AttributeLoc::Return, it))).filter(|(_, it)| it.bits() < 32);
        small.map(move |(place, it)| (place, attribute(context, if it.is_signed() { "signext" } else { "zeroext" }, 0)))
    }
}

struct Translator<'a, 'ctx> {
    context: ContextRef<'ctx>,
    module: &'a Module<'ctx>,
    builder: Builder<'ctx>,
    platform: &'a mut dyn Platform<'ctx>,
    declared: &'a FxHashMap<FunctionId, FunctionValue<'ctx>>,
    id: FunctionId,
    function: &'a Function,
    blocks: FxHashMap<Block, BasicBlock<'ctx>>,
    phis: FxHashMap<Block, Vec<PhiValue<'ctx>>>,
    values: SecondaryMap<Value, Option<BasicValueEnum<'ctx>>>,
}

impl<'ctx> Translator<'_, 'ctx> {
    fn fail<T>(&self, what: impl std::fmt::Display) -> Result<T> {
        Err(Error::Internal(format!("LLVM cannot translate `{what}` in {}", self.function.name)))
    }

    fn ty(&self, scalar: Scalar) -> BasicTypeEnum<'ctx> {
        llvm_type(self.context, scalar)
    }

    fn body(&mut self) -> Result<()> {
        let cfg = Cfg::new(self.function);
        for &block in cfg.order() {
            self.declare(block)?;
        }
        for &block in cfg.order() {
            self.builder.position_at_end(self.blocks[&block]);
            if matches!(cfg.predecessors(block), &[header] if self.cold_loop_body(header) == Some(block)) {
                self.inhibit_loop_passes()?;
            }
            for &inst in &self.function[block].insts {
                self.values[inst] = self.inst(inst, self.function[block].cold)?;
            }
            self.terminator(block)?;
        }
        Ok(())
    }

    fn name_values(&self) {
        for (value, translated) in self.values.iter() {
            // An instruction may translate to a constant, or to its operand.
            let is_own = |it: &BasicValueEnum<'_>| !it.is_const() && it.get_name().is_empty();
            if let Some(translated) = translated.filter(is_own) {
                translated.set_name(&value.to_string());
            }
        }
    }

    /// If `header` is the header of a loop that is marked cold, returns the first block of that loop's body.
    fn cold_loop_body(&self, header: Block) -> Option<Block> {
        let Terminator::Branch(test, [body, _]) = &self.function[header].terminator else { return None };
        self.function.as_inst(*test)?.flags.cold.then_some(body.block)
    }

    fn declare(&mut self, block: Block) -> Result<()> {
        let function = self.function;
        let owner = self.declared[&self.id];
        let new = self.context.append_basic_block(owner, &block.to_string());
        self.builder.position_at_end(new);
        let params = function[block].params.iter().filter_map(|&param| Some((param, function.ty(param).scalar()?)));
        let mut phis = Vec::new();
        for (index, (param, scalar)) in (0..).zip(params) {
            self.values[param] = if block == function.entry() {
                owner.get_nth_param(index)
            } else {
                phis.push(self.builder.build_phi(self.ty(scalar), "")?);
                phis.last().map(|phi| phi.as_basic_value())
            };
        }
        self.blocks.insert(block, new);
        self.phis.insert(block, phis);
        Ok(())
    }

    fn terminator(&mut self, block: Block) -> Result<()> {
        match &self.function[block].terminator {
            Terminator::Jump(edge) => {
                let args = self.operands(&edge.args)?;
                self.builder.build_unconditional_branch(self.add_incoming(block, edge.block, &args))?;
            }
            Terminator::Branch(test, edges) => self.branch(block, *test, edges)?,
            Terminator::Return(value) => {
                let result = self.operands(&[*value])?;
                self.builder.build_return(result.first().map(|result| result as &dyn BasicValue<'ctx>))?;
            }
            Terminator::Unreachable => drop(self.builder.build_unreachable()?),
            Terminator::Try(_) => return self.fail("try"),
        }
        Ok(())
    }

    fn branch(&mut self, block: Block, test: Value, [yes, no]: &[Edge; 2]) -> Result<()> {
        let test = self.operand(test)?.into_int_value();
        let yes_args = self.operands(&yes.args)?;
        let no_args = self.operands(&no.args)?;
        // A phi has one value per predecessor, so two edges to the same block need a `select`.
        if yes.block == no.block {
            let select = |(x, y)| Ok(self.builder.build_select(test, x, y, "")?);
            let args = yes_args.into_iter().zip(no_args).map(select).collect::<Result<Vec<_>>>()?;
            self.builder.build_unconditional_branch(self.add_incoming(block, yes.block, &args))?;
            return Ok(());
        }
        let targets = (self.add_incoming(block, yes.block, &yes_args), self.add_incoming(block, no.block, &no_args));
        let branch = self.builder.build_conditional_branch(test, targets.0, targets.1)?;
        let cold =
            [yes, no].map(|edge| self.function[edge.block].cold || self.cold_loop_body(block) == Some(edge.block));
        if cold[0] != cold[1] {
            // The weights that Clang gives `__builtin_expect`.
            let [yes, no] =
                cold.map(|cold| self.context.i32_type().const_int(if cold { 1 } else { 2000 }, false).into());
            let weights = self.context.metadata_node(&[self.context.metadata_string("branch_weights").into(), yes, no]);
            branch.set_metadata(weights, self.context.get_kind_id("prof")).map_err(Error::llvm)?;
        }
        Ok(())
    }

    /// Adds the arguments of the edge from `from` to the phis of `to`, and returns the LLVM block of `to`.
    fn add_incoming(&self, from: Block, to: Block, args: &[BasicValueEnum<'ctx>]) -> BasicBlock<'ctx> {
        for (phi, arg) in self.phis[&to].iter().zip(args) {
            phi.add_incoming(&[(arg, self.blocks[&from])]);
        }
        self.blocks[&to]
    }

    fn operands(&mut self, values: &[Value]) -> Result<Vec<BasicValueEnum<'ctx>>> {
        let function = self.function;
        values.iter().filter(|&&value| function.ty(value) != Type::none()).map(|&value| self.operand(value)).collect()
    }

    fn operand(&mut self, value: Value) -> Result<BasicValueEnum<'ctx>> {
        let Some(constant) = self.function.as_constant(value) else {
            return self.values[value].map_or_else(|| self.fail(value), Ok);
        };
        match (constant.ty.scalar(), &constant.datum) {
            (Some(scalar), &Datum::Bits(bits)) => {
                self.reinterpret(self.bits_type(scalar).const_int(bits, false), scalar)
            }
            (Some(_), &Datum::Symbol(symbol)) => Ok(self.platform.symbol(self.id, symbol).into()),
            _ => self.fail(constant),
        }
    }

    fn inst(&mut self, value: Value, is_cold: bool) -> Result<Option<BasicValueEnum<'ctx>>> {
        let function = self.function;
        let inst = &self.function[value];
        self.platform.locate(&self.builder, self.declared[&self.id], function, inst.location);
        let args = self.operands(&inst.args)?;
        let scalar_of = |arg: Option<&Value>| function.ty(*arg?).scalar();
        let first = scalar_of(inst.args.first());
        let last = scalar_of(inst.args.last());
        let translated = match (&inst.op, &args[..], first, function.ty(value).scalar(), last) {
            (&Op::Call(callee), ..) => return self.call(value, callee, &args, is_cold),
            (&Op::Store { offset, region }, &[base, x], .., Some(of)) => {
                return self.store(region, base, offset, of, x).map(|()| None);
            }
            (&Op::Load { offset, region: Region::Frozen }, &[base], _, Some(to), _)
                if function.params().first() == inst.args.first() =>
            {
                Some(self.load_from_context(base, offset, to)?)
            }
            (&Op::Load { offset, region }, &[base], _, Some(to), _) => Some(self.load(region, base, offset, to)?),
            (&Op::Atomic(op), &[address, ref rest @ ..], _, Some(to), _) => self.atomic(op, to, address, rest)?,
            (&Op::Reserve { space: Space::Stack, bytes }, ..) => Some(self.reserve(bytes)?),
            (&Op::Reserve { space: Space::Shared, bytes }, ..) => self.platform.shared(bytes).map(Into::into),
            (&Op::Unary(op), &[x], Some(of), ..) => self.unary(op, of, x)?,
            (&Op::Binary(op), &[x, y], Some(of), ..) => self.binary(op, of, x, y)?,
            (Op::MulAdd, &[x, y, z], ..) => Some(self.intrinsic("llvm.fma", &[x.get_type()], &[x, y, z])?),
            (&Op::Compare(op), &[x, y], Some(of), ..) => Some(self.compare(op, of, x, y)?),
            (&Op::Overflows(op), &[x, y], Some(of), ..) => self.overflows(op, of, x, y)?,
            (Op::Cast, &[x], Some(from), Some(to), _) => Some(self.cast(from, to, x)?),
            (Op::Bitcast, &[x], Some(from), Some(to), _) => Some(self.reinterpret(self.bits(x, from)?, to)?),
            (Op::Select, &[test, x, y], ..) => Some(self.builder.build_select(test.into_int_value(), x, y, "")?),
            // Ignore an offset that is larger than any object. The address is never used, and it can crash LLVM's SLP
            // vectoriser.
            (Op::Offset, &[base, _], ..) if function.as_integer(inst.args[1]).is_some_and(|it| it.abs() >= 1 << 56) => {
                Some(base)
            }
            (Op::Offset, &[base, bytes], ..) => Some(self.offset(base, bytes.into_int_value())?.into()),
            _ => None,
        };
        let Some(result) = translated else { return self.fail(function.display_inst(value)) };
        // A no-op cast returns its operand, whose flags belong to another instruction.
        if inst.flags.fast && !args.contains(&result) {
            allow_fast_math(result)?;
        }
        Ok(Some(result))
    }
}

fn allow_fast_math(value: BasicValueEnum<'_>) -> Result<()> {
    let inst = value.as_instruction_value().filter(|inst| inst.can_use_fast_math_flags());
    // Cranelift honours NaN and infinity, and a result must not depend on when code tiers up.
    let flags = FastMathFlags::all() - FastMathFlags::NoNaNs - FastMathFlags::NoInfs;
    inst.map_or(Ok(()), |inst| inst.set_fast_math_flags(flags).map_err(Error::llvm))
}
