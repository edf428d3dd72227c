//! What the syntax alone says about one function: the names that it binds, and what it may do.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, ExprContext, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashSet;

use super::index::Body;

/// Of lists and dicts.
const READING_METHODS: [&str; 7] = ["copy", "count", "get", "index", "items", "keys", "values"];

/// A `def`, a `class` or a `lambda`.
#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Function(&'a ast::StmtFunctionDef),
    Class(&'a ast::StmtClassDef),
    Lambda(&'a ast::ExprLambda),
}

/// The code of one function, class or module, without that of the definitions in it.
#[derive(Default)]
pub(super) struct Scope<'a> {
    bound: FxHashSet<&'a str>,
    /// Declared `global`.
    pub globals: FxHashSet<&'a str>,
    pub nonlocals: FxHashSet<&'a str>,
    pub stored_attributes: FxHashSet<&'a str>,
    /// The variables whose items it stores, or on which it calls a method that may change them.
    pub changed: Vec<&'a str>,
    /// The last names of what it calls.
    pub called: FxHashSet<&'a str>,
    pub definitions: Vec<Definition<'a>>,
    pub is_generator: bool,
    /// Of its string literals, which cost one step however long they are.
    pub string_bytes: usize,
    /// A call has operands that could be a grid, a block or a tuple of arguments.
    pub has_launch_form: bool,
}

impl<'a> Scope<'a> {
    pub fn bind(&mut self, name: &'a str) {
        self.bound.insert(name);
    }

    fn note_change(&mut self, container: &'a Expr) {
        if let Expr::Name(name) = container
            && !self.changed.contains(&name.id.as_str())
        {
            self.changed.push(&name.id);
        }
    }

    /// In the order of the alphabet.
    pub fn names(&self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.bound.iter().copied().collect();
        names.sort_unstable();
        names
    }

    pub fn binds(&self, name: &str) -> bool {
        self.bound.contains(name)
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.bound.contains(name) && !self.globals.contains(name) && !self.nonlocals.contains(name)
    }
}

impl<'a> Visitor<'a> for Scope<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                self.bind(&function.name);
                return self.definitions.push(Definition::Function(function));
            }
            Stmt::ClassDef(class) => {
                self.bind(&class.name);
                return self.definitions.push(Definition::Class(class));
            }
            Stmt::Import(ast::StmtImport { names, .. })
            | Stmt::ImportFrom(ast::StmtImportFrom { names, .. }) => {
                for alias in names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    self.bind(name.split('.').next().unwrap_or_default());
                }
            }
            Stmt::Global(global) => self.globals.extend(global.names.iter().map(|name| name.as_str())),
            Stmt::Nonlocal(nonlocal) => {
                self.nonlocals.extend(nonlocal.names.iter().map(|name| name.as_str()))
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx != ExprContext::Load => self.bind(&name.id),
            Expr::Attribute(attribute) if attribute.ctx != ExprContext::Load => {
                self.stored_attributes.insert(&attribute.attr);
            }
            Expr::Subscript(item) if item.ctx != ExprContext::Load => self.note_change(&item.value),
            Expr::StringLiteral(_) | Expr::FString(_) => {
                self.string_bytes += usize::from(expression.range().len())
            }
            Expr::Yield(_) | Expr::YieldFrom(_) => self.is_generator = true,
            Expr::Lambda(lambda) => return self.definitions.push(Definition::Lambda(lambda)),
            Expr::Call(call) => {
                self.called.insert(last_name(&call.func));
                if let Expr::Attribute(method) = &*call.func
                    && !READING_METHODS.contains(&method.attr.as_str())
                {
                    self.note_change(&method.value);
                }
                self.has_launch_form |= has_launch_form(call);
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    /// A comprehension's variables are its own.
    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        self.visit_expr(&comprehension.iter);
        comprehension.ifs.iter().for_each(|condition| self.visit_expr(condition));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.bound.extend(clause.name.as_ref().map(|name| name.as_str()));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let mut captures = Mentions::default();
        captures.visit_pattern(pattern);
        self.bound.extend(captures.0);
    }
}

pub(super) fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

pub(super) fn has_launch_form(call: &ast::ExprCall) -> bool {
    let operands = &call.arguments;
    let has_keyword = ["block", "args"].iter().any(|name| operands.find_keyword(name).is_some());
    let has_sizes = operands.args.len() >= 3
        && operands.args[1..3]
            .iter()
            .any(|operand| operand.is_tuple_expr() || operand.is_none_literal_expr());
    has_keyword || has_sizes
}

/// The calls that have that form, also in the definitions within this code.
pub(super) fn launch_forms(body: Body<'_>) -> Vec<TextRange> {
    let mut calls = LaunchForms::default();
    match body {
        Body::Statements(statements) => calls.visit_body(statements),
        Body::Lambda(expression) => calls.visit_expr(expression),
    }
    calls.0
}

#[derive(Default)]
struct LaunchForms(Vec<TextRange>);

impl Visitor<'_> for LaunchForms {
    fn visit_expr(&mut self, expression: &Expr) {
        if expression.as_call_expr().is_some_and(has_launch_form) {
            self.0.push(expression.range());
        }
        visitor::walk_expr(self, expression);
    }
}

/// Every name that a piece of syntax mentions or, as a pattern, binds.
#[derive(Default)]
pub(super) struct Mentions<'a>(pub FxHashSet<&'a str>);

impl<'a> Visitor<'a> for Mentions<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Name(name) = expression {
            self.0.insert(&name.id);
        }
        visitor::walk_expr(self, expression);
    }

    /// The values in a pattern are compared, not bound, so they are left out.
    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let bound = match pattern {
            Pattern::MatchAs(capture) => &capture.name,
            Pattern::MatchStar(capture) => &capture.name,
            Pattern::MatchMapping(mapping) => &mapping.rest,
            Pattern::MatchValue(_) => return,
            Pattern::MatchClass(class) => {
                let keywords = class.arguments.keywords.iter().map(|keyword| &keyword.pattern);
                class.arguments.patterns.iter().chain(keywords).for_each(|inner| self.visit_pattern(inner));
                return;
            }
            _ => &None,
        };
        self.0.extend(bound.as_ref().map(|name| name.as_str()));
        visitor::walk_pattern(self, pattern);
    }
}
