//! Finds and links libdevice, NVIDIA's math library, which ships as bitcode.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{env, fs};

use inkwell::llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;
use inkwell::llvm_sys::core::LLVMIsDeclaration;
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use inkwell::values::{AsValueRef, FunctionValue};

use crate::{Error, Result};

pub(super) const PREFIX: &str = "__nv_";
const OVERRIDE: &str = "JITPAD_LIBDEVICE";

#[derive(Default)]
pub(super) struct Libdevice {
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
        let Some(file) = self.file.get_or_init(|| locate(|name| env::var_os(name).map(PathBuf::from))) else {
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

fn locate(variable: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    let variable = |name| variable(name).filter(|value| !value.as_os_str().is_empty());
    if let Some(file) = variable(OVERRIDE) {
        return Some(file).filter(|file| file.as_os_str() != "none");
    }
    let toolkits = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let pythons = environments.filter_map(|root| fs::read_dir(root.join("lib")).ok()).flatten().flatten();
    let wheels = pythons.map(|python| python.path().join("site-packages/nvidia/cuda_nvcc"));
    let roots = toolkits.into_iter().flatten().chain(wheels);
    roots.map(|root| root.join("nvvm/libdevice/libdevice.10.bc")).find(|file| file.is_file())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_override_comes_before_a_toolkit() {
        let toolkit = tempfile::tempdir().unwrap();
        let file = toolkit.path().join("nvvm/libdevice/libdevice.10.bc");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, []).unwrap();
        let found = ["", "none", "other.bc"].map(|chosen| {
            locate(|name| match name {
                OVERRIDE => Some(chosen.into()),
                "CUDA_PATH" => Some(toolkit.path().into()),
                _ => None,
            })
        });
        assert_eq!(found, [Some(file), None, Some("other.bc".into())]);
    }
}
