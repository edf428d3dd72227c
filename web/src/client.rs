//! The page's end of the line to the engine. It encodes questions.

use std::fmt;

use argscope_web_engine::{Answer, Question};
use js_sys::Uint8Array;
use serde::Deserialize;
use wasm_bindgen::closure::Closure;

use crate::host;

/// Why there is no answer. After any of them, the engine has no inputs.
#[derive(Deserialize, Default)]
pub struct Failure {
    pub kind: FailureKind,
    cause: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Default)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    /// The engine panicked.
    #[default]
    Bug,
    /// A part of it could not be fetched.
    Unreachable,
    /// The user has gone on to something else.
    Cancelled,
}

impl Failure {
    pub fn bug(cause: impl ToString) -> Self {
        Self { kind: FailureKind::Bug, cause: cause.to_string() }
    }

    pub fn wrong_answer() -> Self {
        Self::bug("the engine gave the wrong kind of answer")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = &self.cause;
        match self.kind {
            FailureKind::Bug => {
                write!(
                    formatter,
                    "argscope hit a bug on this input ({cause}). Your text is safe; please report it."
                )
            }
            FailureKind::Unreachable => write!(
                formatter,
                "A part of argscope could not be fetched ({cause}). Check the connection, or reload the page."
            ),
            FailureKind::Cancelled => write!(formatter, "That was stopped, because the document changed."),
        }
    }
}

#[derive(Clone)]
pub struct Client {
    engine: host::Engine,
}

impl Client {
    /// `on_activity` is told in words what an answer waits for.
    pub fn new(on_activity: impl Fn(String) + 'static) -> Self {
        let describe = move |is_fetching: bool, done: u32, total: u32| {
            on_activity(match (is_fetching, done, total) {
                (true, 0, _) => "Fetching the part of argscope that this needs…".to_owned(),
                (true, bytes, _) => {
                    format!("Fetching the part of argscope that this needs: {} kB…", bytes / 1000)
                }
                (false, _, 0 | 1) => READING.to_owned(),
                (false, _, _) => format!("Reading: {done} of {total} files…"),
            });
        };
        Self { engine: host::Engine::new(Closure::<dyn Fn(bool, u32, u32)>::new(describe).into_js_value()) }
    }

    pub async fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let bytes = postcard::to_allocvec(question).map_err(Failure::bug)?;
        let topic = match question {
            Question::View(Some(_), _) => "new document",
            _ if question.is_about_last_inputs() => "last document",
            _ => "none",
        };
        let reply =
            self.engine.ask(bytes.as_slice().into(), topic).await.map_err(host::from_js::<Failure>)?;
        postcard::from_bytes(&Uint8Array::from(reply).to_vec()).map_err(Failure::bug)
    }

    /// Cancels the question that is being answered, if it is slow.
    pub fn supersede(&self) {
        self.engine.supersede();
    }
}

pub const READING: &str = "Reading the text…";
