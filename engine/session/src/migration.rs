//! Changes the types of existing objects, when a later statement stores what they cannot hold: an int in
//! `[math.inf] * n`, say, or a new attribute in an instance.
//!
//! Between statements, objects are reachable only from globals. So each object can be copied into the wider type, and
//! all that refers to it redirected to the copy. A container's type is part of its holders' types, so those are
//! converted too, and reference counts show whether a holder was missed. If so, nothing is changed, and the store is
//! refused when it is reached. An instance's type stays the same, so references to it are replaced wherever they are.

use std::rc::Rc;

use jitpad_compiler::{Compiler, Used, Widening};
use jitpad_ir::{GlobalId, Name, Type, UserClass};
use jitpad_runtime::{Object, Owned, Slot, collect_cycles, reachable, redirect};
use rustc_hash::FxHashMap;

use crate::conversion::Converter;

type Slots = [(GlobalId, Rc<Slot>)];

/// Gives every instance the layout that its class has now. Returns whether there was the memory for that.
pub fn update_instances(slots: &Slots, compiler: &mut Compiler) -> bool {
    let contents = compiler.types.classes.all().map(|class| (class, compiler.types.instance_contents(class))).collect();
    let Some(moves) = copy_instances(slots, &contents, &mut Converter::new(compiler, None)) else { return false };
    replace_instances(slots, moves);
    true
}

/// Widens the containers in the places that `used` lists, if it can. Returns whether it did.
pub fn widen(slots: &Slots, widening: Widening, used: &Used, compiler: &mut Compiler) -> bool {
    // Dead cycles would count as holders.
    // SAFETY: no code is running.
    unsafe { collect_cycles() };
    let classes = &compiler.types.classes;
    let attributes = classes.all().flat_map(|class| classes.attributes(class).map(move |(name, ty)| (class, name, ty)));
    let all = Used {
        globals: slots.iter().filter(|(_, slot)| widening.affects(slot.ty())).map(|&(global, _)| global).collect(),
        attributes: attributes.filter(|&(.., ty)| widening.affects(ty)).map(|(class, name, _)| (class, name)).collect(),
    };
    let needed = Used { globals: &all.globals & &used.globals, attributes: &all.attributes & &used.attributes };
    // Other places keep their types, unless one of them shares a container with a place that is used.
    !(needed.globals.is_empty() && needed.attributes.is_empty())
        && [needed, all].iter().any(|places| widen_exactly(slots, widening, places, compiler))
}

fn widen_exactly(slots: &Slots, widening: Widening, places: &Used, compiler: &mut Compiler) -> bool {
    let widened = |class: UserClass, name: Name, ty: Type| {
        if places.attributes.contains(&(class, name)) { widening.apply(ty) } else { ty }
    };
    let classes = &compiler.types.classes;
    let owners = places.attributes.iter().map(|&(class, _)| class);
    let contents =
        owners.map(|class| (class, classes.contents_if(class, |name, ty| widened(class, name, ty)))).collect();
    let mut converter = Converter::new(compiler, Some(widening));
    let holders = slots.iter().filter(|(global, _)| places.globals.contains(global));
    // SAFETY: no slot changes until all are converted. What a converted value still shares with the old one stays alive
    // in its own slot until that slot is assigned. Retaining the value would spoil the comparison of counts.
    let converted: Vec<_> = holders.map(|(_, slot)| (slot, converter.value(&unsafe { slot.peek() }))).collect();
    let moves = copy_instances(slots, &contents, &mut converter);
    let Some(moves) = moves.filter(|_| converter.is_complete() && converter.has_succeeded) else { return false };
    for (slot, value) in &converted {
        slot.assign(value);
    }
    replace_instances(slots, moves);
    let types = &mut converter.compiler.types;
    for &(class, name) in &places.attributes {
        let old = types.slot(class, name).expect("the attribute exists").ty;
        types.classes.set_type(class, name, widening.apply(old));
    }
    types.classes.commit(&types.vars);
    true
}

/// The instances that have been copied, each with its copy, by the address of the original.
type Moves = FxHashMap<usize, (Owned, Owned)>;

/// Copies the instances whose contents differ from those given for their classes.
fn copy_instances(
    slots: &Slots,
    contents: &FxHashMap<UserClass, Type>,
    converter: &mut Converter<'_>,
) -> Option<Moves> {
    let mut moves = Moves::default();
    if contents.is_empty() {
        return Some(moves);
    }
    // SAFETY: nothing is released meanwhile.
    for object in unsafe { reachable(roots(slots)) } {
        let wanted = object.contents().and_then(|own| contents.get(&own.contents_owner()?).filter(|&&it| it != own));
        if let Some(&wanted) = wanted {
            moves.insert(object.address(), (object.into(), converter.instance(object, wanted)?));
        }
    }
    Some(moves)
}

/// Makes all that refers to a moved instance refer to its copy.
fn replace_instances(slots: &Slots, moves: Moves) {
    if moves.is_empty() {
        return;
    }
    let copy_of = |object: Object<'_>| moves.get(&object.address()).map(|(_, copy)| copy.as_object());
    let moved = moves.values().flat_map(|(original, copy)| [original.as_object(), copy.as_object()]);
    // SAFETY: only originals are released, and `moves` keeps those alive. A copy is of its original's class.
    unsafe {
        for object in reachable(roots(slots).into_iter().chain(moved)) {
            redirect(object, copy_of);
        }
    }
    for (_, slot) in slots {
        let value = slot.read();
        if value.value().objects().any(|object| copy_of(object).is_some()) {
            #[expect(clippy::redundant_closure, reason = "it shortens the lifetime of the result")]
            slot.assign(&value.value().redirected(|object| copy_of(object)));
        }
    }
}

/// The objects that globals hold.
///
/// # Safety
/// The caller uses them only until a slot changes.
unsafe fn roots<'a>(slots: &Slots) -> Vec<Object<'a>> {
    // SAFETY: guaranteed by the caller.
    slots.iter().flat_map(|(_, slot)| unsafe { slot.peek() }.objects().collect::<Vec<_>>()).collect()
}
