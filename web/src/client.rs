//! The page's end of the line to the engine. It encodes questions.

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
                "This needs the rest of argscope, which could not be fetched ({cause}). \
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

impl Client {
    pub fn new() -> Self {
        Self { engine: host::Engine::new(wasm_bindgen::module()) }
    }

    /// Moves to the full build if the lean one cannot answer.
    pub async fn ask(&self, question: &Question) -> Result<Answer, Failure> {
        let answer = self.exchange(question).await?;
        if !matches!(answer, Answer::NeedsFullBuild) {
            return Ok(answer);
        }
        self.engine.use_full_build().await.map_err(|error| Failure::Unreachable(message(error)))?;
        self.exchange(question).await
    }

    async fn exchange(&self, question: &Question) -> Result<Answer, Failure> {
        let bug = |error: postcard::Error| Failure::Bug(error.to_string());
        let bytes = postcard::to_allocvec(question).map_err(bug)?;
        let topic = match question {
            Question::View(Some(_), _) => "new document",
            _ if question.is_about_last_inputs() => "last document",
            _ => "none",
        };
        let reply = self.engine.ask(bytes.as_slice().into(), topic).await;
        let reply = Uint8Array::from(reply.map_err(|error| Failure::Bug(message(error)))?);
        postcard::from_bytes(&reply.to_vec()).map_err(bug)
    }
}
