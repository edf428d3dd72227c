//! A whole document in a URL fragment. `docs/permalinks.md` gives the format.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::TINFLStatus;
use serde::{Deserialize, Serialize};

use crate::base::errors::user_error;
use crate::base::limits;
use crate::base::options::Request;
use crate::view::query::Link;

const VERSION: u32 = 1;

/// Everything that the page needs to show the same thing again.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Document {
    /// The input and its options.
    pub main: Side,
    /// What it is compared with.
    pub other: Option<Side>,
    /// The other side has the main side's text, and only its options are its own.
    pub shares_text: bool,
    /// A dump of an argument buffer, to decode.
    pub buffer: String,
    /// The page's open tab, such as `IR` or `decode`; by default the first listing.
    pub tab: Option<String>,
    /// The launch on show, by its position among those that `check` finds in the main side's files.
    pub launch: Option<usize>,
    /// What is pinned in the drawing.
    pub pinned: Option<Pin>,
}

/// A cell or a line of a listing.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pin {
    /// Its bytes.
    pub link: Link,
    /// A field's path or an opcode, since several things can have the same bytes.
    pub subject: String,
}

impl Pin {
    /// A pin with these parts.
    pub fn new(link: Link, subject: String) -> Self {
        Self { link, subject }
    }
}

/// One input of a document.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Side {
    /// The input and its options.
    pub request: Request,
    /// The function on show; by default the first kernel.
    pub function: Option<String>,
    /// The file that is read to find the function, where several have one of its name.
    pub function_file: Option<String>,
    /// Which of the request's files is in the editor; by default its own text.
    pub open_file: Option<String>,
    /// On the other side: its function is shown by itself, and paired with nothing.
    pub is_alone: bool,
    /// The GPU that was chosen, or empty for none, while the options hold a stand-in that their release knows.
    pub displaced_target: Option<String>,
}

impl Side {
    /// A side that shows this function of the request.
    pub fn new(request: Request, function: Option<String>) -> Self {
        Self { request, function, ..Self::default() }
    }
}

/// Why a link cannot be made or opened.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum PermalinkError {
    /// The document is over the limit for a link.
    TooLarge,
    /// It is cut short, or is no link.
    Damaged,
    /// A later release made it.
    Newer,
}

user_error!(PermalinkError);

impl fmt::Display for PermalinkError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => {
                let limit = format!("{} MiB", limits::PERMALINK_BYTES >> 20);
                formatter.write_str(&limits::exceeded("the document in a link", limit))
            }
            Self::Damaged => {
                formatter.write_str("this link is damaged; it may have been cut short when it was copied")
            }
            Self::Newer => {
                formatter.write_str("this link was made by a newer argscope; reload the page, or update")
            }
        }
    }
}

/// The fragment for a document, without its `#`.
pub fn encode(document: &Document) -> Result<String, PermalinkError> {
    let json = serde_json::to_vec(document).expect("a document has only texts as keys");
    if json.len() > limits::PERMALINK_BYTES {
        return Err(PermalinkError::TooLarge);
    }
    let level = if json.len() < 1 << 16 { 9 } else { 2 };
    Ok(format!(
        "v{VERSION}.{}",
        URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, level))
    ))
}

/// The document in a fragment or a whole address.
pub fn decode(address: &str) -> Result<Document, PermalinkError> {
    use PermalinkError::{Damaged, Newer, TooLarge};

    let fragment = address.rsplit('#').next().unwrap_or(address).trim();
    let (version, payload) =
        fragment.strip_prefix('v').and_then(|rest| rest.split_once('.')).ok_or(Damaged)?;
    // Chat tools take the punctuation after a link for part of it, and the browser then spells `>` as `%3E`.
    let is_payload = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_');
    let payload = payload.split(|character| !is_payload(character)).next().unwrap_or(payload);
    match version.parse() {
        Ok(VERSION) => {}
        Ok(later) if later > VERSION => return Err(Newer),
        _ => return Err(Damaged),
    }
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| Damaged)?;
    let json = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&packed, limits::PERMALINK_BYTES)
        .map_err(|error| if error.status == TINFLStatus::HasMoreOutput { TooLarge } else { Damaged })?;
    // The checksum held, so a value that is not understood is one from a later release.
    serde_json::from_slice(&json).map_err(|error| if error.is_data() { Newer } else { Damaged })
}
