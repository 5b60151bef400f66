//! Widens the element types of existing containers, as when a later statement stores an int in `[math.inf] * n`.
//!
//! Between statements, objects are reachable only from globals. So each object can be copied into the wider type, and
//! every global that reaches it redirected to the copy. The reference counts show whether anything else, such as a
//! suspended generator, refers to it. If so, nothing is changed, and the store is refused when it is reached.

use std::rc::Rc;

use indexmap::IndexMap;
use jitpad_compiler::{Compiler, Widening};
use jitpad_ir::{GlobalId, Scalar, Type, TypeKind};
use jitpad_runtime::{Object, Owned, Shape, Slot, TypedValue};
use rustc_hash::FxBuildHasher;

/// Widens the values of the globals in `used`, if it can. Returns whether it did.
pub fn widen(slots: Vec<(GlobalId, Rc<Slot>)>, widening: Widening, used: &[GlobalId], compiler: &mut Compiler) -> bool {
    let holders = slots.into_iter().filter(|(_, slot)| widening.affects(slot.ty()));
    let (mut due, mut others): (Vec<_>, Vec<_>) = holders.partition(|(global, _)| used.contains(global));
    let mut converter = Converter { compiler, widening, copies: IndexMap::default(), has_succeeded: true };
    let mut converted = Vec::new();
    // Globals that the statement does not use keep their types, unless one of them shares an object with a global that
    // it does use.
    while let Some((_, slot)) = due.pop() {
        // SAFETY: no slot changes until all are converted. What a converted value still shares with the old one stays
        // alive in its own slot until that slot is assigned. Retaining the value would spoil the comparison of counts.
        let value = converter.value(&unsafe { slot.peek() });
        converted.push((slot, value));
        if due.is_empty() && !converter.is_complete() {
            due.append(&mut others);
        }
    }
    let succeeded = !converted.is_empty() && converter.is_complete() && converter.has_succeeded;
    for (slot, value) in converted.iter().filter(|_| succeeded) {
        slot.assign(value);
    }
    succeeded
}

struct Converter<'a> {
    compiler: &'a mut Compiler,
    widening: Widening,
    /// The converted objects, keyed by the address of the original.
    copies: IndexMap<usize, Copied, FxBuildHasher>,
    /// False once a value has turned up that cannot be converted.
    has_succeeded: bool,
}

struct Copied {
    copy: Owned,
    /// The number of references to the original that the conversion has not yet come across.
    unseen: usize,
}

impl<'a> Converter<'a> {
    fn is_complete(&self) -> bool {
        self.copies.values().all(|copied| copied.unseen == 0)
    }

    fn value(&mut self, value: &TypedValue<'a>) -> TypedValue<'a> {
        self.convert(value, self.widening.apply(value.ty()))
    }

    /// The result refers to objects of `value`, and to copies that live only as long as the converter.
    fn convert(&mut self, value: &TypedValue<'a>, to: Type) -> TypedValue<'a> {
        let from = value.ty();
        if from == to {
            return value.clone();
        }
        if from.is_union() {
            return self.convert(&value.variant(), to);
        }
        if to.is_union() {
            let exact = self.widening.apply(from);
            let is_alike = |variant: &&Type| {
                variant.items().is_some_and(|items| Some(items.len()) == from.items().map(<[Type]>::len))
            };
            let variant =
                to.variants().iter().find(|&&variant| variant == exact).or(to.variants().iter().find(is_alike));
            return variant
                .map(|&variant| self.convert(value, variant).in_union(to))
                .unwrap_or_else(|| self.give_up(to));
        }
        match (value.fields(), to.fields(), value.object()) {
            (Some(fields), Some(types), _) if fields.len() == types.len() => {
                TypedValue::aggregate(to, fields.iter().zip(types).map(|(field, &ty)| self.convert(field, ty)))
            }
            _ if from.is_singleton() && to.is_singleton() => TypedValue::zeroed(to),
            // The unused elements of a buffer are null.
            (None, None, None) if from.layout().scalars().eq([Scalar::Ref]) => TypedValue::zeroed(to),
            (None, None, Some(object)) => match self.copy(object, from, to) {
                Some(copy) => TypedValue::reference(to, copy),
                None => self.give_up(to),
            },
            _ => self.give_up(to),
        }
    }

    fn give_up(&mut self, ty: Type) -> TypedValue<'a> {
        self.has_succeeded = false;
        TypedValue::zeroed(ty)
    }

    fn copy(&mut self, object: Object<'a>, from: Type, to: Type) -> Option<Object<'a>> {
        if !self.copies.contains_key(&object.address()) {
            let old = self.element_of(from)?;
            let new = self.element_of(to)?;
            let copy = Owned::zeroed(Shape::of(new), object.length()).ok()?;
            for index in 0..object.length() {
                // SAFETY: the object's type says that its elements have type `old`, and the copy was made for `new`.
                unsafe { self.convert(&TypedValue::element(object, index, old), new).store(copy.as_object(), index) };
            }
            self.copies.insert(object.address(), Copied { copy, unseen: object.count() });
        }
        let copied = &mut self.copies[&object.address()];
        copied.unseen = copied.unseen.checked_sub(1)?;
        // SAFETY: the converter owns the copy, and `widen` keeps it until the converted values have been assigned.
        unsafe { Object::at(copied.copy.as_object().address()) }
    }

    fn element_of(&mut self, ty: Type) -> Option<Type> {
        match *ty.kind() {
            TypeKind::Buffer(element) => Some(element),
            _ => self.compiler.contents_of(ty),
        }
    }
}
