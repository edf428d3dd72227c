//! Reads single files into texts and requests. A binary is read to its layout text.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use argscope_core::{
    BinaryError, File, INPUT_BYTES, Language, Request, Search, is_binary, plain_text, read_binary_with,
};

use crate::{Failure, tree};

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || {
        let message = format!("the input is over the limit of {} MiB", INPUT_BYTES >> 20);
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    let length = if is_standard_input(path) { 0 } else { fs::metadata(path)?.len() };
    if length > INPUT_BYTES as u64 {
        return Err(too_large());
    }
    let reader: Box<dyn Read> =
        if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
    let mut data = Vec::with_capacity(length as usize);
    reader.take(INPUT_BYTES as u64 + 1).read_to_end(&mut data)?;
    if data.len() > INPUT_BYTES { Err(too_large()) } else { Ok(data) }
}

/// UTF-8, or UTF-16 after its byte order mark.
fn decode(data: Vec<u8>) -> String {
    // Most files are right as they are, and a large one is not worth copying.
    let text = match String::from_utf8(data) {
        Ok(text) if !text.starts_with('\u{feff}') => text,
        Ok(text) => text['\u{feff}'.len_utf8()..].to_owned(),
        Err(error) => encoding_rs::UTF_8.decode(error.as_bytes()).0.into_owned(),
    };
    match plain_text(&text) {
        Cow::Borrowed(plain) if plain.len() == text.len() => text,
        plain => plain.into_owned(),
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let message = format!("{}: {error}", path.display());
    match error.kind() {
        io::ErrorKind::FileTooLarge => Failure::Input(message),
        _ => Failure::Usage(message),
    }
}

pub fn text(path: &Path) -> Result<String, Failure> {
    bytes(path).map(decode).map_err(|error| unreadable(path, &error))
}

/// A thin archive's members lie beside it.
fn layout(path: &Path, data: &[u8]) -> Result<String, BinaryError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let member = |name: &str| bytes(&Some(folder.join(name)).filter(|path| path.is_file())?).ok();
    read_binary_with(data, &member)
}

/// A file's text, or a binary's layout. The error is a phrase on what is wrong.
pub fn text_or_layout(path: &Path) -> Result<String, String> {
    let data = bytes(path).map_err(|error| error.to_string())?;
    if is_binary(&data) { Ok(layout(path, &data)?) } else { Ok(decode(data)) }
}

pub fn request(path: &Path) -> Result<Request, Failure> {
    let data = bytes(path).map_err(|error| unreadable(path, &error))?;
    let mut request = Request::default();
    if is_binary(&data) {
        request.text = layout(path, &data)
            .map_err(|message| Failure::Input(format!("{}: {message}", path.display())))?;
        request.options.lang = Some(Language::Layout);
    } else {
        request.text = decode(data);
    }
    if !is_standard_input(path) {
        request.name = path.display().to_string();
    }
    Ok(request)
}

/// The text of an included file. A device or a pipe is never opened, since it may not end.
pub fn included_text(path: &Path) -> Option<String> {
    path.is_file().then(|| text(path).ok())?
}

/// Looks for an included file as a compiler with these include folders does.
pub fn include(folders: &[PathBuf], from: &str, name: &str) -> Option<File> {
    let mut path = find_included(folders, from, name)?;
    // Taking out `..` changes the meaning of a path that goes through a link.
    if path.components().any(|part| part == Component::ParentDir) {
        let real = path.canonicalize().ok()?;
        if !path_clean::clean(&path).canonicalize().is_ok_and(|cleaned| cleaned == real) {
            path = real;
        }
    }
    Some(File::new(tree::name(&path), text(&path).ok()?))
}

fn find_included(folders: &[PathBuf], from: &str, name: &str) -> Option<PathBuf> {
    let from = from.replace(std::path::MAIN_SEPARATOR, "/");
    let folders: Vec<String> = folders.iter().map(|folder| tree::name(folder)).collect();
    let mut searched = Search::of(&from).folders(name, &folders);
    if Path::new(name).is_absolute() {
        searched = vec![""];
    }
    searched.into_iter().map(|folder| Path::new(folder).join(name)).find(|path| path.is_file())
}
