//! What the user says about single launches: by a comment on the call or on the line above, or by a pairing.
//!
//! ```text
//! // argscope: ignore
//! # argscope: kernel scale_*
//! ```
//!
//! One that matches nothing is an error: it would otherwise go stale in silence as the code moves.

use rustc_hash::FxHashSet;

use super::places::Places;
use super::settings::Pairing;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::options::File;
use crate::model::launch::{KernelName, KernelRef, Launch, Location};
use crate::read::file_kind::{FileKind, may_hold_launches};
use crate::read::project::{Project, ends_with_path, join_path};

const MARK: &str = "argscope:";
const COMMENT_OPENINGS: [&str; 3] = ["//", "/*", "#"];

struct Comment<'a> {
    location: Location,
    meaning: Meaning<'a>,
}

#[derive(PartialEq)]
enum Meaning<'a> {
    Ignore,
    Kernel(&'a str),
    NotUnderstood,
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |index| index + 1)
}

/// The marks from `start` to `end` that open a comment. Prose may mention the tool, and so may a string.
fn comments(file: &File, start: usize, end: usize) -> Vec<Comment<'_>> {
    let mut found = Vec::new();
    for (distance, _) in file.text[start..end].match_indices(MARK) {
        let mark = start + distance;
        let before = &file.text[line_start(&file.text, mark)..mark];
        let line = file.text[mark + MARK.len()..].lines().next().unwrap_or_default();
        if !opens_comment(before) || line.starts_with(':') || is_in_string(file, before, line) {
            continue;
        }
        // A notebook has each line in quotes.
        let said =
            line.split("*/").next().unwrap_or(line).split(['\\', '"']).next().unwrap_or(line).trim_end();
        let name = said.trim_start().strip_prefix("kernel").and_then(|rest| rest.strip_prefix([' ', '=']));
        let after_ignore = said.trim_start().strip_prefix("ignore");
        let meaning = match name {
            Some(name) => Meaning::Kernel(name.trim()),
            None if after_ignore.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric)) => {
                Meaning::Ignore
            }
            None => Meaning::NotUnderstood,
        };
        let location = Location::new(file.name.as_str(), mark..mark + MARK.len() + said.len());
        // Within a longer comment, a line may start with the tool's name for any reason.
        if meaning != Meaning::NotUnderstood || before.trim() != "*" {
            found.push(Comment { location, meaning });
        }
    }
    found
}

/// Whether the text of a comment starts after this part of a line, as it does after `f(); //`, `/**` and ` * `.
fn opens_comment(before: &str) -> bool {
    let before = before.trim();
    let plain = before.trim_end_matches(['!', '<']);
    before == "*" || plain.ends_with("/**") || COMMENT_OPENINGS.iter().any(|opening| plain.ends_with(opening))
}

/// Whether a quote that is open at the end of `before` is closed in `after`, the rest of the line.
fn is_in_string(file: &File, before: &str, after: &str) -> bool {
    let is_python = FileKind::of(file).is_python();
    let is_notebook = is_python && file.text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    let code = |text: &str| match is_notebook {
        true => text.split("\\\"").map(|part| part.replace('"', "")).collect::<Vec<_>>().join("\""),
        false => text.to_owned(),
    };
    let mut open = None;
    let before = code(before);
    let mut characters = before.chars();
    while let Some(character) = characters.next() {
        match open {
            Some(_) if character == '\\' => _ = characters.next(),
            Some(quote) if character == quote => open = None,
            None if character == '"' || (is_python && character == '\'') => open = Some(character),
            _ => {}
        }
    }
    open.is_some_and(|quote| code(after).contains(quote))
}

/// Those in the call's lines, and in the line above if that holds only a comment.
fn comments_on<'a>(project: &Project<'a>, launch: &Launch) -> Vec<Comment<'a>> {
    let Some(file) = project.file(&launch.location.file) else { return Vec::new() };
    let text = &file.text;
    let first_line = line_start(text, launch.location.start as usize);
    let line_above = line_start(text, first_line.saturating_sub(1));
    let above = text[line_above..first_line].trim_start_matches([' ', '\t', '"', '\u{feff}']);
    let is_comment = COMMENT_OPENINGS.iter().any(|opening| above.starts_with(opening));
    let start = if is_comment { line_above } else { first_line };
    let call_end = text.floor_char_boundary(launch.location.end as usize).max(start);
    comments(file, start, text[call_end..].find('\n').map_or(text.len(), |length| call_end + length))
}

