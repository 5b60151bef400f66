//! Launches a kernel, and waits for it only if the host needs something from it.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use jitpad_abi::ErrorRecord;
use jitpad_compiler::Compiler;
use jitpad_device::{Arguments, DeviceMemory, LaunchOptions, LaunchShape};
use jitpad_ir::{Diagnostic, ErrorKind, Scalar, Symbol, Type, TypeKind};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Object, Str, TypedValue, decode_words, encode_words, format_scalar};

use super::context::LOG_WORDS;
use super::failure::{check_home, from_device};
use super::loaded::LoadedKernel;
use super::mirrors::{Mirrors, extent, hull};
use super::operands::{DeviceValue, memory_at, references};
use super::scheduler::Scheduler;
use super::selection::Queue;
use super::settings::ProfiledLaunch;
use super::tables::StringTable;
use super::watched::{ArrayOperand, Watched};
use crate::progress::Bars;
use crate::{Clock, Sink, Slots};

/// The number of threads per block in the kernels that offloading generates.
const OFFLOAD_BLOCK: u64 = 128;

/// What a launch may use.
pub struct Launcher<'a> {
    pub scheduler: &'a mut Scheduler,
    pub mirrors: &'a mut Mirrors,
    pub strings: &'a mut StringTable,
    pub compiler: &'a mut Compiler,
    pub slots: &'a Slots,
    pub clock: &'a mut Clock,
    pub bars: &'a mut Bars,
}

struct Launch<'v> {
    loaded: Rc<LoadedKernel>,
    shape: LaunchShape,
    queue: Rc<Queue>,
    operands: TypedValue<'v>,
    result: Type,
    /// Whether the user wrote the kernel. If so, errors name the thread, and host arrays are copied back at once.
    is_explicit: bool,
}

/// A host array among a launch's values.
struct HostArray<'v> {
    owner: Object<'v>,
    extent: Range<u64>,
    /// The index of the value, and of the leaf within it, that holds the array's address.
    place: (usize, usize),
}

/// What a launch's values refer to.
#[derive(Default)]
struct Referents<'v> {
    host_arrays: Vec<HostArray<'v>>,
    strings: Vec<DeviceMemory>,
    /// Every array, on either side.
    arrays: Vec<ArrayOperand>,
}

