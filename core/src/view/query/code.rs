//! The user's own code as a listing. Of a long function it shows the lines that concern the parameters.

use super::{Link, Listing, ListingLine, Token, TokenKind};
use crate::base::limits;
use crate::base::units::{BitRange, plural};
use crate::report::code::{CodeLine, ShownCode};

pub(super) fn listing(code: &ShownCode) -> Listing {
    let is_long = code.lines.len() > limits::shown::LISTING_LINES;
    let mut lines = Vec::new();
    let mut skipped = 0;
    let mut room = limits::shown::COMMENTED_LINES;
    for (index, line) in code.lines.iter().enumerate() {
        if is_long && index > 0 && (line.comment.is_empty() || room == 0) {
            skipped += 1;
            continue;
        }
        room = room.saturating_sub(1);
        lines.extend(gap(std::mem::take(&mut skipped)));
        lines.push(tokenize(line, code.comment_mark, index == 0));
    }
    lines.extend(gap(skipped));
    Listing { title: code.title.to_owned(), lines }
}

fn plain_line(tokens: Vec<Token>) -> ListingLine {
    ListingLine {
        tokens,
        link: None,
        explanation: String::new(),
        subject: String::new(),
        account: String::new(),
    }
}

fn gap(count: u64) -> Option<ListingLine> {
    (count > 0).then(|| {
        plain_line(vec![Token { kind: TokenKind::Comment, text: format!("  ⋮ {}", plural(count, "line")) }])
    })
}

fn tokenize(line: &CodeLine, comment_mark: &str, is_first: bool) -> ListingLine {
    let opcode = line.opcode();
    let is_instruction = !line.text.ends_with(':')
        && !line.text.starts_with(['.', '{', ')'])
        && (!is_first || !line.loads.is_empty());
    let mut parts = match line.text.split_once(opcode) {
        Some((before, after)) if is_instruction => vec![
            (TokenKind::Plain, format!("  {before}")),
            (TokenKind::Opcode, opcode.to_owned()),
            (TokenKind::Plain, after.to_owned()),
        ],
        _ => vec![(TokenKind::Directive, line.text.clone())],
    };
    if !line.comment.is_empty() {
        parts.push((TokenKind::Comment, format!(" {comment_mark} {}", line.comment)));
    }
    let tokens = parts.into_iter().map(|(kind, text)| Token { kind, text }).collect();
    let Some(first) = line.loads.first() else { return plain_line(tokens) };

    let together = || line.loads.iter().filter(|load| load.param == first.param).map(|load| &load.bytes);
    let start = together().map(|bytes| bytes.start).min().unwrap_or(0);
    let end = together().map(|bytes| bytes.end).max().unwrap_or(start);
    let account = format!("line {}: {}.", line.number, line.comment);
    ListingLine {
        tokens,
        link: Some(Link::new(first.param.unwrap_or(0) as u32, BitRange::bytes(start, end - start))),
        explanation: format!("{opcode}: {account}"),
        subject: opcode.to_owned(),
        account,
    }
}
