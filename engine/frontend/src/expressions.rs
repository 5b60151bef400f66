//! Expressions, in Python's order of evaluation.

use jitpad_ir::{
    Argument, BinaryOperator, Block, CodeKind, CompareOp, Constant, Container, Edge, LibraryOp, Name, Op, Operator,
    PyOp, Subscript, SyntaxOp, Type, TypeKind, UnaryOperator, Value,
};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, CmpOp, Expr};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::Builder;
use crate::literals::{integer_value, is_constant_set, numbers_as_text};
use crate::scope::callee_name;

/// The most items that a display evaluates before it creates the container. Later items are inserted one by one,
/// because every error path has to release all the items that are still held.
const MAX_HELD_ITEMS: usize = 16;
/// A list with at least this many further numbers stores them as text and parses them at run time, which avoids an
/// instruction for each.
const MIN_ITEMS_AS_TEXT: usize = 1000;

impl<'a> Builder<'a, '_> {
    pub fn expr(&mut self, expr: &'a Expr) -> Value {
        let range = expr.range();
        if let Some(value) = integer_value(expr) {
            return self.integer(&value, range);
        }
        match expr {
            Expr::NoneLiteral(_) => self.none(),
            Expr::EllipsisLiteral(_) => self.constant(Constant::zeroed(Type::record("ellipsis", []))),
            Expr::BooleanLiteral(literal) => self.constant(literal.value),
            Expr::NumberLiteral(literal) => self.literal_number(&literal.value, range),
            Expr::StringLiteral(literal) => self.text(literal.value.to_str()),
            Expr::FString(string) => self.f_string(string),
            Expr::Name(name) => self.load(Name::new(&name.id), range),
            Expr::Named(named) => {
                let value = self.expr(&named.value);
                self.assign(&named.target, value);
                value
            }
            Expr::Attribute(attribute) => {
                let object = self.expr(&attribute.value);
                self.emit(Op::Attribute(self.mangled(&attribute.attr)), &[object], range)
            }
            Expr::Subscript(subscript) => {
                self.apply_to(Subscript::GetItem, [&*subscript.value, &subscript.slice], range)
            }
            Expr::Slice(slice) => {
                let bounds = [&slice.lower, &slice.upper, &slice.step].map(|bound| self.expr_or_none(bound.as_deref()));
                self.apply(SyntaxOp::Slice, &bounds, range)
            }
            Expr::BinOp(binary) => self.binary(binary),
            Expr::UnaryOp(unary) => {
                let op: PyOp = match unary.op {
                    ast::UnaryOp::Invert => UnaryOperator::Invert.into(),
                    ast::UnaryOp::Not => SyntaxOp::Not.into(),
                    ast::UnaryOp::UAdd => UnaryOperator::Pos.into(),
                    ast::UnaryOp::USub => UnaryOperator::Neg.into(),
                };
                self.apply_to(op, [&*unary.operand], range)
            }
            Expr::BoolOp(boolean) => self.short_circuit(boolean),
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::If(choice) => {
                let (done, result) = self.join_block();
                let otherwise = self.function.add_block();
                self.require(&choice.test, true, otherwise);
                let value = self.expr(&choice.body);
                self.jump(done, &[value], otherwise);
                let value = self.expr(&choice.orelse);
                self.jump(done, &[value], done);
                result
            }
            Expr::Call(call) if let Some(proxy) = self.implicit_super(call) => proxy,
            Expr::Call(call) => {
                let callee = self.expr(&call.func);
                self.call(callee, call, |builder, argument| builder.argument(argument, call, callee))
            }
            Expr::Tuple(tuple) => self.tuple(&tuple.elts, range),
            Expr::List(list) => self.collection(Container::List, &list.elts, range),
            Expr::Set(set) if is_constant_set(expr) => {
                let keys = self.frozen_set(set);
                let new = self.apply(Container::Set, &[], range);
                self.apply_void(LibraryOp::InsertAll, &[new, keys], range);
                new
            }
            Expr::Set(set) => self.collection(Container::Set, &set.elts, range),
            Expr::Dict(dict) => self.dict(dict),
            Expr::ListComp(list) => self.comprehension(Container::List, &list.generators, &[&list.elt], range),
            Expr::SetComp(set) => self.comprehension(Container::Set, &set.generators, &[&set.elt], range),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                self.comprehension(Container::Dict, generators, &[key, value], range)
            }
            Expr::Generator(generator) => self.generator_expression(generator),
            Expr::Lambda(lambda) => self.lambda(lambda, None),
            Expr::Yield(_) | Expr::YieldFrom(_) if self.kind == CodeKind::Statement => {
                self.syntax_error("'yield' outside function", range);
                self.none()
            }
            Expr::Yield(yielded) => {
                let value = self.expr_or_none(yielded.value.as_deref());
                self.suspend(value, range);
                self.apply(SyntaxOp::Sent, &[], range)
            }
            Expr::YieldFrom(_) => self.refuse("using the value of yield from", range),
            Expr::BytesLiteral(literal) => {
                let text = self.text(&literal.value.bytes().map(char::from).collect::<String>());
                self.apply(LibraryOp::BytesLiteral, &[text], range)
            }
            Expr::Await(_) => self.refuse("await", range),
            Expr::TString(_) => self.refuse("a template string", range),
            Expr::Starred(_) | Expr::DictComp(_) => self.refuse("unpacking here", range),
            Expr::IpyEscapeCommand(_) => self.refuse("an IPython magic", range),
        }
    }

    pub fn expr_or_none(&mut self, expr: Option<&'a Expr>) -> Value {
        match expr {
            Some(expr) => self.expr(expr),
            None => self.none(),
        }
    }

    fn apply_to(
        &mut self,
        op: impl Into<PyOp>,
        operands: impl IntoIterator<Item = &'a Expr>,
        range: TextRange,
    ) -> Value {
        let operands: Vec<Value> = operands.into_iter().map(|operand| self.expr(operand)).collect();
        self.apply(op, &operands, range)
    }

    /// Continues if the truth of `test` equals `wanted`, and otherwise jumps to `otherwise`. `and`, `or` and `not`
    /// become control flow, which lets inference narrow a union in each part of the test.
    pub fn require(&mut self, test: &'a Expr, wanted: bool, otherwise: Block) {
        match test {
            Expr::UnaryOp(unary) if unary.op == ast::UnaryOp::Not => self.require(&unary.operand, !wanted, otherwise),
            Expr::BoolOp(boolean) if boolean.op.is_and() == wanted => {
                for part in &boolean.values {
                    self.require(part, wanted, otherwise);
                }
            }
            Expr::BoolOp(boolean) => {
                let decided = self.function.add_block();
                for part in &boolean.values {
                    self.require(part, !wanted, decided);
                }
                self.jump(otherwise, &[], decided);
            }
            _ => {
                let truth = self.apply_to(Operator::Truth, [test], test.range());
                self.continue_if(truth, wanted, otherwise.into());
            }
        }
    }

    fn short_circuit(&mut self, boolean: &'a ast::ExprBoolOp) -> Value {
        let (done, result) = self.join_block();
        let mut value = self.expr(&boolean.values[0]);
        for part in &boolean.values[1..] {
            self.jump_unless(value, boolean.op.is_and(), done, boolean.range);
            value = self.expr(part);
        }
        self.jump(done, &[value], done);
        result
    }

    /// Jumps to `done` with `value`, unless the value's truth equals `wanted`.
    fn jump_unless(&mut self, value: Value, wanted: bool, done: Block, range: TextRange) {
        let truth = self.apply(Operator::Truth, &[value], range);
        self.continue_if(truth, wanted, Edge { block: done, args: [value][..].into() });
    }

    fn comparison(&mut self, comparison: &'a ast::ExprCompare) -> Value {
        let range = comparison.range;
        let chain = (comparison.ops.len() > 1).then(|| self.join_block());
        let mut left = self.expr(&comparison.left);
        let mut outcome = None;
        for (op, right) in comparison.ops.iter().zip(&comparison.comparators) {
            if let Some(((done, _), previous)) = chain.zip(outcome) {
                self.jump_unless(previous, true, done, range);
            }
            let is_membership = matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn);
            let is_last = std::ptr::eq(right, &comparison.comparators[comparison.ops.len() - 1]);
            let right = if is_last && !is_membership { self.operand(right, left, "compare") } else { self.expr(right) };
            let holds = match op {
                CmpOp::Eq => self.apply(CompareOp::Eq, &[left, right], range),
                CmpOp::NotEq => self.apply(CompareOp::Ne, &[left, right], range),
                CmpOp::Lt => self.apply(CompareOp::Lt, &[left, right], range),
                CmpOp::LtE => self.apply(CompareOp::Le, &[left, right], range),
                CmpOp::Gt => self.apply(CompareOp::Gt, &[left, right], range),
                CmpOp::GtE => self.apply(CompareOp::Ge, &[left, right], range),
                CmpOp::Is | CmpOp::IsNot => self.apply(SyntaxOp::Is, &[left, right], range),
                CmpOp::In | CmpOp::NotIn => self.apply(Operator::Contains, &[right, left], range),
            };
            let is_negated = matches!(op, CmpOp::IsNot | CmpOp::NotIn);
            left = right;
            outcome = Some(if is_negated { self.apply(SyntaxOp::Not, &[holds], range) } else { holds });
        }
        let outcome = outcome.expect("a comparison has an operator");
        let Some((done, result)) = chain else { return outcome };
        self.jump(done, &[outcome], done);
        result
    }

    fn literal_number(&mut self, number: &ast::Number, range: TextRange) -> Value {
        match *number {
            ast::Number::Float(value) => self.constant(value),
            ast::Number::Complex { real, imag } => {
                let ty = Type::record("complex", [Type::float(); 2]);
                self.constant(Constant::fields(ty, [real.into(), imag.into()]))
            }
            ast::Number::Int(_) => self.refuse("an int literal of this length", range),
        }
    }

    /// Translates a call to `callee`. `positional` translates each positional argument that is not starred.
    pub fn call(
        &mut self,
        callee: Value,
        call: &'a ast::ExprCall,
        mut positional: impl FnMut(&mut Self, &'a Expr) -> Value,
    ) -> Value {
        let mut passed = Vec::new();
        let arguments = &call.arguments.args;
        // If a starred argument is the only positional one, CPython unpacks it after evaluating the keywords.
        let keywords = call.arguments.keywords.iter().filter(|_| arguments.len() > 1).map(|keyword| &keyword.value);
        for (at, argument) in arguments.iter().enumerate() {
            passed.push(match argument {
                Expr::Starred(starred) => {
                    (Argument::Starred, self.starred(starred, arguments[at + 1..].iter().chain(keywords.clone())))
                }
                _ if let Some(rounded) = self.large_argument(argument, callee) => (Argument::Positional, rounded),
                _ => (Argument::Positional, positional(self, argument)),
            });
        }
        for keyword in &call.arguments.keywords {
            let name = keyword.arg.as_ref().map_or("**", |name| name.as_str());
            let pairs = keyword.arg.is_none().then(|| spelled_out_keywords(&keyword.value)).flatten();
            for (name, value) in pairs.unwrap_or_else(|| vec![(name, &keyword.value)]) {
                passed.push((Argument::Keyword(name.into()), self.expr(value)));
            }
        }
        passed.extend(self.context.target.map(|target| (Argument::Target, target)));
        let operands: Vec<Value> = std::iter::once(callee).chain(passed.iter().map(|&(_, value)| value)).collect();
        self.emit(Op::CallValue(passed.iter().map(|&(how, _)| how).collect()), &operands, call.range())
    }

    /// Translates the iterable of `*iterable`. Its items are copied now if a call in the `later` expressions could
    /// change them.
    fn starred(&mut self, starred: &'a ast::ExprStarred, mut later: impl Iterator<Item = &'a Expr>) -> Value {
        let iterable = self.expr(&starred.value);
        let may_change = self.kind != CodeKind::Prelude && later.any(|expr| any_over_expr(expr, &Expr::is_call_expr));
        if may_change { self.apply(LibraryOp::Snapshot, &[iterable], starred.range) } else { iterable }
    }

    fn argument(&mut self, argument: &'a Expr, call: &ast::ExprCall, callee: Value) -> Value {
        let is_first_of_array =
            callee_name(&call.func) == Some("array") && std::ptr::eq(argument, &call.arguments.args[0]);
        if is_first_of_array { self.array_items(argument, callee) } else { self.expr(argument) }
    }

    /// Translates the argument of what may be `np.array([[x, y], ...])`. Short lists become `py.array_items`, so that
    /// inference can avoid allocating them.
    fn array_items(&mut self, expr: &'a Expr, callee: Value) -> Value {
        let is_short = |list: &&ast::ExprList| {
            (1..=MAX_HELD_ITEMS).contains(&list.elts.len()) && !list.elts.iter().any(Expr::is_starred_expr)
        };
        let Some(list) = expr.as_list_expr().filter(is_short) else { return self.expr(expr) };
        let items = list.elts.iter().map(|item| self.array_items(item, callee));
        let operands: Vec<Value> = std::iter::once(callee).chain(items).collect();
        self.apply(SyntaxOp::ArrayItems, &operands, list.range)
    }

    fn tuple(&mut self, items: &'a [Expr], range: TextRange) -> Value {
        if !items.iter().any(Expr::is_starred_expr) {
            return self.apply_to(SyntaxOp::Tuple, items, range);
        }
        let part = |(at, item): (usize, &'a Expr)| match item {
            Expr::Starred(starred) => self.starred(starred, items[at + 1..].iter()),
            _ => self.apply_to(SyntaxOp::Tuple, [item], range),
        };
        let parts: Vec<Value> = items.iter().enumerate().map(part).collect();
        self.apply(SyntaxOp::Concat, &parts, range)
    }

    /// Translates a list or set display. The items before the first star give the container its initial type.
    fn collection(&mut self, class: Container, items: &'a [Expr], range: TextRange) -> Value {
        let count = items.iter().take(MAX_HELD_ITEMS).take_while(|item| !item.is_starred_expr()).count();
        let (plain, rest) = items.split_at(count);
        let container = self.apply_to(class, plain, range);
        if class == Container::List
            && rest.len() >= MIN_ITEMS_AS_TEXT
            && let Some((number, text)) = numbers_as_text(rest)
        {
            let operands = [container, self.constant(TypeKind::TypeOf(number)), self.text(&text)];
            self.apply_void(LibraryOp::InsertParsed, &operands, range);
            return container;
        }
        for item in rest {
            let (how, source) = item
                .as_starred_expr()
                .map_or((LibraryOp::Insert, item), |starred| (LibraryOp::InsertAll, &starred.value));
            let value = self.expr(source);
            self.apply_void(how, &[container, value], item.range());
        }
        container
    }

    /// Translates a constant set display with the element order of CPython's `frozenset` constant.
    pub fn frozen_set(&mut self, set: &'a ast::ExprSet) -> Value {
        let keys = self.collection(Container::Set, &set.elts, set.range);
        self.apply(LibraryOp::ConstantSet, &[keys], set.range)
    }

    fn dict(&mut self, dict: &'a ast::ExprDict) -> Value {
        let plain = dict.items.iter().take(MAX_HELD_ITEMS).map_while(|item| Some([item.key.as_ref()?, &item.value]));
        let container = self.apply_to(Container::Dict, plain.clone().flatten(), dict.range);
        for item in &dict.items[plain.count()..] {
            let mut operands = vec![container];
            operands.extend(item.key.iter().chain([&item.value]).map(|part| self.expr(part)));
            self.apply_void(
                if item.key.is_some() { LibraryOp::Insert } else { LibraryOp::InsertAll },
                &operands,
                item.range(),
            );
        }
        container
    }

    fn f_string(&mut self, string: &'a ast::ExprFString) -> Value {
        let mut pieces = Vec::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(literal) => pieces.push(self.text(literal)),
                ast::FStringPart::FString(part) => self.interpolate(&part.elements, &mut pieces),
            }
        }
        self.apply(SyntaxOp::JoinText, &pieces, string.range)
    }

    fn interpolate(&mut self, elements: &'a ast::InterpolatedStringElements, pieces: &mut Vec<Value>) {
        for element in elements {
            let field = match element {
                ast::InterpolatedStringElement::Interpolation(field) => field,
                ast::InterpolatedStringElement::Literal(literal) => {
                    pieces.push(self.text(literal));
                    continue;
                }
            };
            pieces.extend(field.debug_text.as_ref().map(|source| self.text(source.as_str())));
            let conversion = match field.conversion {
                ast::ConversionFlag::Str => Some(LibraryOp::ToStr),
                ast::ConversionFlag::Ascii => Some(LibraryOp::ToAscii),
                ast::ConversionFlag::Repr => Some(LibraryOp::ToRepr),
                ast::ConversionFlag::None => {
                    (field.debug_text.is_some() && field.format_spec.is_none()).then_some(LibraryOp::ToRepr)
                }
            };
            let value = self.expr(&field.expression);
            let mut operands = vec![conversion.map_or(value, |op| self.apply(op, &[value], field.range))];
            if let Some(spec) = &field.format_spec {
                let mut spec_pieces = Vec::new();
                self.interpolate(&spec.elements, &mut spec_pieces);
                operands.push(self.apply(SyntaxOp::JoinText, &spec_pieces, spec.range));
            }
            pieces.push(self.apply(LibraryOp::FormatField, &operands, field.range));
        }
    }
}

