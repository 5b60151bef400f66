//! Decodes parsed PTX into a [`Program`] that holds the kernel, and only the functions and data that it reaches.

mod calls;
mod convert;
mod error;
mod float;
mod function;
mod half;
mod hoist;
mod integer;
mod layout;
mod libdevice;
mod linker;
mod memory;
mod opcode;
mod operands;
mod rounding;
mod sync;
mod types;

use self::function::Decoder;
pub use self::hoist::hoist_invariants;
use self::linker::Linker;
use crate::memory::Heap;
use crate::program::Program;
use crate::ptx::{self, Module, PtxError};

/// Decodes `kernel`. The addresses of the variables that it allocates are added to `data`, even on failure, and the
/// caller must free them.
pub fn decode<'a>(
    module: &'a Module<'a>,
    kernel: &'a ptx::Function<'a>,
    heap: &mut Heap,
    data: &mut Vec<u64>,
) -> Result<Program, PtxError> {
    let mut linker = Linker::new(module, kernel, heap, data);
    let mut bodies = Vec::new();
    while let Some(&function) = linker.functions.get(bodies.len()) {
        let (function, blocks) = Decoder::new(&mut linker, function).decode()?;
        linker.program.functions.push(function);
        bodies.push(blocks);
        while let Some((variable, address)) = linker.uninitialized.pop() {
            linker.initialize(variable, address).map_err(|error| error.at(variable.line, variable.name))?;
        }
    }

    let mut program = linker.program;
    // Lay out callees before callers. The lowest program counter runs first, so a warp then reconverges after a call.
    for (index, blocks) in bodies.into_iter().enumerate().rev() {
        program.functions[index].entry = layout::append(blocks, &mut program);
    }
    program.static_shared_bytes = program.static_shared_bytes.next_multiple_of(linker.dynamic_shared_alignment);
    Ok(program)
}
