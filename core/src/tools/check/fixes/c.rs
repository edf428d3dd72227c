//! Fixes in C and C++.

use super::{Fault, Fix, Replacement, is_name_part};
use crate::base::diagnostics::excerpt;
use crate::model::diff;
use crate::model::launch::{Api, Location, Typing, TypingKind};
use crate::tools::judge::Problem;
use crate::tools::judge::spelling::Vocabulary;

pub(super) fn fix(fault: &Fault<'_>) -> Option<Fix> {
    match fault.problem {
        Problem::NoAddressOf { is_the_pointer: true } => take_address(fault),
        Problem::WrapperAddress => {
            Some(Fix::words("Pass the `cl::Buffer` itself: not its address, and not its `cl_mem`."))
        }
        Problem::StatedSize { .. }
            if diff::items(fault.host, fault.kernel).findings.is_empty() && fault.host.is_sized() =>
        {
            let variable = fault.argument.text.split_once('&')?.1;
            if !is_access(variable) {
                return None;
            }
            Fix::replacing(
                fault.places,
                fault.argument.size_location.as_ref()?,
                format!("sizeof({variable})"),
            )
        }
        _ if fault.is_of_number_types() => number(fault),
        _ => None,
    }
}

/// Whether it names a variable, a member or an element, and does nothing else.
fn is_access(text: &str) -> bool {
    let is_plain =
        text.replace("->", ".").chars().all(|character| is_name_part(character) || ".[]".contains(character));
    is_plain && text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn take_address(fault: &Fault<'_>) -> Option<Fix> {
    let whole = fault.expression()?;
    let text = &fault.argument.text;
    let variable = text
        .strip_prefix('(')
        .and_then(|cast| cast.split_once(')'))
        .map_or(text.as_str(), |(_, rest)| rest.trim_start());
    let place = Location { start: whole.end - variable.len() as u32, ..whole };
    if is_access(variable) { Fix::replacing(fault.places, &place, format!("&{variable}")) } else { None }
}

fn number(fault: &Fault<'_>) -> Option<Fix> {
    let Fault { api, argument, kernel, places, .. } = *fault;
    let vocabulary = if api == Api::OpenCl { Vocabulary::OpenCl } else { Vocabulary::PlainC };
    let wanted = vocabulary.spell(&kernel.shape)?;
    let name = excerpt(&fault.host.path);
    let words = Fix::words(format!("Copy `{name}` to a variable of the type `{wanted}`, and pass that."));
    let Some(Typing { location, kind }) = &argument.typing else { return Some(words) };
    let old = places.text(location)?;
    let mut fix = match kind {
        TypingKind::Cast => Fix::replacing(places, location, wanted.to_owned())?,
        TypingKind::Literal => Fix::replacing(places, location, format!("({wanted}){old}"))?,
        TypingKind::Declaration if !fault.loses_fraction() && can_retype(fault, location) => {
            let sentence = format!("Declare `{name}` as `{wanted}`, not `{}`.", excerpt(old));
            Fix { sentence, ..Fix::replacing(places, location, wanted.to_owned())? }
        }
        _ => return Some(words),
    };
    let Some(stated) = argument.stated_size else { return Some(fix) };
    let size = argument.size_location.as_ref().and_then(|location| Some((location, places.text(location)?)));
    let follows_variable =
        |text: &str| text.split(|character| !is_name_part(character)).any(|word| word == fault.host.path);
    let is_right = stated.to_bits() == kernel.bits.width();
    match size {
        Some((location, text)) if !follows_variable(text) && (!is_right || text.contains(old)) => {
            let text = format!("sizeof({wanted})");
            fix.sentence += &format!(" State its size as `{text}`.");
            fix.replacements.push(Replacement { location: location.clone(), text });
        }
        // A size that a wrapper or a macro states is taken to be the variable's only if it is that now.
        None if !is_right && stated.to_bits() != fault.host.bits.width() => return Some(words),
        _ => {}
    }
    Some(fix)
}

/// Whether the type is that of one plain variable or member, or of a parameter that no prototype repeats.
fn can_retype(fault: &Fault<'_>, type_location: &Location) -> bool {
    let after = fault.places.after(type_location).trim_start();
    let Some(rest) =
        after.strip_prefix(fault.host.path.as_str()).filter(|rest| !rest.starts_with(is_name_part))
    else {
        return false;
    };
    // What is within brackets is part of the initializer.
    let mut depth = 0_usize;
    let end = rest.chars().find(|&character| {
        let is_end = depth == 0 && matches!(character, ',' | ';' | ')');
        match character {
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_end
    });
    let before = fault.places.before(type_location);
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or(before);
    let is_in_brackets = statement.matches('(').count() > statement.matches(')').count();
    if rest.trim_start().starts_with('[') || !is_in_brackets {
        return end == Some(';') && !rest.trim_start().starts_with('[');
    }
    let head = statement.rsplit_once('(').map_or("", |(head, _)| head.trim_end());
    let function = &head[head.trim_end_matches(is_name_part).len()..];
    let is_method = head.trim_end_matches(is_name_part).ends_with("::");
    !function.is_empty() && !is_method && !fault.places.is_named_elsewhere(function, type_location)
}
