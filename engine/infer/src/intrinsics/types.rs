//! The intrinsics that inspect types and constants.

use jitpad_ir::{Arithmetic, Place, Type, TypeKind, Value};
use jitpad_prelude::Class;
use strum::EnumString;

use crate::inferrer::{Args, Flow, Inferrer, done};
use crate::lattice::storable;
use crate::promotion::{complex_part, in_numpy, is_half, promote};
use crate::speculation::hashes_as_python;
use crate::type_names::{class_of, name_in_errors};

/// An intrinsic that answers a question at compile time.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum TypeIntrinsic {
    /// `(value, class)`: the builtin. It is the one intrinsic that users can call.
    Isinstance,
    /// `(value)`: its static type, which may be a union.
    TypeOf,
    /// `(type)`: a value of that type, with every leaf zero. Only its type may be used.
    Zeroed,
    /// `(type or class)`: the class's name.
    ClassName,
    /// `(type)`: the type in full, as text.
    TypeName,
    /// `(type)`: its class, as Python's messages name it.
    NameInErrors,
    /// `(value)`: whether it is a type, and not just a class without its parameters.
    IsType,
    /// `(type or class)`: whether it is a type of numbers, and so can be an array's.
    IsScalarType,
    /// `(type)`: its discriminant in `Scalar`.
    ScalarKind,
    /// `(type, type)`: whether they are exactly the same type. `is` compares only their classes.
    SameType,
    /// `(type)`: the tuple of its variants. A type that is not a union has one, and an unsolved type variable has none.
    Variants,
    /// `(types...)`: the type that holds the values of them all.
    Join,
    /// `(function, arguments...)`: the type that a container would store the call's result as. Nothing is called.
    ResultType,
    /// `(type)`: its bytes in memory.
    SizeOf,
    /// `(value)`: whether it is known when compiling.
    IsConstant,
    /// `(value)`: moves a constant into its type, so that it stays constant as a field of a record or a tuple.
    Static,
    /// `(constant int or str)`: its text, as a constant.
    ConstantText,
    /// `(constant str)`: its length, as a constant.
    ConstantLength,
    /// `(value, name)`: whether its class has that member.
    HasMember,
    /// `(tuple, name)`: whether the class of any item may have that member.
    AnyHasMember,
    /// `()`: whether Numba's arithmetic applies.
    IsNumba,
    /// `()`: whether this function's ints may outgrow 64 bits.
    IsWide,
    /// `()`: whether this code runs on a device.
    OnDevice,
    /// `()`: whether this is host code for a device's target, which may launch kernels on its arrays.
    IsStaged,
    /// `()`: whether this code is in a `@cuda.jit` kernel, and not just offloaded.
    InKernel,
    /// `()`: whether the CPU has an instruction for `mul_add`.
    HasFma,
    /// `()`: whether CPython can take over.
    IsSpeculative,
    /// `()`: the minor number of Python's version.
    PythonMinor,
    /// `(type)`: whether its values have the hashes that CPython gives them.
    HashesAsPython,
    /// `(text, characters)`: false if the text is a constant that has none of the characters.
    MayContain,
    /// `(number)`: whether dividing by a zero of its type raises.
    RaisesOnZero,
    /// `(type, type)`: the type that arithmetic converts two real scalars to.
    Promote,
    /// `(type, type)`: like `Promote` for array elements, which are never weak and always follow NumPy's rules.
    PromoteStrong,
    /// `(type)`: the NumPy type that corresponds to a Python number type.
    NumpyType,
}

