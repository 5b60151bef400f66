//! Mirrors are the device's copies of host arrays. This module tracks which side has the current values of which bytes.
//!
//! Compiled code knows only host addresses. A launch translates them, and copies in what the device lacks. What a
//! kernel writes stays on the device until host code asks for it. So an intermediate array that dies first is never
//! copied, and the host never touches its pages.

use std::ops::Range;
use std::time::{Duration, Instant};

use jitpad_device::{Device, DeviceMemory, Error, Result};
use jitpad_ir::{ArrayType, Diagnostic, Scalar};
use jitpad_runtime::{Object, Owned, Shape};
use rangemap::{RangeMap, RangeSet};
use rustc_hash::FxHashMap;

use super::failure::from_device;

#[derive(Default)]
pub struct Mirrors {
    /// The mirrors, keyed by the address of the array's owner. Views of one array share a mirror, so they overlap on
    /// the device as they do on the host.
    by_owner: FxHashMap<usize, Mirror>,
    /// The host addresses whose current values are on the device.
    on_device: RangeSet<u64>,
    /// The host addresses whose current values are only on the device, each with its owner.
    only_on_device: RangeMap<u64, usize>,
    /// The memory of dead mirrors, kept for reuse. On a card, allocating and freeing take longer than most kernels.
    spare: Vec<DeviceMemory>,
    /// How many mirrors were left when the dead ones were last dropped.
    survivors: usize,
    /// How many offloaded calls are running.
    depth: usize,
    pub traffic: Traffic,
}

struct Mirror {
    owner: Owned,
    memory: DeviceMemory,
    /// The host address that the memory starts at.
    start: u64,
    /// The host addresses that kernels have been given. The memory may have room for more.
    used: Range<u64>,
    /// Whether the memory belongs to a device array. If so, the owner is only a stand-in for it on the host.
    is_adopted: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub bytes_in: usize,
    pub bytes_out: usize,
    pub time: Duration,
}

#[derive(Clone, Copy)]
pub enum Direction {
    In,
    Out,
}

/// Every element keeps its alignment if a mirror starts at a multiple of this.
const ALIGNMENT: u64 = 16;
/// The granularity of fetches, in bytes. Host code that reads one element is likely to read its neighbours.
const READ_AHEAD: u64 = 4096;
const MAX_SPARE: usize = 8;
/// While there are at most this many mirrors, every allocation looks for dead ones first.
const MAX_ALWAYS_SEARCHED: usize = 64;

impl Traffic {
    pub fn note(&mut self, direction: Direction, bytes: usize, began: Instant) {
        *match direction {
            Direction::In => &mut self.bytes_in,
            Direction::Out => &mut self.bytes_out,
        } += bytes;
        self.time += began.elapsed();
    }
}

/// The range of addresses that an array's elements span, or `None` if it is empty. `fields` holds the array's words.
pub fn extent(array: ArrayType, fields: &[u64]) -> Option<Range<u64>> {
    let (shape, strides) = fields[2..].split_at(array.ndim.into());
    let reaches = shape.iter().zip(strides).map(|(&length, &stride)| (length as i64 - 1) * stride as i64);
    let (back, forth) = reaches.fold((0, 0), |(back, forth), reach: i64| (back + reach.min(0), forth + reach.max(0)));
    let start = fields[1].wrapping_add_signed(back);
    let last = fields[1].wrapping_add_signed(forth);
    (!shape.contains(&0)).then(|| start..last + u64::from(array.dtype.layout().size))
}

/// # Safety
/// The range lies within one live object, which nothing else uses meanwhile.
pub unsafe fn host_bytes<'a>(range: &Range<u64>) -> &'a mut [u8] {
    if range.is_empty() {
        return &mut [];
    }
    let start = std::ptr::with_exposed_provenance_mut(range.start as usize);
    // SAFETY: guaranteed by the caller.
    unsafe { std::slice::from_raw_parts_mut(start, (range.end - range.start) as usize) }
}

pub fn hull(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    a.start.min(b.start)..a.end.max(b.end)
}

