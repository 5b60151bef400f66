//! Making the user's classes, and assigning their own attributes.

use jitpad_ir::{CodeKind, Diagnostic, ErrorKind, Fault, GlobalId, Name, Type, TypeKind, UserClass, Value};
use jitpad_prelude::Class;

use crate::class_table::{ClassDefinition, REFUSED_METHODS};
use crate::inferrer::{Args, Flow, Inferrer};
use crate::type_names::class_of;

/// The attribute of a class that is bound once its `class` statement has run.
const IS_MADE: &str = "<made>";

/// The names in a text that separates them by spaces or commas.
pub fn words(text: &str) -> Vec<Name> {
    text.split([' ', ',']).filter(|word| !word.is_empty()).map(Name::new).collect()
}

impl Inferrer<'_> {
    /// The rule for [`SyntaxOp::NewClass`](jitpad_ir::SyntaxOp::NewClass).
    pub fn new_class(&mut self, operands: &[Value]) -> Flow {
        let ([name, qualified_name, may_repeat, defined, annotated, slots], bases) =
            operands.split_first_chunk().expect("the frontend passes these");
        let text = |value: &Value| self.text_of(*value).expect("the frontend passes a constant");
        let name = text(name);
        let mut definition = ClassDefinition::new(self.code.module, text(qualified_name));
        definition.defined = words(&text(defined));
        definition.annotated = words(&text(annotated));
        let slots = self.text_of(*slots).map(|slots| words(&slots));
        definition.slots = slots.filter(|slots| !slots.contains(&"__dict__".into()));
        let class = self.make_class(name, definition, bases)?;
        if self.out.function.as_integer(*may_repeat) == Some(1) {
            self.require_first_run(class)?;
        }
        let defined = &self.definition_of(class).defined;
        if defined.contains(&"__eq__".into()) && !defined.contains(&"__hash__".into()) {
            let none = self.out.none();
            self.set_class_attribute(class, "__hash__".into(), none)?;
        }
        self.class_hook(class, "_begin", &[]).transpose()?;
        Ok(self.out.zeroed(class.value()))
    }

    /// The class that the current instruction makes from these bases.
    pub fn make_class(&mut self, name: Name, mut definition: ClassDefinition, bases: &[Value]) -> Flow<UserClass> {
        self.require_classes()?;
        self.leave_to_python("a class has to be made by Python")?;
        let bases: Vec<Type> = bases.iter().map(|&base| self.out.ty(base)).collect();
        // The library makes a class for each caller, and only its arguments tell the callers apart.
        let arguments = if self.code.kind == CodeKind::Prelude { &self.key.args[..] } else { &[] };
        let code = self.key.function.function().expect("a key has a function").code;
        let site = (code, self.inst, [&bases, arguments].concat());
        if let Some(&class) = self.context.types().classes.sites.get(&site) {
            return Ok(class);
        }
        for &base in &bases {
            self.inherit(&mut definition, base)?;
        }
        let parents: Vec<UserClass> = bases.iter().filter_map(|base| base.user_class()).collect();
        let mut orders: Vec<Vec<UserClass>> = parents.iter().map(|&it| self.definition_of(it).mro.clone()).collect();
        orders.push(parents);
        let Some(mro) = linearise(orders) else {
            let message =
                format!("{}the bases of {name} have no consistent method resolution order", Diagnostic::PARAPHRASE);
            return self.type_error(message);
        };
        definition.mro = mro;
        let classes = &mut self.context.types().classes;
        let class = classes.add(name, definition);
        classes.sites.insert(site, class);
        Ok(class)
    }

    /// Adds what a class gets from one of its bases, except its place in the method resolution order.
    fn inherit(&mut self, own: &mut ClassDefinition, base: Type) -> Flow<()> {
        let mut given = ClassDefinition { slots: Some(Vec::new()), ..ClassDefinition::new(own.module, own.module) };
        match *base.kind() {
            // The library's members always come last here, but in Python this class would come after them.
            _ if base.user_class().is_some() && own.error.is_some() => {
                return self.unsupported("a base class after an exception class is not supported");
            }
            _ if let Some(parent) = base.user_class() => given = (*self.definition_of(parent)).clone(),
            TypeKind::Class(name) if let Some(error) = name.parse().ok().filter(|&it| can_be_extended(it)) => {
                given = ClassDefinition { library_base: "_Error".into(), error: Some(error), slots: None, ..given };
            }
            TypeKind::Class(name) if name == "ABC" => given.checks_abstract_methods = true,
            TypeKind::Class(name) if Class::descends_from(&name, "object") => given.library_base = name,
            // `Generic[T]` and `Protocol` matter only to type checkers.
            _ if class_of(base) == "_Generic" => {}
            TypeKind::Class(name) => return self.unsupported(format!("inheriting from {name} is not supported")),
            TypeKind::TypeOf(ty) => return self.unsupported(format!("inheriting from {ty} is not supported")),
            _ => return self.unsupported(format!("inheriting from a {base} is not supported")),
        }
        if own.library_base == "object" {
            own.library_base = given.library_base;
            own.error = given.error;
        } else if given.library_base != "object" && (given.library_base, given.error) != (own.library_base, own.error) {
            return self.unsupported("inheriting from two built-in classes is not supported");
        }
        own.checks_abstract_methods |= given.checks_abstract_methods;
        own.slots = own.slots.take().zip(given.slots).map(|(own, inherited)| [own, inherited].concat());
        Ok(())
    }

    /// Refuses a second run of a `class` statement. It would make another class, and types cannot be made at run time.
    fn require_first_run(&mut self, class: UserClass) -> Flow<()> {
        let global = self.class_global(class, IS_MADE.into());
        let made = self.get_global(global)?;
        let is_first = self.holds(made, Type::unbound());
        let fault = Fault::new(ErrorKind::UnsupportedError, "running a class statement twice is not supported");
        self.out.guard(is_first, fault.with_hint(Some("define the class at the top level")), &[]);
        let none = self.out.none();
        self.set_global(global, none).map(drop)
    }

    /// The rule for [`SyntaxOp::Define`](jitpad_ir::SyntaxOp::Define).
    pub fn define(&mut self, owner: Value, name: Value, value: Value) -> Flow {
        let class = self.out.ty(owner).user_class().expect("the frontend passes the new class");
        let text = self.text_of(name).expect("and a constant");
        if is_abstract(self.out.ty(value)) && !self.definition_of(class).abstract_methods.contains(&text) {
            self.context.types().classes.definition_mut(class).abstract_methods.push(text);
        }
        self.split(value, &mut |this, value| {
            // The library's descriptors are immutable, so one that needs its name makes a copy that has it.
            let is_library = this.out.ty(value).instance().is_none();
            let named = is_library.then(|| this.special_method("_named", &[value, name])).flatten();
            let value = named.unwrap_or(Ok(value))?;
            this.class_hook(class, "_define", &[name, value])
                .unwrap_or_else(|| this.set_class_attribute(class, text, value))?;
            this.special_method("__set_name__", &[value, owner, name]).transpose()?;
            Ok(this.out.none())
        })
    }

    /// Calls a function of the class's library base, if it has it. The function's first argument is the class.
    pub fn class_hook(&mut self, class: UserClass, name: &str, args: &[Value]) -> Option<Flow> {
        let base = self.definition_of(class).library_base;
        let hook = self.member(base, name)?;
        let class = self.out.zeroed(class.value());
        Some(self.call(hook, &Args::of(args).with_first(class)))
    }

    pub fn set_class_attribute(&mut self, class: UserClass, name: Name, value: Value) -> Flow {
        self.require_classes()?;
        let is_builtin = ["__name__", "__qualname__", "__bases__", "__class__"].contains(&name.as_str());
        if is_builtin || REFUSED_METHODS.contains(&name.as_str()) {
            return self.unsupported(format!("giving a class {name} is not supported"));
        }
        if name.starts_with("__") {
            self.leave_to_python("a special attribute of a class has to be assigned by Python")?;
        }
        let global = self.class_global(class, name);
        // A decorator has to see the attributes of the class that it is given, in the same statement.
        for &variant in self.out.ty(value).variants() {
            self.context.note_assignment(global, variant);
        }
        self.set_global(global, value)
    }

    /// The global that holds one of a class's own attributes.
    pub fn class_global(&mut self, class: UserClass, name: Name) -> GlobalId {
        GlobalId { module: self.definition_of(class).scope, name }
    }

    /// The rule for [`SyntaxOp::FinishClass`](jitpad_ir::SyntaxOp::FinishClass).
    pub fn finish_class(&mut self, class: UserClass) -> Flow {
        let own = self.definition_of(class);
        let ancestors: Vec<_> = own.mro[1..].iter().map(|&ancestor| self.definition_of(ancestor)).collect();
        let is_still_abstract = |name: &&Name| {
            let owner = ancestors.iter().find(|ancestor| ancestor.defined.contains(name));
            !own.defined.contains(name) && owner.is_some_and(|owner| owner.abstract_methods.contains(name))
        };
        let inherited = ancestors.iter().flat_map(|ancestor| &ancestor.abstract_methods).filter(is_still_abstract);
        let mut names: Vec<Name> = inherited.chain(&own.abstract_methods).copied().collect();
        names.retain(|_| own.checks_abstract_methods);
        names.sort();
        names.dedup();
        self.context.types().classes.definition_mut(class).abstract_methods = names;
        self.class_hook(class, "_finish", &[]).unwrap_or_else(|| Ok(self.out.none()))
    }
}

