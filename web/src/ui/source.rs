//! The first column: side A's files, then side B's or a launch's kernel, and under them the problems.

use argscope_web_engine::{FileRef, SideId, Subject};
use leptos::prelude::*;

use super::dropping::{self, Pick};
use super::{chips, chooser, editor, pickers, problems, tabs, widgets};
use crate::document;
use crate::files::Destination;
use crate::state::State;

pub fn column(state: State) -> AnyView {
    let open = tabs::open_file(state, SideId::A);
    let is_comparing = state.watch(|document| document.other.is_some());
    let side_b = widgets::live(move || if is_comparing.get() { side_b(state) } else { Vec::new() });
    let parts = vec![
        tabs::strip(state, SideId::A),
        editor::editor(state, "Source", open),
        kernel_editor(state, open),
        side_b,
        problems::list(state),
    ];
    widgets::group("sources", parts)
}

/// A launch is linked to two sources, so the kernel's file is shown too unless it is the open one.
fn kernel_editor(state: State, open: Memo<FileRef>) -> AnyView {
    // Typing there can hide the kernel from its launch for a moment, and the editor must not go with it.
    let kernel_file = Memo::new(move |last: Option<&Option<FileRef>>| {
        let drawing = state.drawing.read();
        let launch = drawing.as_ref().filter(|drawing| matches!(drawing.subject, Subject::Launch(_)))?;
        launch.kernel_spot.map(|spot| spot.file).or(last.copied().flatten())
    });
    let file_count = state.watch(|document| document.main.request.files.len() + 1);
    let shown = Memo::new(move |_| {
        kernel_file.get().filter(|file| *file != open.get() && file.index < file_count.get())
    });
    widgets::live(move || {
        let Some(file) = shown.get() else { return Vec::new() };
        let name = state.watch(move |document| {
            document::file_names(&document.main).get(file.index).cloned().unwrap_or_default()
        });
        let name = widgets::live(move || vec![widgets::span("value", document::display_name(&name.read()))]);
        let caption = widgets::group("toolbar", vec![widgets::span("title", "Kernel"), name]);
        vec![caption, editor::editor(state, "Source of the kernel", Memo::new(move |_| file))]
    })
}

fn side_b(state: State) -> Vec<AnyView> {
    let shares_text = state.watch(|document| document.shares_text);
    let controls = vec![
        widgets::span("title", "Side B"),
        widgets::toggle(
            "button",
            "Same text".into_any(),
            move || shares_text.get(),
            move || state.toggle_same_text(),
        ),
        dropping::picker(state, "button", "Open files…", Pick::Files, Destination::SideB),
        chooser::chooser(state, SideId::B),
        pickers::pickers(state, SideId::B),
        chips::row(state, SideId::B),
    ];
    let files = widgets::live(move || {
        if shares_text.get() {
            return Vec::new();
        }
        vec![
            tabs::strip(state, SideId::B),
            editor::editor(state, "Source of side B", tabs::open_file(state, SideId::B)),
        ]
    });
    vec![
        view! { <div class="toolbar second" role="group" aria-label="Side B">{controls}</div> }.into_any(),
        files,
    ]
}
