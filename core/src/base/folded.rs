//! Sequences over bytes in which long repeats are left out.
//!
//! No parameter access crosses a 32-byte boundary of its value, so what happens in one such window depends
//! on that window alone. Windows that look alike therefore get the same plan, and a fold only has to say
//! where the original is:
//!
//! ```text
//! [1000 x float]   0        32                                3968      4000
//!                  | planned | fold: as 32 bytes earlier ...  | planned |
//! ```

use std::ops::Range;

use crate::base::sort;
use crate::base::units::Align;

pub(crate) fn grid() -> Align {
    Align::covering(32)
}

/// Bytes that repeat those `distance` earlier. All three numbers are multiples of the grid.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Fold {
    pub bytes: Range<u64>,
    pub distance: u64,
}

/// An item of a folded sequence.
pub(crate) trait Placed: Clone {
    fn offset(&self) -> u64;
    fn moved(self, by: u64) -> Self;
}

#[derive(Clone, Debug)]
pub(crate) struct Folded<T> {
    /// Those that start outside every fold, in order of offset.
    items: Vec<T>,
    folds: Vec<Fold>,
}

impl<T> Default for Folded<T> {
    fn default() -> Self {
        Self { items: Vec::new(), folds: Vec::new() }
    }
}

/// The ranges of `0..size` that no fold covers.
pub(crate) fn unfolded(folds: &[Fold], size: u64) -> impl Iterator<Item = Range<u64>> {
    let starts = std::iter::once(0).chain(folds.iter().map(|fold| fold.bytes.end));
    let ends = folds.iter().map(|fold| fold.bytes.start).chain([size]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty())
}

impl<T: Placed> Folded<T> {
    pub fn new(mut items: Vec<T>, folds: &[Fold]) -> Self {
        sort::by_key(&mut items, |item| [item.offset()]);
        Self { items, folds: folds.to_vec() }
    }

    /// One example of each item, without the repeats.
    pub fn distinct(&self) -> &[T] {
        &self.items
    }

    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    /// The items that start in `bytes`. The cost follows the size of that range.
    pub fn window(&self, bytes: Range<u64>) -> Vec<T> {
        let mut found = Vec::new();
        let mut pending = vec![(bytes, 0)];
        while let Some((bytes, shift)) = pending.pop() {
            let own = &self.items[self.stored_before(bytes.start)..self.stored_before(bytes.end)];
            found.extend(own.iter().map(|item| item.clone().moved(shift)));
            let first = self.folds.partition_point(|fold| fold.bytes.end <= bytes.start);
            for fold in self.folds[first..].iter().take_while(|fold| fold.bytes.start < bytes.end) {
                let (mut at, end) = (bytes.start.max(fold.bytes.start), bytes.end.min(fold.bytes.end));
                while at < end {
                    let source = fold.source(at);
                    let length = (fold.bytes.start - source).min(end - at);
                    pending.push((source..source + length, shift + at - source));
                    at += length;
                }
            }
        }
        sort::by_key(&mut found, |item| [item.offset()]);
        found
    }

    fn stored_before(&self, offset: u64) -> usize {
        self.items.partition_point(|item| item.offset() < offset)
    }

    /// How many items there are, repeats included.
    pub fn count(&self) -> u64 {
        let mut tallies = Vec::with_capacity(self.folds.len());
        let mut hidden = 0;
        for fold in &self.folds {
            let before_source = self.count_before(fold.bytes.start - fold.distance, &tallies);
            let before = hidden + self.stored_before(fold.bytes.start) as u64;
            tallies.push(Tally { before_source, before, hidden: None });
            hidden += self.count_before(fold.bytes.end, &tallies) - before;
            tallies.last_mut().expect("one was just pushed").hidden = Some(hidden);
        }
        hidden + self.items.len() as u64
    }

    fn count_before(&self, mut offset: u64, tallies: &[Tally]) -> u64 {
        let mut total = 0;
        loop {
            let begun = self.folds[..tallies.len()].partition_point(|fold| fold.bytes.start < offset);
            let Some((fold, tally)) = begun.checked_sub(1).map(|last| (&self.folds[last], &tallies[last]))
            else {
                return total + self.stored_before(offset) as u64;
            };
            if let Some(hidden) = tally.hidden.filter(|_| offset >= fold.bytes.end) {
                return total + hidden + self.stored_before(offset) as u64;
            }
            let periods = (offset - fold.bytes.start) / fold.distance + 1;
            total += periods * (tally.before - tally.before_source);
            offset = fold.source(offset);
        }
    }
}

/// Running counts at one fold.
struct Tally {
    before_source: u64,
    before: u64,
    /// The items in this fold and all earlier ones.
    hidden: Option<u64>,
}

impl Fold {
    /// The offset before the fold that `offset` repeats.
    fn source(&self, offset: u64) -> u64 {
        self.bytes.start - self.distance + (offset - self.bytes.start) % self.distance
    }
}
