//! Calls with `**` before a dict, whose keys are known only at run time.
//!
//! The callee's parameters say which keys there can be. The call is emitted once for each set of the optional ones.

use jitpad_frontend::{Param, ParamKind};
use jitpad_ir::{CodeKind, Name, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Args, Flow, Inferrer};

const MAX_OPTIONAL: usize = 6;

/// A parameter that the dict may give a value.
#[derive(Clone, Copy)]
struct Candidate {
    name: Name,
    is_required: bool,
}

impl Inferrer<'_> {
    pub fn call_with_dict(&mut self, callee: Value, args: &Args, dict: Value) -> Flow {
        let (function, hidden) = self.function_behind(callee);
        let Some(code) = function.map(|function| self.context.codes().of(self.out.ty(function))) else {
            return self.unsupported(format!("a dict cannot be unpacked into a call of {}", self.out.ty(callee)));
        };
        let is_library = code.kind == CodeKind::Prelude;
        let mut candidates = match self.out.ty(callee).user_class().filter(|_| is_library) {
            // The initialiser of a dataclass or a named tuple takes any keywords, and matches them to the fields
            // itself.
            Some(class) => {
                let mut fields: Vec<Candidate> = Vec::new();
                for &owner in self.definition_of(class).mro.iter().rev() {
                    let owner = self.definition_of(owner);
                    for &name in &owner.annotated {
                        fields.retain(|it| it.name != name);
                        fields.push(Candidate { name, is_required: !owner.defined.contains(&name) });
                    }
                }
                fields.into_iter().skip(args.positional.len()).collect()
            }
            None => open_parameters(&code.params, hidden + args.positional.len()),
        };
        candidates.retain(|it| !(args.has_keyword(it.name) || is_library && it.name.starts_with('_')));
        if candidates.iter().filter(|it| !it.is_required).count() > MAX_OPTIONAL {
            return self.unsupported(format!("a dict cannot fill more than {MAX_OPTIONAL} optional parameters"));
        }
        let [names, required] = [false, true].map(|only_required| {
            let chosen = candidates.iter().filter(|it| it.is_required || !only_required);
            let names: Vec<Value> = chosen.map(|it| self.out.constant(it.name)).collect();
            self.out.tuple(&names)
        });
        let takes_any = self.out.bool(is_library || code.params.iter().any(|it| it.kind == ParamKind::Keywords));
        self.call_item(LangItem::CheckKeywords, &[dict, names, required, takes_any])?;
        self.call_with_keys(callee, args.clone(), dict, &candidates)
    }

    fn call_with_keys(&mut self, callee: Value, args: Args, dict: Value, candidates: &[Candidate]) -> Flow {
        let [first, rest @ ..] = candidates else { return self.call(callee, &args) };
        let name = self.out.constant(first.name);
        let is_present = match first.is_required {
            true => self.out.bool(true),
            false => self.call_item(LangItem::HasKeyword, &[dict, name])?,
        };
        self.if_else(is_present, |this, is_present| {
            let mut args = args.clone();
            if is_present {
                args.keywords.push((first.name, this.call_item(LangItem::Keyword, &[dict, name])?));
            }
            this.call_with_keys(callee, args, dict, rest)
        })
    }
}

/// The parameters that a keyword can still fill, after `positional` arguments.
fn open_parameters(params: &[Param], positional: usize) -> Vec<Candidate> {
    let is_open = |&(at, param): &(usize, &Param)| {
        param.kind == ParamKind::KeywordOnly || param.kind == ParamKind::Either && at >= positional
    };
    let open = params.iter().enumerate().filter(is_open);
    open.map(|(_, param)| Candidate { name: param.name, is_required: param.default.is_none() }).collect()
}
