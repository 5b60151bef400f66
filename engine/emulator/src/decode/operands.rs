//! Resolves names and literals to registers and addresses.

use std::iter;
use std::sync::LazyLock;
use std::time::Instant;

use super::error::{DecodeError, Result, undeclared};
use super::function::Decoder;
use crate::lanes::{Compute, Register, lanewise};
use crate::program::{Address, AddressSpace, FRAME_POINTER, SINK, Special};
use crate::ptx::{Declaration, Operand, Scope, Space, Type, Variable};

impl<'a> Decoder<'a, '_, '_> {
    pub fn operands<const N: usize>(&self) -> Result<&'a [Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| DecodeError::BadOperands)
    }

    /// Decodes the usual shape of instruction: a result, then one source of each of `types`.
    pub fn result_and_sources(&mut self, types: &[Type]) -> Result<(Register, Vec<Register>)> {
        match self.operands {
            [result, sources @ ..] if sources.len() == types.len() => {
                let sources =
                    iter::zip(sources, types).map(|(source, &ty)| self.source(source, ty)).collect::<Result<_>>()?;
                Ok((self.result(result)?, sources))
            }
            _ => Err(DecodeError::BadOperands),
        }
    }

    /// Decodes an instruction with one result and sources of `types`, as a single [`Compute`].
    pub fn simple(&mut self, types: &[Type], compute: Compute) -> Result<()> {
        let (result, sources) = self.result_and_sources(types)?;
        self.compute(compute, result, &sources);
        Ok(())
    }

    pub fn result(&mut self, operand: &Operand<'a>) -> Result<Register> {
        match *operand {
            Operand::Name("_") => Ok(SINK),
            Operand::Name(name) => self.register(name),
            _ => Err(DecodeError::BadOperands),
        }
    }

    /// Decodes `a|b`, or just `a`.
    pub fn result_pair(&mut self, operand: &Operand<'a>) -> Result<(Register, Register)> {
        match *operand {
            Operand::Pair(first, second) => {
                Ok((self.result(&Operand::Name(first))?, self.result(&Operand::Name(second))?))
            }
            _ => Ok((self.result(operand)?, SINK)),
        }
    }

    pub fn source(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Register> {
        match *operand {
            Operand::Literal(literal) => Ok(self.linker.constant(literal.bits(ty))),
            Operand::Name(name) => self.value(name, 0),
            Operand::Offset(name, offset) => self.value(name, offset),
            Operand::Not(name) => {
                self.register(name).map(|register| self.intermediate(lanewise!(|a: bool| !a), &[register]))
            }
            _ => Err(DecodeError::BadOperands),
        }
    }

    /// Decodes `[base+offset]` for an instruction that names `space`.
    pub fn address(&mut self, operand: &Operand<'a>, space: Option<Space>) -> Result<Address> {
        let Operand::Memory { base, offset } = *operand else { return Err(DecodeError::BadOperands) };
        if let Some(variable) = base.and_then(|name| self.variable(name)) {
            if space.is_some_and(|space| space != variable.space) {
                return Err(DecodeError::Other(format!("`{}` is in another state space", variable.name)));
            }
            let address = self.variable_address(variable)?;
            return Ok(Address { offset: address.offset.wrapping_add(offset), ..address });
        }
        let base = match base {
            Some(name) => self.register(name)?,
            None => self.linker.constant(0),
        };
        Ok(Address { space: self.address_space(space), base, offset })
    }

    pub fn address_space(&self, space: Option<Space>) -> AddressSpace {
        match space {
            None => AddressSpace::Generic,
            Some(Space::Global | Space::Const) => AddressSpace::Global,
            Some(Space::Shared) => AddressSpace::Shared,
            Some(Space::Local) => AddressSpace::Local,
            Some(Space::Param) if self.source.is_kernel => AddressSpace::KernelParameters,
            Some(Space::Param) => AddressSpace::CallParameters,
        }
    }

    pub fn register(&mut self, name: &'a str) -> Result<Register> {
        let Some((scope, Declaration::Register)) = self.declaration(name) else { return Err(undeclared(name)) };
        Ok(*self.registers.entry((scope, name)).or_insert_with(|| {
            let register = self.linker.new_register();
            self.function.registers.push(register);
            register
        }))
    }

    /// The innermost declaration of `name` in the function's body, with its scope.
    pub fn declaration(&self, name: &str) -> Option<(usize, &'a Declaration<'a>)> {
        let scopes = &self.source.scopes;
        iter::successors(Some(self.scope), |&scope| scopes[scope].parent).find_map(|index| {
            let scope = &scopes[index];
            let declaration = if is_in_family(scope, name) { &Declaration::Register } else { scope.names.get(name)? };
            Some((index, declaration))
        })
    }

    pub fn variable(&self, name: &str) -> Option<&'a Variable<'a>> {
        match self.declaration(name) {
            Some((_, Declaration::Variable(variable))) => Some(variable),
            Some(_) => None,
            None => {
                let mut signature = self.source.parameters.iter().chain(&self.source.results);
                signature.find(|variable| variable.name == name).or_else(|| self.linker.module.variables.get(name))
            }
        }
    }

    fn variable_address(&mut self, variable: &'a Variable<'a>) -> Result<Address> {
        let is_kernel_parameter =
            self.source.is_kernel && self.source.parameters.as_ptr_range().contains(&(variable as *const _));
        let (space, base) = match variable.space {
            _ if is_kernel_parameter => (AddressSpace::KernelParameters, self.linker.constant(0)),
            Space::Param => (AddressSpace::CallParameters, FRAME_POINTER),
            Space::Local => (AddressSpace::Local, FRAME_POINTER),
            space => {
                let base = self.linker.variable_base(variable)?;
                return Ok(Address { space: self.address_space(Some(space)), base, offset: 0 });
            }
        };
        Ok(Address { space, base, offset: self.slot(variable).offset as i64 })
    }

    /// Returns a register with the value of `name` plus `offset`. The value of a variable or a function is its address.
    fn value(&mut self, name: &'a str, mut offset: i64) -> Result<Register> {
        let base = if let Some(variable) = self.variable(name) {
            let address = self.variable_address(variable)?;
            offset = offset.wrapping_add(address.offset);
            address.base
        } else if self.declaration(name).is_some() {
            self.register(name)?
        } else if let Some(address) = self.linker.function_address(name) {
            self.linker.constant(address)
        } else if let "%clock" | "%clock64" | "%globaltimer" = name {
            let compute: Compute = |registers, operands, lanes| registers.fill(operands.result, lanes, nanoseconds());
            self.intermediate(compute, &[])
        } else {
            self.linker.special(special(name).ok_or_else(|| undeclared(name))?)
        };
        if offset == 0 {
            return Ok(base);
        }
        let offset = self.linker.constant(offset as u64);
        Ok(self.intermediate(lanewise!(|a: u64, b: u64| a.wrapping_add(b)), &[base, offset]))
    }
}

