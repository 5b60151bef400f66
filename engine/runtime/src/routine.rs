//! Makes plain Rust functions callable from compiled code. A routine's signature is derived from the function's own,
//! so the prelude cannot call it with the wrong types.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use jitpad_ir::{Diagnostic, ErrorKind, Scalar, Type};
use rustc_hash::FxHashMap;

use crate::{Context, Result};

#[derive(Clone)]
pub struct Routine {
    pub name: &'static str,
    pub address: usize,
    pub params: Vec<Type>,
    pub result: Type,
    /// Whether it is called as compiled functions are, `(context, result address, arguments...) -> succeeded`.
    /// Otherwise it takes its arguments alone and returns its result, which depends on nothing else.
    pub raises: bool,
    pub changes: Changes,
}

/// The most that a routine may change, which decides whether threads may call it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Changes {
    /// An array that its caller has just made for the result.
    Result,
    /// What its arguments lead to.
    Arguments,
    Session,
}

impl Routine {
    pub fn find(name: &str) -> Option<&'static Routine> {
        static ROUTINES: LazyLock<FxHashMap<&str, Routine>> =
            LazyLock::new(|| crate::all_routines().map(|routine| (routine.name, routine)).collect());
        ROUTINES.get(name)
    }

    /// The routine that computes what this one of the C library does, in a way that LLVM can vectorise.
    pub fn vector_twin(name: &str) -> Option<&'static Routine> {
        Routine::find(&format!("vector_{name}"))
    }

    /// The math function of the C library that a routine is or stands in for. Devices have those too.
    pub fn in_libm(name: &str) -> Option<&'static str> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| crate::math::routines().iter().map(|it| it.name).collect());
        NAMES.iter().copied().find(|&it| it == name.trim_start_matches("vector_"))
    }
}

/// Lists functions as routines of the same names. Each is either `fn(A, ...) -> R`, which must not panic, or
/// `fn(&mut Context, A, ...) -> Result<R>`.
macro_rules! routines {
    ($($function:ident),* $(,)?) => {
        pub(crate) fn routines() -> Vec<$crate::Routine> {
            vec![$($crate::routine::IntoRoutine::into_routine($function, stringify!($function))),*]
        }
    };
}
pub(crate) use routines;

/// A type that compiled code passes in one register.
pub(crate) trait Abi {
    fn ty() -> Type;
}

/// What a raising routine may return: a value in one register, a tuple of those, or what converts to one.
pub(crate) trait Returned {
    /// Laid out as [`Returned::ty`] is.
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

#[repr(C)]
pub(crate) struct Pair<A, B>(A, B);

impl<A: Abi, B: Abi> Returned for (A, B) {
    type Raw = Pair<A, B>;

    fn ty() -> Type {
        Type::tuple([A::ty(), B::ty()])
    }

    fn into_raw(self) -> Result<Pair<A, B>> {
        Ok(Pair(self.0, self.1))
    }
}

/// `Signature` only keeps the implementations apart.
pub(crate) trait IntoRoutine<Signature> {
    fn into_routine(self, name: &'static str) -> Routine;
}

/// The one value of a function item's type.
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a routine is a function item") };
    // SAFETY: the type has no bytes, and `into_routine` was given a value of it, which is `Copy`.
    unsafe { std::mem::zeroed() }
}

pub(crate) struct Raising;

macro_rules! arities {
    ($(($($arg:ident: $A:ident),*))*) => {$(
        impl<F: Fn($($A),*) -> R + Copy, R: Abi, $($A: Abi),*> IntoRoutine<fn($($A),*) -> R> for F {
            fn into_routine(self, name: &'static str) -> Routine {
                extern "C" fn shim<F: Fn($($A),*) -> R + Copy, R, $($A),*>($($arg: $A),*) -> R {
                    conjure::<F>()($($arg),*)
                }
                let address = shim::<F, R, $($A),*> as *const () as usize;
                Routine { name, address, params: vec![$($A::ty()),*], result: R::ty(), raises: false, changes: Changes::Session }
            }
        }

        impl<F, R: Returned, $($A: Abi),*> IntoRoutine<(Raising, fn($($A),*) -> R)> for F
        where
            F: Fn(&mut Context<'_>, $($A),*) -> Result<R> + Copy,
        {
            fn into_routine(self, name: &'static str) -> Routine {
                extern "C" fn shim<F: Fn(&mut Context<'_>, $($A),*) -> Result<R> + Copy, R: Returned, $($A),*>(
                    context: &mut Context<'_>,
                    result: *mut MaybeUninit<R::Raw>,
                    $($arg: $A),*
                ) -> bool {
                    // SAFETY: the caller passes room for a value of `R::ty()`, or null if that takes none.
                    let write = |raw| unsafe { result.as_mut() }.map(|room| room.write(raw));
                    let succeeded = crate::catch_panic(|| {
                        let outcome = conjure::<F>()(context, $($arg),*).and_then(R::into_raw);
                        outcome.map(write).map_err(|error| context.raise(error)).is_ok()
                    });
                    succeeded.map_err(|panic| context.raise(panic)).unwrap_or(false)
                }
                let address = shim::<F, R, $($A),*> as *const () as usize;
                Routine { name, address, params: vec![$(<$A as Abi>::ty()),*], result: R::ty(), raises: true, changes: Changes::Session }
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

/// A panic cannot unwind through compiled frames, so it becomes an error here.
pub(crate) fn contain<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    crate::catch_panic(run)?
}

/// Shorthand for the errors of routines.
pub(crate) fn fail<T>(kind: ErrorKind, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(kind, message))
}
