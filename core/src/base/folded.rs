//! Sequences over bytes in which long repeats are left out.
//!
//! It takes the items that lie outside some folds, and gives any window of the whole sequence, or its
//! length, at a cost that does not depend on how much is folded.
//!
//! It assumes that no parameter access crosses a 32-byte boundary of its value, so that what happens in one
//! such window depends on that window alone. Windows that look alike then get the same plan, and a fold only
//! has to say where the original is:
//!
//! ```text
//! [1000 x float]   0        32                                3968      4000
//!                  | planned | fold: as 32 bytes earlier ...  | planned |
//! ```

use std::ops::Range;
use std::sync::Arc;

use crate::base::sort;
use crate::base::units::Align;

/// An offset past every item, and far enough from overflow to add to.
pub(crate) const UNBOUNDED: u64 = u64::MAX >> 4;

/// The windows within which a plan depends on nothing outside.
pub(crate) fn grid() -> Align {
    Align::covering(32)
}

/// Bytes that repeat those `distance` earlier. All three numbers are multiples of the grid.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Fold {
    pub bytes: Range<u64>,
    pub distance: u64,
}

impl Fold {
    /// The offset before the fold that `offset` repeats.
    fn source(&self, offset: u64) -> u64 {
        self.bytes.start - self.distance + (offset - self.bytes.start) % self.distance
    }
}

/// The ranges of `0..size` that no fold covers.
pub(crate) fn unfolded(folds: &[Fold], size: u64) -> impl Iterator<Item = Range<u64>> {
    let starts = std::iter::once(0).chain(folds.iter().map(|fold| fold.bytes.end));
    let ends = folds.iter().map(|fold| fold.bytes.start).chain([size]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty())
}

/// An item of a folded sequence.
pub(crate) trait Placed: Clone {
    fn offset(&self) -> u64;

    /// Its repeat, `distance` bytes further on.
    fn moved(self, distance: u64) -> Self;
}

/// Cheap to clone, since equal parameters share one plan.
#[derive(Clone, Debug)]
pub(crate) struct Folded<T> {
    /// None for an empty sequence.
    stored: Option<Arc<Stored<T>>>,
}

#[derive(Debug)]
struct Stored<T> {
    /// Those that start outside every fold, in order of offset.
    items: Vec<T>,
    folds: Vec<Fold>,
}

impl<T> Default for Folded<T> {
    fn default() -> Self {
        Self { stored: None }
    }
}

/// Bytes whose items a window still needs, and how far beyond them the copies belong.
struct Lookup {
    bytes: Range<u64>,
    distance: u64,
}

/// Running counts of items at one fold, repeats included.
struct Tally {
    /// Before the bytes that the fold repeats.
    before_source: u64,
    before_fold: u64,
    /// Within this fold and all earlier ones. None while this fold is being counted.
    folded_so_far: Option<u64>,
}

impl<T: Placed> Folded<T> {
    pub fn new(mut items: Vec<T>, folds: &[Fold]) -> Self {
        sort::by_key(&mut items, |item| [item.offset()]);
        Self { stored: Some(Arc::new(Stored { items, folds: folds.to_vec() })) }
    }

    /// One example of each item, without the repeats.
    pub fn distinct(&self) -> &[T] {
        self.stored.as_ref().map_or(&[], |stored| &stored.items)
    }

    pub fn folds(&self) -> &[Fold] {
        self.stored.as_ref().map_or(&[], |stored| &stored.folds)
    }

    /// The items that start in `bytes`. The cost follows the size of that range.
    pub fn window(&self, bytes: Range<u64>) -> Vec<T> {
        let mut found = Vec::new();
        let mut pending = vec![Lookup { bytes, distance: 0 }];
        while let Some(Lookup { bytes, distance }) = pending.pop() {
            let stored = &self.distinct()[self.stored_before(bytes.start)..self.stored_before(bytes.end)];
            found.extend(stored.iter().map(|item| item.clone().moved(distance)));

            let first_fold = self.folds().partition_point(|fold| fold.bytes.end <= bytes.start);
            for fold in self.folds()[first_fold..].iter().take_while(|fold| fold.bytes.start < bytes.end) {
                let mut offset = bytes.start.max(fold.bytes.start);
                let end = bytes.end.min(fold.bytes.end);
                while offset < end {
                    let source = fold.source(offset);
                    let length = (fold.bytes.start - source).min(end - offset);
                    pending.push(Lookup {
                        bytes: source..source + length,
                        distance: distance + offset - source,
                    });
                    offset += length;
                }
            }
        }
        sort::by_key(&mut found, |item| [item.offset()]);
        found
    }

    fn stored_before(&self, offset: u64) -> usize {
        self.distinct().partition_point(|item| item.offset() < offset)
    }

    /// How many items there are, repeats included.
    pub fn count(&self) -> u64 {
        let mut tallies = Vec::with_capacity(self.folds().len());
        let mut folded_so_far = 0;
        for (index, fold) in self.folds().iter().enumerate() {
            let before_source = self.count_before(fold.bytes.start - fold.distance, &tallies);
            let before_fold = folded_so_far + self.stored_before(fold.bytes.start) as u64;
            tallies.push(Tally { before_source, before_fold, folded_so_far: None });
            folded_so_far += self.count_before(fold.bytes.end, &tallies) - before_fold;
            tallies[index].folded_so_far = Some(folded_so_far);
        }
        folded_so_far + self.distinct().len() as u64
    }

    /// How many items start before `offset`, given the tallies of the folds that start before it.
    fn count_before(&self, mut offset: u64, tallies: &[Tally]) -> u64 {
        let mut in_whole_periods = 0;
        loop {
            let begun = self.folds()[..tallies.len()].partition_point(|fold| fold.bytes.start < offset);
            if begun == 0 {
                return in_whole_periods + self.stored_before(offset) as u64;
            }
            let fold = &self.folds()[begun - 1];
            let tally = &tallies[begun - 1];
            if let Some(folded) = tally.folded_so_far
                && offset >= fold.bytes.end
            {
                return in_whole_periods + folded + self.stored_before(offset) as u64;
            }
            // The offset is inside this fold: step back to its source, a whole number of periods.
            let periods = (offset - fold.bytes.start) / fold.distance + 1;
            in_whole_periods += periods * (tally.before_fold - tally.before_source);
            offset = fold.source(offset);
        }
    }
}
