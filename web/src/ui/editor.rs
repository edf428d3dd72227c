//! An editor for one file at a time, linked to the diagram in both directions.

use argscope_core::Choice;
use argscope_web_engine::{Anchor, Edit, FileRef, Focus, Point, Spot};
use leptos::html::Div;
use leptos::prelude::*;
use serde::Serialize;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;

use super::{linked, widgets};
use crate::document;
use crate::host::{self, Editor};
use crate::state::{EditorAction, State};

/// Brings the editor up to date with the file that it shows.
type Update = Box<dyn Fn(&Editor, FileRef)>;

#[derive(Clone, PartialEq, Serialize)]
struct Mark {
    from: u32,
    to: u32,
    class: String,
    title: String,
}

impl Mark {
    fn new(spot: Spot, class: String, title: String) -> Self {
        Self { from: spot.from, to: spot.to, class, title }
    }
}

/// The start of the text stands in for the editor until that has been fetched.
pub fn editor(state: State, label: &'static str, file: Memo<FileRef>) -> AnyView {
    const STAND_IN_CHARACTERS: usize = 8000;
    widgets::live(move || {
        if state.has_editor.get() {
            return vec![loaded_editor(state, label, file)];
        }
        state.document_number.track();
        let start = |text: &str| text.chars().take(STAND_IN_CHARACTERS).collect::<String>();
        let text = state.peek(|document| document::text(document, file.get()).map(start));
        vec![widgets::group("editor", vec![widgets::span("stand-in", text.unwrap_or_default())])]
    })
}

fn loaded_editor(state: State, label: &'static str, file: Memo<FileRef>) -> AnyView {
    let parent = NodeRef::<Div>::new();
    let handle = StoredValue::new_local(None::<Editor>);
    on_cleanup(move || {
        if let Some(editor) = handle.try_get_value().flatten() {
            editor.destroy();
        }
    });

    // The file whose text is in the editor. It is set again whenever that text is loaded.
    let loaded = RwSignal::new(None::<FileRef>);
    Effect::new(move || {
        state.file_changes.track();
        let document_number = state.document_number.get();
        let file = file.get();
        let Some(parent) = parent.get() else { return };
        let editor = handle.get_value().unwrap_or_else(|| create(state, label, &parent, loaded));
        let key = format!("{} {}", file.side as usize, file.index);
        let text = state.peek(|document| document::text(document, file).map(str::to_owned));
        editor.show(document_number, &key, &text.unwrap_or_default());
        handle.set_value(Some(editor));
        loaded.set(Some(file));
    });

    let follow = move |update: Update| {
        Effect::new(move || {
            if let (Some(file), Some(editor)) = (loaded.get(), handle.get_value()) {
                update(&editor, file);
            }
        });
    };
    follow(Box::new(move |editor, file| {
        let sides = state.sides.read();
        let language = sides.get(file.side as usize).and_then(|side| side.languages.get(file.index));
        editor.set_language(language.map_or("", |language| language.name()));
    }));
    follow(Box::new(move |editor, file| editor.mark("problems", host::to_js(&squiggles(state, file)))));
    let related = Memo::new(move |_| related(state, file.get()));
    follow(Box::new(move |editor, _| editor.mark("related", host::to_js(&related.get()))));
    follow(Box::new(move |editor, file| run_commands(state, editor, file)));

    view! { <div class="editor" node_ref=parent></div> }.into_any()
}

fn create(
    state: State,
    label: &str,
    parent: &web_sys::HtmlElement,
    loaded: RwSignal<Option<FileRef>>,
) -> Editor {
    let on_change = move |edits: JsValue, change: JsValue, offset: u32| {
        if let Some(file) = loaded.get_untracked() {
            state.edit_text(
                Point { file, offset },
                &host::from_js::<Vec<Edit>>(edits),
                host::from_js(change),
            );
        }
    };
    let on_move = move |offset: u32| {
        if let Some(file) = loaded.get_untracked() {
            state.move_cursor(Point { file, offset });
        }
    };
    let on_point = move |offset: Option<u32>| {
        let file = loaded.try_get_untracked().flatten();
        let focus = file.zip(offset).and_then(|(file, offset)| focus_at(state, file, offset));
        if *state.hovered.read_untracked() != focus {
            state.hovered.set(focus);
        }
    };
    let on_change = Closure::<dyn Fn(JsValue, JsValue, u32)>::new(on_change).into_js_value();
    let on_point = Closure::<dyn Fn(Option<u32>)>::new(on_point).into_js_value();
    let on_move = Closure::<dyn Fn(u32)>::new(on_move).into_js_value();
    Editor::new(parent, label, on_change, on_point, on_move)
}

fn run_commands(state: State, editor: &Editor, file: FileRef) {
    state.editor_commands.track();
    let commands: Vec<_> =
        state.editor_commands.write_untracked().extract_if(.., |command| command.file == file).collect();
    for command in commands {
        match command.action {
            EditorAction::Reveal { offset, takes_focus } => editor.reveal(offset, takes_focus),
            EditorAction::Edit(edits) => editor.edit(host::to_js(&edits)),
        }
    }
}

fn squiggles(state: State, file: FileRef) -> Vec<Mark> {
    let mut marks = Vec::new();
    for squiggle in state.problems.read().squiggles.iter().filter(|squiggle| squiggle.spot.file == file) {
        let class = format!("squiggle {}", widgets::tone_name(squiggle.tone));
        marks.push(Mark::new(squiggle.spot, class, squiggle.message.clone()));
    }
    marks
}

/// What the innermost declaration at `offset` stands for.
fn focus_at(state: State, file: FileRef, offset: u32) -> Option<Focus> {
    let anchors = state.anchors.read_untracked();
    let is_around =
        |anchor: &&Anchor| anchor.spot.file == file && (anchor.spot.from..=anchor.spot.to).contains(&offset);
    let innermost =
        anchors.iter().filter(is_around).min_by_key(|anchor| anchor.spot.to - anchor.spot.from)?;
    Some(innermost.focus.clone())
}

/// The declarations of what the focus touches: the leaves, and an aggregate that is itself in focus.
fn related(state: State, file: FileRef) -> Vec<Mark> {
    let Some(link) = linked::focused_link(state) else { return Vec::new() };
    let mut marks = Vec::new();
    for anchor in state.anchors.read().iter().filter(|anchor| anchor.spot.file == file) {
        let is_related =
            anchor.focus.link == link || (!anchor.is_aggregate && anchor.focus.link.overlaps(&link));
        let mark = Mark::new(anchor.spot, "related".to_owned(), String::new());
        if is_related && !marks.contains(&mark) {
            marks.push(mark);
        }
    }
    marks
}
