//! Takes a reader's unit, has each function placed or lowered, and writes the results into a report.

use std::sync::{Arc, Mutex};

use super::fields::FieldLists;
use super::offsets::OffsetStyle;
use super::places::{Place, Places};
use super::{Context, Function, HiddenArgument, Lowered, Param, Report, plan, unread};
use crate::abi::plan::{Lowering, Slot};
use crate::abi::rules::{self, Rules};
use crate::abi::{self, BackEnd, placement};
use crate::base::diagnostics::{Code, Diagnostic};
use crate::base::options::{Depth, Options};
use crate::base::target::Target;
use crate::base::{sort, threads};
use crate::model::assumption;
use crate::model::ir::{Origin, Signature, Types};
use crate::model::unit::{self, Backing, Kind, Placement, Unit, Value};

/// What a request asks of a report, besides its text.
#[derive(Clone, Copy)]
pub(super) struct Demand<'a> {
    pub options: &'a Options,
    pub depth: Depth,
    pub threads: usize,
}

pub(super) fn fill(report: &mut Report, mut unit: Unit, target: Target, demand: Demand<'_>, main_text: &str) {
    let Demand { options, depth, threads } = demand;
    let rules = Rules::of(target.llvm);
    for function in &mut unit.functions {
        if let Backing::Ir(signature) = &mut function.backing {
            abi::adopt(rules, &mut unit.types, &target, signature);
        }
    }
    let Unit { types, mut diagnostics, functions, variables, .. } = unit;
    let places = Places::new(main_text, &unit.files);
    let new_builder = || Builder {
        target: &target,
        depth,
        follows_bodies: !options.every_field,
        types: &types,
        places: &places,
        back_end: BackEnd::new(rules, &types, &target, depth),
        field_lists: FieldLists::default(),
    };
    let build = |written: Vec<unit::Function>| {
        let threads = threads::for_functions(threads, written.len());
        threads::map(threads, written.into_iter(), new_builder, Builder::function)
    };
    let gpu = unit.unknown_gpu.as_deref().unwrap_or(target.gpu.name);
    report.functions.reserve_exact(functions.iter().filter(|function| function.kind != Kind::Record).count());
    for Built { mut function, found } in build(functions) {
        diagnostics.extend(found);
        function.offset_style = OffsetStyle::of(options.offsets, gpu, &function);
        match function.kind {
            Kind::Record => report.records.push(function),
            _ => report.functions.push(function),
        }
    }
    // A variable has no signature, and so nothing is found wrong with it here.
    report.variables = build(variables).into_iter().map(|built| built.function).collect();
    report.target = unit.unknown_gpu.unwrap_or_else(|| target.gpu.name.to_owned());
    report.compiler = target.compiler;
    report.missing_headers = unit.missing_headers;
    report.switches = unit.switches;
    report.hidden_kernels = unit.hidden_kernels;
    report.host_views = unit.host_views;
    report.files = unit.files;
    report.context = Some(Arc::new(Context { target, types, types_by_layout: Mutex::default(), threads }));
    report.add_diagnostics(diagnostics, main_text);
}

/// One thread's.
struct Builder<'a> {
    target: &'a Target,
    depth: Depth,
    follows_bodies: bool,
    types: &'a Types,
    places: &'a Places<'a>,
    back_end: BackEnd<'a>,
    field_lists: FieldLists,
}

struct Built {
    function: Function,
    /// What the back end has to say of it.
    found: Vec<Diagnostic>,
}

