//! Copies values into wider types, as when a container or an attribute has to hold a new kind of value.

use indexmap::IndexMap;
use jitpad_compiler::{Compiler, Widening};
use jitpad_ir::{Scalar, Type, TypeKind};
use jitpad_runtime::{Object, Owned, Shape, TypedValue};
use rustc_hash::FxBuildHasher;

/// Converts values. A container that several of them share is copied once. References to instances stay as they are.
pub struct Converter<'a> {
    pub compiler: &'a mut Compiler,
    /// The containers to widen. Without one, values only move into wider unions.
    widening: Option<Widening>,
    /// The converted objects, keyed by the address of the original.
    copies: IndexMap<usize, Copied, FxBuildHasher>,
    /// False once a value has turned up that cannot be converted.
    pub has_succeeded: bool,
}

struct Copied {
    copy: Owned,
    /// The number of references to the original that the conversion has not yet come across.
    unseen: usize,
}

impl<'a> Converter<'a> {
    pub fn new(compiler: &'a mut Compiler, widening: Option<Widening>) -> Self {
        Converter { compiler, widening, copies: IndexMap::default(), has_succeeded: true }
    }

    /// Whether every reference to each copied container has been converted. One that has not is out of reach, such as
    /// in a suspended generator.
    pub fn is_complete(&self) -> bool {
        self.copies.values().all(|copied| copied.unseen == 0)
    }

    pub fn value(&mut self, value: &TypedValue<'a>) -> TypedValue<'a> {
        self.convert(value, self.widened(value.ty()))
    }

    /// A copy of an instance with other contents, whose attributes start with the instance's own.
    pub fn instance(&mut self, instance: Object<'a>, to: Type) -> Option<Owned> {
        let from = self.compiler.resolve(instance.contents()?);
        // SAFETY: the instance has one element of that type, in which solving variables has moved nothing.
        let mut old = unsafe { TypedValue::element(instance, 0, from) }.fields()?.into_iter();
        let fields =
            to.fields()?.iter().map(|&ty| old.next().map_or(TypedValue::zeroed(ty), |it| self.convert(&it, ty)));
        let contents = TypedValue::aggregate(to, fields);
        let copy = Owned::zeroed(Shape::of(to), 1).ok()?;
        // SAFETY: the copy is new, and was made for this type.
        unsafe { contents.store(copy.as_object(), 0) };
        self.has_succeeded.then_some(copy)
    }

    fn widened(&self, ty: Type) -> Type {
        self.widening.map_or(ty, |widening| widening.apply(ty))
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
            let exact = self.widened(from);
            let form =
                |ty: Type| (ty.items().map(<[Type]>::len), ty.array().map(|it| (it.dtype, it.ndim, it.is_read_only)));
            let is_alike = |variant: &&Type| form(**variant) == form(from) && form(from) != (None, None);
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
            (None, None, Some(object)) if object.length() == 0 => TypedValue::reference(to, object),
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
