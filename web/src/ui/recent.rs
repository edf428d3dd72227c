//! The recent documents, each of which can be opened, renamed and deleted.

use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::{self, Field};
use crate::host;
use crate::keeper::{self, RecentEntry};
use crate::state::State;

/// `changed` has the list read again.
pub fn list(state: State, changed: Trigger) -> AnyView {
    let entries = Memo::new(move |_| {
        changed.track();
        (keeper::recent_entries(), state.recent_id())
    });
    let rows = widgets::live(move || {
        let (entries, open_id) = entries.get();
        if entries.is_empty() {
            return vec![widgets::paragraph("aside", "What you write is kept here, in this browser.")];
        }
        entries
            .into_iter()
            .map(|entry| row(state, changed, open_id.as_ref() == Some(&entry.id), entry))
            .collect()
    });
    widgets::group("recent", vec![rows])
}

fn row(state: State, changed: Trigger, is_open: bool, entry: RecentEntry) -> AnyView {
    let is_renaming = RwSignal::new(false);
    widgets::live(move || {
        let (id, title) = (entry.id.clone(), &entry.title);
        if is_renaming.get() {
            let rename = move |values: &[String]| {
                if !values[0].is_empty() && !host::rename_recent(&id, &values[0]) {
                    return Err("The browser would not store the name.".to_owned());
                }
                is_renaming.set(false);
                changed.notify();
                Ok(())
            };
            let field = Field { name: format!("New name for {title}"), placeholder: title.clone() };
            return vec![widgets::group(
                "setting whole",
                vec![widgets::form(vec![field], "Rename", Rc::new(rename))],
            )];
        }
        let tag = match (entry.is_unsaved, is_open) {
            (true, _) => "not stored".to_owned(),
            (false, true) => "open now".to_owned(),
            (false, false) => age(js_sys::Date::now() - entry.saved),
        };
        let open = move || {
            if !is_open {
                spawn_local(state.open_recent(id.clone()));
            }
        };
        let deleted = entry.clone();
        let delete = move || {
            let deleted = deleted.clone();
            spawn_local(async move {
                state.delete_recent(deleted).await;
                changed.notify();
            });
        };
        let parts = vec![
            widgets::choice(title, &tag, is_open, open),
            widgets::icon("✎", format!("Rename {title}"), move || is_renaming.set(true)),
            widgets::remover(format!("Delete {title}"), delete),
        ];
        vec![widgets::group("document", parts)]
    })
}

fn age(milliseconds: f64) -> String {
    let minutes = milliseconds as u64 / 60_000;
    match minutes {
        0 => "just now".to_owned(),
        1..120 => format!("{minutes} min ago"),
        120..2880 => format!("{} hours ago", minutes / 60),
        _ => format!("{} days ago", minutes / (24 * 60)),
    }
}
