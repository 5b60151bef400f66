//! Copies what a kernel is given to the device, and the arrays back.

use std::ops::Range;

use jitpad_device::{Device, DeviceMemory};
use jitpad_ir::{ArrayType, Diagnostic, ErrorKind, TypeKind};
use jitpad_runtime::Str;

use super::failure::from_device;
use super::{Devices, Words};

/// The device's copies, which live until this drops.
#[derive(Default)]
pub struct Transfer {
    /// Each copy of host arrays, with the host addresses that it mirrors.
    arrays: Vec<(Range<u64>, DeviceMemory)>,
    strings: Vec<DeviceMemory>,
}

/// Copies start at a multiple of this, so that every element keeps its alignment. An object's header is as aligned
/// and comes before its elements, so the extra bytes are its own.
const ALIGNMENT: u64 = 16;

impl Transfer {
    /// Makes the values refer to the device's memory. Arrays that overlap share one copy, and so still overlap.
    pub fn upload(devices: &mut Devices, device: &Device, values: &mut [Words]) -> Result<Transfer, Diagnostic> {
        let (mut transfer, mut arrays) = (Transfer::default(), Vec::new());
        for (index, value) in values.iter_mut().enumerate() {
            for (ty, positions) in value.parts() {
                match *ty.kind() {
                    TypeKind::Array(array) if array.on_device => check_device(value, positions[0], device)?,
                    TypeKind::Array(array) => {
                        let fields: Vec<u64> = positions.iter().map(|&at| value.leaves[at]).collect();
                        arrays.extend(extent(array, &fields).map(|extent| (extent, index, positions[1])));
                    }
                    TypeKind::Str => {
                        let copy =
                            device.upload(&devices.image(&value.string(positions[0]).to_str())).map_err(from_device)?;
                        value.leaves[positions[0]] = copy.address();
                        transfer.strings.push(copy);
                    }
                    TypeKind::Object { .. } | TypeKind::Buffer(_) => {
                        let message = format!("a {ty} cannot be copied to a device; use an array or a tuple");
                        return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
                    }
                    _ => {}
                }
            }
        }

        arrays.sort_by_key(|(extent, ..)| extent.start);
        let mut arrays = arrays.into_iter().peekable();
        while let Some((mut whole, index, data)) = arrays.next() {
            let mut members = vec![(index, data)];
            while let Some((extent, index, data)) = arrays.next_if(|(extent, ..)| extent.start < whole.end) {
                whole.end = whole.end.max(extent.end);
                members.push((index, data));
            }
            let copy = device.upload(host_bytes(&whole)).map_err(from_device)?;
            for (index, data) in members {
                let address = &mut values[index].leaves[data];
                *address = *address - whole.start + copy.address();
            }
            transfer.arrays.push((whole, copy));
        }
        Ok(transfer)
    }

    pub fn download(&self) -> Result<(), Diagnostic> {
        self.arrays.iter().try_for_each(|(whole, copy)| copy.copy_to_host(0, host_bytes(whole)).map_err(from_device))
    }
}

/// The addresses that an array's elements lie within, unless it has none.
fn extent(array: ArrayType, fields: &[u64]) -> Option<Range<u64>> {
    let (shape, strides) = fields[2..].split_at(array.ndim.into());
    let reaches = shape.iter().zip(strides).map(|(&length, &stride)| (length as i64 - 1) * stride as i64);
    let (back, forth) = reaches.fold((0, 0), |(back, forth), reach: i64| (back + reach.min(0), forth + reach.max(0)));
    let (start, last) = (fields[1].wrapping_add_signed(back), fields[1].wrapping_add_signed(forth));
    (!shape.contains(&0)).then(|| start - start % ALIGNMENT..last + u64::from(array.dtype.layout().size))
}

fn host_bytes<'a>(range: &Range<u64>) -> &'a mut [u8] {
    let start = std::ptr::with_exposed_provenance_mut(range.start as usize);
    // SAFETY: the range lies within one object that the waiting caller keeps alive, and nothing else runs meanwhile.
    unsafe { std::slice::from_raw_parts_mut(start, (range.end - range.start) as usize) }
}

fn check_device(value: &Words, owner: usize, device: &Device) -> Result<(), Diagnostic> {
    let owner = value.object(owner);
    let home = owner.foreign::<DeviceMemory>().expect("a device array's owner holds its memory").device().name();
    let message = || format!("this array is on {home}, but the kernel runs on {}", device.name());
    if home == device.name() { Ok(()) } else { Err(Diagnostic::new(ErrorKind::CudaError, message())) }
}

impl Devices {
    /// A string object for a device. Nothing is counted there, so its first word holds its number instead.
    pub(super) fn image(&mut self, text: &str) -> Vec<u8> {
        let (index, _) = self.texts.insert_full(text.into());
        let mut image = Str::image(text);
        image[..8].copy_from_slice(&(index as u64 + 1).to_le_bytes());
        image
    }

    pub(super) fn text(&self, number: u64) -> &str {
        self.texts.get_index((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }
}