impl Launcher<'_> {
    /// Runs a whole function in one device thread. Returns the words of its result.
    pub fn offload(
        &mut self,
        loaded: Rc<LoadedKernel>,
        operands: TypedValue<'_>,
        result: Type,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let queue = self.scheduler.selection.current()?.default_stream.clone();
        self.scheduler.part = None;
        let launch = Launch { loaded, shape: LaunchShape::new(1, 1), queue, operands, result, is_explicit: false };
        let ran = self.run(launch, true, sink);
        let settled = self.mirrors.sync_to_host().map_err(from_device);
        ran.and_then(|result| settled.map(|()| result))
    }

    /// Runs a part of an offloaded function, in at least as many threads as the first operand says.
    pub fn launch_grid(
        &mut self,
        loaded: Rc<LoadedKernel>,
        operands: TypedValue<'_>,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let (threads, operands) = operands.split_first();

        let queue = self.scheduler.selection.current()?.default_stream.clone();
        let blocks = u32::try_from(threads.words()[0].div_ceil(OFFLOAD_BLOCK)).unwrap_or(u32::MAX);
        if blocks == 0 {
            return Ok(());
        }
        // Waiting raises an error where host code would have raised it, and keeps emulated kernels interruptible.
        let waits = loaded.needs.can_fail || self.scheduler.selection.is_emulated()?;
        // Blocks are full unless there is only one thread, because warps may shuffle values between lanes.
        let shape = LaunchShape::new(blocks, if threads.words()[0] == 1 { 1 } else { OFFLOAD_BLOCK as u32 });
        self.run(Launch { loaded, shape, queue, operands, result: Type::none(), is_explicit: false }, waits, sink)
            .map(drop)
    }

    /// Launches a kernel that the user wrote: `kernel[blocks, threads, stream, shared_bytes](...)`.
    pub fn launch(
        &mut self,
        loaded: Rc<LoadedKernel>,
        configuration: &TypedValue<'_>,
        operands: TypedValue<'_>,
        sink: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let size = |index: usize| {
            let size = configuration.words()[index] as i64;
            u32::try_from(size).map_err(|_| {
                Diagnostic::new(ErrorKind::CudaError, format!("cannot launch a kernel with a size of {size}"))
            })
        };
        let shape = LaunchShape::new((size(0)?, size(1)?, size(2)?), (size(3)?, size(4)?, size(5)?))
            .with_shared_bytes(size(6)? as usize);
        let queue = self.scheduler.queue_at(configuration, 7)?;
        self.scheduler.part = None;
        self.check_cannot_hang(&loaded, &shape)?;
        // All grid barriers share a counter, so such a kernel has the device to itself.
        let waits = loaded.needs.syncs_grid;
        if waits {
            self.scheduler.wait(self.compiler)?;
            self.scheduler.selection.current()?.context.clear_record().map_err(from_device)?;
        }
        let ran =
            self.run(Launch { loaded, shape, queue, operands, result: Type::none(), is_explicit: true }, waits, sink);
        ran.map(drop).and(self.mirrors.sync_to_host().map_err(from_device))
    }

    /// Refuses the launches that are known never to end on a GPU, which cannot be interrupted.
    fn check_cannot_hang(&mut self, loaded: &LoadedKernel, shape: &LaunchShape) -> Result<(), Diagnostic> {
        if let Some(trace) = loaded.needs.plain_spin.clone().filter(|_| !self.scheduler.settings.skips_sanitizer) {
            let message = "this loop waits for memory with a plain load, which a GPU does only once";
            let hint = "read it with cuda.atomic.add(array, index, 0)";
            return Err(Diagnostic::new(ErrorKind::CudaError, message).with_hint(hint).at(trace));
        }
        let threads = u32::try_from(shape.block.volume()).ok().filter(|&it| it > 0 && loaded.needs.syncs_grid);
        let Some(threads) = threads.filter(|&it| it <= loaded.kernel.info().max_threads_per_block) else {
            return Ok(());
        };
        let most = loaded.kernel.resident_blocks(threads, shape.dynamic_shared_bytes).map_err(from_device)?;
        if shape.grid.volume() <= most {
            return Ok(());
        }
        let message = format!(
            "cannot launch {}: its {} blocks wait for each other, but the device can run only {most} at once",
            loaded.kernel.readable_name(),
            shape.grid.volume()
        );
        Err(Diagnostic::new(ErrorKind::CudaError, message))
    }

    fn run(&mut self, launch: Launch<'_>, must_wait: bool, sink: Sink<'_>) -> Result<Vec<u64>, Diagnostic> {
        let Launch { loaded, shape, queue, operands, result, is_explicit } = launch;
        let mut on_host = vec![operands];
        for &global in &loaded.needs.globals {
            // SAFETY: no compiled code runs during a launch, so nothing assigns the global.
            on_host.push(unsafe { self.slots.of(global).peek() });
        }
        let mut values: Vec<_> =
            on_host.iter().map(|value| DeviceValue { ty: value.ty(), words: value.words().into() }).collect();
        let Referents { host_arrays: arrays, strings, arrays: all_arrays } = self.gather(&on_host, &mut values)?;
        for array in &arrays {
            self.scheduler.in_flight.complete_overlapping(&array.extent)?;
        }
        let copies_back = is_explicit && !arrays.is_empty();
        let fills_context = values.len() > 1 || !result.is_singleton();
        let needs_host = fills_context || loaded.needs.prints || !strings.is_empty() || copies_back;
        let waits = must_wait || needs_host || self.scheduler.is_lockstep()?;
        if waits {
            self.scheduler.wait(self.compiler)?;
        }
        self.upload(&arrays, &mut values)?;
        let result_offset = if fills_context { self.fill_context(&loaded, &values[1..], result)? } else { 0 };

        let interrupt = self.scheduler.interrupt().clone();
        let is_watched = waits && self.scheduler.selection.is_emulated()?;
        let watch = self.bars.watch_launch(loaded.kernel.readable_name(), shape.grid.volume()).filter(|_| is_watched);
        let sanitize = self.scheduler.is_sanitized()?;
        let watched = sanitize.then(|| Watched::new(&loaded, &values, all_arrays, is_explicit, &queue));
        self.scheduler.arrays = watched.as_ref().map(|it| it.arrays.clone()).unwrap_or_default();
        let options = LaunchOptions {
            sanitize,
            profile: self.scheduler.settings.profiles.is_some(),
            interrupt: Some(Arc::new(move || interrupt.load(Ordering::Relaxed))),
            finished_blocks: watch.as_ref().map(|watch| watch.finished.clone()),
            ..watched.as_ref().map(Watched::options).unwrap_or_default()
        };
        let context = &mut self.scheduler.selection.current()?.context;
        let began = Instant::now();
        context.may_be_dirty |= loaded.needs.can_fail || loaded.needs.prints;
        let arguments = pack([context.address(), context.address() + result_offset as u64], &values[0]);
        self.scheduler.enqueue(&queue, |stream| stream.then_launch(&loaded.kernel, shape, &arguments, &options))?;
        // The writes are noted before errors are checked, since what was stored before a failure is kept, as on the
        // host.
        for HostArray { owner, extent, place: (value, leaf) } in arrays {
            if loaded.may_write(value, leaf) {
                self.mirrors.note_written(owner, extent);
            }
        }
        if !waits {
            return Ok(Vec::new());
        }

        if let Some(watch) = watch {
            watch.follow(queue.stream.borrow().record_event().map_err(from_device)?, sink);
        }
        let (record, ran) = self.scheduler.drain();
        self.clock.note_kernel(&loaded.kernel, self.scheduler.part, shape, began.elapsed());
        for profile in queue.stream.borrow_mut().take_profiles() {
            let launch = ProfiledLaunch { profile, kernel: loaded.clone(), shape, part: self.scheduler.part };
            self.scheduler.settings.profiles.get_or_insert_default().push(launch);
        }
        self.print_log(&record, sink)?;
        self.scheduler.check(&record, ran, is_explicit, self.compiler)?;
        if let Some(watched) = watched {
            watched.check_streams(loaded.kernel.readable_name(), &queue, self.scheduler, self.compiler)?;
        }
        if copies_back {
            let end = self.scheduler.hazards.record(&queue.clock);
            self.scheduler.note_wait(&end)?;
        }
        let bytes = self
            .scheduler
            .selection
            .current()?
            .context
            .read(result_offset, result.layout().size as usize)
            .map_err(from_device)?;
        let leaves = decode_words(&bytes, result).into_iter().zip(result.layout().scalars());
        let for_host = |(word, scalar)| {
            if scalar == Scalar::Ref && word != 0 { Str::constant(self.strings.text(word).into()) as u64 } else { word }
        };
        Ok(leaves.map(for_host).collect())
    }

    /// Finds the arrays in the values, and replaces their strings by copies on the device.
    fn gather<'v>(
        &mut self,
        on_host: &[TypedValue<'v>],
        on_device: &mut [DeviceValue],
    ) -> Result<Referents<'v>, Diagnostic> {
        let device = self.scheduler.selection.device()?;
        let mut found = Referents::default();
        for (index, value) in on_host.iter().enumerate() {
            for (ty, positions) in references(value) {
                match *ty.kind() {
                    TypeKind::Array(array) if array.on_device => {
                        let memory = memory_at(value, positions[0]);
                        check_home("array", memory.device(), &device)?;
                        found.arrays.push(ArrayOperand { array, value: index, positions, memory: Some(memory) });
                    }
                    TypeKind::Array(array) => {
                        let fields: Vec<u64> = positions.iter().map(|&at| value.words()[at]).collect();
                        let place = (index, positions[1]);
                        let on_host = |extent| HostArray { owner: value.object_at(positions[0]), extent, place };
                        found.host_arrays.extend(extent(array, &fields).map(on_host));
                        found.arrays.push(ArrayOperand { array, value: index, positions, memory: None });
                    }
                    TypeKind::Str => {
                        let image = self.strings.image(&value.string_at(positions[0]).to_str());
                        let copy = device.upload(&image).map_err(from_device)?;
                        on_device[index].words[positions[0]] = copy.address();
                        found.strings.push(copy);
                    }
                    _ => {
                        let message = format!("a {ty} cannot be copied to a device; use an array or a tuple");
                        return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
                    }
                }
            }
        }
        Ok(found)
    }

    /// Copies host arrays to the device where needed, and points the values at those copies.
    fn upload(&mut self, arrays: &[HostArray<'_>], values: &mut [DeviceValue]) -> Result<(), Diagnostic> {
        let device = self.scheduler.selection.device()?;
        let mirrors = &mut *self.mirrors;
        for array in arrays {
            let siblings = arrays.iter().filter(|other| other.owner == array.owner);
            let whole = siblings.fold(array.extent.clone(), |whole, other| hull(&whole, &other.extent));
            mirrors.reserve(&device, array.owner, &whole).map_err(from_device)?;
        }
        for &HostArray { owner, ref extent, place: (value, leaf) } in arrays {
            let address = &mut values[value].words[leaf];
            *address = address.wrapping_add(mirrors.upload(owner, extent).map_err(from_device)?);
        }
        Ok(())
    }

    /// Writes the globals to the context block. Returns the offset of the space for the result.
    fn fill_context(
        &mut self,
        loaded: &LoadedKernel,
        values: &[DeviceValue],
        result: Type,
    ) -> Result<usize, Diagnostic> {
        let mut image = vec![0; size_of::<ErrorRecord>()];
        for (&global, value) in loaded.needs.globals.iter().zip(values) {
            let tag = DeviceValue { ty: Scalar::Ptr.into(), words: vec![value.ty.tag() as u64] };
            for (symbol, value) in [(Symbol::Global(global), &tag), (Symbol::Cell(global, value.ty), value)] {
                let offset = self.compiler.device.offset_of(symbol) as usize;
                image.resize(image.len().max(offset + value.ty.layout().size.next_multiple_of(8) as usize), 0);
                encode_words(&value.words, &mut image[offset..], value.ty);
            }
        }
        let result_offset = image.len();
        image.resize(result_offset + result.layout().size as usize, 0);
        self.scheduler.selection.current()?.context.fill(&image).map_err(from_device)?;
        Ok(result_offset)
    }

    /// Prints what a kernel has logged. Each entry is a kind, numbered as in `_device.write`, and a value. The host
    /// formats them, so that a kernel prints exactly what host code would, and to the cell's output.
    fn print_log(&mut self, record: &ErrorRecord, sink: Sink<'_>) -> Result<(), Diagnostic> {
        if record.log_used == 0 {
            return Ok(());
        }
        let words = self.scheduler.selection.current()?.context.printed(record).map_err(from_device)?;
        let entry = |&[kind, value]: &[u64; 2]| match Scalar::from_repr(kind as u8) {
            Some(scalar) => format_scalar(scalar, value),
            None => self.strings.text(value).into(),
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

fn pack(addresses: [u64; 2], operands: &DeviceValue) -> Arguments {
    let mut arguments = Arguments::new();
    let sized = operands.words.iter().zip(operands.ty.layout().scalars()).map(|(&word, scalar)| (word, scalar.bytes()));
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
