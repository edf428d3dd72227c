//! Unknown values. Each knows why it is unknown, and a condition on one is remembered.
//!
//! ```text
//! bool dense = stride == 1;            // one atom for "the parameter `stride` is 1"
//! if (stride != 1) set(2, stride);     // the same atom, so this holds exactly where `dense` does not
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Atom, Cell, Guard, Key, Machine, Name, ObjectId, RunId, Tag, Value};
use crate::base::limits;
use crate::model::launch::{Location, Loss, Lost};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Symbol(u32);

/// Why a value is not known. It becomes a [`Loss`] when it is reported.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Cause {
    /// Of the function that is run alone.
    Parameter(Name),
    /// Its `this` or `self`.
    Receiver,
    /// A field or a global that no code in sight has set.
    Stored(Name),
    /// The result of a function that is not followed, or what it may have changed.
    Call(Name),
    /// A name that nothing in sight declares.
    Undeclared(Name),
    /// It changes in a loop whose count is not known.
    Loop,
    /// An expression of a kind that is not worked out.
    Expression,
    Limit(&'static str),
}

/// What is known of an unknown value's type, for a language that has no static types.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Sort {
    Any,
    Bool,
    Integer,
    Native(Tag),
}

/// Who could say more about an unknown value. Later ones are more certain to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub(crate) enum Dependence {
    #[default]
    None,
    /// Callers, through the object that they call the method on.
    Receiver,
    /// Callers, through an argument.
    Parameter,
}

/// A part of an expression over unknowns. Equal expressions have one symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Term {
    Symbol(Symbol),
    Integer(i128),
    Name(Name),
    Object(ObjectId),
    Cell(Cell),
    Native(Tag),
}

#[derive(Clone)]
pub(super) struct Facts {
    pub cause: Cause,
    location: Location,
    sort: Sort,
    dependence: Dependence,
    run: RunId,
    /// The symbol that it was worked out from, or that stands for the object it was read from.
    parent: Option<Symbol>,
    pub read_from: Option<Cell>,
    /// The same code also stores there, so this is what an earlier pass through it left.
    pub is_cached: bool,
    /// It is this other symbol plus a constant.
    pub sum: Option<(Symbol, i64)>,
    pub object: Option<ObjectId>,
}

/// The constants that one symbol has been compared with. Their guards exclude each other.
struct Comparisons {
    equal: FxHashMap<Term, Guard>,
    none_of_them: Guard,
}

impl Default for Comparisons {
    fn default() -> Self {
        Self { equal: FxHashMap::default(), none_of_them: Guard::ALWAYS }
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    facts: Vec<Facts>,
    derived: FxHashMap<Vec<Term>, Symbol>,
    comparisons: FxHashMap<Symbol, Comparisons>,
    /// How often a condition has turned on an unknown.
    pub consultations: usize,
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = Facts;

    fn index(&self, symbol: Symbol) -> &Facts {
        &self.facts[symbol.0 as usize]
    }
}

impl std::ops::IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Facts {
        &mut self.facts[symbol.0 as usize]
    }
}

impl Symbols {
    /// The symbol, and those that it comes from.
    pub fn ancestry(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        std::iter::successors(Some(symbol), |&symbol| self[symbol].parent).take(limits::UNKNOWN_GENERATIONS)
    }

    pub fn forget_expressions(&mut self) {
        self.derived = FxHashMap::default();
    }
}

impl Machine {
    /// A new unknown, at the place that [`Self::move_to`] last gave.
    pub fn unknown(&mut self, cause: Cause) -> Value {
        Value::Unknown(self.symbol(cause, Sort::Any))
    }

    pub fn symbol(&mut self, cause: Cause, sort: Sort) -> Symbol {
        let dependence = match cause {
            Cause::Parameter(_) => Dependence::Parameter,
            Cause::Receiver => Dependence::Receiver,
            _ => Dependence::None,
        };
        self.symbols.facts.push(Facts {
            cause,
            location: self.run.here.clone(),
            sort,
            dependence,
            run: self.run.id,
            parent: None,
            read_from: None,
            is_cached: false,
            sum: None,
            object: None,
        });
        Symbol(self.symbols.facts.len() as u32 - 1)
    }

