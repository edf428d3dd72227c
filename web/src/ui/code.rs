//! The third column: listings, host code, a buffer to decode, and the other releases.

use std::rc::Rc;

use argscope_core::Choice;
use argscope_core::compare::ReleaseRun;
use argscope_core::pack::HostLanguage;
use argscope_core::query::{Link, ListingLine};
use argscope_web_engine::{BasisKind, Code, DecodedValue, Focus, Panel, SideId, Tone};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::toggle::Toggle;
use super::{linked, widgets};
use crate::host;
use crate::settings::{self, EVERY_FIELD, Setting};
use crate::state::State;

const LABEL: &str = "Listing. The arrow keys move between lines.";
const NO_LISTING: &str =
    "Instructions are shown for a function in LLVM IR, CUDA, HIP or OpenCL whose types are all known.";
const BUFFER_HELP: &str = "Paste the argument buffer as plain hex, or as xxd, hexdump -C or gdb print it.";
/// The tabs that open for a paste. Their language is told from what is pasted.
const CODE_TAB: &str = "compiled code";
const SOURCE_TAB: &str = "source";

pub fn column(state: State) -> AnyView {
    let code = state.drawn(|drawing| drawing.code.clone());
    let titles = Memo::new(move |_| {
        code.read().listings.iter().map(|listing| listing.title.clone()).collect::<Vec<_>>()
    });
    let chosen = state.watch(|document| Panel::named(document.tab.as_deref()));
    let is_probe = Memo::new(move |_| code.read().basis.as_ref().is_some_and(|basis| basis.kind.is_probe()));
    let panel = Memo::new(move |_| available_panel(chosen.get(), &titles.read(), is_probe.get()));
    // Each argument's bytes, which give a line its colour.
    let arguments = state
        .drawn(|drawing| drawing.diagram.legend.iter().map(|argument| argument.link).collect::<Vec<_>>());

    let is_decoding = Memo::new(move |_| panel.get() == Panel::Decode);
    let buffer =
        widgets::live(move || if is_decoding.get() { vec![buffer_field(state)] } else { Vec::new() });
    let is_listing = Memo::new(move |_| matches!(*panel.read(), Panel::Listing(_)));
    let shows_reasons = RwSignal::new(true);
    let basis =
        widgets::live(
            move || if is_listing.get() { vec![basis(state, code, shows_reasons)] } else { Vec::new() },
        );
    let content = widgets::live(move || match panel.get() {
        Panel::FirstListing => vec![widgets::paragraph("empty", NO_LISTING)],
        Panel::Listing(title) => listing(state, code, title, arguments, shows_reasons),
        Panel::Pack(language) => host_code(state, &code.read(), language),
        Panel::Decode => decoded(&code.read()),
        Panel::Releases => timeline(state, &code.read()),
    });
    view! {
        <div class="tabs" role="group" aria-label="Views">{widgets::live(move || tabs(state, titles.get(), is_probe.get(), panel))}</div>
        {basis}
        <div class="scroll dimmable" tabindex="0" role="group" aria-label=LABEL data-roving="">{buffer} {content}</div>
    }
    .into_any()
}

/// The chosen panel if this function has it, else its first listing. Without listings that is `FirstListing`.
fn available_panel(chosen: Panel, titles: &[String], is_probe: bool) -> Panel {
    match &chosen {
        Panel::Pack(_) | Panel::Decode => chosen,
        Panel::Releases if is_probe => chosen,
        Panel::Listing(title) if titles.contains(title) => chosen,
        _ => titles.first().cloned().map_or(Panel::FirstListing, Panel::Listing),
    }
}

fn tabs(state: State, titles: Vec<String>, is_probe: bool, shown: Memo<Panel>) -> Vec<AnyView> {
    let tab = |title: String, panel: Panel| {
        let chosen = panel.clone();
        let is_shown = move || {
            matches!((&*shown.read(), &panel), (Panel::Pack(_), Panel::Pack(_))) || *shown.read() == panel
        };
        widgets::toggle("", title.into_any(), is_shown, move || state.choose_panel(&chosen))
    };
    let mut tabs: Vec<AnyView> =
        titles.iter().map(|title| tab(title.clone(), Panel::Listing(title.clone()))).collect();
    if is_probe {
        tabs.push(tab("Releases".to_owned(), Panel::Releases));
    }
    tabs.push(tab("Pack".to_owned(), Panel::Pack(HostLanguage::C)));
    tabs.push(tab("Decode".to_owned(), Panel::Decode));
    tabs
}

