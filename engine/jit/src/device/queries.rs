//! What `numba.cuda` tells a program about the devices, which it knows by their position in `:device`'s list.

use jitpad_device::DeviceInfo;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_output::{Output, Stream};
use jitpad_runtime::Str;

use super::failure::from_device;
use super::{Words, no_service};
use crate::{Engine, Sink};

impl Engine {
    pub(super) fn serve_query(
        &mut self,
        service: &str,
        operands: &Words,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let names = self.device_names();
        let named = |id: u64| {
            let message = format!("there is no device {}; the devices are {}", id as i64, names.join(", "));
            names.get(id as usize).ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, message))
        };
        Ok(match (service, &operands.leaves[..]) {
            ("count", _) => vec![names.len() as u64],
            ("current", _) => {
                let selected = self.device()?;
                vec![names.iter().position(|name| name == selected.name()).unwrap_or(0) as u64]
            }
            ("select", &[id]) => self.move_to(named(id)?)?,
            ("enter", &[id]) => {
                let before = self.device()?.name().into();
                self.move_to(named(id)?).inspect(|_| self.devices.outer.push(before))?
            }
            ("leave", _) => self.devices.outer.pop().map_or(Ok(Vec::new()), |before| self.move_to(&before))?,
            ("describe", &[id]) => {
                let DeviceInfo { description, compute_capability, multiprocessors, limits, .. } =
                    self.info(named(id)?)?;
                let block = limits.block;
                let grid = limits.grid;
                let counts =
                    [compute_capability.major, compute_capability.minor, multiprocessors, limits.threads_per_block];
                let counts = counts.into_iter().chain([block.x, block.y, block.z, grid.x, grid.y, grid.z]);
                let name = Str::constant(description.as_str().into()) as u64;
                [name, limits.shared_bytes_per_block as u64].into_iter().chain(counts.map(u64::from)).collect()
            }
            ("memory", _) => {
                let usage = self.device()?.memory_usage().map_err(from_device)?;
                vec![usage.free_bytes as u64, usage.total_bytes as u64]
            }
            ("detect", _) => {
                let mut text =
                    format!("Found {} CUDA device{}\n", names.len(), if names.len() == 1 { "" } else { "s" });
                for (id, name) in names.iter().enumerate() {
                    let DeviceInfo { description, compute_capability, .. } = self.info(name)?;
                    text += &format!("id {id}  {name}  {description}, compute capability {compute_capability}\n");
                }
                sink(Output::Text(Stream::Stdout, text));
                vec![(!names.is_empty()).into()]
            }
            _ => return Err(no_service(service)),
        })
    }

    fn move_to(&mut self, name: &str) -> Result<Vec<u64>, Diagnostic> {
        self.wait()?;
        self.devices.mirrors.leave_device()?;
        self.select_device(name).map(|()| Vec::new())
    }

    fn info(&mut self, name: &str) -> Result<DeviceInfo, Diagnostic> {
        self.open(name).map(|at| self.devices.opened[at].device.info().clone())
    }
}
