//! Small controls that the rest is made of. They know nothing of the state.
//!
//! They erase their types, so that each is compiled once, which keeps the download small.

use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

use argscope_web_engine::Tone;
use leptos::prelude::*;
use leptos::task::spawn_local;

/// `base`, and those of `extras` that apply.
pub fn classes(base: &str, extras: &[(&str, bool)]) -> String {
    let mut all = base.to_owned();
    for (class, applies) in extras {
        if *applies {
            all.push(' ');
            all.push_str(class);
        }
    }
    all
}

/// The class that gives an argument its colour.
pub fn hue(argument: Option<usize>) -> String {
    const HUES: usize = 6;
    argument.map(|index| format!("hue-{}", index % HUES)).unwrap_or_default()
}

pub fn tone_name(tone: Tone) -> &'static str {
    match tone {
        Tone::Error => "error",
        Tone::Warning => "warning",
        Tone::Note => "note",
        Tone::Good => "good",
    }
}

pub fn span(class: impl Into<String>, text: impl Into<String>) -> AnyView {
    fn erased(class: String, text: String) -> AnyView {
        view! { <span class=class>{text}</span> }.into_any()
    }
    erased(class.into(), text.into())
}

pub fn group(class: impl Into<String>, children: Vec<AnyView>) -> AnyView {
    fn erased(class: String, children: Vec<AnyView>) -> AnyView {
        view! { <div class=class>{children}</div> }.into_any()
    }
    erased(class.into(), children)
}

/// Drawn again whenever a signal that `draw` reads changes.
pub fn live(draw: impl Fn() -> Vec<AnyView> + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn() -> Vec<AnyView> + Send + Sync>) -> AnyView {
        draw.into_any()
    }
    erased(Box::new(draw))
}

pub fn heading(text: &'static str) -> AnyView {
    view! { <h2>{text}</h2> }.into_any()
}

/// A message, with what it has in backticks as code.
pub fn prose(text: &str) -> AnyView {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        let part = part.to_owned();
        let is_code = index % 2 == 1;
        parts.push(if is_code { view! { <code>{part}</code> }.into_any() } else { part.into_any() });
    }
    parts.into_any()
}

pub fn paragraph(class: &'static str, text: &str) -> AnyView {
    view! { <p class=class>{prose(text)}</p> }.into_any()
}

pub fn callout(tone: Tone, title: &str, body: Vec<AnyView>) -> AnyView {
    let class = format!("callout {}", tone_name(tone));
    view! { <div class=class><b>{prose(title)}</b> {body}</div> }.into_any()
}

/// The second click of a double click is ignored: by then another button may have taken this one's place.
fn any_button(
    class: &'static str,
    label: AnyView,
    name: Option<String>,
    is_pressed: Option<Signal<bool>>,
    action: Rc<dyn Fn()>,
) -> AnyView {
    let pressed = move || is_pressed.map(|is_pressed| is_pressed.get().to_string());
    let click = move |event: web_sys::MouseEvent| {
        if event.detail() < 2 || is_pressed.is_some() {
            action();
        }
    };
    view! {
        <button type="button" class=class aria-label=name.clone() title=name aria-pressed=pressed on:click=click>
            {label}
        </button>
    }
    .into_any()
}

pub fn button(class: &'static str, label: impl Into<String>, action: impl Fn() + 'static) -> AnyView {
    any_button(class, label.into().into_any(), None, None, Rc::new(action))
}

/// A cross, which `name` explains.
pub fn remover(name: String, action: impl Fn() + 'static) -> AnyView {
    icon("×", name, action)
}

pub fn icon(sign: &'static str, name: String, action: impl Fn() + 'static) -> AnyView {
    any_button("icon", sign.into_any(), Some(name), None, Rc::new(action))
}

/// A link to a place in the docs. It opens beside the page, which keeps its undo history.
pub fn guide(class: &'static str, label: &str, place: &str) -> AnyView {
    view! { <a class=class href=format!("docs/{place}") target="_blank">{label.to_owned()}</a> }.into_any()
}

pub fn checkbox(label: &'static str, name: String, is_set: Signal<bool>, flip: Rc<dyn Fn()>) -> AnyView {
    view! {
        <label><input type="checkbox" aria-label=name prop:checked=move || is_set.get() on:change=move |_| flip() /> {label}</label>
    }
    .into_any()
}