fn is_in_family(scope: &Scope<'_>, name: &str) -> bool {
    let family = name.trim_end_matches(|character: char| character.is_ascii_digit());
    scope.register_families.get(family).is_some_and(|&count| name[family.len()..].parse().is_ok_and(|n: u64| n < count))
}

fn special(name: &str) -> Option<Special> {
    if let Some((vector, axis)) = name.split_once('.') {
        let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
        return Some(match vector {
            "%tid" => Special::ThreadIndex(axis),
            "%ntid" => Special::BlockSize(axis),
            "%ctaid" => Special::BlockIndex(axis),
            "%nctaid" => Special::GridSize(axis),
            _ => return None,
        });
    }
    Some(match name {
        "%laneid" => Special::Lane,
        "%warpid" => Special::Warp,
        "%lanemask_eq" => Special::LaneMask { below: false, own: true, above: false },
        "%lanemask_lt" => Special::LaneMask { below: true, own: false, above: false },
        "%lanemask_le" => Special::LaneMask { below: true, own: true, above: false },
        "%lanemask_gt" => Special::LaneMask { below: false, own: false, above: true },
        "%lanemask_ge" => Special::LaneMask { below: false, own: true, above: true },
        "%dynamic_smem_size" => Special::DynamicSharedBytes,
        "%total_smem_size" => Special::TotalSharedBytes,
        _ => return None,
    })
}

/// The value of `%clock`. The emulator counts no cycles, so this is host time at 1 GHz.
fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}
