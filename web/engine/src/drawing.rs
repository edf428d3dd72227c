//! Turns a scene into the view that the page paints.

use argscope_core::query::{self, CellStyle, Diagram, LaneKind};
use argscope_core::{Choice, Function, Language, Reached, Report, compare, decode, pack};

use crate::builds::{self, NeedsFullBuild};
use crate::functions::{self, Found};
use crate::launches;
use crate::messages::{
    Anchor, Basis, BasisKind, Callout, Code, DecodedValue, Drawing, Focus, LaunchList, OtherFunction, Panel,
    SideId, SideView, Spot, Subject, Toolchain, View,
};
use crate::scene::{Scene, Shown};
use crate::side::{Side, may_be_code};

/// The rest of a long buffer's values are on the diagram.
const MOST_VALUES: usize = 256;
const MOST_SWITCHES: usize = 12;

pub fn view(scene: &Scene<'_>) -> Result<View, NeedsFullBuild> {
    let units = scene.sides.iter().flat_map(|side| &side.units);
    let is_half_typed = units.flat_map(|unit| &unit.report.diagnostics).any(|found| found.is_syntax_error());
    let mut view = View {
        sides: scene.side_ids().map(|side| side_view(scene, side)).collect(),
        launches: LaunchList::default(),
        drawing: None,
        anchors: Vec::new(),
        is_half_typed,
    };
    if let Some(check) = scene.check {
        builds::require_full()?;
        view.launches = launches::list(&scene.sides[0], check);
    }
    let (diagram, verdict) = match scene.plain_function() {
        Some(found) => (Some(scene.diagram_of(found, None)), Vec::new()),
        None if matches!(scene.shown, Shown::Nothing) => return Ok(view),
        None => {
            builds::require_full()?;
            (scene.diagram(), scene.verdict())
        }
    };
    let Some(mut diagram) = diagram else { return Ok(view) };
    let Anchors { all, first_read } = take_anchors(scene, &mut diagram);
    view.anchors = all;
    view.drawing = drawing(scene, diagram, verdict, code(scene)?, first_read);
    Ok(view)
}

fn side_view(scene: &Scene<'_>, id: SideId) -> SideView {
    let side = &scene.sides[id as usize];
    let report = match &scene.shown {
        Shown::Launch { launch, .. } => {
            launch.shown_kernel().map_or(&scene.unit(id).report, |(report, _)| report)
        }
        _ => &scene.unit(id).report,
    };
    // Those of the unit on show come first.
    let mut missing_headers = Vec::new();
    let reports = [report].into_iter().chain(side.units.iter().map(|unit| &unit.report));
    for header in reports.flat_map(|report| &report.missing_headers) {
        if !missing_headers.contains(header) {
            missing_headers.push(header.clone());
        }
    }
    SideView {
        toolchain: toolchain(side, report),
        languages: side.languages(),
        functions: functions::list(side, &scene.viewport.choosers[id as usize].search, scene.function(id)),
        missing_headers,
        switches: report.switches.iter().take(MOST_SWITCHES).cloned().collect(),
    }
}

fn toolchain(side: &Side, report: &Report) -> Toolchain {
    let first = &side.units[0];
    let form = first.annotation.as_ref().and_then(|annotation| annotation.form);
    let first_language = match form {
        Some(form) if may_be_code(first.report.language) => form.label(),
        _ => first.report.language.label(),
    };
    Toolchain {
        first_language: first_language.to_owned(),
        language: report.language,
        target: report.target.clone(),
        available_targets: report.available_targets.clone(),
        compiler: report.compiler,
    }
}

fn drawing(
    scene: &Scene<'_>,
    diagram: Diagram,
    verdict: Vec<Callout>,
    code: Code,
    first_read: Option<Spot>,
) -> Option<Drawing> {
    let side_a = &scene.sides[0];
    let (subject, spot, kernel_spot) = match &scene.shown {
        Shown::Launch { index, launch } => {
            (Subject::Launch(*index), launches::spot(side_a, &launch.place), first_read)
        }
        _ => {
            let found = scene.function(SideId::A)?;
            let function = found.function;
            let spot = function
                .byte_range()
                .and_then(|bytes| side_a.spot(found.unit, function.file.as_deref(), bytes));
            (Subject::Function(function.name.clone()), spot, None)
        }
    };
    let mut callouts = verdict;
    callouts.extend(scene.assumptions());
    let other_functions = match &scene.shown {
        Shown::Comparison(compared) => compared.others.clone(),
        _ => Vec::new(),
    };
    Some(Drawing {
        subject,
        spot,
        kernel_spot,
        callouts,
        other_functions,
        structs: structs(scene),
        diagram,
        code,
    })
}

