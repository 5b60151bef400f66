//! The intrinsics on the user's classes and their instances.

use jitpad_ir::{CompareOp, Def, GlobalId, Name, Operator, Type, TypeKind, Value};
use strum::EnumString;

use crate::class_definitions::words;
use crate::class_table::ClassDefinition;
use crate::inferrer::{Flow, Inferrer, done};

/// An intrinsic on classes and attributes. Users call the first two, as `getattr` and `setattr`.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ClassIntrinsic {
    /// `(object, name, default?)`.
    Getattr,
    /// `(object, name, value)`.
    Setattr,
    /// `(instance, name, value)`: assigns an attribute without calling `__setattr__`.
    AssignDirectly,
    /// `(instance, name, default)`: an attribute that the instance itself holds, whatever its class defines.
    OwnAttribute,
    /// `(instance)`: the tuple of the names that its attributes may have.
    AttributeNames,
    /// `(class, name, default)`: what the class or a base holds under that name, without the descriptor protocol. A
    /// module may stand for the class.
    ClassMember,
    /// `(name)`: the host's module of that name.
    HostModule,
    /// `(class)`: an instance with no attributes.
    Allocate,
    /// `(value)`: whether it is an instance of one of the user's classes.
    IsInstance,
    /// `(type)`: whether its values are such instances, or may hold some.
    HoldsInstance,
    /// `(class, name)`: whether the class's own body assigns that name.
    Defines,
    /// `(class)`: the tuple of those names.
    Defined,
    /// `(class)`: the tuple of the names that its body annotates.
    Annotated,
    /// `(class)`: the tuple of the user's classes that it inherits from, nearest first.
    Ancestors,
    /// `(class)`: the name of the module that defines it.
    ModuleOf,
    /// `(name, annotated names, base)`: a new class.
    NewClass,
}

