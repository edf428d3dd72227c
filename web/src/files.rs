//! Reads dropped or chosen files, and puts them where the user meant them. They never leave the browser.

use argscope_core::check::is_header;
use argscope_core::permalink::Document;
use argscope_core::{File, INPUT_BYTES, is_binary};
use argscope_web_engine::{Answer, Question, SideId};
use gloo::file::futures::{read_as_bytes, read_as_text};
use js_sys::{Array, Promise};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use crate::client::Failure;
use crate::document;
use crate::state::State;

/// Enough to tell a binary by.
const MAGIC_BYTES: u64 = 64;
const MOST_FILES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// Unless they are headers that the open document misses: those are added to it.
    NewDocument,
    AddTo(SideId),
    /// In place of what side B has.
    SideB,
}

/// `listing` is the host's promise of the files.
pub async fn open(state: State, listing: Promise, destination: Destination) {
    let handles = match JsFuture::from(listing).await {
        Ok(handles) => Array::from(&handles),
        Err(_) => return state.notify("The browser would not list those files."),
    };
    if handles.length() as usize > MOST_FILES {
        return state.notify(format!(
            "That is over the page's limit of {MOST_FILES} files. Open a part, or run `argscope check` on the folder."
        ));
    }

    let mut files = Vec::new();
    let mut refusals = Vec::new();
    for handle in handles {
        let handle = gloo::file::File::from(handle.unchecked_into::<web_sys::File>());
        match read(state, &handle).await {
            Ok(text) => files.push(File::new(handle.name(), text)),
            Err(problem) => refusals.push(format!("`{}` could not be read: {problem}", handle.name())),
        }
    }
    // The first file is the one in the editor.
    let (headers, mut files): (Vec<File>, Vec<File>) =
        files.into_iter().partition(|file| is_header(&file.name));
    files.extend(headers);

    let is_empty = files.is_empty();
    if !is_empty {
        place(state, files, destination).await;
    }
    match &refusals[..] {
        [] if is_empty => state.notify("There is no source or compiled kernel there."),
        [] => {}
        [only] => state.notify(only),
        [first, rest @ ..] => state.notify(format!("{first} Nor could {} more.", rest.len())),
    }
}

/// The error ends a sentence.
async fn read(state: State, file: &gloo::file::File) -> Result<String, String> {
    if file.size() > INPUT_BYTES as u64 {
        return Err(format!("it is over the limit of {} MiB.", INPUT_BYTES >> 20));
    }
    let unreadable = |error: gloo::file::FileReadError| format!("{error}.");
    let head = read_as_bytes(&file.slice(0, MAGIC_BYTES.min(file.size()))).await.map_err(unreadable)?;
    if !is_binary(&head) {
        return read_as_text(file).await.map_err(unreadable);
    }
    let bytes = read_as_bytes(file).await.map_err(unreadable)?;
    match state.ask(&Question::ReadBinary(bytes)).await {
        Ok(Answer::Text(layout)) => layout.map_err(|problem| format!("{problem}.")),
        Ok(_) => Err(Failure::wrong_answer().to_string()),
        Err(failure) => Err(failure.to_string()),
    }
}

async fn place(state: State, files: Vec<File>, destination: Destination) {
    match destination {
        Destination::AddTo(side) => add(state, side, files),
        Destination::SideB => state.compare_with(document::side_of_files(files)),
        Destination::NewDocument => match side_that_misses(state, &files) {
            Some(side) => add(state, side, files),
            None => state.open_files(arrange(state, files).await),
        },
    }
}

/// The side that asked for one of these files, unless another of them is a source in its own right.
fn side_that_misses(state: State, files: &[File]) -> Option<SideId> {
    let sides = state.sides.read_untracked();
    [SideId::A, SideId::B].into_iter().zip(sides.iter()).find_map(|(side, view)| {
        let is_missed = |file: &File| {
            let base_name = document::base_name(&file.name);
            view.missing_headers.iter().any(|header| document::base_name(header) == base_name)
        };
        let are_all_includes = files.iter().all(|file| is_missed(file) || is_header(&file.name));
        (are_all_includes && files.iter().any(is_missed)).then_some(side)
    })
}

fn add(state: State, side: SideId, files: Vec<File>) {
    let side = state.peek(|document| document::holder(document, side));
    let names = state.peek(|document| document::file_names(document::side(document, side)));
    let replaced = files.iter().find(|file| names.contains(&file.name)).map(|file| file.name.clone());
    let add_all = |document: &mut Document| {
        for file in files {
            document::add_file(document::side_mut(document, side), file);
        }
    };
    match replaced {
        Some(name) => state.discard_files(format!("`{name}` was replaced."), add_all),
        None => state.edit_files(add_all),
    }
}

/// A source that comes with its binary, or with its launcher's prototype, is compared with that.
async fn arrange(state: State, files: Vec<File>) -> Document {
    let mut sides = Vec::new();
    if files.len() > 1
        && let Ok(Answer::Arranged(arranged)) = state.ask(&Question::Arrange(files.clone())).await
    {
        sides = arranged;
    }
    let mut side_a = Vec::new();
    let mut side_b = Vec::new();
    for (index, file) in files.into_iter().enumerate() {
        match sides.get(index) {
            Some(SideId::B) => side_b.push(file),
            _ => side_a.push(file),
        }
    }
    let mut document = Document::default();
    document.main = document::side_of_files(side_a);
    document.other = (!side_b.is_empty()).then(|| document::side_of_files(side_b));
    document
}