impl Mirror {
    fn copy(&self, direction: Direction, range: &Range<u64>, traffic: &mut Traffic) -> Result<()> {
        // SAFETY: the range lies within arrays of the owner, which this mirror keeps alive, and the code that uses them
        // is waiting.
        let bytes = unsafe { host_bytes(range) };
        let began = Instant::now();
        let part = self.memory.slice((range.start - self.start) as usize, bytes.len())?;
        match direction {
            // An array that a loop is about to fill is usually all zeros, and needs no copy.
            Direction::In if bytes.chunks(256).all(|chunk| chunk == &[0; 256][..chunk.len()]) => return part.memset(0),
            Direction::In => part.copy_from_host(0, bytes)?,
            Direction::Out => part.copy_to_host(0, bytes)?,
        }
        traffic.note(direction, bytes.len(), began);
        Ok(())
    }
}

impl Mirrors {
    /// Grows an owner's mirror to cover these host addresses, which may move it.
    pub fn reserve(&mut self, device: &Device, owner: Object<'_>, range: &Range<u64>) -> Result<()> {
        let mut wanted = range.clone();
        if let Some(old) = self.by_owner.get_mut(&owner.address()) {
            let held = old.start..old.start + old.memory.len() as u64;
            old.used = hull(&old.used, range);
            wanted = hull(&held, range);
            // The size at least doubles, so that a loop over an array's rows does not copy the mirror once per row.
            let size = held.end - held.start;
            match (wanted.start < held.start, wanted.end > held.end) {
                (false, false) => return Ok(()),
                (true, _) => wanted.start = wanted.start.min(held.start.saturating_sub(size)),
                (false, true) => wanted.end = wanted.end.max(held.end + size),
            }
        }
        let start = wanted.start - wanted.start % ALIGNMENT;
        let memory = self.allocate(device, (wanted.end - start) as usize)?;
        let mut used = range.clone();
        if let Some(old) = self.by_owner.get(&owner.address()) {
            memory.copy_from_device((old.start - start) as usize, &old.memory)?;
            used = old.used.clone();
        }
        self.by_owner.insert(owner.address(), Mirror { owner: owner.into(), memory, start, used, is_adopted: false });
        Ok(())
    }

    fn allocate(&mut self, device: &Device, bytes: usize) -> Result<DeviceMemory> {
        if self.by_owner.len() <= MAX_ALWAYS_SEARCHED || self.by_owner.len() >= 2 * self.survivors {
            self.drop_dead();
        }
        if let Some(at) = self.spare.iter().position(|memory| memory.len() == bytes) {
            return Ok(self.spare.remove(at));
        }
        self.spare.drain(..self.spare.len().saturating_sub(MAX_SPARE));
        match device.allocate(bytes) {
            Err(Error::OutOfMemory { .. }) => {
                self.drop_dead();
                self.spare.clear();
                device.allocate(bytes)
            }
            other => other,
        }
    }

    /// Drops the mirrors whose owners nothing else refers to.
    fn drop_dead(&mut self) {
        for (_, dead) in
            self.by_owner.extract_if(|_, mirror| mirror.owner.as_object().count() == 1 && !mirror.is_adopted)
        {
            self.on_device.remove(dead.used.clone());
            self.only_on_device.remove(dead.used);
            self.spare.push(dead.memory);
        }
        self.survivors = self.by_owner.len();
    }

    /// Copies to the device whatever it lacks of a reserved range. Returns the offset from the owner's host addresses
    /// to its device addresses.
    pub fn upload(&mut self, owner: Object<'_>, range: &Range<u64>) -> Result<u64> {
        let mirror = &self.by_owner[&owner.address()];
        self.on_device.gaps(range).try_for_each(|gap| mirror.copy(Direction::In, &gap, &mut self.traffic))?;
        self.on_device.insert(range.clone());
        Ok(mirror.memory.address().wrapping_sub(mirror.start))
    }

    /// Notes that an offloaded call has started.
    pub fn enter(&mut self) {
        self.depth += 1;
    }

    /// Notes that an offloaded call has ended.
    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn is_entered(&self) -> bool {
        self.depth > 0
    }

    pub fn is_empty(&self) -> bool {
        self.by_owner.is_empty()
    }

    /// Notes that a reserved range has no values yet, so that it need not be copied to the device.
    pub fn note_blank(&mut self, range: Range<u64>) {
        self.on_device.insert(range);
    }

    /// Whether a kernel has written any of a range since the host last fetched it.
    pub fn is_stale_on_host(&self, range: &Range<u64>) -> bool {
        self.only_on_device.overlaps(range)
    }