/// What the listing stands for, and the ways to make it stand for something else. The controls are drawn apart from
/// the sentence, so that the switch keeps the focus when it is flipped.
fn basis(state: State, code: Memo<Code>, shows_reasons: RwSignal<bool>) -> AnyView {
    let sentence = Memo::new(move |_| code.read().basis.as_ref().map(|basis| basis.sentence.clone()));
    let sentence =
        widgets::live(move || sentence.read().iter().map(|text| widgets::paragraph("", text)).collect());
    let kind = Memo::new(move |_| code.with(|code| Some((code.basis.as_ref()?.kind, code.listings_side))));
    let is_comparison = state.watch(|document| document.other.is_some());
    let controls = widgets::live(move || {
        let Some((kind, side)) = kind.get() else { return Vec::new() };
        let paste = |label, name| widgets::button("button small", label, move || state.open_tab(side, name));
        let mut controls = Vec::new();
        if kind.is_probe() {
            let flip = Rc::new(move || shows_reasons.update(|shows| *shows = !*shows));
            controls.push(widgets::checkbox(
                "Reasons",
                "Show the reason for each load".to_owned(),
                shows_reasons.into(),
                flip,
            ));
        }
        if kind == BasisKind::Body {
            let switch = Toggle { setting: Setting::EveryField, side, value: EVERY_FIELD.to_owned() };
            controls.push(switch.checkbox(state, "Every field", "List every field".to_owned()));
        }
        if kind == BasisKind::BareCode {
            controls.push(paste("Paste its source", SOURCE_TAB));
        } else if kind.is_probe() && !is_comparison.get() {
            controls.push(paste("Paste your compiled code", CODE_TAB));
        }
        controls
    });
    widgets::group("basis", vec![sentence, controls])
}

/// Says which of two sides a panel is about.
fn owner_note(owner: &Option<String>) -> Option<AnyView> {
    owner.as_ref().map(|owner| widgets::paragraph("aside", &format!("For {owner}.")))
}

#[derive(Clone, serde::Serialize)]
enum ListingPart {
    /// With the position of the argument that it is about.
    Line(ListingLine, Option<usize>),
    /// Of the line before, or of several that have the same.
    Reason(String, Option<usize>),
}

fn listing(
    state: State,
    code: Memo<Code>,
    title: String,
    arguments: Memo<Vec<Option<Link>>>,
    shows_reasons: RwSignal<bool>,
) -> Vec<AnyView> {
    let parts = move || {
        let (code, arguments) = (code.read(), arguments.read());
        let shows_reasons =
            shows_reasons.get() && code.basis.as_ref().is_some_and(|basis| basis.kind.is_probe());
        let lines = code
            .listings
            .iter()
            .find(|listing| listing.title == title)
            .map_or(&[][..], |listing| &listing.lines);
        let mut parts = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let holds_line = |bytes: &Option<Link>| {
                bytes.zip(line.link).is_some_and(|(bytes, link)| bytes.contains(&link))
            };
            let argument = arguments.iter().position(holds_line);
            parts.push(ListingPart::Line(line.clone(), argument));
            if shows_reasons
                && !line.account.is_empty()
                && lines.get(index + 1).is_none_or(|next| next.account != line.account)
            {
                parts.push(ListingPart::Reason(line.account.clone(), argument));
            }
        }
        parts
    };
    let guide = state.drawn(|drawing| format!("docs/{}", drawing.guide));
    let draw = move |part| match part {
        ListingPart::Line(drawn, argument) => line(state, &drawn, argument),
        ListingPart::Reason(reason, argument) => {
            // The keyboard reaches the same link by pinning the line, so the listing stays one stop of Tab.
            let link =
                view! { <a class="guide" href=move || guide.get() target="_blank" tabindex="-1">"docs"</a> };
            view! { <span class=format!("reason {}", widgets::hue(argument))>{reason} " " {link}</span> }
                .into_any()
        }
    };
    let owner = Memo::new(move |_| code.read().listings_owner.clone());
    let owner = widgets::live(move || owner_note(&owner.read()).into_iter().collect());
    vec![owner, widgets::group("listing", vec![widgets::keyed(parts, draw)])]
}

fn line(state: State, line: &ListingLine, argument: Option<usize>) -> AnyView {
    let tokens: Vec<AnyView> =
        line.tokens.iter().map(|token| widgets::span(token.kind.name(), &token.text)).collect();
    let Some(focus) = Focus::of_line(line) else { return widgets::group("line", tokens) };
    linked::button(state, focus, format!("line {}", widgets::hue(argument)), String::new(), tokens.into_any())
}