    /// What a cell of an unknown object held before this run.
    pub(super) fn symbol_in(&mut self, owner: Symbol, cell: Cell) -> Symbol {
        let symbol = self.symbol_from(owner, Sort::Any);
        if let Key::Field(name) = cell.key
            && matches!(self.symbols[owner].cause, Cause::Parameter(_) | Cause::Receiver | Cause::Stored(_))
        {
            self.symbols[symbol].cause = Cause::Stored(name);
            self.symbols[symbol].location = self.run.here.clone();
        }
        self.symbols[symbol].read_from = Some(cell);
        symbol
    }

    /// A new unknown that is unknown for the same reason as `parent`.
    pub fn symbol_from(&mut self, parent: Symbol, sort: Sort) -> Symbol {
        let symbol = self.symbol(self.symbols[parent].cause, sort);
        self.symbols[symbol].location = self.symbols[parent].location.clone();
        self.symbols[symbol].dependence = self.dependence(parent);
        self.symbols[symbol].parent = Some(parent);
        symbol
    }

    /// The result of an operation that is not worked out. The same operation on the same operands gives the same
    /// unknown. Without a `cause` it has that of its first unknown operand.
    pub fn derive(&mut self, operation: &str, operands: &[Value], cause: Option<Cause>, sort: Sort) -> Value {
        let mut terms = vec![Some(Term::Name(self.name(operation)))];
        terms.extend(operands.iter().map(|operand| self.term(operand)));
        let terms: Option<Vec<Term>> = terms.into_iter().collect();
        if let Some(&known) = terms.as_ref().and_then(|terms| self.symbols.derived.get(terms)) {
            return Value::Unknown(known);
        }
        let unknowns: Vec<Symbol> = operands.iter().filter_map(Value::first_unknown).collect();
        let symbol = match (cause, unknowns.first()) {
            (None, Some(&first)) => self.symbol_from(first, sort),
            _ => self.symbol(cause.unwrap_or(Cause::Expression), sort),
        };
        self.symbols[symbol].parent = unknowns.first().copied();
        // Callers cannot say what a function that is not followed gives.
        if cause.is_none() {
            self.symbols[symbol].dependence =
                unknowns.iter().map(|&unknown| self.dependence(unknown)).max().unwrap_or_default();
        }
        self.symbols.derived.extend(terms.map(|terms| (terms, symbol)));
        Value::Unknown(symbol)
    }

    /// A new unknown that is made of this value in some way, and is unknown for the same reason if that is.
    pub fn derive_anew(&mut self, value: &Value) -> Value {
        match value.first_unknown() {
            Some(parent) => Value::Unknown(self.symbol_from(parent, Sort::Any)),
            None => self.unknown(Cause::Expression),
        }
    }

    /// `value + offset`. An index that counts on from an unknown start stays in order.
    pub fn offset(&mut self, value: &Value, offset: i128) -> Value {
        self.map(value, |machine, value| match *value {
            Value::Unknown(symbol) => {
                let (base, earlier) = machine.symbols[symbol].sum.unwrap_or((symbol, 0));
                let Ok(total) = i64::try_from(offset.wrapping_add(earlier.into())) else {
                    return machine.derive_anew(value);
                };
                if total == 0 {
                    return Value::Unknown(base);
                }
                let operands = [Value::Unknown(base), Value::Integer(total.into())];
                let sum = machine.derive("+", &operands, None, machine.sort(symbol));
                if let Value::Unknown(sum) = sum {
                    machine.symbols[sum].sum = Some((base, total));
                }
                sum
            }
            _ => match value.as_integer() {
                Some(integer) => Value::Integer(integer.wrapping_add(offset)),
                None => machine.unknown(Cause::Expression),
            },
        })
    }

