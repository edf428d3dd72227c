//! Names the parameters and fields of which no byte is read.

use std::ops::Range;

use super::Param;
use crate::base::byte_set::ByteSet;
use crate::base::limits;
use crate::base::units::BitRange;
use crate::model::shape::{Form, Node, walk};

/// A parameter or a field that is never read, and that is no part of a larger one.
#[derive(Clone, Debug)]
pub(crate) struct Unread {
    pub path: String,
    /// The position of its parameter.
    pub param: usize,
    /// Within the parameter.
    pub bytes: Range<u64>,
}

/// `read` has, for each parameter, the bytes that may be read. An array is read if any element is.
pub(crate) fn unread(params: &[Param], read: &[ByteSet]) -> Vec<Unread> {
    let mut found = Vec::new();
    for (index, (param, read)) in params.iter().zip(read).enumerate() {
        if read.is_empty() {
            // There is nothing to say of what has no bytes.
            if param.size != Some(0) {
                found.push(Unread { path: param.name.clone(), param: index, bytes: 0..param.known_size() });
            }
            continue;
        }
        let mut visit = |node: &Node<'_>| {
            let bytes = node.bits.byte_range();
            let is_named_and_unread = !node.step.is_empty() && node.depth > 0 && !read.overlaps(&bytes);
            if is_named_and_unread {
                found.push(Unread { path: node.path.to_owned(), param: index, bytes });
                return false;
            }
            matches!(node.shape.form, Form::Record { .. }) && !read.covers(&bytes)
        };
        walk(&param.node(0), BitRange::bytes(0, param.known_size()), &mut (2 * limits::FIELDS), &mut visit);
    }
    found
}

/// How many bytes they take, each counted once, however the members of a union overlap.
pub(crate) fn total_bytes(unread: &[Unread]) -> u64 {
    let of_params = unread.chunk_by(|left, right| left.param == right.param);
    of_params.map(|parts| parts.iter().map(|part| part.bytes.clone()).collect::<ByteSet>().count()).sum()
}
