//! The index of the library's modules and classes. Every table is sorted by name.

use jitpad_ir::{Attr, Attrs};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

pub struct Module {
    pub name: &'static str,
    /// The attributes that all its code has.
    pub attrs: Attrs,
    entries: &'static [(&'static str, Entry)],
    word_lists: &'static [(&'static str, &'static str)],
}

/// What a name stands for in a module.
#[derive(Clone, Copy)]
pub enum Entry {
    Definition(Definition),
    /// The [`Class`] of that name.
    Class,
    /// `import module`, or `from module import name`.
    Import {
        module: &'static str,
        name: Option<&'static str>,
    },
}

/// A `def` or an assignment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Definition {
    file: u16,
    start: u32,
    end: u32,
    /// Whether it is a `def` that no decorator turns into something else, such as a property.
    pub is_function: bool,
}

pub struct Class {
    pub name: &'static str,
    pub module: &'static str,
    /// The type parameters.
    pub params: &'static [&'static str],
    /// The class itself, then its bases and theirs: the order in which members are looked up.
    pub lineage: &'static [&'static str],
    pub fields: &'static [&'static str],
    pub field_types: &'static [Annotation],
    members: &'static [(&'static str, Definition)],
}

/// The declared type of a field.
pub enum Annotation {
    /// One of the class's type parameters.
    Param(usize),
    Named(&'static str),
    Generic(&'static str, &'static [Annotation]),
    /// Only a comment for the reader. A record's fields take the types of their values.
    Other,
}

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.binary_search_by_key(&name, |&(name, _)| name).ok().map(|at| table[at].1)
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_')
}

impl Module {
    pub fn find(name: &str) -> Option<&'static Module> {
        MODULES.binary_search_by_key(&name, |module| module.name).ok().map(|at| &MODULES[at])
    }

    pub fn all() -> &'static [Module] {
        MODULES
    }

    /// Whether users can import it.
    pub fn is_public(&self) -> bool {
        is_public(self.name)
    }

    pub fn entry(&self, name: &str) -> Option<Entry> {
        lookup(self.entries, name)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'static str, Entry)> {
        self.entries.iter().copied()
    }

    /// The public names of the module called `name`, in sorted order. Modules that it imports are left out.
    pub fn public_names(name: &str) -> Vec<&'static str> {
        let entries = Module::find(name).into_iter().flat_map(Module::entries);
        let own = entries.filter(|(_, entry)| !matches!(entry, Entry::Import { name: None, .. }));
        own.map(|(name, _)| name).filter(|name| is_public(name)).collect()
    }

    /// Whether the module assigns `list` a string that has this word, or the wildcard `*`.
    pub fn lists(&self, list: &str, word: &str) -> bool {
        lookup(self.word_lists, list).is_some_and(|words| words.split(' ').any(|it| it == word || it == "*"))
    }
}

impl Definition {
    /// The source of the statement, with its decorators. A member of a class keeps its indentation.
    pub fn source(self) -> &'static str {
        &FILES[usize::from(self.file)][self.start as usize..self.end as usize]
    }
}

impl Class {
    pub fn find(name: &str) -> Option<&'static Class> {
        CLASSES.binary_search_by_key(&name, |class| class.name).ok().map(|at| &CLASSES[at])
    }

    /// Whether `class` is `base` or one of its subclasses. Neither has to be a class of the library.
    pub fn descends_from(class: &str, base: &str) -> bool {
        class == base || Class::find(class).is_some_and(|class| class.lineage.contains(&base))
    }

    /// A method or class attribute, and the class in the lineage that defines it.
    pub fn member(class: &str, name: &str) -> Option<(&'static Class, Definition)> {
        Class::ancestors(class).find_map(|owner| Some((owner, lookup(owner.members, name)?)))
    }

    /// The members that this class itself defines.
    pub fn own_members(&self) -> impl Iterator<Item = (&'static str, Definition)> {
        self.members.iter().copied()
    }

    /// A class's public members and fields, inherited ones included, in sorted order.
    pub fn public_names(class: &str) -> Vec<&'static str> {
        let own = |owner: &'static Class| owner.own_members().map(|(name, _)| name).chain(owner.fields.iter().copied());
        let mut names: Vec<_> = Class::ancestors(class).flat_map(own).filter(|name| is_public(name)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether the class's module has this attribute.
    pub fn has_attr(&self, attr: Attr) -> bool {
        Module::find(self.module).is_some_and(|module| module.attrs.contains(attr))
    }

    fn ancestors(class: &str) -> impl Iterator<Item = &'static Class> + use<> {
        Class::find(class).into_iter().flat_map(|class| class.lineage).filter_map(|name| Class::find(name))
    }
}
