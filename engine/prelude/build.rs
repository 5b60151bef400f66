//! Parses every file under `library/`, and writes the static tables that `src/index.rs` includes.
//!
//! A file, a folder of files, or both make up the module of that name. A definition is recorded as a range of its
//! file, so that it can be parsed by itself when it is first used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

/// The tables. Values that are `String`s hold Rust source.
#[derive(Default)]
struct Index {
    files: Vec<String>,
    modules: BTreeMap<String, Module>,
    classes: BTreeMap<String, Class>,
}

#[derive(Default)]
struct Module {
    attrs: String,
    entries: BTreeMap<String, String>,
    word_lists: BTreeMap<String, String>,
}

#[derive(Default)]
struct Class {
    module: String,
    params: Vec<String>,
    bases: Vec<String>,
    fields: Vec<(String, Expr)>,
    members: BTreeMap<String, String>,
}

/// The file that is being read.
struct File<'a> {
    number: usize,
    module: &'a str,
    text: &'a str,
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=library");
    let mut index = Index::default();
    for entry in sorted_entries(Path::new("library"))? {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let paths = if entry.is_dir() { sorted_entries(&entry)? } else { vec![entry] };
        for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "py")) {
            index.add_file(name.trim_end_matches(".py"), path)?;
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("tables.rs"), index.to_rust())
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

impl Index {
    fn add_file(&mut self, module: &str, path: &Path) -> io::Result<()> {
        let text = fs::read_to_string(path)?;
        let parsed = ruff_python_parser::parse_module(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let file = File { number: self.files.len(), module, text: &text };
        self.files.push(format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?}))"#));
        let module = self.modules.entry(module.into()).or_default();
        for statement in parsed.suite() {
            match statement {
                Stmt::ClassDef(class) => {
                    module.entries.insert(class.name.to_string(), "Entry::Class".into());
                    self.classes.entry(class.name.to_string()).or_default().add(class, &file);
                }
                _ => module.add(statement, &file),
            }
        }
        Ok(())
    }

    /// A class, then each of its bases with theirs.
    fn lineage<'a>(&'a self, class: &'a str) -> Vec<&'a str> {
        let bases = self.classes.get(class).into_iter().flat_map(|class| &class.bases);
        std::iter::once(class).chain(bases.flat_map(|base| self.lineage(base))).collect()
    }

    /// A subclass of a generic class starts with that class's fields, so that the inherited methods apply.
    fn fields<'a>(&'a self, class: &'a Class) -> Vec<&'a (String, Expr)> {
        let bases = class.bases.iter().filter_map(|base| self.classes.get(base));
        let inherited = bases.filter(|base| !base.params.is_empty()).flat_map(|base| self.fields(base));
        inherited.chain(&class.fields).collect()
    }

    fn to_rust(&self) -> String {
        let modules = self.modules.iter().map(|(name, module)| {
            let attrs = &module.attrs;
            let entries = pairs(&module.entries);
            let word_lists = pairs(&module.word_lists);
            format!(
                "Module {{ name: {name:?}, attrs: Attrs::NONE{attrs}, entries: {entries}, word_lists: {word_lists} }}"
            )
        });
        let classes = self.classes.iter().map(|(name, class)| {
            let Class { module, params, .. } = class;
            let lineage = self.lineage(name);
            let fields: Vec<&String> = self.fields(class).into_iter().map(|(name, _)| name).collect();
            let types = slice(self.fields(class).into_iter().map(|(_, ty)| annotation(ty, params)));
            let members = pairs(&class.members);
            format!(
                "Class {{ name: {name:?}, module: {module:?}, params: &{params:?}, lineage: &{lineage:?}, \
                 fields: &{fields:?}, field_types: {types}, members: {members} }}"
            )
        });
        format!(
            "static FILES: &[&str] = {};\nstatic MODULES: &[Module] = {};\nstatic CLASSES: &[Class] = {};\n",
            slice(self.files.iter().cloned()),
            slice(modules),
            slice(classes)
        )
    }
}