impl Inferrer<'_> {
    pub(super) fn class_intrinsic(&mut self, intrinsic: ClassIntrinsic, args: &[Value]) -> Option<Flow> {
        let first = *args.first()?;
        let ty = self.out.ty(first);
        match intrinsic {
            ClassIntrinsic::Getattr if args.len() <= 3 => {
                let name = *args.get(1)?;
                Some(self.split(first, &mut |this, object| {
                    let own = this.out.ty(object).instance();
                    let names = this.possible_texts(name).or_else(|| own.map(|class| this.attribute_names(class)));
                    this.for_each_name(name, names, |this, name| this.attribute_or(object, name, args.get(2).copied()))
                }))
            }
            ClassIntrinsic::Getattr => None,
            ClassIntrinsic::Setattr => {
                let &[_, name, value] = args else { return None };
                Some(self.split(first, &mut |this, object| {
                    let ty = this.out.ty(object);
                    if ty.instance().or(ty.user_class()).is_none() && !this.has_member(ty, "_set_field") {
                        return this.unsupported(format!("assigning to an attribute of a {ty} is not supported"));
                    }
                    this.for_each_name(name, this.possible_texts(name), |this, name| {
                        this.set_attribute(object, name, value).map(|_| this.out.none())
                    })
                }))
            }
            ClassIntrinsic::AssignDirectly => {
                let &[_, name, value] = args else { return None };
                let class = ty.instance()?;
                let names = self.possible_texts(name);
                Some(self.for_each_name(name, names, |this, name| this.assign_directly(first, class, name, value)))
            }
            ClassIntrinsic::OwnAttribute => {
                let name = self.text_of(*args.get(1)?)?;
                let default = *args.get(2)?;
                let Some(slot) = self.slot_of(ty.instance()?, name) else { return done(default) };
                let is_present = self.has_attribute(first, name, slot);
                Some(self.if_else(
                    is_present,
                    |this, has| if has { this.load_attribute(first, name, slot) } else { Ok(default) },
                ))
            }
            ClassIntrinsic::AttributeNames => {
                let names = self.attribute_names(ty.instance()?);
                done(self.tuple_of_texts(&names))
            }
            ClassIntrinsic::ClassMember if let TypeKind::Module(module) = *ty.kind() => {
                let default = *args.get(2)?;
                let global = GlobalId { module, name: self.text_of(args[1])? };
                Some(if self.global_type(global) == Type::unbound() { Ok(default) } else { self.get_global(global) })
            }
            ClassIntrinsic::HostModule => done(self.out.constant(TypeKind::Module(self.text_of(first)?))),
            ClassIntrinsic::ClassMember => {
                let mro = &self.definition_of(ty.user_class()?).mro;
                let default = *args.get(2)?;
                let member = self.class_member(mro, self.text_of(args[1])?, true);
                Some(member.map(|member| if self.out.ty(member) == Type::unbound() { default } else { member }))
            }
            ClassIntrinsic::Allocate => Some(self.allocate_instance(ty.user_class()?)),
            ClassIntrinsic::IsInstance => {
                Some(self.split(first, &mut |this, value| Ok(this.out.bool(this.out.ty(value).instance().is_some()))))
            }
            ClassIntrinsic::HoldsInstance => done(self.out.bool(self.as_type(first)?.holds_instance())),
            ClassIntrinsic::Defines => {
                let name = self.text_of(*args.get(1)?)?;
                let defines = self.definition_of(ty.user_class()?).defined.contains(&name);
                done(self.out.bool(defines))
            }
            ClassIntrinsic::Defined => {
                let definition = self.definition_of(ty.user_class()?);
                done(self.tuple_of_texts(&definition.defined))
            }
            ClassIntrinsic::Annotated => {
                let definition = self.definition_of(ty.user_class()?);
                done(self.tuple_of_texts(&definition.annotated))
            }
            ClassIntrinsic::Ancestors => {
                let mro = &self.definition_of(ty.user_class()?).mro;
                done(self.out.zeroed(Type::tuple(mro[1..].iter().map(|class| class.value()))))
            }
            ClassIntrinsic::ModuleOf => {
                let module = self.definition_of(ty.user_class()?).module;
                done(self.out.constant(module))
            }
            ClassIntrinsic::NewClass => {
                let name = self.text_of(first)?;
                let mut definition = ClassDefinition::new("__main__".into(), name);
                definition.annotated = words(&self.text_of(*args.get(1)?)?);
                let class = self.make_class(name, definition, args.get(2..)?);
                Some(class.map(|class| self.out.zeroed(class.value())))
            }
        }
    }

    fn tuple_of_texts(&mut self, texts: &[Name]) -> Value {
        let items: Vec<Value> = texts.iter().map(|&text| self.out.constant(text)).collect();
        self.out.tuple(&items)
    }

    /// The strings that a value is chosen from, as in `"left" if x else "right"`. Any that a loop adds later is missed.
    fn possible_texts(&self, value: Value) -> Option<Vec<Name>> {
        let function = &*self.out.function;
        let mut texts = Vec::new();
        let mut sources = vec![value];
        let mut next = 0;
        while let Some(&source) = sources.get(next) {
            next += 1;
            if let Some(text) = self.text_of(source) {
                texts.push(text);
                continue;
            }
            matches!(function.def(source), Def::Param).then_some(())?;
            let edges = function.layout.iter().flat_map(|&block| function[block].terminator.edges());
            let passed = edges.flat_map(|edge| function[edge.block].params.iter().zip(&edge.args));
            let passed: Vec<Value> = passed.filter(|&(&param, _)| param == source).map(|(_, &arg)| arg).collect();
            passed.first()?;
            for arg in passed {
                sources.extend((!sources.contains(&arg)).then_some(arg));
            }
        }
        Some(texts)
    }

    /// Emits `case` for whichever of `names` the string is. Any other is refused.
    fn for_each_name(
        &mut self,
        name: Value,
        names: Option<Vec<Name>>,
        mut case: impl FnMut(&mut Self, Name) -> Flow,
    ) -> Flow {
        let names = names.filter(|_| self.out.ty(name) == Type::str()).unwrap_or_default();
        let is_named = |this: &mut Self, at: usize| {
            let text = this.out.constant(names[at]);
            let equal = this.built_in_operator(Operator::Compare(CompareOp::Eq), &[name, text]);
            equal.unwrap_or_else(|_| this.out.bool(false))
        };
        self.switch(names.len() + 1, is_named, |this, at| match names.get(at) {
            Some(&name) => case(this, name),
            None => this.unsupported("the name of this attribute has to be one of a few literals"),
        })
    }
}