    fn term(&mut self, value: &Value) -> Option<Term> {
        Some(match value {
            Value::Unknown(symbol) => Term::Symbol(*symbol),
            Value::Null => Term::Integer(0),
            Value::Bool(_) | Value::Integer(_) => Term::Integer(value.as_integer()?),
            Value::Text(text) => Term::Name(self.name(&text.identity()?)),
            Value::Object(object) => Term::Object(*object),
            Value::Address(address) => Term::Cell(address.cell),
            Value::Native(tag) => Term::Native(*tag),
            Value::Never | Value::Sent(_) | Value::Choice(_) => return None,
        })
    }

    /// The cell in which an unknown was found, because nothing had been stored there.
    pub fn found_in(&self, symbol: Symbol) -> Option<Cell> {
        self.symbols[symbol].read_from
    }

    /// Whether it is one of these unknowns, or is worked out from one or read through one.
    pub fn comes_from(&self, symbol: Symbol, origins: &[Symbol]) -> bool {
        self.symbols.ancestry(symbol).any(|ancestor| origins.contains(&ancestor))
    }

    /// Whether it is another unknown plus a constant.
    pub fn is_sum(&self, symbol: Symbol) -> bool {
        self.symbols[symbol].sum.is_some()
    }

    pub fn sort(&self, symbol: Symbol) -> Sort {
        self.symbols[symbol].sort
    }

    /// An unknown that an earlier run left in a field comes from whoever made the object.
    pub fn dependence(&self, symbol: Symbol) -> Dependence {
        let facts = &self.symbols[symbol];
        if facts.run == self.run.id { facts.dependence } else { facts.dependence.min(Dependence::Receiver) }
    }

    /// Whether it is only what an earlier pass through this code left in a cache:
    /// `if (!kernel) kernel = create("a");` launches `a`, whichever way the test goes.
    pub fn is_cached(&self, symbol: Symbol) -> bool {
        self.symbols.ancestry(symbol).any(|ancestor| self.symbols[ancestor].is_cached)
    }

    /// Whether it is what a call gave, and is null on the current path.
    pub fn is_missed(&mut self, found: Symbol) -> bool {
        let is_null =
            self.symbols.comparisons.get(&found).and_then(|all| all.equal.get(&Term::Integer(0)).copied());
        matches!(self.symbols[found].cause, Cause::Call(_))
            && is_null.is_some_and(|is_null| self.guards.implies(self.run.path, is_null))
    }

    pub(super) fn lost(&self, symbol: Symbol) -> Lost {
        let Facts { cause, location, .. } = &self.symbols[symbol];
        let spelled = |name: &Name| self.plain_spelling(*name).to_owned();
        let loss = match cause {
            Cause::Parameter(name) => Loss::Parameter { name: spelled(name) },
            Cause::Receiver => Loss::Receiver,
            Cause::Stored(name) => Loss::Stored { name: spelled(name) },
            Cause::Call(name) => {
                Loss::Call { name: spelled(name), limit: self.limited_calls.get(location).copied() }
            }
            Cause::Undeclared(name) => Loss::Undeclared { name: spelled(name) },
            Cause::Loop => Loss::Loop,
            Cause::Expression => Loss::Expression,
            Cause::Limit(limit) => Loss::Limit { limit },
        };
        Lost { location: location.clone(), loss }
    }

    /// Where a value is neither zero, null nor false. Every text and object counts as true.
    pub fn truth(&mut self, value: &Value) -> Guard {
        let is_zero = self.equals(value, &Value::Null);
        self.guards.not(is_zero)
    }

    pub fn boolean(&mut self, test: Guard) -> Value {
        let value = self.either(test, Value::Bool(true), Value::Bool(false));
        self.narrowed(value)
    }

    /// Where two values are equal. Null, false and zero are.
    pub fn equals(&mut self, left: &Value, right: &Value) -> Guard {
        let mut equal = Guard::NEVER;
        for left in self.alternatives(left) {
            for right in self.alternatives(right) {
                let both = self.guards.and(left.guard, right.guard);
                if both != Guard::NEVER {
                    let same = self.plainly_equals(&left.value, &right.value);
                    let here = self.guards.and(both, same);
                    equal = self.guards.or(equal, here);
                }
            }
        }
        equal
    }

