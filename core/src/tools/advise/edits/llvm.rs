//! In IR, only a module of declarations is safe to edit: a body, a global and metadata all name fields by number.

use super::{Mention, Safety, Text, is_in_word, occurrences};
use crate::report::Report;

pub(super) fn has_only_declarations(texts: &[Text<'_>], report: &Report) -> Safety {
    let mut depth = 0_usize;
    let mut offset = 0;
    let mut is_first = true;
    for line in texts[0].content.split_inclusive('\n') {
        let code = line.split(';').next().unwrap_or_default().trim();
        if depth == 0 && !code.is_empty() {
            let word = code.split(|character| !is_in_word(character)).next().unwrap_or_default();
            let is_bare_signature = std::mem::take(&mut is_first)
                && word != "define"
                && code.contains('(')
                && !code.contains('=');
            let is_type = code.starts_with('%') && code.contains("= type");
            if !(is_type
                || is_bare_signature
                || ["declare", "target", "attributes", "source_filename"].contains(&word))
            {
                return Err(Mention { text: 0, offset });
            }
        }
        // Whatever follows a declaration on its line is as good as a line of its own.
        if let Some(start) = occurrences(code, "define")
            .chain(occurrences(code, "global"))
            .chain(occurrences(code, "constant"))
            .next()
        {
            return Err(Mention { text: 0, offset: offset + line.find(code).unwrap_or_default() + start });
        }
        depth = (depth + code.matches(['(', '{']).count()).saturating_sub(code.matches([')', '}']).count());
        offset += line.len();
    }
    for (index, text) in texts.iter().enumerate().skip(1) {
        if let Some(offset) = report
            .functions
            .iter()
            .find_map(|function| occurrences(text.content, function.plain_name()).next())
        {
            return Err(Mention { text: index, offset });
        }
    }
    Ok(())
}
