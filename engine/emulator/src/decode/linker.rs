//! Assigns registers and addresses to what a program's functions share: constants, special registers, functions and
//! variables.

use rustc_hash::FxHashMap;

use super::error::{DecodeError, Result, undeclared};
use crate::lanes::Register;
use crate::memory::{FUNCTION_WINDOW, Heap, window_start};
use crate::program::{Program, RESERVED_REGISTERS, Special};
use crate::ptx::{self, Datum, Module, Space, Variable};

/// The state shared by all the functions of a program while it is decoded.
pub struct Linker<'a, 'h> {
    pub module: &'a Module<'a>,
    heap: &'h mut Heap,
    data: &'h mut Vec<u64>,
    pub program: Program,
    /// The functions reached so far, in the order of [`Program::functions`].
    pub functions: Vec<&'a ptx::Function<'a>>,
    /// The addresses of variables, keyed by identity because variables in different scopes may share a name.
    addresses: FxHashMap<*const Variable<'a>, u64>,
    pub uninitialized: Vec<(&'a Variable<'a>, u64)>,
    constants: FxHashMap<u64, Register>,
    specials: FxHashMap<Special, Register>,
    pub dynamic_shared_alignment: usize,
}

impl<'a, 'h> Linker<'a, 'h> {
    pub fn new(
        module: &'a Module<'a>,
        kernel: &'a ptx::Function<'a>,
        heap: &'h mut Heap,
        data: &'h mut Vec<u64>,
    ) -> Self {
        Self {
            module,
            heap,
            data,
            program: Program {
                register_count: RESERVED_REGISTERS,
                max_threads: kernel.max_threads,
                ..Program::default()
            },
            functions: vec![kernel],
            addresses: FxHashMap::default(),
            uninitialized: Vec::new(),
            constants: FxHashMap::default(),
            specials: FxHashMap::default(),
            dynamic_shared_alignment: 1,
        }
    }

    pub fn new_register(&mut self) -> Register {
        self.program.register_count += 1;
        Register(self.program.register_count - 1)
    }

    pub fn constant(&mut self, value: u64) -> Register {
        if !self.constants.contains_key(&value) {
            let register = self.new_register();
            self.constants.insert(value, register);
            self.program.constants.push((register, value));
        }
        self.constants[&value]
    }

    pub fn special(&mut self, special: Special) -> Register {
        if !self.specials.contains_key(&special) {
            let register = self.new_register();
            self.specials.insert(special, register);
            self.program.specials.push((register, special));
        }
        self.specials[&special]
    }

    pub fn function_address(&mut self, name: &str) -> Option<u64> {
        let function = self.module.functions.get(name).filter(|function| !function.is_kernel)?;
        let index = self.functions.iter().position(|&known| std::ptr::eq(known, function)).unwrap_or_else(|| {
            self.functions.push(function);
            self.functions.len() - 1
        });
        Some(window_start(FUNCTION_WINDOW) + index as u64)
    }

    /// Returns a register that holds the address, within its state space, of a variable that is not in a stack frame.
    pub fn variable_base(&mut self, variable: &'a Variable<'a>) -> Result<Register> {
        if variable.space == Space::Shared && variable.is_extern {
            self.dynamic_shared_alignment = self.dynamic_shared_alignment.max(variable.alignment as usize);
            return Ok(self.special(Special::DynamicSharedStart));
        }
        self.variable_address(variable).map(|address| self.constant(address))
    }

    fn variable_address(&mut self, variable: &'a Variable<'a>) -> Result<u64> {
        if let Some(&address) = self.addresses.get(&(variable as *const _)) {
            return Ok(address);
        }
        let name = variable.name;
        let address = match variable.space {
            _ if variable.is_extern => return Err(DecodeError::Other(format!("`{name}` is declared but not defined"))),
            Space::Shared => {
                let offset = self.program.static_shared_bytes.next_multiple_of(variable.alignment as usize);
                self.program.static_shared_bytes = offset + variable.size as usize;
                self.program.shared_variables.push((name.to_owned(), offset..self.program.static_shared_bytes));
                offset as u64
            }
            Space::Global | Space::Const => {
                let address = self.heap.allocate(variable.size as usize);
                let address = address.ok_or_else(|| DecodeError::Other(format!("out of memory for `{name}`")))?;
                self.data.push(address);
                if variable.space == Space::Const {
                    self.program.constant_bytes += variable.size as usize;
                }
                self.uninitialized.push((variable, address));
                address
            }
            Space::Local | Space::Param => return Err(DecodeError::Other(format!("`{name}` is outside any function"))),
        };
        self.addresses.insert(variable, address);
        Ok(address)
    }

    /// Writes a variable's initializer. Elements without an initial value are zero.
    pub fn initialize(&mut self, variable: &Variable<'a>, address: u64) -> Result<()> {
        let mut image = Vec::new();
        for datum in &variable.initializer {
            let bits = match *datum {
                Datum::Literal(literal) => literal.bits(variable.element),
                Datum::Address { symbol, offset, shift } => {
                    let address = match self.module.variables.get(symbol) {
                        Some(target) => self.variable_address(target)?,
                        None => self.function_address(symbol).ok_or_else(|| undeclared(symbol))?,
                    };
                    address.wrapping_add_signed(offset) >> shift
                }
            };
            image.extend_from_slice(&bits.to_le_bytes()[..variable.element.bytes() as usize]);
        }
        let (allocation, _) = self.heap.locate(address);
        allocation.region.write(0, variable.size as usize)[..image.len()].copy_from_slice(&image);
        allocation.is_constant = variable.space == Space::Const;
        Ok(())
    }
}
