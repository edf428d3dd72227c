//! The table of parameters, with the marks that a click can put on one.

use argscope_core::Options;
use argscope_core::query::Argument;
use leptos::prelude::*;

use super::widgets;
use crate::engine::Drawing;
use crate::state::{Focus, State};

const MOST_ROWS: usize = 100;

/// Only the rows that a keystroke changes are drawn again.
pub fn legend(state: State) -> AnyView {
    let frame = Memo::new(move |_| {
        state.drawing.with(|drawing| {
            let Drawing { name, diagram, .. } =
                drawing.as_ref().filter(|own| !own.diagram.legend.is_empty())?;
            let is_placed = diagram.legend.iter().any(|argument| !argument.place.is_empty());
            let has_sections = diagram.sections.iter().any(|section| !section.title.is_empty());
            Some((name.clone(), diagram.legend.len(), is_placed, has_sections))
        })
    });
    // A mark can change while its row does not, so the marks follow the options themselves.
    let options = state.options(0);
    let table = move || {
        let (function, count, is_placed, has_sections) = frame.get()?;
        let rows = (0..count.min(MOST_ROWS)).map(|index| live_row(state, options, function.clone(), index));
        let place = if has_sections { "In" } else { "Offset" };
        let rest =
            (count > MOST_ROWS).then(|| widgets::paragraph("remarks", "The JSON export lists the rest."));
        Some(view! {
            <table class="legend">
                <thead>
                    <tr>
                        <th>"Name"</th>
                        <th>"Type"</th>
                        <th class="number"><span class:unseen=!is_placed>{place}</span></th>
                        <th class="number">"Size"</th>
                        <th class="number optional">"Align"</th>
                        <th><span class="unseen">"Marks"</span></th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
            {rest}
        })
    };
    table.into_any()
}

fn live_row(state: State, options: Memo<Options>, function: String, index: usize) -> AnyView {
    let argument = Memo::new(move |_| {
        let mut argument =
            state.drawing.with(|drawing| drawing.as_ref()?.diagram.legend.get(index).cloned())?;
        argument.source = None;
        Some(argument)
    });
    (move || argument.get().map(|argument| row(state, options, &function, index, &argument))).into_any()
}

fn row(state: State, options: Memo<Options>, function: &str, index: usize, argument: &Argument) -> AnyView {
    let Argument {
        name,
        type_name,
        place,
        size,
        align,
        passing,
        link,
        can_be_unused,
        can_be_out,
        lacks_pointee,
        ..
    } = argument.clone();
    let selector = format!("{function}:{name}");
    let focus =
        link.map(|link| Focus { link, explanation: format!("{name}: {type_name}, size {size}. {passing}") });
    let out = match (can_be_out, lacks_pointee) {
        (true, true) => Some(stored_type(state, options, selector.clone())),
        (true, false) => Some(mark(state, options, "out", selector.clone(), |options| &mut options.out)),
        _ => None,
    };
    let passing = (!passing.is_empty()).then(|| widgets::paragraph("", &passing));
    let unused =
        can_be_unused.then(|| mark(state, options, "unused", selector, |options| &mut options.unused));
    view! {
        <tr
            class:lit=move || link.is_some_and(|link| widgets::is_lit(state, link))
            on:mouseenter=move |_| state.hovered.set(focus.clone())
            on:mouseleave=move |_| state.hovered.set(None)
        >
            <td class=format!("name {}", widgets::hue(Some(index)))><code>{name}</code></td>
            <td><code>{type_name}</code> {passing}</td>
            <td class="number">{place}</td>
            <td class="number">{size}</td>
            <td class="number optional">{align}</td>
            <td class="marks">{out} {unused}</td>
        </tr>
    }
    .into_any()
}

fn mark(
    state: State,
    options: Memo<Options>,
    label: &'static str,
    selector: String,
    list: fn(&mut Options) -> &mut Vec<String>,
) -> AnyView {
    let own = selector.clone();
    let is_on = Memo::new(move |_| list(&mut options.get()).contains(&own));
    let flip = move || {
        let added = (!is_on.get_untracked()).then(|| selector.clone());
        state.edit_options(0, |options| {
            list(options).retain(|old| *old != selector);
            list(options).extend(added);
        });
    };
    widgets::toggle("button small", label, move || is_on.get(), flip)
}

/// An opaque pointer does not say what is stored through it, so marking it takes a type.
fn stored_type(state: State, options: Memo<Options>, selector: String) -> AnyView {
    let (label, prefix) =
        (format!("Type stored through {selector}, to make it an out-argument"), selector + "=");
    let own = prefix.clone();
    let value = move || {
        options.get().out.iter().find_map(|mark| mark.strip_prefix(&own)).unwrap_or_default().to_owned()
    };
    let change = move |event| {
        let ty = event_target_value(&event);
        state.edit_options(0, |options| {
            options.out.retain(|old| !old.starts_with(&prefix));
            options.out.extend((!ty.trim().is_empty()).then(|| format!("{prefix}{ty}")));
        });
    };
    view! { <input placeholder="out type" aria-label=label prop:value=value on:change=change /> }.into_any()
}
