//! The subscripts of `np.einsum`, which decide how many axes its result has.

use jitpad_ir::{ErrorKind, Fault, Type, Value};

use crate::inferrer::{Flow, Inferrer};

/// The label of one axis in the subscripts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    /// An axis of `...`, counted back from its last.
    Broadcast(std::cmp::Reverse<usize>),
    Letter(char),
}

impl Inferrer<'_> {
    /// Numbers the labels in order of appearance. Returns a tuple of the labels of each operand's axes, the labels of
    /// the result's axes, and the number of distinct labels.
    pub fn einsum_labels(&mut self, subscripts: Value, operands: &[Type]) -> Flow {
        let Some(subscripts) = self.text_of(subscripts) else {
            return self.unsupported("the subscripts of einsum must be a literal string");
        };
        let ranks: Vec<usize> = operands.iter().filter_map(|ty| Some(ty.array()?.ndim.into())).collect();
        let (inputs, output) = match parse(&subscripts.replace(' ', ""), &ranks) {
            Ok(labels) => labels,
            Err(message) => return self.fail(Fault::new(ErrorKind::ValueError, message)),
        };
        let mut known = Vec::new();
        let mut numbered = |labels: &Vec<Label>| {
            let number = |label: &Label| {
                known.extend((!known.contains(label)).then_some(*label));
                self.out.int(known.iter().take_while(|&other| other != label).count() as i64)
            };
            let numbers: Vec<Value> = labels.iter().map(number).collect();
            self.out.tuple(&numbers)
        };
        let inputs: Vec<Value> = inputs.iter().map(&mut numbered).collect();
        let output: Value = numbered(&output);
        let fields = [self.out.tuple(&inputs), output, self.out.int(known.len() as i64)];
        Ok(self.out.tuple(&fields))
    }
}

/// Returns the labels of each operand and of the result. `ranks` has each operand's number of axes.
fn parse(subscripts: &str, ranks: &[usize]) -> Result<(Vec<Vec<Label>>, Vec<Label>), String> {
    let (inputs, output) = subscripts.split_once("->").map_or((subscripts, None), |(all, last)| (all, Some(last)));
    let terms: Vec<&str> = inputs.split(',').collect();
    if terms.len() != ranks.len() {
        return Err(format!("the einstein sum subscripts are for {} operands, not {}", terms.len(), ranks.len()));
    }
    let read = |(at, (term, &rank)): (usize, (&&str, &usize))| {
        let found = labels(term, rank.saturating_sub(term.replace("...", "").len()))?;
        let mismatch = || format!("the einstein sum subscripts '{term}' do not suit operand {at}, of {rank} axes");
        if found.len() == rank { Ok(found) } else { Err(mismatch()) }
    };
    let inputs = terms.iter().zip(ranks).enumerate().map(read).collect::<Result<Vec<_>, _>>()?;

    let all = inputs.concat();
    let count = |among: &[Label], label: &Label| among.iter().filter(|&other| other == label).count();
    let is_broadcast = |label: &Label| matches!(label, Label::Broadcast(_));
    let mut implicit: Vec<Label> =
        all.iter().copied().filter(|label| is_broadcast(label) || count(&all, label) == 1).collect();
    implicit.sort();
    implicit.dedup();
    let Some(term) = output else { return Ok((inputs, implicit)) };
    let spare = implicit.iter().filter(|label| is_broadcast(label)).count();
    let output = labels(term, spare)?;
    if spare > 0 && !term.contains("...") {
        return Err("the output of an einstein sum needs '...' for the axes that its operands have there".into());
    }
    if output.iter().any(|label| count(&output, label) > 1 || !all.contains(label)) {
        return Err(format!("the output subscripts '{term}' repeat a label, or have one that no operand has"));
    }
    Ok((inputs, output))
}

/// The labels of one term. `spare` is the number of axes that its `...` covers, if it has one.
fn labels(term: &str, spare: usize) -> Result<Vec<Label>, String> {
    let (before, spare, after) = term.split_once("...").map_or((term, 0, ""), |(before, after)| (before, spare, after));
    if let Some(other) = before.chars().chain(after.chars()).find(|c| !c.is_ascii_alphabetic()) {
        return Err(format!(
            "invalid subscript '{other}' in einstein sum subscripts string, subscripts must be letters"
        ));
    }
    let broadcast = (0..spare).rev().map(|back| Label::Broadcast(std::cmp::Reverse(back)));
    Ok(before.chars().map(Label::Letter).chain(broadcast).chain(after.chars().map(Label::Letter)).collect())
}
