//! The intrinsics that inspect and decorate functions.

use jitpad_ir::{
    Arithmetic, Constant, Function, FunctionType, Name, Op, Options, Role, Subscript, SyntaxOp, TypeKind, Value,
};
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};

/// An intrinsic on function values.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FunctionIntrinsic {
    /// `(function, role, numba, boundscheck, fastmath, quiet_division, parallel?)`: the function with these options.
    Decorate,
    /// `(function, declaration)`: the function with explicit signatures.
    Declare,
    /// `(function)`: whether it was built to have typed locals.
    ReportsAssignments,
    /// `(function)`: how many parameters it has.
    ParameterCount,
    /// `(function)`: the tuple of its parameters' names.
    ParameterNames,
    /// `(function, position)`: the tuple of the indices with which it subscripts that parameter. Each is a tuple of
    /// ints, or `None` if it is not written with literals.
    LiteralIndices,
    /// `(jitted function, a type for each parameter)`: the type of its result.
    ReturnedType,
    /// `(module, text)`: the value of an expression in a prelude module, or `None` if it is not a constant.
    Evaluate,
    /// `(value)`: see `want_literal`.
    WantLiteral,
    /// `(signature, function)`: see `number_function`.
    NumberFunction,
    /// `(signature, number, action)`: see `with_numbered_function`.
    WithNumberedFunction,
    /// `(function)`: whether it is the prelude's.
    IsLibrary,
    /// `(value)`: whether it is a function with code, and not an intrinsic.
    IsPlainFunction,
    /// `(function)`: whether it is under `@cuda.jit`.
    IsKernel,
    /// `(function)`: its name.
    FunctionName,
    /// `(function, name)`: the function under another name.
    Renamed,
    /// `(function)`: its docstring, or `None`.
    Docstring,
    /// `(name)`: the target's canonical name. An unknown name raises an error that lists the targets.
    Target,
}

impl Inferrer<'_> {
    pub(super) fn function_intrinsic(&mut self, intrinsic: FunctionIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            FunctionIntrinsic::Decorate => {
                let flags = args
                    .get(2..)?
                    .iter()
                    .map(|&flag| Some(self.out.function.as_integer(flag)? != 0))
                    .collect::<Option<Vec<_>>>()?;
                let [numba, boundscheck, fastmath, quiet_division, ref parallel @ ..] = flags[..] else { return None };
                let parallel = parallel == [true];
                let roles = [
                    ("plain", Role::Plain),
                    ("helper", Role::Helper),
                    ("kernel", Role::Kernel),
                    ("chooser", Role::OverloadSelector),
                ];
                let role =
                    roles.into_iter().find(|(name, _)| self.text_of(args[1]).is_some_and(|text| text == *name))?.1;
                let arithmetic = if numba { Arithmetic::Numba } else { Arithmetic::Python };
                Some(self.with_options(
                    args[0],
                    Options {
                        role,
                        arithmetic,
                        unchecked: !boundscheck,
                        fastmath,
                        quiet_division,
                        parallel,
                        is_wide: false,
                    },
                ))
            }
            FunctionIntrinsic::Declare => done(self.declare(*args.first()?, Some(*args.get(1)?))),
            FunctionIntrinsic::ReportsAssignments => done(self.out.bool(self.reports_assignments(*args.first()?))),
            FunctionIntrinsic::ParameterCount => done(
                self.out.int(self.context.codes()[self.out.ty(*args.first()?).function()?.code].params.len() as i64),
            ),
            FunctionIntrinsic::ParameterNames => {
                let code = self.context.codes()[self.out.ty(*args.first()?).function()?.code].clone();
                let names: Vec<Value> = code.params.iter().map(|param| self.out.constant(param.name)).collect();
                done(self.out.tuple(&names))
            }
            FunctionIntrinsic::LiteralIndices => {
                let code = self.context.codes()[self.out.ty(*args.first()?).function()?.code].clone();
                let param = code.params.get(self.out.function.as_integer(*args.get(1)?)? as usize)?;
                let mut indices = Vec::new();
                for index in literal_indices(&code.body, param.name) {
                    let items: Option<Vec<Value>> = index.map(|it| it.into_iter().map(|n| self.out.int(n)).collect());
                    indices.push(match items {
                        Some(items) => self.out.tuple(&items),
                        None => self.out.none(),
                    });
                }
                done(self.out.tuple(&indices))
            }
            FunctionIntrinsic::ReturnedType => {
                let types = args.get(1..)?.iter().map(|&arg| self.as_type(arg)).collect::<Option<_>>()?;
                Some(self.returned_type(args[0], types).map(|ty| self.type_value(ty)))
            }
            FunctionIntrinsic::Evaluate => {
                let module = self.text_of(*args.first()?)?;
                let text = self.text_of(*args.get(1)?)?;
                let value = self.context.library_expression(&module, &text);
                done(self.out.constant(value.unwrap_or_else(Constant::none)))
            }
            FunctionIntrinsic::WantLiteral => {
                let is_wanted = self.want_literal(*args.first()?);
                done(self.out.bool(is_wanted))
            }
            FunctionIntrinsic::NumberFunction => {
                done(self.number_function(self.out.ty(*args.first()?), self.out.ty(*args.get(1)?)))
            }
            FunctionIntrinsic::WithNumberedFunction => {
                Some(self.with_numbered_function(self.out.ty(*args.first()?), *args.get(1)?, *args.get(2)?))
            }
            FunctionIntrinsic::IsLibrary => done(self.out.bool(self.is_library(*args.first()?))),
            FunctionIntrinsic::IsPlainFunction => done(self.out.bool(self.out.ty(*args.first()?).function().is_some())),
            FunctionIntrinsic::IsKernel => done(
                self.out.bool(self.out.ty(*args.first()?).function().is_some_and(|f| f.options.role == Role::Kernel)),
            ),
            FunctionIntrinsic::FunctionName => done(self.out.constant(self.out.ty(*args.first()?).function()?.name)),
            FunctionIntrinsic::Renamed => {
                let renamed =
                    FunctionType { name: self.text_of(*args.get(1)?)?, ..self.out.ty(args[0]).function()?.clone() };
                done(self.out.emit(Op::Reinterpret, &args[..1], TypeKind::Function(renamed)))
            }
            FunctionIntrinsic::Docstring => {
                let code = self.context.codes()[self.out.ty(*args.first()?).function()?.code].clone();
                done(self.out.constant(code.doc.as_deref().map_or_else(Constant::none, |doc| Name::new(doc).into())))
            }
            FunctionIntrinsic::Target => {
                Some(self.target_named(self.text_of(*args.first()?)?).map(|name| self.out.constant(name)))
            }
        }
    }
}

/// The index of each subscript of a variable in untyped IR, if it consists of literal ints.
fn literal_indices(body: &Function, variable: Name) -> Vec<Option<Vec<i64>>> {
    let is_variable = |value| body.as_inst(value).is_some_and(|inst| inst.op == Op::Bound(variable));
    let subscripts = body.insts().map(|inst| &body[inst]).filter(|it| it.applies(Subscript::GetItem));
    let index = |index: Value| {
        let tuple = body.as_inst(index).filter(|inst| inst.applies(SyntaxOp::Tuple));
        let items = tuple.map_or(vec![index], |tuple| tuple.args.to_vec());
        items.into_iter().map(|item| body.as_integer(item)?.try_into().ok()).collect()
    };
    subscripts.filter(|it| is_variable(it.args[0])).map(|it| index(it.args[1])).collect()
}
