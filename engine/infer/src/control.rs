//! Emitting control flow: branches that constants may decide, splitting on a union's tag, and joining again.

use jitpad_ir::{Arithmetic, Block, Op, Terminator, Type, Value};

use crate::inferrer::{Arm, Diverged, Fact, Flow, Inferrer, Test};
use crate::lattice::join;

impl Inferrer<'_> {
    /// Captures the current block as an [`Arm`] that carries `values`.
    pub fn arm(&self, values: Vec<Value>) -> Arm {
        Arm { block: self.out.block, values, facts: self.facts.clone() }
    }

    /// Continues emitting at the end of an arm.
    pub fn resume(&mut self, arm: &Arm) {
        self.out.block = arm.block;
        self.facts.clone_from(&arm.facts);
    }

    /// Joins the arms and continues after the join. Returns the merged value for each value that they carry.
    pub fn merge(&mut self, arms: Vec<Arm>) -> Flow<Vec<Value>> {
        self.merge_by(self.mode.options.arithmetic, arms)
    }

    pub fn merge_by(&mut self, arithmetic: Arithmetic, mut arms: Vec<Arm>) -> Flow<Vec<Value>> {
        let first = arms.first().ok_or(Diverged)?.clone();
        if arms.len() == 1 {
            self.resume(&first);
            return Ok(first.values);
        }
        let block = self.out.function.add_block();
        let mut values = first.values;
        let differs: Vec<bool> =
            (0..values.len()).map(|at| arms.iter().any(|arm| arm.values[at] != values[at])).collect();
        for (index, value) in values.iter_mut().enumerate().filter(|(index, _)| differs[*index]) {
            let types = arms.iter().map(|arm| self.out.function.ty(arm.values[index]));
            let ty = types.fold(Type::never(), |all, ty| join(all, ty, arithmetic, &mut self.findings.constraints));
            *value = self.out.function.add_param(block, ty);
        }
        for arm in &mut arms {
            let mut differs = differs.iter();
            arm.values.retain(|_| differs.next() == Some(&true));
        }
        self.jump_all(&mut arms, block);
        Ok(values)
    }

    /// Ends each arm with a jump to `block`, converting its values to the parameters' types, and continues in `block`.
    pub fn jump_all(&mut self, arms: &mut [Arm], block: Block) {
        for arm in &*arms {
            self.resume(arm);
            let types: Vec<Type> = self.out.function[block].params.iter().map(|&param| self.out.ty(param)).collect();
            if let Ok(args) =
                arm.values.iter().zip(types).map(|(&value, ty)| self.coerce(value, ty)).collect::<Flow<Vec<_>>>()
            {
                self.out.end(Terminator::jump(block, &args));
            }
        }
        self.facts = std::mem::take(&mut arms[0].facts);
        self.facts.retain(|known| arms[1..].iter().all(|arm| arm.facts.contains(known)));
        self.out.block = block;
    }

    /// Branches on `test`, and calls `side` to emit each outcome that is possible.
    pub fn branch_on(&mut self, test: Value, mut side: impl FnMut(&mut Self, bool)) {
        if let Some(truth) = self.out.function.as_integer(test) {
            return side(self, truth != 0);
        }
        let otherwise = self.out.fork(test);
        let facts = self.facts.clone();
        for (holds, block) in [(true, self.out.block), (false, otherwise)] {
            self.out.block = block;
            self.facts.clone_from(&facts);
            if let Some(Test { union, variants }) = self.tests.get(&test).cloned() {
                self.narrow(union, &variants[usize::from(holds)]);
            }
            side(self, holds);
        }
    }

    /// Emits a conditional expression. `side` emits the value for each outcome of `test`.
    pub fn if_else(&mut self, test: Value, mut side: impl FnMut(&mut Self, bool) -> Flow) -> Flow {
        let mut arms = Vec::new();
        self.branch_on(test, |this, holds| arms.extend(side(this, holds).map(|value| this.arm(vec![value]))));
        Ok(self.merge(arms)?[0])
    }

    /// Emits a chain of `count` cases and merges their results. The tests are tried in order, and the last case has
    /// none.
    pub fn switch(
        &mut self,
        count: usize,
        test: impl FnMut(&mut Self, usize) -> Value,
        case: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let arms = self.cases(count, test, case);
        Ok(self.merge(arms)?[0])
    }

    pub fn cases(
        &mut self,
        count: usize,
        mut test: impl FnMut(&mut Self, usize) -> Value,
        mut case: impl FnMut(&mut Self, usize) -> Flow,
    ) -> Vec<Arm> {
        let mut arms = Vec::new();
        for index in 0..count {
            let applies = if index + 1 == count { self.out.bool(true) } else { test(self, index) };
            let mut rest = None;
            self.branch_on(applies, |this, holds| {
                if holds {
                    arms.extend(case(this, index).map(|value| this.arm(vec![value])));
                } else {
                    rest = Some(this.arm(Vec::new()));
                }
            });
            let Some(rest) = rest else { break };
            self.resume(&rest);
        }
        arms
    }

    /// Emits `operation` once for each variant of a union, or just once for any other value.
    pub fn split(&mut self, value: Value, operation: &mut dyn FnMut(&mut Self, Value) -> Flow) -> Flow {
        let value = self.unbox(value)?;
        self.split_variants(value, operation)
    }

    /// Like [`Self::split`], but a box counts as one variant.
    pub fn split_variants(&mut self, value: Value, operation: &mut dyn FnMut(&mut Self, Value) -> Flow) -> Flow {
        let ty = self.out.ty(value);
        if !ty.is_union() {
            return operation(self, value);
        }
        let variants = ty.variants();
        let mut outcomes = [Vec::new(), Vec::new()];
        let arms = self.cases(
            variants.len(),
            |this, index| this.out.test(Op::Holds(variants[index]), &[value]),
            |this, index| {
                let narrow = this.narrow(value, &variants[index..=index]);
                let result = operation(this, narrow)?;
                let truth = this.out.function.as_integer(result);
                for side in (0..2).filter(|&side| truth != Some(1 - side as i128)) {
                    outcomes[side].push(variants[index]);
                }
                Ok(result)
            },
        );
        // Even under Numba's arithmetic, one variant's result is not promoted to match another's.
        let result = self.merge_by(Arithmetic::Python, arms)?[0];
        if self.out.ty(result) == Type::bool() && self.constant_of(result).is_none() {
            self.tests.insert(result, Test { union: value, variants: outcomes });
        }
        Ok(result)
    }

    /// Records that from here on a union holds one of these variants, and returns the narrowed value.
    pub fn narrow(&mut self, union: Value, variants: &[Type]) -> Value {
        if variants.is_empty() || variants.len() == self.out.ty(union).variants().len() {
            return union;
        }
        let narrow = self.out.emit(Op::Retag, &[union], Type::union(variants.to_vec()));
        self.facts.push(Fact::Narrowed { union, narrow });
        narrow
    }

    /// The most precisely typed version of a value, given the tests that lead here.
    pub fn narrowest(&self, value: Value) -> Value {
        self.facts.iter().fold(value, |value, &fact| match fact {
            Fact::Narrowed { union, narrow } if union == value => narrow,
            _ => value,
        })
    }

    /// Tests whether a value has this type at run time. Branching on the test narrows the value.
    pub fn holds(&mut self, value: Value, variant: Type) -> Value {
        let test = self.out.test(Op::Holds(variant), &[value]);
        if self.constant_of(test).is_none() {
            let others = self.out.ty(value).variants().iter().copied().filter(|&other| other != variant).collect();
            self.tests.insert(test, Test { union: value, variants: [others, vec![variant]] });
        }
        test
    }

    /// Negates a boolean, keeping track of what it implies about a union.
    pub fn negate(&mut self, test: Value) -> Value {
        let negated = self.out.not(test);
        if let Some(Test { union, variants: [no, yes] }) = self.tests.get(&test).cloned() {
            self.tests.insert(negated, Test { union, variants: [yes, no] });
        }
        negated
    }
}
