//! From bytes of a parameter, or of a kernel's block, to the names of what lies there.

use std::ops::Range;

use crate::base::byte_set::ByteSet;
use crate::base::limits;
use crate::base::units::BitRange;
use crate::code;
use crate::model::shape::{Class, Form, Node, walk};
use crate::report::{Function, Param};

/// A struct or an array that is read whole is named by its parts, unless it is larger than any one load.
const MAX_LOAD_BYTES: u64 = 64;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Owner {
    Param(usize),
    Hidden(usize),
}

/// Some bytes of one argument, counted from its start.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Part {
    pub owner: Owner,
    pub bytes: Range<u64>,
}

/// A field that an access touches.
#[derive(Clone, PartialEq)]
pub(super) struct Named {
    pub path: String,
    /// Its bytes that are touched, and its size, if they are not all of them.
    pub share: Option<(Range<u64>, u64)>,
}

/// Each argument of a kernel with its place in the block.
pub(super) fn arguments(function: &Function) -> impl Iterator<Item = (Owner, Range<u64>)> {
    let params = function.params.iter().enumerate().filter_map(|(index, param)| {
        Some((Owner::Param(index), param.offset?..param.offset? + param.known_size()))
    });
    let hidden = function.hidden.iter().enumerate().filter(|(_, hidden)| hidden.kind != "hidden_none");
    params.chain(
        hidden.map(|(index, hidden)| (Owner::Hidden(index), hidden.offset..hidden.offset + hidden.size)),
    )
}

/// What lies in these bytes of the block.
pub(super) fn parts_of_block(function: &Function, bytes: &Range<u64>) -> Vec<Part> {
    let touched = arguments(function).filter(|(_, own)| own.start < bytes.end && bytes.start < own.end);
    touched
        .map(|(owner, own)| Part {
            owner,
            bytes: bytes.start.saturating_sub(own.start)..bytes.end.min(own.end) - own.start,
        })
        .collect()
}

pub(super) fn whole(function: &Function, owner: Owner) -> Part {
    let size = match owner {
        // One of unknown size is read if its first byte is.
        Owner::Param(index) => function.params[index].size.unwrap_or(limits::OBJECT_BYTES),
        Owner::Hidden(index) => function.hidden[index].size,
    };
    Part { owner, bytes: 0..size }
}

pub(super) fn name_of(function: &Function, owner: Owner) -> &str {
    match owner {
        Owner::Param(index) => &function.params[index].name,
        Owner::Hidden(index) => &function.hidden[index].kind,
    }
}

/// For each parameter, the bytes that may be read. Machine code reads by offset, so there a parameter whose place
/// or size is not known may be read by anything.
pub(super) fn bytes_read<'a>(
    function: &Function,
    parts: impl Iterator<Item = &'a Part>,
    form: code::Form,
) -> Vec<ByteSet> {
    let is_machine_code = matches!(form, code::Form::Sass | code::Form::Gcn);
    let mut ranges = vec![Vec::new(); function.params.len()];
    for part in parts {
        if let Owner::Param(index) = part.owner {
            ranges[index].push(part.bytes.clone());
        }
    }
    for (param, ranges) in function.params.iter().zip(&mut ranges) {
        if is_machine_code && param.bytes().is_none() {
            let unplaced_from = if param.offset.is_some() { param.known_size() } else { 0 };
            ranges.push(unplaced_from..limits::OBJECT_BYTES);
        }
    }
    ranges.into_iter().map(ByteSet::from_iter).collect()
}

pub(super) fn is_opaque(param: &Param) -> bool {
    matches!(param.shape.form, Form::Opaque)
}

/// Whether code can index into it. A binary says of a small argument only how many bits it has.
pub(super) fn may_be_aggregate(param: &Param) -> bool {
    !matches!(param.shape.form, Form::Scalar { class, .. } if class != Class::Bits)
}

/// The innermost fields in a part. Padding has no name.
pub(super) fn fields(function: &Function, part: &Part) -> Vec<Named> {
    let share = |own: Range<u64>| {
        let touched = part.bytes.start.saturating_sub(own.start)..part.bytes.end.min(own.end) - own.start;
        let size = own.end - own.start;
        (touched != (0..size)).then_some((touched, size))
    };
    let param = match part.owner {
        Owner::Param(index) => &function.params[index],
        Owner::Hidden(index) => {
            let hidden = &function.hidden[index];
            return vec![Named { path: hidden.kind.clone(), share: share(0..hidden.size) }];
        }
    };
    let mut named = Vec::new();
    let mut visit = |node: &Node<'_>| {
        let bytes = node.bits.byte_range();
        let share = share(bytes.clone());
        let has_parts = matches!(node.shape.form, Form::Array { .. } | Form::Record { .. });
        if has_parts && (share.is_some() || bytes.end - bytes.start <= MAX_LOAD_BYTES || node.step.is_empty())
        {
            return true;
        }
        named.push(Named { path: node.path.to_owned(), share });
        false
    };
    let window = BitRange::bytes(part.bytes.start, part.bytes.end - part.bytes.start);
    walk(&param.node(0), window, &mut { limits::FIELDS }, &mut visit);
    if param.size.is_none() && part.bytes.end > param.known_size() {
        named.push(Named { path: param.name.clone(), share: None });
    }
    named
}

/// The outermost array that holds this byte of a parameter.
pub(super) fn array_at(param: &Param, offset: u64) -> Option<String> {
    let mut array = None;
    let mut visit = |node: &Node<'_>| {
        if matches!(node.shape.form, Form::Array { .. }) && array.is_none() {
            array = Some(node.path.to_owned());
        }
        array.is_none()
    };
    walk(&param.node(0), BitRange::bytes(offset, 1), &mut { limits::FIELDS }, &mut visit);
    array
}

/// A path for people. One that starts with a position, for want of a name, would read as a number.
pub(super) fn label(path: &str) -> String {
    if path.starts_with(|first: char| first.is_ascii_digit()) {
        return format!("arg{path}");
    }
    // What HIP calls the hidden arguments that most kernels read.
    match path.rsplit_once('_') {
        Some(("hidden_group_size", axis)) => format!("{path} (blockDim.{axis})"),
        Some(("hidden_block_count", axis)) => format!("{path} (gridDim.{axis})"),
        _ => path.to_owned(),
    }
}

/// A list for people, in which neighbouring elements of an array are one entry.
pub(super) fn phrase(named: &[Named]) -> String {
    let array = |named: &Named| {
        let (array, _) = named.path.strip_suffix(']')?.rsplit_once('[')?;
        named.share.is_none().then(|| array.to_owned())
    };
    let mut entries = Vec::new();
    for run in named.chunk_by(|left, right| array(left).is_some() && array(left) == array(right)) {
        if let [first, _, .., last] = run {
            entries.push(format!("{} to {}", label(&first.path), label(&last.path)));
            continue;
        }
        for Named { path, share } in run {
            let path = label(path);
            entries.push(match share {
                None => path,
                Some((Range { start: 0, end: 4 }, 8)) => format!("{path} (low half)"),
                Some((Range { start: 4, end: 8 }, 8)) => format!("{path} (high half)"),
                Some((Range { start, end }, _)) if start + 1 == *end => format!("{path} (byte {start})"),
                Some((Range { start, end }, _)) => format!("{path} (bytes {start} to {})", end - 1),
            });
        }
    }
    if entries.is_empty() { "padding".to_owned() } else { entries.join(", ") }
}
