//! Reads dropped or chosen files and folders. They never leave the browser.

use argscope_core::check::is_script;
use argscope_core::folder::{CONFIG_FILE, IGNORE_FILES};
use argscope_core::{File, INPUT_BYTES, is_binary};
use argscope_web_engine::{Answer, Level, Question, Selection};
use gloo::file::Blob;
use gloo::file::futures::{read_as_bytes, read_as_text};
use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::client::{Failure, FailureKind};
use crate::document;
use crate::host::Entry;
use crate::state::{Intent, State};

/// Enough to tell a binary or a script by.
const START_BYTES: u64 = 256;
const MAX_FILES: usize = 2000;

#[derive(Default)]
pub struct Reading {
    pub files: Vec<File>,
    /// A sentence for each file that could not be read.
    pub refusals: Vec<String>,
}

/// Why nothing is opened.
pub enum Stop {
    /// The user has gone on to something else.
    Overtaken,
    /// With a sentence that says so.
    Failed(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        if failure.kind == FailureKind::Cancelled {
            Self::Overtaken
        } else {
            Self::Failed(failure.to_string())
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reader {
    pub state: State,
    pub intent: Intent,
}

impl Reader {
    pub fn go_on(self) -> Result<(), Stop> {
        if self.state.is_last(self.intent) { Ok(()) } else { Err(Stop::Overtaken) }
    }

    fn report(self, activity: String) -> Result<(), Stop> {
        self.go_on().map(|()| self.state.activity.set(activity))
    }

    /// A file that is given by itself is read whatever its name.
    pub async fn read_all(self, entries: Vec<Entry>) -> Result<Reading, Stop> {
        let (folders, mut wanted): (Vec<Entry>, Vec<Entry>) = entries.into_iter().partition(Entry::is_folder);
        let mut reading = Reading::default();
        self.walk(folders, &mut wanted, &mut reading.refusals).await?;
        for (done, entry) in wanted.iter().enumerate() {
            self.report(format!("Opening: {done} of {} files…", wanted.len()))?;
            match self.read(entry).await? {
                Ok(text) => reading.files.push(File::new(entry.path(), text)),
                Err(problem) => {
                    reading.refusals.push(format!("`{}` could not be read: {problem}.", entry.path()))
                }
            }
        }
        Ok(reading)
    }

    /// One depth at a time, so that what is left out is never listed.
    async fn walk(
        self,
        mut folders: Vec<Entry>,
        wanted: &mut Vec<Entry>,
        refusals: &mut Vec<String>,
    ) -> Result<(), Stop> {
        let mut rules = Vec::new();
        while !folders.is_empty() {
            let mut entries: Vec<Entry> = Vec::new();
            for folder in folders.drain(..) {
                self.report(format!("Looking through {}…", folder.path()))?;
                match folder.children().await {
                    Ok(children) => entries
                        .extend(Array::from(&children).into_iter().map(JsCast::unchecked_into::<Entry>)),
                    Err(_) => refusals.push(format!("The browser would not list `{}`.", folder.path())),
                }
            }
            for entry in &entries {
                let path = entry.path();
                let name = document::base_name(&path);
                if !entry.is_folder() && (name == CONFIG_FILE || IGNORE_FILES.contains(&name)) {
                    rules.extend(self.read(entry).await?.map(|text| File::new(path, text)));
                }
            }
            let listed = entries
                .iter()
                .map(|entry| argscope_web_engine::Entry { path: entry.path(), is_folder: entry.is_folder() });
            let question = Question::Select(Level { entries: listed.collect(), rules: rules.clone() });
            let Answer::Selected(selections) = self.state.ask(&question).await? else {
                return Err(Failure::wrong_answer().into());
            };
            for (entry, selection) in entries.into_iter().zip(selections) {
                match selection {
                    Selection::Read if entry.is_folder() => folders.push(entry),
                    Selection::Read => wanted.push(entry),
                    Selection::ReadIfScript if starts_as_script(&entry).await => wanted.push(entry),
                    Selection::ReadIfScript | Selection::Skip => {}
                }
            }
            if wanted.len() > MAX_FILES {
                return Err(Stop::Failed(format!(
                    "That is over the page's limit of {MAX_FILES} files. Open a part, or run `argscope check` on the folder."
                )));
            }
        }
        Ok(())
    }

    /// The inner error is about this file alone, and is a clause.
    async fn read(self, entry: &Entry) -> Result<Result<String, String>, Stop> {
        let Some(blob) = blob_of(entry).await else {
            return Ok(Err("the browser would not open it".to_owned()));
        };
        if blob.size() > INPUT_BYTES as u64 {
            return Ok(Err(format!("it is over the limit of {} MiB", INPUT_BYTES >> 20)));
        }
        if !is_binary(&start_of(&blob).await) {
            return Ok(read_as_text(&blob).await.map_err(|error| error.to_string()));
        }
        match read_as_bytes(&blob).await {
            Err(error) => Ok(Err(error.to_string())),
            Ok(bytes) => match self.state.ask(&Question::ReadBinary(bytes)).await {
                Ok(Answer::Text(layout)) => Ok(layout),
                Ok(_) => Err(Failure::wrong_answer().into()),
                Err(failure) if failure.kind == FailureKind::Bug => {
                    Ok(Err("argscope hit a bug on it".to_owned()))
                }
                Err(failure) => Err(failure.into()),
            },
        }
    }
}

async fn blob_of(entry: &Entry) -> Option<Blob> {
    Some(entry.file().await.ok()?.unchecked_into::<web_sys::Blob>().into())
}

async fn start_of(blob: &Blob) -> Vec<u8> {
    read_as_bytes(&blob.slice(0, START_BYTES.min(blob.size()))).await.unwrap_or_default()
}

async fn starts_as_script(entry: &Entry) -> bool {
    let Some(blob) = blob_of(entry).await else { return false };
    is_script(&String::from_utf8_lossy(&start_of(&blob).await))
}
