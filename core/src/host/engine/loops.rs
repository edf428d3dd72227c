//! Loops: unrolled while their condition is known, and then run for a pass that stands for all the others.

use rustc_hash::FxHashSet;

use super::{
    Cause, Cell, Guard, Item, Items, Key, Kind, Machine, ObjectId, Piece, Run, Sort, Text, Value, Walk,
    branch,
};
use crate::base::limits;

/// A loop: `test` gives its condition, and `body` runs it once, with its step.
///
/// It is unrolled while the condition is known and the loop gets somewhere. After that it is run as
/// [`repeat_unknown`] does.
pub(crate) fn repeat<W: Walk>(
    walk: &mut W,
    test: &mut dyn FnMut(&mut W) -> Guard,
    body: &mut dyn FnMut(&mut W),
) {
    let machine = walk.machine();
    machine.open_exit(true);
    let mut finished = Guard::NEVER;
    let mut progress = machine.run.progress;
    let mut idle_since = machine.run.steps;
    for iteration in 0.. {
        if !walk.machine().is_reachable() {
            break;
        }
        let consultations = walk.machine().symbols.consultations;
        let holds = test(walk);
        let machine = walk.machine();
        let is_known = machine.symbols.consultations == consultations;
        let leaving = machine.guards.and_not(machine.path(), holds);
        finished = machine.guards.or(finished, leaving);
        let staying = machine.guards.and(machine.path(), holds);
        machine.set_path(staying);
        if machine.run.progress != progress {
            (progress, idle_since) = (machine.run.progress, machine.run.steps);
        }
        if !machine.is_reachable() {
            break;
        }
        let is_idle = machine.run.steps - idle_since > limits::IDLE_LOOP_STEPS;
        if !is_known || is_idle || iteration == limits::LOOP_ITERATIONS {
            run_widened(walk, &mut |walk, is_first| {
                let holds = if is_first { Guard::ALWAYS } else { test(walk) };
                let once = |walk: &mut W| {
                    body(walk);
                    walk.machine().end_iteration();
                    Value::Null
                };
                branch(walk, holds, once, |_| Value::Null);
            });
            break;
        }
        body(walk);
        walk.machine().end_iteration();
    }
    walk.machine().join(finished);
    walk.machine().close_exit();
}

/// A loop whose count is not known.
pub(crate) fn repeat_unknown<W: Walk>(walk: &mut W, body: &mut dyn FnMut(&mut W)) {
    walk.machine().open_exit(true);
    run_any_number_of_times(walk, body);
    walk.machine().close_exit();
}

fn run_any_number_of_times<W: Walk>(walk: &mut W, body: &mut dyn FnMut(&mut W)) {
    let is_entered = walk.machine().undecided();
    let entered = |walk: &mut W| {
        run_widened(walk, &mut |walk, _| {
            body(walk);
            walk.machine().end_iteration();
        });
        Value::Null
    };
    branch(walk, is_entered, entered, |_| Value::Null);
}

/// What a run has done so far, to tell what one pass through a loop does.
struct Tally {
    effects: usize,
    enqueues: usize,
    table_reads: usize,
    untaken_launches: usize,
}

impl Tally {
    fn of(machine: &Machine) -> Self {
        let Run { effects, progress, enqueues, table_reads, untaken_launches, .. } = machine.run;
        Self { effects: effects + progress, enqueues, table_reads, untaken_launches }
    }

    /// It was taken before the first pass.
    fn is_worth_another_pass(&self, machine: &Machine) -> bool {
        let now = Self::of(machine);
        let effects = now.effects - self.effects;
        // A wrapper that tunes a work size enqueues its caller's kernel, as it stands, in loops within loops.
        let is_tuning = effects == now.enqueues - self.enqueues
            && now.table_reads == self.table_reads
            && machine.call_depth() > 1
            && machine.run.loop_depth > 1;
        let may_differ = (effects > 0 && !is_tuning) || now.untaken_launches > self.untaken_launches;
        may_differ && machine.run.loop_depth <= limits::REPEATED_LOOPS
    }
}

/// What the cells that a loop writes have held, other than numbers and text.
#[derive(Default)]
struct Held(Vec<(Cell, Value)>);