impl Inferrer<'_> {
    pub(super) fn type_intrinsic(&mut self, intrinsic: TypeIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            TypeIntrinsic::Isinstance => Some(self.is_instance(*args.first()?, *args.get(1)?)),
            TypeIntrinsic::TypeOf => done(self.type_value(self.out.ty(*args.first()?))),
            TypeIntrinsic::Zeroed => done(self.out.zeroed(self.as_type(*args.first()?)?)),
            TypeIntrinsic::ClassName => {
                let own = self.out.ty(*args.first()?).user_class().map(|class| class.name);
                done(self.out.constant(own.or(self.as_class(args[0]))?))
            }
            TypeIntrinsic::TypeName => done(self.text(&self.as_type(*args.first()?)?.to_string())),
            TypeIntrinsic::NameInErrors => done(self.text(&name_in_errors(self.as_type(*args.first()?)?))),
            TypeIntrinsic::IsType => done(self.out.bool(self.as_type(*args.first()?).is_some())),
            TypeIntrinsic::IsScalarType => done(
                self.out.bool(
                    self.as_type(*args.first()?)
                        .is_some_and(|ty| complex_part(ty).unwrap_or(ty).scalar().is_some() || is_half(ty)),
                ),
            ),
            TypeIntrinsic::ScalarKind => done(self.out.int(self.as_type(*args.first()?)?.scalar()? as i64)),
            TypeIntrinsic::SameType => {
                done(self.out.bool(self.as_type(*args.first()?)? == self.as_type(*args.get(1)?)?))
            }
            TypeIntrinsic::Variants => {
                let ty = self.as_type(*args.first()?)?;
                let solved = ty.variants().iter().filter(|variant| !matches!(variant.kind(), TypeKind::Var(_)));
                let variants: Vec<Value> = solved.map(|&variant| self.type_value(variant)).collect();
                done(self.out.tuple(&variants))
            }
            TypeIntrinsic::Join => {
                let joined =
                    args.iter().try_fold(Type::never(), |all, &arg| Some(self.join(all, self.as_type(arg)?)))?;
                done(self.type_value(joined))
            }
            TypeIntrinsic::ResultType => {
                let ty = self.result_type(*args.first()?, &Args::of(&args[1..]));
                done(self.type_value(storable(ty)))
            }
            TypeIntrinsic::SizeOf => done(self.out.int(self.as_type(*args.first()?)?.layout().size.into())),
            TypeIntrinsic::IsConstant => done(self.out.bool(self.constant_of(*args.first()?).is_some())),
            TypeIntrinsic::Static => done(self.wrap_literal(*args.first()?)),
            TypeIntrinsic::ConstantText => {
                let constant = self.constant_of(*args.first()?)?;
                done(
                    self.text(
                        &constant
                            .as_text()
                            .map(|text| text.to_string())
                            .or(constant.as_integer().map(|n| n.to_string()))?,
                    ),
                )
            }
            TypeIntrinsic::ConstantLength => done(self.out.int(self.text_of(*args.first()?)?.chars().count() as i64)),
            TypeIntrinsic::HasMember => {
                let found = self.has_member(self.out.ty(*args.first()?), &self.text_of(*args.get(1)?)?);
                done(self.out.bool(found))
            }
            TypeIntrinsic::AnyHasMember => {
                let items = self.out.ty(*args.first()?).items()?;
                let name = self.text_of(*args.get(1)?)?;
                let found = items.iter().flat_map(Type::variants).any(|&ty| match ty.instance().or(ty.user_class()) {
                    Some(_) => self.has_member(ty, &name),
                    None => Class::member(&class_of(ty), &name).is_some(),
                });
                done(self.out.bool(found))
            }
            TypeIntrinsic::IsNumba => done(self.out.bool(self.is_numba())),
            TypeIntrinsic::IsWide => done(self.out.bool(self.mode.options.is_wide)),
            TypeIntrinsic::OnDevice => {
                self.findings.depends_on_place = true;
                done(self.out.bool(self.mode.place != Place::Host))
            }
            TypeIntrinsic::IsStaged => {
                self.findings.depends_on_place = true;
                done(self.out.bool(self.is_staged))
            }
            TypeIntrinsic::InKernel => done(self.out.bool(self.mode.place == Place::Kernel)),
            TypeIntrinsic::HasFma => done(self.out.bool(jitpad_abi::cpu_has_fma())),
            TypeIntrinsic::IsSpeculative => done(self.out.bool(self.mode.is_speculative)),
            TypeIntrinsic::PythonMinor => done(self.out.int(self.context.python_version().1.into())),
            TypeIntrinsic::HashesAsPython => done(self.out.bool(hashes_as_python(self.as_type(*args.first()?)?))),
            TypeIntrinsic::MayContain => {
                let characters = self.text_of(*args.get(1)?)?;
                let may = self.text_of(*args.first()?).is_none_or(|text| text.contains(|it| characters.contains(it)));
                done(self.out.bool(may))
            }
            TypeIntrinsic::RaisesOnZero => done(self.out.bool(self.raises_on_zero(self.out.ty(*args.first()?)))),
            TypeIntrinsic::Promote => {
                let promoted =
                    promote(self.as_type(*args.first()?)?, self.as_type(*args.get(1)?)?, self.mode.options.arithmetic)?;
                done(self.type_value(promoted))
            }
            TypeIntrinsic::PromoteStrong => {
                let promoted = promote(
                    in_numpy(self.as_type(*args.first()?)?),
                    in_numpy(self.as_type(*args.get(1)?)?),
                    Arithmetic::Python,
                )?;
                done(self.type_value(promoted))
            }
            TypeIntrinsic::NumpyType => done(self.type_value(in_numpy(self.as_type(*args.first()?)?))),
        }
    }
}
