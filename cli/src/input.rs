//! Reads files into requests.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use argscope_core::{File, INPUT_BYTES, Language, Request, is_binary, read_binary_with};

use crate::Failure;

/// The bytes of a file, or of standard input for `-`.
fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("the input is over the limit of {} MiB", INPUT_BYTES >> 20),
        )
    };
    let (reader, length): (Box<dyn Read>, u64) = match path.to_str() {
        Some("-") => (Box::new(io::stdin()), 0),
        _ => (Box::new(fs::File::open(path)?), fs::metadata(path)?.len()),
    };
    if length > INPUT_BYTES as u64 {
        return Err(too_large());
    }
    let mut data = Vec::with_capacity(length as usize);
    reader.take(INPUT_BYTES as u64 + 1).read_to_end(&mut data)?;
    if data.len() > INPUT_BYTES { Err(too_large()) } else { Ok(data) }
}

fn decode(data: &[u8]) -> String {
    encoding_rs::UTF_8.decode(data).0.into_owned()
}

fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let message = format!("{}: {error}", path.display());
    if error.kind() == io::ErrorKind::FileTooLarge {
        Failure::Input(message)
    } else {
        Failure::Usage(message)
    }
}

pub fn text(path: &Path) -> Result<String, Failure> {
    bytes(path).map(|data| decode(&data)).map_err(|error| unreadable(path, &error))
}

pub fn request(path: &Path) -> Result<Request, Failure> {
    let data = bytes(path).map_err(|error| unreadable(path, &error))?;
    let mut request = Request::default();
    if is_binary(&data) {
        let folder = path.parent().unwrap_or(Path::new(""));
        let member = |name: &str| {
            Some(folder.join(name)).filter(|path| path.is_file()).and_then(|path| bytes(&path).ok())
        };
        request.text = read_binary_with(&data, &member)
            .map_err(|message| Failure::Input(format!("{}: {message}", path.display())))?;
        request.options.lang = Some(Language::Layout);
    } else {
        request.text = decode(&data);
    }
    request.name = if path == Path::new("-") { String::new() } else { path.display().to_string() };
    Ok(request)
}

/// Looks for an included file beside the file that includes it, then in `folders`.
pub fn include(folders: &[PathBuf], from: &str, name: &str) -> Option<File> {
    let beside = Path::new(from).parent().unwrap_or(Path::new(""));
    let path = [beside]
        .into_iter()
        .chain(folders.iter().map(PathBuf::as_path))
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())?;
    Some(File::new(path_clean::clean(&path).display().to_string(), text(&path).ok()?))
}
