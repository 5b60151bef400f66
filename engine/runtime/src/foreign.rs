//! Calls C functions whose parameters and results are numbers and pointers.
//!
//! The System V convention passes integers and floats in separate registers, and lets a function ignore arguments
//! beyond its own. So one signature can stand for all of those functions.

use crate::binding::routines;
use crate::{Context, Result};

routines! {
    safe []
    unsafe [call_foreign(context, address, arguments)]
}

/// The arguments in the order of the prelude's `_foreign` module.
#[repr(C)]
struct Arguments {
    floats: [f64; 8],
    integers: [i64; 6],
    /// The integers for which there are no registers.
    stacked: Stacked,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Stacked([i64; 26]);

/// The two registers that may hold a result.
#[repr(C)]
struct Returned(i64, f64);

type Function =
    unsafe extern "C" fn(i64, i64, i64, i64, i64, i64, f64, f64, f64, f64, f64, f64, f64, f64, Stacked) -> Returned;

/// # Safety
/// `arguments` points to [`Arguments`], with which the function at `address` may be called.
unsafe fn call_foreign(_: &mut Context<'_>, address: i64, arguments: *mut u8) -> Result<(i64, f64)> {
    // SAFETY: guaranteed by the caller.
    let Returned(integer, float) = unsafe {
        let Arguments { floats: x, integers: n, stacked } = arguments.cast::<Arguments>().read();
        let function = std::mem::transmute::<i64, Function>(address);
        function(n[0], n[1], n[2], n[3], n[4], n[5], x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], stacked)
    };
    Ok((integer, float))
}
