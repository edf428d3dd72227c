//! What `pack` writes for awkward layouts and names. The command line's tests compile and run its output.

use argscope_core::pack::{HostLanguage, pack};

use crate::report;

fn packed(text: &str, flags: &str, language: HostLanguage) -> String {
    let report = report(text, flags);
    pack(&report, &report.functions, language).unwrap()
}

#[track_caller]
fn assert_has_lines(code: &str, lines: &[&str]) {
    for line in lines {
        assert!(code.lines().any(|written| written.trim().starts_with(line)), "no `{line}` in:\n{code}");
    }
}

#[test]
fn a_member_in_tail_padding_is_kept() {
    let text = "struct A { A(); double d; char c; };\nstruct S { [[no_unique_address]] A a; int n; };\n\
        __global__ void k(S s) {}";
    let code = packed(text, "--lang hip", HostLanguage::C);
    assert_has_lines(&code, &["static_assert(sizeof(A_abi) == 12", "static_assert(offsetof(S_abi, n) == 12"]);
}

#[test]
fn members_take_no_name_that_means_something_else() {
    let text = "struct S { int x; };\n__kernel void k(int co_await, int UINT8_WIDTH, struct S S_abi, int K_ARGS_SIZE) {}";
    let code = packed(text, "--lang opencl", HostLanguage::C);
    assert_has_lines(
        &code,
        &["int32_t co_await_;", "int32_t UINT8_WIDTH_;", "S_abi S_abi_;", "int32_t K_ARGS_SIZE_;"],
    );
}

#[test]
fn a_dtype_states_its_offsets() {
    let code = packed("__global__ void k(char c, float (*p)[2], double2 v) {}", "", HostLanguage::NumPy);
    assert_has_lines(
        &code,
        &["\"names\": [\"c\", \"p\", \"v\"],", "\"offsets\": [0, 8, 16],", "\"itemsize\": 32,"],
    );
}
