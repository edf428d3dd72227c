//! Conditions on the paths through a program, as a binary decision diagram.
//!
//! An *atom* is one thing that may be true or false, such as `stride == 1`. A [`Guard`] is any formula of atoms.
//! Equal formulas are one guard, so two alternatives can hold together unless their conjunction is
//! [`Guard::NEVER`]. The newest atom is at the root, which makes it cheap to add a condition to a long path.

use rustc_hash::{FxHashMap, FxHashSet};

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

pub(crate) struct Guards {
    nodes: Vec<Node>,
    /// For each node, whether a supposed atom is in it.
    is_supposed: Vec<bool>,
    /// For each node, how many it would have as a tree.
    sizes: Vec<u16>,
    atoms: Vec<Atom>,
    stand_ins: FxHashMap<Guard, Guard>,
    by_node: FxHashMap<Node, Guard>,
    results: FxHashMap<(Operator, Guard, Guard), Guard>,
    /// Whether the two can hold together, where that was asked without making their conjunction.
    overlaps: FxHashMap<(Guard, Guard), bool>,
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
            is_supposed: vec![false, false],
            sizes: vec![0, 0],
            atoms: vec![Atom::Tested],
            stand_ins: FxHashMap::default(),
            by_node: FxHashMap::default(),
            results: FxHashMap::default(),
            overlaps: FxHashMap::default(),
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
        let mut allowance = self.allowance();
        let answer = self.overlap(left, right, &mut allowance);
        self.work += self.allowance() - allowance;
        answer
    }

    /// Looks for one assignment that satisfies both, and makes no node.
    fn overlap(&mut self, left: Guard, right: Guard, allowance: &mut usize) -> bool {
        if let Some(both) = settled(Operator::And, left, right) {
            return both != Guard::NEVER;
        }
        if let Some(&known) = self.overlaps.get(&(left, right)) {
            return known;
        }
        let Some(rest) = allowance.checked_sub(1) else { return true };
        *allowance = rest;
        let atom = self.nodes[left.0 as usize].atom.max(self.nodes[right.0 as usize].atom);
        let ([left_false, left_true], [right_false, right_true]) =
            (self.sides(left, atom), self.sides(right, atom));
        let answer = self.overlap(left_false, right_false, allowance)
            || self.overlap(left_true, right_true, allowance);
        self.overlaps.insert((left, right), answer);
        answer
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
        while let Some(next) = pending.pop().filter(|_| seen.len() <= most) {
            let node = self.nodes[next.0 as usize];
            if node.atom != 0 && seen.insert(next) {
                pending.extend([node.if_false, node.if_true]);
            }
        }
        seen.len() > most
    }

    pub fn implies(&mut self, premise: Guard, conclusion: Guard) -> bool {
        self.and_not(premise, conclusion) == Guard::NEVER
    }

    /// Whether it rests on an [`Atom::Supposed`].
    pub fn is_supposed(&self, guard: Guard) -> bool {
        self.is_supposed[guard.0 as usize]
    }

    /// Whether conditions that are made of it would be slow to work with.
    pub fn is_intricate(&self, guard: Guard) -> bool {
        usize::from(self.sizes[guard.0 as usize]) > limits::CONDITION_NODES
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

    /// Frees what only makes work quicker. Every guard stays valid.
    pub(super) fn forget_results(&mut self) {
        // Clearing a table takes as long as it once was large.
        self.results = FxHashMap::default();
        self.overlaps = FxHashMap::default();
        // Few guards outlive their run, and a large table is slow. One that is made again is then a second guard for
        // the same formula, which only costs time: what never holds is still [`Guard::NEVER`].
        if self.by_node.len() > limits::SHARED_GUARD_NODES {
            self.by_node = FxHashMap::default();
        }
    }

    /// A table that outgrows the processor's cache is slower than working its results out again.
    fn keep_tables_small(&mut self) {
        if self.results.len() > limits::REMEMBERED_GUARDS {
            self.results.clear();
            self.overlaps.clear();
        }
        if self.by_node.len() > limits::REMEMBERED_GUARDS && self.is_late() {
            self.by_node.clear();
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
        if let Some(result) = settled(operator, left, right) {
            return result;
        }
        self.keep_tables_small();
        let mut allowance = self.allowance();
        let result = self.apply(operator, left, right, &mut allowance);
        self.work += self.allowance() - allowance;
        result.unwrap_or_else(|| {
            let dropped = self.atom(Atom::Supposed);
            self.results.insert((operator, left, right), dropped);
            dropped
        })
    }

    fn apply(
        &mut self,
        operator: Operator,
        left: Guard,
        right: Guard,
        allowance: &mut usize,
    ) -> Option<Guard> {
        if let Some(result) = settled(operator, left, right) {
            return Some(result);
        }
        let atom = self.nodes[left.0 as usize].atom.max(self.nodes[right.0 as usize].atom);
        // A result that was dropped has a newer atom than its operands, and cannot be a part of another.
        match self.results.get(&(operator, left, right)) {
            Some(&known) if self.nodes[known.0 as usize].atom <= atom => return Some(known),
            Some(&dropped) => return (*allowance == self.allowance()).then_some(dropped),
            None => {}
        }
        *allowance = allowance.checked_sub(1)?;
        let ([left_false, left_true], [right_false, right_true]) =
            (self.sides(left, atom), self.sides(right, atom));
        let if_false = self.apply(operator, left_false, right_false, allowance)?;
        let if_true = self.apply(operator, left_true, right_true, allowance)?;
        let result = if if_false == if_true { if_true } else { self.node(Node { atom, if_false, if_true }) };
        self.results.insert((operator, left, right), result);
        Some(result)
    }

    fn node(&mut self, node: Node) -> Guard {
        if let Some(&known) = self.by_node.get(&node) {
            return known;
        }
        let guard = Guard(self.nodes.len() as u32);
        self.is_supposed.push(
            self.atoms[node.atom as usize] == Atom::Supposed
                || self.is_supposed(node.if_false)
                || self.is_supposed(node.if_true),
        );
        let [if_false, if_true] = [node.if_false, node.if_true].map(|side| self.sizes[side.0 as usize]);
        self.sizes.push(if_false.saturating_add(if_true).saturating_add(1));
        self.nodes.push(node);
        self.by_node.insert(node, guard);
        guard
    }
}

/// The result, where it needs no look inside the operands.
fn settled(operator: Operator, left: Guard, right: Guard) -> Option<Guard> {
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
            }
            formulas.push((guard, table));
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
