//! The diagnostics under an editor, each with what can be done about it in one step.

use argscope_core::{Diagnostic, Severity};
use leptos::html::Input;
use leptos::prelude::*;

use super::source::EditorHandle;
use super::widgets;
use crate::engine::Problem;
use crate::host::to_js;
use crate::state::State;

pub fn tone(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

const LABELS: [&str; 2] = ["Problems", "Problems of side B"];

pub fn list(state: State, side: usize, editor: EditorHandle) -> AnyView {
    let problems = state.side(side, |view| view.problems.clone());
    let list = move || {
        let problems = problems.get().filter(|problems| !problems.is_empty())?;
        let items = problems.into_iter().map(|problem| item(state, side, editor, problem)).collect_view();
        Some(view! { <ul class="problems" tabindex="0" aria-label=LABELS[side]>{items}</ul> })
    };
    list.into_any()
}

fn item(state: State, side: usize, editor: EditorHandle, problem: Problem) -> AnyView {
    let Problem {
        diagnostic: Diagnostic { severity, message, help, file, line, missing_type, .. },
        range,
        edits,
    } = problem;
    let place = line.map(|line| format!("{} {line}", file.as_deref().unwrap_or("line")));
    let reveal =
        move || range.zip(editor.get_value()).iter().for_each(|(range, editor)| editor.reveal(range.0));
    let is_editable = !edits.is_empty() && editor.with_value(Option::is_some);
    let apply = move || editor.get_value().iter().for_each(|editor| editor.edit(to_js(&edits)));
    let help = help.filter(|_| missing_type.is_none());
    let place = place.map(|place| widgets::button("faint", format!("({place})"), reveal));
    view! {
        <li class=tone(severity)>
            <p><b>{tone(severity)}</b> " " {widgets::prose(&message)} " " {place}</p>
            {help.map(|help| widgets::paragraph("faint", &help))}
            {is_editable.then(|| widgets::button("button small", "Apply", apply))}
            {missing_type.map(|name| supply(state, side, name))}
        </li>
    }
    .into_any()
}

fn supply(state: State, side: usize, name: String) -> AnyView {
    let (size, align) = (NodeRef::<Input>::new(), NodeRef::<Input>::new());
    let (size_label, align_label) =
        (format!("Size of {name} in bytes"), format!("Alignment of {name} in bytes"));
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let [size, align] =
            [size, align].map(|input| input.get().map(|input| input.value()).unwrap_or_default());
        state.edit_options(side, |options| {
            options.assume.retain(|old| old.split('=').next() != Some(&name));
            options.assume.push(format!("{name}={size}:{align}"));
        });
    };
    view! {
        <form on:submit=submit>
            <input type="number" min="0" required placeholder="size" aria-label=size_label node_ref=size />
            <input type="number" min="1" required placeholder="align" aria-label=align_label node_ref=align />
            <button class="button small">"Assume"</button>
            <span class="faint">"or paste its definition"</span>
        </form>
    }
    .into_any()
}
