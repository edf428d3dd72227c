//! The searchable list of one side's functions.

use std::rc::Rc;

use argscope_core::Choice;
use argscope_web_engine::{FunctionEntry, FunctionList, SideId};
use leptos::prelude::*;

use super::widgets;
use crate::document;
use crate::state::State;

/// A shorter list is quicker to read than to search.
const SEARCHABLE: usize = 8;

/// Nothing where the only function is the one on show.
pub fn chooser(state: State, side: SideId) -> AnyView {
    let list = state.side_view(side, |view| view.functions.clone());
    let has_choice =
        state.side_view(side, |view| view.functions.total > usize::from(view.functions.selected.is_some()));
    let label = move || {
        let list = list.get().unwrap_or_default();
        list.selected.map_or_else(|| format!("Functions ({})", list.total), |function| function.label)
    };
    widgets::live(move || {
        if has_choice.get() != Some(true) {
            return Vec::new();
        }
        let entries = widgets::live(move || entries(state, side, list.get().unwrap_or_default()));
        vec![widgets::menu(
            "menu chooser",
            label.into_any(),
            vec![search_box(state, side, list), entries],
            None,
        )]
    })
}

/// It stays while it has text, however short the list has become.
fn search_box(state: State, side: SideId, list: Memo<Option<FunctionList>>) -> AnyView {
    let search = Memo::new(move |_| state.searches.read()[side as usize].clone());
    let total = Memo::new(move |_| list.read().as_ref().map_or(0, |list| list.total));
    let is_shown = Memo::new(move |_| total.get() > SEARCHABLE || !search.read().is_empty());
    widgets::live(move || {
        if !is_shown.get() {
            return Vec::new();
        }
        let placeholder = Signal::derive(move || format!("Search {} functions", total.get()));
        vec![widgets::search(
            "Search the functions",
            placeholder,
            search.into(),
            Rc::new(move |text| state.search(side, text)),
        )]
    })
}

fn entries(state: State, side: SideId, list: FunctionList) -> Vec<AnyView> {
    let unlisted = list.matching - list.entries.len();
    let mut views = Vec::new();
    for function in list.entries {
        let is_current = list.selected.as_ref() == Some(&function);
        let label = function.label.clone();
        views.push(widgets::choice(&label, &tag(&function), is_current, move || {
            state.choose_function(side, Some(&function))
        }));
    }
    if list.matching == 0 {
        views.push(widgets::paragraph("aside", "No name matches."));
    } else if unlisted > 0 {
        views.push(widgets::paragraph("aside", &format!("{unlisted} more: type to narrow the list.")));
    }
    views
}

fn tag(function: &FunctionEntry) -> String {
    let kind = function.kind.label();
    match &function.file {
        Some(file) => format!("{kind} in {}", document::display_name(document::base_name(file))),
        None => kind.to_owned(),
    }
}
