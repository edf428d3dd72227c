//! Which addresses each value of a function can hold, in code whose registers are virtual: LLVM IR and PTX.
//!
//! There a name is defined once, or once on each path, so the order of the instructions adds nothing. A value is
//! whatever any of its definitions can give.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::body::{Address, Precision};

/// One way in which a value comes about. A `phi` or a `select` has one for each choice.
struct Definition<Name> {
    value: Name,
    /// None for anything that is not computed from another value.
    source: Option<Name>,
    added: i64,
    precision: Precision,
}

pub(crate) struct Definitions<Name> {
    definitions: Vec<Definition<Name>>,
}

/// For each value that can hold an address, one address for each base.
pub(crate) type Addresses<Name> = FxHashMap<Name, Vec<Address>>;

impl<Name: Copy + Eq + Hash> Definitions<Name> {
    pub fn new() -> Self {
        Self { definitions: Vec::new() }
    }

    /// `value` is `source` plus a constant.
    pub fn add_exact(&mut self, value: Name, source: Option<Name>, added: i64) {
        self.definitions.push(Definition { value, source, added, precision: Precision::Exact });
    }

    /// `value` is `source` plus a constant and something unknown.
    pub fn add_indexed(&mut self, value: Name, source: Name, added: i64) {
        self.definitions.push(Definition {
            value,
            source: Some(source),
            added,
            precision: Precision::Indexed,
        });
    }

    pub fn solve(&self, roots: impl IntoIterator<Item = (Name, Address)>) -> Addresses<Name> {
        let mut solver = Solver { users: FxHashMap::default(), addresses: FxHashMap::default() };
        for definition in &self.definitions {
            if let Some(source) = definition.source {
                solver.users.entry(source).or_default().push(definition);
            }
        }
        solver.spread(roots.into_iter().collect());

        // A value is not sure to hold an address that one of its definitions does not give.
        let mut doubtful = Vec::new();
        for definition in &self.definitions {
            let given = definition.source.and_then(|source| solver.addresses.get(&source));
            for address in solver.addresses.get(&definition.value).into_iter().flatten() {
                if !given.into_iter().flatten().any(|given| given.base == address.base) {
                    doubtful.push((definition.value, address.at_best(Precision::Possible)));
                }
            }
        }
        solver.spread(doubtful);
        solver.addresses
    }
}

struct Solver<'a, Name> {
    users: FxHashMap<Name, Vec<&'a Definition<Name>>>,
    addresses: Addresses<Name>,
}

impl<Name: Copy + Eq + Hash> Solver<'_, Name> {
    /// It ends because an address only ever loses precision, which it can do twice.
    fn spread(&mut self, mut pending: Vec<(Name, Address)>) {
        while let Some((value, mut address)) = pending.pop() {
            let held = self.addresses.entry(value).or_default();
            match held.iter_mut().find(|known| known.base == address.base) {
                Some(known) if known.join(address) == *known => continue,
                Some(known) => {
                    address = known.join(address);
                    *known = address;
                }
                None => held.push(address),
            }
            for user in self.users.get(&value).into_iter().flatten() {
                pending.push((user.value, address.plus(user.added).at_best(user.precision)));
            }
        }
    }
}
