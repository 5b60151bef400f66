//! The device that kernels run on.

mod context;
mod failure;
mod kernels;
mod launch;
mod memory;
mod mirrors;
mod queries;
mod streams;
mod words;

use std::rc::Rc;

use indexmap::IndexSet;
use jitpad_device::{Device, Profile};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Span};
use jitpad_runtime::Str;
use rustc_hash::FxHashMap;

pub use mirrors::Traffic;
pub use words::Words;

use crate::errands::Errands;
use crate::{Engine, Sink, errors};
use context::Context;
use failure::from_device;
use streams::Queue;

#[derive(Default)]
pub struct Devices {
    /// Each is opened once, since two openings would share no memory.
    opened: Vec<Opened>,
    selected: Option<usize>,
    /// What was selected before each `with cuda.gpus[n]:` that is running.
    outer: Vec<String>,
    pub skips_sanitizer: bool,
    /// While `:time` runs, each launch is waited for, so that its time is its own.
    pub is_timed: bool,
    /// One for each launch while `:profile` runs, with the loop or expression that it was made of.
    pub profiles: Option<Vec<(Profile, Option<Span>)>>,
    /// The selected device's streams that may have work.
    busy: Vec<Rc<Queue>>,
    pins: memory::Pins,
    mirrors: mirrors::Mirrors,
    /// The loop or array expression that is being offloaded.
    part: Option<Span>,
    /// The strings that devices know. One's number, counted from 1, is in its header there.
    texts: IndexSet<String>,
    /// What each line number of a kernel's PTX stands for, counted from 1.
    lines: IndexSet<Vec<Span>>,
    errands: Errands,
}

struct Opened {
    device: Device,
    default_stream: Rc<Queue>,
    context: Context,
    /// By the function, and whether the build is for the sanitizer.
    kernels: FxHashMap<(FunctionId, bool), Rc<kernels::Loaded>>,
}

const EMULATOR: &str = "emulator";

impl Devices {
    /// What a line number of a kernel's PTX stands for, innermost frame first.
    pub fn frames_of_line(&self, line: u32) -> &[Span] {
        self.lines.get_index((line as usize).wrapping_sub(1)).map_or(&[], Vec::as_slice)
    }

    pub fn free(&mut self, function: FunctionId) {
        for opened in self.opened.iter_mut() {
            opened.kernels.retain(|&(id, _), _| id != function);
        }
    }

    /// The bytes that have been copied since the last call, and the time that it took.
    pub fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.mirrors.traffic)
    }

    /// A string object for a device. Nothing is counted there, so its first word holds its number instead.
    fn image(&mut self, text: &str) -> Vec<u8> {
        let (index, _) = self.texts.insert_full(text.into());
        let mut image = Str::image(text);
        image[..8].copy_from_slice(&(index as u64 + 1).to_le_bytes());
        image
    }

    fn text(&self, number: u64) -> &str {
        self.texts.get_index((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }
}

impl Engine {
    /// Cards come first. Listing them starts the CUDA driver.
    pub fn device_names(&self) -> Vec<String> {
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

    pub fn select_device(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.devices.selected = Some(self.open(name)?);
        Ok(())
    }

    /// Gives the device's position among those opened.
    fn open(&mut self, name: &str) -> Result<usize, Diagnostic> {
        let (platform, ordinal) = name.split_once(':').unwrap_or((name, "0"));
        let found = self.registry.platform(platform).ok().zip(ordinal.parse::<usize>().ok());
        let Some((platform, ordinal)) = found.filter(|(platform, ordinal)| *ordinal < platform.device_count()) else {
            return Err(errors::usage(format!(
                "no device is named '{name}'; the devices are {}",
                self.device_names().join(", ")
            )));
        };
        let is_it = |opened: &Opened| [name, &format!("{name}:0")].contains(&opened.device.name());
        if let Some(known) = self.devices.opened.iter().position(is_it) {
            return Ok(known);
        }
        let device = platform.device(ordinal).map_err(from_device)?;
        let default_stream = Queue::new(device.default_stream().map_err(from_device)?);
        let context = Context::new(&device).map_err(from_device)?;
        self.devices.opened.push(Opened { device, default_stream, context, kernels: FxHashMap::default() });
        Ok(self.devices.opened.len() - 1)
    }

    fn opened(&mut self) -> Result<&mut Opened, Diagnostic> {
        if self.devices.selected.is_none() {
            let first = self.device_names().into_iter().next();
            self.select_device(&first.ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, "there is no device"))?)?;
        }
        Ok(&mut self.devices.opened[self.devices.selected.expect("one was just selected")])
    }

    /// The selected device: unless the user chose, the first card, or else the emulator.
    pub fn device(&mut self) -> Result<Device, Diagnostic> {
        self.opened().map(|opened| opened.device.clone())
    }

    /// Answers one of the prelude's `device.` requests with the leaves of its result.
    pub(crate) fn serve_device(
        &mut self,
        service: &str,
        operands: &Words,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        match service.split_once('.').unwrap_or_default() {
            ("memory", service) => self.serve_memory(service, operands),
            ("offload", service) => self.serve_offload(service, operands),
            ("stream", service) => self.serve_stream(service, operands),
            ("event", service) => self.serve_event(service, operands),
            ("query", service) => self.serve_query(service, operands, sink),
            _ => Err(no_service(service)),
        }
    }
}

fn no_service(name: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::InternalError, format!("a device has no service {name}"))
}

/// A new object around a Rust value, as the leaf that compiled code takes it over by.
fn handle(value: impl std::any::Any) -> Result<u64, Diagnostic> {
    Ok(jitpad_runtime::Owned::foreign(value)?.into_object().address() as u64)
}
