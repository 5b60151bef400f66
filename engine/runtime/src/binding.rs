//! Makes plain Rust functions callable from compiled code.
//!
//! Each function gets an `extern "C"` shim, and a [`Signature`] derived from its Rust type. A test compares those
//! signatures with the ones that `jitpad_abi` declares to the compiler.

use std::mem::MaybeUninit;

use jitpad_ir::{Scalar, Type};
use jitpad_numerics::Matrix;

use crate::string::NewStr;
use crate::{Context, Object, Owned, Result, Shape, Str};

/// The code that a routine's name stands for.
pub(crate) struct Binding {
    pub name: &'static str,
    pub address: usize,
    #[cfg_attr(not(test), expect(dead_code, reason = "only tests check signatures, so start-up does not pay for it"))]
    pub signature: fn() -> Signature,
}

/// What a bound function takes and returns, in the terms of [`jitpad_abi::Routine`].
#[derive(Debug, PartialEq)]
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
    pub raises: bool,
}

/// Defines `routines()`, which binds functions as the routines of the same names.
///
/// A function is either `fn(A, ...) -> R`, which must not panic, or `fn(&mut Context, A, ...) -> Result<R>`. Its
/// arguments are borrowed for the call, so their lifetimes must be generic. An `unsafe fn` is listed with its
/// parameters, and the prelude or pass that emits a call to it has to uphold its contract.
macro_rules! routines {
    (safe [$($safe:ident),* $(,)?] unsafe [$($unsafe:ident $params:tt),* $(,)?]) => {
        pub(crate) fn routines() -> Vec<$crate::binding::Binding> {
            use $crate::binding::Bind;
            vec![
                $(Bind::bind($safe, stringify!($safe)),)*
                $(Bind::bind(routines!(@wrap $unsafe $params), stringify!($unsafe)),)*
            ]
        }
    };
    (@wrap $function:ident (context $(, $param:ident)*)) => {
        // SAFETY: only compiled code can reach this closure, and it upholds the routine's contract.
        |context: &mut $crate::Context<'_> $(, $param)*| unsafe { $function(context $(, $param)*) }
    };
    (@wrap $function:ident ($($param:ident),*)) => {
        // SAFETY: as above.
        |$($param),*| unsafe { $function($($param),*) }
    };
    ($($safe:ident),* $(,)?) => {
        routines! { safe [$($safe),*] unsafe [] }
    };
}
pub(crate) use routines;

/// The arrays that the prelude's `_lend` passes to a routine.
pub(crate) type Matrices<'a, const N: usize> = &'a [Matrix<'a>; N];

/// A type that compiled code passes in one register.
pub(crate) trait Abi {
    fn ty() -> Type;
}

/// What a routine that can raise may return: a value in one register, a pair of those, or something that converts to
/// one.
pub(crate) trait Returned {
    /// The form in which compiled code gets the value, which has the layout of [`Returned::ty`].
    type Raw;

    fn ty() -> Type;

    fn into_raw(self) -> Result<Self::Raw>;
}

macro_rules! plain_types {
    ($($rust:ty => $ty:expr,)*) => {$(
        impl Abi for $rust {
            fn ty() -> Type {
                $ty
            }
        }

        impl Returned for $rust {
            type Raw = $rust;

            fn ty() -> Type {
                $ty
            }

            fn into_raw(self) -> Result<$rust> {
                Ok(self)
            }
        }
    )*};
}

plain_types! {
    () => Type::none(),
    bool => Type::bool(),
    i64 => Type::int(),
    u64 => Scalar::U64.into(),
    f32 => Scalar::F32.into(),
    f64 => Type::float(),
    *mut u8 => Scalar::Ptr.into(),
}

impl Abi for Object<'_> {
    fn ty() -> Type {
        Scalar::Ref.into()
    }
}

impl Abi for Option<Object<'_>> {
    fn ty() -> Type {
        Scalar::Ref.into()
    }
}

impl Abi for Str<'_> {
    fn ty() -> Type {
        Type::str()
    }
}

impl Abi for &'static Shape {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

