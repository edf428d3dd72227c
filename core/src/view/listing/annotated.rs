//! The user's own code, with a comment on each access and on each function's first line.

use crate::base::text::plain_text;
use crate::tools::annotate::Annotation;
use crate::tools::annotate::comments::{comment_marker, comments};

/// The code with its comments. Every line keeps its number, its text and its line break.
pub fn annotated(code: &str, annotation: &Annotation) -> String {
    let mut comments = comments(&annotation.functions).into_iter().peekable();
    let marker = comment_marker(annotation.form);
    let mut text = String::with_capacity(code.len() + code.len() / 8);
    for (line, number) in plain_text(code).split_inclusive('\n').zip(1..) {
        let Some((_, comment)) = comments.next_if(|(commented, _)| *commented == number) else {
            text += line;
            continue;
        };
        let content = line.trim_end_matches(['\r', '\n']);
        text.extend([content, "  ", marker, " ", &comment, &line[content.len()..]]);
    }
    text
}
