//! The page's end of the line to the engine. It encodes questions, and fetches the full build when told to.

use std::fmt;

use argscope_web_engine::{Answer, Question};
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

use crate::host;

/// Why there is no answer. After either, the engine has no inputs.
pub enum Failure {
    /// The engine panicked.
    Bug(String),
    /// The full build could not be fetched.
    Unreachable(String),
}

impl Failure {
    pub fn wrong_answer() -> Self {
        Self::Bug("the engine gave the wrong kind of answer".to_owned())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bug(cause) => {
                write!(
                    formatter,
                    "argscope hit a bug on this input ({cause}). Your text is safe; please report it."
                )
            }
            Self::Unreachable(cause) => write!(
                formatter,
                "The readers for Rust, Python and compiled files could not be fetched ({cause}). \
                Check the connection, or reload the page."
            ),
        }
    }
}

fn message(error: JsValue) -> String {
    error.as_string().unwrap_or_default()
}

#[derive(Clone)]
pub struct Client {
    engine: host::Engine,
}

pub struct Reply {
    pub answer: Answer,
    /// The full build was started for this question, and has seen no earlier one.
    pub is_from_new_build: bool,
}

impl Client {
    pub fn new() -> Self {
        Self { engine: host::Engine::new(wasm_bindgen::module()) }
    }

    pub async fn ask(&self, question: &Question) -> Result<Reply, Failure> {
        let answer = self.exchange(question).await?;
        if !matches!(answer, Answer::NeedsFullBuild) {
            return Ok(Reply { answer, is_from_new_build: false });
        }
        self.engine.use_full_build().await.map_err(|error| Failure::Unreachable(message(error)))?;
        Ok(Reply { answer: self.exchange(question).await?, is_from_new_build: true })
    }

    async fn exchange(&self, question: &Question) -> Result<Answer, Failure> {
        let bug = |error: postcard::Error| Failure::Bug(error.to_string());
        let bytes = postcard::to_allocvec(question).map_err(bug)?;
        let topic = match question {
            Question::View(Some(_), _) => "new document",
            Question::View(None, _) | Question::Problems | Question::Export(_) => "last document",
            Question::ReadBinary(_) | Question::Arrange(_) => "none",
        };
        let reply = self.engine.ask(bytes.as_slice().into(), topic).await;
        let reply = Uint8Array::from(reply.map_err(|error| Failure::Bug(message(error)))?);
        postcard::from_bytes(&reply.to_vec()).map_err(bug)
    }
}
