//! The table of parameters, with the marks that can be put on one. Only the rows that change are drawn again.

use std::rc::Rc;

use argscope_core::query::Argument;
use argscope_web_engine::{Drawing, Focus, SideId, Subject};
use leptos::prelude::*;

use super::linked;
use super::toggle::Toggle;
use super::widgets::{self, Field};
use crate::settings::Setting;
use crate::state::State;

const MAX_ROWS: usize = 100;

/// What the rows have in common.
#[derive(Clone, PartialEq)]
struct Frame {
    function: String,
    row_count: usize,
    is_placed: bool,
    /// It is a device function, whose parameters are in registers and not at offsets.
    has_sections: bool,
}

fn frame(drawing: &Drawing) -> Option<Frame> {
    let Subject::Function(function) = &drawing.subject else { return None };
    let diagram = &drawing.diagram;
    (!diagram.legend.is_empty()).then(|| Frame {
        function: function.clone(),
        row_count: diagram.legend.len(),
        is_placed: diagram.legend.iter().any(|argument| !argument.place.is_empty()),
        has_sections: diagram.sections.iter().any(|section| !section.title.is_empty()),
    })
}

pub fn legend(state: State) -> AnyView {
    let frame = state.drawn(frame);
    widgets::live(move || frame.get().map(|frame| table(state, &frame)).unwrap_or_default())
}

fn table(state: State, frame: &Frame) -> Vec<AnyView> {
    let rows: Vec<AnyView> = (0..frame.row_count.min(MAX_ROWS))
        .map(|index| live_row(state, frame.function.clone(), index))
        .collect();
    let place = widgets::span(
        if frame.is_placed { "" } else { "unseen" },
        if frame.has_sections { "In" } else { "Offset" },
    );
    let table = view! {
        <table class="legend">
            <thead>
                <tr>
                    <th>"Name"</th>
                    <th>"Type"</th>
                    <th class="number">{place}</th>
                    <th class="number">"Size"</th>
                    <th class="number optional">"Align"</th>
                    <th class="marks">"Treat as"</th>
                </tr>
            </thead>
            <tbody>{rows}</tbody>
        </table>
    };
    let mut views = vec![table.into_any()];
    if frame.row_count > MAX_ROWS {
        views.push(widgets::paragraph("remarks", "The JSON export lists the rest."));
    }
    views
}

fn live_row(state: State, function: String, index: usize) -> AnyView {
    let argument = Memo::new(move |_| state.drawing.read().as_ref()?.diagram.legend.get(index).cloned());
    widgets::live(move || {
        argument.get().into_iter().map(|argument| row(state, &function, index, argument)).collect()
    })
}

fn row(state: State, function: &str, index: usize, argument: Argument) -> AnyView {
    let marks = marks(state, function, &argument);
    let Argument { name, type_name, place, size, align, passing, link, .. } = argument;
    let focus =
        link.map(|link| Focus::new(link, name.clone(), format!("{type_name}, size {size}. {passing}")));
    let passing = (!passing.is_empty()).then(|| widgets::paragraph("", &passing));
    let is_lit = move || link.is_some_and(|link| linked::is_lit(state, link));
    view! {
        <tr
            class=move || is_lit().then_some("lit")
            on:mouseenter=move |_| state.hovered.set(focus.clone())
            on:mouseleave=move |_| state.hovered.set(None)
        >
            <td class=format!("name {}", widgets::hue(Some(index)))><code>{name}</code></td>
            <td><code>{type_name}</code> {passing}</td>
            <td class="number">{place}</td>
            <td class="number">{size}</td>
            <td class="number optional">{align}</td>
            <td class="marks">{marks}</td>
        </tr>
    }
    .into_any()
}

fn marks(state: State, function: &str, argument: &Argument) -> Vec<AnyView> {
    let selector = format!("{function}:{}", argument.name);
    let mut marks = Vec::new();
    if argument.can_be_out && argument.lacks_pointee {
        marks.push(stored_type(state, selector.clone()));
    } else if argument.can_be_out {
        marks.push(checkbox(state, Setting::Out, "out", &argument.name, selector.clone()));
    }
    if argument.can_be_unused {
        marks.push(checkbox(state, Setting::Unused, "unused", &argument.name, selector));
    }
    marks
}

fn checkbox(
    state: State,
    setting: Setting,
    label: &'static str,
    parameter: &str,
    selector: String,
) -> AnyView {
    let name = format!("Treat {parameter} as {label}");
    Toggle { setting, side: SideId::A, value: selector }.checkbox(state, label, name)
}

/// An opaque pointer does not say what is stored through it, so marking it takes a type.
fn stored_type(state: State, selector: String) -> AnyView {
    let field = Field {
        name: format!("Type stored through {selector}, to make it an out-argument"),
        placeholder: "type".to_owned(),
    };
    let submit = move |values: &[String]| {
        if values[0].is_empty() {
            return Err("Give a type, such as `i32`.".to_owned());
        }
        state.add_setting(Setting::Out, SideId::A, &format!("{selector}={}", values[0]));
        Ok(())
    };
    widgets::form(vec![field], "out", Rc::new(submit))
}
