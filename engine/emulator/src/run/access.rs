//! Loads, stores and atomics, with their checks.

use jitpad_device::{Finding, FindingKind};

use super::interpreter::Interpreter;
use super::launch::Outcome;
use crate::lanes::{Lanes, WARP_SIZE};
use crate::memory::{
    FIRST_GLOBAL_WINDOW, LOCAL_WINDOW, PARAMETER_WINDOW, Region, SHARED_WINDOW, View, split, window_start,
};
use crate::program::{Address, AddressSpace, Atomic, AtomicKind, MemoryAccess, Pc};
use crate::races::{Conflict, RaceChecker, Shadow, ShadowCell, ShadowCells, StampKind};

/// The memory behind a window.
#[derive(Clone, Copy)]
struct Target<'a> {
    region: &'a Region,
    /// Present if races are possible here and the sanitizer is on.
    shadow: Option<&'a Shadow>,
}

/// A [`Target`] with its view and shadow cells looked up once for all the lanes of an instruction.
#[derive(Clone, Copy)]
struct TargetView<'a> {
    region: View<'a>,
    cells: Option<ShadowCells<'a>>,
}

impl<'a> TargetView<'a> {
    #[inline(always)]
    fn cell(self, offset: usize, size: usize) -> Option<&'a ShadowCell> {
        self.cells?.get(offset / size)
    }
}

/// Calls a method that is generic over the size of a scalar.
macro_rules! sized {
    ($size:expr, $interpreter:ident.$method:ident $arguments:tt) => {
        match $size {
            1 => $interpreter.$method::<1> $arguments,
            2 => $interpreter.$method::<2> $arguments,
            4 => $interpreter.$method::<4> $arguments,
            _ => $interpreter.$method::<8> $arguments,
        }
    };
}

