//! Copies a link to the document, or to just what its launch on show needs.

use argscope_core::File;
use argscope_core::permalink::Document;
use argscope_web_engine::{Answer, Extract, Question, Subject};
use leptos::prelude::*;

use crate::state::{Offer, State};
use crate::{document, host, keeper};

pub async fn share(state: State) {
    let is_launch = state
        .drawing
        .read_untracked()
        .as_ref()
        .is_some_and(|drawing| matches!(drawing.subject, Subject::Launch(_)));
    let document = state.peek(Document::clone);
    let offer = (is_launch && document.main.request.files.len() > 1).then_some(Offer::ShareLaunch);
    copy_link(state, &document, offer).await;
}

pub async fn share_launch(state: State) {
    let document = state.peek(Document::clone);
    match state.ask_about_document(&Question::Extract).await {
        Ok(Answer::Extract(Some(extract))) => copy_link(state, &extracted(&document, &extract), None).await,
        Ok(_) => state.notify("No smaller set of files was found that says the same of this launch."),
        Err(failure) => state.notify(failure.to_string()),
    }
}

fn extracted(document: &Document, extract: &Extract) -> Document {
    let request = &document.main.request;
    let file = |&index: &usize| match index.checked_sub(1) {
        None => Some(File::new(&request.name, &request.text)),
        Some(position) => request.files.get(position).cloned(),
    };
    let mut part = document.clone();
    part.main = document::side_of_files(extract.files.iter().filter_map(file).collect());
    part.main.request.options = request.options.clone();
    part.main.request.options.lang = None;
    part.launch = Some(extract.launch);
    part
}

async fn copy_link(state: State, document: &Document, offer: Option<Offer>) {
    let link = match keeper::link(document) {
        Ok(link) => link,
        Err(problem) => return state.notify_with(format!("There is no link: {problem}."), offer),
    };
    let contents = document::contents(document);
    if host::copy(&link).await.is_err() {
        host::download("argscope-link.txt", &link);
        let text =
            format!("The browser would not copy the link, so it was saved as a file. It holds {contents}.");
        return state.notify_with(text, offer);
    }
    let text = format!("The link is on the clipboard. It holds {contents}.");
    if offer.is_some() { state.notify_with(text, offer) } else { state.confirm(text) }
}
