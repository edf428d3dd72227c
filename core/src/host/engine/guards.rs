//! Conditions on the paths through a program, as a binary decision diagram.
//!
//! An *atom* is one thing that may be true or false, such as `stride == 1`. A [`Guard`] is any formula of atoms.
//! Equal formulas are one guard, so two alternatives can hold together unless their conjunction is
//! [`Guard::NEVER`]. The newest atom is at the root, which makes it cheap to add a condition to a long path.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Guard(u32);

impl Guard {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
}

/// Where an atom comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Atom {
    /// The program tests it, so it is taken to go both ways.
    Tested,
    /// It stands for our own ignorance, such as which entry of a table is meant. Either side may be impossible.
    Supposed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    /// Counts from 1; the two constants have 0.
    atom: u32,
    if_false: Guard,
    if_true: Guard,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    And,
    Or,
    AndNot,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operation {
    operator: Operator,
    left: Guard,
    right: Guard,
}

/// What the latest operations gave. As in other BDD packages, each has one place, and a later one may take it: a table
/// that outgrows the processor's cache is slower than working its results out again.
struct Recent<T>(Box<[Option<(Operation, T)>]>);

impl<T: Copy> Recent<T> {
    fn new() -> Self {
        Self(vec![None; limits::RECENT_GUARDS].into())
    }

    fn place(operation: Operation) -> usize {
        FxBuildHasher.hash_one(operation) as usize % limits::RECENT_GUARDS
    }

    fn get(&self, operation: Operation) -> Option<T> {
        let (held, result) = self.0[Self::place(operation)]?;
        (held == operation).then_some(result)
    }

    fn insert(&mut self, operation: Operation, result: T) {
        self.0[Self::place(operation)] = Some((operation, result));
    }
}

/// What is known of the whole formula under a node.
#[derive(Clone, Copy, Default)]
struct Summary {
    has_supposed_atom: bool,
    /// How many nodes it would have as a tree.
    size: u8,
}

/// How many guards there were. See [`Guards::release_since`].
#[derive(Clone, Copy)]
pub(super) struct GuardMark(usize);

pub(crate) struct Guards {
    nodes: Vec<Node>,
    /// One for each node.
    summaries: Vec<Summary>,
    atoms: Vec<Atom>,
    stand_ins: FxHashMap<Guard, Guard>,
    by_node: FxHashMap<Node, Guard>,
    results: Recent<Guard>,
    /// Whether a result can hold, where that was asked without making it.
    possibilities: Recent<bool>,
    /// All the work so far, which the machine counts against its steps.
    pub(super) work: usize,
    /// What it was when the run or the launch at hand began.
    pub(super) work_before: usize,
}

impl Default for Guards {
    fn default() -> Self {
        let constant = |guard| Node { atom: 0, if_false: guard, if_true: guard };
        Self {
            nodes: vec![constant(Guard::NEVER), constant(Guard::ALWAYS)],
            summaries: vec![Summary::default(); 2],
            atoms: vec![Atom::Tested],
            stand_ins: FxHashMap::default(),
            by_node: FxHashMap::default(),
            results: Recent::new(),
            possibilities: Recent::new(),
            work: 0,
            work_before: 0,
        }
    }
}

impl Guards {
    pub fn atom(&mut self, kind: Atom) -> Guard {
        self.atoms.push(kind);
        self.node(Node { atom: self.atoms.len() as u32 - 1, if_false: Guard::NEVER, if_true: Guard::ALWAYS })
    }

    pub fn and(&mut self, left: Guard, right: Guard) -> Guard {
        self.combine(Operator::And, left, right)
    }

    pub fn or(&mut self, left: Guard, right: Guard) -> Guard {
        self.combine(Operator::Or, left, right)
    }

    pub fn and_not(&mut self, left: Guard, right: Guard) -> Guard {
        self.combine(Operator::AndNot, left, right)
    }

    pub fn not(&mut self, guard: Guard) -> Guard {
        self.and_not(Guard::ALWAYS, guard)
    }

    /// Past the limit, they are taken to.
    pub fn can_both_hold(&mut self, left: Guard, right: Guard) -> bool {
        self.is_possible(Operation { operator: Operator::And, left, right })
    }

    /// Past the limit, it is taken not to.
    pub fn implies(&mut self, premise: Guard, conclusion: Guard) -> bool {
        !self.is_possible(Operation { operator: Operator::AndNot, left: premise, right: conclusion })
    }

    fn is_possible(&mut self, operation: Operation) -> bool {
        let mut allowance = self.allowance();
        let answer = self.satisfy(operation, &mut allowance);
        self.work += self.allowance() - allowance;
        answer
    }

