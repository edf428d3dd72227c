//! Many files, as a tree that can be searched.

use std::rc::Rc;

use argscope_web_engine::{FileRef, SideId};
use leptos::prelude::*;

use super::widgets;
use crate::document;
use crate::state::State;

const MAX_LISTED: usize = 300;

/// Its label is the open file's path.
pub fn tree(state: State, side: SideId, names: Memo<Vec<String>>, open: Memo<FileRef>) -> AnyView {
    let search = RwSignal::new(String::new());
    let label = widgets::live(move || {
        let names = names.read();
        let path = document::display_name(names.get(open.get().index).map_or("", String::as_str));
        let name = document::base_name(path);
        vec![widgets::span("folder", &path[..path.len() - name.len()]), widgets::span("", name)]
    });
    let placeholder = Signal::derive(move || format!("Search {} files", names.read().len()));
    let search_box = widgets::search(
        "Search the files",
        placeholder,
        search.into(),
        Rc::new(move |text| search.set(text)),
    );
    let rows = widgets::live(move || rows(state, side, &names.read(), &search.read(), open.get().index));
    widgets::menu("menu tree", label, vec![search_box, rows], None)
}

fn rows(state: State, side: SideId, names: &[String], search: &str, open: usize) -> Vec<AnyView> {
    let search = search.to_ascii_lowercase();
    let folder_of =
        |index: usize| &names[index][..names[index].len() - document::base_name(&names[index]).len()];
    // By folder, and in each by name.
    let key = |index: usize| (folder_of(index), &names[index]);
    let mut matching: Vec<usize> = Vec::new();
    for index in (0..names.len()).filter(|&index| names[index].to_ascii_lowercase().contains(&search)) {
        matching.insert(matching.partition_point(|&other| key(other) < key(index)), index);
    }

    let mut rows = Vec::new();
    let mut entered: Vec<&str> = Vec::new();
    for &index in matching.iter().take(MAX_LISTED) {
        let folders: Vec<&str> = folder_of(index).split_terminator('/').collect();
        let shared = entered.iter().zip(&folders).take_while(|(old, new)| old == new).count();
        for (depth, folder) in folders.iter().enumerate().skip(shared) {
            rows.push(indented(depth, widgets::span("folder", format!("{folder}/"))));
        }
        let name = document::display_name(document::base_name(&names[index]));
        let choice =
            widgets::choice(name, "", index == open, move || state.choose_file(FileRef { side, index }));
        rows.push(indented(folders.len(), choice));
        entered = folders;
    }
    if matching.is_empty() {
        rows.push(widgets::paragraph("aside", "No name matches."));
    } else if matching.len() > MAX_LISTED {
        rows.push(widgets::paragraph(
            "aside",
            &format!("{} more: type to narrow the list.", matching.len() - MAX_LISTED),
        ));
    }
    rows
}

fn indented(depth: usize, content: AnyView) -> AnyView {
    view! { <div class="branch" style=format!("--depth:{depth}")>{content}</div> }.into_any()
}
