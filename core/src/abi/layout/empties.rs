//! The empty subobjects of a type. No two of one class may share an address (Itanium C++ ABI, 2.4 II.3).
//!
//! An array may hold any number, but only those near the start of an object can meet another. So a set keeps
//! its first ones and knows where it was cut; a question that reaches past the cut has no answer.

use std::collections::BTreeSet;

use crate::base::limits;
use crate::base::units::Size;
use crate::model::source::TypeId;

#[derive(Clone, Default)]
pub(super) struct Empties {
    subobjects: BTreeSet<(Size, TypeId)>,
    /// From this offset on, some are left out.
    cut: Option<Size>,
}

impl Empties {
    pub fn is_empty(&self) -> bool {
        self.subobjects.is_empty()
    }

    pub fn insert(&mut self, offset: Size, class: TypeId) {
        self.subobjects.insert((offset, class));
        if self.subobjects.len() > limits::EMPTY_SUBOBJECTS
            && let Some((dropped, _)) = self.subobjects.pop_last()
        {
            self.cut_at(dropped);
        }
    }

    fn cut_at(&mut self, offset: Size) {
        self.cut = Some(self.cut.map_or(offset, |cut| cut.min(offset)));
    }

    /// Adds those of a part that is placed at `offset`.
    pub fn add(&mut self, part: &Self, offset: Size) {
        for &(within, class) in &part.subobjects {
            if self.cut.is_some_and(|cut| cut < offset + within) {
                break;
            }
            self.insert(offset + within, class);
        }
        if let Some(cut) = part.cut {
            self.cut_at(offset + cut);
        }
    }

    pub fn repeated(&self, stride: Size, count: u64) -> Self {
        let mut all = Self::default();
        if self.subobjects.is_empty() {
            return all;
        }
        for index in 0..count.min(limits::EMPTY_ELEMENTS) {
            all.add(self, stride * index);
        }
        if count > limits::EMPTY_ELEMENTS {
            all.cut_at(stride * limits::EMPTY_ELEMENTS);
        }
        all
    }

    /// Whether `part` can be placed at `offset`. `overlap` is how far the object so far reaches into it.
    /// `None` if that depends on subobjects that were left out.
    pub fn admits(&self, part: &Self, offset: Size, overlap: Size) -> Option<bool> {
        let mut within_overlap = part.subobjects.iter().take_while(|(within, _)| *within < overlap);
        if within_overlap.any(|&(within, class)| self.subobjects.contains(&(offset + within, class))) {
            return Some(false);
        }
        let has_any_there = part.subobjects.first().is_some_and(|(within, _)| *within < overlap);
        let is_cut_reached = (has_any_there && self.cut.is_some_and(|cut| cut < offset + overlap))
            || part.cut.is_some_and(|cut| cut < overlap);
        (!is_cut_reached).then_some(true)
    }
}
