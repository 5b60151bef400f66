//! Calls, and what LLVM may assume about them.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValueEnum, CallSiteValue};
use jitpad_ir::{Callee, Flags, Region, Scalar, Value};

use super::{Signature, Translator, allow_fast_math, attribute};
use crate::Result;

/// Values of the `memory` attribute, which has two bits for each kind of location. The lower of the two allows reads.
const NO_MEMORY: u64 = 0;
const READS_ARGUMENT_MEMORY: u64 = 1;
const USES_INACCESSIBLE_MEMORY: u64 = 3 << 2;

impl<'ctx> Translator<'_, 'ctx> {
    pub(super) fn call(
        &mut self,
        value: Value,
        callee: Callee,
        args: &[BasicValueEnum<'ctx>],
        is_cold: bool,
    ) -> Result<Option<BasicValueEnum<'ctx>>> {
        let function = self.function;
        let inst = &self.function[value];
        let signature = Signature::new(function, &inst.args, function.ty(value));
        let ty = signature.llvm_type(self.context);
        let address = match callee {
            Callee::Routine(name) if is_cold => self.platform.routine(name, ty)?.as_global_value().as_pointer_value(),
            Callee::Routine(name) => self.platform.hot_routine(name, ty)?.as_global_value().as_pointer_value(),
            Callee::Function(id, name) => match self.declared.get(&id) {
                Some(declared) => declared.as_global_value().as_pointer_value(),
                None => {
                    let Some(slot) = self.platform.slot(id, name) else {
                        return self.fail(function.display_inst(value));
                    };
                    self.load(Region::Volatile, slot.into(), 0, Scalar::Ptr)?.into_pointer_value()
                }
            },
        };
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        let call = self.builder.build_indirect_call(ty, address, &args, "")?;
        match callee {
            // An intrinsic has its own attributes. They keep a barrier from being duplicated, but not from being
            // merged.
            Callee::Routine(name) if name.starts_with("llvm.") => {
                if self.platform.sanitizes() {
                    self.add_attribute(call, "nomerge", 0);
                }
            }
            _ => self.annotate_call(call, callee, &signature, inst.flags),
        }
        let result = call.try_as_basic_value().basic();
        result.filter(|_| inst.flags.fast).map(allow_fast_math).transpose()?;
        Ok(result)
    }

    /// Emits an empty convergent instruction, which LLVM may not duplicate under a new condition. LLVM then neither
    /// unswitches nor vectorises the enclosing loop, which saves most of the compile time of a loop full of checks.
    pub(super) fn inhibit_loop_passes(&self) -> Result<()> {
        let ty = self.context.void_type().fn_type(&[], false);
        let nothing = self.context.create_inline_asm(ty, String::new(), String::new(), true, false, None, false);
        let call = self.builder.build_indirect_call(ty, nothing, &[], "")?;
        for name in ["convergent", "nounwind", "willreturn"] {
            self.add_attribute(call, name, 0);
        }
        self.add_attribute(call, "memory", USES_INACCESSIBLE_MEMORY);
        Ok(())
    }

    fn annotate_call(&self, call: CallSiteValue<'ctx>, callee: Callee, signature: &Signature, flags: Flags) {
        for (place, extension) in signature.extensions(self.context) {
            call.add_attribute(place, extension);
        }
        self.add_attribute(call, "nounwind", 0);
        if flags.pure {
            self.add_attribute(call, "willreturn", 0);
            match callee {
                _ if !signature.params.iter().any(|param| param.is_address()) => {
                    self.add_attribute(call, "memory", NO_MEMORY)
                }
                // The routine reads the objects passed to it, so the call must not move past their release.
                Callee::Routine(_) => self.add_attribute(call, "memory", READS_ARGUMENT_MEMORY),
                Callee::Function(..) => {}
            }
        }
    }

    fn add_attribute(&self, call: CallSiteValue<'ctx>, name: &str, value: u64) {
        call.add_attribute(AttributeLoc::Function, attribute(self.context, name, value));
    }
}
