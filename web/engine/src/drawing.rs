//! Turns a scene into the view that the page paints.

use argscope_core::query::{self, CellStyle, Diagram, LaneKind};
use argscope_core::{Choice, Function, Kind, Language, Reached, Report, compare, decode, pack};

use crate::functions::{self, Found};
use crate::messages::{
    Anchor, Basis, BasisKind, Code, DecodedValue, Drawing, Focus, LaunchList, OtherFunction, Panel, SideId,
    SideView, Spot, Subject, Toolchain, View,
};
use crate::scene::{Owner, Scene, Shown};
use crate::side::{Side, may_be_code};
use crate::{launches, wording};

/// The rest of a long buffer's values are on the diagram.
const MAX_VALUES: usize = 256;
const MAX_SWITCHES: usize = 12;

pub fn view(scene: &Scene<'_>) -> View {
    let units = scene.sides.iter().flat_map(|side| &side.units);
    let is_half_typed = units.flat_map(|unit| &unit.report.diagnostics).any(|found| found.is_syntax_error());
    let mut view = View {
        sides: scene.side_ids().map(|side| side_view(scene, side)).collect(),
        launches: LaunchList::default(),
        drawing: None,
        anchors: Vec::new(),
        is_half_typed,
        follows_cursor: scene.follows_cursor,
    };
    if let Some(check) = scene.check {
        view.launches = launches::list(&scene.sides[0], check);
    }
    let Some(mut diagram) = scene.diagram() else { return view };
    let Anchors { all, first_read } = take_anchors(scene, &mut diagram);
    view.anchors = all;
    view.drawing = drawing(scene, diagram, first_read);
    view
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
        switches: report.switches.iter().take(MAX_SWITCHES).cloned().collect(),
    }
}

fn toolchain(side: &Side, report: &Report) -> Toolchain {
    let first = &side.units[0];
    let form = first.annotation.as_ref().and_then(|annotation| annotation.form);
    let first_language = match form {
        Some(form) if may_be_code(first.report.language) => form.label(),
        _ if is_host_code(side) && side.files[0].name.ends_with(".c") => "C host code",
        _ if is_host_code(side) => "C++ host code",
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

/// Whether the first file is C or C++ that launches kernels, and has none.
fn is_host_code(side: &Side) -> bool {
    let report = &side.units[0].report;
    let mut launches = side.check.iter().flat_map(|check| &check.launches);
    report.language.is_c_family()
        && report.functions.is_empty()
        && launches.any(|launch| launch.place.file == side.files[0].name)
}

fn drawing(scene: &Scene<'_>, mut diagram: Diagram, first_read: Option<Spot>) -> Option<Drawing> {
    let side_a = &scene.sides[0];
    let (subject, spot, kernel_spot) = match &scene.shown {
        Shown::Launch { index, launch } => {
            (Subject::Launch(*index), launches::spot(side_a, &launch.place), first_read)
        }
        Shown::OnlyOnB(found) => {
            // The marks that the legend offers are side A's.
            for argument in &mut diagram.legend {
                argument.can_be_unused = false;
                argument.can_be_out = false;
            }
            (Subject::Function(found.function.name.clone()), found.spot(&scene.sides[1]), None)
        }
        _ => {
            let found = scene.function(SideId::A)?;
            (Subject::Function(found.function.name.clone()), found.spot(side_a), None)
        }
    };
    let mut callouts = if matches!(scene.shown, Shown::Function(_)) { Vec::new() } else { scene.verdict() };
    callouts.extend(scene.assumptions());
    for callout in &mut callouts {
        wording::reword(callout.sentences.iter_mut().chain(&mut callout.fix));
    }
    wording::reword(
        diagram.remarks.iter_mut().chain(diagram.legend.iter_mut().map(|argument| &mut argument.passing)),
    );
    let other_functions = match &scene.shown {
        Shown::Comparison(compared) => compared.others.clone(),
        _ => Vec::new(),
    };
    Some(Drawing {
        subject,
        guide: guide(scene).to_owned(),
        spot,
        kernel_spot,
        callouts,
        other_functions,
        structs: structs(scene),
        diagram,
        code: code(scene),
    })
}

fn guide(scene: &Scene<'_>) -> &'static str {
    let Some(listed) = scene.listed() else { return "lowering.html" };
    match listed.function.kind {
        _ if listed.function.has_code() => "annotate.html",
        _ if listed.report.target.starts_with("sm_") => "lowering.html#nvptx-flatten-plan-emit",
        Kind::Device => "lowering.html",
        _ => "lowering.html#amdgpu-the-kernarg-segment",
    }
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
        let is_right = lane.kind == LaneKind::Right || matches!(scene.shown, Shown::OnlyOnB(_));
        let id = if is_right && scene.sides.len() > 1 { SideId::B } else { SideId::A };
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

fn code(scene: &Scene<'_>) -> Code {
    let mut code = Code::default();
    let (Some(kernel), Some(listed)) = (scene.kernel(), scene.listed()) else { return code };
    code.listings = query::listings(listed.report, listed.function);
    code.basis = basis(listed.report, listed.function);
    if !matches!(scene.viewport.panel, Panel::FirstListing | Panel::Listing(_)) {
        fill_panel(scene, &kernel, &listed, &mut code);
    }
    code.listings_side = listed.side;
    code.listings_owner = listed.description;
    code.kernel_owner = kernel.description;
    code
}

#[inline(never)]
fn fill_panel<'a>(scene: &Scene<'a>, kernel: &Owner<'a>, listed: &Owner<'a>, code: &mut Code) {
    let described = scene.described(kernel);
    let function = described.as_ref().unwrap_or(kernel.function);
    match scene.viewport.panel {
        Panel::FirstListing | Panel::Listing(_) => {}
        Panel::Pack(language) => {
            code.host_code = Some(pack::pack(kernel.report, [function], language).map_err(String::from))
        }
        Panel::Releases => code.releases = compare::timeline(listed.report, listed.function),
        Panel::Decode => match scene.buffer() {
            None => {}
            Some(Err(problem)) => code.buffer_problem = Some(problem),
            Some(Ok(bytes)) => list_values(code, decode::decode(function, &bytes)),
        },
    }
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
    code.unlisted_values = decoded.values.len().saturating_sub(MAX_VALUES);
    code.values = decoded.values.into_iter().take(MAX_VALUES).map(listed_value).collect();
    code.buffer_problem = decoded.length_error;
}