impl Held {
    /// Adds what the writes from `log_start` on have replaced and left. Whether a value has moved on to a cell that it
    /// was never in, so that one more pass may carry it further: `launch(a); a = b; b = c;`
    fn note(&mut self, machine: &Machine, log_start: usize, first_new_object: ObjectId) -> bool {
        let earlier = self.0.len();
        let mut has_moved = false;
        for &(cell, ref old) in &machine.run.overwritten[log_start..] {
            if cell.object >= first_new_object || self.0.len() > limits::LOOP_VALUES {
                continue;
            }
            let new = machine.peek(cell).cloned().unwrap_or_default();
            for value in old.possibilities().chain(new.possibilities()) {
                let is_typed = match value {
                    Value::Unknown(symbol) => matches!(machine.sort(*symbol), Sort::Native(_)),
                    _ => matches!(value, Value::Address(_) | Value::Object(_) | Value::Native(_)),
                };
                if is_typed && !self.0.iter().any(|(place, known)| *place == cell && known == value) {
                    let is_written_again = self.0[..earlier].iter().any(|(place, _)| *place == cell);
                    has_moved |=
                        is_written_again && self.0[..earlier].iter().any(|(_, known)| known == value);
                    self.0.push((cell, value.clone()));
                }
            }
        }
        has_moved
    }
}

/// Runs the first iteration as it is, and then one that stands for all the others, if they could matter.
fn run_widened<W: Walk>(walk: &mut W, iteration: &mut dyn FnMut(&mut W, bool)) {
    let machine = walk.machine();
    let log_start = machine.run.overwritten.len();
    let first_new_object = ObjectId(machine.objects.len() as u32);
    let before = Tally::of(machine);
    machine.run.loop_depth += 1;
    iteration(walk, true);
    let machine = walk.machine();
    machine.widen(log_start, first_new_object);
    if before.is_worth_another_pass(machine) {
        let spread_before = machine.begin_spread(true);
        let mut held = Held::default();
        held.note(machine, log_start, first_new_object);
        for _ in 0..limits::LOOP_PASSES {
            let goes_on = walk.machine().undecided();
            let log_start = walk.machine().run.overwritten.len();
            let again = |walk: &mut W| {
                iteration(walk, false);
                walk.machine().widen(log_start, first_new_object);
                Value::Null
            };
            branch(walk, goes_on, again, |_| Value::Null);
            if !held.note(walk.machine(), log_start, first_new_object) {
                break;
            }
        }
        walk.machine().run.spread = spread_before;
    }
    let machine = walk.machine();
    machine.run.loop_depth -= 1;
    if machine.run.loop_depth == 0 {
        machine.run.overwritten.clear();
    }
}

/// A loop over a list or a map. `body` is given each item's cell, whose key is its index or its key.
pub(crate) fn for_items<W: Walk>(walk: &mut W, container: ObjectId, body: &mut dyn FnMut(&mut W, Cell)) {
    let machine = walk.machine();
    let Items { mut known, mut rest } = machine.items(container);
    if known.len() > limits::LOOP_ITERATIONS {
        known.truncate(1);
        rest = Some(machine.unknown(Cause::Limit(limits::LOOP_ITERATIONS_NAME)));
    }
    machine.open_exit(true);
    for Item { guard, cell } in known {
        let once = |walk: &mut W| {
            body(walk, cell);
            walk.machine().end_iteration();
            Value::Null
        };
        branch(walk, guard, once, |_| Value::Null);
    }
    if let Some(rest) = rest {
        let machine = walk.machine();
        let key = Key::Unknown(machine.symbol(Cause::Loop, Sort::Any));
        let cell = Cell { object: machine.new_object(Kind::Record, None), key };
        machine.declare(cell, rest);
        run_any_number_of_times(walk, &mut |walk| body(walk, cell));
    }
    walk.machine().close_exit();
}

impl Machine {
    /// Makes unknown what an iteration has counted or appended to, as further iterations would change it again.
    fn widen(&mut self, log_start: usize, first_new_object: ObjectId) {
        let mut seen = FxHashSet::default();
        let log: Vec<(Cell, Value)> = self.run.overwritten[log_start..].to_vec();
        for (cell, old) in log {
            let is_temporary = cell.object >= first_new_object && self.stands_for(cell.object).is_none();
            if is_temporary || !seen.insert(cell) {
                continue;
            }
            let (old, new) = (self.narrowed(old), self.read(cell));
            if old == new {
                continue;
            }
            let is_number = |value: &Value| match value {
                Value::Unknown(symbol) => {
                    self.sort(*symbol) == Sort::Integer || self.symbols[*symbol].sum.is_some()
                }
                _ => matches!(value, Value::Integer(_)),
            };
            if new.possibilities().all(is_number) {
                let unknown = Value::Unknown(self.symbol(Cause::Loop, Sort::Integer));
                self.write(cell, unknown);
            } else if new
                .possibilities()
                .chain(old.possibilities())
                .all(|value| matches!(value, Value::Text(_)))
            {
                let (old, new) = (self.text_of(&old), self.text_of(&new));
                if new.starts_with(&old) && new != old {
                    let more = Text::of([Piece::Hole(self.symbol(Cause::Loop, Sort::Any))]);
                    let longer = self.concatenate(&[Value::Text(new), Value::Text(more)]);
                    self.write(cell, longer);
                }
            }
        }
    }
}