/// The keywords that `**{"a": x, "b": y}` passes, if the keys are distinct literals.
fn spelled_out_keywords(mapping: &Expr) -> Option<Vec<(&str, &Expr)>> {
    let items = mapping.as_dict_expr()?.items.iter();
    let pairs = items.map(|item| Some((item.key.as_ref()?.as_string_literal_expr()?.value.to_str(), &item.value)));
    let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
    let is_new = |(at, &(name, _)): (usize, &(&str, _))| name != "**" && pairs[..at].iter().all(|it| it.0 != name);
    pairs.iter().enumerate().all(is_new).then_some(pairs)
}

pub fn binary_operator(operator: ast::Operator) -> BinaryOperator {
    match operator {
        ast::Operator::Add => BinaryOperator::Add,
        ast::Operator::Sub => BinaryOperator::Sub,
        ast::Operator::Mult => BinaryOperator::Mul,
        ast::Operator::MatMult => BinaryOperator::MatMul,
        ast::Operator::Div => BinaryOperator::TrueDiv,
        ast::Operator::Mod => BinaryOperator::Mod,
        ast::Operator::Pow => BinaryOperator::Pow,
        ast::Operator::LShift => BinaryOperator::LShift,
        ast::Operator::RShift => BinaryOperator::RShift,
        ast::Operator::BitOr => BinaryOperator::Or,
        ast::Operator::BitXor => BinaryOperator::Xor,
        ast::Operator::BitAnd => BinaryOperator::And,
        ast::Operator::FloorDiv => BinaryOperator::FloorDiv,
    }
}