impl Module {
    fn add(&mut self, statement: &Stmt, file: &File<'_>) {
        let bound = |alias: &ast::Alias| alias.asname.as_ref().unwrap_or(&alias.name).to_string();
        match statement {
            Stmt::Import(import) => {
                for alias in &import.names {
                    let entry = format!("Entry::Import {{ module: {:?}, name: None }}", alias.name.as_str());
                    self.entries.insert(bound(alias), entry);
                }
            }
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(from), names, .. }) => {
                for alias in names {
                    let name = Some(alias.name.as_str());
                    let entry = format!("Entry::Import {{ module: {:?}, name: {name:?} }}", from.as_str());
                    self.entries.insert(bound(alias), entry);
                }
            }
            Stmt::Assign(assignment) if defined_name(statement, file) == "__attrs__" => {
                for attr in assignment.value.as_list_expr().expect("__attrs__ is a list") {
                    let name = &attr.as_attribute_expr().expect("an attribute is written _attr.name").attr;
                    let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
                    self.attrs += &format!(".with(Attr::{})", words.collect::<String>());
                }
            }
            _ => {
                let name = defined_name(statement, file);
                if let Some(text) = statement.as_assign_stmt().and_then(|it| it.value.as_string_literal_expr()) {
                    self.word_lists.insert(name.into(), format!("{:?}", text.value.to_str()));
                }
                let entry = format!("Entry::Definition({})", definition(statement, file));
                assert!(self.entries.insert(name.into(), entry).is_none(), "{}.{name} is defined twice", file.module);
            }
        }
    }
}

impl Class {
    /// Adds one `class` statement. There may be several of one name, so that a large class can be split by topic.
    fn add(&mut self, class: &ast::StmtClassDef, file: &File<'_>) {
        // A type holds only the name of its class.
        assert!(self.module.is_empty() || self.module == file.module, "two modules define the class {}", class.name);
        self.module = file.module.into();
        self.params.extend(class.type_params.iter().flat_map(|all| all.iter()).map(|param| param.name().to_string()));
        self.bases.extend(class.bases().iter().map(|base| file.text[base.range()].to_owned()));
        for statement in &class.body {
            match statement {
                Stmt::Pass(_) => {}
                Stmt::AnnAssign(field) => {
                    self.fields.push((file.text[field.target.range()].into(), (*field.annotation).clone()));
                }
                _ => {
                    let name = defined_name(statement, file);
                    let earlier = self.members.insert(name.into(), definition(statement, file));
                    assert!(earlier.is_none(), "{}.{name} is defined twice", class.name);
                }
            }
        }
    }
}

fn defined_name<'a>(statement: &'a Stmt, file: &File<'_>) -> &'a str {
    match statement {
        Stmt::FunctionDef(function) => &function.name,
        Stmt::Assign(assignment) if let [Expr::Name(name)] = &assignment.targets[..] => &name.id,
        _ => panic!("{} has a statement that defines no one name: {}", file.module, &file.text[statement.range()]),
    }
}

/// The definition's range starts with its line, since a decorated member does not parse without its indentation.
fn definition(statement: &Stmt, file: &File<'_>) -> String {
    let start = file.text[..statement.start().into()].rfind('\n').map_or(0, |newline| newline + 1);
    let end = statement.end().to_usize();
    let is_attribute = |decorator: &ast::Decorator| {
        let text = &file.text[decorator.expression.range()];
        text == "staticmethod" || text.starts_with("_attr.")
    };
    let is_function = statement.as_function_def_stmt().is_some_and(|it| it.decorator_list.iter().all(is_attribute));
    format!("Definition {{ file: {}, start: {start}, end: {end}, is_function: {is_function} }}", file.number)
}

fn annotation(expr: &Expr, params: &[String]) -> String {
    match expr {
        Expr::Name(name) => match params.iter().position(|param| name.id == *param) {
            Some(index) => format!("Annotation::Param({index})"),
            None => format!("Annotation::Named({:?})", name.id.as_str()),
        },
        Expr::Subscript(generic) if let Expr::Name(class) = &*generic.value => {
            let args = generic.slice.as_tuple_expr().map_or(std::slice::from_ref(&*generic.slice), |tuple| &tuple.elts);
            let args = slice(args.iter().map(|arg| annotation(arg, params)));
            format!("Annotation::Generic({:?}, {args})", class.id.as_str())
        }
        _ => "Annotation::Other".into(),
    }
}

fn slice(items: impl Iterator<Item = String>) -> String {
    format!("&[{}]", items.collect::<Vec<_>>().join(",\n"))
}

fn pairs(map: &BTreeMap<String, String>) -> String {
    slice(map.iter().map(|(name, value)| format!("({name:?}, {value})")))
}