impl Interpreter<'_> {
    pub fn load(&mut self, load: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        if lanes.is_single()
            && let Some(value) = sized!(load.element_bytes, self.load_single_lane(load, lanes.first()))
        {
            self.warp.registers[load.registers[0]][lanes.first()] = value;
            return Ok(());
        }
        sized!(load.element_bytes, self.load_sized(load, pc, lanes))
    }

    pub fn store(&mut self, store: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        sized!(store.element_bytes, self.store_sized(store, pc, lanes))
    }

    pub fn atomic(&mut self, atomic: &Atomic, pc: Pc, lanes: Lanes) -> Outcome {
        sized!(atomic.bytes, self.atomic_sized(atomic, pc, lanes))
    }

    /// A fast path for one-thread kernels. Returns `None` whenever the load might need to be recorded or reported.
    #[inline(always)]
    fn load_single_lane<const SIZE: usize>(&self, load: &MemoryAccess, lane: usize) -> Option<u64> {
        if load.count != 1 || self.launch.order.is_some() {
            return None;
        }
        let (window, offset) = split(self.generic_addresses(load.address)(lane));
        let Target { region, .. } = self.target(load.address.space, window, lane, false)?;
        let region = region.view();
        let is_plain = region.holds(offset, SIZE) && region.is_defined(offset, SIZE);
        is_plain.then(|| extend::<SIZE>(region.load(offset, SIZE), load.is_signed))
    }

    #[inline(never)]
    fn load_sized<const SIZE: usize>(&mut self, load: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        let space = load.address.space;
        let checks_definedness = self.launch.options.sanitize && space != AddressSpace::CallParameters;
        let mut undefined = Lanes::NONE;
        let mut acquires = load.is_atomic;
        // Nearly always all lanes load the same kernel parameter, so one lane loads it for all.
        let base = &self.warp.registers[load.address.base];
        let is_uniform = space == AddressSpace::KernelParameters && base.iter().all(|&address| address == base[0]);
        let readers = if is_uniform { Lanes::only(lanes.first()) } else { lanes };

        for element in elements(load) {
            let mut values = [0; WARP_SIZE];
            let race_checker = self.race_checker(pc).filter(|_| !load.is_atomic);
            self.for_each_target::<SIZE>(
                load.address,
                SIZE * usize::from(load.count),
                false,
                pc,
                readers,
                |lane, target, offset| {
                    let offset = offset + element * SIZE;
                    values[lane] = extend::<SIZE>(target.region.load(offset, SIZE), load.is_signed);
                    if let Some(race_checker) = &race_checker
                        && let Some(cell) = target.cell(offset, SIZE)
                    {
                        acquires |= race_checker.read(cell, lane)?;
                    }
                    if checks_definedness && !target.region.is_defined(offset, SIZE) {
                        undefined |= Lanes::only(lane);
                    }
                    Ok(())
                },
            )?;
            self.note_undefined(load.address, std::mem::take(&mut undefined), pc);
            match is_uniform {
                true => self.warp.registers.fill(load.registers[element], lanes, values[readers.first()]),
                false => self.warp.registers.assign(load.registers[element], lanes, &values),
            }
        }
        if acquires {
            self.acquire();
        }
        Ok(())
    }

    fn store_sized<const SIZE: usize>(&mut self, store: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        let race_checker = self.race_checker(pc);
        for element in elements(store) {
            let values = &self.warp.registers[store.registers[element]];
            self.for_each_target::<SIZE>(
                store.address,
                SIZE * usize::from(store.count),
                true,
                pc,
                lanes,
                |lane, target, offset| {
                    let offset = offset + element * SIZE;
                    let value = values[lane] & low_bytes(SIZE);
                    match race_checker.as_ref().zip(target.cell(offset, SIZE)) {
                        Some((race_checker, cell)) if !store.is_atomic => {
                            return race_checker.write(cell, lane, || {
                                let old = target.region.load(offset, SIZE);
                                target.region.store(offset, SIZE, value);
                                old == value
                            });
                        }
                        Some((race_checker, cell)) => race_checker.update(cell, lane, StampKind::Atomic)?,
                        None => {}
                    }
                    target.region.store(offset, SIZE, value);
                    Ok(())
                },
            )?;
        }
        Ok(())
    }

    fn atomic_sized<const SIZE: usize>(&mut self, atomic: &Atomic, pc: Pc, lanes: Lanes) -> Outcome {
        let checks_definedness = self.launch.options.sanitize && atomic.kind != AtomicKind::Exchange;
        let [first, second] = atomic.sources.map(|source| &self.warp.registers[source]);
        let mut olds = [0; WARP_SIZE];
        let mut undefined = Lanes::NONE;
        let mut has_changed = false;
        // Check for races in a separate loop, where cache misses on cells can overlap. Between locked instructions they
        // cannot.
        if let Some(race_checker) = self.race_checker(pc) {
            self.for_each_target::<SIZE>(atomic.address, SIZE, true, pc, lanes, |lane, target, offset| {
                // Adding zero is an idiom for an atomic read, and does not race with other readers.
                let accumulates = atomic.kind == AtomicKind::Accumulate && first[lane] & low_bytes(SIZE) != 0;
                let kind = if accumulates { StampKind::Accumulate } else { StampKind::Atomic };
                target.cell(offset, SIZE).map_or(Ok(()), |cell| race_checker.update(cell, lane, kind))
            })?;
        }
        self.for_each_target::<SIZE>(atomic.address, SIZE, true, pc, lanes, |lane, target, offset| {
            if checks_definedness && !target.region.is_defined(offset, SIZE) {
                undefined |= Lanes::only(lane);
            }
            let update = |old| (atomic.update)(old, first[lane], second[lane]) & low_bytes(SIZE);
            olds[lane] = target.region.update(offset, SIZE, update);
            has_changed = has_changed || update(olds[lane]) != olds[lane];
            Ok(())
        })?;
        self.note_undefined(atomic.address, undefined, pc);
        self.warp.registers.assign(atomic.result, lanes, &olds);
        self.acquire();
        if !has_changed && matches!(atomic.kind, AtomicKind::Exchange | AtomicKind::CompareAndSwap) {
            self.yield_slice();
        }
        Ok(())
    }

    /// Reads a scalar for the emulator's own use, bypassing the sanitizer.
    pub fn peek(&self, address: u64, size: usize, pc: Pc, lane: usize) -> Outcome<u64> {
        let (window, offset) = split(address);
        match self.target(AddressSpace::Generic, window, lane, false) {
            Some(target) if target.region.view().holds(offset, size) => Ok(target.region.view().load(offset, size)),
            _ => Err(self.bad_address(AddressSpace::Generic, address, size, pc, lane)),
        }
    }

    /// Calls `access` for each lane with the memory and offset that it addresses, after checking that `size` bytes fit
    /// there. Those bytes are scalars of `SIZE` bytes each.
    #[inline(always)]
    fn for_each_target<'t, const SIZE: usize>(
        &'t self,
        address: Address,
        size: usize,
        writes: bool,
        pc: Pc,
        lanes: Lanes,
        mut access: impl FnMut(usize, TargetView<'t>, usize) -> Result<(), Conflict>,
    ) -> Outcome {
        let generic_address = self.generic_addresses(address);
        let mut remaining = lanes;
        // Lanes usually share a window, so look each window up only once.
        while !remaining.is_empty() {
            let first = remaining.first();
            let bad_address = |lane| self.bad_address(address.space, generic_address(lane), size, pc, lane);
            let (window, _) = split(generic_address(first));
            let target = self.target(address.space, window, first, writes).ok_or_else(|| bad_address(first))?;
            let budget = (window != SHARED_WINDOW).then_some(&self.launch.budget);
            let cells = target.shadow.map(|shadow| shadow.cells(target.region.len(), SIZE, budget));
            let target = TargetView { region: target.region.view(), cells };
            let group = if window == LOCAL_WINDOW { Lanes::only(first) } else { remaining };
            remaining -= group;
            for lane in group {
                let (lane_window, offset) = split(generic_address(lane));
                if lane_window != window {
                    remaining |= Lanes::only(lane);
                } else if target.region.holds(offset, size) {
                    access(lane, target, offset).map_err(|conflict| self.race(conflict, window, pc, lane))?;
                } else {
                    return Err(bad_address(lane));
                }
            }
        }
        Ok(())
    }

    /// Returns a function from a lane to its generic address. Shared, local and parameter addresses have 32 bits.
    #[inline(always)]
    pub fn generic_addresses(&self, address: Address) -> impl Fn(usize) -> u64 {
        let (start, mask) = match address.space {
            AddressSpace::Generic | AddressSpace::Global => (0, u64::MAX),
            AddressSpace::Shared => (window_start(SHARED_WINDOW), low_bytes(4)),
            AddressSpace::Local | AddressSpace::CallParameters => (window_start(LOCAL_WINDOW), low_bytes(4)),
            AddressSpace::KernelParameters => (window_start(PARAMETER_WINDOW), low_bytes(4)),
        };
        let bases = &self.warp.registers[address.base];
        move |lane| start | bases[lane].wrapping_add_signed(address.offset) & mask
    }

    #[inline(always)]
    fn target(&self, space: AddressSpace, window: usize, lane: usize, writes: bool) -> Option<Target<'_>> {
        let (region, shadow) = match window {
            FIRST_GLOBAL_WINDOW.. => {
                let allocation =
                    self.launch.heap.get(window).filter(|allocation| !(writes && allocation.is_constant))?;
                (&allocation.region, self.launch.shadows.get(window).map(|shadow| &**shadow.get_or_init(Box::default)))
            }
            _ if space == AddressSpace::Global => return None,
            SHARED_WINDOW => (&self.block.shared, self.launch.order.as_ref().map(|_| &self.block.shadow)),
            LOCAL_WINDOW => (&self.warp.stacks[lane].memory, None),
            PARAMETER_WINDOW if !writes => (&self.launch.parameters, None),
            _ => return None,
        };
        Some(Target { region, shadow })
    }

    #[inline(always)]
    fn race_checker(&self, pc: Pc) -> Option<RaceChecker<'_>> {
        let order = self.launch.order.as_ref()?;
        Some(order.race_checker((self.block.index, &self.block.clock), (self.warp.index, &self.warp.clock), pc))
    }

    fn acquire(&mut self) {
        if let Some(order) = &self.launch.order {
            order.acquire(&mut self.warp.clock);
        }
    }

    #[inline(always)]
    fn note_undefined(&mut self, address: Address, lanes: Lanes, pc: Pc) {
        if !lanes.is_empty() && self.block.uninitialized.is_none() {
            let (window, _) = split(self.generic_addresses(address)(lanes.first()));
            let message = format!("a read of uninitialized {} memory", window_name(window));
            self.block.uninitialized = Some(self.fault(FindingKind::Uninitialized, &message, pc, lanes.first()));
        }
    }

    #[cold]
    fn race(&self, earlier: Conflict, window: usize, pc: Pc, lane: usize) -> Box<Finding> {
        let threads = self.launch.shape.block.volume();
        let other = self.launch.access(earlier.pc, earlier.thread / threads, (earlier.thread % threads) as usize);
        let message = format!("a data race on {} memory", window_name(window));
        self.launch.finding(FindingKind::Race, &message, self.access(pc, lane), Some(other))
    }

    #[cold]
    fn bad_address(&self, space: AddressSpace, address: u64, size: usize, pc: Pc, lane: usize) -> Box<Finding> {
        let (window, offset) = split(address);
        let name = window_name(window);
        let message = match self.target(space, window, lane, false).map(|target| target.region) {
            None => format!("the address {address:#x} is outside every allocation"),
            Some(region) if offset + size > region.len() => {
                format!("{size} bytes at offset {offset} are outside the {} bytes of {name} memory", region.len())
            }
            Some(region) if !region.view().holds(offset, size) => {
                format!("{size} bytes at offset {offset} of {name} memory are misaligned")
            }
            Some(_) => "a write to read-only memory".to_owned(),
        };
        self.fault(FindingKind::BadAddress, &message, pc, lane)
    }
}

/// The order in which to access a vector's elements. One that overwrites the address register comes last.
#[inline(always)]
fn elements(access: &MemoryAccess) -> impl Iterator<Item = usize> {
    let count = usize::from(access.count);
    let last = access.registers[..count - 1].iter().position(|&register| register == access.address.base);
    let first = last.map_or(0, |last| last + 1);
    (0..count).map(move |index| (first + index) & (count - 1))
}

#[inline(always)]
fn extend<const SIZE: usize>(value: u64, is_signed: bool) -> u64 {
    let shift = if is_signed { 64 - 8 * SIZE } else { 0 };
    ((value << shift) as i64 >> shift) as u64
}

const fn low_bytes(count: usize) -> u64 {
    u64::MAX >> (64 - 8 * count)
}

fn window_name(window: usize) -> &'static str {
    match window {
        SHARED_WINDOW => "shared",
        LOCAL_WINDOW => "local",
        PARAMETER_WINDOW => "parameter",
        _ => "global",
    }
}
