//! Passes the states of `random` and `np.random` to native code and back.

use jitpad_runtime::{State, TwisterState};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::bridge;
use crate::site::Variant;

fn get(py: Python<'_>, getter: &str) -> PyResult<TwisterState> {
    let answer = bridge::ask(py, getter, ())?;
    let (bytes, position, spare_normal): (&[u8], _, _) = answer.extract()?;
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let words = words.try_into().map_err(|_| PyValueError::new_err("this is not the state of a Mersenne Twister"))?;
    Ok(TwisterState { words, position, spare_normal })
}

fn set(py: Python<'_>, setter: &str, state: Option<TwisterState>) -> PyResult<()> {
    let Some(TwisterState { words, position, spare_normal }) = state else { return Ok(()) };
    bridge::ask(py, setter, (words.map(u32::to_ne_bytes).as_flattened(), position, spare_normal)).map(drop)
}

pub fn load(py: Python<'_>, variant: &Variant, state: &mut State) -> PyResult<()> {
    if variant.draws_random {
        state.set_random_module(&get(py, "random_state")?);
    }
    if variant.draws_numpy_random {
        state.set_numpy_random(&get(py, "numpy_random_state")?);
    }
    Ok(())
}

pub fn store(py: Python<'_>, variant: &Variant, state: &State) -> PyResult<()> {
    if variant.draws_random {
        set(py, "set_random_state", state.random_module())?;
    }
    if variant.draws_numpy_random {
        set(py, "set_numpy_random_state", state.numpy_random())?;
    }
    Ok(())
}
