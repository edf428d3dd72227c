//! Puts dropped or chosen files where the user meant them.

use argscope_core::File;
use argscope_core::check::is_header;
use argscope_core::folder::CONFIG_FILE;
use argscope_core::permalink::Document;
use argscope_web_engine::{Answer, Question, SideId};
use leptos::prelude::*;

use crate::client::FailureKind;
use crate::host::Entry;
use crate::reading::{Reader, Reading, Stop};
use crate::state::State;
use crate::{document, examples};

/// More files than this are a project, and not two descriptions of one kernel.
const MAX_ARRANGED: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// Unless they are headers that the open document misses, or new copies of its files: those go into it.
    NewDocument,
    AddTo(SideId),
    /// In place of what side B has.
    SideB,
}

pub async fn open(state: State, entries: Vec<Entry>, destination: Destination) {
    let reader = Reader { state, intent: state.begin_reading() };
    let outcome = read_and_place(reader, entries, destination).await;
    state.end_reading(reader.intent);
    match outcome {
        Ok(refusals) => match &refusals[..] {
            [] => {}
            [only] => state.notify(only),
            [first, rest @ ..] => state.notify(format!("{first} Nor could {} more.", rest.len())),
        },
        Err(Stop::Overtaken) => {}
        Err(Stop::Failed(problem)) => state.notify(problem),
    }
}

/// Gives the refusals.
async fn read_and_place(
    reader: Reader,
    entries: Vec<Entry>,
    destination: Destination,
) -> Result<Vec<String>, Stop> {
    let state = reader.state;
    let has_folder = entries.iter().any(Entry::is_folder);
    let Reading { files, refusals } = reader.read_all(entries).await?;
    reader.go_on()?;
    if files.is_empty() {
        let is_explained = !refusals.is_empty();
        return if is_explained {
            Ok(refusals)
        } else {
            Err(Stop::Failed("There is no source or compiled kernel there.".to_owned()))
        };
    }
    let files = with_likely_first(files);
    let home = || {
        side_that_misses(state, &files)
            .or_else(|| if has_folder { None } else { side_with_copies(state, &files) })
    };
    match destination {
        Destination::AddTo(side) => add(state, side_with_copies(state, &files).unwrap_or(side), files),
        Destination::SideB => state.compare_with(document::side_of_files(files)),
        Destination::NewDocument => match home() {
            Some(side) => add(state, side, files),
            None => {
                let document = arrange(state, files).await?;
                reader.go_on()?;
                state.open_files(document);
            }
        },
    }
    Ok(refusals)
}

/// The first file is the one in the editor, and is read by itself. So a crate's root goes first, then headers, and settings last.
fn with_likely_first(files: Vec<File>) -> Vec<File> {
    let mut groups: [Vec<File>; 4] = Default::default();
    for file in files {
        let group = match document::base_name(&file.name) {
            "lib.rs" | "main.rs" => 0,
            name if name == CONFIG_FILE || name.ends_with(".json") => 3,
            name if is_header(name) => 2,
            _ => 1,
        };
        groups[group].push(file);
    }
    groups.into_iter().flatten().collect()
}

/// The first side that has an earlier copy of each of these files. An example's files are not the user's.
fn side_with_copies(state: State, files: &[File]) -> Option<SideId> {
    state.peek(|document| {
        let has_all = |&id: &SideId| {
            files
                .iter()
                .all(|file| document::earlier_copy(document::side(document, id), &file.name).is_some())
        };
        let id = [SideId::A, document::holder(document, SideId::B)].into_iter().find(has_all)?;
        examples::behind(document).is_none().then_some(id)
    })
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

fn add(state: State, side: SideId, mut files: Vec<File>) {
    let side = state.peek(|document| document::holder(document, side));
    let mut replaced = None;
    state.peek(|document| {
        let side = document::side(document, side);
        let names = document::file_names(side);
        for file in &mut files {
            if let Some(index) = document::earlier_copy(side, &file.name) {
                file.name.clone_from(&names[index]);
                replaced.get_or_insert_with(|| file.name.clone());
            }
        }
    });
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
async fn arrange(state: State, files: Vec<File>) -> Result<Document, Stop> {
    let mut sides = Vec::new();
    if (2..=MAX_ARRANGED).contains(&files.len()) {
        match state.ask(&Question::Arrange(files.clone())).await {
            Ok(Answer::Arranged(arranged)) => sides = arranged,
            Err(failure) if failure.kind == FailureKind::Cancelled => return Err(Stop::Overtaken),
            // They open as they are, and the view then says what is wrong.
            _ => {}
        }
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
    Ok(document)
}
