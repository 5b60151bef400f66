//! Starts a kernel, and waits for it if the host needs anything of it.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use jitpad_compiler::ErrorRecord;
use jitpad_device::{Arguments, DeviceMemory, LaunchOptions, LaunchShape};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Scalar, Symbol, Type, TypeKind};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Object, Str, format_scalar};

use super::Words;
use super::context::LOG_WORDS;
use super::failure::from_device;
use super::kernels::Loaded;
use super::memory::{check_home, memory_at};
use super::mirrors::{extent, hull};
use super::streams::Queue;
use crate::{Engine, Sink};

/// The threads of a block in the kernels that offloading makes.
const OFFLOAD_BLOCK: u64 = 128;

struct Launch {
    loaded: Rc<Loaded>,
    shape: LaunchShape,
    queue: Rc<Queue>,
    operands: Words,
    result: Type,
    /// The user wrote the kernel, and so knows its threads. Its host arrays are copied back at once.
    is_explicit: bool,
}

/// A host array among a launch's values.
struct HostArray {
    owner: Object,
    extent: Range<u64>,
    /// Which value, and which of its leaves, has the array's address.
    place: (usize, usize),
}

impl Engine {
    /// Runs a whole function in one thread.
    pub(crate) fn offload(
        &mut self,
        function: FunctionId,
        operands: Words,
        result: Type,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let loaded = self.load(function, sink)?;
        let queue = self.opened()?.default_stream.clone();
        self.devices.part = None;
        let launch = Launch { loaded, shape: LaunchShape::new(1, 1), queue, operands, result, is_explicit: false };
        let ran = self.run(launch, true, sink);
        let settled = self.devices.mirrors.settle().map_err(from_device);
        ran.and_then(|result| settled.map(|()| result))
    }

    /// Runs a part of an offloaded function, in at least as many threads as the first operand says.
    pub(crate) fn spread(&mut self, function: FunctionId, operands: Words, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let (threads, operands) = operands.split_first();
        let loaded = self.load(function, sink)?;
        let queue = self.opened()?.default_stream.clone();
        let blocks = u32::try_from(threads.leaves[0].div_ceil(OFFLOAD_BLOCK)).unwrap_or(u32::MAX);
        if blocks == 0 {
            return Ok(());
        }
        // An error is raised where the host would raise it, and the emulator's kernels can all be interrupted.
        let waits = loaded.can_fail || self.is_emulated()?;
        // Any other block is whole, since its warps may shuffle.
        let shape = LaunchShape::new(blocks, if threads.leaves[0] == 1 { 1 } else { OFFLOAD_BLOCK as u32 });
        self.run(Launch { loaded, shape, queue, operands, result: Type::none(), is_explicit: false }, waits, sink)
            .map(drop)
    }

    /// `kernel[blocks, threads, stream, shared_bytes](...)`.
    pub(crate) fn launch(&mut self, loaded: Rc<Loaded>, operands: Words, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let (configuration, operands) = operands.split_first();
        let size = |index: usize| {
            let size = configuration.leaves[index] as i64;
            u32::try_from(size).map_err(|_| {
                Diagnostic::new(ErrorKind::CudaError, format!("cannot launch a kernel with a size of {size}"))
            })
        };
        let shape = LaunchShape::new((size(0)?, size(1)?, size(2)?), (size(3)?, size(4)?, size(5)?))
            .with_shared_bytes(size(6)? as usize);
        let queue = self.queue_at(&configuration, 7)?;
        self.devices.part = None;
        let ran =
            self.run(Launch { loaded, shape, queue, operands, result: Type::none(), is_explicit: true }, false, sink);
        ran.map(drop).and(self.devices.mirrors.settle().map_err(from_device))
    }

