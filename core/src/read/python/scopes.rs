//! What the syntax alone says about names: which are local, and which attributes are ever reassigned.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprContext, Parameters, Pattern, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

/// The methods that change a list or a dict in place.
pub(super) const MUTATORS: [&str; 11] = [
    "append",
    "extend",
    "insert",
    "pop",
    "remove",
    "reverse",
    "sort",
    "clear",
    "update",
    "setdefault",
    "popitem",
];

/// The names that one function binds.
#[derive(Default)]
pub(super) struct Scope<'a> {
    /// How many places bind or change each name.
    bindings: FxHashMap<&'a str, usize>,
    globals: FxHashSet<&'a str>,
    /// Shared with an enclosing or a nested function, either of which may assign them at any time.
    nonlocals: FxHashSet<&'a str>,
    changed_in_place: FxHashSet<&'a str>,
    pub is_generator: bool,
    /// How many functions or classes deep the walk is.
    nesting: usize,
}

impl<'a> Scope<'a> {
    pub fn new(parameters: Option<&'a Parameters>, body: &'a [Stmt]) -> Self {
        let mut scope = Self::default();
        for parameter in parameters.into_iter().flatten() {
            scope.bind(parameter.name().as_str());
        }
        scope.visit_body(body);
        scope
    }

    fn bind(&mut self, name: &'a str) {
        if self.nesting == 0 {
            *self.bindings.entry(name).or_default() += 1;
        }
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.bindings.contains_key(name) && !self.is_global(name)
    }

    pub fn is_global(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    pub fn is_nonlocal(&self, name: &str) -> bool {
        self.nonlocals.contains(name)
    }

    /// Whether a nested function sees the same value whenever it runs.
    pub fn is_constant(&self, name: &str) -> bool {
        self.bindings.get(name) == Some(&1)
            && !self.is_nonlocal(name)
            && !self.changed_in_place.contains(name)
    }
}

impl<'a> Visitor<'a> for Scope<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let mut is_nested = false;
        match statement {
            Stmt::FunctionDef(function) => {
                self.bind(&function.name);
                is_nested = true;
            }
            Stmt::ClassDef(class) => {
                self.bind(&class.name);
                is_nested = true;
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    let name = alias.asname.as_ref().unwrap_or(&alias.name);
                    self.bind(name.split('.').next().unwrap_or_default());
                }
            }
            Stmt::ImportFrom(import) => {
                for alias in &import.names {
                    self.bind(alias.asname.as_ref().unwrap_or(&alias.name));
                }
            }
            Stmt::Global(global) if self.nesting == 0 => {
                self.globals.extend(global.names.iter().map(|name| name.as_str()));
            }
            Stmt::Nonlocal(nonlocal) => {
                self.nonlocals.extend(nonlocal.names.iter().map(|name| name.as_str()))
            }
            _ => {}
        }
        self.nesting += usize::from(is_nested);
        visitor::walk_stmt(self, statement);
        self.nesting -= usize::from(is_nested);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx != ExprContext::Load => self.bind(&name.id),
            Expr::Yield(_) | Expr::YieldFrom(_) if self.nesting == 0 => self.is_generator = true,
            _ => {}
        }
        if let Some(Expr::Name(name)) = changed_container(expression) {
            self.changed_in_place.insert(&name.id);
        }
        visitor::walk_expr(self, expression);
    }

    /// A comprehension's variables are its own.
    fn visit_comprehension(&mut self, comprehension: &'a ruff_python_ast::Comprehension) {
        self.visit_expr(&comprehension.iter);
    }
}

/// The `x` of `x[i] = ...` or `x.append(...)`.
fn changed_container(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Subscript(subscript) if subscript.ctx != ExprContext::Load => Some(&subscript.value),
        Expr::Attribute(method) if MUTATORS.contains(&method.attr.as_str()) => Some(&method.value),
        _ => None,
    }
}

/// Facts about attribute names, over all the modules that are run.
#[derive(Default)]
pub(super) struct Attributes<'a> {
    /// Assigned or changed outside an `__init__`.
    pub reassigned: FxHashSet<&'a str>,
    /// Some `def` has this name.
    pub defined: FxHashSet<&'a str>,
    is_in_constructor: bool,
}

impl<'a> Visitor<'a> for Attributes<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let was_in_constructor = self.is_in_constructor;
        if let Stmt::FunctionDef(function) = statement {
            self.defined.insert(&function.name);
            self.is_in_constructor = function.name.as_str() == "__init__";
        }
        visitor::walk_stmt(self, statement);
        self.is_in_constructor = was_in_constructor;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let changed = match expression {
            Expr::Attribute(attribute) if attribute.ctx != ExprContext::Load => Some(attribute),
            _ => changed_container(expression).and_then(Expr::as_attribute_expr),
        };
        if let Some(attribute) = changed.filter(|_| !self.is_in_constructor) {
            self.reassigned.insert(&attribute.attr);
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
