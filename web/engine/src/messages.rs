//! What the page and its engine say to each other. Offsets in a text count UTF-16 units.
//!
//! Both ends are of one release, so none of this is a stable format.

use argscope_core::compare::ReleaseRun;
use argscope_core::pack::HostLanguage;
use argscope_core::query::{Cell, Diagram, Link, Listing, ListingLine};
use argscope_core::{Choice, Compiler, File, Kind, Language, Options, Request, Severity};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Without inputs, about the last ones.
    View(Option<Box<Inputs>>, Box<Viewport>),
    /// About the last view. It takes the advice, which is too slow to hold up a paint.
    Problems,
    /// Of the last view.
    Export(Export),
    /// Which files does the launch on show need?
    Extract,
    /// Is there anything against this value of an option?
    Try(Box<Trial>),
    ReadBinary(Vec<u8>),
    /// Which of these entries of a dropped folder are to be read?
    Select(Level),
    /// Which of these files, opened together, belong on side B?
    Arrange(Vec<File>),
}

impl Question {
    pub fn is_about_last_inputs(&self) -> bool {
        matches!(self, Self::View(None, _) | Self::Problems | Self::Export(_) | Self::Extract | Self::Try(_))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    View(Box<View>),
    Problems(Problems),
    Text(Result<String, String>),
    /// The side of each file.
    Arranged(Vec<SideId>),
    /// None if no smaller set of files says the same.
    Extract(Option<Extract>),
    /// A sentence, or None for a value that can be taken.
    Refusal(Option<String>),
    /// For each entry.
    Selected(Vec<Selection>),
    /// This instance is new. Give it the inputs, and ask again.
    NeedsInputs,
}

#[derive(Serialize, Deserialize)]
pub struct Extract {
    /// Positions among side A's files.
    pub files: Vec<usize>,
    /// The launch's position among those of these files alone.
    pub launch: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub side: SideId,
    /// As they would be with the value.
    pub options: Options,
    pub value: String,
}

/// All that lies at one depth of a dropped folder.
#[derive(Serialize, Deserialize)]
pub struct Level {
    pub entries: Vec<Entry>,
    /// The ignore files and the settings that are at this depth or above it.
    pub rules: Vec<File>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub is_folder: bool,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum Selection {
    Skip,
    Read,
    /// It has no extension, so its first line decides.
    ReadIfScript,
}

/// A is the document's own side, and B is what it is compared with.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub enum SideId {
    #[default]
    A,
    B,
}

/// One of a side's files: 0 is the request's own text, and its other files follow.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct FileRef {
    pub side: SideId,
    pub index: usize,
}

/// A range of one file.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Spot {
    pub file: FileRef,
    pub from: u32,
    pub to: u32,
}

impl Spot {
    pub fn start(self) -> Point {
        Point { file: self.file, offset: self.from }
    }

    pub fn holds(self, point: Point) -> bool {
        self.file == point.file && (self.from..=self.to).contains(&point.offset)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Point {
    pub file: FileRef,
    pub offset: u32,
}

/// The part of a document that has to be read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    pub main: Request,
    pub other: Option<Request>,
    /// Side B has side A's files, and only its options are its own.
    pub shares_text: bool,
}

/// What the page wants to see of the inputs. Changing it reads nothing again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    /// By side.
    pub choosers: [Chooser; 2],
    /// The position of the chosen launch in the list.
    pub launch: Option<usize>,
    /// Where that launch is after the edits since, which may have changed its position in the list.
    pub launch_point: Option<Point>,
    /// Where the user has just typed or put the cursor. A function or a launch there takes the place of the choice.
    pub cursor: Option<Point>,
    pub opened_folds: Vec<Link>,
    pub panel: Panel,
    /// A dump to decode.
    pub buffer: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Chooser {
    pub function: Option<String>,
    /// The file that was read to find the function.
    pub file: Option<String>,
    pub search: String,
    /// On side B: the function is shown by itself, and not paired.
    pub is_alone: bool,
}

/// What the third column shows.
#[derive(Clone, PartialEq, Default, Serialize, Deserialize)]
pub enum Panel {
    #[default]
    FirstListing,
    /// By its title. A function that has no such listing shows its first.
    Listing(String),
    Pack(HostLanguage),
    Decode,
    Releases,
}

impl Panel {
    /// Its spelling in a link.
    pub fn name(&self) -> Option<String> {
        match self {
            Self::FirstListing => None,
            Self::Listing(title) => Some(title.clone()),
            Self::Pack(language) => Some(format!("pack-{}", language.name())),
            Self::Decode => Some("decode".to_owned()),
            Self::Releases => Some("releases".to_owned()),
        }
    }

