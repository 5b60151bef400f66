//! The primitives that the prelude is built on. Users reach none of them but `isinstance`.

use jitpad_ir::{
    Arithmetic, ArrayType, Callee, CompareOp, Constant, ErrorKind, Fault, Flags, FunctionType, Inst, Name, Op, Options,
    Region, Role, Scalar, Space, Type, TypeKind, Value,
};
use jitpad_runtime::Header;

use super::binding::Args;
use super::classes::{class_of, name_in_errors};
use super::promotion::{common_dtype, complex_part, in_numba, in_numpy, promote};
use super::{Flow, Inferrer};
use crate::Service;
use crate::specialisation::Place;

/// `None` means that the prelude passed the wrong operands.
type Rule = fn(&mut Inferrer<'_>, &[Value]) -> Option<Flow>;

/// Each comment gives the operands and the result.
const INTRINSICS: &[(&str, Rule)] = &[
    // Types and constants.
    ("isinstance", |this, args| Some(this.is_instance(*args.first()?, *args.get(1)?))),
    // (value): its type, a union's whole.
    ("_type_of", |this, args| done(this.type_value(this.out.ty(*args.first()?)))),
    // (type): a value of that type, with every leaf zero. Only its type may be used.
    ("_zeroed", |this, args| done(this.out.zeroed(this.as_type(*args.first()?)?))),
    // (type or class): the class's name.
    ("_class_name", |this, args| done(this.out.constant(this.as_class(*args.first()?)?))),
    // (type): the type in full, and its class as Python's messages name it.
    ("_type_name", |this, args| done(this.text(&this.as_type(*args.first()?)?.to_string()))),
    ("_name_in_errors", |this, args| done(this.text(&name_in_errors(this.as_type(*args.first()?)?)))),
    // (type or class): whether it is a type of numbers, and so can be an array's.
    ("_is_scalar_type", |this, args| {
        done(
            this.out
                .bool(this.as_type(*args.first()?).is_some_and(|ty| complex_part(ty).unwrap_or(ty).scalar().is_some())),
        )
    }),
    // (type): its number in the order of `Scalar`.
    ("_scalar_kind", |this, args| done(this.out.int(this.as_type(*args.first()?)?.scalar()? as i64))),
    // (type, type): whether they are exactly one type, where `is` compares classes.
    ("_same_type", |this, args| done(this.out.bool(this.as_type(*args.first()?)? == this.as_type(*args.get(1)?)?))),
    // (type): the tuple of its variants, which is one unless it is a union. A container that never held anything has none.
    ("_variants", |this, args| {
        let ty = this.as_type(*args.first()?)?;
        let settled = ty.variants().iter().filter(|variant| !matches!(variant.kind(), TypeKind::Var(_)));
        let variants: Vec<Value> = settled.map(|&variant| this.type_value(variant)).collect();
        done(this.out.tuple(&variants))
    }),
    // (types...): the type that holds the values of them all.
    ("_join", |this, args| {
        let joined = args.iter().try_fold(Type::never(), |all, &arg| Some(this.join(all, this.as_type(arg)?)))?;
        done(this.type_value(joined))
    }),
    // (function, arguments...): the type under which a container would keep its result. Nothing is called.
    ("_result_type", |this, args| {
        let ty = this.result_type(*args.first()?, &Args::of(&args[1..]));
        done(this.type_value(super::containers::storable(ty)))
    }),
    // (type): its bytes in memory.
    ("_size_of", |this, args| done(this.out.int(this.as_type(*args.first()?)?.layout().size.into()))),
    // (value): whether it is known when compiling.
    ("_is_constant", |this, args| done(this.out.bool(this.constant_of(*args.first()?).is_some()))),
    // (value): a constant moved into its type, for a record's field or a tuple's item. Reading it gives it back.
    ("_static", |this, args| done(this.wrap_literal(*args.first()?))),
    // (constant int or str): its text, as a constant.
    ("_constant_text", |this, args| {
        let constant = this.constant_of(*args.first()?)?;
        done(
            this.text(
                &constant.as_text().map(|text| text.to_string()).or(constant.as_integer().map(|n| n.to_string()))?,
            ),
        )
    }),
    // (value, name): whether its class has that member.
    ("_has_member", |this, args| {
        let found = this.member(class_of(this.out.ty(*args.first()?)), &this.text_of(*args.get(1)?)?);
        done(this.out.bool(found.is_some()))
    }),
    // (tuple, name): whether the class of any item may have that member.
    ("_any_has_member", |this, args| {
        let items = this.out.ty(*args.first()?).items()?;
        let name = this.text_of(*args.get(1)?)?;
        let mut classes = items.iter().flat_map(Type::variants).map(|&variant| class_of(variant));
        let found = classes.any(|class| this.compiler.prelude.member(class, &name).is_some());
        done(this.out.bool(found))
    }),
    // (): whether Numba's table applies, and whether this code runs on a device.
    ("_is_numba", |this, _| done(this.out.bool(this.is_numba()))),
    ("_on_device", |this, _| {
        this.facts.depends_on_place = true;
        done(this.out.bool(this.mode.place != Place::Host))
    }),
    // (): whether CPython can take over, and the minor number of its version.
    ("_is_speculative", |this, _| done(this.out.bool(this.mode.is_speculative))),
    ("_python_minor", |this, _| done(this.out.int(this.compiler.python_version().1.into()))),
    // (type): whether its values have the hashes that CPython gives them.
    ("_hashes_as_python", |this, args| {
        done(this.out.bool(crate::speculation::hashes_as_python(this.as_type(*args.first()?)?)))
    }),
    // (number): whether dividing by a zero of its type raises.
    ("_raises_on_zero", |this, args| done(this.out.bool(this.raises_on_zero(this.out.ty(*args.first()?))))),
    // (type, type): the type that arithmetic converts two real scalars to.
    ("_promote", |this, args| {
        let promoted =
            promote(this.as_type(*args.first()?)?, this.as_type(*args.get(1)?)?, this.mode.options.arithmetic)?;
        done(this.type_value(promoted))
    }),
    // (type, type): the same for two arrays' elements, which are never weak and follow NumPy under Numba too.
    ("_promote_strong", |this, args| {
        let promoted = promote(
            in_numpy(this.as_type(*args.first()?)?),
            in_numpy(this.as_type(*args.get(1)?)?),
            Arithmetic::Python,
        )?;
        done(this.type_value(promoted))
    }),
    // (type): NumPy's type for a Python number's.
    ("_numpy_type", |this, args| done(this.type_value(in_numpy(this.as_type(*args.first()?)?)))),
    // Errors.
    // (exception class): its number.
    ("_exception_kind", |this, args| done(this.out.int(this.exception_class(*args.first()?)? as i64))),
    // (exception): its class, as a union of them all.
    ("_class_of_exception", |this, args| Some(this.class_of_exception(*args.first()?))),
    // (class, class).
    ("_is_subclass", |this, args| {
        let class = this.as_class(*args.first()?)?;
        let base = this.as_class(*args.get(1)?)?;
        let descends = match class.parse::<ErrorKind>().ok().zip(base.parse::<ErrorKind>().ok()) {
            Some((class, base)) => base.catches() & class.catches() == class.catches(),
            None => this.compiler.prelude.lineage(class).contains(&base),
        };
        done(this.out.bool(descends))
    }),
    // (condition, class, message, ints...): raises unless the condition holds, with the ints in place of each `{}`.
    ("_guard", |this, args| {
        let ([condition, class, message], operands) = args.split_first_chunk()?;
        let mut types = operands.iter().chain([condition]).flat_map(|&value| this.out.ty(value).variants().to_vec());
        types.all(|ty| ty.scalar().is_some()).then_some(())?;
        let truth = this.split(*condition, &mut |this, variant| Ok(this.out.cast(variant, Type::bool())));
        let Ok(condition) = &truth else { return Some(truth) };
        let fault = Fault::new(this.exception_class(*class)?, this.text_of(*message)?);
        let condition = *condition;
        let operands = operands.iter().map(|&n| this.out.cast(n, Type::int())).collect::<Vec<_>>();
        this.out.guard(condition, fault, &operands);
        Some(if this.out.function.as_integer(condition) == Some(0) {
            Err(super::Diverged)
        } else {
            Ok(this.out.none())
        })
    }),
    // Machine operations.
    // (name, operands...): a unary, binary or comparing instruction, by its name in the IR, on scalars of one type.
    ("_op", |this, args| {
        let name = this.text_of(*args.first()?)?;
        let operands = &args[1..];
        done(match *operands {
            [x] => this.out.unary(name.parse().ok()?, x),
            [x, y] if this.out.ty(x).scalar()? != this.out.ty(y).scalar()? => return None,
            [x, y] => match name.parse() {
                Ok(op) => this.out.compare(op, x, y),
                Err(_) => this.out.binary(name.parse().ok()?, x, y),
            },
            _ => return None,
        })
    }),
    // (name, x, y): whether `add`, `sub` or `mul` would wrap.
    ("_overflows", |this, args| {
        done(this.out.test(Op::Overflows(this.text_of(*args.first()?)?.parse().ok()?), args.get(1..3)?))
    }),
    // (number, type): converts as C does, with no check. Under Numba's table, `np.int64` gives `int` and so on.
    ("_cast", |this, args| {
        let to = this.as_type(*args.get(1)?)?;
        let to = if this.is_numba() { in_numba(to) } else { to };
        Some(this.split(args[0], &mut |this, number| Ok(this.cast_number(number, to))))
    }),
    // (Python int, type): converts, and outside Numba checks that it fits.
    ("_fit", |this, args| done(this.fit(*args.first()?, this.as_type(*args.get(1)?)?))),
    ("_bitcast", |this, args| done(this.out.emit(Op::Bitcast, args.get(..1)?, this.as_type(*args.get(1)?)?))),
    // (value, type): the same leaves under another type.
    ("_reinterpret", |this, args| done(this.out.emit(Op::Reinterpret, args.get(..1)?, this.as_type(*args.get(1)?)?))),
    // (value, type): the value in a union, or another type that joining with it leaves unchanged.
    ("_widen", |this, args| Some(this.coerce(*args.first()?, this.as_type(*args.get(1)?)?))),
    // Tuples and records.
    ("_count", |this, args| done(this.out.int(this.out.ty(*args.first()?).fields()?.len() as i64))),
    // (aggregate, constant index).
    ("_field", |this, args| done(this.field(*args.first()?, this.out.function.as_integer(*args.get(1)?)? as usize))),
    // (class, fields...): a record.
    ("_make", |this, args| done(this.out.record(&this.as_class(*args.first()?)?, &args[1..]))),
    // (function, tuples...): the tuple of its results for the items at each position.
    ("_map", |this, args| {
        let columns = args.get(1..)?.iter().map(|&tuple| this.items(tuple)).collect::<Option<Vec<_>>>()?;
        let rows = (0..columns.iter().map(Vec::len).min()?)
            .map(|at| columns.iter().map(|items| items[at]).collect::<Vec<_>>());
        let results = rows.map(|row| this.call(args[0], &Args::of(&row))).collect::<Flow<Vec<_>>>();
        Some(results.map(|results| this.out.tuple(&results)))
    }),
    // (function, tuple, first): `function(function(first, tuple[0]), tuple[1])` and so on.
    ("_fold", |this, args| {
        let items = this.items(*args.get(1)?)?;
        let first = *args.get(2)?;
        Some(items.into_iter().try_fold(first, |all, item| this.call(args[0], &Args::of(&[all, item]))))
    }),
    // (keywords, keywords): both, without those of the first that the second names too.
    ("_override", |this, args| Some(this.override_keywords(*args.first()?, *args.get(1)?))),
    // (constant count): the tuple `(0, 1, ...)`.
    ("_indices", |this, args| {
        let indices: Vec<Value> =
            (0..this.out.function.as_integer(*args.first()?)?).map(|n| this.out.int(n as i64)).collect();
        done(this.out.tuple(&indices))
    }),
    // Iteration: (step, iterable, cursor...), where the step is `start`, `seek`, `more`, `item` or `after`.
    ("_step", |this, args| Some(this.apply(this.text_of(*args.first()?)?, &args[1..]))),
    // (counter, stop): the test of a `prange` loop.
    ("_has_round", |this, args| {
        this.note_work(crate::device::Work::Spread);
        let test = Inst::new(Op::Compare(CompareOp::Lt), args.get(..2)?, this.out.location);
        done(this.out.push(Inst { flags: Flags { parallel: true, ..Flags::default() }, ..test }, Type::bool()))
    }),
    // (): the threads that a `prange` loop may have.
    ("_most_threads", |this, _| done(this.out.int(jitpad_runtime::most_threads() as i64))),
    // (generator): whether its body may raise `StopIteration`.
    ("_may_stop", |this, args| {
        let may_stop = this.may_stop(*args.first()?);
        done(this.out.bool(may_stop))
    }),
    ("_resume", |this, args| Some(this.resume_generator(*args.first()?))),
    // Objects and memory.
    // (type, fields...): an object.
    ("_new", |this, args| Some(this.new_object(this.as_type(*args.first()?)?, &args[1..]))),
    // (container, index of a type parameter, value): the value as that type, which is settled or widened to suit.
    ("_admit", |this, args| {
        let index = this.out.function.as_integer(*args.get(1)?)? as usize;
        Some(this.admit(this.out.ty(args[0]), index, *args.get(2)?))
    }),
    // (element type, count): a zeroed buffer.
    ("_buffer", |this, args| {
        let element = this.as_type(*args.first()?)?;
        Some(this.allocate(element, *args.get(1)?, TypeKind::Buffer(element).into()))
    }),
    // (buffer or string): the number of its elements, their size, and the address of the first.
    ("_length", |this, args| done(this.out.load(*args.first()?, Header::LENGTH, Region::Frozen, Type::int()))),
    ("_width", |this, args| done(this.out.load(*args.first()?, Header::WIDTH, Region::Frozen, Type::int()))),
    ("_data", |this, args| {
        let header = this.out.int(Header::SIZE.into());
        done(this.out.offset(*args.first()?, header))
    }),
    // (address, bytes).
    ("_offset", |this, args| done(this.out.offset(*args.first()?, *args.get(1)?))),
    // (address, type, region) and (address, value, region).
    ("_load", |this, args| {
        done(this.out.load(*args.first()?, 0, this.text_of(*args.get(2)?)?.parse().ok()?, this.as_type(args[1])?))
    }),
    ("_store", |this, args| {
        this.out.store(*args.first()?, 0, this.text_of(*args.get(2)?)?.parse().ok()?, args[1]);
        done(this.out.none())
    }),
    // (name, address, operands...): the old value.
    ("_atomic", |this, args| {
        done(this.out.emit(
            Op::Atomic(this.text_of(*args.first()?)?.parse().ok()?),
            &args[1..],
            this.out.ty(*args.get(2)?),
        ))
    }),
    // (value): its address on the stack, until this function returns.
    ("_spill", |this, args| {
        let bytes = this.out.ty(*args.first()?).layout().size;
        let address = this.out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr);
        this.out.store(address, 0, Region::Any, args[0]);
        (this.out.ty(args[0]).layout().ref_offsets().count() == 0).then_some(Ok(address))
    }),
    // (value): keeps its objects alive up to here. An address that has crossed a call no longer does.
    ("_keep_alive", |this, args| done(this.out.emit(Op::KeepAlive, args.get(..1)?, Type::none()))),
    // Arrays.
    // (dtype, order, on_device, owner, data, shape, strides). The owner of a view is the array itself, and the order
    // "P" is that of an array whose axes have been permuted.
    ("_array", |this, args| {
        let (&dtype, rest) = args.split_first()?;
        Some(this.split(dtype, &mut |this, dtype| {
            this.make_array(dtype, rest).map_or_else(|| this.bug("_array got the wrong operands"), Ok)
        }))
    }),
    // (array): its element type, and "C", "F" or "A".
    ("_dtype", |this, args| done(this.type_value(this.out.ty(*args.first()?).array()?.dtype))),
    ("_order", |this, args| done(this.text(&this.out.ty(*args.first()?).array()?.order.to_string()))),
    ("_is_permuted", |this, args| done(this.out.bool(this.out.ty(*args.first()?).array()?.is_permuted))),
    ("_is_read_only", |this, args| done(this.out.bool(this.out.ty(*args.first()?).array()?.is_read_only))),
    // (array, whether it is to be read-only).
    ("_with_access", |this, args| {
        let is_read_only = this.out.function.as_integer(*args.get(1)?)? != 0;
        let ty = TypeKind::Array(ArrayType { is_read_only, ..this.out.ty(args[0]).array()? });
        done(this.out.emit(Op::Reinterpret, &args[..1], ty))
    }),
    // (array without elements): the same, with that in its type.
    ("_known_empty", |this, args| {
        let ty = TypeKind::Array(ArrayType { is_empty: true, ..this.out.ty(*args.first()?).array()? });
        done(this.out.emit(Op::Reinterpret, &args[..1], ty))
    }),
    // (array): whether the user's code has made a view of its kind that may span a whole array.
    ("_may_be_view", |this, args| {
        let may_be_view = this.may_be_view(this.out.ty(*args.first()?).array()?);
        done(this.out.bool(may_be_view))
    }),
    // (subscripts, arrays): see `einsum_labels`.
    ("_einsum_labels", |this, args| Some(this.einsum_labels(*args.first()?, this.out.ty(*args.get(1)?).items()?))),
    // (array, indices): the address of an element, unchecked.
    ("_element", |this, args| {
        let operands = [vec![*args.first()?], this.items(*args.get(1)?)?].concat();
        done(this.out.emit(Op::Element, &operands, Scalar::Ptr))
    }),
    // (numbers and arrays): the element type that a ufunc converts them to.
    ("_common_dtype", |this, args| {
        let types = this.items(*args.first()?)?.into_iter().map(|operand| this.out.ty(operand)).collect::<Vec<_>>();
        done(this.type_value(common_dtype(&types, this.mode.options.arithmetic)?))
    }),
    // (arrays or shapes): the shape that they broadcast to.
    ("_broadcast", |this, args| {
        let operands = this.items(*args.first()?)?;
        Some(this.split_all(&operands, &mut |this, operands| {
            let shape = this.broadcast(operands);
            Ok(this.out.tuple(&shape))
        }))
    }),
    // (kernel, a type or one for each operand, operands, target): see `elementwise`.
    ("_elementwise", |this, args| {
        let [kernel, types, operands, target] = *args else { return None };
        let operands = this.items(operands)?;
        let types = this.items(types).unwrap_or_else(|| vec![types; operands.len()]);
        let types = types.into_iter().map(|ty| this.as_type(ty).map(in_numpy)).collect::<Option<Vec<_>>>()?;
        Some(this.elementwise(kernel, &types, &operands, target))
    }),
    // (kernel, initial, array, type of element): folds the elements in C order.
    ("_reduce_elements", |this, args| {
        Some(this.reduce_elements(*args.first()?, *args.get(1)?, *args.get(2)?, this.as_type(*args.get(3)?)?))
    }),
    // (array, type of element, run, address): the last pairwise sum of `run` elements. All go to the address, if any.
    ("_sum_runs", |this, args| {
        Some(this.sum_runs(*args.first()?, this.as_type(*args.get(1)?)?, *args.get(2)?, *args.get(3)?))
    }),
    // Functions.
    // (function, role, numba, boundscheck, fastmath, quiet_division, perhaps parallel): it with a decorator's options.
    ("_decorate", |this, args| {
        let flags = args
            .get(2..)?
            .iter()
            .map(|&flag| Some(this.out.function.as_integer(flag)? != 0))
            .collect::<Option<Vec<_>>>()?;
        let [numba, boundscheck, fastmath, quiet_division, ref parallel @ ..] = flags[..] else { return None };
        let parallel = parallel == [true];
        let roles =
            [("plain", Role::Plain), ("helper", Role::Helper), ("kernel", Role::Kernel), ("chooser", Role::Chooser)];
        let role = roles.into_iter().find(|(name, _)| this.text_of(args[1]).is_some_and(|text| text == *name))?.1;
        let arithmetic = if numba { Arithmetic::Numba } else { Arithmetic::Python };
        Some(this.with_options(
            args[0],
            Options { role, arithmetic, unchecked: !boundscheck, fastmath, quiet_division, parallel },
        ))
    }),
    // (function, declaration): the function with explicit signatures, and whether it was built to have typed locals.
    ("_declare", |this, args| done(this.declare(*args.first()?, Some(*args.get(1)?)))),
    ("_reports_assignments", |this, args| done(this.out.bool(this.reports_assignments(*args.first()?)))),
    // (function): how many parameters it has.
    ("_parameter_count", |this, args| {
        done(this.out.int(this.compiler.codes[this.out.ty(*args.first()?).function()?.code].params.len() as i64))
    }),
    // (function under Numba's table, a type for each parameter): the type of its result.
    ("_returned_type", |this, args| {
        let types = args.get(1..)?.iter().map(|&arg| this.as_type(arg)).collect::<Option<_>>()?;
        Some(this.returned_type(args[0], types).map(|ty| this.type_value(ty)))
    }),
    // (module, text): the constant that an expression is in a module of the prelude, or else `None`.
    ("_evaluate", |this, args| {
        let module = this.text_of(*args.first()?)?;
        let text = this.text_of(*args.get(1)?)?;
        let value = this.compiler.library_expression(&module, &text);
        done(this.out.constant(value.unwrap_or_else(Constant::none)))
    }),
    ("_is_library", |this, args| done(this.out.bool(this.is_library(*args.first()?)))),
    ("_is_kernel", |this, args| {
        done(this.out.bool(this.out.ty(*args.first()?).function().is_some_and(|f| f.options.role == Role::Kernel)))
    }),
    // (function): its name.
    ("_function_name", |this, args| done(this.out.constant(this.out.ty(*args.first()?).function()?.name))),
    // (function, name): the function under another name.
    ("_renamed", |this, args| {
        let renamed = FunctionType { name: this.text_of(*args.get(1)?)?, ..this.out.ty(args[0]).function()?.clone() };
        done(this.out.emit(Op::Reinterpret, &args[..1], TypeKind::Function(renamed)))
    }),
    // (function): its docstring, or `None`.
    ("_docstring", |this, args| {
        let code = this.compiler.codes[this.out.ty(*args.first()?).function()?.code].clone();
        done(this.out.constant(code.doc.as_deref().map_or_else(Constant::none, |doc| Name::new(doc).into())))
    }),
    // (name): the target's own name, or an error that lists the targets.
    ("_target", |this, args| {
        Some(this.target_named(this.text_of(*args.first()?)?).map(|name| this.out.constant(name)))
    }),
    // The session and the device.
    // (service, result type, operands...).
    ("_request", |this, args| {
        Some(this.request(Service::Named(this.text_of(*args.first()?)?), args.get(2..)?, this.as_type(args[1])?))
    }),
    // (): marks the function as one that uses the device's memory itself.
    ("_drives_device", |this, _| {
        this.note_work(crate::device::Work::Driven);
        done(this.out.none())
    }),
    // (threads, kernel, arguments...): launches a kernel of `_offload`.
    ("_spread", |this, args| (args.len() >= 2).then(|| this.spread_over_grid(args))),
    // (number of a sweep's formula, operands): its value.
    ("_formula", |this, args| {
        let number = this.out.function.as_integer(*args.first()?)?;
        let operands = this.items(*args.get(1)?)?;
        Some(this.evaluate_formula(number as usize, &operands))
    }),
    // (name, result type, operands...): an `llvm.nvvm.` intrinsic, or by its whole name another or libdevice's.
    ("_nvvm", |this, args| {
        let name = this.text_of(*args.first()?)?;
        let result = this.as_type(*args.get(1)?)?;
        let is_whole = name.starts_with("llvm.") || name.starts_with("__nv_");
        let has_output = args.get(2..)?.iter().any(|&arg| this.out.ty(arg) == Scalar::Ptr.into());
        let flags = Flags { pure: is_whole && !has_output || name.starts_with("read.ptx.sreg."), ..Flags::default() };
        let name = if is_whole { name } else { format!("llvm.nvvm.{name}").into() };
        Some(match this.mode.place {
            Place::Host => this.type_error("this can only be used inside a kernel".into()),
            _ => Ok(this.out.call(Callee::Routine(name), &args[2..], flags, result)),
        })
    }),
    // (): the address of the device's context.
    ("_context", |this, _| done(this.out.constant(jitpad_ir::Symbol::Context))),
];

