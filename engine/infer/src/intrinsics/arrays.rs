//! The intrinsics that build, inspect and loop over arrays.

use jitpad_ir::{ArrayType, Op, Scalar, TypeKind, Value};
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};
use crate::promotion::{common_dtype, in_numpy};

/// An intrinsic on arrays.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ArrayIntrinsic {
    /// `(dtype, order, on_device, owner, data, shape, strides)`. The owner of a view is the array itself, and the order
    /// "P" is that of an array whose axes have been permuted.
    Array,
    /// `(array)`: its element type.
    Dtype,
    /// `(array)`: "C", "F" or "A".
    Order,
    /// `(array)`: whether its axes may be laid out in an order other than C's.
    IsPermuted,
    /// `(array)`: whether it is read-only.
    IsReadOnly,
    /// `(array, is read-only)`: the same array, marked as read-only or as writable.
    WithAccess,
    /// `(array without elements)`: the same array, with a type that records that it is empty.
    KnownEmpty,
    /// `(array)`: whether user code may have made a view that covers the whole of an array of this kind.
    MayBeView,
    /// `(subscripts, arrays)`: see `einsum_labels`.
    EinsumLabels,
    /// `(layout)`: see `core_dimensions`.
    CoreDimensions,
    /// `(fields, size)`: see `structure`.
    Structure,
    /// `(name)`: see `string_element`.
    StringElement,
    /// `(array, indices)`: the address of an element, unchecked.
    Element,
    /// `(numbers and arrays)`: the element type that a ufunc converts them to.
    CommonDtype,
    /// `(arrays or shapes)`: the shape that they broadcast to.
    Broadcast,
    /// `(kernel, a type or one for each operand, operands, target)`: see `elementwise`.
    Elementwise,
    /// `(kernel, initial, array, type of element)`: folds the elements in C order.
    ReduceElements,
    /// `(array, type of element, run, address)`: sums each `run` elements pairwise, and yields the last sum. All the
    /// sums are stored at the address, unless it is null.
    SumRuns,
}

impl Inferrer<'_> {
    pub(super) fn array_intrinsic(&mut self, intrinsic: ArrayIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            ArrayIntrinsic::Array => {
                let (&dtype, rest) = args.split_first()?;
                Some(self.split(dtype, &mut |this, dtype| {
                    this.make_array(dtype, rest).map_or_else(|| this.bug("_array got the wrong operands"), Ok)
                }))
            }
            ArrayIntrinsic::Dtype => done(self.type_value(self.out.ty(*args.first()?).array()?.dtype)),
            ArrayIntrinsic::Order => done(self.text(&self.out.ty(*args.first()?).array()?.order.to_string())),
            ArrayIntrinsic::IsPermuted => done(self.out.bool(self.out.ty(*args.first()?).array()?.is_permuted)),
            ArrayIntrinsic::IsReadOnly => done(self.out.bool(self.out.ty(*args.first()?).array()?.is_read_only)),
            ArrayIntrinsic::WithAccess => {
                let is_read_only = self.out.function.as_integer(*args.get(1)?)? != 0;
                let ty = TypeKind::Array(ArrayType { is_read_only, ..self.out.ty(args[0]).array()? });
                done(self.out.emit(Op::Reinterpret, &args[..1], ty))
            }
            ArrayIntrinsic::KnownEmpty => {
                let ty = TypeKind::Array(ArrayType { is_empty: true, ..self.out.ty(*args.first()?).array()? });
                done(self.out.emit(Op::Reinterpret, &args[..1], ty))
            }
            ArrayIntrinsic::MayBeView => {
                let may_be_view = self.may_be_view(self.out.ty(*args.first()?).array()?);
                done(self.out.bool(may_be_view))
            }
            ArrayIntrinsic::EinsumLabels => {
                Some(self.einsum_labels(*args.first()?, self.out.ty(*args.get(1)?).items()?))
            }
            ArrayIntrinsic::CoreDimensions => Some(self.core_dimensions(*args.first()?)),
            ArrayIntrinsic::Structure => self.structure(*args.first()?, *args.get(1)?),
            ArrayIntrinsic::StringElement => done(self.string_element(&self.text_of(*args.first()?)?)),
            ArrayIntrinsic::Element => {
                let operands = [vec![*args.first()?], self.items(*args.get(1)?)?].concat();
                done(self.out.emit(Op::Element, &operands, Scalar::Ptr))
            }
            ArrayIntrinsic::CommonDtype => {
                let types =
                    self.items(*args.first()?)?.into_iter().map(|operand| self.out.ty(operand)).collect::<Vec<_>>();
                done(self.type_value(common_dtype(&types, self.mode.options.arithmetic)?))
            }
            ArrayIntrinsic::Broadcast => {
                let operands = self.items(*args.first()?)?;
                Some(self.split_all(&operands, &mut |this, operands| {
                    let shape = this.broadcast(operands);
                    Ok(this.out.tuple(&shape))
                }))
            }
            ArrayIntrinsic::Elementwise => {
                let [kernel, types, operands, target] = *args else { return None };
                let operands = self.items(operands)?;
                let types = self.items(types).unwrap_or_else(|| vec![types; operands.len()]);
                let types = types.into_iter().map(|ty| self.as_type(ty).map(in_numpy)).collect::<Option<Vec<_>>>()?;
                Some(self.elementwise(kernel, &types, &operands, target))
            }
            ArrayIntrinsic::ReduceElements => {
                Some(self.reduce_elements(*args.first()?, *args.get(1)?, *args.get(2)?, self.as_type(*args.get(3)?)?))
            }
            ArrayIntrinsic::SumRuns => {
                Some(self.sum_runs(*args.first()?, self.as_type(*args.get(1)?)?, *args.get(2)?, *args.get(3)?))
            }
        }
    }
}
