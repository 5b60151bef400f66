//! Defines the routines for which LLVM has no intrinsic over jitpad's scalars. Each is always inlined.

use inkwell::attributes::AttributeLoc;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::{Linkage, Module};
use inkwell::types::FunctionType;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, FunctionValue};

use crate::translate::attribute;
use crate::{Error, Result};

/// Starts the name of a routine that is one PTX instruction. The instruction and its operands' constraints follow, with
/// a `|` between them.
const PTX: &str = "ptx:";

/// Returns `None` if the routine is not one of these.
///
/// `half.widen`, `half.mul_add`, `half.from_f32` and `half.from_f64` pass a half as its bits. LLVM computes in half
/// precision where that gives the same result as converting to `float32` and back.
pub(super) fn define<'ctx>(
    module: &Module<'ctx>,
    name: &str,
    ty: FunctionType<'ctx>,
) -> Result<Option<FunctionValue<'ctx>>> {
    if !name.starts_with(PTX) && !name.starts_with("half.") {
        return Ok(None);
    }
    let context = module.get_context();
    let function = module.add_function(name, ty, Some(Linkage::Internal));
    function.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline", 0));
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(function, ""));
    let params = function.get_params();
    let as_half = |bits: BasicValueEnum<'ctx>| builder.build_bit_cast(bits, context.f16_type(), "");
    let as_bits = |half: BasicValueEnum<'ctx>| builder.build_bit_cast(half, context.i16_type(), "");
    let result = match name.strip_prefix(PTX).and_then(|text| text.split_once('|')) {
        Some((instruction, constraints)) => {
            let has_effects = constraints.contains("memory");
            let code =
                context.create_inline_asm(ty, instruction.into(), constraints.into(), has_effects, false, None, false);
            let args: Vec<BasicMetadataValueEnum<'ctx>> = params.into_iter().map(Into::into).collect();
            builder.build_indirect_call(ty, code, &args, "")?.try_as_basic_value().basic()
        }
        None if name == "half.widen" => {
            Some(builder.build_float_ext(as_half(params[0])?.into_float_value(), context.f32_type(), "")?.into())
        }
        None if name == "half.mul_add" => {
            let fma =
                Intrinsic::find("llvm.fma").and_then(|it| it.get_declaration(module, &[context.f16_type().into()]));
            let args =
                params.into_iter().map(|it| as_half(it).map(Into::into)).collect::<std::result::Result<Vec<_>, _>>()?;
            let call = builder.build_call(fma.ok_or_else(|| Error::llvm("there is no llvm.fma"))?, &args, "")?;
            call.try_as_basic_value().basic().map(as_bits).transpose()?
        }
        None => Some(as_bits(builder.build_float_trunc(params[0].into_float_value(), context.f16_type(), "")?.into())?),
    };
    builder.build_return(result.as_ref().map(|value| value as &dyn BasicValue<'ctx>))?;
    Ok(Some(function))
}
