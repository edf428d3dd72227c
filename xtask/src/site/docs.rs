//! Turns the README and `docs/` into pages of the site, whose examples open in the site itself.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

/// Where the docs' examples point, so that they also work from the repository.
const LOCAL_SITE: &str = "http://127.0.0.1:8080/";
const SCREENSHOT: &str = "screenshot.png";

pub fn write(site: &Path) -> Result<()> {
    let folder = site.join("docs");
    fs::create_dir_all(&folder)?;
    fs::copy(Path::new("docs").join(SCREENSHOT), folder.join(SCREENSHOT))?;
    let readme = fs::read_to_string("README.md")?;
    let template = fs::read_to_string("web/docs.html")?
        .replace(
            "{style}",
            &(fs::read_to_string("style/theme.css")? + &fs::read_to_string("style/docs.css")?),
        )
        .replace("{contents}", &contents(&readme));
    fs::write(folder.join("index.html"), page(&template, &readme)?)?;
    for entry in fs::read_dir("docs")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "md") {
            let page = page(&template, &fs::read_to_string(&path)?)?;
            fs::write(site.join(path).with_extension("html"), page)?;
        }
    }
    Ok(())
}

/// The pages that the README's table lists, in its order.
fn contents(readme: &str) -> String {
    let rows = readme.lines().filter_map(|line| line.strip_prefix("| [")?.split_once(" |"));
    to_html(&rows.map(|(link, _)| format!("- [{link}\n")).collect::<String>())
}

fn page(template: &str, markdown: &str) -> Result<String> {
    let title = markdown.lines().find_map(|line| line.strip_prefix("# ")).context("a page has no title")?;
    Ok(template.replace("{title}", &title.replace('`', "")).replace("{body}", &to_html(markdown)))
}

/// As the site has it. None for a file of the repository that the site lacks.
fn address(written: &str) -> Option<String> {
    if let Some(fragment) = written.strip_prefix(LOCAL_SITE) {
        return Some(format!("../{fragment}"));
    }
    if written.starts_with('#') || written.contains("://") {
        return Some(written.to_owned());
    }
    let name = written.strip_prefix("docs/").unwrap_or(written);
    let is_in_docs = !name.contains('/') && (name.contains(".md") || name == SCREENSHOT);
    let path = Path::new("docs").join(name.split('#').next().unwrap_or(name));
    (is_in_docs && path.exists()).then(|| name.replacen(".md", ".html", 1))
}

/// GitHub's name for the place of a heading, so that a link works in both.
fn anchor(events: &[Event<'_>]) -> String {
    let mut anchor = String::new();
    for event in events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))) {
        if let Event::Text(text) | Event::Code(text) = event {
            let kept =
                text.chars().filter(|&character| character.is_alphanumeric() || " -_".contains(character));
            anchor += &kept.collect::<String>().to_lowercase().replace(' ', "-");
        }
    }
    anchor
}

/// A word of code in a table's first column, such as a diagnostic's, can be linked to as well.
fn to_html(markdown: &str) -> String {
    let events: Vec<Event<'_>> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    let mut written = Vec::new();
    let mut anchors = Vec::new();
    let mut is_link_kept = true;
    let mut is_in_first_cell = false;
    for (index, mut event) in events.iter().cloned().enumerate() {
        match &mut event {
            Event::Start(Tag::Heading { id, .. }) => {
                anchors.push(anchor(&events[index..]));
                *id = anchors.last().cloned().map(Into::into);
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let found = address(dest_url);
                is_link_kept = found.is_some();
                let Some(found) = found else { continue };
                *dest_url = found.into();
            }
            Event::End(TagEnd::Link) if !is_link_kept => continue,
            Event::Start(Tag::TableRow) => is_in_first_cell = true,
            Event::End(TagEnd::TableCell) => is_in_first_cell = false,
            Event::Code(word) if is_in_first_cell => {
                let is_word =
                    word.chars().all(|character| character.is_ascii_lowercase() || character == '-');
                if is_word && !anchors.iter().any(|anchor| **anchor == **word) {
                    anchors.push(word.to_string());
                    written.push(Event::InlineHtml(format!(r#"<span id="{word}"></span>"#).into()));
                }
            }
            _ => {}
        }
        written.push(event);
    }
    let mut page = String::new();
    html::push_html(&mut page, written.into_iter());
    // What scrolls sideways must be within reach of the keyboard.
    page.replace("<pre>", r#"<pre tabindex="0">"#).replace("<table>", r#"<table tabindex="0">"#)
}