/// A list that draws again only the items that change.
pub fn keyed<T: Clone + serde::Serialize + Send + Sync + 'static>(
    items: impl Fn() -> Vec<T> + Send + Sync + 'static,
    draw: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    #[derive(Clone)]
    struct Item {
        key: (Vec<u8>, usize),
        draw: Arc<dyn Fn() -> AnyView + Send + Sync>,
    }
    fn erased(items: Box<dyn Fn() -> Vec<Item> + Send + Sync>) -> AnyView {
        view! { <For each=items key=|item| item.key.clone() children=|item| (item.draw)() /> }.into_any()
    }
    let draw = Arc::new(draw);
    erased(Box::new(move || {
        let mut keyed: Vec<Item> = Vec::new();
        for item in items() {
            let bytes = postcard::to_allocvec(&item).unwrap_or_default();
            let repeats = keyed.iter().filter(|earlier| earlier.key.0 == bytes).count();
            let draw = draw.clone();
            keyed.push(Item { key: (bytes, repeats), draw: Arc::new(move || draw(item.clone())) });
        }
        keyed
    }))
}

pub fn search(
    name: &'static str,
    placeholder: Signal<String>,
    text: Signal<String>,
    set: Rc<dyn Fn(String)>,
) -> AnyView {
    view! {
        <input
            type="search"
            aria-label=name
            placeholder=move || placeholder.get()
            prop:value=move || text.get()
            on:input=move |event| set(event_target_value(&event))
        />
    }
    .into_any()
}

pub fn toggle(
    class: &'static str,
    label: AnyView,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + 'static,
) -> AnyView {
    let is_on: Box<dyn Fn() -> bool + Send + Sync> = Box::new(is_on);
    any_button(class, label, None, Some(Signal::derive(is_on)), Rc::new(action))
}

/// An entry of a menu, which closes it.
pub fn choice(label: &str, tag: &str, is_current: bool, action: impl Fn() + 'static) -> AnyView {
    let class = if is_current { "choice current" } else { "choice" };
    any_button(class, vec![span("", label), span("faint", tag)].into_any(), None, None, Rc::new(action))
}

/// `on_open` is for a menu whose entries come from outside the page's state.
pub fn menu(class: &'static str, label: AnyView, content: Vec<AnyView>, on_open: Option<Trigger>) -> AnyView {
    let opening = move || {
        if let Some(on_open) = on_open {
            on_open.notify();
        }
    };
    view! {
        <details class=class>
            <summary on:click=move |_| opening() on:focus=move |_| opening()><span>{label}</span></summary>
            <div class="sheet">{content}</div>
        </details>
    }
    .into_any()
}

pub struct SelectOption {
    pub value: String,
    pub label: String,
}

pub fn select(name: String, options: Vec<SelectOption>, current: &str, pick: Rc<dyn Fn(String)>) -> AnyView {
    let option = |SelectOption { value, label }| {
        view! { <option prop:selected={value == current} value={value.clone()}>{label}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    let change = move |event| pick(event_target_value(&event));
    view! { <select aria-label=name on:change=change>{options}</select> }.into_any()
}

pub struct Field {
    pub name: String,
    pub placeholder: String,
}

/// Takes the fields' trimmed values. The error is a sentence to show beside them.
pub type Submit = Rc<dyn Fn(&[String]) -> Result<(), String>>;

/// Text fields that are submitted by Enter or by the button. A refused value stays in its field, with the reason.
pub fn form(fields: Vec<Field>, verb: &'static str, submit: Submit) -> AnyView {
    slow_form(fields, verb, Rc::new(move |values| Box::pin(std::future::ready(submit(values)))))
}

pub type SlowSubmit = Rc<dyn Fn(&[String]) -> Pin<Box<dyn Future<Output = Result<(), String>>>>>;

/// Like [`form`], where the engine has a say.
pub fn slow_form(fields: Vec<Field>, verb: &'static str, submit: SlowSubmit) -> AnyView {
    let refusal = RwSignal::new(None::<String>);
    let mut values = Vec::new();
    let mut inputs = Vec::new();
    for Field { name, placeholder } in fields {
        let value = RwSignal::new(String::new());
        values.push(value);
        let input = move |event| {
            value.set(event_target_value(&event));
            refusal.set(None);
        };
        inputs.push(view! {
            <input
                aria-label=name
                aria-invalid=move || refusal.read().is_some().to_string()
                placeholder=placeholder
                spellcheck="false"
                autocapitalize="off"
                prop:value=move || value.get()
                on:input=input
            />
        });
    }
    let on_submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let typed: Vec<String> = values.iter().map(|value| value.get_untracked().trim().to_owned()).collect();
        let (outcome, values) = (submit(&typed), values.clone());
        // The form may be gone by then.
        spawn_local(async move {
            match outcome.await {
                Ok(()) => values.iter().for_each(|value| _ = value.try_set(String::new())),
                Err(reason) => _ = refusal.try_set(Some(reason)),
            }
        });
    };
    let reason = live(move || refusal.get().iter().map(|reason| prose(reason)).collect());
    view! {
        <form class="entry" on:submit=on_submit>
            {inputs}
            <button class="button small">{verb}</button>
            <p class="refusal" role="alert">{reason}</p>
        </form>
    }
    .into_any()
}
