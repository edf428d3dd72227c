//! What the user says about single launches: by a comment on the call or on the line above, or by a pairing.
//!
//! ```text
//! // argscope: ignore
//! # argscope: kernel scale_*
//! ```

use super::Pairing;
use super::places::Places;
use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::model::launch::{KernelName, KernelRef, Launch};
use crate::read::project::{Project, ends_with_path, join_path};

const MARK: &str = "argscope:";

/// What follows each mark in the call's lines, and in the line above if that holds only a comment.
fn directives<'a>(project: &Project<'a>, launch: &Launch) -> impl Iterator<Item = &'a str> {
    let text = project.file(&launch.location.file).map_or("", |file| file.text.as_str());
    let line_start =
        |offset: usize| text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |index| index + 1);
    let first_line = line_start(launch.location.start as usize);
    let line_above = line_start(first_line.saturating_sub(1));
    // A notebook has each line in quotes.
    let above = text[line_above..first_line].trim_start_matches([' ', '\t', '"']);
    let start = if ["//", "/*", "#"].iter().any(|opening| above.starts_with(opening)) {
        line_above
    } else {
        first_line
    };
    let call_end = text.floor_char_boundary(launch.location.end as usize).max(start);
    let end = text[call_end..].find('\n').map_or(text.len(), |length| call_end + length);
    text[start..end].split(MARK).skip(1).map(|rest| rest.lines().next().unwrap_or_default().trim_start())
}

pub(super) fn is_silenced(project: &Project<'_>, launch: &Launch) -> bool {
    directives(project, launch).any(|directive| directive.starts_with("ignore"))
}

/// Gives launches the kernels that comments and pairings name. A pairing that fits no launch is an error.
pub(super) fn pair(
    project: &Project<'_>,
    places: &mut Places<'_>,
    launches: &mut [Launch],
    pairings: &[Pairing],
) -> Vec<Diagnostic> {
    for launch in launches.iter_mut() {
        let named = directives(project, launch)
            .find_map(|directive| directive.strip_prefix("kernel")?.strip_prefix([' ', '=']));
        if let Some(rest) = named {
            let name = rest.split("*/").next().unwrap_or(rest).split(['\\', '"']).next().unwrap_or(rest);
            set_kernel(launch, name.trim());
        }
    }
    let mut problems = Vec::new();
    for pairing in pairings {
        let file = join_path("", &pairing.file);
        let mut is_used = false;
        for launch in launches
            .iter_mut()
            .filter(|launch| file.is_empty() || ends_with_path(&launch.location.file, &file))
        {
            let place = places.place(&launch.location);
            if (place.line..=place.end_line).contains(&pairing.line) {
                set_kernel(launch, &pairing.kernel);
                is_used = true;
            }
        }
        if !is_used {
            let message = format!(
                "there is no launch at {file}:{} to pair with `{}`",
                pairing.line,
                excerpt(&pairing.kernel)
            );
            problems.push(Diagnostic::error(Code::BadOption, Span::NOWHERE, message));
        }
    }
    problems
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
        variant.kernels = vec![KernelRef { name: name.clone(), origins, build }];
    }
}
