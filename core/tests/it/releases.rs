//! The history of a function over the LLVM releases. What each release does is for `recorded` to say.

use argscope_core::compare::{self, ReleaseRun};
use argscope_core::{Choice, Release, render};
use argscope_testkit::signatures::{self, Tier, Vendor};

use crate::{has, report, request};

fn timeline(text: &str, flags: &str) -> Vec<ReleaseRun> {
    let report = report(text, flags);
    compare::timeline(&report, &report.functions[0])
}

fn labels(runs: &[ReleaseRun]) -> Vec<String> {
    runs.iter().map(ReleaseRun::label).collect()
}

#[test]
fn a_step_names_its_rule_and_its_lines() {
    let runs = timeline("declare ptx_kernel void @k(float %x)", "--target sm_70");
    assert_eq!(labels(&runs), ["LLVM 8 to 20", "LLVM 21 to 23"]);
    assert_eq!(runs.iter().map(|run| run.is_current).collect::<Vec<_>>(), [false, true]);
    assert_eq!(runs[1].removed, ["ld.param.f32 [x]"]);
    assert_eq!(runs[1].added, ["ld.param.b32 [x]"]);
    assert_eq!(runs[1].causes.iter().map(|cause| &cause.rule).collect::<Vec<_>>(), ["UntypedAccesses"]);
}

#[test]
fn releases_that_lack_the_gpu_get_a_run_of_their_own() {
    let runs = timeline("declare ptx_kernel void @k(float %x)", "--target sm_90");
    assert_eq!(labels(&runs), ["LLVM 8 to 15", "LLVM 16 to 20", "LLVM 21 to 23"]);
    assert_eq!(
        runs.iter().map(|run| run.stand_in.as_deref()).collect::<Vec<_>>(),
        [Some("sm_80"), None, None]
    );
}

#[test]
fn a_listing_that_does_not_hold_is_not_diffed() {
    let runs = timeline("declare void @f(i65 %x)", "--target sm_70");
    assert_eq!(runs[0].approximate.as_deref(), Some("llc crashes on it"));
    for run in &runs {
        assert_eq!(run.removed, [""; 0], "{}", run.label());
        assert_eq!(run.added, [""; 0], "{}", run.label());
    }
}

#[test]
fn each_other_release_gets_a_note() {
    let request = request("declare void @f(float %x)", "--target sm_70");
    let report = argscope_core::analyze(&request);
    let notes = compare::releases(&request, &report, &report.functions[0]);
    let agreeing: Vec<_> = notes.iter().filter(|note| note.agrees).map(|note| note.release).collect();
    assert_eq!(notes.len(), Release::ALL.len() - 1);
    assert_eq!(agreeing, [Release::Llvm23, Release::Llvm21]);
    assert_eq!(notes[2].only_here[0], "ld.param.b32 [x]");
    assert_eq!(notes[2].only_there[0], "ld.param.f32 [x]");
}

/// The timeline lowers one signature again, and must come to what reading the text afresh does.
#[test]
fn the_timeline_agrees_with_each_release_s_own_report() {
    for (vendor, gpu) in [(Vendor::Nvidia, "sm_70"), (Vendor::Amd, "gfx900")] {
        for signature in signatures::random(1, 25, Tier::Exotic, vendor, 22) {
            for run in timeline(&signature.text, &format!("--target {gpu}")) {
                let fresh = report(&signature.text, &format!("--target {gpu} --llvm {}", run.last.name()));
                assert_eq!(run.size, fresh.functions[0].size, "{}", signature.text);
                assert_eq!(run.approximate, fresh.functions[0].approximate, "{}", signature.text);
            }
        }
    }
}

#[test]
fn a_code_object_that_the_release_cannot_write_is_reported() {
    let kernel = "declare amdgpu_kernel void @k(i32)";
    assert!(has(&report(kernel, "--target gfx900 --llvm 14 --code-object 5"), "too-new"));
    assert!(!has(&report(kernel, "--target gfx900 --llvm 15 --code-object 5"), "too-new"));
}

#[test]
fn dynamic_lds_is_found_through_calls() {
    let module = "@lds = external addrspace(3) global [0 x float]
        define void @helper() {\n store float 0.0, ptr addrspace(3) @lds\n ret void\n}
        define amdgpu_kernel void @user() {\n call void @helper()\n ret void\n}
        define amdgpu_kernel void @other() {\n ret void\n}";
    let report = report(module, "--target gfx942");
    let has_size = |name| {
        report.function(name).unwrap().hidden.iter().any(|hidden| hidden.kind == "hidden_dynamic_lds_size")
    };
    assert!(has_size("user"));
    assert!(!has_size("other"));
}

#[test]
fn a_listing_that_leaves_out_repeats_says_so() {
    let report = report("declare amdgpu_kernel void @k([5000 x i32])", "--target gfx942");
    let listings = argscope_core::query::listings(&report, &report.functions[0]);
    let first_comment: String = listings[0].lines[1].tokens.iter().map(|token| token.text.as_str()).collect();
    assert_eq!(first_comment.trim(), "; loads that repeat an earlier pattern are left out");
}

#[test]
fn the_command_for_a_rewritten_function_runs_opt_first() {
    let report = report("declare void @f(ptr addrspace(5) %p)", "--target gfx942 --out p=i32");
    let command = render::llc_command(&report);
    assert!(
        command.starts_with("opt-22 -S -mtriple=amdgcn-amd-amdhsa -amdgpu-rewrite-out-arguments"),
        "{command}"
    );
}
