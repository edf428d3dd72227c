//! Two argument lists on one ruler, one above the other, with the bytes that differ marked.
//!
//! It takes a pair of a comparison, or a launch of a check, draws each side as any function is drawn, and merges
//! the rows.

use std::collections::BTreeMap;

use super::sections::Sections;
use super::{Cell, CellStyle, Declaration, Diagram, LaneKind, Link, Overlay, Row, Section, cells, diagram};
use crate::base::diagnostics::Severity;
use crate::base::options::Choice;
use crate::base::units::{BitRange, Size, plural};
use crate::model::launch::{Arguments, Transport};
use crate::model::unit::Kind;
use crate::report::{Function, Param, Report};
use crate::tools::check::{self, Check, Subject};
use crate::tools::compare::{Comparison, Pair, Place};
use crate::tools::judge::{Entry, HOST, KERNEL};

struct Side<'a> {
    report: &'a Report,
    function: &'a Function,
    label: &'a str,
    lanes: LaneKind,
    /// The bytes that differ.
    marks: Vec<Link>,
    /// Where each parameter is written, if its spans do not say.
    places: Option<&'a [check::Place]>,
}

/// Draws both sides of a pair on one ruler, with the differences marked.
pub fn comparison_diagram(
    comparison: &Comparison,
    pair: &Pair,
    reports: [&Report; 2],
    opened: &[Link],
) -> Option<Diagram> {
    let side = |index: usize| {
        let report = reports[index];
        let function = match &pair.origin {
            Some(origin) => report.entry(origin.positions[index].entry)?,
            None => report.function_or_variable([&pair.left, &pair.right][index])?,
        };
        let link = |place: &Place| {
            let section = if function.kind == Kind::Device { place.parameter as u32 } else { 0 };
            Link::new(section, place.bits)
        };
        let differences = pair.differences.iter().filter(|difference| difference.severity != Severity::Note);
        let marks = differences
            .filter_map(|difference| [&difference.left, &difference.right][index].as_ref())
            .map(link)
            .collect();
        Some(Side {
            report,
            function,
            label: pair
                .origin
                .as_ref()
                .map_or([&comparison.left, &comparison.right][index], |origin| &origin.labels[index]),
            lanes: [LaneKind::Left, LaneKind::Right][index],
            marks,
            places: None,
        })
    };
    Some(Diagram { assumptions: pair.assumptions.clone(), ..overlay([side(0)?, side(1)?], opened) })
}

/// Draws what the launch at this position sends above what its kernel reads. A cell's `declaration` is its place
/// in the host's or the kernel's file. None for a launch with no kernel.
pub fn launch_diagram(check: &Check, position: usize, opened: &[Link]) -> Option<Diagram> {
    let launch = check.launches.get(position)?;
    let subject = launch.subject.as_ref()?;
    let kernel = subject.kernel();
    let (sent, remarks) = sent_block(subject);
    let mut marks = [Vec::new(), Vec::new()];
    for issue in subject.issues.iter().filter(|issue| issue.severity != Severity::Note) {
        if let Some(item) = issue.on_ruler(HOST) {
            let start = sent.params[item.root_index]
                .offset
                .map(|offset| Size::from_bytes(offset).to_bits() + item.offset_in_root);
            let width = if item.is_root {
                Size::from_bytes(sent.params[item.root_index].known_size()).to_bits()
            } else {
                item.bits.width()
            };
            marks[HOST].extend(start.map(|start| Link::new(0, BitRange::new(start, width))));
        }
        marks[KERNEL].extend(issue.on_ruler(KERNEL).map(|item| Link::new(0, item.bits)));
    }
    let [sent_marks, read_marks] = marks;
    let report = &subject.report;
    let sides = [
        Side {
            report,
            function: &sent,
            label: "the launch",
            lanes: LaneKind::Sent,
            marks: sent_marks,
            places: Some(&subject.places[HOST]),
        },
        Side {
            report,
            function: kernel,
            label: "the kernel",
            lanes: LaneKind::Read,
            marks: read_marks,
            places: Some(&subject.places[KERNEL]),
        },
    ];
    Some(Diagram { remarks, assumptions: launch.assumptions.clone(), ..overlay(sides, opened) })
}

/// Draws what a kernel reads from a buffer under the kernel's side of an overlay, whose lanes are `kernel_lanes`.
pub fn add_values(
    overlay: &mut Diagram,
    kernel_lanes: LaneKind,
    report: &Report,
    kernel: &Function,
    buffer: &[u8],
) {
    let sections = Sections::of(kernel);
    let (Some(section), Some(ruler)) = (overlay.sections.first_mut(), sections.rulers.first()) else {
        return;
    };
    for row in &mut section.rows {
        let Some(last) = row.lanes.iter().rposition(|lane| lane.kind == kernel_lanes) else { continue };
        let mut values = cells::lanes(report, ruler, row.offset, Some(buffer)).finish();
        values.retain(|lane| lane.kind == LaneKind::Value);
        for cell in values.iter_mut().flat_map(|lane| &mut lane.cells) {
            cell.argument = Some(usize::from(is_lower(kernel_lanes)));
        }
        row.lanes.splice(last + 1..last + 1, values);
    }
}

fn is_lower(lanes: LaneKind) -> bool {
    matches!(lanes, LaneKind::Right | LaneKind::Read)
}

