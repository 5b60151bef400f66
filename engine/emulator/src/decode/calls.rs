//! Calls to the module's own functions, and to those that the emulator supplies.

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::libdevice;
use super::memory::scalar_access;
use super::opcode::Opcode;
use crate::lanes::Register;
use crate::program::{Address, AddressSpace, Call, FRAME_POINTER, Op, Slot};
use crate::ptx::{Class, Declaration, Operand, Space, Type};

impl<'a> Decoder<'a, '_, '_> {
    /// Decodes `call (results), callee, (arguments), prototype`, of which only the callee is required.
    pub fn call(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.take("uni");
        let (results, rest) = match self.operands {
            [Operand::List(results), rest @ ..] => (self.parameter_slots(results)?, rest),
            rest => (Vec::new(), rest),
        };
        let (name, arguments) = match rest {
            [Operand::Name(name), Operand::List(arguments), ..] => (*name, self.parameter_slots(arguments)?),
            [Operand::Name(name), ..] => (*name, Vec::new()),
            _ => return Err(DecodeError::BadOperands),
        };
        let callee = if let Some((_, Declaration::Register)) = self.declaration(name) {
            self.register(name)?
        } else if let Some(address) = self.linker.function_address(name) {
            self.linker.constant(address)
        } else {
            return self.call_external(name, &arguments, &results);
        };
        self.emit(Op::Call(Box::new(Call { callee, arguments, results })));
        Ok(())
    }

    fn parameter_slots(&mut self, operands: &[Operand<'a>]) -> Result<Vec<Slot>> {
        let slot = |operand: &Operand<'a>| {
            let Operand::Name(name) = *operand else { return Err(DecodeError::BadOperands) };
            let variable = self.variable(name).filter(|variable| variable.space == Space::Param);
            variable.map(|variable| self.slot(variable)).ok_or(DecodeError::BadOperands)
        };
        operands.iter().map(slot).collect()
    }

    fn call_external(&mut self, name: &str, arguments: &[Slot], results: &[Slot]) -> Result<()> {
        let arguments = arguments.iter().map(|&slot| self.load_slot(slot)).collect::<Result<Vec<_>>>()?;
        let result = self.temporary();
        match (name, &arguments[..]) {
            ("vprintf", &[format, arguments]) => self.emit(Op::Print { result, format, arguments }),
            ("__assertfail", _) => self.terminate(Op::Trap("an assertion in the kernel failed")),
            _ => {
                let missing =
                    || DecodeError::Other(format!("`{name}` is not defined, and the emulator does not supply it"));
                let function = libdevice::find(name).ok_or_else(missing)?;
                if arguments.len() != function.arity + function.outputs.len() {
                    return Err(DecodeError::Other(format!("`{name}` is called with the wrong number of arguments")));
                }
                for (&(compute, ty), &base) in function.outputs.iter().zip(&arguments[function.arity..]) {
                    let output = self.intermediate(compute, &arguments);
                    self.emit(Op::Store(scalar_access(
                        Address { space: AddressSpace::Generic, base, offset: 0 },
                        output,
                        ty,
                    )));
                }
                self.compute(function.compute, result, &arguments);
            }
        }
        for &slot in results {
            let (address, ty) = scalar_slot(slot)?;
            self.emit(Op::Store(scalar_access(address, result, ty)));
        }
        Ok(())
    }

    fn load_slot(&mut self, slot: Slot) -> Result<Register> {
        let (address, ty) = scalar_slot(slot)?;
        let register = self.temporary();
        self.emit(Op::Load(scalar_access(address, register, ty)));
        Ok(register)
    }
}

fn scalar_slot(slot: Slot) -> Result<(Address, Type)> {
    let address = Address { space: AddressSpace::CallParameters, base: FRAME_POINTER, offset: slot.offset as i64 };
    match slot.size {
        1 | 2 | 4 | 8 => Ok((address, Type { class: Class::Unsigned, bits: slot.size as u32 * 8 })),
        _ => Err(DecodeError::BadOperands),
    }
}
