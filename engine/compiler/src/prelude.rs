//! The library's source, indexed without being parsed.
//!
//! The prelude is formatted by ruff, so a definition starts at each line of the right indentation. A module is scanned
//! for those when it is first named, and a definition is parsed when it is first used.

use std::rc::Rc;

use jitpad_ir::{Constant, Name, Type, TypeKind};
use ruff_python_ast::Expr;
use rustc_hash::FxHashMap;

use crate::infer::class_value;

/// Each file with its module's name.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

#[derive(Default)]
pub struct Prelude {
    modules: FxHashMap<&'static str, FxHashMap<&'static str, Entry>>,
    classes: FxHashMap<Name, Option<Rc<Class>>>,
    contents: FxHashMap<Type, Type>,
    /// The definitions that have been evaluated, by the address of their source.
    pub values: FxHashMap<*const u8, Constant>,
}

#[derive(Clone)]
pub enum Entry {
    /// A `def` or an assignment.
    Definition(&'static str),
    /// The `class` statements of this name. There may be one in each file, so that a large class can be split by topic.
    Class(Vec<&'static str>),
    Import {
        module: &'static str,
        name: Option<&'static str>,
    },
}

#[derive(Default)]
pub struct Class {
    pub name: &'static str,
    pub module: &'static str,
    pub params: Vec<&'static str>,
    pub fields: Vec<&'static str>,
    pub members: FxHashMap<&'static str, &'static str>,
    field_types: Vec<&'static str>,
    /// Itself, then its bases and theirs.
    lineage: Vec<Name>,
}

/// The statements that start at this indentation, each with its decorators.
fn statements(source: &'static str, indent: usize) -> Vec<&'static str> {
    let mut starts = Vec::new();
    let mut offset = 0;
    let mut is_decorated = false;
    for line in source.split_inclusive('\n') {
        let first = line.as_bytes().get(indent).copied().filter(|_| line.bytes().take(indent).all(|byte| byte == b' '));
        if first.is_some_and(|byte| byte.is_ascii_alphabetic() || b"_@".contains(&byte)) {
            starts.extend((!is_decorated).then_some(offset));
            is_decorated = first == Some(b'@');
        }
        offset += line.len();
    }
    starts.iter().zip(starts.iter().skip(1).chain([&source.len()])).map(|(&start, &end)| &source[start..end]).collect()
}

/// A statement from its first line after any decorators, and the name that it defines.
fn heading(statement: &'static str) -> (&'static str, &'static str) {
    let mut text = statement.trim_start();
    if text.starts_with('@') {
        text = &text[text.find("def ").unwrap_or(0)..];
    }
    let named = text.strip_prefix("def ").or(text.strip_prefix("class ")).unwrap_or(text);
    (text, named.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default())
}

/// The items between two brackets of a line.
fn bracketed(line: &'static str, open: char, close: char) -> impl Iterator<Item = &'static str> {
    let inside = line.split_once(open).and_then(|(_, rest)| rest.split_once(close));
    inside.into_iter().flat_map(|(items, _)| items.split(',').map(str::trim))
}

fn index(module: &str) -> FxHashMap<&'static str, Entry> {
    let mut entries = FxHashMap::default();
    for statement in FILES.iter().filter(|(name, _)| *name == module).flat_map(|(_, source)| statements(source, 0)) {
        let (text, name) = heading(statement);
        if let ("from" | "import", Some((from, names))) = (name, text.split_once("import ")) {
            let names = if names.starts_with('(') { names.split(')').next() } else { names.lines().next() };
            for item in names
                .unwrap_or_default()
                .split(',')
                .map(|item| item.trim_matches(['(', ' ', '\n']))
                .filter(|item| !item.is_empty())
            {
                let (original, alias) = item.split_once(" as ").unwrap_or((item, item));
                let (module, name) =
                    from.strip_prefix("from ").map_or((original, None), |from| (from.trim(), Some(original)));
                entries.insert(alias, Entry::Import { module, name });
            }
        } else if !text.starts_with("class ") {
            let earlier = entries.insert(name, Entry::Definition(statement));
            debug_assert!(earlier.is_none(), "the prelude defines {module}.{name} twice");
        } else if let Entry::Class(parts) = entries.entry(name).or_insert(Entry::Class(Vec::new())) {
            parts.push(statement);
        }
    }
    entries
}

impl Prelude {
    pub fn has_module(&self, module: &str) -> bool {
        FILES.iter().any(|(name, _)| *name == module)
    }

    /// In sorted order.
    pub fn module_names() -> Vec<&'static str> {
        let mut names: Vec<_> = FILES.iter().map(|&(name, _)| name).collect();
        names.dedup();
        names
    }

    fn module(&mut self, module: &str) -> Option<&FxHashMap<&'static str, Entry>> {
        if !self.modules.contains_key(module) {
            let &(name, _) = FILES.iter().find(|(name, _)| *name == module)?;
            self.modules.insert(name, index(name));
        }
        self.modules.get(module)
    }

    pub fn entry(&mut self, module: &str, name: &str) -> Option<Entry> {
        self.module(module)?.get(name).cloned()
    }

    /// A module's public names, in sorted order.
    pub fn names(&mut self, module: &str) -> Vec<&'static str> {
        let is_own = |(name, entry): &(&&str, &Entry)| {
            !name.starts_with('_') && !matches!(entry, Entry::Import { name: None, .. })
        };
        let mut names: Vec<_> =
            self.module(module).into_iter().flatten().filter(is_own).map(|(&name, _)| name).collect();
        names.sort_unstable();
        names
    }

