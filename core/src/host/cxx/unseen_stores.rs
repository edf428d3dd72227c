//! What a function or a lambda in sight may store over, where its call is not followed.
//!
//! ```text
//! name = "narrow";
//! configure();        // too long to follow, and has `name = "wide"`: the name is now unknown
//! ```

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cxx;
use super::calls::Call;
use super::names::Meaning;
use super::skimming::is_stored;
use super::terms::Native;
use crate::base::limits;
use crate::host::engine::{Cause, Cell, FunctionId, Tag, Value};
use crate::read::cxx::syntax::TypeKind;
use crate::read::cxx::token::Token;

type Words<'a> = FxHashSet<&'a str>;

/// What the text of one body shows.
#[derive(Default)]
struct Body<'a> {
    stored: Words<'a>,
    called: Vec<&'a str>,
}

#[derive(Default)]
pub(super) struct Stores<'a> {
    bodies: FxHashMap<FunctionId, Rc<Body<'a>>>,
    /// What each function stores in, with those that it calls.
    with_callees: FxHashMap<FunctionId, Rc<Words<'a>>>,
}

impl<'a> Body<'a> {
    fn of(tokens: &[Token<'a>]) -> Self {
        let text = |position: usize| tokens.get(position).map_or("", |token| token.text());
        let mut body = Self::default();
        let mut locals = Words::default();
        for (position, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
            let word = token.text();
            // In `event.name`, it is `event` that may be the function's own.
            let mut start = position;
            while start >= 2 && text(start - 1) == "." {
                start -= 2;
            }
            let is_behind_pointer = start > 0 && text(start - 1) == "->";
            if is_declared(tokens, position) {
                locals.insert(word);
            } else if text(position + 1) == "(" {
                body.called.push(word);
            } else if (is_behind_pointer || !locals.contains(text(start))) && is_given_value(tokens, position)
            {
                body.stored.insert(word);
            }
        }
        body
    }
}

/// Whether a type comes before the word at this position: `int n`, `const char *name`.
pub(super) fn is_declared(tokens: &[Token<'_>], position: usize) -> bool {
    let before = tokens[..position].iter().rfind(|token| !token.is("*"));
    before.is_some_and(|token| token.is_word() && !matches!(token.text(), "else" | "do" | "return"))
}

/// Whether the word at this position may itself get a value that a launch could use. In `a.b = c`, only `b` does.
pub(super) fn is_given_value(tokens: &[Token<'_>], position: usize) -> bool {
    let text = |position: usize| tokens.get(position).map_or("", |token| token.text());
    let is_owner = matches!(text(position + 1), "." | "->") && text(position + 3) != "(";
    // Code that cleans up after an error is not followed by a launch.
    let is_cleared = text(position + 1) == "="
        && matches!(text(position + 2), "NULL" | "nullptr" | "0")
        && text(position + 3) == ";";
    !is_owner && !is_cleared && is_stored(tokens, position)
}

impl<'a> Cxx<'a> {
    fn body_of(&mut self, function: FunctionId) -> Rc<Body<'a>> {
        let tokens = self.index[function].body.map_or(&[][..], |body| body.tokens.0);
        self.stores.bodies.entry(function).or_insert_with(|| Rc::new(Body::of(tokens))).clone()
    }

    /// The globals, fields and parameters that a function stores in, itself or through the nearest that it calls.
    fn stored_words(&mut self, function: FunctionId) -> Rc<Words<'a>> {
        if let Some(known) = self.stores.with_callees.get(&function) {
            return known.clone();
        }
        let mut words = Words::default();
        let mut functions = vec![function];
        let mut next = 0;
        while let Some(&current) = functions.get(next) {
            next += 1;
            let body = self.body_of(current);
            words.extend(&body.stored);
            for called in &body.called {
                // Which of several functions of one name is meant turns on types, which the text does not show.
                if let Some([callee]) = self.index.bodies.get(called).map(Vec::as_slice)
                    && functions.len() < limits::cxx::SCANNED_CALLEES
                    && !functions.contains(callee)
                {
                    functions.push(*callee);
                }
            }
        }
        self.stores.with_callees.entry(function).or_insert(Rc::new(words)).clone()
    }

    /// Whether one of a function's definitions stores through its parameter at this position.
    fn stores_through(&mut self, definitions: &[FunctionId], position: usize) -> bool {
        definitions.iter().any(|&function| {
            let parameter = self.index[function].signature.parameters.get(position);
            let Some(parameter) = parameter else { return false };
            let is_lent = matches!(parameter.ty.kind, TypeKind::LvalueReference(_) | TypeKind::Pointer(_));
            is_lent && parameter.name.is_some_and(|name| self.body_of(function).stored.contains(name.text()))
        })
    }

    /// The cells in which this run has put a name, a handle or an argument, and which this call may store over.
    fn cells_at_risk(&mut self, definitions: &[FunctionId], call: &Call<'_, 'a>) -> Vec<Cell> {
        let mut cells = Vec::new();
        for &function in definitions {
            let words = self.stored_words(function);
            cells.extend(self.machine.telling_fields(|name| words.contains(name)));
        }
        if cells.iter().all(|&cell| self.machine.is_global(cell)) {
            return cells;
        }
        let terms = call.receiver.into_iter().chain(call.operands);
        let given: Vec<Value> = terms.map(|term| self.stored(term)).collect();
        let reachable = self.machine.reachable(&given);
        cells.retain(|&cell| self.machine.is_global(cell) || reachable.contains(&cell.object));
        cells
    }

    /// Forgets what a helper may store over, which this limit keeps from being followed.
    pub(super) fn stop_at_limit(
        &mut self,
        definitions: &[FunctionId],
        call: &Call<'_, 'a>,
        limit: &'static str,
    ) {
        // A function that is out of sight is passed by for that reason, and for no limit.
        if definitions.is_empty() {
            return;
        }
        let cause = self.cause_of(call);
        self.machine.note_limited_call(self.machine.here(), limit);
        for cell in self.cells_at_risk(definitions, call) {
            let held = self.machine.read(cell);
            if !self.forget_elements(&held, cause) {
                let unknown = self.machine.unknown(cause);
                self.machine.write(cell, unknown);
            }
        }
        // Any call that is not followed loses its other operands, but is trusted to leave a handle as it is.
        for (position, operand) in call.operands.iter().enumerate() {
            let pointee = self.types.pointee(operand.ty).filter(|&ty| self.is_handle(ty));
            if !(self.is_handle(operand.ty) || pointee.is_some())
                || !self.stores_through(definitions, position)
            {
                continue;
            }
            let place = if pointee.is_some() { self.load(operand) } else { self.place_of(operand) };
            let unknown = self.machine.unknown(cause);
            self.machine.store_through(&place, &unknown);
        }
    }

    /// False if the value is no array or container.
    fn forget_elements(&mut self, value: &Value, cause: Cause) -> bool {
        let mut is_container = false;
        for one in value.possibilities() {
            if let Some(object) = self.machine.container_in(one) {
                self.machine.forget(object, cause);
                is_container = true;
            }
        }
        is_container
    }

    /// Forgets the names, handles and arguments that a lambda stores over, itself or through those that it names.
    pub(super) fn forget_captured(&mut self, tag: Tag, cause: Cause) {
        let mut lambdas = vec![tag];
        let mut next = 0;
        while let Some(&current) = lambdas.get(next) {
            next += 1;
            let Native::Lambda { lambda, env, .. } = self.natives[current.0 as usize].clone() else {
                continue;
            };
            let body = Body::of(lambda.body.tokens.0);
            for token in lambda.body.tokens.0.iter().filter(|token| token.is_word()) {
                let Some(Meaning::Term(variable)) = env.local(token.text()) else { continue };
                let held = self.stored(variable);
                if let Value::Native(inner) = held
                    && !lambdas.contains(&inner)
                {
                    lambdas.push(inner);
                }
                let is_text = self.types.is_textual(variable.ty) && held != Value::text("");
                let is_telling = is_text || self.holds_arguments(variable.ty);
                if is_telling && body.stored.contains(token.text()) && !self.forget_elements(&held, cause) {
                    let unknown = self.machine.unknown(cause);
                    self.store(variable, &unknown);
                }
            }
        }
    }
}
