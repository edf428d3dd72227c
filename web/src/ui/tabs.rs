//! One side's files, as tabs that can be added and removed.

use std::rc::Rc;

use argscope_core::File;
use argscope_core::permalink::Document;
use argscope_web_engine::{FileRef, SideId};
use leptos::prelude::*;

use super::dropping::{self, Pick};
use super::widgets::{self, Field};
use crate::document;
use crate::files::Destination;
use crate::state::State;

/// The file in the side's editor.
pub fn open_file(state: State, side: SideId) -> Memo<FileRef> {
    state.watch(move |document| FileRef { side, index: document::open_index(document::side(document, side)) })
}

pub fn strip(state: State, side: SideId) -> AnyView {
    let names = state.watch(move |document| document::file_names(document::side(document, side)));
    let open = open_file(state, side);
    let tabs = widgets::live(move || {
        let names = names.read();
        (0..names.len()).map(|index| tab(state, FileRef { side, index }, &names, open)).collect()
    });
    let label = match side {
        SideId::A => "Files",
        SideId::B => "Files of side B",
    };
    view! {
        <div class="files" role="group" aria-label=label>
            <div class="tabs">{tabs}</div>
            {adder(state, side)}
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

fn adder(state: State, side: SideId) -> AnyView {
    let create = move |values: &[String]| {
        let name = &values[0];
        if name.is_empty() {
            return Err("Give the name that the `#include` uses, or one such as `kernels.cu`.".to_owned());
        }
        if state.peek(|document| document::file_names(document::side(document, side)).contains(name)) {
            return Err(format!("There is a `{name}` already."));
        }
        state.edit_files(|document| {
            let side = document::side_mut(document, side);
            document::add_file(side, File::new(name, ""));
            side.open_file = Some(name.clone());
        });
        Ok(())
    };
    let field = Field { name: "Name of a new file".to_owned(), placeholder: "params.h".to_owned() };
    let content = vec![
        widgets::group("setting whole", vec![widgets::form(vec![field], "New file", Rc::new(create))]),
        dropping::picker(state, "choice", "Add files…", Pick::Files, Destination::AddTo(side)),
    ];
    widgets::menu("menu adder", "+ File".into_any(), content, None)
}