impl Builder<'_> {
    fn function(&mut self, written: unit::Function) -> Built {
        let mut assumptions = written.assumptions;
        for value in written.params.iter().chain(&written.result) {
            assumption::merge(&mut assumptions, &value.shape.assumptions);
        }
        let has_header = written.kind == Kind::Kernel && !matches!(written.backing, Backing::Placed(_));
        let place = self.places.of(written.span);
        let params = written.params.into_iter().map(|value| self.param(value)).collect();
        let mut function = Function {
            name: written.name,
            demangled: written.demangled,
            result: written.result.map(|value| self.param(value)),
            remarks: written.remarks,
            switches: written.switches,
            assumptions: assumptions.iter().map(ToString::to_string).collect(),
            reaches: written.reached,
            has_open_pack: written.has_open_pack,
            linkage: written.linkage,
            file: place.file,
            line: place.line,
            column: place.column,
            span: written.span,
            header: if has_header { placement::driver_header(self.target).bytes() } else { 0 },
            body: written.body.map(Arc::new),
            follows_body: self.follows_bodies,
            has_marks: written.has_marks,
            ..Function::of_params(written.kind, params)
        };
        if let Some(body) = &function.body {
            function.unread_parts = unread::unread(&function.params, &body.bytes_read(function.params.len()));
            function.unread = Some(function.unread_parts.iter().map(|part| part.path.clone()).collect());
        }
        let mut found = Vec::new();
        match written.backing {
            Backing::Placed(placement) => place_as_stated(&mut function, placement),
            Backing::Packed => {
                let extents: Vec<_> = function.params.iter().map(|param| param.shape.extent).collect();
                place_as_stated(&mut function, placement::pack(self.target, &extents));
            }
            Backing::Ir(signature) => found = self.lower(&mut function, *signature),
        }
        Built { function, found }
    }

    /// A value as its type alone describes it. Placing or lowering adds the rest.
    fn param(&mut self, value: Value) -> Param {
        let mut param =
            Param { passing: value.passing, span: value.span, ..Param::unplaced(value.name, value.shape) };
        if self.depth != Depth::Listing {
            Place { file: param.file, line: param.line, column: param.column } = self.places.of(value.span);
            self.list_fields(&mut param);
        }
        param
    }

    fn list_fields(&mut self, param: &mut Param) {
        let list = self.field_lists.of(&param.shape, self.places);
        param.fields = list.fields;
        param.fields_truncated = list.is_truncated;
    }

    fn lower(&mut self, function: &mut Function, signature: Signature) -> Vec<Diagnostic> {
        let mut lowering = self.back_end.lower(&signature);
        for slot in lowering.slots.iter().chain(&lowering.result) {
            let carried = match slot.origin {
                Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => {
                    function.params.get_mut(index)
                }
                Origin::Result | Origin::AddressOf(None) => function.result.as_mut(),
                Origin::Variadic => None,
            };
            if let Some(param) = carried {
                record_slot(param, slot, signature.is_kernel);
            }
        }
        record_block(function, &lowering);
        if self.depth != Depth::Listing {
            record_hidden(function, &lowering);
        }
        let mut found = Vec::new();
        for mut diagnostic in lowering.diagnostics.drain(..) {
            if diagnostic.is(Code::ParameterLimit) {
                function.params.iter_mut().for_each(|param| self.list_fields(param));
                diagnostic = diagnostic.with_help(largest_parts(function));
            }
            found.push(diagnostic.concerning(&function.name));
        }
        if self.depth != Depth::Offsets {
            self.add_plan(function, Lowered { signature, lowering });
        }
        found
    }

    fn add_plan(&self, function: &mut Function, lowered: Lowered) {
        let Lowered { signature, lowering } = &lowered;
        let syntax = rules::ir_syntax(self.target.llvm);
        if let Some(rewrite) = &lowering.rewrite {
            function.rewritten_return = Some(self.types.spell(rewrite.returned, syntax.typed_pointers));
        }
        function.approximate = lowering.approximations.reason();
        if self.depth == Depth::Instructions && !signature.is_partial {
            function.signature = Some(signature.spell(self.types, syntax, None));
            count_accesses(function, lowering);
        }
        let lowered = Arc::new(lowered);
        plan::attach(function, &lowered);
        function.lowered = Some(lowered);
    }
}

fn place_as_stated(function: &mut Function, placement: Placement) {
    for (param, offset) in function.params.iter_mut().zip(placement.offsets) {
        param.offset = offset;
    }
    if placement.lacks_alignments {
        for param in function.params.iter_mut().chain(&mut function.result) {
            param.align = None;
        }
    }
    function.size = placement.size;
    function.align = placement.align;
    for (kind, offset, size) in placement.hidden {
        function.hidden.push(HiddenArgument { kind, offset, size });
    }
    if !function.hidden.is_empty() {
        // LLVM rounds a segment up to a dword: `AMDGPUSubtarget::getKernArgSegmentSize`.
        function.size_without_hidden = function.explicit_end().map(|end| end.next_multiple_of(4));
    }
}

fn record_slot(param: &mut Param, slot: &Slot, is_kernel: bool) {
    if is_kernel {
        param.offset = slot.offset;
        param.size = Some(slot.size);
        param.align = Some(slot.align.bytes());
    }
    let pieces = slot.pieces.distinct();
    let locations = pieces.iter().filter_map(|piece| piece.location).chain(slot.copy);
    param.registers.extend(locations.map(|location| location.to_string()));
    param.registers.dedup();
    for remark in &slot.remarks {
        param.passing = Some(match param.passing.take() {
            Some(passing) => format!("{passing} {remark}"),
            None => remark.to_string(),
        });
    }
}

fn record_block(function: &mut Function, lowering: &Lowering) {
    function.size = lowering.size;
    function.align = lowering.align.map(|align| align.bytes());
    function.size_without_hidden = lowering.explicit_size;
}

fn record_hidden(function: &mut Function, lowering: &Lowering) {
    function.hidden.reserve_exact(lowering.hidden.len());
    for hidden in &lowering.hidden {
        function.hidden.push(HiddenArgument {
            kind: hidden.kind.to_owned(),
            offset: hidden.offset,
            size: hidden.size,
        });
    }
}

fn count_accesses(function: &mut Function, lowering: &Lowering) {
    let mut pieces: u64 = 0;
    let mut loads = lowering.loads.len() as u64;
    for slot in &lowering.slots {
        pieces = pieces.saturating_add(slot.pieces.count());
        loads = loads.saturating_add(slot.callee.count());
    }
    if function.params.iter().any(|param| param.shape.has_assumed_inside()) {
        return;
    }
    function.piece_count = Some(pieces);
    function.load_count = (loads > 0 && !lowering.is_abridged).then_some(loads);
}

/// Names what takes the most room, for when there is too little.
fn largest_parts(function: &Function) -> String {
    struct Part {
        path: String,
        size: u64,
    }
    let mut parts = Vec::new();
    for param in &function.params {
        if param.fields.is_empty() {
            parts.push(Part { path: param.name.clone(), size: param.size.unwrap_or(0) });
        }
        for field in param.fields.iter().filter(|field| !field.path.contains('.')) {
            parts
                .push(Part { path: format!("{}.{}", param.name, field.path), size: field.size.unwrap_or(0) });
        }
    }
    sort::by_key(&mut parts, |part| [u64::MAX - part.size]);
    let listed: Vec<_> =
        parts.iter().take(3).map(|part| format!("`{}` ({} bytes)", part.path, part.size)).collect();
    format!("the largest are {}; pass a pointer to device memory instead", listed.join(", "))
}
