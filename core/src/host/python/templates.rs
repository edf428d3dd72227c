//! Kernels in templates that no code in sight fills in, as in a module that is imported by a computed name.
//!
//! Such a template is read with a hole for each field, so that its kernels can be found by name.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Python;
use super::natives::TemplateSyntax;
use super::sequences::Arguments;
use crate::host::engine::Value;
use crate::model::launch::{EmbeddedSource, HOLE, Location};
use crate::read::survey::has_keyword;

#[derive(Default)]
pub(super) struct Templates {
    /// The texts of those that the project's code fills in.
    filled: FxHashSet<Location>,
}

impl Templates {
    pub fn note_filled(&mut self, text: &Value) {
        for one in text.possibilities() {
            if let Value::Text(text) = one {
                self.filled.extend(text.location().cloned());
            }
        }
    }

    /// What was made of a template says more than the template.
    pub fn drop_filled(&self, sources: &mut Vec<Arc<EmbeddedSource>>) {
        sources.retain(|source| !(self.filled.contains(&source.location) && source.text.contains(HOLE)));
    }
}

impl Python<'_> {
    pub(super) fn quote_template(&mut self, template: &Value, syntax: TemplateSyntax) {
        let Value::Text(text) = self.part(template, 0) else { return };
        if text.exact().is_some_and(|text| has_keyword(&text))
            && let Value::Text(with_holes) = self.render(template, syntax, &Arguments::default())
        {
            self.machine.quote_source(with_holes);
        }
    }
}
