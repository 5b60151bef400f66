//! Where the LLVM library is in memory.

use std::ffi::{c_int, c_void};
use std::ops::Range;

/// The addresses of LLVM's machine code.
pub(super) fn code() -> Range<usize> {
    unsafe extern "C" fn visit(object: *mut libc::dl_phdr_info, _: usize, found: *mut c_void) -> c_int {
        // SAFETY: the loader describes a loaded object, and `found` is the pointer that is passed below.
        let (object, found) = unsafe { (&*object, &mut *found.cast::<Range<usize>>()) };
        // SAFETY: the object has this many program headers.
        for segment in unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) } {
            let start = object.dlpi_addr.wrapping_add(segment.p_vaddr) as usize;
            let addresses = start..start + segment.p_memsz as usize;
            if segment.p_type == libc::PT_LOAD && addresses.contains(&found.start) {
                *found = addresses;
                return 1;
            }
        }
        0
    }
    let inside = inkwell::llvm_sys::core::LLVMContextCreate as *const () as usize;
    let mut found = inside..inside;
    // SAFETY: `found` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    // If the function's address is that of a stub beside our own code, LLVM's is unknown.
    if found.contains(&(code as *const () as usize)) { 0..0 } else { found }
}
