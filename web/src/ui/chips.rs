//! Everything besides the files that decides one side's answer, each as a chip that can be removed.
//! The switches that the text tests follow, as toggles.

use argscope_web_engine::SideId;
use leptos::prelude::*;

use super::widgets;
use crate::document;
use crate::settings::Setting;
use crate::state::State;

pub fn row(state: State, side: SideId) -> AnyView {
    let label = match side {
        SideId::A => "Options in force",
        SideId::B => "Options of side B in force",
    };
    let parts = vec![options(state, side), buffer(state, side), partner(state, side), switches(state, side)];
    view! { <div class="chips" role="group" aria-label=label>{parts}</div> }.into_any()
}

fn chip(kind: &str, value: String, remove: impl Fn() + 'static) -> AnyView {
    let remover = widgets::remover(format!("Remove {kind} {value}"), remove);
    widgets::group("chip", vec![widgets::span("faint", kind), widgets::span("value", value), remover])
}

fn options(state: State, side: SideId) -> AnyView {
    let options = state.options(side);
    let displaced = state.watch(move |document| document::side(document, side).displaced_target.clone());
    widgets::live(move || {
        let options = options.read();
        let mut chips = Vec::new();
        for setting in Setting::ALL {
            for value in setting.values(&options) {
                let description =
                    match displaced.get().filter(|gpu| setting == Setting::Target && !gpu.is_empty()) {
                        Some(gpu) => format!("{value}, until a release knows {gpu}"),
                        None => setting.describe(&value),
                    };
                chips.push(chip(setting.label(), description, move || {
                    state.remove_setting(setting, side, &value)
                }));
            }
        }
        chips
    })
}

fn buffer(state: State, side: SideId) -> AnyView {
    const SHOWN_CHARACTERS: usize = 11;
    let beginning = state.watch(move |document| {
        let dump = document.buffer.trim();
        let is_in_force = side == SideId::A && !dump.is_empty();
        is_in_force.then(|| dump.chars().take(SHOWN_CHARACTERS).chain(['…']).collect::<String>())
    });
    let draw = move |beginning| {
        chip("Buffer", beginning, move || {
            state.discard_files("The buffer was removed.".to_owned(), |document| document.buffer.clear())
        })
    };
    widgets::live(move || beginning.get().into_iter().map(draw).collect())
}

/// Side B's function, where the user has overruled the pairing.
fn partner(state: State, side: SideId) -> AnyView {
    let chosen = state.watch(move |document| {
        let other = document.other.as_ref().filter(|other| side == SideId::B && !other.is_alone);
        other?.function.clone()
    });
    let draw = move |name| chip("Paired with", name, move || state.choose_function(side, None));
    widgets::live(move || chosen.get().into_iter().map(draw).collect())
}

/// A switch that is turned on is a macro like any other, and its chip turns it off.
fn switches(state: State, side: SideId) -> AnyView {
    let switches = state.side_view(side, |view| view.switches.clone());
    let shares_text = state.watch(|document| document.shares_text);
    let draw = move |name: String| {
        let scope = if side == SideId::B && shares_text.get() { "Define on B" } else { "Define" };
        let label = vec![widgets::span("faint", scope), widgets::span("value", name.clone())].into_any();
        widgets::toggle(
            "chip switch",
            label,
            || false,
            move || state.add_setting(Setting::Defines, side, &name),
        )
    };
    widgets::live(move || switches.get().unwrap_or_default().into_iter().map(draw).collect())
}
