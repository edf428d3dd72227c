//! Small controls that the rest is made of. They erase their types, which keeps the download small.

use std::rc::Rc;

use argscope_core::query::Link;
use leptos::prelude::*;

use crate::state::{Focus, State};

pub fn classes<const N: usize>(base: &str, extras: [(&str, bool); N]) -> String {
    extras.iter().filter(|extra| extra.1).fold(base.to_owned(), |all, extra| all + " " + extra.0)
}

pub fn hue(argument: Option<usize>) -> String {
    const HUES: usize = 6;
    argument.map(|index| format!("hue-{}", index % HUES)).unwrap_or_default()
}

pub fn button(class: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    fn erased(class: &'static str, label: String, action: Rc<dyn Fn()>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }.into_any()
    }
    erased(class, label.into(), Rc::new(action))
}

pub fn toggle(
    class: &'static str,
    label: impl Into<String>,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    fn erased(class: &'static str, label: String, is_on: Signal<bool>, action: Rc<dyn Fn()>) -> AnyView {
        let pressed = move || is_on.get().to_string();
        view! {
            <button type="button" class=class aria-pressed=pressed on:click=move |_| action()>{label}</button>
        }
        .into_any()
    }
    erased(class, label.into(), Signal::derive(is_on), Rc::new(action))
}

/// An entry of a menu, which closes it.
pub fn choice(label: String, tag: String, is_current: bool, action: Rc<dyn Fn()>) -> AnyView {
    view! {
        <button type="button" class="choice" aria-current=is_current.to_string() on:click=move |_| action()>
            <span>{label}</span> <span class="faint">{tag}</span>
        </button>
    }
    .into_any()
}

pub fn menu(class: &'static str, label: AnyView, content: AnyView) -> AnyView {
    view! {
        <details class=class>
            <summary><span>{label}</span></summary>
            <div class="sheet">{content}</div>
        </details>
    }
    .into_any()
}

/// `options` are pairs of a value and its label.
pub fn select(
    name: String,
    options: Vec<(String, String)>,
    value: &str,
    pick: Rc<dyn Fn(String)>,
) -> AnyView {
    let option = |(own, label): (String, String)| {
        view! { <option prop:selected={own == value} value={own.clone()}>{label}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    let change = move |event| pick(event_target_value(&event));
    view! { <select aria-label=name on:change=change>{options}</select> }.into_any()
}

/// A message, with what it has in backticks as code.
pub fn prose(text: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect_view().into_any()
}

pub fn callout(tone: &str, title: String, body: Vec<AnyView>) -> AnyView {
    view! { <div class=format!("callout {tone}")><b>{title}</b> {body}</div> }.into_any()
}

pub fn paragraph(class: &'static str, text: &str) -> AnyView {
    view! { <p class=class>{prose(text)}</p> }.into_any()
}

pub fn is_lit(state: State, link: Link) -> bool {
    let overlaps = |focus: &Option<Focus>| focus.as_ref().map(|focus| focus.link.overlaps(&link));
    state.hovered.with(overlaps).or_else(|| state.pinned.with(overlaps)).unwrap_or(false)
}

/// Something that lights its relatives when it is pointed at or focused, and pins them when it is clicked.
pub fn linked(state: State, focus: Focus, class: String, style: String, content: AnyView) -> AnyView {
    let (link, label, focus) = (focus.link, focus.explanation.clone(), Rc::new(focus));
    let hover = |focus: Rc<Focus>| move || state.hovered.set(Some((*focus).clone()));
    let (enter, arrive) = (hover(focus.clone()), hover(focus.clone()));
    let pin = move |_| {
        state
            .pinned
            .update(|pinned| *pinned = Some((*focus).clone()).filter(|new| pinned.as_ref() != Some(new)))
    };
    let is_lit = Memo::new(move |_| is_lit(state, link));
    view! {
        <button
            type="button"
            tabindex="-1"
            class=move || classes(&class, [("lit", is_lit.get())])
            style=style
            aria-label=label
            on:mouseenter=move |_| enter()
            on:focus=move |_| arrive()
            on:mouseleave=move |_| state.hovered.set(None)
            on:blur=move |_| state.hovered.set(None)
            on:click=pin
        >
            {content}
        </button>
    }
    .into_any()
}
