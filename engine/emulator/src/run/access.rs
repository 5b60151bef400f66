//! Loads, stores and atomics, with their checks.

use jitpad_device::{Finding, FindingKind};

use super::addresses::{Group, window_name};
use super::interpreter::Interpreter;
use super::launch::Outcome;
use super::paths::Path;
use crate::lanes::{Lanes, WARP_SIZE, with_wide_vectors};
use crate::memory::{FIRST_GLOBAL_WINDOW, SHARED_WINDOW, split};
use crate::program::{Address, AddressSpace, Atomic, AtomicKind, MemoryAccess, Pc};
use crate::races::{Checked, Conflict, MAX_CELLS, RaceChecker, Shadow, ShadowCell, StampKind, WarpRead};

/// Calls a method that is generic over the size of a scalar, with the widest vectors.
macro_rules! sized {
    ($size:expr, $interpreter:ident.$method:ident $arguments:tt) => {
        match $size {
            1 => with_wide_vectors(#[inline(always)] || $interpreter.$method::<1> $arguments),
            2 => with_wide_vectors(#[inline(always)] || $interpreter.$method::<2> $arguments),
            4 => with_wide_vectors(#[inline(always)] || $interpreter.$method::<4> $arguments),
            _ => with_wide_vectors(#[inline(always)] || $interpreter.$method::<8> $arguments),
        }
    };
}

impl Interpreter<'_> {
    pub fn load(&mut self, load: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        if lanes.is_single()
            && let Some(value) = self.load_single_lane(load, lanes.first())
        {
            self.warp.registers[load.registers[0]][lanes.first()] = value;
            return Ok(());
        }
        sized!(load.element_bytes, self.load_sized(load, pc, lanes))
    }

    pub fn store(&mut self, store: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        self.warp.last_access = Some(Path { pc, lanes });
        self.block.polling.has_written = true;
        sized!(store.element_bytes, self.store_sized(store, pc, lanes))
    }

    pub fn atomic(&mut self, atomic: &Atomic, pc: Pc, lanes: Lanes) -> Outcome {
        self.warp.last_access = Some(Path { pc, lanes });
        sized!(atomic.bytes, self.atomic_sized(atomic, pc, lanes))
    }

    /// A fast path for one-thread kernels. Returns `None` whenever the load might need to be recorded or reported.
    #[inline(always)]
    fn load_single_lane(&self, load: &MemoryAccess, lane: usize) -> Option<u64> {
        if load.count != 1 || load.is_atomic || self.launch.order.is_some() {
            return None;
        }
        let (window, offset) = split(self.generic_addresses(load.address)(lane));
        let view = self.memory(load.address.space, window, lane, false)?.0.view();
        let size = load.bytes();
        let is_plain = view.holds(offset, size) && view.is_defined(offset, size);
        is_plain.then(|| extend(view.load(offset, size), size, load.is_signed))
    }

    #[inline(always)]
    fn load_sized<const SIZE: usize>(&mut self, load: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        let checks_definedness = self.launch.options.sanitize && load.address.space != AddressSpace::CallParameters;
        let mut acquires = load.is_atomic;
        for element in elements(load) {
            let mut values = [0; WARP_SIZE];
            let mut undefined = Lanes::NONE;
            self.for_each_group(
                (load.address, load.bytes()),
                false,
                pc,
                lanes,
                #[inline(always)]
                |group| {
                    let offset = |lane| group.offset(lane) + element * SIZE;
                    let view = group.view;
                    group.lanes.for_each(|lane| values[lane] = view.load(offset(lane), SIZE));
                    if checks_definedness && !view.is_all_defined() {
                        undefined |= undefined_lanes::<SIZE>(group, element);
                    }
                    if let Some(shadow) = group.shadow.filter(|_| !load.is_atomic) {
                        shadow.note_plain_access();
                        let read = || WarpRead {
                            warp: self.warp.index,
                            pc,
                            clock: self.block.clock,
                            lanes: group.lanes,
                            size: SIZE,
                            indices: std::array::from_fn(|lane| (offset(lane) / SIZE) as u32),
                        };
                        if group.window == SHARED_WINDOW && self.block.deferred_reads.defer(read) {
                            return Ok(());
                        }
                        self.check_races::<SIZE>(
                            group,
                            element,
                            pc,
                            #[inline(always)]
                            |checker, cell, lane| checker.read(cell, lane).map(|was_atomic| acquires |= was_atomic),
                        )?;
                    }
                    Ok(())
                },
            )?;
            self.note_undefined(load.address, undefined, pc);
            if load.is_signed {
                values = values.map(|value| extend(value, SIZE, true));
            }
            self.warp.registers.assign(load.registers[element], lanes, &values);
        }
        if acquires {
            self.acquire();
        }
        if load.is_atomic {
            self.note_poll(pc, lanes);
        }
        Ok(())
    }

    #[inline(always)]
    fn store_sized<const SIZE: usize>(&self, store: &MemoryAccess, pc: Pc, lanes: Lanes) -> Outcome {
        for element in elements(store) {
            let values = &self.warp.registers[store.registers[element]];
            self.for_each_group(
                (store.address, store.bytes()),
                true,
                pc,
                lanes,
                #[inline(always)]
                |group| {
                    let offset = |lane| group.offset(lane) + element * SIZE;
                    let view = group.view;
                    let is_contended = self.is_contended(group);
                    self.before_write(group, store.is_atomic);
                    if store.is_atomic {
                        self.check_races::<SIZE>(group, element, pc, |checker, cell, lane| {
                            checker.update(cell, lane, StampKind::Atomic)
                        })?;
                    } else if let Some(shadow) = group.shadow {
                        shadow.note_plain_access();
                        return self.check_races::<SIZE>(
                            group,
                            element,
                            pc,
                            #[inline(always)]
                            |checker, cell, lane| {
                                checker.write(cell, lane, is_contended, || {
                                    let old = view.load(offset(lane), SIZE);
                                    view.store(offset(lane), SIZE, values[lane]);
                                    old == values[lane] & low_bytes(SIZE)
                                })
                            },
                        );
                    }
                    group.lanes.for_each(|lane| view.store(offset(lane), SIZE, values[lane]));
                    Ok(())
                },
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn atomic_sized<const SIZE: usize>(&mut self, atomic: &Atomic, pc: Pc, lanes: Lanes) -> Outcome {
        let checks_definedness = self.launch.options.sanitize && atomic.kind != AtomicKind::Exchange;
        let [first, second] = atomic.sources.map(|source| &self.warp.registers[source]);
        let mut olds = [0; WARP_SIZE];
        let mut undefined = Lanes::NONE;
        let mut has_changed = false;
        let mut global_atomics = 0;
        self.for_each_group(
            (atomic.address, SIZE),
            true,
            pc,
            lanes,
            #[inline(always)]
            |group| {
                self.before_write(group, true);
                let is_contended = self.is_contended(group);
                // Adding zero is an idiom for an atomic read, and does not race with other readers.
                let kind = |lane: usize| match atomic.kind {
                    AtomicKind::Accumulate if first[lane] & low_bytes(SIZE) != 0 => StampKind::Accumulate,
                    _ => StampKind::Atomic,
                };
                if is_contended || group.shadow.is_some_and(Shadow::has_plain_access) {
                    self.check_races::<SIZE>(group, 0, pc, |checker, cell, lane| {
                        checker.update(cell, lane, kind(lane))
                    })?;
                } else {
                    self.check_races::<SIZE>(
                        group,
                        0,
                        pc,
                        #[inline(always)]
                        |checker, cell, lane| {
                            checker.note_update(cell, lane, kind(lane));
                            Ok(())
                        },
                    )?;
                }
                if checks_definedness && !group.view.is_all_defined() {
                    undefined |= undefined_lanes::<SIZE>(group, 0);
                }
                let view = group.view;
                if atomic.is_integer_sum {
                    group.lanes.for_each(
                        #[inline(always)]
                        |lane| {
                            olds[lane] = view
                                .update(group.offset(lane), SIZE, is_contended, |old| old.wrapping_add(first[lane]));
                        },
                    );
                    has_changed |= group.lanes.into_iter().any(|lane| first[lane] & low_bytes(SIZE) != 0);
                } else {
                    for lane in group.lanes {
                        let update = |old| (atomic.update)(old, first[lane], second[lane]) & low_bytes(SIZE);
                        olds[lane] = view.update(group.offset(lane), SIZE, is_contended, update);
                        has_changed = has_changed || update(olds[lane]) != olds[lane];
                    }
                }
                global_atomics += if group.window >= FIRST_GLOBAL_WINDOW { group.lanes.len() } else { 0 };
                Ok(())
            },
        )?;
        // An `atomic.max` that changes nothing is usually no sign of waiting.
        let may_wait = atomic.kind != AtomicKind::Idempotent || first[lanes.first()] & low_bytes(SIZE) == 0;
        self.note_undefined(atomic.address, undefined, pc);
        self.warp.registers.assign(atomic.result, lanes, &olds);
        self.acquire();
        self.results.global_atomics += u64::from(global_atomics);
        self.block.polling.has_written |= has_changed;
        if !has_changed && may_wait {
            self.note_poll(pc, lanes);
        }
        Ok(())
    }

    /// Lets other threads run, since these may be waiting for them.
    fn note_poll(&mut self, pc: Pc, lanes: Lanes) {
        self.block.polling.last_poll = Some((pc, self.warp.thread(lanes.first())));
        self.yield_slice();
    }

    #[inline(always)]
    fn before_write(&self, group: &Group<'_>, is_atomic: bool) {
        if let Some(order) = self.launch.order.as_ref().filter(|_| group.window == SHARED_WINDOW) {
            let block = &self.block;
            block.deferred_reads.before_write(is_atomic, order, block.index, &block.shadow, group.view.len());
        }
    }

    /// Whether other cores may be accessing the group's memory.
    #[inline(always)]
    fn is_contended(&self, group: &Group<'_>) -> bool {
        group.window >= FIRST_GLOBAL_WINDOW && self.launch.is_parallel()
    }

    /// Calls `check` with the shadow cell of each lane's scalar number `element`, if the group's memory has a shadow.
    #[inline(always)]
    fn check_races<const SIZE: usize>(
        &self,
        group: &Group<'_>,
        element: usize,
        pc: Pc,
        mut check: impl FnMut(&RaceChecker<'_>, &ShadowCell, usize) -> Checked,
    ) -> Outcome {
        let Some((shadow, order)) = group.shadow.zip(self.launch.order.as_ref()) else { return Ok(()) };
        let checker =
            order.race_checker((self.block.index, &self.block.clock), (self.warp.index, &self.warp.clock), pc);
        let budget = (group.window != SHARED_WINDOW).then_some(&self.launch.budget);
        let cells = shadow.cells(group.view.len(), SIZE, budget);
        for lane in group.lanes {
            let cell = cells.get(group.offset(lane) / SIZE + element).ok_or_else(|| self.too_large(pc, lane))?;
            let address = group.addresses[lane] + (element * SIZE) as u64;
            check(&checker, cell, lane).map_err(|conflict| self.race(conflict, address, pc, lane))?;
        }
        Ok(())
    }

    fn acquire(&mut self) {
        if let Some(order) = &self.launch.order {
            order.acquire(&mut self.warp.clock);
        }
    }

    #[inline(always)]
    fn note_undefined(&mut self, address: Address, lanes: Lanes, pc: Pc) {
        if !lanes.is_empty() && self.block.uninitialized.is_none() {
            let address = self.generic_addresses(address)(lanes.first());
            let message = format!("a read of uninitialized {} memory", window_name(split(address).0));
            let finding = self.fault(FindingKind::Uninitialized, &message, pc, lanes.first());
            self.block.uninitialized = Some(Box::new(Finding { memory: self.place(address), ..*finding }));
        }
    }

    #[cold]
    fn race(&self, earlier: Conflict, address: u64, pc: Pc, lane: usize) -> Box<Finding> {
        let threads = self.launch.shape.block.volume();
        let other = self.launch.access(earlier.pc, earlier.thread / threads, (earlier.thread % threads) as usize);
        let message = format!("a data race on {} memory", window_name(split(address).0));
        let finding = self.launch.finding(FindingKind::Race, &message, self.access(pc, lane), Some(other));
        Box::new(Finding { memory: self.place(address), ..*finding })
    }

    #[cold]
    fn too_large(&self, pc: Pc, lane: usize) -> Box<Finding> {
        let message = format!("the sanitizer cannot watch more than {MAX_CELLS} scalars in one launch");
        self.fault(FindingKind::TooLarge, &message, pc, lane)
    }
}

/// The lanes whose scalar number `element` has not been written.
#[inline(always)]
fn undefined_lanes<const SIZE: usize>(group: &Group<'_>, element: usize) -> Lanes {
    let is_defined = |lane| group.view.is_defined(group.offset(lane) + element * SIZE, SIZE);
    let mut are_defined = true;
    group.lanes.for_each(|lane| are_defined &= is_defined(lane));
    if are_defined { Lanes::NONE } else { group.lanes.filter(|lane| !is_defined(lane)) }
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
pub fn extend(value: u64, size: usize, is_signed: bool) -> u64 {
    let shift = if is_signed { 64 - 8 * size } else { 0 };
    ((value << shift) as i64 >> shift) as u64
}

const fn low_bytes(count: usize) -> u64 {
    u64::MAX >> (64 - 8 * count)
}
