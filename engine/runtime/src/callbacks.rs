//! The three routines that lowering calls with conventions of their own, and whose signatures are therefore not
//! declared.

use jitpad_abi::Tick;
use jitpad_ir::Type;

use crate::Context;
use crate::binding::{Binding, Signature};
use crate::panics::contain;

pub(crate) fn routines() -> Vec<Binding> {
    let signature = || Signature { params: Vec::new(), result: Type::none(), raises: false };
    let bind = |name, address: *const ()| Binding { name, address: address as usize, signature };
    vec![bind("fault", fault as _), bind("request", request as _), bind("tick", tick as _)]
}

/// Raises a guard's error, or adds a frame to the error that a callee raised.
extern "C" fn fault(context: &mut Context<'_>) {
    context.raise_at_site();
}

/// Passes a `request` instruction to the host.
///
/// # Safety
/// As for [`Host::serve`](crate::Host::serve).
unsafe extern "C" fn request(context: &mut Context<'_>, result: *mut u8, request: i64, operands: *const u8) -> bool {
    context.host.exchange_state(context.state);
    // SAFETY: guaranteed by the caller.
    let served = contain(|| unsafe { context.host.serve(request as u32, operands, result) });
    context.host.exchange_state(context.state);
    served.map_err(|error| context.raise(error)).is_ok()
}

/// # Safety
/// `frame` holds a count and then the live values of this poll of this function.
unsafe extern "C" fn tick(context: *mut Context<'_>, function: i64, point: i64, frame: *mut u64) -> Tick {
    // SAFETY: guaranteed by the caller. The context is no longer borrowed when the continuation starts to use it.
    unsafe {
        *frame += 1;
        let asked = contain(|| Ok((*context).host.tick(function as u32, point as usize, *frame)));
        match asked.unwrap_or(None).map(|continuation| continuation(frame)) {
            None => Tick::Stay,
            Some(true) => Tick::Succeeded,
            Some(false) => Tick::Failed,
        }
    }
}