fn done(value: Value) -> Option<Flow> {
    Some(Ok(value))
}

/// What a name means in the prelude if nothing there defines it.
pub fn named(name: &str) -> Option<TypeKind> {
    match name {
        "_rt" => Some(TypeKind::Module(name.into())),
        "_ptr" => Some(TypeKind::TypeOf(Scalar::Ptr.into())),
        "_ref" => Some(TypeKind::TypeOf(Scalar::Ref.into())),
        "_unsigned_int" => Some(TypeKind::TypeOf(Type::unsigned_int())),
        _ => (name == "_launch" || INTRINSICS.iter().any(|(known, _)| *known == name))
            .then(|| TypeKind::Intrinsic(name.into())),
    }
}

impl Inferrer<'_> {
    pub(super) fn intrinsic(&mut self, name: Name, args: &Args) -> Flow {
        if let Some(routine) = name.strip_prefix("_rt.") {
            return self.split_all(&args.positional, &mut |this, values| this.routine(routine.into(), values));
        }
        let Some((_, rule)) = INTRINSICS.iter().find(|(known, _)| name == *known) else { return self.launch(args) };
        rule(self, &args.positional).unwrap_or_else(|| {
            let types: Vec<Type> = args.positional.iter().map(|&value| self.out.ty(value)).collect();
            match name.as_str() {
                "isinstance" => self.type_error(format!("isinstance expected 2 arguments, got {}", types.len())),
                _ => self.bug(format_args!("{name} cannot take {}", Type::tuple(types))),
            }
        })
    }
}
