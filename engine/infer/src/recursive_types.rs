//! Recursive types without a class, such as a trie of dicts or a chain of tuples.
//!
//! Types are finite trees, so a container that would hold its own type holds a *box* in its place. A box is an instance
//! of a hidden class, whose one attribute has the union of all boxed types. Boxes exist only inside containers and
//! tuples: a value is unboxed as soon as it is taken out, so no typing rule sees one.

use jitpad_ir::{CodeKind, Name, Place, Type, TypeKind, UserClass, Value};

use crate::inferrer::{Flow, Inferrer};

/// The record that wraps the instance, so that a box cannot be taken for an object of the user's.
const BOX: &str = "boxed";
const CONTENT: &str = "<content>";

/// The deepest nesting of containers. Anything deeper is taken to be a loop or a recursion wrapping its own result.
const MAX_NESTING: usize = 6;

/// The same for tuples that are variants of a union. It is lower since tuples are held by value, and grow with each
/// level.
const MAX_OPTIONAL_TUPLES: usize = 3;

/// The same for containers that are variants of a union. Each level adds a variant for every operation to handle.
const MAX_OPTIONAL_CONTAINERS: usize = 2;

fn is_container(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Object { class, .. } if *class != "cell")
}

fn is_box(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Record { class, .. } if *class == BOX)
}

pub fn has_box(ty: Type) -> bool {
    ty.variants().iter().copied().any(is_box)
}

/// Whether the type can take part in a recursion.
pub fn is_boxable(ty: Type) -> bool {
    is_container(ty) && !ty.kind().children().is_empty() || ty.items().is_some_and(|items| !items.is_empty())
}

fn depth(ty: Type, counts: fn(Type) -> bool) -> usize {
    let inner = ty.kind().children().iter().map(|&child| depth(child, counts)).max().unwrap_or(0);
    inner + usize::from(counts(ty))
}

pub fn contains(ty: Type, part: Type) -> bool {
    ty == part || ty.kind().children().iter().any(|&child| contains(child, part))
}

pub fn is_too_deep(ty: Type) -> bool {
    let is_optional_container = |ty: Type| ty.is_union() && ty.variants().iter().copied().any(is_container);
    depth(ty, is_container) >= MAX_NESTING || depth(ty, is_optional_container) >= MAX_OPTIONAL_CONTAINERS
}

impl Inferrer<'_> {
    /// Emits a tuple display.
    pub fn tuple_display(&mut self, items: &[Value]) -> Flow {
        let is_optional_tuple = |ty: Type| ty.is_union() && ty.variants().iter().any(|it| it.items().is_some());
        let mut items = items.to_vec();
        for item in &mut items {
            let is_endless = depth(self.out.ty(*item), is_optional_tuple) >= MAX_OPTIONAL_TUPLES;
            if is_endless && self.code.kind != CodeKind::Prelude && self.can_box() {
                *item = self.box_where(*item, &|ty| ty.items().is_some())?;
            }
        }
        Ok(self.out.tuple(&items))
    }

    /// Prepares an item of a display. A union that came out of a box goes back into one, or each round of inference
    /// would wrap the last one's types in another container.
    pub fn box_item(&mut self, item: Value) -> Flow {
        let was_boxed = self.out.ty(item).is_union() && depth(self.out.ty(item), is_box) > 0;
        self.box_where(item, &|ty| was_boxed || is_too_deep(ty))
    }

    pub fn can_box(&self) -> bool {
        self.mode.place == Place::Host && !self.is_numba()
    }

    /// Boxes the variants of a value that are containers or tuples, and that `is_chosen` accepts.
    pub fn box_where(&mut self, value: Value, is_chosen: &dyn Fn(Type) -> bool) -> Flow {
        let is_chosen = |ty: Type| is_boxable(ty) && is_chosen(ty);
        if !self.out.ty(value).variants().iter().copied().any(is_chosen) {
            return Ok(value);
        }
        if !self.can_box() {
            return self.unsupported("containers nested to any depth are not supported under Numba's decorators");
        }
        self.split(value, &mut |this, variant| {
            if !is_chosen(this.out.ty(variant)) {
                return Ok(variant);
            }
            let class = this.box_class();
            let instance = this.instance_with(class, Name::new(CONTENT), variant)?;
            Ok(this.out.record(BOX, &[instance]))
        })
    }

    /// Replaces a box by its content, and leaves any other value as it is.
    pub fn unbox(&mut self, value: Value) -> Flow {
        if !has_box(self.out.ty(value)) {
            return Ok(value);
        }
        self.split_variants(value, &mut |this, variant| {
            if !is_box(this.out.ty(variant)) {
                return Ok(variant);
            }
            let class = this.box_class();
            let name = Name::new(CONTENT);
            let Some(slot) = this.slot_of(class, name) else { return this.bug("nothing has been boxed") };
            let instance = this.field(variant, 0);
            this.load_attribute(instance, name, slot)
        })
    }

    fn box_class(&mut self) -> UserClass {
        self.context.types().classes.built_in(BOX.into(), None)
    }
}