    /// Whether the host waits for each launch and copy. An error then shows at the launch that caused it.
    pub(super) fn is_lockstep(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.devices.is_timed || self.devices.profiles.is_some() || self.is_sanitized()?)
    }

    fn run(&mut self, launch: Launch, must_wait: bool, sink: Sink<'_>) -> Result<Vec<u64>, Diagnostic> {
        let Launch { loaded, shape, queue, operands, result, is_explicit } = launch;
        let mut values = vec![operands];
        for &global in &loaded.globals {
            let slot = self.slots.of(global);
            // SAFETY: the cell in use holds a value of the slot's type, and no code assigns it while the kernel runs.
            values.push(unsafe { Words::read(slot.cell(slot.ty()), slot.ty()) });
        }
        let (arrays, strings) = self.gather(&mut values)?;
        let fills_context = values.len() > 1 || !result.is_singleton();
        let needs_host = fills_context || loaded.prints || !strings.is_empty() || is_explicit && !arrays.is_empty();
        let waits = must_wait || needs_host || self.is_lockstep()?;
        if waits {
            self.wait()?;
        }
        self.lend(&arrays, &mut values)?;
        let result_offset = if fills_context { self.fill_context(&loaded, &values[1..], result)? } else { 0 };

        let interrupt = self.interrupt.clone();
        let is_watched = waits && self.is_emulated()?;
        let watch = self.bars.watch_launch(loaded.kernel.readable_name(), shape.grid.volume()).filter(|_| is_watched);
        let options = LaunchOptions {
            sanitize: self.is_sanitized()?,
            profile: self.devices.profiles.is_some(),
            interrupt: Some(Arc::new(move || interrupt.load(Ordering::Relaxed))),
            finished_blocks: watch.as_ref().map(|watch| watch.finished.clone()),
            print: None,
        };
        let context = &mut self.opened()?.context;
        let began = Instant::now();
        context.is_in_doubt |= loaded.can_fail || loaded.prints;
        let arguments = pack([context.address(), context.address() + result_offset as u64], &values[0]);
        self.enqueue(&queue, |stream| stream.then_launch(&loaded.kernel, shape, &arguments, &options))?;
        // What was stored or printed before a failure is kept, as it is on the host.
        for HostArray { owner, extent, place: (value, leaf) } in arrays {
            if if value == 0 { loaded.writes.through_parameter(leaf) } else { loaded.writes.elsewhere } {
                self.devices.mirrors.note_written(owner, extent);
            }
        }
        if !waits {
            return Ok(Vec::new());
        }

        if let Some(watch) = watch {
            watch.follow(queue.0.borrow().record_event().map_err(from_device)?, sink);
        }
        let (record, ran) = self.drain();
        self.clock.note_kernel(&loaded.kernel, self.devices.part, shape, began.elapsed());
        self.print_log(&record, sink)?;
        self.check(&record, ran, is_explicit)?;
        let bytes = self.opened()?.context.read(result_offset, result.layout().size as usize).map_err(from_device)?;
        let leaves = Words::decode(&bytes, result).into_iter().zip(result.layout().scalars());
        let on_host = |(word, scalar)| {
            if scalar == Scalar::Ref && word != 0 { Str::constant(self.devices.text(word).into()) as u64 } else { word }
        };
        Ok(leaves.map(on_host).collect())
    }

    /// Finds the host arrays, and replaces the strings by copies on the device, which it returns too.
    fn gather(&mut self, values: &mut [Words]) -> Result<(Vec<HostArray>, Vec<DeviceMemory>), Diagnostic> {
        let device = self.device()?;
        let mut arrays = Vec::new();
        let mut strings = Vec::new();
        for (index, value) in values.iter_mut().enumerate() {
            for (ty, positions) in value.references() {
                match *ty.kind() {
                    TypeKind::Array(array) if array.on_device => {
                        check_home("array", memory_at(value, positions[0]).device(), &device)?;
                    }
                    TypeKind::Array(array) => {
                        let fields: Vec<u64> = positions.iter().map(|&at| value.leaves[at]).collect();
                        let place = (index, positions[1]);
                        let found = |extent| HostArray { owner: value.object(positions[0]), extent, place };
                        arrays.extend(extent(array, &fields).map(found));
                    }
                    TypeKind::Str => {
                        let image = self.devices.image(&value.string(positions[0]).to_str());
                        let copy = device.upload(&image).map_err(from_device)?;
                        value.leaves[positions[0]] = copy.address();
                        strings.push(copy);
                    }
                    _ => {
                        let message = format!("a {ty} cannot be copied to a device; use an array or a tuple");
                        return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
                    }
                }
            }
        }
        Ok((arrays, strings))
    }

    /// Makes the values refer to the device's copies of their arrays.
    fn lend(&mut self, arrays: &[HostArray], values: &mut [Words]) -> Result<(), Diagnostic> {
        let device = self.device()?;
        let mirrors = &mut self.devices.mirrors;
        for array in arrays {
            let siblings = arrays.iter().filter(|other| other.owner == array.owner);
            let whole = siblings.fold(array.extent.clone(), |whole, other| hull(&whole, &other.extent));
            mirrors.reserve(&device, array.owner, &whole).map_err(from_device)?;
        }
        for &HostArray { owner, ref extent, place: (value, leaf) } in arrays {
            let address = &mut values[value].leaves[leaf];
            *address = address.wrapping_add(mirrors.lend(owner, extent).map_err(from_device)?);
        }
        Ok(())
    }

    /// Stores the globals, and gives the offset of the room for the result.
    fn fill_context(&mut self, loaded: &Loaded, values: &[Words], result: Type) -> Result<usize, Diagnostic> {
        let mut image = vec![0; size_of::<ErrorRecord>()];
        for (&global, value) in loaded.globals.iter().zip(values) {
            let tag = Words { ty: Scalar::Ptr.into(), leaves: vec![value.ty.tag() as u64] };
            for (symbol, value) in [(Symbol::Global(global), &tag), (Symbol::Cell(global, value.ty), value)] {
                let offset = self.compiler.device().offset_of(symbol) as usize;
                image.resize(image.len().max(offset + value.ty.layout().size.next_multiple_of(8) as usize), 0);
                Words::encode(&value.leaves, &mut image[offset..], value.ty);
            }
        }
        let result_offset = image.len();
        image.resize(result_offset + result.layout().size as usize, 0);
        self.opened()?.context.fill(&image).map_err(from_device)?;
        Ok(result_offset)
    }

    /// Each entry of the log is a kind, as `_device.write` numbers them, and a value. The host formats them, so that
    /// a kernel prints just what the host would, and to the cell's output.
    fn print_log(&mut self, record: &ErrorRecord, sink: Sink<'_>) -> Result<(), Diagnostic> {
        if record.log_used == 0 {
            return Ok(());
        }
        let words = self.opened()?.context.printed(record).map_err(from_device)?;
        let entry = |&[kind, value]: &[u64; 2]| match Scalar::from_repr(kind as u8) {
            Some(scalar) => format_scalar(scalar, value),
            None => self.devices.text(value).into(),
        };
        sink(Output::Text(Stream::Stdout, words.as_chunks().0.iter().map(entry).collect()));
        if record.log_used as usize > LOG_WORDS {
            sink(Output::Text(
                Stream::Stderr,
                format!("\n[the kernel printed more than {} items; the rest is lost]\n", LOG_WORDS / 2),
            ));
        }
        Ok(())
    }
}

fn pack(addresses: [u64; 2], operands: &Words) -> Arguments {
    let mut arguments = Arguments::new();
    let sized =
        operands.leaves.iter().zip(operands.ty.layout().scalars()).map(|(&word, scalar)| (word, scalar.bytes()));
    for (word, bytes) in addresses.map(|address| (address, 8)).into_iter().chain(sized) {
        match bytes {
            1 => arguments.push(&(word as u8)),
            2 => arguments.push(&(word as u16)),
            4 => arguments.push(&(word as u32)),
            _ => arguments.push(&word),
        };
    }
    arguments
}
