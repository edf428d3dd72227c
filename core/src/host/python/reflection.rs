//! Code that binds names which its syntax does not show, through `__dict__`, `setattr`, `exec` and their like.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};

use rustc_hash::FxHashMap;

use super::Python;
use super::index::ClassId;
use super::natives::{Native, exact};
use super::scopes::Scope;
use super::sequences::Arguments;
use crate::host::engine::{Cause, Cell, Key, Sort, Symbol, Value};

/// The stores in attributes whose names are not known.
#[derive(Default)]
pub(super) struct UnnamedStores {
    /// The instance that each unknown is the `__dict__` of.
    owners: FxHashMap<Symbol, Value>,
    /// For each class, what those names are known to start with, and an unknown for what is stored.
    by_class: FxHashMap<ClassId, FxHashMap<String, Symbol>>,
}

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

impl Python<'_> {
    /// `instance.__dict__` or `vars(instance)`: an unknown, through which stores reach the instance.
    pub(super) fn namespace_of(&mut self, instance: &Value) -> Value {
        let namespace = self.opaque("__dict__", std::slice::from_ref(instance));
        if let Value::Unknown(symbol) = namespace {
            self.unnamed_stores.owners.insert(symbol, instance.clone());
        }
        namespace
    }

    pub(super) fn owner_of(&self, namespace: &Value) -> Option<Value> {
        let Value::Unknown(symbol) = namespace else { return None };
        self.unnamed_stores.owners.get(symbol).cloned()
    }

    /// Does to an instance what a method of its `__dict__` does.
    pub(super) fn call_namespace_method(&mut self, instance: &Value, name: &str, arguments: &Arguments) {
        match name {
            "copy" | "get" | "items" | "keys" | "values" => {}
            "update" => {
                let source = arguments.positional.items.first().map(|item| &item.value);
                let entries = self.dict_of(source, arguments);
                let mut keywords = Arguments::default();
                self.spread_keywords(&entries, &mut keywords);
                for (name, item) in &keywords.keywords {
                    self.store_attribute(instance, name, &item.value);
                }
                if let Some(unknown) = keywords.unknown_keywords {
                    self.doubt_attributes(instance, &unknown);
                }
            }
            _ => self.doubt_attributes(instance, &Value::Null),
        }
    }

    /// `setattr(receiver, name, value)`.
    pub(super) fn store_attribute_named(&mut self, receiver: &Value, name: &Value, value: &Value) {
        let names = self.few_texts(name);
        self.map(&names, |walk, name| {
            match exact(name) {
                Some(name) => walk.store_attribute(receiver, &name, value),
                None if walk.is_worth_keeping(value) => walk.store_under_unknown_name(receiver, name, value),
                None => walk.doubt_attributes(receiver, name),
            }
            Value::Null
        });
    }

    /// After `self.gain = np.float32(1)` and `self.__dict__.update(settings)`, `gain` may be of any type.
    pub(super) fn doubt_attributes(&mut self, instance: &Value, name: &Value) {
        let Native::Instance(class) = self.native(instance) else { return };
        // Unpickling puts back what an instance held.
        if self.frame.function.is_some_and(|function| self.index.function(function).name == "__setstate__") {
            return;
        }
        let prefix = if let Value::Text(text) = name { text.parts().swap_remove(0) } else { String::new() };
        let unknown = self.machine.symbol(Cause::Expression, Sort::Any);
        self.unnamed_stores.by_class.entry(class).or_default().insert(prefix, unknown);
        let Some(object) = self.fields_of(instance) else { return };
        for key in self.machine.written_keys(object) {
            let Key::Field(name) = key else { continue };
            let name = self.machine.spelling(name).to_owned();
            let old = self.machine.read(Cell { object, key });
            let doubted = self.with_unnamed_stores(old, &[class], &name);
            self.machine.write(Cell { object, key }, doubted);
        }
    }

    /// An attribute's value, or what one of these classes stores under a name that may be the attribute's.
    ///
    /// Only a number is doubted: an array of unknown elements is judged alike, and handles are not settings.
    pub(super) fn with_unnamed_stores(&mut self, value: Value, classes: &[ClassId], name: &str) -> Value {
        let mut stores = classes.iter().filter_map(|class| self.unnamed_stores.by_class.get(class)).flatten();
        let Some((_, &unknown)) = stores.find(|(prefix, _)| name.starts_with(*prefix)) else { return value };
        let is_number = |one: &Value| {
            matches!(self.native(one), Native::Scalar(_) | Native::Float) || self.is_integer(one)
        };
        if value.possibilities().any(is_number) && value.possibilities().all(|one| !self.is_opaque(one)) {
            self.machine.any_of(vec![value, Value::Unknown(unknown)])
        } else {
            value
        }
    }
}
