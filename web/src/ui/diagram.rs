//! Rows of lanes on a byte ruler.

use argscope_core::Choice;
use argscope_core::query::{Cell, Lane, ROW_BYTES, Row, Section};
use leptos::prelude::*;

use super::widgets;
use crate::engine::Drawing;
use crate::state::{Focus, State};

pub fn diagram(state: State, drawing: &Drawing) -> AnyView {
    let sections = drawing.diagram.sections.iter().filter(|section| !section.rows.is_empty());
    let is_long = sections.clone().flat_map(|section| section.rows.last()).any(|row| row.offset > 0xfff);
    let class = widgets::classes("diagram", [("long", is_long)]);
    view! { <div class=class>{sections.map(|own| section(state, own)).collect_view()}</div> }.into_any()
}

fn section(state: State, section: &Section) -> AnyView {
    view! {
        <div>
            {Some(section.title.clone()).filter(|title| !title.is_empty()).map(|title| view! { <h3>{title}</h3> })}
            <div class="ruler" aria-hidden="true">{(0..ROW_BYTES).map(|byte| view! { <span>{byte.to_string()}</span> }).collect_view()}</div>
            {section.rows.iter().map(|own| row(state, own)).collect_view()}
        </div>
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
    view! { <div class=format!("lane {kind}") data-kind=kind>{lane.cells.iter().map(|own| cell(state, own)).collect_view()}</div> }.into_any()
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
