//! Finds the memory that the lanes of an instruction address, and checks that the accesses fit it.

use jitpad_device::{Finding, FindingKind, MemoryPlace};

use super::interpreter::Interpreter;
use super::launch::Outcome;
use crate::lanes::{Lanes, Row, WARP_SIZE};
use crate::memory::{
    FIRST_GLOBAL_WINDOW, LOCAL_WINDOW, PARAMETER_WINDOW, Region, SHARED_WINDOW, View, split, window_start,
};
use crate::program::{Address, AddressSpace, Pc};
use crate::races::Shadow;

/// The lanes of an instruction that access one window, all within its bounds and aligned.
pub struct Group<'a> {
    pub lanes: Lanes,
    pub window: usize,
    pub view: View<'a>,
    /// Present if races are possible here and the sanitizer is on.
    pub shadow: Option<&'a Shadow>,
    pub addresses: &'a Row,
}

impl Group<'_> {
    #[inline(always)]
    pub fn offset(&self, lane: usize) -> usize {
        split(self.addresses[lane]).1
    }
}

impl Interpreter<'_> {
    /// Each lane's generic address. Shared, local and parameter addresses have 32 bits.
    #[inline(always)]
    pub fn generic_addresses(&self, address: Address) -> impl Fn(usize) -> u64 {
        let (start, mask) = match address.space {
            AddressSpace::Generic | AddressSpace::Global => (0, u64::MAX),
            AddressSpace::Shared => (window_start(SHARED_WINDOW), u32::MAX.into()),
            AddressSpace::Local | AddressSpace::CallParameters => (window_start(LOCAL_WINDOW), u32::MAX.into()),
            AddressSpace::KernelParameters => (window_start(PARAMETER_WINDOW), u32::MAX.into()),
        };
        let bases = &self.warp.registers[address.base];
        move |lane| start | bases[lane].wrapping_add_signed(address.offset) & mask
    }

    /// Calls `visit` for each group of `lanes`, which access `size` bytes each. Nearly always there is one.
    #[inline(always)]
    pub fn for_each_group(
        &self,
        (address, size): (Address, usize),
        writes: bool,
        pc: Pc,
        lanes: Lanes,
        mut visit: impl FnMut(&Group<'_>) -> Outcome,
    ) -> Outcome {
        let generic_address = self.generic_addresses(address);
        let mut addresses = [0; WARP_SIZE];
        lanes.for_each(|lane| addresses[lane] = generic_address(lane));
        let bad_address = |lane: usize| self.bad_address(address.space, addresses[lane], size, pc, lane);
        let mut remaining = lanes;
        while !remaining.is_empty() {
            let first = remaining.first();
            let (window, _) = split(addresses[first]);
            let (region, shadow) =
                self.memory(address.space, window, first, writes).ok_or_else(|| bad_address(first))?;
            let view = region.view();
            let mut lanes = if window == LOCAL_WINDOW { Lanes::only(first) } else { remaining };
            // The sign bit or a low bit of this is set if any access is outside the region or misaligned.
            let mut misfits = 0;
            let last = (view.len() as u64).wrapping_sub(size as u64);
            lanes.for_each(|lane| {
                let offset = addresses[lane].wrapping_sub(window_start(window));
                misfits |= offset | last.wrapping_sub(offset) & 1 << 63;
            });
            if misfits & (1 << 63 | (size as u64 - 1)) != 0 {
                lanes = lanes.filter(|lane| split(addresses[lane]).0 == window);
                if let Some(lane) = lanes.into_iter().find(|&lane| !view.holds(split(addresses[lane]).1, size)) {
                    return Err(bad_address(lane));
                }
            }
            remaining -= lanes;
            visit(&Group { lanes, window, view, shadow, addresses: &addresses })?;
        }
        Ok(())
    }

    /// The memory behind a window, and its shadow if it has one.
    #[inline(always)]
    pub fn memory(
        &self,
        space: AddressSpace,
        window: usize,
        lane: usize,
        writes: bool,
    ) -> Option<(&Region, Option<&Shadow>)> {
        Some(match window {
            FIRST_GLOBAL_WINDOW.. => {
                let allocation = self.launch.heap.get(window).filter(|it| !(writes && it.is_constant))?;
                (&allocation.region, self.launch.shadow(window))
            }
            _ if space == AddressSpace::Global => return None,
            SHARED_WINDOW => (&self.block.shared, self.launch.order.as_ref().map(|_| &self.block.shadow)),
            LOCAL_WINDOW => (&self.warp.stacks[lane].memory, None),
            PARAMETER_WINDOW if !writes => (&self.launch.parameters, None),
            _ => return None,
        })
    }

    /// Reads a scalar for the emulator's own use, bypassing the sanitizer.
    pub fn peek(&self, address: u64, size: usize, pc: Pc, lane: usize) -> Outcome<u64> {
        let (window, offset) = split(address);
        match self.memory(AddressSpace::Generic, window, lane, false) {
            Some((region, _)) if region.view().holds(offset, size) => Ok(region.view().load(offset, size)),
            _ => Err(self.bad_address(AddressSpace::Generic, address, size, pc, lane)),
        }
    }

    /// Describes a generic address for a finding.
    pub fn place(&self, address: u64) -> Option<MemoryPlace> {
        let program = self.launch.program;
        match split(address) {
            (FIRST_GLOBAL_WINDOW.., _) => Some(MemoryPlace::Global { address }),
            (SHARED_WINDOW, offset) => {
                let holder = program.shared_variables.iter().find(|(_, bytes)| bytes.contains(&offset));
                let dynamic = program.static_shared_bytes..program.static_shared_bytes;
                let (variable, bytes) = holder.cloned().unwrap_or((String::new(), dynamic));
                let offset = offset.checked_sub(bytes.start)? as u64;
                Some(MemoryPlace::Shared { variable, size: bytes.len() as u64, offset })
            }
            _ => None,
        }
    }

    #[cold]
    fn bad_address(&self, space: AddressSpace, address: u64, size: usize, pc: Pc, lane: usize) -> Box<Finding> {
        let (window, offset) = split(address);
        let name = window_name(window);
        let message = match self.memory(space, window, lane, false) {
            None => format!("the address {address:#x} is outside every allocation"),
            Some((region, _)) if offset + size > region.len() => {
                format!("{size} bytes at offset {offset} are outside the {} bytes of {name} memory", region.len())
            }
            Some((region, _)) if !region.view().holds(offset, size) => {
                format!("{size} bytes at offset {offset} of {name} memory are misaligned")
            }
            Some(_) => "a write to read-only memory".to_owned(),
        };
        self.fault(FindingKind::BadAddress, &message, pc, lane)
    }
}

pub fn window_name(window: usize) -> &'static str {
    match window {
        SHARED_WINDOW => "shared",
        LOCAL_WINDOW => "local",
        PARAMETER_WINDOW => "parameter",
        _ => "global",
    }
}
