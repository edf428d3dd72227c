//! The verdict of a comparison, above its diagram.

use argscope_core::Choice;
use argscope_core::compare::{Difference, Verdict};
use leptos::prelude::*;

use super::widgets::{self, callout, paragraph};
use crate::engine::{Compared, Drawing};
use crate::state::State;

pub fn verdict(state: State, drawing: &Drawing) -> AnyView {
    let Some(Compared { pair, others }) = &drawing.comparison else { return ().into_any() };
    let explain = |(index, difference): (usize, &Difference)| {
        let title = format!(
            "{} at byte {}: {}",
            if index == 0 { "First difference" } else { "Also" },
            difference.byte,
            difference.cause.name()
        );
        callout("error", title, vec![paragraph("", &difference.message), paragraph("faint", &difference.fix)])
    };
    let plain = |tone, title: &str, text| vec![callout(tone, title.to_owned(), vec![paragraph("", text)])];
    let mut callouts = match pair {
        None => plain(
            "note",
            "Nothing to compare with yet",
            "Give side B a text or a file, or choose its function.",
        ),
        Some(pair) if pair.verdict == Verdict::Match => {
            plain("good", "The two sides agree", "Every argument has the same place and size.")
        }
        Some(pair) if pair.differences.is_empty() => {
            plain("warning", "Cannot tell", "A size or an offset is not known. What is known agrees.")
        }
        Some(pair) => pair.differences.iter().enumerate().map(explain).collect(),
    };
    let jump = |(name, verdict): &(String, Verdict)| {
        let (label, name) = (format!("{name}: {}", verdict.name()), name.clone());
        widgets::button("button small", label, move || state.choose(0, name.clone()))
    };
    callouts.extend(
        (!others.is_empty())
            .then(|| callout("warning", "Other functions".to_owned(), others.iter().map(jump).collect())),
    );
    view! { <div class="stack">{callouts}</div> }.into_any()
}
