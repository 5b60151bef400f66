//! Matches a call's arguments to a function's parameters, as Python does.

use jitpad_frontend::{Code, Param, ParamKind};
use jitpad_ir::{Argument, CodeKind, Constant, ErrorKind, Fault, Name, Type, TypeKind, Value};
use jitpad_prelude::{Class, LangItem};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::names::spelling_hint;
use crate::type_names::class_of;

impl Inferrer<'_> {
    /// Emits a call from the source, unpacking `*` and `**` arguments. `forms` says how each of `values` is passed.
    pub fn call_value(&mut self, callee: Value, forms: &[Argument], values: &[Value]) -> Flow {
        let has_unknown_length = |&(_, (&form, &value)): &(usize, (&Argument, &Value))| {
            form == Argument::Starred && self.out.ty(value).items().is_none()
        };
        if let Some((index, (_, &starred))) = forms.iter().zip(values).enumerate().find(has_unknown_length) {
            return self.split_all(&[callee, starred], &mut |this, narrow| {
                let callee = narrow[0];
                let mut values = values.to_vec();
                values[index] = narrow[1];
                if this.out.ty(narrow[1]).items().is_none() {
                    values[index] = this.spread_iterable(callee, forms, &values, index)?;
                }
                this.call_value(callee, forms, &values)
            });
        }
        let is_open_mapping = |(form, &value): (&Argument, &Value)| {
            *form == Argument::Keyword("**".into()) && self.out.ty(value).is_union()
        };
        if let Some(index) = forms.iter().zip(values).position(is_open_mapping) {
            return self.split(values[index], &mut |this, mapping| {
                let mut values = values.to_vec();
                values[index] = mapping;
                this.call_value(callee, forms, &values)
            });
        }
        let mut args = Args::default();
        let mut dict = None;
        for (&form, &value) in forms.iter().zip(values) {
            match form {
                Argument::Positional => args.positional.push(value),
                Argument::Starred => args.positional.extend(self.spread(value)?),
                Argument::Keyword(name) if name == "**" && class_of(self.out.ty(value)) == "dict" && dict.is_none() => {
                    dict = Some(value);
                }
                Argument::Keyword(name) if name == "**" => args.keywords.extend(self.spread_keywords(value)?),
                Argument::Keyword(name) => args.keywords.push((name, value)),
                Argument::Target => args.target = self.text_of(value),
            }
        }
        match dict {
            Some(dict) => self.split(callee, &mut |this, callee| this.call_with_dict(callee, &args, dict)),
            None => self.call(callee, &args),
        }
    }

    /// The function that a call would run, and how many arguments it gets before the caller's. Only its type is valid.
    pub fn function_behind(&mut self, callee: Value) -> (Option<Value>, usize) {
        match self.kind(callee) {
            TypeKind::Record { class, .. } if *class == "method" => (Some(self.field(callee, 0)), 1),
            TypeKind::Function(_) => (Some(callee), 0),
            _ if let Some(class) = self.out.ty(callee).user_class() => {
                let initialiser = self.user_member_type(class, "__init__");
                (initialiser.variants().iter().find(|ty| ty.function().is_some()).map(|&ty| self.out.zeroed(ty)), 1)
            }
            _ => (self.as_class(callee).and_then(|class| self.member(class, "__new__")), 1),
        }
    }

    /// Converts the `*iterable` at `index`, whose length is unknown, to a tuple. An iterable that goes to `*args` is
    /// passed as one record. Otherwise the remaining parameters determine which lengths it may have.
    fn spread_iterable(&mut self, callee: Value, forms: &[Argument], values: &[Value], index: usize) -> Flow {
        let (function, hidden) = self.function_behind(callee);
        let width = |(form, &value): (&Argument, &Value)| match form {
            Argument::Starred => self.out.ty(value).items().map(<[Type]>::len),
            form => Some(usize::from(*form == Argument::Positional)),
        };
        let mut widths = forms.iter().zip(values).map(width);
        let before = hidden + widths.by_ref().take(index).flatten().sum::<usize>();
        let after: Option<usize> = widths.skip(1).sum();
        let Some(code) = function.map(|function| self.context.codes().of(self.out.ty(function))) else {
            return self.cannot_spread(values[index]);
        };
        let is_open = |param: &&Param| param.is_positional() && !forms.contains(&Argument::Keyword(param.name));
        let open: Vec<&Param> = code.params.iter().filter(is_open).skip(before).collect();
        let rest = code.params.iter().find(|param| param.kind == ParamKind::Rest);
        match (rest, after) {
            (Some(rest), _) if rest.takes_spread || open.is_empty() && code.kind != CodeKind::Prelude => {
                let record = self.out.record("spread", &[values[index]]);
                Ok(self.out.tuple(&[record]))
            }
            (None, Some(after)) => {
                let counts = [open.iter().filter(|param| param.default.is_none()).count(), open.len()];
                let [least, most] = counts.map(|count| self.out.int(count.saturating_sub(after) as i64));
                let name = self.out.constant(code.name);
                self.call_item(LangItem::Arguments, &[name, values[index], least, most])
            }
            _ => self.cannot_spread(values[index]),
        }
    }

    /// Unpacks a `**` argument. `**kwargs` is a record of alternating names and values, so it can be passed on, but it
    /// is not a dict.
    fn spread_keywords(&mut self, keywords: Value) -> Flow<Vec<(Name, Value)>> {
        let TypeKind::Record { fields, .. } = self.kind(keywords).clone() else {
            return self.unsupported("** can only unpack one dict, and a function's own **kwargs");
        };
        let pairs = (0..fields.len()).step_by(2).map(|at| {
            let name = self.field(keywords, at);
            Some((self.text_of(name)?, self.field(keywords, at + 1)))
        });
        pairs
            .collect::<Option<Vec<_>>>()
            .map_or_else(|| self.type_error("argument after ** must be a mapping".into()), Ok)
    }

    /// Merges two `**kwargs` records. Where both have a name, `newer` wins.
    pub fn override_keywords(&mut self, older: Value, newer: Value) -> Flow {
        let mut pairs = self.spread_keywords(older)?;
        let newer = self.spread_keywords(newer)?;
        pairs.retain(|(name, _)| newer.iter().all(|(other, _)| other != name));
        let fields = |(name, value): (Name, Value)| [self.out.zeroed(Constant::from(name).literal_type()), value];
        let fields: Vec<Value> = pairs.into_iter().chain(newer).flat_map(fields).collect();
        Ok(self.out.record("keywords", &fields))
    }

    /// Binds the arguments of a call to `code`, and returns one value for each parameter.
    pub fn bind(&mut self, function: Value, code: &Code, args: &Args) -> Flow<Vec<Value>> {
        // A private class of the library means nothing to the user.
        let name = match code.qualified_name.as_str().split_once('.') {
            Some((class, method)) if code.kind == CodeKind::Prelude && class.starts_with('_') => method.into(),
            _ => code.qualified_name,
        };
        let params = &code.params;
        let takes = params.iter().filter(|param| param.is_positional()).count();
        let position_of = |kind| params.iter().position(|param| param.kind == kind);
        let mut bound: Vec<Option<Value>> = vec![None; params.len()];
        let (plain, rest) = args.positional.split_at(takes.min(args.positional.len()));
        for (at, &value) in plain.iter().enumerate() {
            bound[at] = Some(value);
        }

        let mut others = Vec::new();
        for &(keyword, value) in &args.keywords {
            let is_named = |param: &Param| {
                param.name == keyword && matches!(param.kind, ParamKind::Either | ParamKind::KeywordOnly)
            };
            // The library's underscored parameters take types, which nothing checks.
            if keyword.starts_with('_') && code.kind == CodeKind::Prelude && self.code.kind != CodeKind::Prelude {
                return self.unsupported(format!("passing '{keyword}' to the library is not supported"));
            }
            match params.iter().position(is_named) {
                Some(at) if bound[at].replace(value).is_none() => {}
                Some(_) => {
                    return self.argument_error(
                        function,
                        format!("{name}() got multiple values for argument '{keyword}'"),
                        None,
                    );
                }
                None if position_of(ParamKind::Keywords).is_some() => {
                    others.extend([self.out.zeroed(Constant::from(keyword).literal_type()), value]);
                }
                None => {
                    let hint = spelling_hint(&keyword, params.iter().map(|param| param.name.as_str()));
                    return self.argument_error(
                        function,
                        format!("{name}() {}", unexpected(params, args, keyword)),
                        hint,
                    );
                }
            }
        }
        if let Some(at) = position_of(ParamKind::Keywords) {
            bound[at] = Some(self.out.record("keywords", &others));
        }

        match position_of(ParamKind::Rest) {
            Some(at) => {
                let rest: Vec<Value> =
                    rest.iter().map(|&v| if params[at].keeps_constant { self.wrap_literal(v) } else { v }).collect();
                let is_spread = rest.iter().any(|&v| class_of(self.out.ty(v)) == "spread");
                let rest = self.out.tuple(&rest);
                let must_gather = is_spread && code.kind != CodeKind::Prelude;
                bound[at] = Some(if must_gather { self.call_item(LangItem::Gather, &[rest])? } else { rest });
            }
            None if rest.is_empty() => {}
            None => return self.argument_error(function, format!("{name}() {}", too_many(params, args)), None),
        }

        let values: Vec<Option<Value>> = params
            .iter()
            .zip(bound)
            .map(|(param, value)| value.or_else(|| Some(self.default(function, param.default?))))
            .collect();
        let absent: Vec<&Param> =
            params.iter().zip(&values).filter(|(_, value)| value.is_none()).map(|(param, _)| param).collect();
        if !absent.is_empty() {
            return self.argument_error(function, format!("{name}() {}", missing(&absent)), None);
        }
        Ok(values.into_iter().flatten().collect())
    }

    /// Raises the error for arguments that do not match. For a library function this is an `UnsupportedError`, because
    /// the real library may accept arguments that the prelude's version does not.
    fn argument_error<T>(&mut self, function: Value, message: String, hint: Option<String>) -> Flow<T> {
        let kind = if self.is_library(function) { ErrorKind::UnsupportedError } else { ErrorKind::TypeError };
        self.fail(Fault::new(kind, message).with_hint(hint))
    }

    /// The default value at `index` in a function's environment. In the prelude, a default of `_fresh(list)` is the
    /// type of a container that the *caller* creates.
    fn default(&mut self, function: Value, index: usize) -> Value {
        let value = self.field(function, index);
        let TypeKind::Record { class, .. } = self.kind(value) else { return value };
        if *class != "_fresh" {
            return value;
        }
        let class = self.field(value, 0);
        let class = self.as_class(class).expect("the prelude names a class");
        let count = Class::find(&class).map_or(0, |class| class.params.len());
        let ty = self.container_type(class, &vec![Type::never(); count], None, index + 1);
        self.type_value(ty)
    }
}

