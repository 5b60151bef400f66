//! What a compiled call needs from its host, and what it may change there.

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{
    Arithmetic, Attr, Callee, DeviceWork, FunctionId, GlobalId, Name, Op, Scalar, Type, TypeKind, UserClass,
};
use jitpad_opt::{GLOBALS, MayWrite};

use crate::{Compiler, Specialisation};

/// What a call to a function, including its callees, reads and may change.
#[derive(Default)]
pub struct Footprint {
    /// The globals that the call reads, each with the types that it was compiled for.
    pub reads: IndexMap<GlobalId, Type>,
    pub assigns: IndexSet<GlobalId>,
    /// The attributes that the call reads or assigns, and the contents that it assumes of the classes that it uses.
    pub attributes: IndexSet<(UserClass, Name)>,
    pub contents: IndexMap<UserClass, Type>,
    /// The classes whose attributes it uses all of, without naming them.
    pub enumerated_classes: IndexSet<UserClass>,
    /// For each argument, whether the call may write to memory that is reachable from it. `changes_globals` is the same
    /// for the globals.
    pub changes_args: Vec<bool>,
    pub changes_globals: bool,
    /// The runtime routines that are called from code outside Numba's arithmetic.
    pub routines: IndexSet<Name>,
    /// Whether the call computes with arrays or NumPy floats, for which NumPy would warn of a floating-point error.
    pub uses_numpy: bool,
    /// Whether the call has an array expression or calls a NumPy function, which NumPy itself may do faster.
    pub has_array_operations: bool,
    pub uses_device: bool,
    pub is_recursive: bool,
    pub prints: bool,
    /// The types of the sets whose iteration order the call may observe.
    pub ordered_sets: IndexSet<Type>,
    /// The dtype and number of axes of each kind of array that the call may make a whole view of, such as `a[:]`.
    pub whole_views: Vec<(Type, u8)>,
}

impl Footprint {
    /// The footprint of a function that [`Compiler::program`](crate::Compiler::program) has finished.
    pub fn of(compiler: &Compiler, root: FunctionId) -> Footprint {
        let cache = &compiler.cache;
        let summary = MayWrite::new(cache).summary(root);
        let mut footprint = Footprint { changes_globals: summary.writes & GLOBALS != 0, ..Footprint::default() };
        for id in cache.reachable(root, |_| true) {
            footprint.add(&cache[id]);
        }
        let classes: Vec<UserClass> = footprint.attributes.iter().map(|&(class, _)| class).collect();
        footprint.contents.extend(classes.into_iter().map(|class| (class, compiler.types.instance_contents(class))));
        // The may-write analysis does not follow a value into a global or a request.
        let loses_track = summary.obstacle.is_some() && footprint.changes_globals && !footprint.assigns.is_empty()
            || cache[root].findings.work == DeviceWork::Explicit
            || cache[root].key.mode.target != "cpu";
        footprint.changes_globals |= loses_track;
        // A singleton is not passed, and so has no bit.
        let mut bits = (0..).map(|position: u32| 1 << position.min(63));
        let mut is_changed = |ty: &Type| !ty.is_singleton() && bits.next().is_some_and(|bit| summary.writes & bit != 0);
        footprint.changes_args = cache[root].key.args.iter().map(|ty| is_changed(ty) || loses_track).collect();
        footprint
    }

    /// Whether instances are still laid out as the call expects.
    pub fn fits_classes(&self, compiler: &Compiler) -> bool {
        self.contents.iter().all(|(&class, &contents)| compiler.types.instance_contents(class) == contents)
    }

    fn add(&mut self, function: &Specialisation) {
        let Specialisation { dependencies, findings, code, key, .. } = function;
        self.reads.extend(dependencies.globals.iter().copied());
        self.assigns.extend(findings.assigned_globals.iter().map(|&(global, _)| global));
        self.attributes.extend(dependencies.attributes.iter().map(|&(class, name, _)| (class, name)));
        self.contents.extend(dependencies.contents.iter().copied());
        self.enumerated_classes.extend(&findings.enumerated_classes);
        self.uses_device |= findings.work == DeviceWork::Explicit || code.attrs.contains(Attr::UsesDevice);
        self.is_recursive |= function.is_recursive;
        if code.attrs.contains(Attr::ShowsSetOrder) {
            self.ordered_sets.insert(key.args[0]);
        }
        self.prints |= code.attrs.contains(Attr::Prints);
        let Some(body) = function.typed.as_ref().filter(|_| key.mode.options.arithmetic != Arithmetic::Numba) else {
            return;
        };
        self.whole_views.extend(findings.whole_views.iter().map(|&(dtype, ndim, _)| (dtype, ndim)));
        self.has_array_operations |= code.attrs.contains(Attr::ArrayFunction);
        for inst in body.insts() {
            self.uses_numpy |=
                matches!(body.ty(inst).kind(), TypeKind::Array(_) | TypeKind::Scalar(Scalar::F32 | Scalar::F64));
            match body[inst].op {
                Op::Call(Callee::Routine(name)) => _ = self.routines.insert(name),
                Op::Elementwise(_) => self.has_array_operations = true,
                _ => {}
            }
        }
        self.uses_numpy |= self.has_array_operations;
    }
}