    /// Whether real Python has this name in this class or module, although the prelude does not.
    pub fn is_missing(&mut self, owner: &str, name: &str) -> bool {
        let Some(Entry::Definition(listing)) = self.entry("_missing", &format!("in_{owner}")) else { return false };
        listing.split([' ', '"', '\n']).any(|word| word == name || word == "*")
    }

    /// Class names are unique across modules, since a type holds only the name.
    pub fn class(&mut self, name: Name) -> Option<Rc<Class>> {
        if let Some(known) = self.classes.get(&name) {
            return known.clone();
        }
        let declaration = format!("class {name}");
        let declaring = FILES
            .iter()
            .filter(|(_, source)| memchr::memmem::find(source.as_bytes(), declaration.as_bytes()).is_some())
            .map(|&(module, _)| module);
        let found =
            ["builtins", "_core"].into_iter().chain(declaring).find_map(|module| match self.entry(module, &name)? {
                Entry::Class(parts) => Some((module, parts)),
                _ => None,
            });
        let class = found.map(|(module, parts)| Rc::new(self.read_class(name, module, &parts)));
        self.classes.insert(name, class.clone());
        class
    }

    fn read_class(&mut self, name: Name, module: &'static str, parts: &[&'static str]) -> Class {
        let mut class = Class { name: name.as_str(), module, lineage: vec![name], ..Class::default() };
        for part in parts {
            let (header, body) = part.split_once('\n').unwrap_or((part, ""));
            class.params.extend(bracketed(header, '[', ']'));
            class.lineage.extend(bracketed(header, '(', ')').flat_map(|base| self.lineage(base.into())));
            // A container's subclass starts with its fields, so that its methods apply.
            for base in bracketed(header, '(', ')').filter_map(|base| self.class(base.into())) {
                if !base.params.is_empty() {
                    class.fields.extend(&base.fields);
                    class.field_types.extend(&base.field_types);
                }
            }
            for statement in statements(body, 4) {
                let (text, member) = heading(statement);
                match text[member.len()..].strip_prefix(": ") {
                    Some(annotation) if text.starts_with(member) => {
                        class.fields.push(member);
                        class.field_types.push(annotation.lines().next().unwrap_or_default());
                    }
                    _ if member == "pass" => {}
                    _ => {
                        let earlier = class.members.insert(member, statement);
                        debug_assert!(earlier.is_none(), "the prelude defines {name}.{member} twice");
                    }
                }
            }
        }
        class
    }

    pub fn lineage(&mut self, class: Name) -> Vec<Name> {
        self.class(class).map_or_else(|| vec![class], |class| class.lineage.clone())
    }

    /// The source of a member, and the class that defines it.
    pub fn member(&mut self, class: Name, name: &str) -> Option<(Rc<Class>, &'static str)> {
        self.class(class)?.lineage.iter().find_map(|&ancestor| {
            let ancestor = self.class(ancestor)?;
            Some((ancestor.clone(), *ancestor.members.get(name)?))
        })
    }

    /// A class's public members and fields, in sorted order.
    pub fn member_names(&mut self, class: Name) -> Vec<&'static str> {
        let classes = self.lineage(class).into_iter().filter_map(|ancestor| self.class(ancestor));
        let mut names: Vec<_> =
            classes.flat_map(|class| class.members.keys().chain(&class.fields).copied().collect::<Vec<_>>()).collect();
        names.retain(|name| !name.starts_with('_'));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The fields of an object, as a tuple, from its class's annotations.
    pub fn contents_of(&mut self, object: Type) -> Option<Type> {
        if let Some(&known) = self.contents.get(&object) {
            return Some(known);
        }
        let TypeKind::Object { class, params } = object.kind() else { return None };
        let class = self.class(*class)?;
        let field = |text: &&str| annotated(ruff_python_parser::parse_expression(text).ok()?.expr(), &class, params);
        let contents = Type::tuple(class.field_types.iter().map(field).collect::<Option<Vec<_>>>()?);
        self.contents.insert(object, contents);
        Some(contents)
    }
}

/// The type that an annotation in a class means, given the class's type arguments.
fn annotated(annotation: &Expr, class: &Class, params: &[Type]) -> Option<Type> {
    let Some(generic) = annotation.as_subscript_expr() else {
        let name = annotation.as_name_expr()?.id.as_str();
        return match (class.params.iter().position(|&param| param == name), class_value(name)) {
            (Some(index), _) => params.get(index).copied(),
            (_, TypeKind::TypeOf(ty)) => Some(ty),
            _ => Some(instantiate(name.into(), Vec::new())),
        };
    };
    let arguments = generic.slice.as_tuple_expr().map_or(std::slice::from_ref(&*generic.slice), |tuple| &tuple.elts);
    let arguments = arguments.iter().map(|argument| annotated(argument, class, params)).collect::<Option<_>>()?;
    Some(instantiate(generic.value.as_name_expr()?.id.as_str().into(), arguments))
}

pub fn instantiate(class: Name, params: Vec<Type>) -> Type {
    match (class.as_str(), &params[..]) {
        ("tuple", _) => Type::tuple(params),
        ("buffer", &[element]) => TypeKind::Buffer(element).into(),
        _ => TypeKind::Object { class, params }.into(),
    }
}
