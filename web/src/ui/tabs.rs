//! One side's files, which can be added, renamed and removed. A few are tabs, and many are a tree.

use std::rc::Rc;

use argscope_core::permalink::Document;
use argscope_web_engine::{FileRef, SideId};
use leptos::prelude::*;

use super::dropping::{self, Pick};
use super::tree;
use super::widgets::{self, Field};
use crate::document;
use crate::files::Destination;
use crate::state::State;

const MAX_TABS: usize = 4;

/// The file in the side's editor.
pub fn open_file(state: State, side: SideId) -> Memo<FileRef> {
    state.watch(move |document| FileRef { side, index: document::open_index(document::side(document, side)) })
}

pub fn strip(state: State, side: SideId) -> AnyView {
    let names = state.watch(move |document| document::file_names(document::side(document, side)));
    let open = open_file(state, side);
    let is_tree = Memo::new(move |_| names.read().len() > MAX_TABS);
    let files = widgets::live(move || {
        if is_tree.get() {
            return vec![tree::tree(state, side, names, open)];
        }
        let names = names.read();
        let tabs = (0..names.len()).map(|index| tab(state, FileRef { side, index }, &names, open));
        vec![widgets::group("tabs", tabs.collect())]
    });
    let label = match side {
        SideId::A => "Files",
        SideId::B => "Files of side B",
    };
    view! {
        <div class="files" role="group" aria-label=label>
            {files}
            {file_menu(state, open, names)}
        </div>
    }
    .into_any()
}

fn tab(state: State, file: FileRef, names: &[String], open: Memo<FileRef>) -> AnyView {
    let name = &names[file.index];
    let base_name = document::base_name(name);
    let has_namesake = names.iter().filter(|other| document::base_name(other) == base_name).count() > 1;
    let label = document::display_name(if has_namesake { name } else { base_name }).to_owned();

    let mut parts = vec![widgets::toggle(
        "",
        label.clone().into_any(),
        move || open.get() == file,
        move || state.choose_file(file),
    )];
    if names.len() > 1 {
        parts.push(widgets::remover(format!("Remove {label}"), move || remove(state, file, &label)));
    }
    widgets::group("file", parts)
}

fn remove(state: State, file: FileRef, label: &str) {
    let is_blank =
        state.peek(|document| document::text(document, file).is_none_or(|text| text.trim().is_empty()));
    let change =
        |document: &mut Document| document::remove_file(document::side_mut(document, file.side), file.index);
    if is_blank {
        state.edit_files(change);
    } else {
        state.discard_files(format!("`{label}` was removed."), change);
    }
}

fn file_menu(state: State, open: Memo<FileRef>, names: Memo<Vec<String>>) -> AnyView {
    let side = open.get_untracked().side;
    let check = move |name: &String| {
        if name.is_empty() {
            return Err("Give the name that the `#include` uses, or one such as `kernels.cu`.".to_owned());
        }
        if names.read_untracked().contains(name) {
            Err(format!("There is a `{name}` already."))
        } else {
            Ok(())
        }
    };
    let create = move |values: &[String]| check(&values[0]).map(|()| state.open_tab(side, &values[0]));
    let rename = move |values: &[String]| {
        check(&values[0])?;
        let index = open.get_untracked().index;
        state.edit_files(|document| {
            document::rename_file(document::side_mut(document, side), index, &values[0])
        });
        Ok(())
    };
    let form = |name: &str, placeholder: &str, verb, submit| {
        let field = Field { name: name.to_owned(), placeholder: placeholder.to_owned() };
        widgets::group("setting whole", vec![widgets::form(vec![field], verb, submit)])
    };
    let for_open_file = widgets::live(move || {
        let (file, names) = (open.get(), names.read());
        let name = document::display_name(names.get(file.index).map_or("", String::as_str)).to_owned();
        let mut parts = vec![form("New name of the open file", &name, "Rename", Rc::new(rename))];
        if names.len() > MAX_TABS {
            let label = format!("Remove {name}");
            parts.push(widgets::choice(&label, "", false, move || remove(state, file, &name)));
        }
        parts
    });
    let content = vec![
        form("Name of a new file", "params.h", "New file", Rc::new(create)),
        dropping::picker(state, "choice", "Add files…", Pick::Files, Destination::AddTo(side)),
        widgets::heading("The open file"),
        for_open_file,
    ];
    widgets::menu("menu adder", "File".into_any(), content, None)
}
