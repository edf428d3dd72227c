//! Finds the files that the launch on show needs, for a link that gives away no others.
//!
//! Names only suggest the files. A choice stands if checking it alone says the same of the launch.

use argscope_core::File;
use argscope_core::check::Launch;

use crate::messages::Extract;
use crate::scene::{Scene, Shown};
use crate::side::Side;

/// Whether to add a file, given which are chosen so far.
type Test<'a> = &'a dyn Fn(&[bool], &File) -> bool;

#[inline(never)]
pub fn launch_on_show(scene: &Scene<'_>) -> Option<Extract> {
    let Shown::Launch { launch, .. } = scene.shown else { return None };
    let side = &scene.sides[0];
    let files = &side.files;
    let kernel_name = launch.shown_kernel().map(|(_, kernel)| kernel.name.as_str());
    let mut chosen: Vec<bool> =
        files.iter().map(|file| file.name == launch.place.file || side.holds_settings(file)).collect();

    let is_named_by_chosen =
        |chosen: &[bool], file: &File| kept(files, chosen).any(|other| mentions(other, file));
    let has_kernel = |_: &[bool], file: &File| {
        launch.kernel.as_deref().or(kernel_name).is_some_and(|name| has_word(&file.text, name))
    };
    let names_chosen = |chosen: &[bool], file: &File| kept(files, chosen).any(|other| mentions(file, other));
    let widenings: [Test<'_>; 4] = [&|_, _| false, &has_kernel, &names_chosen, &names_chosen];
    for widening in widenings {
        widen(&mut chosen, files, widening);
        while widen(&mut chosen, files, &is_named_by_chosen) {}
        if let Some(index) = position_among(side, kept(files, &chosen).cloned().collect(), launch) {
            return Some(Extract {
                files: (0..files.len()).filter(|&file| chosen[file]).collect(),
                launch: index,
            });
        }
    }
    None
}

fn kept<'a>(files: &'a [File], chosen: &'a [bool]) -> impl Iterator<Item = &'a File> {
    files.iter().zip(chosen).filter(|(_, is_chosen)| **is_chosen).map(|(file, _)| file)
}

/// Whether any file was added.
fn widen(chosen: &mut [bool], files: &[File], is_wanted: Test<'_>) -> bool {
    let added: Vec<usize> =
        (0..files.len()).filter(|&file| !chosen[file] && is_wanted(chosen, &files[file])).collect();
    added.iter().for_each(|&file| chosen[file] = true);
    !added.is_empty()
}

/// Python and Rust name a file without its extension, on a line that imports it.
fn mentions(file: &File, other: &File) -> bool {
    let name = other.name.rsplit('/').next().unwrap_or_default();
    let Some(stem) = name.strip_suffix(".py").or_else(|| name.strip_suffix(".rs")) else {
        return has_word(&file.text, name);
    };
    let imports = |line: &str| ["import", "mod", "use"].iter().any(|keyword| has_word(line, keyword));
    file.text.lines().any(|line| has_word(line, stem) && imports(line))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let is_whole = |(start, _): (usize, &str)| {
        !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word)
    };
    !word.is_empty() && text.match_indices(word).any(is_whole)
}

/// Where the launch is among those of these files, if all that is said of it and of its kernel is the same.
fn position_among(side: &Side, files: Vec<File>, launch: &Launch) -> Option<usize> {
    let all_of = |launch: &Launch| {
        serde_json::to_string(&(launch, launch.shown_kernel().map(|(_, kernel)| kernel))).ok()
    };
    let wanted = all_of(launch);
    side.launches_of(&files)?
        .launches
        .iter()
        .position(|other| other.place == launch.place && all_of(other) == wanted)
}
