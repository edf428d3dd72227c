//! Device functions are compared as nvlink links them.

use argscope_core::compare::{self, Cause, Difference, Input, Pair, Verdict};
use argscope_core::read_binary;
use argscope_testkit::links::{self, Link};
use argscope_testkit::replay::{Trial, trials};
use argscope_testkit::{drawn, recording};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::request;

fn pair(left: (&str, &str), right: (&str, &str)) -> Pair {
    let reports = compare::analyze_pair([&request(left.0, left.1), &request(right.0, right.1)], &|_, _| None);
    let mut comparison =
        compare::compare(Input::new("", &reports[0], None), Input::new("", &reports[1], None));
    assert_eq!(comparison.pairs.len(), 1, "{}\n{}", left.0, right.0);
    comparison.pairs.remove(0)
}

fn ptx(header: &str) -> String {
    format!(".version 8.8\n.target sm_90\n.func {header};")
}

fn link_of(trial: &Trial) -> Link {
    drawn::again(trial, links::link, |link| format!("{}{}", link.caller, link.callee))
}

/// nvlink lets two faults pass: a value that is aligned into other registers, and a caller's `.b8[1]`.
fn agrees_with_nvlink(pair: &Pair, trial: &Trial) -> bool {
    let slips_past = |difference: &Difference| {
        difference.cause == Cause::Alignment
            || (difference.message.contains("nvlink lets that pass")
                && trial.expected["caller"].contains("[1]"))
    };
    match (pair.verdict, trial.expected["nvlink"].as_str()) {
        (Verdict::Match, "links") => true,
        (Verdict::Mismatch, "links") => slips_past(&pair.differences[0]),
        (Verdict::Mismatch, _) => pair.differences[0].cause != Cause::Alignment,
        _ => false,
    }
}

#[test]
fn a_caller_and_compiled_code_differ_where_nvlink_refuses() {
    let trials = trials("nvlink");
    assert!(trials.len() >= 500);
    for trial in trials {
        let link = link_of(&trial);
        let callee = ptx(&trial.expected["callee"]);
        for caller in [link.caller, ptx(&trial.expected["caller"])] {
            let pair = pair((&caller, ""), (&callee, ""));
            assert!(agrees_with_nvlink(&pair, &trial), "\n{caller}\n{callee}\n{pair:?}");
        }
    }
}

#[test]
fn a_definition_matches_its_own_ptx() {
    for trial in trials("nvlink") {
        let link = link_of(&trial);
        let own = ptx(&trial.expected["callee"]);
        let pair = pair((&link.callee, &format!("--compiler {}", link.callee_compiler)), (&own, ""));
        assert_eq!(pair.verdict, Verdict::Match, "\n{}{own}\n{pair:?}", link.callee);
    }
}

/// Sources also show what nvlink cannot see, such as a `float` for an `int`.
#[test]
fn two_sources_match_only_where_nvlink_links() {
    for trial in trials("nvlink") {
        let link = link_of(&trial);
        let pair = pair((&link.caller, ""), (&link.callee, &format!("--compiler {}", link.callee_compiler)));
        let is_one_text = link.callee.starts_with(link.caller.trim_end_matches([';', '\n']));
        if trial.expected["nvlink"] == "refuses" {
            assert_eq!(pair.verdict, Verdict::Mismatch, "\n{}{}", link.caller, link.callee);
        } else if is_one_text {
            assert_eq!(pair.verdict, Verdict::Match, "\n{}{}{pair:?}", link.caller, link.callee);
        }
    }
}

#[test]
fn a_cubin_of_device_functions_gives_their_prototypes() {
    let layout = read_binary(&recording::read("binaries/device-functions.cubin")).unwrap();
    let mut compared = 0;
    for trial in
        trials("nvlink").iter().filter(|trial| layout.contains(&format!("function {}\n", trial.name)))
    {
        assert!(
            agrees_with_nvlink(&pair((&link_of(trial).caller, ""), (&layout, "")), trial),
            "{}",
            trial.name
        );
        compared += 1;
    }
    assert!(compared >= 10, "{layout}");
}

#[test]
fn nvcc_passes_a_half2_by_address_and_clang_by_value() {
    let text = "#include <cuda_fp16.h>\nextern \"C\" __device__ float low(__half2 b);";
    let pair = pair((text, "--compiler nvcc"), (text, "--compiler clang"));
    assert_eq!(
        pair.differences[0].message,
        "`b` is passed by its address, as `.b64`, with nvcc, but declared `.align 4 .b8[4]` with clang. \
         nvlink refuses to link the two. The cause is `--compiler`."
    );
}

/// The registers are those of ptxas 12.9's SASS.
#[test]
fn an_alignment_matters_where_it_picks_other_registers() {
    let verdict = |before: &str, aligns: [u32; 2]| {
        let [left, right] = aligns.map(|align| ptx(&format!("f({before}.param .align {align} .b8 s[8])")));
        pair((&left, ""), (&right, "")).verdict
    };
    assert_eq!(verdict(".param .b32 n, ", [4, 8]), Verdict::Mismatch);
    assert_eq!(verdict(".param .b32 n, ", [1, 4]), Verdict::Match);
    assert_eq!(verdict("", [4, 8]), Verdict::Match);
}

#[test]
fn a_hosts_prototype_of_a_device_function_is_widened_like_one() {
    let callee = ptx("pick(.param .b32 a, .param .b32 s)");
    assert_eq!(pair(("void pick(bool a, short s);", ""), (&callee, "")).verdict, Verdict::Match);
    assert_eq!(pair(("void pick(bool a, long s);", ""), (&callee, "")).verdict, Verdict::Mismatch);
}

#[test]
fn a_helper_whose_parameters_were_optimised_away_is_no_mismatch() {
    let source = "extern \"C\" { __device__ void help(int unused) {} __global__ void k() {} }";
    let compiled = ".version 8.8\n.target sm_90\n.func help() { ret; }\n.visible .entry k() { ret; }";
    assert_eq!(pair((source, ""), (compiled, "")).left, "k");
}