pub(super) fn is_silenced(project: &Project<'_>, launch: &Launch) -> bool {
    comments_on(project, launch).iter().any(|comment| comment.meaning == Meaning::Ignore)
}

pub(super) fn unused(message: String) -> Diagnostic {
    Diagnostic::error(Code::UnusedSetting, Span::NOWHERE, message)
}

/// Gives launches the kernels that comments and pairings name, and an error for each that fits no launch.
pub(super) fn apply(
    project: &Project<'_>,
    places: &mut Places<'_>,
    launches: &mut [Launch],
    pairings: &[Pairing],
) -> Vec<Diagnostic> {
    let mut used = FxHashSet::default();
    for launch in launches.iter_mut() {
        for comment in comments_on(project, launch) {
            if let Meaning::Kernel(name) = comment.meaning {
                set_kernel(launch, name);
            }
            if comment.meaning != Meaning::NotUnderstood {
                used.insert(comment.location);
            }
        }
    }
    let mut problems = Vec::new();
    for file in project.files().iter().filter(|file| may_hold_launches(&file.name)) {
        for comment in
            comments(file, 0, file.text.len()).iter().filter(|comment| !used.contains(&comment.location))
        {
            let problem = if comment.meaning == Meaning::NotUnderstood {
                unused("this comment is not understood".to_owned())
                    .with_help("write `argscope: ignore` or `argscope: kernel NAME`")
            } else {
                unused("no launch is listed on this comment's line, or on the next".to_owned())
                    .with_help("put it on a line that `check` names, or remove it; a wrapper's launch is listed at its call")
            };
            problems.push(places.diagnostic(problem, &comment.location));
        }
    }
    for pairing in pairings {
        let mut is_used = false;
        for launch in launches.iter_mut() {
            if is_paired(pairing, places, launch) {
                set_kernel(launch, &pairing.kernel);
                is_used = true;
            }
        }
        if !is_used {
            let Pairing { file, line, kernel } = pairing;
            let file = join_path("", file);
            problems.push(unused(format!(
                "there is no launch at {file}:{line} to pair with `{}`",
                excerpt(kernel)
            )));
        }
    }
    problems
}

fn is_paired(pairing: &Pairing, places: &mut Places<'_>, launch: &Launch) -> bool {
    let file = join_path("", &pairing.file);
    if !file.is_empty() && !ends_with_path(&launch.location.file, &file) {
        return false;
    }
    let place = places.place(&launch.location);
    (place.line..=place.end_line).contains(&pairing.line)
}

/// For a launch of which no kernel was found: an error if the user has named one.
pub(super) fn unresolved_name(
    project: &Project<'_>,
    places: &mut Places<'_>,
    launch: &Launch,
    pairings: &[Pairing],
) -> Option<Diagnostic> {
    let paired = pairings.iter().rfind(|pairing| is_paired(pairing, places, launch));
    let commented = comments_on(project, launch).into_iter().find_map(|comment| match comment.meaning {
        Meaning::Kernel(name) => Some(name),
        _ => None,
    });
    let name = paired.map(|pairing| pairing.kernel.as_str()).or(commented)?;
    let problem = unused(format!(
        "this launch is said to be of `{}`, but no such kernel is among the inputs",
        excerpt(name)
    ));
    Some(places.diagnostic(problem, &launch.location))
}

fn set_kernel(launch: &mut Launch, name: &str) {
    let is_pattern = name.contains('*') && !name.contains('<');
    let name = if is_pattern {
        KernelName::Pattern(name.split('*').map(str::to_owned).collect())
    } else {
        KernelName::Exact(name.to_owned())
    };
    for variant in &mut launch.variants {
        let origins = variant.kernels.iter().flat_map(|kernel| kernel.origins.iter().cloned()).collect();
        let build = variant.kernels.first().map(|kernel| kernel.build.clone()).unwrap_or_default();
        variant.kernels = vec![KernelRef { name: name.clone(), origins, build, api: None }];
    }
}
