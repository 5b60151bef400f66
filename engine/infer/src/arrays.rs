//! NumPy's basic indexing: elements and views. Masks and index arrays are left to the prelude.

use jitpad_ir::{
    ArrayType, BinaryOp, CompareOp, ErrorKind, Fault, Op, Order, Region, Scalar, Subscript, Type, TypeKind, Value,
};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};
use crate::limits::MAX_AXES;
use crate::promotion::{in_numba, in_numpy};
use crate::structures::is_structure;
use crate::type_names::class_of;

/// One component of a basic index.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    Integer(Value),
    Slice(Value),
    /// `:`, which keeps the whole axis.
    All,
    NewAxis,
    Ellipsis,
}

impl Inferrer<'_> {
    /// Emits basic indexing. `operands` are the array, the index and, for an assignment, the value. Returns `None` for
    /// an index that is not basic.
    pub fn index_array(&mut self, operands: &[Value]) -> Option<Flow> {
        let array = operands[0];
        let stored = operands.get(2).copied();
        if class_of(self.out.ty(operands[1])) == "vartuple" {
            return Some(self.index_by_vartuple(array, operands[1], stored));
        }
        if self.out.ty(operands[1]) == Type::str() && is_structure(self.out.ty(array).array()?.dtype) {
            return Some(self.access_field(array, operands[1], stored));
        }
        let items = self.items(operands[1]).unwrap_or_else(|| vec![operands[1]]);
        if items.iter().any(|&item| self.out.ty(item).is_union()) {
            return Some(self.split_all(&items, &mut |this, items| {
                let index = this.out.tuple(items);
                this.index_again(array, index, stored)
            }));
        }
        let items: Vec<Value> = items.into_iter().map(|item| self.without_enum(item)).collect();
        let indices = items.into_iter().map(|item| self.classify(item)).collect::<Option<Vec<_>>>()?;
        Some(self.basic_index(array, indices, stored))
    }

    /// Indexes with a tuple of unknown length, as in `grid[tuple(position)]`. Each possible length is compiled.
    fn index_by_vartuple(&mut self, array: Value, index: Value, stored: Option<Value>) -> Flow {
        let most = self.out.int(self.out.ty(array).array().map_or(0, |ty| ty.ndim.into()));
        let index = self.call_item(LangItem::AsAnyIndex, &[index, most])?;
        self.split(index, &mut |this, index| this.index_again(array, index, stored))
    }

    fn index_again(&mut self, array: Value, index: Value, stored: Option<Value>) -> Flow {
        let operands: Vec<Value> = [array, index].into_iter().chain(stored).collect();
        self.operator(if stored.is_some() { Subscript::SetItem } else { Subscript::GetItem }.into(), &operands)
    }

    /// Builds an array from the operands of the `_array` intrinsic. Returns `None` if they are malformed.
    pub fn make_array(&mut self, dtype: Value, operands: &[Value]) -> Option<Value> {
        let [order, on_device, owner, data, shape, strides] = *operands else { return None };
        let dtype = in_numpy(self.as_type(dtype)?);
        let ndim = self.out.ty(shape).items()?.len() as u8;
        let letter = self.text_of(order)?;
        let order = if letter == "P" { Order::Any } else { letter.parse().ok()? };
        let (mut array, owner) = match self.out.ty(owner).array() {
            Some(base) => (ArrayType { dtype, ..base.view(ndim, order) }, self.out.field(owner, ArrayType::OWNER)),
            None => (ArrayType::new(dtype, ndim, order), self.out.emit(Op::Reinterpret, &[owner], Scalar::Ref)),
        };
        array.on_device = self.out.function.as_integer(on_device)? != 0;
        array.is_permuted |= letter == "P" && ndim > 1;
        let ty = Type::new(TypeKind::Array(array));
        let fields = [owner, data, shape, strides];
        (ty.fields()? == fields.map(|field| self.out.ty(field))).then(|| self.out.emit(Op::Make, &fields, ty))
    }

    /// The value of a member of an `IntEnum`, as Numba's code has one. Anything else is returned as it is.
    pub fn without_enum(&mut self, index: Value) -> Value {
        if class_of(self.out.ty(index)) == "IntMember" { self.field(index, 2) } else { index }
    }

    fn classify(&self, item: Value) -> Option<Index> {
        let ty = self.out.ty(item);
        match class_of(ty).as_str() {
            "slice" => Some(if ty.is_singleton() { Index::All } else { Index::Slice(item) }),
            "NoneType" => Some(Index::NewAxis),
            "ellipsis" => Some(Index::Ellipsis),
            _ => ty.scalar()?.is_integer().then_some(Index::Integer(item)),
        }
    }

    fn basic_index(&mut self, array: Value, mut indices: Vec<Index>, stored: Option<Value>) -> Flow {
        let ty = self.out.ty(array).array().expect("the container is an array");
        if stored.is_some() {
            self.require_writable(ty, "assignment destination")?;
        }
        let given = indices.iter().filter(|index| !matches!(index, Index::NewAxis | Index::Ellipsis)).count();
        let Some(spare) = usize::from(ty.ndim).checked_sub(given) else {
            let message =
                format!("too many indices for array: array is {}-dimensional, but {given} were indexed", ty.ndim);
            return self.fail(Fault::new(ErrorKind::IndexError, message));
        };
        let is_element = spare == 0 && indices.iter().all(|index| matches!(index, Index::Integer(_)));
        if is_element && !ty.on_device && !is_structure(ty.dtype) {
            return self.element(array, ty, &indices, stored);
        }
        let at = indices.iter().position(|&index| index == Index::Ellipsis);
        indices.splice(at.map_or(indices.len()..indices.len(), |at| at..at + 1), vec![Index::All; spare]);
        if indices.contains(&Index::Ellipsis) {
            return self.fail(Fault::new(ErrorKind::IndexError, "an index can only have a single ellipsis ('...')"));
        }
        let view = self.view(array, ty, &indices)?;
        match stored {
            Some(value) => self.call_method(view, "_assign", &[value]),
            None if is_element => self.call_method(view, "_fetch", &[]),
            None => Ok(view),
        }
    }

    pub fn require_writable(&mut self, array: ArrayType, role: &str) -> Flow<()> {
        if !array.is_read_only {
            return Ok(());
        }
        self.fail(Fault::new(ErrorKind::ValueError, format!("{role} is read-only")).with_hint(Some("write to a copy")))
    }

    pub fn check_axes(&mut self, count: usize) -> Flow<()> {
        if count <= MAX_AXES {
            return Ok(());
        }
        let message = format!("maximum supported dimension for an ndarray is currently {MAX_AXES}, found {count}");
        self.fail(Fault::new(ErrorKind::ValueError, message))
    }

    /// Loads one element, or stores `stored` in it.
    fn element(&mut self, array: Value, ty: ArrayType, indices: &[Index], stored: Option<Value>) -> Flow {
        let shape = self.out.field(array, ArrayType::SHAPE);
        let mut operands = vec![array];
        for (axis, &index) in indices.iter().enumerate() {
            let Index::Integer(index) = index else { unreachable!("the caller checks") };
            let length = self.field(shape, axis);
            operands.push(self.checked_index(index, length, axis));
        }
        if ty.is_empty {
            return self.fail(Fault::new(ErrorKind::IndexError, "an empty array has no element"));
        }
        let stored = stored.map(|value| self.as_element(value, ty.dtype)).transpose()?;
        let address = self.out.emit(Op::Element, &operands, Scalar::Ptr);
        let Some(value) = stored else {
            return Ok(self.out.load(
                address,
                0,
                Region::Array,
                if self.is_numba() { in_numba(ty.dtype) } else { ty.dtype },
            ));
        };
        self.out.store(address, 0, Region::Array, value);
        Ok(self.out.none())
    }

    /// Corrects a negative index, and checks its bounds unless `boundscheck=False`.
    fn checked_index(&mut self, index: Value, length: Value, axis: usize) -> Value {
        let wrapped = self.wrap_index(index, length);
        if !self.mode.options.unchecked {
            let is_valid = self.out.is_below(wrapped, length);
            let shown = self.out.cast(index, Type::int());
            let fault = Fault::new(
                ErrorKind::IndexError,
                format!("index {{}} is out of bounds for axis {axis} with size {{}}"),
            );
            self.out.guard(is_valid, fault, &[shown, length]);
        }
        wrapped
    }

    /// Converts a value for storing. Only the conversions that can fail go through the prelude.
    fn as_element(&mut self, value: Value, dtype: Type) -> Flow {
        match (self.out.ty(value).scalar(), dtype.scalar()) {
            (Some(from), Some(to)) if from == to || !to.is_integer() || from == Scalar::Bool => {
                Ok(self.out.cast(value, dtype))
            }
            (Some(from), Some(_)) if from.is_integer() && self.is_numba() => Ok(self.out.cast(value, dtype)),
            _ => {
                let dtype = self.type_value(dtype);
                self.call_item(LangItem::AsElement, &[value, dtype])
            }
        }
    }

    /// A slice's start, length and step. The common case of a slice without a step needs no branch or call, so that
    /// `cse` can merge equal slices.
    fn span(&mut self, slice: Value, length: Value) -> Flow<[Value; 3]> {
        let [start, stop, step] = [0, 1, 2].map(|index| self.field(slice, index));
        let is_plain = |ty: Type| ty == Type::none() || ty.scalar().is_some_and(Scalar::is_signed);
        if self.out.ty(step) != Type::none() || ![start, stop].iter().all(|&bound| is_plain(self.out.ty(bound))) {
            let span = self.call_method(slice, "_span", &[length])?;
            return Ok([0, 1, 2].map(|index| self.field(span, index)));
        }
        let zero = self.out.int(0);
        let [start, stop] = [(start, zero), (stop, length)].map(|(bound, default)| {
            if self.out.ty(bound) == Type::none() {
                return default;
            }
            let bound = self.out.cast(bound, Type::int());
            let from_end = self.out.binary(BinaryOp::Add, bound, length);
            let from_end = self.out.pick(CompareOp::Gt, from_end, zero);
            let from_start = self.out.pick(CompareOp::Lt, bound, length);
            let is_negative = self.out.compare(CompareOp::Lt, bound, zero);
            self.out.select(is_negative, from_end, from_start)
        });
        let start = if start == zero || stop == length { start } else { self.out.pick(CompareOp::Lt, start, stop) };
        Ok([start, self.out.binary(BinaryOp::Sub, stop, start), self.out.int(1)])
    }

    fn view(&mut self, array: Value, ty: ArrayType, indices: &[Index]) -> Flow {
        let [owner, mut data, shape, strides] = self.out.fields(array)[..] else {
            unreachable!("an array has four fields")
        };
        let mut axes = self.out.fields(shape).into_iter().zip(self.out.fields(strides)).enumerate();
        let mut kept = Vec::new();
        for &index in indices {
            if index == Index::NewAxis {
                kept.push((self.out.int(1), self.out.int(0)));
                continue;
            }
            let (axis, (length, stride)) = axes.next().expect("there is an index for each axis");
            let first = match index {
                Index::Integer(index) => self.checked_index(index, length, axis),
                Index::Slice(slice) => {
                    let [first, count, step] = self.span(slice, length)?;
                    kept.push((count, self.out.binary(BinaryOp::Mul, stride, step)));
                    first
                }
                _ => {
                    kept.push((length, stride));
                    continue;
                }
            };
            let bytes = self.out.binary(BinaryOp::Mul, first, stride);
            data = self.out.offset(data, bytes);
        }
        let (shape, strides): (Vec<Value>, Vec<Value>) = kept.into_iter().unzip();
        self.check_axes(shape.len())?;
        let order = match ty.order {
            _ if shape.is_empty() => Order::C,
            Order::C if self.stays_contiguous(indices.iter()) => Order::C,
            Order::F if self.stays_contiguous(indices.iter().rev()) => Order::F,
            _ => Order::Any,
        };
        let ty = TypeKind::Array(ty.view(shape.len() as u8, order));
        let fields = [owner, data, self.out.tuple(&shape), self.out.tuple(&strides)];
        Ok(self.out.emit(Op::Make, &fields, ty))
    }

    /// Whether the indices are some integers, perhaps one slice without a step, and then whole axes.
    fn stays_contiguous<'i>(&self, indices: impl Iterator<Item = &'i Index>) -> bool {
        let mut rest = indices.skip_while(|index| matches!(index, Index::Integer(_))).peekable();
        rest.next_if(|index| matches!(index, Index::Slice(slice) if self.kind(*slice).children()[2] == Type::none()));
        rest.all(|&index| index == Index::All)
    }
}
