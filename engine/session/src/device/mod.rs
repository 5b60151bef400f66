//! The device that kernels run on, and its memory.

mod failure;
mod kernels;
mod launch;
mod transfer;
mod words;

use std::time::Instant;

use indexmap::IndexSet;
use jitpad_device::{Device, DeviceMemory, Profile, Stream};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Span};
use jitpad_runtime::Owned;
use rustc_hash::FxHashMap;

pub use words::Words;

use crate::{Engine, errors};
use failure::from_device;

#[derive(Default)]
pub struct Devices {
    /// Each is opened once, since two openings would share no memory.
    opened: Vec<Opened>,
    selected: Option<usize>,
    pub skips_sanitizer: bool,
    /// One for each launch, while `:profile` runs.
    pub profiles: Option<Vec<Profile>>,
    /// The strings that devices know. One's number, counted from 1, is in its header there.
    texts: IndexSet<String>,
    /// What each line number of a kernel's PTX stands for, counted from 1.
    lines: IndexSet<Vec<Span>>,
}

struct Opened {
    device: Device,
    stream: Stream,
    /// Where kernels print.
    log: DeviceMemory<u64>,
    /// By the function, and whether the build is for the sanitizer.
    kernels: FxHashMap<(FunctionId, bool), kernels::Loaded>,
}

const LOG_WORDS: usize = 1 << 17;
const EMULATOR: &str = "emulator";

impl Devices {
    /// What a line number of a kernel's PTX stands for, innermost frame first.
    pub fn frames_of_line(&self, line: u32) -> &[Span] {
        self.lines.get_index((line as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }

    pub fn free(&mut self, function: FunctionId) {
        self.opened.iter_mut().for_each(|opened| opened.kernels.retain(|&(id, _), _| id != function));
    }
}

impl Engine {
    /// Cards come first. Listing them starts the CUDA driver.
    pub(crate) fn device_names(&self) -> Vec<String> {
        let of_platform = |name: &str| {
            let count = self.registry.platform(name).map_or(0, |platform| platform.device_count());
            (0..count)
                .map(|ordinal| if name == EMULATOR { name.into() } else { format!("{name}:{ordinal}") })
                .collect::<Vec<_>>()
        };
        let mut names: Vec<String> = self.registry.platform_names().flat_map(of_platform).collect();
        names.sort_by_key(|name| name == EMULATOR);
        names
    }

    pub(crate) fn select_device(&mut self, name: &str) -> Result<(), Diagnostic> {
        let (platform, ordinal) = name.split_once(':').unwrap_or((name, "0"));
        let found = self.registry.platform(platform).ok().zip(ordinal.parse::<usize>().ok());
        let Some((platform, ordinal)) = found.filter(|(platform, ordinal)| *ordinal < platform.device_count()) else {
            return Err(errors::usage(format!(
                "no device is named '{name}'; the devices are {}",
                self.device_names().join(", ")
            )));
        };
        let is_it = |opened: &Opened| [name, &format!("{name}:0")].contains(&opened.device.name());
        if !self.devices.opened.iter().any(is_it) {
            let device = platform.device(ordinal).map_err(from_device)?;
            let (stream, log) =
                (device.create_stream().map_err(from_device)?, device.allocate(LOG_WORDS).map_err(from_device)?);
            self.devices.opened.push(Opened { device, stream, log, kernels: FxHashMap::default() });
        }
        self.devices.selected = self.devices.opened.iter().position(is_it).or(Some(self.devices.opened.len() - 1));
        Ok(())
    }

    fn opened(&mut self) -> Result<&mut Opened, Diagnostic> {
        if self.devices.selected.is_none() {
            let first = self.device_names().into_iter().next();
            self.select_device(&first.ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, "there is no device"))?)?;
        }
        Ok(&mut self.devices.opened[self.devices.selected.expect("one was just selected")])
    }

    /// The selected device: unless the user chose, the first card, or else the emulator.
    pub(crate) fn device(&mut self) -> Result<Device, Diagnostic> {
        self.opened().map(|opened| opened.device.clone())
    }

    /// The prelude's device arrays. A device array's owner is an object around its memory.
    pub(crate) fn serve_memory(&mut self, service: &str, operands: &Words) -> Result<Vec<u64>, Diagnostic> {
        if service == "allocate" {
            let memory = self.device()?.allocate::<u8>(operands.leaves[0] as usize).map_err(from_device)?;
            let address = memory.address();
            return Ok(vec![Owned::foreign(memory)?.into_object().address() as u64, address]);
        }
        let (owner, began) = (operands.object(0), Instant::now());
        let memory: &DeviceMemory = owner.foreign().expect("the prelude passes a device array's owner");
        let [_, on_device, on_host, length] = operands.leaves[..] else { unreachable!("a copy has four operands") };
        // SAFETY: the prelude passes the bytes of a host array that it keeps alive, and nothing else runs meanwhile.
        let host = unsafe {
            std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(on_host as usize), length as usize)
        };
        let offset = on_device.wrapping_sub(memory.address()) as usize;
        match service {
            _ if length == 0 => Ok(()),
            "upload" => memory.copy_from_host(offset, host),
            _ => memory.copy_to_host(offset, host),
        }
        .map_err(from_device)?;
        self.history.clock.copying += began.elapsed();
        Ok(Vec::new())
    }
}
