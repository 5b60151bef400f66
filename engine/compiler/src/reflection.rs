//! What a dotted name stands for, for completion and help. Nothing is run.

use jitpad_frontend::parameter_list;
use jitpad_infer::{Globals, Library, OverloadSelector, Overloaded, class_of};
use jitpad_ir::{Attr, GlobalId, Name, Span, Type, TypeKind};
use jitpad_prelude::{BUILTINS, Class, Entry, Module};

use crate::Compiler;

/// What help shows about a function or a class.
pub struct Callable {
    /// The parameters, as written between the parentheses of the `def`.
    pub parameters: String,
    pub doc: Option<String>,
    /// The span of the definition, if it is in user code.
    pub span: Option<Span>,
    /// Each overload's target, and its definition unless it came from Rust.
    pub overloads: Vec<(&'static str, Option<Span>)>,
}

/// The type of a name such as `a` or `np.linalg.solve`, as code in `module` would see it.
pub fn type_at(compiler: &mut Compiler, module: Name, path: &str) -> Option<Type> {
    let Some((owner, name)) = path.rsplit_once('.') else {
        return in_module(compiler, module, path).or_else(|| in_module(compiler, BUILTINS.into(), path));
    };
    let owner = type_at(compiler, module, owner)?;
    attribute_type(compiler, owner, name)
}

/// The type of an attribute. For a method or a property, that is its function.
pub fn attribute_type(compiler: &mut Compiler, owner: Type, name: &str) -> Option<Type> {
    if let TypeKind::Module(owner) = *owner.kind() {
        return in_module(compiler, owner, name);
    }
    let own = users_attributes(compiler, owner).into_iter().find(|(known, _)| *known == name);
    own.map(|(_, ty)| ty).or_else(|| compiler.member(class_of(owner), name).ok()?.map(|member| member.ty))
}

/// The attributes of one of the user's classes or of its instance, in the order in which they are looked up.
pub fn users_attributes(compiler: &mut Compiler, owner: Type) -> Vec<(Name, Type)> {
    let instance = if let TypeKind::TypeOf(instance) = *owner.kind() { instance } else { owner };
    let Some(class) = instance.instance() else { return Vec::new() };
    let mut attributes: Vec<_> = compiler.types.classes.attributes(class).filter(|_| instance == owner).collect();
    for &class in &compiler.types.classes.definition(class).mro {
        let module = compiler.types.classes.definition(class).scope;
        for name in compiler.global_names(module) {
            attributes.push((name, compiler.present_type(GlobalId { module, name })));
        }
    }
    attributes
}

fn in_module(compiler: &mut Compiler, module: Name, name: &str) -> Option<Type> {
    let global =
        Some(compiler.present_type(GlobalId { module, name: name.into() })).filter(|&ty| ty != Type::unbound());
    let submodule = Module::find(&format!("{module}.{name}")).map(|found| TypeKind::Module(found.name.into()).into());
    let is_public = !name.starts_with('_');
    global.or_else(|| Some(compiler.library_value(&module, name).ok()?.filter(|_| is_public)?.ty)).or(submodule)
}

/// The function or class that a dotted name refers to.
pub fn callable_at(compiler: &mut Compiler, module: Name, path: &str) -> Option<Callable> {
    let owner = path.rsplit_once('.').and_then(|(owner, _)| type_at(compiler, module, owner));
    let has_receiver =
        owner.is_some_and(|it| !matches!(it.kind(), TypeKind::Module(_) | TypeKind::Class(_) | TypeKind::TypeOf(_)));
    let ty = type_at(compiler, module, path)?;
    let (ty, has_receiver) = match ty.kind() {
        TypeKind::Record { class, fields } if *class == "method" => (fields[0], true),
        TypeKind::TypeOf(instance) if instance.instance().is_some() => {
            (attribute_type(compiler, ty, "__init__")?, true)
        }
        _ => (ty, has_receiver),
    };
    let codes = &compiler.codes;
    let code = ty.function().map(|function| &codes[function.code]);
    let member = |class: &str, name| Some(Class::member(class, name)?.1.source());
    let source = match (code, ty.kind()) {
        (Some(code), _) => match (code.span, code.name.as_str().split_once('.')) {
            (Some(span), _) => compiler.sources.text(span),
            (None, Some((class, name))) => member(class, name)?,
            (None, None) => match Module::find(&code.module)?.entry(&code.name)? {
                Entry::Definition(definition) => definition.source(),
                _ => return None,
            },
        },
        (None, TypeKind::Class(class)) => member(class, "__new__")?,
        (None, &TypeKind::TypeOf(ty)) => member(&class_of(ty), "__new__")?,
        (None, _) => member(&class_of(ty), "__call__")?,
    };
    let span = code.and_then(|code| code.span);
    let overloads = compiler.overloads.of(Overloaded::callee(codes, ty)).into_iter().flatten().map(|overload| {
        let selector = if let OverloadSelector::Function(ty) = overload.selector { ty.function() } else { None };
        (overload.target.as_str(), selector.and_then(|selector| codes[selector.code].span))
    });
    let mut parameters = parameter_list(source, span.is_none())?;
    // The source of a method of the library is indented, and its receiver has been left out already.
    let is_static = code.is_some_and(|code| code.attrs.contains(Attr::Static));
    if has_receiver && !is_static && !source.starts_with(' ') && !parameters.starts_with('*') {
        parameters = parameters.split_once(", ").unwrap_or_default().1.trim_start_matches(['/', ',', ' ']).into();
    }
    Some(Callable { parameters, doc: code.and_then(|code| code.doc.clone()), span, overloads: overloads.collect() })
}

/// The modules that can be imported, in sorted order.
pub fn library_modules() -> impl Iterator<Item = &'static str> {
    Module::all().iter().filter(|module| module.is_public()).map(|module| module.name)
}

/// The public names of a library module, in sorted order.
pub fn library_names(module: &str) -> Vec<&'static str> {
    Module::public_names(module)
}

/// The public attributes of the class `module.name`. This is empty if the name is not a class.
pub fn library_members(module: &str, name: &str) -> Vec<&'static str> {
    match Module::find(module).and_then(|module| module.entry(name)) {
        Some(Entry::Class) => Class::public_names(name),
        Some(Entry::Import { module, name: Some(name) }) => library_members(module, name),
        _ => Vec::new(),
    }
}

/// Whether a type's values have a method or property of this name, special ones included.
pub fn has_member(ty: Type, name: &str) -> bool {
    Class::member(&class_of(ty), name).is_some()
}

/// The public attributes of a type's values, in sorted order.
pub fn member_names(ty: Type) -> Vec<&'static str> {
    Class::public_names(&class_of(ty))
}

/// The names in [`member_names`] that are plain methods.
pub fn methods(ty: Type) -> Vec<&'static str> {
    let is_method = |name: &&str| Class::member(&class_of(ty), name).is_some_and(|(_, member)| member.is_function);
    member_names(ty).into_iter().filter(is_method).collect()
}
