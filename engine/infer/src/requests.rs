//! What compiled code asks the session to do: run code on a device, move memory, register an overload.

use jitpad_ir::{
    Arithmetic, ArrayType, CodeKind, DeviceWork, Key, Mode, Name, Op, Options, Place, Request, Scalar, Service, Space,
    Type, TypeKind, Value,
};

use crate::inferrer::{Args, Diverged, Flow, Inferrer};
use crate::promotion::in_numba;
use crate::type_names::class_of;

/// A value's type once it is on the device, where every array is local.
pub fn on_device(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Array(array) => TypeKind::Array(ArrayType { on_device: false, ..array }).into(),
        TypeKind::Tuple(_) | TypeKind::Union(_) | TypeKind::Record { .. } | TypeKind::Function(_) => {
            ty.map_children(on_device)
        }
        _ => ty,
    }
}

impl Inferrer<'_> {
    /// Emits a request to the host.
    pub fn request(&mut self, service: Service, operands: &[Value], result: Type) -> Flow {
        self.require_host("ask the host for anything")?;
        self.leave_to_python("a device, a figure or a progress bar cannot be rolled back")?;
        let types = Type::tuple(operands.iter().map(|&operand| self.out.ty(operand)));
        let index = self.context.add_request(Request { service, operands: types, result });
        Ok(self.out.emit(Op::Request(index), operands, result))
    }

    /// Raises `UnsupportedError` unless values of this type can be copied to a device.
    pub fn require_portable(&mut self, ty: Type) -> Flow<()> {
        match ty.host_only_part() {
            Some(part) => self.unsupported(format!("a {part} cannot be copied to a device; use an array or a tuple")),
            None => Ok(()),
        }
    }

    fn device_key(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow<Key> {
        let types: Vec<Type> = std::iter::once(&function).chain(values).map(|&value| self.out.ty(value)).collect();
        for &ty in &types {
            self.require_portable(ty)?;
        }
        if self.context.codes().of(types[0]).is_generator {
            return self.unsupported("a device cannot run a generator");
        }
        Ok(Key { function: on_device(types[0]), args: types[1..].iter().copied().map(on_device).collect(), mode })
    }

    /// Runs a function on the device as a kernel of one thread.
    pub fn run_in_one_thread(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        let key = self.device_key(function, values, mode)?;
        // Unsupported device code is reported when this call is reached. It does not rule out the whole caller.
        let own_refusal = self.findings.refusal.take();
        let callee = self.specialise(key);
        self.findings.refusal = own_refusal;
        let callee = callee?;
        if callee.refusal.is_none()
            && callee.result.layout().scalars().any(|scalar| scalar == Scalar::Ref)
            && !is_text(callee.result)
        {
            return self.unsupported(format!("a function on a device cannot return a {}", callee.result));
        }
        let operands: Vec<Value> = std::iter::once(function).chain(values.iter().copied()).collect();
        let result = self.request(Service::Offload(callee.id), &operands, callee.result)?;
        self.result_of(&callee, result)
    }

    /// If the prelude has returned a `reservation` record to user code, reserves the memory here, in the user's
    /// function. Any other value is returned as it is.
    pub fn make_reservation(&mut self, result: Value) -> Flow {
        let is_reservation = matches!(self.kind(result), TypeKind::Record { class, .. } if *class == "reservation");
        if !is_reservation || self.code.kind == CodeKind::Prelude {
            return Ok(result);
        }
        let [space, extents, using] = [0, 1, 2].map(|index| self.field(result, index));
        let space = self.text_of(space).and_then(|space| space.parse().ok());
        let extents = self.items(extents).unwrap_or_default().into_iter();
        let extents: Option<Vec<u64>> = extents.map(|it| Some(self.out.function.as_integer(it)? as u64)).collect();
        let Some((space, extents)) = space.zip(extents) else {
            return self.bug("a reservation has a literal space and size");
        };
        let address =
            self.out.emit(Op::Reserve { space, bytes: extents.iter().product::<u64>() as u32 }, &[], Scalar::Ptr);
        if let Some(call) = self.out.location.span.filter(|_| space == Space::Shared) {
            self.context.note_shared_array(call, extents);
        }
        self.call(using, &Args::of(&[address]))
    }

    /// Launches a kernel. `args` are the kernel, its launch configuration, and then the kernel's own arguments.
    pub fn launch(&mut self, args: &Args) -> Flow {
        let ([kernel, configuration], rest) =
            args.positional.split_first_chunk().map(|(&head, rest)| (head, rest)).ok_or(Diverged)?;
        let code = self.context.codes().of(self.out.ty(kernel));
        let values = self.bind(kernel, &code, &Args { positional: rest.to_vec(), ..args.clone() })?;
        self.conform(kernel, &values, &mut |this, kernel, values| this.launch_bound(kernel, configuration, values))
    }

    fn launch_bound(&mut self, kernel: Value, configuration: Value, values: &[Value]) -> Flow {
        let ty = self.out.ty(kernel);
        self.note_work(DeviceWork::Explicit);
        self.split_all(values, &mut |this, values| {
            let values = values.iter().map(|&value| this.convert_numbers(value, in_numba)).collect::<Flow<Vec<_>>>()?;
            // The library's own kernels have no decorator.
            let options =
                Options { arithmetic: Arithmetic::Numba, ..ty.function().expect("a kernel is a function").options };
            let key = this.device_key(
                kernel,
                &values,
                Mode { options, target: Name::new("cuda"), place: Place::Kernel, ..this.mode },
            )?;
            let operands = [&[configuration, kernel], &values[..]].concat();
            if class_of(this.out.ty(configuration)) != "_Inspection" {
                return this.request(Service::Launch(key), &operands, Type::none());
            }
            // The kernel may need constants that only the request has, so a refusal here is not final.
            let inferred = this.context.specialise(key.clone()).ok().filter(|it| it.refusal.is_none());
            let result = this.type_value(inferred.map_or(Type::none(), |it| it.result));
            let [text, number] = [Type::str(), Type::int()];
            let described = Type::tuple([text, text, number, number, number, number, number, number]);
            let description = this.request(Service::Inspect(key), &operands, described)?;
            Ok(this.out.tuple(&[result, description]))
        })
    }

    /// Calls a function. If a device could not run it otherwise, it is compiled for the values of its constant
    /// arguments, one of which may be the size of a local array.
    pub fn invoke_with_constants(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        let ty = self.out.ty(function);
        if mode.place != Place::Kernel || self.context.codes().of(ty).kind != CodeKind::User {
            return self.invoke(function, values, None, mode);
        }
        let literals: Vec<Value> = values.iter().map(|&value| self.wrap_literal(value)).collect();
        if literals != values {
            let key = Key { function: ty, args: values.iter().map(|&value| self.out.ty(value)).collect(), mode };
            let general =
                self.context.specialise(key).map_err(|error| self.error = Some(error)).map_err(|()| Diverged)?;
            // Each level of a recursion could have other constants.
            if general.refusal.is_some() && !self.context.callee(general.id).is_recursive {
                return self.invoke(function, &literals, None, mode);
            }
        }
        self.invoke(function, values, None, mode)
    }
}

/// Whether the only references in a type are strings, which the session can read back from the device.
fn is_text(ty: Type) -> bool {
    !matches!(ty.kind(), TypeKind::Array(_) | TypeKind::Object { .. } | TypeKind::Buffer(_))
        && ty.kind().children().iter().copied().all(is_text)
}
