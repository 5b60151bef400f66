//! Finds the element of an array that a device address belongs to, so that a report can name it.

use std::cmp::Reverse;

use jitpad_ir::ArrayType;

/// Where an array's elements are on the device.
#[derive(Clone)]
pub struct ArrayLayout {
    data: u64,
    item_size: u64,
    /// The length and the stride of each axis.
    axes: Vec<(i64, i64)>,
}

impl ArrayLayout {
    /// `fields` are the array's words: its owner, its data, its shape and its strides.
    pub fn of(array: ArrayType, fields: &[u64]) -> ArrayLayout {
        let (shape, strides) = fields[2..].split_at(array.ndim.into());
        let axes = shape.iter().zip(strides).map(|(&length, &stride)| (length as i64, stride as i64)).collect();
        ArrayLayout { data: fields[1], item_size: array.dtype.layout().size.into(), axes }
    }

    /// A C-contiguous array at address zero.
    pub fn dense(item_size: u64, shape: &[u64]) -> ArrayLayout {
        let stride = |axis: usize| item_size * shape[axis + 1..].iter().product::<u64>();
        let axes = (0..shape.len()).map(|axis| (shape[axis] as i64, stride(axis) as i64)).collect();
        ArrayLayout { data: 0, item_size, axes }
    }

    pub fn item_size(&self) -> u64 {
        self.item_size
    }

    /// The index of the element that holds this byte, if one does.
    pub fn index_at(&self, address: u64) -> Option<Vec<i64>> {
        let back: i64 = self.axes.iter().map(|&(length, stride)| ((length - 1) * stride).min(0)).sum();
        let mut rest = address.checked_sub(self.data.wrapping_add_signed(back))?;
        let mut widest_first: Vec<usize> = (0..self.axes.len()).collect();
        widest_first.sort_by_key(|&axis| Reverse(self.axes[axis].1.abs()));
        let mut index = vec![0; self.axes.len()];
        for axis in widest_first {
            let (length, stride) = self.axes[axis];
            let last = u64::try_from(length - 1).ok()?;
            let steps = rest.checked_div(stride.unsigned_abs()).unwrap_or(0).min(last);
            rest -= steps * stride.unsigned_abs();
            index[axis] = if stride < 0 { last - steps } else { steps } as i64;
        }
        (rest < self.item_size).then_some(index)
    }

    /// The element that holds this byte, as in `name[3, 4]`.
    pub fn element_at(&self, name: &str, address: u64) -> Option<String> {
        let index: Vec<String> = self.index_at(address)?.iter().map(i64::to_string).collect();
        Some(format!("{name}[{}]", if index.is_empty() { "()".into() } else { index.join(", ") }))
    }
}

/// The arrays of a launch, under the names that the kernel has for them.
#[derive(Clone, Default)]
pub struct NamedArrays(pub Vec<(String, ArrayLayout)>);

impl NamedArrays {
    /// Every name of the element that holds this byte. There are several if the arrays overlap.
    pub fn element_at(&self, address: u64) -> Option<String> {
        let names: Vec<String> = self.0.iter().filter_map(|(name, array)| array.element_at(name, address)).collect();
        (!names.is_empty()).then(|| names.join(", which is also "))
    }
}
