//! Keeps the view up with the document: first the drawing, and after its paint the problems.

use argscope_web_engine::{Answer, Chooser, Panel, Problems, Question, SideId, View, Viewport};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Staleness, State, set_if_changed};
use crate::client::{Failure, FailureKind};
use crate::{document, host};

/// Long enough for the diagram to be painted, and to leave quick typing alone.
const FOLLOW_UP_PAUSE_MS: u32 = 120;

impl State {
    /// Keeps one view in flight, so that fast typing skips versions instead of queueing them.
    pub(super) fn request_view(self) {
        self.begin_waiting();
        let was_in_flight = self.session(|session| {
            session.is_view_wanted = true;
            session.follow_up = None;
            std::mem::replace(&mut session.is_view_in_flight, true)
        });
        if was_in_flight {
            return;
        }
        spawn_local(async move {
            let mut is_answered = false;
            while self.session(|session| std::mem::take(&mut session.is_view_wanted)) {
                is_answered = self.refresh_view().await;
            }
            let follow_up =
                Timeout::new(FOLLOW_UP_PAUSE_MS, move || spawn_local(self.follow_up(is_answered)));
            self.session(|session| {
                session.is_view_in_flight = false;
                session.follow_up = Some(follow_up);
            });
        });
    }

    /// Whether the engine answered.
    async fn refresh_view(self) -> bool {
        let (arrivals, version) = self.session(|session| (session.arrivals, session.version));
        let answer = self.ask_view().await;
        let is_answered = answer.is_ok();
        match answer {
            Ok(view) => {
                set_if_changed(self.engine_failure, None);
                if self.session(|session| session.arrivals == arrivals) {
                    self.receive(view, version);
                }
            }
            // Whoever cancelled it asks again.
            Err(failure) if failure.kind == FailureKind::Cancelled => return false,
            Err(failure) => {
                self.session(|session| session.patience = None);
                self.mark_stale(Staleness::Failed);
                self.engine_failure.set(Some(failure.to_string()));
            }
        }
        set_if_changed(self.has_answered, true);
        is_answered
    }

    pub fn try_again(self) {
        self.request_view();
    }

    async fn ask_view(self) -> Result<View, Failure> {
        let answer = self.ask(&self.view_question()).await;
        match answer.inspect_err(|_| self.session(|session| session.engine_version = None))? {
            Answer::View(view) => Ok(*view),
            _ => Err(Failure::wrong_answer()),
        }
    }

    /// It brings the inputs, unless the engine has been sent these.
    fn view_question(self) -> Question {
        let has_inputs =
            self.session(|session| session.engine_version.replace(session.version) == Some(session.version));
        let inputs = (!has_inputs).then(|| Box::new(self.peek(document::inputs)));
        Question::View(inputs, Box::new(self.viewport()))
    }

    fn viewport(self) -> Viewport {
        let searches = self.searches.get_untracked();
        let (opened_folds, cursor, launch_point) =
            self.session(|session| (session.opened_folds.clone(), session.cursor, session.launch_point));
        self.peek(|document| {
            let chooser = |id: SideId| Chooser {
                function: document::side(document, id).function.clone(),
                file: document::side(document, id).function_file.clone(),
                search: searches[id as usize].clone(),
                is_alone: document::side(document, id).is_alone,
            };
            Viewport {
                choosers: [chooser(SideId::A), chooser(SideId::B)],
                launch: document.launch,
                launch_point,
                cursor,
                opened_folds,
                panel: Panel::named(document.tab.as_deref()),
                buffer: document.buffer.clone(),
            }
        })
    }

    async fn follow_up(self, is_view_answered: bool) {
        self.update_address();
        if !self.session(|session| std::mem::replace(&mut session.is_kept_for_offline, true)) {
            host::keep_for_offline();
        }
        let version = self.session(|session| session.version);
        let is_engine_current = self.session(|session| session.engine_version == Some(version));
        let is_opening_files = self.session(|session| session.is_opening_files);
        let answer = if is_view_answered && is_engine_current && !is_opening_files {
            Some(self.ask(&Question::Problems).await)
        } else {
            None
        };

        if self.session(|session| {
            session.version != version
                || session.is_view_in_flight
                || session.typing_pause.is_some()
                || session.is_opening_files
        }) {
            return;
        }
        match answer {
            Some(Ok(Answer::Problems(problems))) => {
                self.session(|session| session.problems_version = Some(version));
                self.problems.set(problems);
            }
            Some(Err(failure)) if failure.kind == FailureKind::Cancelled => return self.request_view(),
            Some(Err(failure)) => self.engine_failure.set(Some(failure.to_string())),
            None if is_view_answered => return self.request_view(),
            _ => self.problems.set(Problems::default()),
        }
        self.is_busy.set(false);
    }

    /// A new instance of the engine, after a failure or with another of its parts, is given the inputs first.
    pub async fn ask(self, question: &Question) -> Result<Answer, Failure> {
        let client = self.session(|session| session.client.clone());
        loop {
            let answer = client.ask(question).await?;
            if !matches!(answer, Answer::NeedsInputs) {
                return Ok(answer);
            }
            self.session(|session| session.engine_version = None);
            client.ask(&self.view_question()).await?;
        }
    }

    /// Asks about the document as it is at this moment, even in the middle of typing.
    pub async fn ask_about_document(self, question: &Question) -> Result<Answer, Failure> {
        self.ask_view().await?;
        self.ask(question).await
    }
}