    fn plainly_equals(&mut self, left: &Value, right: &Value) -> Guard {
        let (Some(first), Some(second)) = (self.term(left), self.term(right)) else {
            return if left.is_null() || right.is_null() { Guard::NEVER } else { self.test_of(left, right) };
        };
        let is_partly_known = |value: &Value| matches!(value, Value::Text(text) if text.exact().is_none());
        match (left, right) {
            _ if first == second => Guard::ALWAYS,
            (Value::Unknown(_), Value::Unknown(_)) => self.test_of(left, right),
            (Value::Unknown(symbol), Value::Bool(true)) | (Value::Bool(true), Value::Unknown(symbol)) => {
                self.truth(&Value::Unknown(*symbol))
            }
            (Value::Unknown(symbol), _) => self.symbol_equals(*symbol, second, Atom::Tested),
            (_, Value::Unknown(symbol)) => self.symbol_equals(*symbol, first, Atom::Tested),
            (Value::Text(_), Value::Text(_)) if is_partly_known(left) || is_partly_known(right) => {
                self.test_of(left, right)
            }
            _ => Guard::NEVER,
        }
    }

    fn test_of(&mut self, left: &Value, right: &Value) -> Guard {
        let mut operands = [left.clone(), right.clone()];
        operands.sort_by_key(Value::first_unknown);
        let test = self.derive("==", &operands, None, Sort::Bool);
        self.truth(&test)
    }

    /// Where an unknown key is this one. A table may well have entries that one use of it never picks.
    pub fn is_picked(&mut self, key: &Value, constant: &Value) -> Guard {
        match (key, self.term(constant)) {
            (Value::Unknown(symbol), Some(constant)) => self.symbol_equals(*symbol, constant, Atom::Supposed),
            _ => self.equals(key, constant),
        }
    }

    fn symbol_equals(&mut self, symbol: Symbol, constant: Term, kind: Atom) -> Guard {
        self.symbols.consultations += 1;
        let comparisons = self.symbols.comparisons.entry(symbol).or_default();
        if let Some(&guard) = comparisons.equal.get(&constant) {
            return guard;
        }
        let atom = self.guards.atom(kind);
        let guard = self.guards.and(comparisons.none_of_them, atom);
        comparisons.none_of_them = self.guards.and_not(comparisons.none_of_them, atom);
        comparisons.equal.insert(constant, guard);
        guard
    }

    /// Says that a value is about to be compared with each of these constants. One by one, the condition of the
    /// thousandth case of a `switch` would hold those of all the others.
    pub fn prepare_cases(&mut self, subject: &Value, constants: &[Value], kind: Atom) {
        let Value::Unknown(symbol) = *subject else { return };
        if constants.len() < limits::CHAINED_CASES {
            return;
        }
        let mut terms = Vec::new();
        for constant in constants.iter().filter(|constant| constant.first_unknown().is_none()) {
            terms.extend(self.term(constant));
        }
        let comparisons = self.symbols.comparisons.entry(symbol).or_default();
        let mut seen = FxHashSet::default();
        terms.retain(|term| !comparisons.equal.contains_key(term) && seen.insert(*term));
        // The last part is for every other value.
        let parts = self.guards.partition(terms.len() + 1, kind);
        for (term, part) in terms.iter().zip(&parts) {
            comparisons.equal.insert(*term, self.guards.and(comparisons.none_of_them, *part));
        }
        comparisons.none_of_them = self.guards.and(comparisons.none_of_them, parts[terms.len()]);
    }

    /// Where `left < right`. The other orderings are this one, turned round or negated.
    pub fn is_less(&mut self, left: &Value, right: &Value) -> Guard {
        let result = self.map_pairs(left, right, |machine, left, right| {
            match (left.as_integer(), right.as_integer()) {
                (Some(left), Some(right)) => Value::Bool(left < right),
                _ => machine.derive("<", &[left.clone(), right.clone()], None, Sort::Bool),
            }
        });
        self.truth(&result)
    }
}
