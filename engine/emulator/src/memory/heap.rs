//! Global memory.

use std::collections::VecDeque;

use jitpad_device::MemoryUsage;

use super::{FIRST_GLOBAL_WINDOW, OFFSET_BITS, Region, split, window_start};

/// This many freed windows are kept unused, so that a stale address faults instead of reaching another allocation.
const QUARANTINED_WINDOWS: usize = 256;

pub struct Heap {
    windows: Vec<Option<Allocation>>,
    freed: VecDeque<usize>,
    usage: MemoryUsage,
}

pub struct Allocation {
    pub region: Region,
    pub is_constant: bool,
}

impl Heap {
    pub fn new(total_bytes: usize) -> Self {
        let windows = (0..FIRST_GLOBAL_WINDOW).map(|_| None).collect();
        Self { windows, freed: VecDeque::new(), usage: MemoryUsage { free_bytes: total_bytes, total_bytes } }
    }

    pub fn usage(&self) -> MemoryUsage {
        self.usage
    }

    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    /// Allocates uninitialized memory and returns its address, or `None` if there is not enough.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        let is_addressable = bytes >> OFFSET_BITS == 0 && self.windows.len() >> (u64::BITS - OFFSET_BITS) == 0;
        let free_bytes = self.usage.free_bytes.checked_sub(bytes).filter(|_| is_addressable)?;
        let allocation = Allocation { region: Region::try_undefined(bytes)?, is_constant: false };
        let reused = if self.freed.len() > QUARANTINED_WINDOWS { self.freed.pop_front() } else { None };
        let window = reused.unwrap_or_else(|| {
            self.windows.push(None);
            self.windows.len() - 1
        });
        self.windows[window] = Some(allocation);
        self.usage.free_bytes = free_bytes;
        Some(window_start(window))
    }

    pub fn free(&mut self, address: u64) {
        let (window, _) = split(address);
        if let Some(allocation) = self.windows.get_mut(window).and_then(Option::take) {
            self.usage.free_bytes += allocation.region.len();
            self.freed.push_back(window);
        }
    }

    #[inline]
    pub fn get(&self, window: usize) -> Option<&Allocation> {
        self.windows.get(window)?.as_ref()
    }

    /// The allocation and the offset of an address that is known to be live.
    pub fn locate(&mut self, address: u64) -> (&mut Allocation, usize) {
        let (window, offset) = split(address);
        (self.windows[window].as_mut().expect("the address is in a live allocation"), offset)
    }

    /// Copies between live ranges that do not overlap. Undefined bytes stay undefined.
    pub fn copy(&mut self, from: u64, to: u64, bytes: usize) {
        let (source_window, from) = split(from);
        let (destination_window, to) = split(to);
        match self.windows.get_disjoint_mut([source_window, destination_window]) {
            Ok([Some(source), Some(destination)]) => destination.region.copy_from(&mut source.region, from, to, bytes),
            _ => self.locate(window_start(source_window)).0.region.copy_within(from, to, bytes),
        }
    }
}
