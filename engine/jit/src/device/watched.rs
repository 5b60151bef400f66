//! What the sanitizer has to be told about a launch's arrays, and what it says about them afterwards.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use jitpad_compiler::Compiler;
use jitpad_device::{DeviceMemory, LaunchOptions, Touch, TouchSink};
use jitpad_ir::{ArrayType, Diagnostic};

use super::elements::{ArrayLayout, NamedArrays};
use super::failure::explain_hazard;
use super::loaded::LoadedKernel;
use super::operands::DeviceValue;
use super::scheduler::Scheduler;
use super::selection::Queue;

/// An array among a launch's values. The first value holds the kernel and its arguments, and the rest are globals.
pub struct ArrayOperand {
    pub array: ArrayType,
    pub value: usize,
    /// The positions of its leaves in the value.
    pub positions: Vec<usize>,
    /// The allocation of a device array, or `None` for a host array.
    pub memory: Option<DeviceMemory>,
}

pub struct Watched {
    pub arrays: NamedArrays,
    memory: Vec<DeviceMemory>,
    race_free: Vec<Range<u64>>,
    /// Receives what the kernel accessed, unless it is on the default stream, which overlaps no other.
    touches: Option<Arc<OnceLock<Vec<Touch>>>>,
}

impl Watched {
    pub fn new(
        loaded: &LoadedKernel,
        values: &[DeviceValue],
        operands: Vec<ArrayOperand>,
        has_names: bool,
        queue: &Queue,
    ) -> Watched {
        let named = |operand: &ArrayOperand| {
            let fields: Vec<u64> = operand.positions.iter().map(|&at| values[operand.value].words[at]).collect();
            (name_of(operand, loaded, &values[0]), ArrayLayout::of(operand.array, &fields))
        };
        let arrays = NamedArrays(operands.iter().filter(|_| has_names).map(named).collect());
        let touches = (!queue.clock.is_default()).then(Arc::default);
        let addresses = |operand: &ArrayOperand| operand.memory.as_ref().map(DeviceMemory::addresses);
        // Reads do not race with each other, and neither do atomics.
        let cannot_race = |bytes: &Range<u64>| {
            let views = || operands.iter().filter(|it| addresses(it).as_ref() == Some(bytes));
            views().all(|it| !loaded.may_write(it.value, it.positions[1]))
                || views().all(|it| it.value == 0 && loaded.needs.writes.only_updates(it.positions[1]))
        };
        let race_free =
            operands.iter().filter(|_| touches.is_none()).filter_map(addresses).filter(cannot_race).collect();
        Watched { arrays, race_free, touches, memory: operands.into_iter().filter_map(|it| it.memory).collect() }
    }

    pub fn options(&self) -> LaunchOptions {
        let sink = |slot: Arc<OnceLock<_>>| -> TouchSink { Arc::new(move |touches| _ = slot.set(touches)) };
        LaunchOptions {
            race_free: self.race_free.clone(),
            touches: self.touches.clone().map(sink),
            ..LaunchOptions::default()
        }
    }

    /// Checks the finished launch against the work of other streams.
    pub fn check_streams(
        self,
        name: &str,
        queue: &Queue,
        scheduler: &mut Scheduler,
        compiler: &Compiler,
    ) -> Result<(), Diagnostic> {
        let touches = self.touches.and_then(|slot| slot.get().cloned()).unwrap_or_default();
        scheduler.hazards.add(&queue.clock, name, touches, self.memory).map(drop).map_err(|hazard| {
            let element = self.arrays.element_at(hazard.address);
            explain_hazard(*hazard, element, &scheduler.lines, &compiler.sources)
        })
    }
}

/// The name of the parameter or the global that is the array, or that holds it.
fn name_of(operand: &ArrayOperand, loaded: &LoadedKernel, operands: &DeviceValue) -> String {
    if operand.value > 0 {
        return loaded.needs.globals[operand.value - 1].name.to_string();
    }
    let types = operands.ty.fields().expect("operands are a tuple");
    let mut end = 0;
    let holder = types.iter().position(|ty| {
        end += ty.layout().leaves.len();
        operand.positions[0] < end
    });
    match holder.and_then(|at| Some((loaded.parameters.get(at.checked_sub(1)?)?, types[at]))) {
        Some((name, ty)) if ty.array().is_some() => name.to_string(),
        Some((name, _)) => format!("(an array in {name})"),
        None => "(a captured array)".into(),
    }
}
