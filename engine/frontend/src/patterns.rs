//! The `match` statement. Each pattern becomes tests that jump to the next case, with assignments between them.

use jitpad_ir::{Block, CompareOp, LibraryOp, Name, Operator, PyOp, Subscript, SyntaxOp, Value};
use ruff_python_ast::{self as ast, Pattern, Singleton};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::Builder;

impl<'a> Builder<'a, '_> {
    pub fn match_statement(&mut self, stmt: &'a ast::StmtMatch) {
        let subject = self.expr(&stmt.subject);
        let done = self.function.add_block();
        for case in &stmt.cases {
            let otherwise = self.function.add_block();
            self.pattern(&case.pattern, subject, otherwise);
            if let Some(guard) = &case.guard {
                self.require(guard, true, otherwise);
            }
            self.body(&case.body);
            self.jump(done, &[], otherwise);
        }
        self.jump(done, &[], done);
    }

    /// Continues if `subject` matches `pattern`, and otherwise jumps to `otherwise`.
    fn pattern(&mut self, pattern: &'a Pattern, subject: Value, otherwise: Block) {
        let range = pattern.range();
        match pattern {
            Pattern::MatchValue(wanted) => {
                let wanted = self.expr(&wanted.value);
                self.require_that(CompareOp::Eq, &[subject, wanted], range, otherwise);
            }
            Pattern::MatchSingleton(wanted) => {
                let wanted = match wanted.value {
                    Singleton::None => self.none(),
                    truth => self.constant(truth == Singleton::True),
                };
                self.require_that(SyntaxOp::Is, &[subject, wanted], range, otherwise);
            }
            Pattern::MatchAs(named) => {
                if let Some(inner) = &named.pattern {
                    self.pattern(inner, subject, otherwise);
                }
                self.bind(named.name.as_ref(), subject);
            }
            Pattern::MatchStar(star) => self.bind(star.name.as_ref(), subject),
            Pattern::MatchOr(choice) => {
                let matched = self.function.add_block();
                for alternative in &choice.patterns {
                    let next = self.function.add_block();
                    self.pattern(alternative, subject, next);
                    self.jump(matched, &[], next);
                }
                self.jump(otherwise, &[], matched);
            }
            Pattern::MatchSequence(sequence) => self.sequence_pattern(&sequence.patterns, subject, range, otherwise),
            Pattern::MatchMapping(mapping) => {
                self.require_that(LibraryOp::IsMapping, &[subject], range, otherwise);
                let mut operands = vec![subject];
                for (key, inner) in mapping.keys.iter().zip(&mapping.patterns) {
                    let key = self.expr(key);
                    self.require_that(Operator::Contains, &[subject, key], range, otherwise);
                    let value = self.apply(Subscript::GetItem, &[subject, key], range);
                    self.pattern(inner, value, otherwise);
                    operands.push(key);
                }
                if mapping.rest.is_some() {
                    let rest = self.apply(LibraryOp::WithoutKeys, &operands, range);
                    self.bind(mapping.rest.as_ref(), rest);
                }
            }
            Pattern::MatchClass(instance) => {
                let class = self.expr(&instance.cls);
                self.require_that(SyntaxOp::Isinstance, &[subject, class], range, otherwise);
                for (index, inner) in instance.arguments.patterns.iter().enumerate() {
                    let index = self.number(index);
                    let found = self.apply(LibraryOp::MatchedPosition, &[subject, class, index], inner.range());
                    self.attribute_pattern(inner, found, otherwise);
                }
                for keyword in &instance.arguments.keywords {
                    let name = self.text(&keyword.attr);
                    let found = self.apply(LibraryOp::MatchedAttribute, &[subject, name], keyword.range);
                    self.attribute_pattern(&keyword.pattern, found, otherwise);
                }
            }
        }
    }

    /// Matches an attribute. `found` is its value in a tuple, or `None` if the subject lacks it.
    fn attribute_pattern(&mut self, pattern: &'a Pattern, found: Value, otherwise: Block) {
        let none = self.none();
        let is_absent = self.apply(SyntaxOp::Is, &[found, none], pattern.range());
        self.continue_if(is_absent, false, otherwise.into());
        let first = self.number(0);
        let value = self.apply(Subscript::GetItem, &[found, first], pattern.range());
        self.pattern(pattern, value, otherwise);
    }

    fn sequence_pattern(&mut self, patterns: &'a [Pattern], subject: Value, range: TextRange, otherwise: Block) {
        let star = patterns.iter().position(Pattern::is_match_star);
        let least = self.number(patterns.len() - usize::from(star.is_some()));
        let has_star = self.constant(star.is_some());
        self.require_that(LibraryOp::IsSequence, &[subject, least, has_star], range, otherwise);
        let items = self.unpack(subject, patterns.len(), star, range);
        for (index, inner) in patterns.iter().enumerate() {
            let index = self.number(index);
            let item = self.apply(SyntaxOp::Field, &[items, index], range);
            self.pattern(inner, item, otherwise);
        }
    }

    fn require_that(&mut self, test: impl Into<PyOp>, operands: &[Value], range: TextRange, otherwise: Block) {
        let outcome = self.apply(test, operands, range);
        let truth = self.apply(Operator::Truth, &[outcome], range);
        self.continue_if(truth, true, otherwise.into());
    }

    fn bind(&mut self, name: Option<&ast::Identifier>, value: Value) {
        if let Some(name) = name {
            self.store(Name::new(name), value, name.range);
        }
    }
}
