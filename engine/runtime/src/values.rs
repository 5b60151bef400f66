//! Reads the values that compiled code keeps in memory.

use jitpad_ir::{Constant, Datum, Name, Type, TypeKind};

use crate::Str;

/// The value as a constant, if it is made of numbers and strings only.
///
/// # Safety
/// `address` holds a live value of type `ty`.
pub unsafe fn read_constant(address: *const u8, ty: Type) -> Option<Constant> {
    match ty.kind() {
        _ if ty.is_singleton() => Some(Constant::zeroed(ty)),
        TypeKind::Python(scalar) | TypeKind::Scalar(scalar) if !scalar.is_address() => {
            let mut bytes = [0; 8];
            // SAFETY: the scalar is there, and is no larger than the buffer.
            unsafe { address.copy_to_nonoverlapping(bytes.as_mut_ptr(), scalar.bytes() as usize) };
            Some(Constant { ty, datum: Datum::Bits(u64::from_le_bytes(bytes)) })
        }
        // SAFETY: a value of this type is a reference to a string.
        TypeKind::Str => Some(Name::new(&unsafe { address.cast::<Str>().read() }.to_str()).into()),
        _ => {
            let fields = ty.fields()?.iter().zip(&ty.layout().field_offsets);
            // SAFETY: each field is at its offset.
            let fields = fields.map(|(&ty, &offset)| unsafe { read_constant(address.add(offset as usize), ty) });
            Some(Constant::fields(ty, fields.collect::<Option<Vec<_>>>()?))
        }
    }
}
