//! Calls from the host to a function that is compiled for a device target.
//!
//! A function that has `prange` loops, array expressions or launches is *staged*: it stays host code, and the `offload`
//! pass turns those parts into kernels. Any other function runs as a kernel of one thread.

use jitpad_ir::{ArrayType, DeviceWork, Key, Location, Mode, Op, Place, Scalar, Service, Term, Type, TypeKind, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Diverged, Flow, Inferrer};
use crate::requests::on_device;

fn holds_host_array(ty: Type) -> bool {
    let is_on_host = ty.array().is_some_and(|array| !array.on_device && array.ndim > 0);
    is_on_host || ty.items().is_some_and(|items| items.iter().copied().any(holds_host_array))
}

/// An array's owner and the address of its data.
fn place_type() -> Type {
    Type::tuple([Scalar::Ref, Scalar::Ptr].map(Type::from))
}

impl Inferrer<'_> {
    pub fn note_work(&mut self, work: DeviceWork) {
        self.findings.work = self.findings.work.max(work);
    }

    /// Calls a function for a device target, either staged or in one thread of the device.
    pub fn offload(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        let ty = self.out.ty(function);
        let args = values.iter().map(|&value| self.out.ty(value)).collect::<Vec<_>>();
        if self.context.codes().of(ty).is_generator {
            return self.unsupported("a device cannot run a generator");
        }
        let given = Key { function: ty, args, mode };
        let local = Key { function: on_device(ty), args: given.args.iter().copied().map(on_device).collect(), mode };
        let single_thread = Key { mode: Mode { place: Place::Offloaded, ..mode }, ..local.clone() };
        if self.context.is_known_to_be_serial(&single_thread) {
            return self.run_in_one_thread(function, values, single_thread.mode);
        }
        // Code that uses `numba.cuda` itself needs its device arrays as they are.
        let checkpoint = self.context.checkpoint();
        if given != local && self.probe(given)? == DeviceWork::Explicit {
            return self.staged(&mut |this| this.invoke(function, values, None, mode));
        }
        self.context.discard_since(checkpoint);
        let checkpoint = self.context.checkpoint();
        if self.probe(local.clone())? != DeviceWork::Serial {
            return self.staged(&mut |this| {
                let values = values.iter().map(|&value| this.adopt(value)).collect::<Flow<Vec<_>>>()?;
                let function = this.adopt(function)?;
                this.invoke(function, &values, None, mode)
            });
        }
        let is_portable = local.args.iter().chain([&local.function]).all(|&ty| ty.host_only_part().is_none());
        self.context.discard_since(checkpoint);
        let result = self.run_in_one_thread(function, values, single_thread.mode);
        // Depend on the probed function too, since the decision may change with its dependencies, such as the type of a
        // list that is still empty.
        if is_portable && !self.context.is_known_to_be_serial(&single_thread) {
            self.specialise(local)?;
        }
        result
    }

    pub fn has_device_arrays(&self, values: &[Value]) -> bool {
        values.iter().any(|&value| on_device(self.out.ty(value)) != self.out.ty(value))
    }

    /// Calls an array function of the library as staged code, and leaves the arrays that it returns on the device. If
    /// it is given a host array too, or the caller is staged, the function copies the device arrays to the host.
    pub fn call_with_device_arrays(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        if self.is_staged {
            // Those copies are no reason to keep the caller's device arrays as they are, instead of adopting them.
            let work = self.findings.work;
            let result = self.invoke(function, values, None, mode);
            self.findings.work = work.max(DeviceWork::Parallel);
            return result;
        }
        if values.iter().any(|&value| holds_host_array(self.out.ty(value))) {
            return self.invoke(function, values, None, mode);
        }
        self.offload_request("require_idle", &[], Type::none())?;
        self.staged(&mut |this| {
            let values = values.iter().map(|&value| this.adopt(value)).collect::<Flow<Vec<_>>>()?;
            let result = this.invoke(function, &values, None, Mode { target: "cuda".into(), ..mode })?;
            this.disown(result)
        })
    }

    /// The inverse of [`Inferrer::adopt`], for an array or a tuple of them.
    fn disown(&mut self, value: Value) -> Flow {
        self.split(value, &mut |this, value| {
            if let Some(items) = this.items(value) {
                let items = items.into_iter().map(|item| this.disown(item)).collect::<Flow<Vec<_>>>()?;
                return Ok(this.out.tuple(&items));
            }
            let Some(array) = this.out.ty(value).array() else { return Ok(value) };
            let place = this.offload_request("disown", &[value], place_type())?;
            let mut fields = this.out.fields(value);
            fields[..=ArrayType::DATA as usize].copy_from_slice(&this.out.fields(place));
            Ok(this.out.emit(Op::Make, &fields, TypeKind::Array(ArrayType { on_device: true, ..array })))
        })
    }

    /// Infers a function to find its [`DeviceWork`], without recording a dependency on it.
    fn probe(&mut self, key: Key) -> Flow<DeviceWork> {
        self.context
            .specialise(key)
            .map(|callee| callee.work)
            .map_err(|error| self.error = Some(error))
            .map_err(|()| Diverged)
    }

    /// Emits a call to staged code, and then copies all arrays back to the host, whether or not the call raises.
    pub fn staged(&mut self, call: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        self.offload_request("enter", &[], Type::none())?;
        let facts = self.facts.clone();
        let region = self.out.begin_try();
        let result = call(self);
        let landing = self.out.end_try(region);
        let normal = self.arm(Vec::new());
        let location = self.out.location;
        if let Some(landing) = landing {
            self.out.block = landing;
            self.facts = facts;
            let exception = self.out.emit(Op::Catch, &[], Type::exception());
            // The traceback already has this frame.
            self.out.location = Location::default();
            self.offload_request("leave", &[], Type::none())?;
            _ = self.call_item(LangItem::Throw, &[exception]);
        }
        self.resume(&normal);
        self.out.location = location;
        let result = result?;
        self.offload_request("leave", &[], Type::none())?;
        Ok(result)
    }

    fn offload_request(&mut self, service: &str, operands: &[Value], result: Type) -> Flow {
        self.request(Service::Named(format!("device.offload.{service}").into()), operands, result)
    }

    /// Replaces each device array in a value by a host array, whose elements are fetched only if they are used.
    fn adopt(&mut self, value: Value) -> Flow {
        let ty = self.out.ty(value);
        if on_device(ty) == ty {
            return Ok(value);
        }
        if ty.is_union() {
            return self.split(value, &mut Self::adopt);
        }
        let mut fields = self.out.fields(value);
        if let TypeKind::Array(_) = ty.kind() {
            let place = ..=ArrayType::DATA as usize;
            let stand_in = self.offload_request("adopt", &fields[place], place_type())?;
            fields[place].copy_from_slice(&self.out.fields(stand_in));
        } else {
            fields = fields.into_iter().map(|field| self.adopt(field)).collect::<Flow<_>>()?;
        }
        Ok(self.out.emit(Op::Make, &fields, on_device(ty)))
    }

    /// Launches one of `_offload`'s kernels. `args` are the number of threads, the kernel and its own arguments.
    pub fn launch_on_grid(&mut self, args: &[Value]) -> Flow {
        let function = self.out.ty(args[1]);
        let types = args[2..].iter().map(|&arg| self.out.ty(arg));
        let own_refusal = self.findings.refusal.take();
        let kernel = self.specialise(Key {
            function,
            args: types.collect(),
            mode: Mode { place: Place::Offloaded, ..self.mode },
        });
        self.findings.refusal = own_refusal;
        self.note_work(DeviceWork::Parallel);
        self.request(Service::GridLaunch(kernel?.id), args, Type::none())
    }

    /// Evaluates a formula that the `offload` pass has numbered.
    pub fn evaluate_formula(&mut self, number: usize, operands: &[Value]) -> Flow {
        let formula = self.context.device_formula(number);
        let mut results = Vec::new();
        let value_of = |term: Term, results: &[Value]| match term {
            Term::Operand(index) => operands[index],
            Term::Step(index) => results[index],
        };
        for (key, inputs) in formula.steps {
            let mut args: Vec<Value> = inputs.iter().map(|&term| value_of(term, &results)).collect();
            // Numba's arithmetic may have changed an operand's type to an equivalent one, such as `int64` to `int`.
            for (arg, &ty) in args.iter_mut().zip(&key.args) {
                *arg = self.out.emit(Op::Reinterpret, &[*arg], ty);
            }
            args.extend(key.args[inputs.len()..].iter().map(|&setting| self.out.zeroed(setting)));
            let function = self.out.zeroed(key.function);
            results.push(self.invoke(function, &args, None, Mode { place: self.mode.place, ..key.mode })?);
        }
        Ok(value_of(formula.value, &results))
    }
}
