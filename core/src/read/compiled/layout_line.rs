//! One line of a layout text: a keyword, then words and `key=value` pairs.

use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;
use crate::base::units::{Align, Size};

pub(super) struct Line<'a> {
    pub content: &'a str,
    pub words: Vec<&'a str>,
    pub span: Span,
}

impl<'a> Line<'a> {
    /// `start` is where `content` stands in the text.
    pub fn new(content: &'a str, start: usize) -> Self {
        Self {
            content,
            words: content.split_whitespace().collect(),
            span: Span::new(start..start + content.len()),
        }
    }

    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.words.iter().skip(1).find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    /// A `name` that comes last, and so may hold spaces.
    pub fn final_name(&self) -> Option<&'a str> {
        Some(self.content.split_once("name=")?.1)
    }

    pub fn number(&self, key: &str) -> Fallible<Option<u64>> {
        match self.value(key).map(str::parse) {
            None => Ok(None),
            Some(Ok(number)) => Ok(Some(number)),
            Some(Err(_)) => fail(Code::Syntax, self.span, format!("`{key}` must be a number")),
        }
    }

    pub fn size(&self, key: &str) -> Fallible<Option<Size>> {
        match self.number(key)? {
            Some(bytes) if bytes > limits::OBJECT_BYTES => fail(Code::Limit, self.span, limits::too_large()),
            bytes => Ok(bytes.map(Size::from_bytes)),
        }
    }

    pub fn align(&self) -> Fallible<Option<Align>> {
        Ok(self.size("align")?.map(|size| Align::covering(size.bytes())))
    }

    /// What was read for `key`, which this line must have.
    pub fn required<T>(&self, value: Option<T>, key: &str) -> Fallible<T> {
        value.map_or_else(|| fail(Code::Syntax, self.span, format!("this line needs `{key}=`")), Ok)
    }
}
