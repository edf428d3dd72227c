//! Rows of lanes on a byte ruler.

use argscope_core::Choice;
use argscope_core::query::{Cell, Lane, ROW_BYTES, Row};
use leptos::prelude::*;
use serde::Serialize;

use super::widgets;
use crate::engine::Drawing;
use crate::state::{Focus, State};

/// A section's heading and ruler, or one of its rows, with the section's number.
#[derive(Clone, PartialEq, Serialize)]
enum Part {
    Heading(usize, String),
    Row(usize, Row),
}

/// Only the rows that a keystroke changes are drawn again.
pub fn diagram(state: State) -> AnyView {
    let parts =
        Memo::new(move |_| state.drawing.with(|drawing| drawing.iter().flat_map(parts).collect::<Vec<_>>()));
    let is_long = move || {
        parts.with(|parts| parts.iter().any(|part| matches!(part, Part::Row(_, row) if row.offset > 0xfff)))
    };
    let draw = move |part| match part {
        Part::Heading(_, title) => heading(title),
        Part::Row(_, own) => row(state, &own),
    };
    let key = |part: &Part| postcard::to_allocvec(part).unwrap_or_default();
    view! {
        <div class="diagram" class:long=is_long><For each=move || parts.get() key=key children=draw /></div>
    }
    .into_any()
}

/// Places in the text shift with every keystroke, and nothing drawn here shows them.
fn parts(drawing: &Drawing) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, section) in
        drawing.diagram.sections.iter().enumerate().filter(|(_, section)| !section.rows.is_empty())
    {
        parts.push(Part::Heading(index, section.title.clone()));
        for mut row in section.rows.iter().cloned() {
            row.lanes.iter_mut().flat_map(|lane| &mut lane.cells).for_each(|cell| cell.source = None);
            parts.push(Part::Row(index, row));
        }
    }
    parts
}

fn heading(title: String) -> AnyView {
    let numbers = (0..ROW_BYTES).map(|byte| view! { <span>{byte.to_string()}</span> }).collect_view();
    view! {
        {(!title.is_empty()).then(|| view! { <h3>{title}</h3> })}
        <div class="ruler" aria-hidden="true">{numbers}</div>
    }
    .into_any()
}

fn row(state: State, row: &Row) -> AnyView {
    let content = match &row.fold {
        Some(fold) => {
            let link = fold.link;
            widgets::button("fold", fold.label.clone(), move || state.open_fold(link))
        }
        None => view! { <div>{row.lanes.iter().map(|own| lane(state, own)).collect_view()}</div> }.into_any(),
    };
    view! { <div class="row"><span class="offset">{format!("{:#04x}", row.offset)}</span> {content}</div> }
        .into_any()
}

fn lane(state: State, lane: &Lane) -> AnyView {
    let kind = lane.kind.name();
    let cells = lane.cells.iter().map(|own| cell(state, own)).collect_view();
    view! { <div class=format!("lane {kind}") data-kind=kind>{cells}</div> }.into_any()
}

fn cell(state: State, cell: &Cell) -> AnyView {
    let is_tiny = cell.width <= 8;
    let base = format!("cell {} {}", cell.style.name(), widgets::hue(cell.argument));
    let class = widgets::classes(
        &base,
        [("continued", cell.is_continued), ("continues", cell.continues), ("tiny", is_tiny)],
    );
    let label = if is_tiny { cell.label.trim_matches(['[', ']']) } else { &cell.label };
    let detail = Some(&cell.detail).filter(|detail| !is_tiny && !detail.is_empty());
    let content = [label]
        .into_iter()
        .chain(detail.map(String::as_str))
        .map(|text| view! { <span>{text.to_owned()}</span> })
        .collect_view();
    let focus = Focus { link: cell.link, explanation: cell.explanation.clone() };
    widgets::linked(
        state,
        focus,
        class,
        format!("--start:{};--width:{}", cell.start, cell.width),
        content.into_any(),
    )
}
