//! Inline versions of the `retain` and `release` routines.
//!
//! An object starts with its count, which is negative if the object is immortal. The routine is called only to free an
//! object, or while threads share objects.

use inkwell::IntPredicate::{EQ, SGT, SLT};
use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValue, FunctionValue, PointerValue};

use crate::Result;
use crate::translate::{attribute, set_alias_class};

/// The alias class of counts, which no access of the program's touches.
const COUNTS: &str = "count";

/// The calling convention in which the callee saves nearly all general registers.
const PRESERVE_MOST: u32 = 14;

/// Defines a function that adds `change`, 1 or -1, to a count as `routine` does.
pub(super) fn define<'ctx>(
    module: &Module<'ctx>,
    name: &str,
    routine: FunctionValue<'ctx>,
    change: i64,
    sharing_flag: PointerValue<'ctx>,
) -> Result<FunctionValue<'ctx>> {
    let context = module.get_context();
    let function = module.add_function(name, routine.get_type(), Some(Linkage::Internal));
    function.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline", 0));
    let [entry, present, mortal, fast, slow, done] =
        ["entry", "present", "mortal", "fast", "slow", "done"].map(|name| context.append_basic_block(function, name));
    let object = function.get_first_param().expect("the routine takes an object").into_pointer_value();
    let word = context.i64_type();
    let builder = context.create_builder();
    let load = |address, class| -> Result<_> {
        let value = builder.build_load(word, address, "")?;
        set_alias_class(context, value.as_instruction_value().expect("a load is not folded"), class)?;
        Ok(value.into_int_value())
    };

    builder.position_at_end(entry);
    builder.build_conditional_branch(builder.build_is_null(object, "")?, done, present)?;

    builder.position_at_end(present);
    let count = load(object, COUNTS)?;
    builder.build_conditional_branch(builder.build_int_compare(SLT, count, word.const_zero(), "")?, done, mortal)?;

    builder.position_at_end(mortal);
    let changed = builder.build_int_nsw_add(count, word.const_int(change.cast_unsigned(), true), "")?;
    let survives = builder.build_int_compare(SGT, changed, word.const_zero(), "")?;
    let is_alone = builder.build_int_compare(EQ, load(sharing_flag, "sharing")?, word.const_zero(), "")?;
    builder.build_conditional_branch(builder.build_and(survives, is_alone, "")?, fast, slow)?;

    builder.position_at_end(fast);
    set_alias_class(context, builder.build_store(object, changed)?, COUNTS)?;
    builder.build_unconditional_branch(done)?;

    builder.position_at_end(slow);
    let call = builder.build_call(preserving_registers(module, routine)?, &[object.into()], "")?;
    call.set_call_convention(PRESERVE_MOST);
    for name in ["cold", "nounwind"] {
        call.add_attribute(AttributeLoc::Function, attribute(context, name, 0));
    }
    if change > 0 {
        set_alias_class(context, slow.get_last_instruction().expect("it has the call"), COUNTS)?;
    }
    builder.build_unconditional_branch(done)?;

    builder.position_at_end(done);
    builder.build_return(None)?;
    Ok(function)
}

/// Wraps a routine, so that its rare calls make the common path spill nothing.
fn preserving_registers<'ctx>(module: &Module<'ctx>, routine: FunctionValue<'ctx>) -> Result<FunctionValue<'ctx>> {
    let context = module.get_context();
    let wrapper = module.add_function("preserving", routine.get_type(), Some(Linkage::Internal));
    wrapper.set_call_conventions(PRESERVE_MOST);
    for name in ["noinline", "nounwind"] {
        wrapper.add_attribute(AttributeLoc::Function, attribute(context, name, 0));
    }
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(wrapper, "entry"));
    builder.build_call(routine, &[wrapper.get_first_param().expect("the routine takes an object").into()], "")?;
    builder.build_return(None)?;
    Ok(wrapper)
}