impl<const N: usize> Abi for Matrices<'_, N> {
    fn ty() -> Type {
        Scalar::Ptr.into()
    }
}

impl Returned for Owned {
    type Raw = Owned;

    fn ty() -> Type {
        Scalar::Ref.into()
    }

    fn into_raw(self) -> Result<Owned> {
        Ok(self)
    }
}

impl Returned for NewStr {
    type Raw = Owned;

    fn ty() -> Type {
        Type::str()
    }

    fn into_raw(self) -> Result<Owned> {
        Ok(self.into_owned())
    }
}

impl Returned for String {
    type Raw = Owned;

    fn ty() -> Type {
        Type::str()
    }

    fn into_raw(self) -> Result<Owned> {
        Str::allocate(&self)
    }
}

#[repr(C)]
pub(crate) struct RawPair<A, B>(A, B);

impl<A: Abi, B: Abi> Returned for (A, B) {
    type Raw = RawPair<A, B>;

    fn ty() -> Type {
        Type::tuple([A::ty(), B::ty()])
    }

    fn into_raw(self) -> Result<RawPair<A, B>> {
        Ok(RawPair(self.0, self.1))
    }
}

/// A function that can be a routine. `Marker` only keeps the implementations from overlapping.
pub(crate) trait Bind<Marker> {
    fn bind(self, name: &'static str) -> Binding;
}

/// Makes the only value of a zero-sized function type.
///
/// # Safety
/// A value of type `F` has existed.
unsafe fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a routine is a function item") };
    // SAFETY: the type has no bytes, so this is a copy of the value that existed.
    unsafe { std::mem::zeroed() }
}

pub(crate) struct Raising;

macro_rules! arities {
    ($(($($arg:ident: $A:ident),*))*) => {$(
        impl<F: Fn($($A),*) -> R + Copy, R: Abi, $($A: Abi),*> Bind<fn($($A),*) -> R> for F {
            fn bind(self, name: &'static str) -> Binding {
                extern "C" fn shim<F: Fn($($A),*) -> R + Copy, R, $($A),*>($($arg: $A),*) -> R {
                    // SAFETY: `bind` was given a value of this type.
                    let function = unsafe { conjure::<F>() };
                    function($($arg),*)
                }
                let address = shim::<F, R, $($A),*> as *const () as usize;
                let signature = || Signature { params: vec![$($A::ty()),*], result: R::ty(), raises: false };
                Binding { name, address, signature }
            }
        }

        impl<F, R: Returned, $($A: Abi),*> Bind<(Raising, fn($($A),*) -> R)> for F
        where
            F: Fn(&mut Context<'_>, $($A),*) -> Result<R> + Copy,
        {
            fn bind(self, name: &'static str) -> Binding {
                unsafe extern "C" fn shim<F: Fn(&mut Context<'_>, $($A),*) -> Result<R> + Copy, R: Returned, $($A),*>(
                    context: &mut Context<'_>,
                    result: *mut MaybeUninit<R::Raw>,
                    $($arg: $A),*
                ) -> bool {
                    // SAFETY: the caller passes room for a value of `R::ty()`, or null if that takes none.
                    let write = |raw| unsafe { result.as_mut() }.map(|room| room.write(raw));
                    let succeeded = crate::panics::catch_nested_panic(|| {
                        // SAFETY: `bind` was given a value of this type.
                        let function = unsafe { conjure::<F>() };
                        let outcome = function(context, $($arg),*).and_then(R::into_raw);
                        outcome.map(write).map_err(|error| context.raise(error)).is_ok()
                    });
                    succeeded.map_err(|panic| context.raise(panic)).unwrap_or(false)
                }
                let address = shim::<F, R, $($A),*> as *const () as usize;
                let signature = || Signature { params: vec![$(<$A as Abi>::ty()),*], result: R::ty(), raises: true };
                Binding { name, address, signature }
            }
        }
    )*};
}

arities! {
    ()
    (a: A)
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, g: G)
    (a: A, b: B, c: C, d: D, e: E, g: G, h: H)
}
