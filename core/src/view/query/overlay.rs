//! Two functions on one ruler.

use std::collections::BTreeMap;

use super::{Cell, CellStyle, Diagram, LaneKind, Link, Overlay, Row, Section, diagram};
use crate::report::{Function, Report};

/// Each side is its report, its function, the bytes that differ, and its label.
pub(crate) fn overlay(sides: [(&Report, &Function, Vec<Link>, &str); 2], opened: &[Link]) -> Diagram {
    let shown: Vec<Link> = sides.iter().filter_map(|side| side.2.first()).chain(opened).copied().collect();
    let mut sections: Vec<(String, BTreeMap<u64, Row>)> = Vec::new();
    let (mut titles, mut summary) = (Vec::new(), Vec::new());
    for ((report, function, different, label), kind) in
        sides.into_iter().zip([LaneKind::Left, LaneKind::Right])
    {
        let own = diagram(report, function, Overlay { opened: &shown, buffer: None });
        let size = function.explicit_end().map(|end| format!(", {end} bytes")).unwrap_or_default();
        summary.push(format!("{} is {label}{size}", crate::Choice::name(kind)));
        titles.push(own.title);
        for (index, section) in own.sections.into_iter().enumerate() {
            if index == sections.len() {
                sections.push((section.title, BTreeMap::new()));
            }
            // What the launcher adds is not compared.
            let end = function.explicit_end().unwrap_or(u64::MAX);
            for mut row in section.rows.into_iter().filter(|row| row.offset < end) {
                row.lanes.retain(|lane| matches!(lane.kind, LaneKind::Argument | LaneKind::Field));
                for lane in &mut row.lanes {
                    lane.kind = kind;
                    lane.cells.iter_mut().for_each(|cell| mark(cell, &different, label, kind));
                }
                let merged =
                    sections[index].1.entry(row.offset).or_insert(Row { lanes: Vec::new(), ..row.clone() });
                merged.lanes.append(&mut row.lanes);
                merged.fold = merged.fold.take().filter(|_| merged.lanes.is_empty());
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

fn mark(cell: &mut Cell, different: &[Link], label: &str, kind: LaneKind) {
    if cell.style != CellStyle::Padding && different.iter().any(|link| link.contains(&cell.link)) {
        cell.style = CellStyle::Different;
    }
    cell.explanation = format!("With {label}, {}", cell.explanation);
    cell.argument = cell.argument.map(|_| usize::from(kind == LaneKind::Right));
    cell.source = cell.source.filter(|_| kind == LaneKind::Left);
}