    pub fn named(name: Option<&str>) -> Self {
        match name {
            None => Self::FirstListing,
            Some("decode") => Self::Decode,
            Some("releases") => Self::Releases,
            Some(name) => match name.strip_prefix("pack-").and_then(HostLanguage::named) {
                Some(language) => Self::Pack(language),
                None => Self::Listing(name.to_owned()),
            },
        }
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Side A, then side B if there is one.
    pub sides: Vec<SideView>,
    pub launches: LaunchList,
    pub drawing: Option<Drawing>,
    /// They are apart from the drawing, which then stays the same while places shift with each keystroke.
    pub anchors: Vec<Anchor>,
    /// The text has a syntax error that may be why there is no drawing, or another one.
    pub is_half_typed: bool,
    /// What is on show is at the viewport's cursor.
    pub follows_cursor: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SideView {
    pub toolchain: Toolchain,
    /// Of each file. An included file has the language of the file that includes it.
    pub languages: Vec<Language>,
    pub functions: FunctionList,
    pub missing_headers: Vec<String>,
    pub switches: Vec<String>,
}

/// The options as they were resolved for the function on show.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    /// The label of that of the first file, which the language picker is for.
    pub first_language: String,
    pub language: Language,
    pub target: String,
    pub available_targets: Vec<String>,
    pub compiler: Compiler,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionList {
    /// The first of those that match the search.
    pub entries: Vec<FunctionEntry>,
    pub matching: usize,
    pub total: usize,
    pub selected: Option<FunctionEntry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FunctionEntry {
    pub name: String,
    pub label: String,
    pub kind: Kind,
    /// The file that was read to find it, where the side has several such files.
    pub file: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchList {
    /// The worst first, and cut short if there are very many.
    pub entries: Vec<LaunchEntry>,
    /// How many have each verdict, in a few words.
    pub totals: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LaunchEntry {
    /// For [`Viewport::launch`].
    pub index: usize,
    pub kernel: String,
    /// Its file and line.
    pub place: String,
    pub verdict: String,
    pub tone: Tone,
}

/// What a drawing is of.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub enum Subject {
    Function(String),
    Launch(usize),
}

/// Everything about the function, the comparison or the launch on show.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub subject: Subject,
    /// The section of the docs that explains its loads.
    pub guide: String,
    /// Where the function is declared, or the launch is made.
    pub spot: Option<Spot>,
    /// The file with a launch's kernel.
    pub kernel_spot: Option<Spot>,
    /// The verdict and its reasons, then what is assumed.
    pub callouts: Vec<Callout>,
    /// The other functions of a comparison that do not simply agree.
    pub other_functions: Vec<OtherFunction>,
    /// The structs behind a kernel's pointers, and those of the constants that it names.
    pub structs: Vec<OtherFunction>,
    pub diagram: Diagram,
    pub code: Code,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize)]
pub enum Tone {
    Error,
    Warning,
    Note,
    Good,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            Severity::Note => Self::Note,
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Callout {
    pub tone: Tone,
    pub title: String,
    pub sentences: Vec<String>,
    pub fix: Option<String>,
    /// Makes the fix, where it is a replacement of text.
    pub remedy: Option<Remedy>,
    pub places: Vec<Place>,
    /// The section of the docs that explains it.
    pub guide: Option<String>,
}

/// The row of the docs for a cause of a difference.
pub(crate) fn guide_to_cause(cause: argscope_core::compare::Cause) -> Option<String> {
    Some(format!("garbage.html#{}", cause.name()))
}

impl Callout {
    pub(crate) fn new(tone: Tone, title: impl Into<String>, sentence: impl Into<String>) -> Self {
        Self {
            tone,
            title: title.into(),
            sentences: vec![sentence.into()],
            fix: None,
            remedy: None,
            places: Vec::new(),
            guide: None,
        }
    }
}

/// A clause of core's, with a capital and a full stop.
pub(crate) fn sentence(clause: &str) -> String {
    let mut characters = clause.trim_end_matches('.').chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).chain(['.']).collect()
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub label: String,
    pub spot: Spot,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OtherFunction {
    pub side: SideId,
    pub function: FunctionEntry,
    /// Its verdict, or that it has no partner.
    pub status: String,
}

/// The third column. All but the listings are filled only for the panel that shows them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub listings: Vec<Listing>,
    pub basis: Option<Basis>,
    /// The side whose options they follow.
    pub listings_side: SideId,
    /// Whose listings they are, where two sides are on show.
    pub listings_owner: Option<String>,
    /// Whose layout is packed and decoded, where two sides are on show.
    pub kernel_owner: Option<String>,
    pub host_code: Option<Result<String, String>>,
    pub releases: Vec<ReleaseRun>,
    pub values: Vec<DecodedValue>,
    pub unlisted_values: usize,
    pub buffer_problem: Option<String>,
}

/// What the listings stand for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub sentence: String,
    pub kind: BasisKind,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum BasisKind {
    /// The probe of a function without a body.
    Declaration,
    /// The probe of a function with one, which it may follow.
    Body,
    /// The user's own code, with names from another file.
    NamedCode,
    BareCode,
}

impl BasisKind {
    pub fn is_probe(self) -> bool {
        matches!(self, Self::Declaration | Self::Body)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct DecodedValue {
    pub offset: u64,
    pub path: String,
    pub value: String,
}

/// What can be pointed at, and what the inspector then says.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub link: Link,
    pub subject: String,
    pub description: String,
    /// Its subject is the path of a field that the options can mark as unused.
    pub can_be_unused: bool,
}

impl Focus {
    pub fn new(link: Link, subject: String, description: String) -> Self {
        Self { link, subject, description, can_be_unused: false }
    }

    pub fn of(cell: &Cell) -> Self {
        Self {
            can_be_unused: cell.can_be_unused,
            ..Self::new(cell.link, cell.subject.clone(), cell.account.clone())
        }
    }

    /// None for a line that is about no bytes. One that has no reason to give is its own subject.
    pub fn of_line(line: &ListingLine) -> Option<Self> {
        let link = line.link?;
        if !line.account.is_empty() {
            return Some(Self::new(link, line.subject.clone(), line.account.clone()));
        }
        let text: String = line.tokens.iter().map(|token| token.text.as_str()).collect();
        Some(Self::new(link, text.trim().to_owned(), String::new()))
    }
}

/// Ties bytes of the diagram to the text that declares or sends them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub spot: Spot,
    pub focus: Focus,
    /// It has members, which have anchors of their own.
    pub is_aggregate: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Problems {
    pub listed: Vec<Problem>,
    /// How many more there are.
    pub unlisted: usize,
    /// What the editor underlines: the listed problems, and the launches' differences.
    pub squiggles: Vec<Squiggle>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub side: SideId,
    pub tone: Tone,
    pub message: String,
    pub help: Option<String>,
    /// The section of the docs that explains it.
    pub guide: String,
    pub place: Option<Place>,
    pub remedy: Option<Remedy>,
}

/// What the user can do about a problem in one step.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    Apply { file: FileRef, edits: Vec<Edit> },
    AddHeader(String),
    DefineMacro(String),
    Instantiate { name: String, parameters: String },
    AssumeSize(String),
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub from: u32,
    pub to: u32,
    pub insert: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Squiggle {
    pub spot: Spot,
    pub tone: Tone,
    pub message: String,
}