// The functions below reproduce CPython's messages for arguments that do not match.

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn unexpected(params: &[Param], args: &Args, keyword: Name) -> String {
    let positional = params
        .iter()
        .filter(|param| param.kind == ParamKind::PositionalOnly)
        .filter(|param| args.has_keyword(param.name));
    match &positional.map(|param| param.name.as_str()).collect::<Vec<_>>()[..] {
        [] => format!("got an unexpected keyword argument '{keyword}'"),
        names => format!("got some positional-only arguments passed as keyword arguments: '{}'", names.join(", ")),
    }
}

fn too_many(params: &[Param], args: &Args) -> String {
    let positional = params.iter().filter(|param| param.is_positional());
    let most = positional.clone().count();
    let least = positional.filter(|param| param.default.is_none()).count();
    let takes = if least == most {
        counted(most, "positional argument")
    } else {
        format!("from {least} to {most} positional arguments")
    };
    let given = match (
        args.positional.len(),
        params
            .iter()
            .filter(|param| param.kind == ParamKind::KeywordOnly)
            .filter(|param| args.has_keyword(param.name))
            .count(),
    ) {
        (1, 0) => "1 was".into(),
        (count, 0) => format!("{count} were"),
        (count, named) => {
            format!("{} (and {}) were", counted(count, "positional argument"), counted(named, "keyword-only argument"))
        }
    };
    format!("takes {takes} but {given} given")
}

fn missing(absent: &[&Param]) -> String {
    let is_positional = absent[0].is_positional();
    let alike = absent.iter().filter(|param| param.is_positional() == is_positional);
    let names: Vec<String> = alike.map(|param| format!("'{}'", param.name)).collect();
    let listed = match &names[..] {
        [first @ .., last] if first.len() > 1 => format!("{}, and {last}", first.join(", ")),
        _ => names.join(" and "),
    };
    let noun = if is_positional { "required positional argument" } else { "required keyword-only argument" };
    format!("missing {}: {listed}", counted(names.len(), noun))
}