fn host_code(state: State, code: &Code, language: HostLanguage) -> Vec<AnyView> {
    let text = match &code.host_code {
        Some(Ok(text)) => text.clone(),
        Some(Err(problem)) => return vec![widgets::paragraph("empty", &format!("No host code: {problem}."))],
        None => return Vec::new(),
    };
    let mut buttons = Vec::new();
    for &other in HostLanguage::ALL {
        let choose = move || state.choose_panel(&Panel::Pack(other));
        buttons.push(widgets::toggle(
            "button small",
            other.label().into_any(),
            move || other == language,
            choose,
        ));
    }
    let copied = text.clone();
    buttons
        .push(widgets::button("button small push", "Copy", move || spawn_local(copy(state, copied.clone()))));

    let mut views: Vec<AnyView> = owner_note(&code.kernel_owner).into_iter().collect();
    views.push(widgets::group("stack", vec![widgets::group("buttons", buttons)]));
    views.push(view! { <pre class="code">{text}</pre> }.into_any());
    views
}

async fn copy(state: State, code: String) {
    match host::copy(&code).await {
        Ok(()) => state.confirm("The code is on the clipboard."),
        Err(_) => state.notify("The browser would not copy it."),
    }
}

fn buffer_field(state: State) -> AnyView {
    let dump = state.watch(|document| document.buffer.clone());
    view! {
        <label class="stack">
            {widgets::span("", BUFFER_HELP)}
            <textarea
                class="dump"
                rows="6"
                spellcheck="false"
                prop:value=move || dump.get()
                on:input=move |event| state.set_buffer(event_target_value(&event))
            ></textarea>
        </label>
    }
    .into_any()
}

fn decoded(code: &Code) -> Vec<AnyView> {
    let mut views: Vec<AnyView> = owner_note(&code.kernel_owner).into_iter().collect();
    if let Some(problem) = &code.buffer_problem {
        let callout =
            widgets::callout(Tone::Error, "The buffer does not fit", vec![widgets::paragraph("", problem)]);
        views.push(widgets::group("stack", vec![callout]));
    }
    let mut cells = Vec::new();
    for DecodedValue { offset, path, value } in &code.values {
        cells.extend([
            widgets::span("faint", offset.to_string()),
            widgets::span("", path),
            widgets::span("value", value),
        ]);
    }
    views.push(widgets::group("values", cells));
    if code.unlisted_values > 0 {
        views.push(widgets::paragraph(
            "aside",
            &format!("{} more values are not listed.", code.unlisted_values),
        ));
    }
    views
}

/// The newest first, each with what it changed from the one before.
fn timeline(state: State, code: &Code) -> Vec<AnyView> {
    let runs = code.releases.iter().rev().map(|run| release_run(state, code.listings_side, run));
    owner_note(&code.listings_owner).into_iter().chain([widgets::group("stack", runs.collect())]).collect()
}

fn release_run(state: State, side: SideId, run: &ReleaseRun) -> AnyView {
    let summary = if run.summary.is_empty() { "The oldest that argscope knows." } else { &run.summary };
    let mut body = vec![widgets::paragraph("", summary)];
    for cause in &run.causes {
        let change = if cause.begins { "New" } else { "No longer" };
        body.push(widgets::paragraph(
            "faint",
            &format!("{change}: {} (`{}`)", cause.description, cause.source),
        ));
    }
    if let Some(reason) = &run.approximate {
        body.push(widgets::paragraph(
            "faint",
            &format!("The instructions are approximate, because {reason}."),
        ));
    }
    if let Some(gpu) = &run.stand_in {
        body.push(widgets::paragraph("faint", &format!("This is for {gpu}, as the chosen GPU came later.")));
    }
    let removed = run.removed.iter().map(|line| widgets::span("removed", format!("− {line}\n")));
    let added = run.added.iter().map(|line| widgets::span("added", format!("+ {line}\n")));
    body.push(widgets::group("changes", removed.chain(added).collect()));
    if run.is_current {
        return widgets::callout(Tone::Good, &format!("{}, on show", run.label()), body);
    }

    let release = run.last;
    let stand_in = run.stand_in.clone();
    let show = move || {
        state.edit_options(|document| settings::show_release(document, side, release, stand_in.as_deref()))
    };
    body.push(widgets::button("button small", format!("Show {}", release.label()), show));
    widgets::callout(Tone::Note, &run.label(), body)
}
