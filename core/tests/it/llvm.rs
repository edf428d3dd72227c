//! Reading LLVM IR as people have it.

use argscope_core::query::{self, LaneKind, Overlay};
use argscope_core::{Kind, Severity, render};

use crate::{first_slots, has, only, report, slots};

const MODULE: &str = r#"; ModuleID = 'k.cu'
source_filename = "k{.cu"
target triple = "nvptx64-nvidia-cuda"
%"class.std::pair<int, char>" = type <{ i32, i8, [3 x i8] }>
%list = type { %list*, i16 }
$pick = comdat any
@table = constant [1 x ptr] [ptr @taken]
@llvm.used = appending global [1 x ptr] [ptr @called], section "llvm.metadata"

define dso_local void @"a kernel"(ptr noundef byval(%"class.std::pair<int, char>") align 4 captures(none) %0,
    %list %node, i32 range(i32 0, 9) %n) local_unnamed_addr #0 !dbg !7 {
entry:
    #dbg_value(i32 %n, !8, !DIExpression(), !9)
  call void @called({ float, float } zeroinitializer) ; }
  %v = load i32, ptr %0, !tbaa !{}
  ret void
}
define internal void @called({ float, float } %pair) { ret void }
define internal void @taken({ float, float } %pair) { ret void }
declare float @llvm.sqrt.f32(float)
attributes #0 = { nounwind memory(argmem: read) "target-cpu"="sm_80" }
!nvvm.annotations = !{!0}
!0 = !{ptr @"a kernel", !"maxntidx", i32 64, !"kernel", i32 1}
!7 = distinct !DISubprogram(name: "define void @no(", line: 1)
"#;

#[test]
fn a_whole_module() {
    let report = report(MODULE, "");
    let names: Vec<_> =
        report.functions.iter().map(|function| (function.name.as_str(), function.kind)).collect();
    assert_eq!(names, [("a kernel", Kind::Kernel), ("called", Kind::Device), ("taken", Kind::Device)]);
    assert_eq!((report.target.as_str(), slots(&report.functions[0]).as_str()), ("sm_80", "0+8 8+16 24+4"));
    assert_eq!(report.diagnostics[0].message, "the body never reads `%node`, `%n`");
}

#[test]
fn only_a_function_whose_address_is_not_taken_is_aligned_further() {
    let listing = render::assembly(&report(MODULE, ""));
    assert!(
        listing.contains(".align 16 .b8 called_param_0[8]")
            && listing.contains(".align 4 .b8 taken_param_0[8]")
    );
}

#[test]
fn a_mistake_stays_in_its_function() {
    let report =
        report("void a(i32)\ndefine void @b(i32, <5 x flaot>) {\n  ret void\ndeclare void @c(i8)", "");
    assert_eq!(report.functions.iter().map(|function| &function.name).collect::<Vec<_>>(), ["a", "c"]);
    let error = only(&report, "syntax");
    assert_eq!(
        (error.line, error.column, error.message.as_str()),
        (Some(2), Some(26), "expected a type, found `flaot`")
    );
}

#[test]
fn what_follows_an_unknown_type_has_no_offset() {
    let report = report("declare ptx_kernel void @k(i32, %Gone, i8)", "");
    assert_eq!((slots(&report.functions[0]).as_str(), report.functions[0].size), ("0+4 ?+? ?+1", None));
    assert_eq!(only(&report, "unknown-type").column, Some(33));
}

#[test]
fn text_as_people_save_it() {
    let clean = "%T = type { i8, double } ; café\ndeclare ptx_kernel void @k(i32 %n,\n  %T %t)\n";
    let messy = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace(' ', "\u{a0}"));
    assert_eq!(first_slots(&messy, ""), "0+4 8+16");
    assert_eq!(first_slots(clean, ""), "0+4 8+16");
    for ending in ["\r", " ; \x1b[1mbold\n"] {
        assert_eq!(first_slots(&format!("; a\n{clean}\0").replace('\n', ending), ""), "0+4 8+16");
    }
    for (ending, cause) in [("\x1b[0m\n", "colour codes"), ("\0\n", "NUL")] {
        assert!(only(&report(&clean.replace('\n', ending), ""), "not-text").message.contains(cause));
    }
}

