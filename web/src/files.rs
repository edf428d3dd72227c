//! Opens dropped or chosen files. They never leave the browser.

use argscope_core::{File, INPUT_BYTES, is_binary};
use gloo::file::futures::{read_as_bytes, read_as_text};

use crate::engine::Question;
use crate::state::State;

const HEADERS: [&str; 6] = [".h", ".hh", ".hpp", ".cuh", ".inc", ".inl"];
/// Enough to tell a binary by.
const MAGIC_BYTES: u64 = 64;

async fn read(state: State, file: &gloo::file::File) -> Result<File, String> {
    if file.size() > INPUT_BYTES as u64 {
        return Err(format!("it is over the limit of {} MiB", INPUT_BYTES >> 20));
    }
    let head = read_as_bytes(&file.slice(0, MAGIC_BYTES.min(file.size())))
        .await
        .map_err(|error| error.to_string())?;
    let text = match is_binary(&head) {
        true => {
            state
                .ask_text(Question::ReadBinary(read_as_bytes(file).await.map_err(|error| error.to_string())?))
                .await?
        }
        false => read_as_text(file).await.map_err(|error| error.to_string())?,
    };
    Ok(File::new(file.name(), text))
}

/// The first file that is not a header becomes the text, and the others can be included by it. Headers alone
/// are added to a text that includes one of them.
pub async fn open(state: State, side: usize, list: gloo::file::FileList) {
    let mut files = Vec::new();
    for file in list.iter() {
        match read(state, file).await {
            Ok(file) => files.push(file),
            Err(problem) => return state.notify(format!("{} could not be read: {problem}.", file.name())),
        }
    }
    if files.is_empty() {
        return;
    }
    let main = files.iter().position(|file| !HEADERS.iter().any(|ending| file.name.ends_with(ending)));
    state.replace_side(side, |own| {
        let request = &mut own.request;
        if main.is_some() || !files.iter().any(|file| request.text.contains(&file.name)) {
            let File { name, text, .. } = files.remove(main.unwrap_or(0));
            let (llvm, host) = (request.options.llvm, request.options.host);
            *own = Default::default();
            (own.request.name, own.request.text) = (name, text);
            (own.request.options.llvm, own.request.options.host) = (llvm, host);
        }
        own.request.files.retain(|old| files.iter().all(|new| new.name != old.name));
        own.request.files.append(&mut files);
    });
}