/// Whether an exception class keeps nothing but its arguments, and means nothing special to the interpreter.
pub fn can_be_extended(error: ErrorKind) -> bool {
    use ErrorKind::{
        AxisError, GeneratorExit, ImportError, KeyboardInterrupt, OSError, StopIteration, SyntaxError, SystemExit,
    };
    let special =
        [AxisError, GeneratorExit, ImportError, KeyboardInterrupt, OSError, StopIteration, SyntaxError, SystemExit];
    error.descends_from(ErrorKind::BaseException) && !special.iter().any(|&it| error.descends_from(it))
}

/// Whether a value is an `abstractmethod`, or a descriptor around one.
fn is_abstract(ty: Type) -> bool {
    let TypeKind::Record { class, fields } = ty.kind() else { return false };
    *class == "abstractmethod" || fields.iter().copied().any(is_abstract)
}

/// Merges the orders into one that keeps each of them, by Python's C3 algorithm.
fn linearise(mut orders: Vec<Vec<UserClass>>) -> Option<Vec<UserClass>> {
    let mut merged = Vec::new();
    loop {
        orders.retain(|order| !order.is_empty());
        if orders.is_empty() {
            return Some(merged);
        }
        let mut heads = orders.iter().map(|order| order[0]);
        let next = heads.find(|head| orders.iter().all(|order| !order[1..].contains(head)))?;
        for order in &mut orders {
            order.retain(|&class| class != next);
        }
        merged.push(next);
    }
}
