//! A function's parameters as text, for help and completion.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use crate::top_level::as_module;

/// The parameters of a `def` or a `lambda`, as written between its parentheses. For a library function, this omits what
/// only the compiler needs: annotations, private parameters, and the receiver of a method.
pub fn parameter_list(source: &str, is_library: bool) -> Option<String> {
    let source = &as_module(source);
    let parsed = ruff_python_parser::parse_unchecked_source(source, ast::PySourceType::Python);
    let members = parsed.suite().first().and_then(Stmt::as_if_stmt).map(|block| &block.body);
    let (written, has_receiver) = members.unwrap_or(parsed.suite()).iter().find_map(|statement| match statement {
        Stmt::FunctionDef(definition) => {
            let is_static = |decorator: &ast::Decorator| {
                decorator.expression.as_name_expr().is_some_and(|name| name.id == "staticmethod")
            };
            Some((Some(&definition.parameters), members.is_some() && !definition.decorator_list.iter().any(is_static)))
        }
        Stmt::Expr(ast::StmtExpr { value, .. }) => {
            Expr::as_lambda_expr(value).map(|lambda| (lambda.parameters.as_ref(), false))
        }
        _ => None,
    })?;
    let Some(all) = written else { return Some(String::new()) };
    let plain = |param: &ast::ParameterWithDefault| match (&param.default, is_library) {
        (_, false) => source[param.range()].into(),
        (None, true) => param.name().to_string(),
        (Some(default), true) => format!("{}={}", param.name(), &source[default.range()]),
    };
    let star = all.vararg.as_ref().map(|rest| format!("*{}", rest.name));
    let mut words: Vec<String> = all.posonlyargs.iter().map(plain).collect();
    words.extend((!words.is_empty()).then(|| "/".into()));
    words.extend(all.args.iter().map(plain));
    words.extend(star.or((!all.kwonlyargs.is_empty()).then(|| "*".into())));
    words.extend(all.kwonlyargs.iter().map(plain));
    words.extend(all.kwarg.as_ref().map(|rest| format!("**{}", rest.name)));
    words.drain(..usize::from(has_receiver));
    words.retain(|word| !(is_library && word.starts_with('_')));
    Some(words.join(", ").trim_start_matches(['/', ',', ' ']).trim_end_matches(['*', ',', ' ']).into())
}
