//! Code that binds names which its syntax does not show, through `locals()`, `exec` and their like.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};

use super::Python;
use super::natives::Native;
use super::scopes::Scope;
use crate::host::engine::Cause;

/// The functions that give a namespace as a dict, or run text in one.
const OPENERS: [&str; 5] = ["locals", "globals", "vars", "exec", "eval"];
/// Those with which a function reaches its caller's.
const FRAME_OPENERS: [&str; 2] = ["_getframe", "currentframe"];

/// Whether a class's body has only statements whose effect on its members is followed in full.
fn binds_plainly(body: &[Stmt]) -> bool {
    body.iter().all(|statement| match statement {
        Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::Assert(_) => true,
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Pass(_) => true,
        Stmt::Expr(line) => line.value.is_literal_expr(),
        Stmt::For(each) => binds_plainly(&each.body) && binds_plainly(&each.orelse),
        Stmt::If(branch) => {
            binds_plainly(&branch.body)
                && branch.elif_else_clauses.iter().all(|clause| binds_plainly(&clause.body))
        }
        _ => false,
    })
}

/// The words that a statement has in strings and as the keywords of calls.
#[derive(Default)]
struct QuotedWords<'a>(Vec<&'a str>);

impl<'a> Visitor<'a> for QuotedWords<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::StringLiteral(literal) => {
                self.0.extend(
                    literal.value.to_str().split(|letter: char| !letter.is_alphanumeric() && letter != '_'),
                );
            }
            Expr::Call(call) => {
                self.0.extend(
                    call.arguments.keywords.iter().filter_map(|keyword| Some(keyword.arg.as_ref()?.as_str())),
                );
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

impl<'a> Python<'a> {
    /// Whether a class with this body may have members that running it has not shown.
    pub(super) fn may_bind_unseen(&mut self, class_body: &'a [Stmt]) -> bool {
        !binds_plainly(class_body) || self.opens_namespace(class_body)
    }

    /// After `exec("PACK = 1")` or `globals()["PACK"] = 1` in a module's own code, `PACK` is not known.
    pub(super) fn forget_quoted_names(&mut self, statement: &'a Stmt) {
        let is_modules_own = self.frame.function.is_none() && self.frame.class_body.is_none();
        let may_bind = match statement {
            Stmt::Expr(_) => true,
            Stmt::Assign(assignment) => assignment.targets.iter().any(Expr::is_subscript_expr),
            _ => false,
        };
        if !is_modules_own || !may_bind || !self.opens_namespace(std::slice::from_ref(statement)) {
            return;
        }
        let mut words = QuotedWords::default();
        words.visit_stmt(statement);
        for word in words.0 {
            let is_data = self.bound_value(word).is_some_and(|value| {
                !matches!(self.native(&value), Native::Library(_) | Native::Module(_) | Native::Function(_))
            });
            if is_data {
                let unknown = self.machine.unknown(Cause::Expression);
                self.bind(word, unknown);
            }
        }
    }

    fn opens_namespace(&mut self, statements: &'a [Stmt]) -> bool {
        let is_opener = |name: &str| OPENERS.contains(&name) || FRAME_OPENERS.contains(&name);
        let mut scope = Scope::default();
        scope.visit_body(statements);
        scope.called.into_iter().any(|called| {
            match self.bound_value(called).map(|value| self.native(&value)) {
                Some(Native::Library(path)) => path.rsplit('.').next().is_some_and(is_opener),
                Some(Native::Function(function)) => {
                    FRAME_OPENERS.iter().any(|name| self.index.function(function).scope.called.contains(name))
                }
                _ => is_opener(called),
            }
        })
    }
}
