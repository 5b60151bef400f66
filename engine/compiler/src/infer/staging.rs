//! Calls from the host to a function of a device's target.
//!
//! One that has `prange` loops, array expressions or launches is *staged*: it stays host code, from which the `offload`
//! pass launches those. Any other runs as a kernel of one thread.

use jitpad_ir::{ArrayType, Location, Op, Scalar, Term, Type, TypeKind, Value};

use super::requests::on_device;
use super::{Diverged, Flow, Inferrer, classes};
use crate::Service;
use crate::device::Work;
use crate::specialisation::{Key, Mode, Place};

impl Inferrer<'_> {
    pub(super) fn is_staged(&self) -> bool {
        self.compiler.current().is_staged
    }

    pub(super) fn note_work(&mut self, work: Work) {
        self.facts.work = self.facts.work.max(work);
    }

    pub(super) fn offload(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        let ty = self.out.ty(function);
        let args = values.iter().map(|&value| self.out.ty(value)).collect::<Vec<_>>();
        if self.compiler.code_of(ty).is_generator {
            return self.unsupported("a device cannot run a generator");
        }
        let given = Key { function: ty, args, mode };
        let local = Key { function: on_device(ty), args: given.args.iter().copied().map(on_device).collect(), mode };
        let alone = Key { mode: Mode { place: Place::Offloaded, ..mode }, ..local.clone() };
        if self.compiler.is_known_to_be_serial(&alone) {
            return self.run_in_one_thread(function, values, alone.mode);
        }
        // Code that uses `numba.cuda` itself needs its device arrays as they are.
        let made = self.compiler.fresh_count();
        if given != local && self.probe(given)? == Work::Driven {
            return self.staged(&mut |this| this.invoke(function, values, None, mode));
        }
        self.compiler.discard_since(made);
        let made = self.compiler.fresh_count();
        if self.probe(local.clone())? != Work::Serial {
            return self.staged(&mut |this| {
                let values = values.iter().map(|&value| this.adopt(value)).collect::<Flow<Vec<_>>>()?;
                let function = this.adopt(function)?;
                this.invoke(function, &values, None, mode)
            });
        }
        let is_portable =
            local.args.iter().chain([&local.function]).all(|&ty| super::requests::host_only(ty).is_none());
        self.compiler.discard_since(made);
        let result = self.run_in_one_thread(function, values, alone.mode);
        // The verdict may change with what the function relies on, such as the type of a list that is empty so far.
        if is_portable && !self.compiler.is_known_to_be_serial(&alone) {
            self.specialise(local)?;
        }
        result
    }

    /// Infers a function without depending on it.
    fn probe(&mut self, key: Key) -> Flow<Work> {
        self.compiler.specialise(key).map(|it| it.work).map_err(|error| self.error = Some(error)).map_err(|()| Diverged)
    }

    /// Brings all arrays back after a call to staged code, however it ends.
    pub(super) fn staged(&mut self, call: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        self.offload_request("enter", &[], Type::none())?;
        let landing = self.out.function.add_block();
        let narrowed = self.narrowed.clone();
        let outer = (self.out.handler.replace(landing.into()), std::mem::take(&mut self.out.has_raised));
        let result = call(self);
        self.out.handler = None;
        let normal = self.arm(Vec::new());
        let location = self.out.location;
        let has_raised = std::mem::replace(&mut self.out.has_raised, outer.1);
        (self.out.block, self.narrowed) = (landing, narrowed);
        let exception = has_raised.then(|| self.out.emit(Op::Catch, &[], classes::exception_type()));
        self.out.handler = outer.0;
        if let Some(exception) = exception {
            // The traceback has this frame already.
            self.out.location = Location::default();
            self.offload_request("leave", &[], Type::none())?;
            _ = self.call_library("_syntax", "throw", &[exception]);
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

    /// Gives each device array in a value a stand-in on the host, whose elements are fetched only if they are used.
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
            let stand_in =
                self.offload_request("adopt", &fields[place], Type::tuple([Scalar::Ref, Scalar::Ptr].map(Type::from)))?;
            fields[place].copy_from_slice(&self.out.fields(stand_in));
        } else {
            fields = fields.into_iter().map(|field| self.adopt(field)).collect::<Flow<_>>()?;
        }
        Ok(self.out.emit(Op::Make, &fields, on_device(ty)))
    }

    /// Launches one of `_offload`'s kernels. `args` are the number of threads, the kernel and its own arguments.
    pub(super) fn spread_over_grid(&mut self, args: &[Value]) -> Flow {
        let function = self.out.ty(args[1]);
        let types = args[2..].iter().map(|&arg| self.out.ty(arg));
        let own_refusal = self.facts.refusal.take();
        let kernel = self.specialise(Key {
            function,
            args: types.collect(),
            mode: Mode { place: Place::Offloaded, ..self.mode },
        });
        self.facts.refusal = own_refusal;
        self.note_work(Work::Spread);
        self.request(Service::Spread(kernel?.id), args, Type::none())
    }

    /// The value of a formula that the `offload` pass has numbered.
    pub(super) fn evaluate_formula(&mut self, number: usize, operands: &[Value]) -> Flow {
        let formula = self.compiler.device().formulas[number].clone();
        let mut results = Vec::new();
        let value_of = |term: Term, results: &[Value]| match term {
            Term::Operand(index) => operands[index],
            Term::Step(index) => results[index],
        };
        for (key, inputs) in formula.steps {
            let mut args: Vec<Value> = inputs.iter().map(|&term| value_of(term, &results)).collect();
            // Numba's table may have renamed a number's type on the way here.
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
