//! Finds and links libdevice, NVIDIA's math library, which ships as bitcode.

use std::fs;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::OnceLock;

use inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use inkwell::llvm_sys::core::LLVMIsDeclaration;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use inkwell::values::{AsValueRef, FunctionValue};

use super::toolkit::{locate, path_variable};
use crate::{Error, Result};

pub(super) const PREFIX: &str = "__nv_";
const OVERRIDE: &str = "JITPAD_LIBDEVICE";

#[derive(Default)]
pub(super) struct Libdevice {
    /// Set when a file is found or chosen. Until then each kernel looks again, since the user may have installed one.
    file: OnceLock<Option<PathBuf>>,
    bitcode: OnceLock<std::io::Result<Vec<u8>>>,
}

impl Libdevice {
    pub fn at(file: Option<PathBuf>) -> Libdevice {
        Libdevice { file: file.into(), bitcode: OnceLock::new() }
    }

    /// Returns the bitcode to link, or `None` if the module calls no libdevice function or the device can supply them.
    pub fn needed_by(&self, module: &Module<'_>, device_provides_math: bool) -> Result<Option<&[u8]>> {
        let Some(wanted) = first_missing(module) else { return Ok(None) };
        let found = || {
            locate(OVERRIDE, "nvvm/libdevice/libdevice.10.bc", path_variable)
                .map(|file| self.file.get_or_init(|| Some(file)))
        };
        let Some(Some(file)) = self.file.get().or_else(found) else {
            let advice = format!(
                "this kernel calls {wanted}, which is in NVIDIA's libdevice. Run `pip install nvidia-cuda-nvcc-cu12` in \
                 the active environment, set CUDA_HOME to a CUDA toolkit, or set {OVERRIDE} to a libdevice.10.bc"
            );
            return if device_provides_math { Ok(None) } else { Err(Error::Unavailable(advice)) };
        };
        let bitcode = self.bitcode.get_or_init(|| fs::read(file)).as_deref();
        bitcode.map(Some).map_err(|error| Error::Unavailable(format!("cannot read {}: {error}", file.display())))
    }
}

/// Links the libdevice functions that the module calls, directly or indirectly. The others are never parsed.
pub(super) fn link(module: &Module<'_>, bitcode: &[u8]) -> Result<()> {
    let buffer = ManuallyDrop::new(MemoryBuffer::create_from_memory_range(bitcode, "libdevice"));
    let mut raw = std::ptr::null_mut();
    // SAFETY: LLVM takes ownership of the buffer, and the module that reads from it is destroyed before this function
    // returns.
    let library = unsafe {
        if LLVMGetBitcodeModuleInContext2(module.get_context().raw(), buffer.as_mut_ptr(), &mut raw) != 0 {
            return Err(Error::Unavailable(format!("the libdevice file is not LLVM bitcode; check {OVERRIDE}")));
        }
        Module::new(raw)
    };
    library.set_triple(&module.get_triple());
    library.set_data_layout(&module.get_data_layout());
    // With this linkage, the linker takes a function only if it is used.
    for function in library.get_functions().filter(is_defined) {
        function.set_linkage(Linkage::LinkOnceODR);
    }
    // SAFETY: Both modules are in one context, and the linker destroys the second.
    if unsafe { LLVMLinkModules2(module.as_mut_ptr(), ManuallyDrop::new(library).as_mut_ptr()) } != 0 {
        return Err(Error::llvm("libdevice did not link"));
    }
    let linked = module.get_functions().filter(|function| function.get_linkage() == Linkage::LinkOnceODR);
    for function in linked {
        function.set_linkage(Linkage::Internal);
    }
    match first_missing(module) {
        Some(name) => Err(Error::Internal(format!("libdevice has no {name}"))),
        None => Ok(module.verify()?),
    }
}

fn first_missing(module: &Module<'_>) -> Option<String> {
    let declared = module.get_functions().filter(|function| !is_defined(function));
    declared.map(|function| function.get_name().to_string_lossy().into_owned()).find(|name| name.starts_with(PREFIX))
}

/// Whether a function has a body. Unlike counting blocks, this works for a lazily loaded body.
fn is_defined(function: &FunctionValue<'_>) -> bool {
    // SAFETY: A function is a global value.
    unsafe { LLVMIsDeclaration(function.as_value_ref()) == 0 }
}
