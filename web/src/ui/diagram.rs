//! Rows of lanes on a byte ruler. Only the rows that a keystroke changes are drawn again.

use argscope_core::Choice;
use argscope_core::query::{Cell, Lane, Link, ROW_BYTES, Row};
use argscope_web_engine::{Drawing, Focus};
use leptos::prelude::*;
use serde::Serialize;

use super::{linked, widgets};
use crate::host;
use crate::state::State;

/// From here on an offset has more digits than the usual gutter holds.
const LONG_OFFSET: u64 = 0x1000;
/// In bits. A cell this narrow has room for a short label alone.
const TINY_CELL: u8 = 8;

#[derive(Clone, PartialEq, Serialize)]
enum Part {
    /// A section's title and its ruler.
    Heading {
        section: u32,
        title: String,
    },
    Row {
        section: u32,
        row: Row,
    },
}

/// An overview has one low line for each row, so that a large struct is in sight with all of its holes.
pub fn diagram(state: State, is_overview: Signal<bool>) -> AnyView {
    let parts = state.drawn(parts);
    let is_long = move || {
        parts.read().iter().any(|part| matches!(part, Part::Row { row, .. } if row.address >= LONG_OFFSET))
    };
    let draw = move |part| match part {
        Part::Heading { section, title } => heading(state, section, title),
        Part::Row { row: drawn, .. } => row(state, &drawn),
    };
    let class = move || widgets::classes("diagram", &[("long", is_long()), ("overview", is_overview.get())]);
    view! { <div class=class>{widgets::keyed(move || parts.get(), draw)}</div> }.into_any()
}

fn parts(drawing: &Drawing) -> Vec<Part> {
    let mut parts = Vec::new();
    for (section, drawn) in (0..).zip(&drawing.diagram.sections) {
        if !drawn.rows.is_empty() {
            parts.push(Part::Heading { section, title: drawn.title.clone() });
        }
        parts.extend(drawn.rows.iter().map(|row| Part::Row { section, row: row.clone() }));
    }
    parts
}

fn heading(state: State, section: u32, title: String) -> AnyView {
    let title = (!title.is_empty()).then(|| view! { <h3>{title}</h3> });
    let ticks = (0..ROW_BYTES).map(|column| tick(state, section, column)).collect_view();
    view! { {title} <div class="ruler" aria-hidden="true">{ticks}</div> }.into_any()
}

/// It lights up under whatever is in focus. Pointing at it focuses its byte of the row below.
fn tick(state: State, section: u32, column: u64) -> AnyView {
    let is_lit = move || linked::focused_link(state).is_some_and(|link| link.covers_column(section, column));
    let hover = move |event: web_sys::MouseEvent| {
        let Some(row_offset) = host::offset_under_ruler(&event_target(&event)) else { return };
        let byte = row_offset as u64 + column;
        let description = format!("at {byte:#x}. What lies there is lit.");
        state.hovered.set(Some(Focus::new(Link::byte(section, byte), format!("Byte {byte}"), description)));
    };
    view! {
        <span class=move || is_lit().then_some("lit") on:mouseenter=hover on:mouseleave=move |_| state.hovered.set(None)>
            {column.to_string()}
        </span>
    }
    .into_any()
}

fn row(state: State, row: &Row) -> AnyView {
    let content = match &row.fold {
        Some(fold) => {
            let link = fold.link;
            widgets::button("fold", fold.label.clone(), move || state.open_fold(link))
        }
        None => widgets::group("", row.lanes.iter().map(|drawn| lane(state, drawn)).collect()),
    };
    let offset = widgets::span("offset", format!("{:#04x}", row.address));
    view! { <div class="row" data-offset=row.offset.to_string()>{offset} {content}</div> }.into_any()
}

fn lane(state: State, lane: &Lane) -> AnyView {
    let kind = lane.kind.name();
    let cells: Vec<AnyView> = lane.cells.iter().map(|drawn| cell(state, drawn)).collect();
    view! { <div class=format!("lane {kind}") data-kind=kind>{cells}</div> }.into_any()
}

fn cell(state: State, cell: &Cell) -> AnyView {
    let is_tiny = cell.width <= TINY_CELL;
    let base = format!("cell {} {}", cell.style.name(), widgets::hue(cell.argument));
    let class = widgets::classes(
        &base,
        &[("continued", cell.is_continued), ("continues", cell.continues), ("tiny", is_tiny)],
    );
    let style = format!("--start:{};--width:{}", cell.start, cell.width);

    let label = if is_tiny { cell.label.trim_matches(['[', ']']) } else { &cell.label };
    let mut content = vec![widgets::span("", label)];
    if !is_tiny && !cell.detail.is_empty() {
        content.push(widgets::span("", &cell.detail));
    }
    linked::button(state, Focus::of(cell), class, style, content.into_any())
}
