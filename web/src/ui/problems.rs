//! The diagnostics under the editors, each with what can be done about it in one step.

use std::rc::Rc;

use argscope_web_engine::{Place, Problem, Remedy, SideId};
use leptos::prelude::*;

use super::dropping::{self, Pick};
use super::widgets::{self, Field};
use crate::files::Destination;
use crate::settings::Setting;
use crate::state::State;

const MAX_HEADERS: usize = 8;

pub fn list(state: State) -> AnyView {
    let listed = Memo::new(move |_| state.problems.read().listed.clone());
    let unlisted = Memo::new(move |_| state.problems.read().unlisted);
    let missing =
        [SideId::A, SideId::B].map(|side| (side, state.side_view(side, |view| view.missing_headers.clone())));
    let is_comparing = state.watch(|document| document.other.is_some());
    let shares_text = state.watch(|document| document.shares_text);
    widgets::live(move || {
        let mut items: Vec<AnyView> =
            listed.get().into_iter().map(|problem| item(state, problem, is_comparing.get())).collect();
        if unlisted.get() > 0 {
            let count = format!("{} more are not listed.", unlisted.get());
            items.push(view! { <li class="note faint">{count}</li> }.into_any());
        }
        for (side, headers) in missing.into_iter().take(if shares_text.get() { 1 } else { 2 }).rev() {
            items.splice(0..0, missing_headers(state, side, headers.get().unwrap_or_default()));
        }
        if items.is_empty() {
            return Vec::new();
        }
        vec![view! { <ul class="problems" tabindex="0" aria-label="Problems">{items}</ul> }.into_any()]
    })
}

/// They are listed whether or not anything depends on them. What does has a problem of its own.
fn missing_headers(state: State, side: SideId, mut names: Vec<String>) -> Option<AnyView> {
    if names.is_empty() {
        return None;
    }
    let unnamed = names.split_off(names.len().min(MAX_HEADERS));
    let heading = if side == SideId::A { "Headers not found" } else { "Headers not found on B" };
    let rest = (!unnamed.is_empty()).then(|| {
        let names = widgets::paragraph("faint", &unnamed.join(", "));
        view! { <details><summary>{format!("{} more", unnamed.len())}</summary> {names}</details> }
    });
    Some(
        view! { <li class="note"><b>{heading}</b> {header_buttons(state, side, names)} {rest}</li> }
            .into_any(),
    )
}

fn item(state: State, problem: Problem, is_comparing: bool) -> AnyView {
    let tone = widgets::tone_name(problem.tone);
    let heading = match problem.side {
        _ if !is_comparing => tone.to_owned(),
        SideId::A => format!("{tone} on A"),
        SideId::B => format!("{tone} on B"),
    };
    let place =
        problem.place.map(|Place { label, spot }| widgets::button("place", label, move || state.go_to(spot)));
    let help = problem.help.map(|help| widgets::paragraph("faint", &help));
    let remedy = problem.remedy.map(|offered| remedy(state, problem.side, offered));
    view! {
        <li class=tone>
            <p><b>{heading}</b> " " {widgets::prose(&problem.message)} " " {place} " " {widgets::guide("guide", "docs", &problem.guide)}</p>
            {help}
            {remedy}
        </li>
    }
    .into_any()
}

fn remedy(state: State, side: SideId, remedy: Remedy) -> AnyView {
    let field = |name: String, placeholder: &str| Field { name, placeholder: placeholder.to_owned() };
    match remedy {
        Remedy::Apply { file, edits } => {
            widgets::button("button small", "Apply", move || state.apply(file, edits.clone()))
        }
        Remedy::AddHeader(name) => header_buttons(state, side, vec![name]),
        Remedy::DefineMacro(name) => {
            let fields = vec![field(format!("Value of {name}"), &format!("value of {name}"))];
            setting_form(state, side, Setting::Defines, fields, "Define", move |values| {
                match values[0].as_str() {
                    "" => name.clone(),
                    value => format!("{name}={value}"),
                }
            })
        }
        Remedy::Instantiate { name, parameters } => {
            let fields = vec![field(format!("Template arguments of {name}"), &parameters)];
            setting_form(state, side, Setting::Instantiate, fields, "Instantiate", move |values| {
                format!("{name}<{}>", values[0])
            })
        }
        Remedy::AssumeSize(name) => {
            let fields = vec![
                field(format!("Size of {name} in bytes"), "size"),
                field(format!("Alignment of {name} in bytes"), "align"),
            ];
            setting_form(state, side, Setting::Assume, fields, "Assume", move |values| {
                format!("{name}={}:{}", values[0], values[1])
            })
        }
    }
}

/// `spell` makes the setting's value of what was typed.
fn setting_form(
    state: State,
    side: SideId,
    setting: Setting,
    fields: Vec<Field>,
    verb: &'static str,
    spell: impl Fn(&[String]) -> String + 'static,
) -> AnyView {
    widgets::slow_form(
        fields,
        verb,
        Rc::new(move |values| Box::pin(state.enter_setting(setting, side, spell(values)))),
    )
}

fn header_buttons(state: State, side: SideId, names: Vec<String>) -> AnyView {
    let paste = |name: String| {
        widgets::button("button small wrapping", format!("Paste {name}"), move || state.open_tab(side, &name))
    };
    let mut buttons: Vec<AnyView> = names.into_iter().map(paste).collect();
    buttons.push(dropping::picker(
        state,
        "button small",
        "Choose files…",
        Pick::Files,
        Destination::AddTo(side),
    ));
    widgets::group("buttons", buttons)
}
