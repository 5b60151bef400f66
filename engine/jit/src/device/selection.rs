//! The devices that have been opened, and which of them is selected.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use jitpad_device::{Device, DeviceInfo, Platform, Stream};
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_targets::Registry;

use super::context::KernelContext;
use super::failure::from_device;
use super::hazards::StreamClock;
use crate::errors;

pub const EMULATOR: &str = "emulator";

pub struct DeviceSelection {
    registry: Rc<Registry>,
    /// Each device is opened only once, since two openings would share no memory.
    opened: Vec<OpenDevice>,
    selected: Option<usize>,
    /// The device that was selected before each `with cuda.gpus[n]:` block that is running.
    pub enclosing: Vec<Option<String>>,
}

pub struct OpenDevice {
    /// The device's position among the open ones.
    pub index: usize,
    pub device: Device,
    pub default_stream: Rc<Queue>,
    pub context: KernelContext,
}

/// A stream that is shared between the user's stream object and the scheduler.
pub struct Queue {
    pub stream: RefCell<Stream>,
    pub clock: StreamClock,
}

impl Queue {
    pub fn new(stream: Stream, clock: StreamClock) -> Rc<Queue> {
        Rc::new(Queue { stream: stream.into(), clock })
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

    /// Selects no device, so that the next use picks the first.
    pub fn deselect(&mut self) {
        self.selected = None;
    }

    fn find(&self, name: &str) -> Result<(Arc<dyn Platform>, usize), Diagnostic> {
        let (platform, ordinal) = name.split_once(':').unwrap_or((name, "0"));
        let platform = self.registry.platform(platform).ok();
        if let Some(failure) = platform.as_ref().and_then(|platform| platform.failure()) {
            return Err(broken_driver(failure));
        }
        let found = platform.zip(ordinal.parse::<usize>().ok());
        found.filter(|(platform, ordinal)| *ordinal < platform.device_count()).ok_or_else(|| {
            errors::usage(format!("no device is named '{name}'; the devices are {}", self.names().join(", ")))
        })
    }

    /// Opens a device unless it is open already. Returns its index.
    fn open(&mut self, name: &str) -> Result<usize, Diagnostic> {
        let (platform, ordinal) = self.find(name)?;
        let is_it = |opened: &OpenDevice| [name, &format!("{name}:0")].contains(&opened.device.name());
        if let Some(known) = self.opened.iter().position(is_it) {
            return Ok(known);
        }
        let device = platform.device(ordinal).map_err(from_device)?;
        let default_stream = Queue::new(device.default_stream().map_err(from_device)?, StreamClock::default());
        let context = KernelContext::new(&device).map_err(from_device)?;
        self.opened.push(OpenDevice { index: self.opened.len(), device, default_stream, context });
        Ok(self.opened.len() - 1)
    }

    /// The selected device. If there is none yet, selects the first card, or else the emulator.
    pub fn current(&mut self) -> Result<&mut OpenDevice, Diagnostic> {
        if self.selected.is_none() {
            self.select(&self.current_name()?)?;
        }
        Ok(&mut self.opened[self.selected.expect("one was just selected")])
    }

    /// The name of the device that [`DeviceSelection::current`] would return. No device is opened for it.
    pub fn current_name(&self) -> Result<String, Diagnostic> {
        if let Some(selected) = self.selected {
            return Ok(self.opened[selected].device.name().into());
        }
        // The user of a machine with a driver expects a GPU, and would take the emulator for a very slow one.
        let mut platforms = self.registry.platform_names().filter_map(|name| self.registry.platform(name).ok());
        let first = self.names().into_iter().next();
        match platforms.find_map(|platform| platform.failure()) {
            Some(failure) if first.as_ref().is_none_or(|name| name == EMULATOR) => Err(broken_driver(failure)),
            _ => first.ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, "there is no device")),
        }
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

    pub fn info(&self, name: &str) -> Result<DeviceInfo, Diagnostic> {
        let (platform, ordinal) = self.find(name)?;
        platform.describe(ordinal).map_err(from_device)
    }
}

fn broken_driver(failure: jitpad_device::Error) -> Diagnostic {
    from_device(failure).with_hint("the GPU's driver does not work; `:device emulator` runs kernels without it")
}
