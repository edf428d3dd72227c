//! Lines up two lists of different lengths, so that the value which one lacks gets the blame.
//!
//! It picks the gaps that leave the most pairs agreeing in name and in type. Of equally good choices it takes
//! the latest, and lists the others.

use super::{Finding, FindingKind, Item};
use crate::base::limits;

/// A name counts for more than a type, of which a list has few.
const NAME_SCORE: u32 = 3;
const TYPE_SCORE: u32 = 2;

pub(crate) struct Lineup {
    /// Positions on the left and on the right.
    pub pairs: Vec<[usize; 2]>,
    /// The side that has more.
    pub longer: usize,
    pub gaps: Vec<Gap>,
}

/// A value of the longer side that the other lacks.
pub(crate) struct Gap {
    pub index: usize,
    /// The positions that would do as well, this one included.
    pub candidates: Vec<usize>,
    /// No pair follows it.
    pub is_trailing: bool,
}

impl Lineup {
    /// One finding for each gap.
    pub fn findings(&self, sides: [&[Item]; 2]) -> Vec<Finding> {
        let items = sides[self.longer];
        let finding = |gap: &Gap| {
            let kind = if gap.is_trailing { FindingKind::Trailing } else { FindingKind::Missing };
            let mut finding = Finding::one_sided(kind, self.longer, &items[gap.index]);
            let are_named = gap.candidates.iter().all(|&index| !items[index].path.is_empty());
            if gap.candidates.len() > 1 && are_named {
                finding.alternatives =
                    gap.candidates.iter().map(|&index| items[index].path.clone()).collect();
            }
            finding
        };
        self.gaps.iter().map(finding).collect()
    }
}

/// Whether two names are one, in whatever case and with whatever underscores. Positions are no names.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|character| *character != '_').map(|character| character.to_ascii_lowercase())
    }
    letters(left).next().is_some_and(|first| !first.is_ascii_digit()) && letters(left).eq(letters(right))
}

/// `agree` is given a position on each side.
pub(crate) fn line_up(names: [&[&str]; 2], agree: &mut dyn FnMut([usize; 2]) -> bool) -> Lineup {
    let longer = usize::from(names[1].len() > names[0].len());
    let pair_count = names[1 - longer].len();
    let gap_count = names[longer].len() - pair_count;
    // The pair at `position` of the shorter side, after so many gaps.
    let pair = |position: usize, gaps: usize| {
        if longer == 0 { [position + gaps, position] } else { [position, position + gaps] }
    };
    let mut lineup = Lineup { pairs: Vec::new(), longer, gaps: Vec::new() };
    if gap_count == 0 || (pair_count + 1).saturating_mul(gap_count + 1) > limits::LINEUP_PAIRS {
        lineup.pairs = (0..pair_count).map(|position| pair(position, 0)).collect();
        let trailing = |index| Gap { index, candidates: vec![index], is_trailing: true };
        lineup.gaps = (pair_count..pair_count + gap_count).map(trailing).collect();
        return lineup;
    }

    let mut score = |[left, right]: [usize; 2]| {
        NAME_SCORE * u32::from(same_name(names[0][left], names[1][right]))
            + TYPE_SCORE * u32::from(agree([left, right]))
    };
    let scores: Vec<Vec<u32>> = (0..pair_count)
        .map(|position| (0..=gap_count).map(|gaps| score(pair(position, gaps))).collect())
        .collect();
    let table = Table::of(&scores, gap_count);

    let mut position = 0;
    while position < pair_count || lineup.gaps.len() < gap_count {
        let gaps = lineup.gaps.len();
        let is_pair_best = position < pair_count
            && table.after[position][gaps] == scores[position][gaps] + table.after[position + 1][gaps];
        if is_pair_best {
            lineup.pairs.push(pair(position, gaps));
            position += 1;
        } else {
            let is_best = |&other: &usize| {
                table.before[other][gaps] + table.after[other][gaps + 1] == table.after[0][0]
            };
            let candidates = (0..=pair_count).filter(is_best).map(|other| other + gaps).collect();
            lineup.gaps.push(Gap { index: position + gaps, candidates, is_trailing: position == pair_count });
        }
    }
    lineup
}

/// The best scores before and after each point, by the pairs and then the gaps that lead to it.
struct Table {
    before: Vec<Vec<u32>>,
    after: Vec<Vec<u32>>,
}

impl Table {
    fn of(scores: &[Vec<u32>], gap_count: usize) -> Self {
        let mut before = vec![vec![0; gap_count + 1]; scores.len() + 1];
        let mut after = before.clone();
        for (position, row) in scores.iter().enumerate() {
            let mut best = 0;
            for (gaps, score) in row.iter().enumerate() {
                best = best.max(before[position][gaps] + score);
                before[position + 1][gaps] = best;
            }
        }
        for (position, row) in scores.iter().enumerate().rev() {
            let mut best = 0;
            for (gaps, score) in row.iter().enumerate().rev() {
                best = best.max(after[position + 1][gaps] + score);
                after[position][gaps] = best;
            }
        }
        Self { before, after }
    }
}
