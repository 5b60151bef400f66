//! Runs a kernel and waits for it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use bytemuck::Zeroable;
use jitpad_compiler::{ErrorRecord, Key, Place, Program};
use jitpad_device::{Arguments, LaunchOptions, LaunchShape};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, GlobalId, Scalar, Symbol, Type};
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Str, format_scalar};

use super::failure::from_device;
use super::transfer::Transfer;
use super::{LOG_WORDS, Words};
use crate::{Engine, Sink};

impl Engine {
    pub(crate) fn offload(
        &mut self,
        function: FunctionId,
        operands: Words,
        result: Type,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let began = Instant::now();
        let program = self.compiler.program(function)?;
        self.history.clock.compiling += began.elapsed();
        self.run_kernel(&program, LaunchShape::new(1, 1), operands, result, sink)
    }

    pub(crate) fn launch(&mut self, key: &Key, operands: Words, sink: Sink<'_>) -> Result<Vec<u64>, Diagnostic> {
        let (configuration, operands) = operands.split_first();
        let size = |index: usize| {
            let size = configuration[index] as i64;
            u32::try_from(size).map_err(|_| {
                Diagnostic::new(ErrorKind::CudaError, format!("cannot launch a kernel with a size of {size}"))
            })
        };
        let shape = LaunchShape::new((size(0)?, size(1)?, size(2)?), (size(3)?, size(4)?, size(5)?))
            .with_shared_bytes(size(6)? as usize);

        // A kernel follows the active target if that is a kind of `cuda`.
        let (active, mut key, began) = (self.active_target()?, key.clone(), Instant::now());
        if self.compiler.targets().lineage(active).any(|name| name == key.mode.target) {
            key.mode.target = active;
        }
        let program = self.compiler.compile_function(&key)?;
        self.history.clock.compiling += began.elapsed();
        let kernel = self.compiler.specialisation(program.0[0]);
        if let Some(result) =
            kernel.typed.as_ref().map(|typed| typed.result).filter(|&ty| ty != Type::none() && ty != Type::never())
        {
            let message = format!("{} returns {result}, but a kernel cannot return a value", kernel.name());
            return Err(Diagnostic::new(ErrorKind::TypeError, message).with_hint("store it in an array"));
        }
        self.run_kernel(&program, shape, operands, Type::none(), sink)
    }

    fn run_kernel(
        &mut self,
        program: &Program,
        shape: LaunchShape,
        operands: Words,
        result: Type,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let began = Instant::now();
        let (loaded, device) = (self.load(program)?, self.device()?);
        self.history.clock.compiling += began.elapsed();
        self.publish(program, sink);

        let began = Instant::now();
        let mut values = vec![operands];
        for &global in &loaded.globals {
            let slot = self.compiler.slot(global);
            // SAFETY: the cell in use holds a value of the slot's type, and no code assigns it while the kernel runs.
            values.push(unsafe { Words::read(slot.cell(slot.ty()), slot.ty()) });
        }
        let transfer = Transfer::upload(&mut self.devices, &device, &mut values)?;
        let mut bytes = self.context_bytes(&loaded.globals, &values[1..])?;
        let result_offset = bytes.len();
        bytes.resize(result_offset + result.layout().size as usize, 0);
        let context = device.upload(&bytes).map_err(from_device)?;
        let arguments = pack([context.address(), context.address() + result_offset as u64], &values[0]);
        self.history.clock.copying += began.elapsed();

        let (began, interrupt) = (Instant::now(), self.interrupt.clone());
        let interrupt: jitpad_device::InterruptCheck = Arc::new(move || interrupt.load(Ordering::Relaxed));
        let options = LaunchOptions {
            sanitize: self.is_sanitized()?,
            profile: self.devices.profiles.is_some(),
            interrupt: Some(interrupt),
            print: None,
        };
        let ran = self.opened()?.stream.then_launch(&loaded.kernel, shape, &arguments, &options).synchronize();
        self.history.clock.note_kernel(device.name(), began.elapsed());
        let profiles = self.opened()?.stream.take_profiles();
        if let Some(wanted) = &mut self.devices.profiles {
            wanted.extend(profiles);
        }

        // What was stored or printed before a failure is kept, as it is on the host.
        let began = Instant::now();
        context
            .copy_to_host(0, &mut bytes)
            .map_err(|error| from_device(ran.as_ref().err().cloned().unwrap_or(error)))?;
        if loaded.writes_arrays {
            transfer.download()?;
        }
        self.history.clock.copying += began.elapsed();
        let record: ErrorRecord = bytemuck::pod_read_unaligned(&bytes[..size_of::<ErrorRecord>()]);
        self.print_log(&record, sink)?;
        self.check(&record, ran, self.compiler.specialisation(program.0[0]).key.mode.place == Place::Kernel)?;

        let leaves = Words::decode(&bytes[result_offset..], result).into_iter().zip(result.layout().scalars());
        let on_host = |(word, scalar)| {
            if scalar == Scalar::Ref && word != 0 { Str::constant(self.devices.text(word).into()) as u64 } else { word }
        };
        Ok(leaves.map(on_host).collect())
    }

    /// A blank error record, and then the globals.
    fn context_bytes(&mut self, globals: &[GlobalId], values: &[Words]) -> Result<Vec<u8>, Diagnostic> {
        let record =
            ErrorRecord { log: self.opened()?.log.address(), log_capacity: LOG_WORDS as i64, ..ErrorRecord::zeroed() };
        let mut bytes = bytemuck::bytes_of(&record).to_vec();
        for (&global, value) in globals.iter().zip(values) {
            let tag = Words { ty: Scalar::Ptr.into(), leaves: vec![value.ty.tag() as u64] };
            for (symbol, value) in [(Symbol::Global(global), &tag), (Symbol::Cell(global, value.ty), value)] {
                let offset = self.compiler.device().offset_of(symbol) as usize;
                bytes.resize(bytes.len().max(offset + value.ty.layout().size.next_multiple_of(8) as usize), 0);
                Words::encode(&value.leaves, &mut bytes[offset..], value.ty);
            }
        }
        Ok(bytes)
    }

    /// Each entry of the log is a kind, as `_device.write` numbers them, and a value. The host formats them, so that
    /// a kernel prints just what the host would, and to the cell's output.
    fn print_log(&mut self, record: &ErrorRecord, sink: Sink<'_>) -> Result<(), Diagnostic> {
        let mut words = vec![0; (record.log_used as usize).min(LOG_WORDS)];
        if words.is_empty() {
            return Ok(());
        }
        self.opened()?.log.copy_to_host(0, &mut words).map_err(from_device)?;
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