    /// Looks for one assignment under which the result holds, and makes no node.
    fn satisfy(&mut self, operation: Operation, allowance: &mut usize) -> bool {
        if let Some(result) = settled(operation) {
            return result != Guard::NEVER;
        }
        if let Some(known) = self.possibilities.get(operation) {
            return known;
        }
        let Some(rest) = allowance.checked_sub(1) else { return true };
        *allowance = rest;
        let [if_false, if_true] = self.halves(operation, self.newest_atom(operation));
        let answer = self.satisfy(if_false, allowance) || self.satisfy(if_true, allowance);
        self.possibilities.insert(operation, answer);
        answer
    }

    fn newest_atom(&self, operation: Operation) -> u32 {
        self.nodes[operation.left.0 as usize].atom.max(self.nodes[operation.right.0 as usize].atom)
    }

    /// The operation where its newest atom is false, and where it is true.
    fn halves(&self, operation: Operation, atom: u32) -> [Operation; 2] {
        let (left, right) = (self.sides(operation.left, atom), self.sides(operation.right, atom));
        [0, 1].map(|side| Operation { left: left[side], right: right[side], ..operation })
    }

    /// The formula where an atom, which is no older than its own newest, is false, and where it is true.
    fn sides(&self, guard: Guard, atom: u32) -> [Guard; 2] {
        let node = self.nodes[guard.0 as usize];
        if node.atom == atom { [node.if_false, node.if_true] } else { [guard, guard] }
    }

    /// Whether its diagram has more than so many nodes.
    pub fn is_larger_than(&self, guard: Guard, most: usize) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![guard];
        while let Some(next) = pending.pop()
            && seen.len() <= most
        {
            let node = self.nodes[next.0 as usize];
            if node.atom != 0 && seen.insert(next) {
                pending.extend([node.if_false, node.if_true]);
            }
        }
        seen.len() > most
    }

    /// So many conditions, of which exactly one holds. They are the binary numbers of a few atoms, so each stays small.
    pub fn partition(&mut self, count: usize, kind: Atom) -> Vec<Guard> {
        let mut parts = vec![Guard::ALWAYS];
        while parts.len() < count {
            let atom = self.atom(kind);
            let mut halves = Vec::new();
            let missing = count - parts.len();
            for (position, &part) in parts.iter().enumerate() {
                if position < missing {
                    halves.extend([self.and(part, atom), self.and_not(part, atom)]);
                } else {
                    halves.push(part);
                }
            }
            parts = halves;
        }
        parts
    }

    /// Whether it rests on an [`Atom::Supposed`].
    pub fn is_supposed(&self, guard: Guard) -> bool {
        self.summaries[guard.0 as usize].has_supposed_atom
    }

    /// Whether conditions that are made of it would be slow to work with.
    pub fn is_intricate(&self, guard: Guard) -> bool {
        usize::from(self.summaries[guard.0 as usize].size) > limits::CONDITION_NODES
    }

    /// An intricate condition becomes one atom: the same each time, and the opposite for its opposite.
    pub fn simplified(&mut self, guard: Guard) -> Guard {
        if !self.is_intricate(guard) {
            return guard;
        }
        if let Some(&known) = self.stand_ins.get(&guard) {
            return known;
        }
        let atom = self.atom(Atom::Supposed);
        let opposites = [self.not(guard), self.not(atom)];
        self.stand_ins.extend([(guard, atom), (opposites[0], opposites[1])]);
        atom
    }

    /// Few guards outlive their run, and a large table is slow. One that is made again is then a second guard for
    /// the same formula, which only costs time: what never holds is still [`Guard::NEVER`].
    pub(super) fn end_run(&mut self) {
        if self.by_node.len() > limits::SHARED_GUARD_NODES {
            self.by_node = FxHashMap::default();
        }
    }

    pub(super) fn mark(&self) -> GuardMark {
        GuardMark(self.nodes.len())
    }

    /// Frees the guards that were made since the mark, if they are many. None of them may be used again.
    pub(super) fn release_since(&mut self, GuardMark(count): GuardMark) {
        if self.nodes.len() - count > limits::SHARED_GUARD_NODES {
            self.nodes.truncate(count);
            self.summaries.truncate(count);
            self.stand_ins.clear();
            self.by_node = FxHashMap::default();
            self.results = Recent::new();
            self.possibilities = Recent::new();
        }
    }

    pub(super) fn is_late(&self) -> bool {
        self.work - self.work_before >= limits::EARLY_GUARD_WORK
    }

    /// Code whose conditions have taken much work gets less for each further one, so that its cost stays bounded.
    fn allowance(&self) -> usize {
        if self.is_late() { limits::LATE_GUARD_NODES } else { limits::GUARD_NODES }
    }

    /// A formula that grows past the limit is dropped for a new atom, which can hold together with anything.
    fn combine(&mut self, operator: Operator, left: Guard, right: Guard) -> Guard {
        let operation = Operation { operator, left, right };
        if let Some(result) = settled(operation).or_else(|| self.results.get(operation)) {
            return result;
        }
        if self.by_node.len() >= limits::SHARED_GUARD_NODES && self.is_late() {
            self.by_node.clear();
            self.by_node.shrink_to(limits::SHARED_GUARD_NODES + limits::LATE_GUARD_NODES);
        }
        let mut allowance = self.allowance();
        let result = self.apply(operation, &mut allowance);
        self.work += self.allowance() - allowance;
        result.unwrap_or_else(|| {
            let dropped = self.atom(Atom::Supposed);
            self.results.insert(operation, dropped);
            dropped
        })
    }

    fn apply(&mut self, operation: Operation, allowance: &mut usize) -> Option<Guard> {
        if let Some(result) = settled(operation) {
            return Some(result);
        }
        let atom = self.newest_atom(operation);
        if let Some(known) = self.results.get(operation) {
            // A result that was dropped has a newer atom than its operands, and cannot be a part of another.
            return (self.nodes[known.0 as usize].atom <= atom).then_some(known);
        }
        *allowance = allowance.checked_sub(1)?;
        let [if_false, if_true] = self.halves(operation, atom);
        let if_false = self.apply(if_false, allowance)?;
        let if_true = self.apply(if_true, allowance)?;
        let result = if if_false == if_true { if_true } else { self.node(Node { atom, if_false, if_true }) };
        self.results.insert(operation, result);
        Some(result)
    }

    fn node(&mut self, node: Node) -> Guard {
        let place = match self.by_node.entry(node) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(place) => place,
        };
        let [if_false, if_true] = [node.if_false, node.if_true].map(|side| self.summaries[side.0 as usize]);
        self.summaries.push(Summary {
            has_supposed_atom: self.atoms[node.atom as usize] == Atom::Supposed
                || if_false.has_supposed_atom
                || if_true.has_supposed_atom,
            size: if_false.size.saturating_add(if_true.size).saturating_add(1),
        });
        self.nodes.push(node);
        *place.insert(Guard(self.nodes.len() as u32 - 1))
    }
}