fn structs(scene: &Scene<'_>) -> Vec<OtherFunction> {
    let Shown::Function(kernel) = scene.shown else { return Vec::new() };
    let link = |reached: &Reached| {
        let function = Found::named(kernel.unit, &reached.record)?.entry(&scene.sides[0]);
        Some(OtherFunction {
            side: SideId::A,
            function,
            status: format!("{} bytes, by {}", reached.size, reached.path),
        })
    };
    kernel.function.reaches.iter().filter_map(link).collect()
}

#[derive(Default)]
struct Anchors {
    all: Vec<Anchor>,
    /// Where the first parameter of a launch's kernel is declared.
    first_read: Option<Spot>,
}

/// Takes every place in the text out of the diagram.
fn take_anchors(scene: &Scene<'_>, diagram: &mut Diagram) -> Anchors {
    for argument in &mut diagram.legend {
        argument.source = None;
        argument.declaration = None;
    }
    let mut anchors = Anchors::default();
    let rows = diagram.sections.iter_mut().flat_map(|section| &mut section.rows);
    for lane in rows.flat_map(|row| &mut row.lanes) {
        let id = if lane.kind == LaneKind::Right && scene.sides.len() > 1 { SideId::B } else { SideId::A };
        for cell in &mut lane.cells {
            cell.source = None;
            let Some(declaration) = cell.declaration.take() else { continue };
            let bytes = declaration.start as usize..declaration.end as usize;
            let Some(spot) =
                scene.sides[id as usize].spot(scene.unit(id), declaration.file.as_deref(), bytes)
            else {
                continue;
            };
            if lane.kind == LaneKind::Read {
                anchors.first_read.get_or_insert(spot);
            }
            anchors.all.push(Anchor {
                spot,
                focus: Focus::of(cell),
                is_aggregate: cell.style == CellStyle::Aggregate,
            });
        }
    }
    anchors
}

fn code(scene: &Scene<'_>) -> Result<Code, NeedsFullBuild> {
    let mut code = Code::default();
    let (Some(kernel), Some(listed)) = (scene.kernel(), scene.listed()) else { return Ok(code) };
    code.listings = query::listings(listed.report, listed.function);
    code.basis = basis(listed.report, listed.function);
    let described = scene.described(&kernel);
    let function = described.as_ref().unwrap_or(kernel.function);
    match scene.viewport.panel {
        Panel::FirstListing | Panel::Listing(_) => {}
        Panel::Pack(language) => {
            builds::require_full()?;
            code.host_code = Some(pack::pack(kernel.report, [function], language));
        }
        Panel::Releases => {
            builds::require_full()?;
            code.releases = compare::timeline(listed.report, listed.function);
        }
        Panel::Decode => {
            builds::require_full()?;
            match scene.buffer() {
                None => {}
                Some(Err(problem)) => code.buffer_problem = Some(problem),
                Some(Ok(bytes)) => list_values(&mut code, decode::decode(function, &bytes)),
            }
        }
    }
    code.listings_side = listed.side;
    code.listings_owner = listed.description;
    code.kernel_owner = kernel.description;
    Ok(code)
}

fn basis(report: &Report, function: &Function) -> Option<Basis> {
    let kind = match (function.has_code(), function.has_body()) {
        (true, _) if may_be_code(report.language) || report.language == Language::Layout => {
            BasisKind::BareCode
        }
        (true, _) => BasisKind::NamedCode,
        (false, true) => BasisKind::Body,
        (false, false) => BasisKind::Declaration,
    };
    Some(Basis { sentence: function.listing_basis()?, kind })
}

fn list_values(code: &mut Code, decoded: decode::Decoded) {
    let listed_value =
        |found: decode::Value| DecodedValue { offset: found.offset, path: found.path, value: found.value };
    code.unlisted_values = decoded.values.len().saturating_sub(MOST_VALUES);
    code.values = decoded.values.into_iter().take(MOST_VALUES).map(listed_value).collect();
    code.buffer_problem = decoded.length_error;
}
