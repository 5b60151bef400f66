//! Serves `numba.cuda`'s questions about the devices. A program knows a device by its position in `:device`'s list.

use jitpad_compiler::Compiler;
use jitpad_device::DeviceInfo;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Str, TypedValue};

use super::failure::{from_device, no_service};
use super::mirrors::Mirrors;
use super::operands::memory_at;
use super::scheduler::Scheduler;
use crate::Sink;

pub fn serve(
    service: &str,
    operands: &TypedValue<'_>,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
    mirrors: &mut Mirrors,
    sink: Sink<'_>,
) -> Result<Vec<u64>, Diagnostic> {
    let names = scheduler.selection.names();
    let mut move_to = |name: Option<&str>, scheduler: &mut Scheduler| {
        scheduler.synchronize(compiler)?;
        mirrors.leave_device()?;
        match name {
            Some(name) => scheduler.selection.select(name)?,
            None => scheduler.selection.deselect(),
        }
        Ok::<_, Diagnostic>(Vec::new())
    };
    let named = |id: u64| {
        let message = format!("there is no device {}; the devices are {}", id as i64, names.join(", "));
        names.get(id as usize).ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, message))
    };
    Ok(match (service, operands.words()) {
        ("count", _) => vec![names.len() as u64],
        ("current", _) => {
            let selected = scheduler.selection.current_name()?;
            vec![names.iter().position(|name| *name == selected).unwrap_or(0) as u64]
        }
        ("home", _) => {
            let home = memory_at(operands, 0).device().clone();
            vec![names.iter().position(|name| name == home.name()).unwrap_or(0) as u64]
        }
        ("select", &[id]) => move_to(Some(named(id)?), scheduler)?,
        ("enter", &[id]) => {
            let before = scheduler.selection.if_selected().map(|opened| opened.device.name().to_owned());
            move_to(Some(named(id)?), scheduler).inspect(|_| scheduler.selection.enclosing.push(before))?
        }
        ("leave", _) => scheduler
            .selection
            .enclosing
            .pop()
            .map_or(Ok(Vec::new()), |before| move_to(before.as_deref(), scheduler))?,
        ("describe", &[id]) => {
            let DeviceInfo { description, compute_capability, multiprocessors, limits, .. } =
                scheduler.selection.info(named(id)?)?;
            let block = limits.block;
            let grid = limits.grid;
            let counts =
                [compute_capability.major, compute_capability.minor, multiprocessors, limits.threads_per_block];
            let counts = counts.into_iter().chain([block.x, block.y, block.z, grid.x, grid.y, grid.z]);
            let name = Str::constant(description.as_str().into()) as u64;
            [name, limits.shared_bytes_per_block as u64].into_iter().chain(counts.map(u64::from)).collect()
        }
        ("memory", _) => {
            let usage = scheduler.selection.device()?.memory_usage().map_err(from_device)?;
            vec![usage.free_bytes as u64, usage.total_bytes as u64]
        }
        ("detect", _) => {
            let mut text = format!("Found {} CUDA device{}\n", names.len(), if names.len() == 1 { "" } else { "s" });
            for (id, name) in names.iter().enumerate() {
                let DeviceInfo { description, compute_capability, .. } = scheduler.selection.info(name)?;
                text += &format!("id {id}  {name}  {description}, compute capability {compute_capability}\n");
            }
            sink(Output::Text(Stream::Stdout, text));
            vec![(!names.is_empty()).into()]
        }
        _ => return Err(no_service(service)),
    })
}
