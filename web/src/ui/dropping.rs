//! Ways in for files: the zones that cover the page during a drag, and the menu entries that ask for some.

use argscope_web_engine::SideId;
use gloo::events::{EventListener, EventListenerOptions};
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, Element};

use super::widgets;
use crate::files::{self, Destination};
use crate::host;
use crate::state::State;

struct Zone {
    name: &'static str,
    title: &'static str,
    detail: &'static str,
    destination: Destination,
}

const ZONES: [Zone; 3] = [
    Zone {
        name: "add",
        title: "Add to this document",
        detail: "Headers, kernels, host code, or PTX, SASS or GCN become tabs beside the open files.",
        destination: Destination::AddTo(SideId::A),
    },
    Zone {
        name: "open",
        title: "Open",
        detail: "As a new document; this one is kept. A header that it misses, or a new copy of one of its files, goes into it instead.",
        destination: Destination::NewDocument,
    },
    Zone {
        name: "compare",
        title: "Compare, as side B",
        detail: "A compiled kernel, another version, or a launcher's prototype.",
        destination: Destination::SideB,
    },
];

pub fn overlay(state: State) -> AnyView {
    // Where the files would land now; none while nothing is dragged.
    let landing = RwSignal::new(None::<Destination>);
    // A drop that comes just as the pointer enters a zone is refused unless this event accepts it.
    listen("dragenter", |event| event.prevent_default());
    listen("dragover", move |event| {
        event.prevent_default();
        let destination = Some(destination_of(event));
        if landing.get_untracked() != destination {
            landing.set(destination);
        }
    });
    listen("dragleave", move |event| {
        let has_left_window = event.related_target().is_none();
        if has_left_window {
            landing.set(None);
        }
    });
    listen("drop", move |event| {
        event.prevent_default();
        landing.set(None);
        if let Some(transfer) = event.data_transfer() {
            spawn_local(files::open(state, host::dropped_entries(&transfer), destination_of(event)));
        }
    });

    let zone = move |zone: &'static Zone| {
        let class = move || widgets::classes("zone", &[("chosen", landing.get() == Some(zone.destination))]);
        let text = vec![widgets::span("title", zone.title), widgets::span("faint", zone.detail)];
        view! { <div class=class data-zone=zone.name>{text}</div> }
    };
    view! { <div class="zones" hidden=move || landing.read().is_none()>{ZONES.iter().map(zone).collect_view()}</div> }
        .into_any()
}

/// For drags that hold files. Dragged text is the editor's business.
fn listen(name: &'static str, handle: impl Fn(&DragEvent) + 'static) {
    let listener = move |event: &web_sys::Event| {
        let event: &DragEvent = event.unchecked_ref();
        if event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)) {
            handle(event);
        }
    };
    EventListener::new_with_options(
        &window(),
        name,
        EventListenerOptions::enable_prevent_default(),
        listener,
    )
    .forget();
}

fn destination_of(event: &DragEvent) -> Destination {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let name = target.and_then(|target| target.closest("[data-zone]").ok()??.get_attribute("data-zone"));
    let zone = ZONES.iter().find(|zone| Some(zone.name) == name.as_deref());
    zone.map_or(Destination::NewDocument, |zone| zone.destination)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    Files,
    Folder,
}

/// A button that asks the browser for files.
pub fn picker(
    state: State,
    class: &'static str,
    label: &'static str,
    pick: Pick,
    destination: Destination,
) -> AnyView {
    let input = NodeRef::<Input>::new();
    let ask = move || {
        if let Some(input) = input.get_untracked() {
            input.set_webkitdirectory(pick == Pick::Folder);
            input.click();
        }
    };
    let open = move |_| {
        if let Some(input) = input.get_untracked() {
            spawn_local(files::open(state, host::chosen_entries(&input), destination));
        }
    };
    view! {
        {widgets::button(class, label, ask)}
        <input type="file" multiple hidden node_ref=input on:change=open />
    }
    .into_any()
}
