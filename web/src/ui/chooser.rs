//! The searchable list of one side's functions.

use std::rc::Rc;

use argscope_core::Choice;
use leptos::prelude::*;

use super::widgets;
use crate::engine::Entry;
use crate::state::State;

/// A shorter list is quicker to read than to search.
const SEARCHABLE: usize = 8;

/// Nothing where there is only one.
pub fn chooser(state: State, side: usize) -> AnyView {
    let list = state.side(side, |view| view.functions.clone());
    let total = state.side(side, |view| view.functions.total);
    let selected = move || list.get().and_then(|list| list.selected);
    let entry = move |entry: Entry| {
        let (is_current, Entry { name, label, kind }) = (selected().as_ref() == Some(&entry), entry);
        widgets::choice(
            label,
            kind.label().to_owned(),
            is_current,
            Rc::new(move || state.choose(side, name.clone())),
        )
    };
    let entries = move || {
        list.get().map(|list| {
            let rest = list.matching - list.entries.len();
            let footer = match rest {
                _ if list.matching == 0 => Some("No name matches.".to_owned()),
                0 => None,
                _ => Some(format!("{rest} more: type to narrow the list.")),
            };
            (
                list.entries.into_iter().map(entry).collect_view(),
                footer.map(|text| widgets::paragraph("choice faint", &text)),
            )
        })
    };
    let search = move || {
        let total = total.get().filter(|&total| total > SEARCHABLE)?;
        let input = move |event| state.look(|viewport| viewport.searches[side] = event_target_value(&event));
        Some(view! {
            <input
                type="search"
                aria-label="Search the functions"
                placeholder=format!("Search {total} functions")
                prop:value=move || state.viewport.with(|viewport| viewport.searches[side].clone())
                on:input=input
            />
        })
    };
    let label = move || selected().map_or("Choose a function".to_owned(), |entry| entry.label);
    let has_choice = Memo::new(move |_| total.get() > Some(1));
    (move || {
        has_choice
            .get()
            .then(|| widgets::menu("menu chooser", label.into_any(), (search, entries).into_any()))
    })
    .into_any()
}
