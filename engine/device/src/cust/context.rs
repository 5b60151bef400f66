//! Helpers for making a context current and for reporting the errors of driver calls.

use cust::context::{Context, CurrentContext};
use cust::error::CudaResult;
use cust::sys;

use crate::{Error, Result};

pub(super) fn check_cust<T>(call: &'static str, result: CudaResult<T>) -> Result<T> {
    result.map_err(|error| Error::Driver { call, message: format!("{error:?}") })
}

pub(super) fn check(call: &'static str, status: sys::CUresult) -> Result<()> {
    match status {
        sys::CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(Error::Driver { call, message: format!("{status:?}") }),
    }
}

/// Calls a raw driver binding and turns its status into a `Result` that names the call.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cust::context::check(stringify!($function), ::cust::sys::$function($($argument),*))
    };
}
pub(super) use driver;

/// Makes `context` current on this thread. Any thread may use any GPU, so call this before every operation and before
/// dropping any of `cust`'s types.
pub(super) fn bind(context: &Context) -> Result<()> {
    check_cust("CurrentContext::set_current", CurrentContext::set_current(context))
}

pub(super) fn synchronize(context: &Context) -> Result<()> {
    bind(context)?;
    check_cust("CurrentContext::synchronize", CurrentContext::synchronize())
}
