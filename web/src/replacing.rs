//! What a paste over a whole text takes away with that text, and how undo gives it back.

use argscope_core::permalink::Document;
use argscope_web_engine::{FileRef, SideId};

use crate::settings::Setting;
use crate::{document, examples};

/// Whether the file is all that the user has on side A, so that another text in it is another document.
pub fn is_whole_document(document: &Document, file: FileRef) -> bool {
    let example_files =
        examples::behind(document).map(|example| example.main.request.files).unwrap_or_default();
    file == FileRef::default() && document.main.request.files.iter().all(|file| example_files.contains(file))
}

/// What named the old text or its parameters says nothing about a new one, and nor does an example's set-up. One file
/// among several keeps its name, which the others may include it by.
pub fn forget_old_text(document: &mut Document, file: FileRef) {
    let side = file.side;
    if is_whole_document(document, file) {
        forget_example(document);
    }
    if !document::side(document, side).request.files.is_empty() {
        return;
    }
    for setting in [Setting::Instantiate, Setting::Unused, Setting::Out] {
        setting.clear(document, side);
    }
    document.launch = None;
    if let Some(other) = &mut document.other {
        other.function = None;
    }
    let side = document::side_mut(document, side);
    side.request.name.clear();
    side.function = None;
    side.function_file = None;
}

fn forget_example(document: &mut Document) {
    let Some(example) = examples::behind(document) else { return };
    for setting in Setting::ALL {
        for value in setting.values(&example.main.request.options) {
            setting.remove(document, SideId::A, &value);
        }
    }
    if document.buffer == example.buffer {
        document.buffer.clear();
    }
    document.main.request.files.clear();
}

/// Gives back what [`forget_old_text`] took from `before`. Whatever the user has changed since stays.
pub fn restore(document: &mut Document, before: &Document, file: FileRef) {
    let mut after = before.clone();
    forget_old_text(&mut after, file);
    if document.buffer == after.buffer {
        document.buffer.clone_from(&before.buffer);
    }
    document.launch = before.launch;
    let has_side_b = document.other.is_some() && before.other.is_some();
    for id in [SideId::A, SideId::B].into_iter().take(1 + usize::from(has_side_b)) {
        let (old, forgetful) = (document::side(before, id), document::side(&after, id));
        let side = document::side_mut(document, id);
        side.function.clone_from(&old.function);
        side.function_file.clone_from(&old.function_file);
        if side.request.name == forgetful.request.name {
            side.request.name.clone_from(&old.request.name);
        }
        for lost in old.request.files.iter().filter(|file| !forgetful.request.files.contains(file)) {
            if !document::file_names(side).contains(&lost.name) {
                side.request.files.push(lost.clone());
            }
        }
        let options = &mut side.request.options;
        for setting in Setting::ALL {
            let (now, kept) = (setting.values(options), setting.values(&forgetful.request.options));
            let mut values = setting.values(&old.request.options);
            if now != kept {
                values.retain(|value| setting.is_list() && !kept.contains(value) && !now.contains(value));
                values.extend(now);
            }
            setting.set_values(options, values);
        }
    }
}

/// Whether they have the same texts and options, whatever is on show.
pub fn has_same_content(first: &Document, second: &Document) -> bool {
    let requests = |document: &Document| {
        (document.main.request.clone(), document.other.as_ref().map(|other| other.request.clone()))
    };
    requests(first) == requests(second)
        && first.buffer == second.buffer
        && first.shares_text == second.shares_text
}
