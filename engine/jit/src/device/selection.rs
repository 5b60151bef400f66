//! The devices that have been opened, and which of them is selected.

use std::cell::RefCell;
use std::rc::Rc;

use jitpad_device::{Device, DeviceInfo, Stream};
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_targets::Registry;

use super::context::KernelContext;
use super::failure::from_device;
use crate::errors;

pub const EMULATOR: &str = "emulator";

pub struct DeviceSelection {
    registry: Rc<Registry>,
    /// Each device is opened only once, since two openings would share no memory.
    opened: Vec<OpenDevice>,
    selected: Option<usize>,
    /// The device that was selected before each `with cuda.gpus[n]:` block that is running.
    pub enclosing: Vec<String>,
}

pub struct OpenDevice {
    /// The device's position among the open ones.
    pub index: usize,
    pub device: Device,
    pub default_stream: Rc<Queue>,
    pub context: KernelContext,
}

/// A stream that is shared between the user's stream object and the scheduler.
pub struct Queue(pub RefCell<Stream>);

impl Queue {
    pub fn new(stream: Stream) -> Rc<Queue> {
        Rc::new(Queue(stream.into()))
    }
}

impl DeviceSelection {
    pub fn new(registry: Rc<Registry>) -> DeviceSelection {
        DeviceSelection { registry, opened: Vec::new(), selected: None, enclosing: Vec::new() }
    }

    /// The names of all devices, cards first. Listing them starts the CUDA driver.
    pub fn names(&self) -> Vec<String> {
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

    pub fn select(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.selected = Some(self.open(name)?);
        Ok(())
    }

    /// Opens a device unless it is open already. Returns its index.
    fn open(&mut self, name: &str) -> Result<usize, Diagnostic> {
        let (platform, ordinal) = name.split_once(':').unwrap_or((name, "0"));
        let found = self.registry.platform(platform).ok().zip(ordinal.parse::<usize>().ok());
        let Some((platform, ordinal)) = found.filter(|(platform, ordinal)| *ordinal < platform.device_count()) else {
            return Err(errors::usage(format!(
                "no device is named '{name}'; the devices are {}",
                self.names().join(", ")
            )));
        };
        let is_it = |opened: &OpenDevice| [name, &format!("{name}:0")].contains(&opened.device.name());
        if let Some(known) = self.opened.iter().position(is_it) {
            return Ok(known);
        }
        let device = platform.device(ordinal).map_err(from_device)?;
        let default_stream = Queue::new(device.default_stream().map_err(from_device)?);
        let context = KernelContext::new(&device).map_err(from_device)?;
        self.opened.push(OpenDevice { index: self.opened.len(), device, default_stream, context });
        Ok(self.opened.len() - 1)
    }

    /// The selected device. If there is none yet, selects the first card, or else the emulator.
    pub fn current(&mut self) -> Result<&mut OpenDevice, Diagnostic> {
        if self.selected.is_none() {
            let first = self.names().into_iter().next();
            self.select(&first.ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, "there is no device"))?)?;
        }
        Ok(&mut self.opened[self.selected.expect("one was just selected")])
    }

    /// The selected device, without selecting one if there is none.
    pub fn if_selected(&mut self) -> Option<&mut OpenDevice> {
        self.selected.map(|selected| &mut self.opened[selected])
    }

    pub fn device(&mut self) -> Result<Device, Diagnostic> {
        self.current().map(|opened| opened.device.clone())
    }

    pub fn is_emulated(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.current()?.device.name() == EMULATOR)
    }

    pub fn info(&mut self, name: &str) -> Result<DeviceInfo, Diagnostic> {
        self.open(name).map(|at| self.opened[at].device.info().clone())
    }
}
