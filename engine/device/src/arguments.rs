//! Kernel arguments, packed in the layout of a kernel's parameter space.

use crate::{DeviceMemory, Pod};

/// A packed list of scalar arguments, each aligned to its own size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    bytes: Vec<u8>,
}

impl Arguments {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, argument: &impl Argument) -> &mut Self {
        argument.pack(self);
        self
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn push_scalar(&mut self, bytes: &[u8]) {
        self.bytes.resize(self.bytes.len().next_multiple_of(bytes.len()), 0);
        self.bytes.extend_from_slice(bytes);
    }
}

/// A value that a kernel can take: a number, or device memory, which is passed as its address.
pub trait Argument {
    fn pack(&self, arguments: &mut Arguments);
}

macro_rules! scalar_arguments {
    ($($scalar:ty)*) => {$(
        impl Argument for $scalar {
            fn pack(&self, arguments: &mut Arguments) {
                arguments.push_scalar(&self.to_le_bytes());
            }
        }
    )*};
}

scalar_arguments!(u8 u16 u32 u64 i8 i16 i32 i64 f32 f64);

impl<T: Pod> Argument for DeviceMemory<T> {
    fn pack(&self, arguments: &mut Arguments) {
        self.address().pack(arguments);
    }
}

/// A tuple of [`Argument`]s: the signature of a [`TypedKernel`](crate::TypedKernel).
pub trait ArgumentList {
    fn pack(&self) -> Arguments;
}

impl ArgumentList for () {
    fn pack(&self) -> Arguments {
        Arguments::new()
    }
}

macro_rules! argument_lists {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Argument, $($rest: Argument),*> ArgumentList for ($first, $($rest),*) {
            #[expect(non_snake_case, reason = "each field is named after its type parameter")]
            fn pack(&self) -> Arguments {
                let ($first, $($rest),*) = self;
                let mut arguments = Arguments::new();
                arguments.push($first)$(.push($rest))*;
                arguments
            }
        }
        argument_lists!($($rest)*);
    };
}

argument_lists!(A B C D E F G H I J K L);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_are_aligned_to_their_size() {
        let packed = (1u8, 2u16, 3u8, 4u64).pack();
        assert_eq!(packed.as_bytes(), [1, 0, 2, 0, 3, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0]);
    }
}