/// A launch's arguments as a function, and remarks on how they are drawn. Unless the host packs them, the runtime
/// copies each to its parameter's offset, so that is where it is drawn.
pub(in crate::view) fn sent_block(subject: &Subject) -> (Function, Vec<String>) {
    let kernel = subject.kernel();
    let variant = subject.variant();
    let is_block = matches!(variant.arguments, Arguments::Block(_));
    let is_packed = matches!(variant.transport, Transport::Packed | Transport::Hsa);
    let mut remarks = Vec::new();
    let mut params = Vec::new();
    let mut end = Some(0);
    for (index, argument) in subject.arguments().iter().enumerate() {
        let item = Entry::sent((index, argument)).item;
        let facing = kernel.params.get(index);
        let mut param = Param::unplaced(item.path, item.shape);
        param.offset = match facing {
            _ if is_block => Some(0),
            _ if is_packed => argument.offset.map(Size::bytes),
            Some(facing) => facing.offset,
            None => end.zip(param.align).map(|(end, align): (u64, u64)| end.next_multiple_of(align)),
        };
        let wanted = if is_block || is_packed { None } else { facing.and_then(|facing| facing.size) };
        let next_offset = match kernel.params.get(index + 1) {
            Some(next) if wanted.is_some() => next.offset,
            _ => None,
        };
        let room = next_offset.zip(param.offset).map(|(next, offset)| next.saturating_sub(offset));
        match (param.size, room) {
            (Some(size), Some(room)) if size > room => {
                remarks.push(format!(
                    "`{}` has {}, of which the first {room} are drawn.",
                    param.name,
                    plural(size, "byte")
                ));
                param.size = Some(room);
            }
            (None, _) if wanted.is_some() => param.size = wanted,
            _ => {}
        }
        end = param.offset.zip(param.size).map(|(offset, size)| offset + size);
        params.push(param);
    }
    let mut sent = kernel.clone();
    sent.params = params;
    sent.size = None;
    sent.size_without_hidden = None;
    sent.hidden.clear();
    sent.lowered = None;
    (sent, remarks)
}

fn overlay(sides: [Side<'_>; 2], opened: &[Link]) -> Diagram {
    let shown: Vec<Link> =
        sides.iter().filter_map(|side| side.marks.first()).chain(opened).copied().collect();
    let mut sections: Vec<(String, BTreeMap<u64, Row>)> = Vec::new();
    let mut titles = Vec::new();
    let mut summary = Vec::new();
    for side in &sides {
        let kind = side.lanes;
        let drawn = diagram(side.report, side.function, Overlay { opened: &shown, buffer: None });
        // What the runtime adds is not compared.
        let end = side.function.explicit_end();
        summary.push(side.summary(end));
        titles.push(drawn.title);
        for (index, section) in drawn.sections.into_iter().enumerate() {
            if index == sections.len() {
                sections.push((section.title, BTreeMap::new()));
            }
            for mut row in section.rows.into_iter().filter(|row| end.is_none_or(|end| row.offset < end)) {
                let mut lanes = std::mem::take(&mut row.lanes);
                lanes.retain(|lane| matches!(lane.kind, LaneKind::Argument | LaneKind::Field));
                for lane in &mut lanes {
                    lane.kind = kind;
                    lane.cells.iter_mut().for_each(|cell| side.adopt(cell));
                }
                let merged = sections[index].1.entry(row.offset).or_insert(row);
                merged.lanes.append(&mut lanes);
                if !merged.lanes.is_empty() {
                    merged.fold = None;
                }
            }
        }
    }
    titles.dedup();
    let sections =
        sections.into_iter().map(|(title, rows)| Section { title, rows: rows.into_values().collect() });
    Diagram {
        title: titles.join(" against "),
        summary,
        sections: sections.collect(),
        legend: Vec::new(),
        remarks: Vec::new(),
        assumptions: Vec::new(),
    }
}

impl Side<'_> {
    /// `end` is where its last argument ends.
    fn summary(&self, end: Option<u64>) -> String {
        let name = self.lanes.name();
        let size = end.map(|end| plural(end, "byte"));
        match (self.lanes, size) {
            (LaneKind::Sent, _) => format!("{name} by {}", self.label),
            (LaneKind::Read, Some(size)) => format!("{name} by {} as {size}", self.label),
            (LaneKind::Read, None) => format!("{name} by {}", self.label),
            (_, Some(size)) => format!("{name} is {}, {size}", self.label),
            (_, None) => format!("{name} is {}", self.label),
        }
    }

    /// Makes a cell of this side's own diagram one of the overlay's, where colours tell the sides apart.
    fn adopt(&self, cell: &mut Cell) {
        let is_lower = is_lower(self.lanes);
        if cell.style != CellStyle::Padding && self.marks.iter().any(|mark| mark.contains(&cell.link)) {
            cell.style = CellStyle::Different;
        }
        cell.explanation = format!("With {}, {}", self.label, cell.explanation);
        cell.subject = format!("With {}, {}", self.label, cell.subject);
        if let Some(places) = self.places {
            cell.declaration = cell.argument.and_then(|index| places.get(index)).map(|place| Declaration {
                file: Some(place.file.clone()).filter(|file| !file.is_empty()),
                start: place.bytes.start as u32,
                end: place.bytes.end as u32,
            });
        }
        // `source` is in the one text that is being edited, which is the left side's.
        if self.places.is_some() || is_lower {
            cell.source = None;
        }
        cell.argument = cell.argument.map(|_| usize::from(is_lower));
    }
}
