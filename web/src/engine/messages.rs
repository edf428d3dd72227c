//! What the page and its engine say to each other. Offsets in the text count UTF-16 units.

use argscope_core::compare::{Pair, ReleaseNote, Verdict};
use argscope_core::pack::HostLanguage;
use argscope_core::permalink::Document;
use argscope_core::query::{Diagram, Link, Listing};
use argscope_core::{Compiler, Diagnostic, Kind, Language};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Without a document, about the last one.
    View(Option<Box<Document>>, Viewport),
    /// The rest are about the last view.
    Export(Export),
    Fragment,
    ReadBinary(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    View(Box<View>),
    Text(Result<String, String>),
}

/// What the page shows of a document, beyond the document itself.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub opened: Vec<Link>,
    /// What each side's function list is searched for.
    pub searches: [String; 2],
    pub panel: Panel,
}

/// What the third column shows.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Panel {
    Listing(usize),
    Pack(HostLanguage),
    Decode,
    Releases,
}

impl Default for Panel {
    fn default() -> Self {
        Self::Listing(0)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Export {
    Svg,
    Markdown,
    Json,
    /// A shell script that writes the probe and runs llc on it.
    LlcScript,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The main side, then the one that it is compared with.
    pub sides: Vec<SideView>,
    pub drawing: Option<Drawing>,
    /// The text has a syntax error that may be why there is no drawing, or another one.
    pub is_half_typed: bool,
}

/// Everything about the function on show.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub name: String,
    pub diagram: Diagram,
    pub listings: Vec<Listing>,
    pub comparison: Option<Compared>,
    /// These three are filled only for the panel that shows them.
    pub host_code: Option<Result<String, String>>,
    pub releases: Vec<ReleaseNote>,
    pub buffer_problem: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    /// None if the function on show has no partner.
    pub pair: Option<Pair>,
    /// The other functions that do not simply agree.
    pub others: Vec<(String, Verdict)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SideView {
    pub toolchain: Toolchain,
    pub functions: FunctionList,
    pub problems: Vec<Problem>,
}

/// The options as they were resolved.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    pub language: Language,
    pub target: String,
    pub available_targets: Vec<String>,
    pub compiler: Compiler,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionList {
    /// The first of those that match the search.
    pub entries: Vec<Entry>,
    pub matching: usize,
    pub total: usize,
    pub selected: Option<Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub label: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    pub range: Option<(u32, u32)>,
    pub edits: Vec<Edit>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub from: u32,
    pub to: u32,
    pub insert: String,
}
