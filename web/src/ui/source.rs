//! The first column: an editor for each side, linked to the diagram.

use argscope_core::Choice;
use argscope_core::query::{Cell, CellStyle};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Serialize;
use wasm_bindgen::closure::Closure;

use super::{chooser, problems, settings, widgets};
use crate::engine::{Drawing, Problem};
use crate::host::{Editor, to_js};
use crate::state::{Focus, State, side_of};

pub type EditorHandle = StoredValue<Option<Editor>, LocalStorage>;

#[derive(Serialize)]
struct Mark {
    from: u32,
    to: u32,
    class: String,
    title: String,
}

pub fn column(state: State) -> AnyView {
    let is_comparing = Memo::new(move |_| state.document.with(|document| document.other.is_some()));
    view! { {editor(state, 0)} {move || is_comparing.get().then(|| second_side(state))} }.into_any()
}

fn second_side(state: State) -> AnyView {
    let shares_text = Memo::new(move |_| state.document.with(|document| document.shares_text));
    let toggle = move || state.edit(|document| document.shares_text = !document.shares_text);
    let content = move || {
        if shares_text.get() {
            problems::list(state, 1, StoredValue::new_local(None))
        } else {
            editor(state, 1)
        }
    };
    view! {
        <div class="toolbar second" role="group" aria-label="Side B">
            <b>"Side B"</b>
            {widgets::toggle("button", "Same text", move || shares_text.get(), toggle)}
            {file_chooser(state, 1, "button")}
            {chooser::chooser(state, 1)}
            {settings::pickers(state, 1)}
        </div>
        {content}
    }
    .into_any()
}

pub fn file_chooser(state: State, side: usize, class: &'static str) -> AnyView {
    let input = NodeRef::<leptos::html::Input>::new();
    let open = move |_| {
        if let Some((input, files)) = input.get().and_then(|input| Some((input.clone(), input.files()?))) {
            spawn_local(crate::files::open(state, side, files.into()));
            input.set_value("");
        }
    };
    view! {
        {widgets::button(class, "Open files…", move || input.get().iter().for_each(|input| input.click()))}
        <input type="file" multiple hidden node_ref=input on:change=open />
    }
    .into_any()
}

fn editor(state: State, side: usize) -> AnyView {
    let (parent, handle): (_, EditorHandle) =
        (NodeRef::<leptos::html::Div>::new(), StoredValue::new_local(None));
    let (language, problems) =
        (state.side(side, |view| view.toolchain.language), state.side(side, |view| view.problems.clone()));
    let with_editor = move |action: &dyn Fn(&Editor)| {
        if let Some(parent) = parent.get() {
            let editor = handle.get_value().unwrap_or_else(|| create(state, side, &parent));
            handle.set_value(Some(editor.clone()));
            action(&editor);
        }
    };
    Effect::new(move || {
        state.loads.track();
        with_editor(&|editor| {
            editor.set_text(
                &state.document.with_untracked(|document| side_of(document, side).request.text.clone()),
            )
        });
    });
    Effect::new(move || with_editor(&|editor| editor.set_language(language.get().map_or("", Choice::name))));
    Effect::new(move || {
        with_editor(&|editor| editor.mark("problems", to_js(&squiggles(&problems.get().unwrap_or_default()))))
    });
    let related = Memo::new(move |_| {
        state.focus().filter(|_| side == 0).map(|focus| related(state, &focus)).unwrap_or_default()
    });
    Effect::new(move || {
        let mark = |(from, to)| Mark { from, to, class: "related".to_owned(), title: String::new() };
        with_editor(&|editor| {
            editor.mark("related", to_js(&related.get().into_iter().map(mark).collect::<Vec<_>>()))
        });
    });
    on_cleanup(move || handle.try_get_value().flatten().iter().for_each(Editor::destroy));
    view! {
        <div class="editor" class:second={side == 1} node_ref=parent></div>
        {problems::list(state, side, handle)}
    }
    .into_any()
}

fn create(state: State, side: usize, parent: &web_sys::HtmlElement) -> Editor {
    let on_change = move |text: String, is_replaced: bool| {
        state.edit_side(side, |own| {
            own.request.text = text;
            // What named the old text, or its parameters, says nothing about a new one.
            if is_replaced {
                let options = &mut own.request.options;
                (own.function, own.request.name, options.unused, options.out, options.instantiate) =
                    Default::default();
            }
        });
    };
    let on_point = move |offset: Option<u32>| {
        let focus = offset
            .filter(|_| side == 0 && !state.is_stale.get_untracked())
            .and_then(|offset| at(state, offset));
        if state.hovered.with_untracked(|old| *old != focus) {
            state.hovered.set(focus);
        }
    };
    let (on_change, on_point) =
        (Closure::<dyn Fn(String, bool)>::new(on_change), Closure::<dyn Fn(Option<u32>)>::new(on_point));
    Editor::new(
        parent,
        ["Source", "Source of side B"][side],
        on_change.into_js_value(),
        on_point.into_js_value(),
    )
}

fn squiggles(problems: &[Problem]) -> Vec<Mark> {
    let mark = |problem: &Problem| {
        let ((from, to), tone) = (problem.range?, problems::tone(problem.diagnostic.severity));
        Some(Mark { from, to, class: format!("squiggle {tone}"), title: problem.diagnostic.message.clone() })
    };
    problems.iter().filter_map(mark).collect()
}

fn cells(drawing: &Option<Drawing>) -> impl Iterator<Item = &Cell> {
    let rows = drawing.iter().flat_map(|drawing| &drawing.diagram.sections).flat_map(|section| &section.rows);
    rows.flat_map(|row| &row.lanes).flat_map(|lane| &lane.cells)
}

/// What the innermost declaration at `offset` stands for.
fn at(state: State, offset: u32) -> Option<Focus> {
    state.drawing.with_untracked(|drawing| {
        let around = cells(drawing).filter_map(|cell| {
            Some((cell.source.filter(|(from, to)| (*from..=*to).contains(&offset))?, cell))
        });
        let (_, cell) = around.min_by_key(|((from, to), _)| to - from)?;
        Some(Focus { link: cell.link, explanation: cell.explanation.clone() })
    })
}

/// The declarations of what the focus touches: the leaves, and an aggregate that it is itself.
fn related(state: State, focus: &Focus) -> Vec<(u32, u32)> {
    let is_related = |cell: &&Cell| {
        cell.link == focus.link || (cell.style != CellStyle::Aggregate && cell.link.overlaps(&focus.link))
    };
    let mut ranges: Vec<_> = state
        .drawing
        .with_untracked(|drawing| cells(drawing).filter(is_related).filter_map(|cell| cell.source).collect());
    ranges.sort_unstable();
    ranges.dedup();
    ranges
}
