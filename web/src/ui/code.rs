//! The third column: listings, host code, a buffer to decode, and the other releases.

use argscope_core::Choice;
use argscope_core::compare::ReleaseNote;
use argscope_core::pack::HostLanguage;
use argscope_core::query::{Argument, ListingLine};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::{self, callout, paragraph};
use crate::engine::{Drawing, Panel};
use crate::host;
use crate::state::{Focus, State};

const LABEL: &str = "Listing. The arrow keys move between lines.";
const NO_LISTING: &str =
    "Instructions are shown for a function in LLVM IR, CUDA, HIP or OpenCL whose types are all known.";

pub fn column(state: State) -> AnyView {
    let titles = Memo::new(move |_| {
        state.drawing.with(|drawing| {
            drawing
                .iter()
                .flat_map(|drawing| &drawing.listings)
                .map(|listing| listing.title.clone())
                .collect::<Vec<_>>()
        })
    });
    let panel = Memo::new(move |_| match state.viewport.with(|viewport| viewport.panel) {
        Panel::Listing(index) if index >= titles.with(Vec::len) => Panel::Listing(0),
        panel => panel,
    });
    let tab = move |(title, own): (String, Panel)| {
        let is_shown =
            move || panel.get() == own || matches!((panel.get(), own), (Panel::Pack(_), Panel::Pack(_)));
        widgets::toggle("", title, is_shown, move || state.look(|viewport| viewport.panel = own))
    };
    let tabs = move || {
        let listings =
            titles.get().into_iter().enumerate().map(|(index, title)| (title, Panel::Listing(index)));
        let releases = (!titles.with(Vec::is_empty)).then_some(("Releases", Panel::Releases));
        let others =
            releases.into_iter().chain([("Pack", Panel::Pack(HostLanguage::C)), ("Decode", Panel::Decode)]);
        listings.chain(others.map(|(title, panel)| (title.to_owned(), panel))).map(tab).collect_view()
    };
    // Most keystrokes leave this column as it is.
    let shown = Memo::new(move |_| {
        let essence = |own: &Drawing| {
            let links: Vec<_> = own.diagram.legend.iter().map(|argument| argument.link).collect();
            (
                links,
                own.listings.clone(),
                own.host_code.clone(),
                own.releases.clone(),
                own.buffer_problem.clone(),
            )
        };
        state.drawing.with(|drawing| drawing.as_ref().map(essence))
    });
    let content = move || {
        // A memo is lazy, so it has to be read.
        shown.with(|_| ());
        state.drawing.with_untracked(|drawing| {
            drawing.as_ref().map(|drawing| match panel.get() {
                Panel::Listing(index) => listing(state, drawing, index),
                Panel::Pack(language) => host_code(state, drawing, language),
                Panel::Releases => {
                    view! { <div class="stack">{drawing.releases.iter().map(release).collect_view()}</div> }
                        .into_any()
                }
                Panel::Decode => {
                    let problem = drawing.buffer_problem.as_ref().map(|problem| {
                        callout("error", "The buffer does not fit".to_owned(), vec![paragraph("", problem)])
                    });
                    view! { <div class="stack">{problem}</div> }.into_any()
                }
            })
        })
    };
    view! {
        <div class="tabs" role="group" aria-label="Views">{tabs}</div>
        <div class="scroll dimmable" tabindex="0" role="group" aria-label=LABEL data-roving="">
            {move || (panel.get() == Panel::Decode).then(|| buffer(state))} {content}
        </div>
    }
    .into_any()
}

fn listing(state: State, drawing: &Drawing, index: usize) -> AnyView {
    let Some(listing) = drawing.listings.get(index) else { return paragraph("empty", NO_LISTING) };
    let lines = listing.lines.iter().map(|own| line(state, own, &drawing.diagram.legend)).collect_view();
    view! { <div class="listing">{lines}</div> }.into_any()
}

fn line(state: State, line: &ListingLine, legend: &[Argument]) -> AnyView {
    let tokens = line
        .tokens
        .iter()
        .map(|token| view! { <span class=token.kind.name()>{token.text.clone()}</span> })
        .collect_view()
        .into_any();
    let Some(link) = line.link else { return view! { <div class="line">{tokens}</div> }.into_any() };
    let argument = legend.iter().position(|argument| argument.link.is_some_and(|own| own.contains(&link)));
    let text = || line.tokens.iter().map(|token| token.text.as_str()).collect::<String>().trim().to_owned();
    let explanation = if line.explanation.is_empty() { text() } else { line.explanation.clone() };
    widgets::linked(
        state,
        Focus { link, explanation },
        format!("line {}", widgets::hue(argument)),
        String::new(),
        tokens,
    )
}

fn host_code(state: State, drawing: &Drawing, language: HostLanguage) -> AnyView {
    let pick = |&own: &HostLanguage| {
        widgets::toggle(
            "button small",
            own.label(),
            move || own == language,
            move || state.look(|viewport| viewport.panel = Panel::Pack(own)),
        )
    };
    let code = match drawing.host_code.clone() {
        Some(Ok(code)) => code,
        Some(Err(problem)) => return paragraph("empty", &format!("No host code: {problem}.")),
        None => String::new(),
    };
    let text = code.clone();
    let copy = move || {
        let text = text.clone();
        spawn_local(async move {
            state.notify(if host::copy(&text).await.is_ok() {
                "The code is on the clipboard."
            } else {
                "The browser would not copy it."
            })
        });
    };
    let languages = HostLanguage::ALL.iter().map(pick).collect_view();
    view! {
        <div class="stack">
            <div class="pickers">{languages} {widgets::button("button small push", "Copy", copy)}</div>
        </div>
        <pre class="code">{code}</pre>
    }
    .into_any()
}

fn buffer(state: State) -> AnyView {
    let dump = Memo::new(move |_| state.document.with(|document| document.buffer.clone()));
    view! {
        <label class="stack">
            <span>
                "Paste the argument buffer as plain hex, or as xxd, hexdump -C or gdb print it. \
                The values appear on the diagram."
            </span>
            <textarea
                class="dump"
                rows="8"
                spellcheck="false"
                prop:value=move || dump.get()
                on:input=move |event| state.edit(|document| document.buffer = event_target_value(&event))
            ></textarea>
        </label>
    }
    .into_any()
}

fn release(note: &ReleaseNote) -> AnyView {
    let removed =
        note.only_here.iter().map(|line| view! { <del>{format!("− {line}\n")}</del> }).collect_view();
    let added =
        note.only_there.iter().map(|line| view! { <ins>{format!("+ {line}\n")}</ins> }).collect_view();
    let (tone, verb) = if note.agrees { ("good", "agrees") } else { ("warning", "differs") };
    let changes = view! { <pre class="changes">{removed} {added}</pre> }.into_any();
    callout(tone, format!("{} {verb}", note.release.label()), vec![paragraph("", &note.summary), changes])
}
