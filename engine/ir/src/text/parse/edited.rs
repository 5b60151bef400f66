//! Reads a function's text after the user has changed it. The original supplies what the text leaves out.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Datum, Function, Type, Value, verify};

impl Function {
    /// Reads and verifies an edited copy of this function's text.
    ///
    /// The copy must keep the signature. It may call only what this function calls, with the same types, and use only
    /// the globals that it uses. Its instructions get the source locations of those that they resemble.
    pub fn edited(&self, text: &str) -> Result<Function, String> {
        let mut edited = Function::parse_one(text, &self.named_types()).map_err(|error| error.to_string())?;
        if edited.stage != self.stage {
            return Err(format!("only {} IR can be edited", self.stage));
        }
        let signature = |function: &Function| {
            let params: Vec<String> = function.params().iter().map(|&param| function.ty(param).to_string()).collect();
            format!("({}) -> {}", params.join(", "), function.result)
        };
        if signature(&edited) != signature(self) {
            return Err(format!("the IR is for {}, and this call is {}", signature(&edited), signature(self)));
        }
        let mut originals = FxHashMap::<_, Vec<Value>>::default();
        for inst in self.insts() {
            originals.entry(self.outline_of(inst)).or_default().push(inst);
        }
        for inst in Vec::from_iter(edited.insts()) {
            let alike = originals.get(&edited.outline_of(inst)).map_or(&[][..], Vec::as_slice);
            // Several functions may have one name and one signature, so only the value's number tells them apart.
            let is_ambiguous = alike.iter().any(|&other| self[other].op != self[alike[0]].op);
            let same_number = alike.iter().find(|&&other| other == inst);
            match same_number.or(alike.first().filter(|_| !is_ambiguous || !edited[inst].op.needs_compiler())) {
                Some(&original) => {
                    edited[inst].op = self[original].op.clone();
                    edited[inst].location = self[original].location;
                    edited[inst].flags.raises = self[original].flags.raises;
                }
                None if edited[inst].op.needs_compiler() => {
                    return Err(format!("{} has nothing like `{}`", self.name, edited.display_inst(inst)));
                }
                None => {}
            }
        }
        let is_new = |constant: &&_| self.constants().all(|known| known != *constant);
        if let Some(symbol) = edited.constants().filter(|it| matches!(it.datum, Datum::Symbol(_))).find(is_new) {
            return Err(format!("{} does not use {symbol}", self.name));
        }
        edited.name = self.name;
        edited.signature.clone_from(&self.signature);
        edited.call_sites.clone_from(&self.call_sites);
        verify(&edited).map_err(|error| format!("the IR is invalid:\n{error}"))?;
        edited.layout = crate::Cfg::new(&edited).order().to_vec();
        Ok(edited)
    }

    /// An instruction's operation as it is printed, and the types of its result and its operands.
    fn outline_of(&self, inst: Value) -> (String, Vec<Type>) {
        let values = std::iter::once(&inst).chain(&self[inst].args);
        (self[inst].op.to_string(), values.map(|&value| self.ty(value)).collect())
    }

    /// Every type that occurs in the function but a union, with its text. The longest texts come first.
    fn named_types(&self) -> Vec<(String, Type)> {
        let values = self.layout.iter().flat_map(|&block| self[block].params.iter().chain(&self[block].insts));
        let mut types: IndexSet<Type> =
            values.map(|&value| self.ty(value)).chain(self.constants().map(|it| it.ty)).chain([self.result]).collect();
        let mut done = 0;
        while let Some(&ty) = types.get_index(done) {
            types.extend(ty.kind().children());
            done += 1;
        }
        let mut named: Vec<_> = types.into_iter().filter(|ty| !ty.is_union()).map(|ty| (ty.to_string(), ty)).collect();
        named.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        named
    }
}
