//! Keeps the view up with the document: first the drawing, and after its paint the problems.

use argscope_web_engine::{
    Answer, Chooser, Drawing, Panel, Problems, Question, SideId, Spot, Subject, View, Viewport,
};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Arrival, EditorAction, EditorCommand, State};
use crate::client::Failure;
use crate::{document, host};

/// Long enough for the diagram to be painted, and to leave quick typing alone.
const FOLLOW_UP_PAUSE_MS: u32 = 120;

impl State {
    /// Keeps one view in flight, so that fast typing skips versions instead of queueing them.
    pub(super) fn request_view(self) {
        self.is_busy.set(true);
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
        let document_number = self.document_number.get_untracked();
        let arrival = self.session(|session| session.arrival.take());
        match self.ask_view().await {
            Ok(view) => {
                self.engine_failure.maybe_update(|failure| failure.take().is_some());
                if document_number == self.document_number.get_untracked() {
                    self.show(view, arrival);
                }
                true
            }
            Err(failure) => {
                self.is_stale.set(true);
                self.engine_failure.set(Some(failure.to_string()));
                false
            }
        }
    }

    async fn ask_view(self) -> Result<View, Failure> {
        match self.ask(&self.view_question()).await? {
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
        let opened_folds = self.session(|session| session.opened_folds.clone());
        self.peek(|document| {
            let chooser = |id: SideId| Chooser {
                function: document::side(document, id).function.clone(),
                file: document::side(document, id).function_file.clone(),
                search: searches[id as usize].clone(),
            };
            Viewport {
                choosers: [chooser(SideId::A), chooser(SideId::B)],
                launch: document.launch,
                opened_folds,
                panel: Panel::named(document.tab.as_deref()),
                buffer: document.buffer.clone(),
            }
        })
    }

    fn show(self, view: View, arrival: Option<Arrival>) {
        let subject = |drawing: &Option<Drawing>| drawing.as_ref().map(|drawing| drawing.subject.clone());
        let old_subject = self.drawing.with_untracked(subject);
        let has_lost_subject = old_subject.is_some() && old_subject != subject(&view.drawing);
        let is_stale = view.is_half_typed && arrival.is_none() && has_lost_subject;
        self.is_stale.set(is_stale);
        self.sides.set(view.sides);
        if is_stale {
            self.anchors.set(Vec::new());
            return;
        }
        if let (Some(drawing), Some(arrival)) = (&view.drawing, arrival) {
            self.move_editors_to(drawing, arrival);
        }
        self.launches.set(view.launches);
        self.anchors.set(view.anchors);
        self.session(|session| session.drawing_version = session.engine_version);
        self.drawing.set(view.drawing);
    }

    fn move_editors_to(self, drawing: &Drawing, arrival: Arrival) {
        let is_launch = matches!(drawing.subject, Subject::Launch(_));
        let has_open_file = self.peek(|document| document.main.open_file.is_some());
        let changes_file = match arrival {
            Arrival::Pasted => return,
            Arrival::Opened => is_launch && !has_open_file,
            Arrival::Chosen => true,
        };
        if let Some(spot) = drawing.spot.filter(|_| changes_file) {
            self.work.update(|work| document::set_open_index(&mut work.document.main, spot.file.index));
        }
        // Where one file has both, the editor ends at the launch.
        let reveal = |spot: &Spot| EditorCommand {
            file: spot.file,
            action: EditorAction::Reveal { offset: spot.from, takes_focus: false },
        };
        self.editor_commands.set(drawing.kernel_spot.iter().chain(&drawing.spot).map(reveal).collect());
    }

    async fn follow_up(self, is_view_answered: bool) {
        self.update_address();
        if !self.session(|session| std::mem::replace(&mut session.is_kept_for_offline, true)) {
            host::keep_for_offline();
        }
        let version = self.session(|session| session.version);
        let is_engine_current = self.session(|session| session.engine_version == Some(version));
        let answer = if is_view_answered && is_engine_current {
            Some(self.ask(&Question::Problems).await)
        } else {
            None
        };

        if self.session(|session| {
            session.version != version || session.is_view_in_flight || session.typing_pause.is_some()
        }) {
            return;
        }
        match answer {
            Some(Ok(Answer::Problems(problems))) => {
                self.session(|session| session.problems_version = Some(version));
                self.problems.set(problems);
            }
            Some(Err(failure)) => self.engine_failure.set(Some(failure.to_string())),
            None if is_view_answered => return self.request_view(),
            _ => self.problems.set(Problems::default()),
        }
        self.is_busy.set(false);
    }

    /// A new instance of the engine, after a panic or the move to the full build, is given the inputs first.
    pub async fn ask(self, question: &Question) -> Result<Answer, Failure> {
        let client = self.session(|session| session.client.clone());
        let answer = client.ask(question).await?;
        if !matches!(answer, Answer::NeedsInputs) {
            return Ok(answer);
        }
        self.session(|session| session.engine_version = None);
        client.ask(&self.view_question()).await?;
        client.ask(question).await
    }

    /// Asks about the document as it is at this moment, even in the middle of typing.
    pub async fn ask_about_document(self, question: &Question) -> Result<Answer, Failure> {
        self.ask_view().await?;
        self.ask(question).await
    }
}