#[test]
fn a_kernel_is_a_kernel_on_either_vendor() {
    let text = "declare ptx_kernel void @k(i32, i128, ptr byval({ i64, i128 }))";
    assert_eq!(first_slots(text, "--target sm_90"), "0+4 16+16 32+32");
    assert_eq!(first_slots(text, "--target gfx942"), "0+4 8+16 24+24");
    assert_eq!(first_slots(text, "--target gfx942 --os none"), "36+4 44+16 60+24");
    assert_eq!(
        first_slots("declare amdgpu_kernel void @k(i8, ptr addrspace(1))", "--target cypress"),
        "36+1 40+4"
    );
}

#[test]
fn what_the_tools_refuse_is_said() {
    let severity = |text, flags, code| only(&report(text, flags), code).severity;
    assert_eq!(severity("declare ptx_kernel void @k({})", "", "empty-parameter"), Severity::Error);
    assert_eq!(severity("declare ptx_kernel void @k(i24)", "", "ptxas-rejects"), Severity::Warning);
    assert_eq!(severity("declare void @f(i65)", "--llvm 20", "llc-crashes"), Severity::Warning);
    assert_eq!(severity("void f()", "--llvm 8 --target sm_90", "unknown-target"), Severity::Error);
    let sized = |bytes: u32, gpu| report(&format!("declare ptx_kernel void @k([{bytes} x i8])"), gpu);
    assert!(
        !has(&sized(32764, "--target sm_70"), "parameter-limit")
            && has(&sized(32765, "--target sm_70"), "parameter-limit")
    );
    assert!(
        !has(&sized(4352, "--target sm_61"), "parameter-limit")
            && has(&sized(4353, "--target sm_61"), "parameter-limit")
    );
}

#[test]
fn each_load_says_why() {
    let report = report("declare void @f({ i8, [3 x float], <4 x float> })", "");
    let diagram = query::diagram(&report, &report.functions[0], Overlay::default());
    let loads =
        &diagram.sections[0].rows[0].lanes.iter().find(|lane| lane.kind == LaneKind::Load).unwrap().cells;
    assert!(loads[0].explanation.ends_with("a following piece is f32, not i8."));
    assert!(
        loads[1].explanation.ends_with(
            "Moved alone because it starts at byte 4 of the parameter, which is no multiple of 8."
        )
    );
    let lines = &query::listings(&report, &report.functions[0])[0].lines;
    assert_eq!(lines.iter().filter(|line| line.link == Some(loads[2].link)).count(), 1);
}

#[test]
fn preloading_names_its_registers_and_its_end() {
    let report = report("declare amdgpu_kernel void @k(ptr, i32, { i32 }, i32)", "--preload 4");
    let params = &report.functions[0].params;
    assert_eq!(
        params.iter().map(|param| param.registers.concat()).collect::<Vec<_>>(),
        ["s8", "s10", "", ""]
    );
    assert_eq!(params[2].passing.as_deref(), Some("Preloading ends here, because it is an aggregate."));
}

#[test]
fn a_declared_pointer_can_be_marked_as_an_out_argument() {
    let rewritten =
        |text, mark: &str| report(text, &format!("--target gfx942 --out {mark}")).functions.remove(0);
    assert_eq!(
        rewritten("declare i8 @f(float addrspace(5)* %p)", "p").rewritten_return.as_deref(),
        Some("{ i8, float }")
    );
    assert_eq!(
        rewritten("declare void @f(ptr addrspace(5))", "f:0=i64").rewritten_return.as_deref(),
        Some("{ i64 }")
    );
    let refused = rewritten("declare void @f(i32 addrspace(1)* %p)", "p");
    assert!(
        refused.rewritten_return.is_none()
            && refused.params[0].passing.as_ref().unwrap().contains("not a private pointer")
    );
}