    /// Fetches a range and its neighbourhood within the same array.
    pub fn fetch_around(&mut self, range: &Range<u64>) -> Result<()> {
        let Some((_, owner)) = self.only_on_device.overlapping(range).next() else { return Ok(()) };
        let array = &self.by_owner[owner].used;
        let start = (range.start - range.start % READ_AHEAD).max(array.start).min(range.start);
        let end = range.end.next_multiple_of(READ_AHEAD).min(array.end).max(range.end);
        self.fetch(start..end)
    }

    pub fn note_written_on_host(&mut self, range: Range<u64>) {
        self.on_device.remove(range);
    }

    /// Notes that a kernel writes this range.
    pub fn note_written(&mut self, owner: Object<'_>, range: Range<u64>) {
        self.only_on_device.insert(range, owner.address());
    }

    /// Copies to the host the parts of a range that only the device has.
    fn fetch(&mut self, range: Range<u64>) -> Result<()> {
        for (stale, owner) in self.only_on_device.overlapping(&range) {
            let part = stale.start.max(range.start)..stale.end.min(range.end);
            self.by_owner[owner].copy(Direction::Out, &part, &mut self.traffic)?;
        }
        self.only_on_device.remove(range);
        Ok(())
    }

    /// Makes every host array current, so that host code may read and write any of them.
    pub fn sync_to_host(&mut self) -> Result<()> {
        if self.depth == 0 {
            return self.close();
        }
        self.drop_dead();
        self.fetch(0..u64::MAX)?;
        self.on_device.clear();
        Ok(())
    }

    /// Copies each array's current values to the side that owns the array, and forgets all mirrors.
    pub fn close(&mut self) -> Result<()> {
        let mut closed = Ok(());
        self.depth = 0;
        if self.by_owner.is_empty() && self.spare.is_empty() {
            return closed;
        }
        for mirror in self.by_owner.values() {
            let mut changed = self.on_device.gaps(&mirror.used).filter(|_| mirror.is_adopted);
            closed = closed.and(changed.try_for_each(|gap| mirror.copy(Direction::In, &gap, &mut self.traffic)));
            if mirror.owner.as_object().count() == 1 {
                self.only_on_device.remove(mirror.used.clone());
            }
        }
        closed = closed.and(self.fetch(0..u64::MAX));
        *self = Mirrors { traffic: self.traffic, ..Mirrors::default() };
        closed
    }

    /// Gives up the memory of the selected device, so that another can be selected.
    pub fn leave_device(&mut self) -> Result<(), Diagnostic> {
        let depth = self.depth;
        let closed = self.close();
        self.depth = depth;
        closed.map_err(from_device)
    }

    /// Makes a device array of a host array, which becomes its stand-in. Returns its memory, and the offset from host
    /// addresses to device addresses.
    pub fn disown(&mut self, device: &Device, owner: Object<'_>, range: &Range<u64>) -> Result<(DeviceMemory, u64)> {
        self.reserve(device, owner, range)?;
        let shift = self.upload(owner, range)?;
        let mirror = self.by_owner.get_mut(&owner.address()).expect("it was just reserved");
        mirror.is_adopted = true;
        Ok((mirror.memory.clone(), shift))
    }

    /// Makes a device array usable as a host array. Returns the owner of its stand-in on the host, and that stand-in's
    /// address.
    pub fn adopt(&mut self, memory: DeviceMemory) -> Result<(Owned, u64), Diagnostic> {
        let is_it = |mirror: &&Mirror| mirror.is_adopted && mirror.memory.address() == memory.address();
        if let Some(known) = self.by_owner.values().find(is_it) {
            return Ok((known.owner.as_object().into(), known.start));
        }
        let owner = Owned::zeroed(Shape::of(Scalar::U8.into()), memory.len())?;
        let object = owner.as_object();
        let start = object.data().expose_provenance() as u64;
        if !memory.is_empty() {
            let used = start..start + memory.len() as u64;
            self.on_device.insert(used.clone());
            self.note_written(object, used.clone());
            let mirror = Mirror { owner: object.into(), memory, start, used, is_adopted: true };
            self.by_owner.insert(object.address(), mirror);
        }
        Ok((owner, start))
    }
}