/// The result, where it needs no look inside the operands.
fn settled(Operation { operator, left, right }: Operation) -> Option<Guard> {
    match (operator, left, right) {
        (Operator::And, Guard::NEVER, _) | (Operator::And, _, Guard::NEVER) => Some(Guard::NEVER),
        (Operator::And, Guard::ALWAYS, other) | (Operator::And, other, Guard::ALWAYS) => Some(other),
        (Operator::Or, Guard::ALWAYS, _) | (Operator::Or, _, Guard::ALWAYS) => Some(Guard::ALWAYS),
        (Operator::Or, Guard::NEVER, other) | (Operator::Or, other, Guard::NEVER) => Some(other),
        (Operator::AndNot, Guard::NEVER, _) | (Operator::AndNot, _, Guard::ALWAYS) => Some(Guard::NEVER),
        (Operator::AndNot, other, Guard::NEVER) => Some(other),
        (Operator::AndNot, ..) if left == right => Some(Guard::NEVER),
        _ if left == right => Some(left),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_agree_with_their_truth_tables() {
        let mut random = fastrand::Rng::with_seed(17);
        let mut guards = Guards::default();
        // Bit `i` of a table is the formula's value under the `i`th assignment of four atoms.
        let mut formulas: Vec<(Guard, u16)> =
            [0xaaaa, 0xcccc, 0xf0f0, 0xff00].map(|table| (guards.atom(Atom::Tested), table)).into();
        formulas.extend([(Guard::NEVER, 0), (Guard::ALWAYS, 0xffff)]);
        for _ in 0..500 {
            let [(left, left_table), (right, right_table)] =
                [(); 2].map(|()| formulas[random.usize(..formulas.len())]);
            let (guard, table) = match random.u8(..3) {
                0 => (guards.and(left, right), left_table & right_table),
                1 => (guards.or(left, right), left_table | right_table),
                _ => (guards.and_not(left, right), left_table & !right_table),
            };
            for &(other, other_table) in &formulas {
                assert_eq!(guard == other, table == other_table);
                assert_eq!(guards.can_both_hold(guard, other), table & other_table != 0);
                assert_eq!(guards.implies(guard, other), table & !other_table == 0);
            }
            formulas.push((guard, table));
        }
    }

    #[test]
    fn exactly_one_part_of_a_partition_holds() {
        for count in 1..20 {
            let mut guards = Guards::default();
            let parts = guards.partition(count, Atom::Tested);
            assert_eq!(parts.len(), count);
            let mut earlier = Guard::NEVER;
            for part in parts {
                assert!(part != Guard::NEVER && !guards.can_both_hold(earlier, part));
                earlier = guards.or(earlier, part);
            }
            assert_eq!(earlier, Guard::ALWAYS);
        }
    }

    #[test]
    fn a_formula_that_grows_too_large_is_supposed() {
        let mut guards = Guards::default();
        let atoms: Vec<Guard> = (0..40).map(|_| guards.atom(Atom::Tested)).collect();
        let mut formula = Guard::NEVER;
        for index in 0..20 {
            let pair = guards.and(atoms[index], atoms[index + 20]);
            formula = guards.or(formula, pair);
        }
        assert!(guards.is_supposed(formula));
    }
}
