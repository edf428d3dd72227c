//! A set of bytes, as the runs that make it up.

use std::ops::Range;

use super::sort;

/// The runs are in order, and none is empty or touches another.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub(crate) struct ByteSet(Vec<Range<u64>>);

impl ByteSet {
    pub fn runs(&self) -> &[Range<u64>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|run| run.end - run.start).sum()
    }

    /// The first run that ends after `offset`.
    fn run_from(&self, offset: u64) -> Option<&Range<u64>> {
        self.0.get(self.0.partition_point(|run| run.end <= offset))
    }

    pub fn overlaps(&self, bytes: &Range<u64>) -> bool {
        !bytes.is_empty() && self.run_from(bytes.start).is_some_and(|run| run.start < bytes.end)
    }

    pub fn covers(&self, bytes: &Range<u64>) -> bool {
        self.run_from(bytes.start).is_some_and(|run| run.start <= bytes.start && bytes.end <= run.end)
    }

    /// Its bytes within `window`, counted from the window's start.
    pub fn within(&self, window: &Range<u64>) -> Self {
        let first = self.0.partition_point(|run| run.end <= window.start);
        let runs = self.0[first..].iter().take_while(|run| run.start < window.end);
        runs.map(|run| run.start.saturating_sub(window.start)..run.end.min(window.end) - window.start)
            .collect()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let mut shared = Vec::new();
        for run in &self.0 {
            shared.extend(
                other.within(run).0.into_iter().map(|part| run.start + part.start..run.start + part.end),
            );
        }
        Self(shared)
    }

    /// The bytes of `window` that it lacks.
    pub fn gaps(&self, window: &Range<u64>) -> Self {
        let mut gaps = Vec::new();
        let mut start = window.start;
        for run in self.within(window).runs() {
            gaps.push(start..window.start + run.start);
            start = window.start + run.end;
        }
        gaps.push(start..window.end);
        gaps.into_iter().collect()
    }
}

impl FromIterator<Range<u64>> for ByteSet {
    fn from_iter<T: IntoIterator<Item = Range<u64>>>(ranges: T) -> Self {
        let mut ranges: Vec<Range<u64>> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        sort::by_key(&mut ranges, |range| [range.start]);
        let mut runs: Vec<Range<u64>> = Vec::new();
        for range in ranges {
            match runs.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => runs.push(range),
            }
        }
        Self(runs)
    }
}

#[cfg(test)]
mod tests {
    use super::ByteSet;

    #[test]
    fn runs_that_touch_are_one() {
        let set: ByteSet = [12..16, 0..4, 4..8, 9..9].into_iter().collect();
        assert_eq!(set.runs(), [0..8, 12..16]);
        assert!(set.covers(&(2..8)) && !set.covers(&(2..13)));
        assert!(set.overlaps(&(8..13)) && !set.overlaps(&(8..12)));
        assert_eq!(set.within(&(6..14)).runs(), [0..2, 6..8]);
        assert_eq!(set.intersection(&[1..2, 7..13].into_iter().collect()).runs(), [1..2, 7..8, 12..13]);
        assert_eq!(set.gaps(&(6..20)).runs(), [8..12, 16..20]);
    }
}
