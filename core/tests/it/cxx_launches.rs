//! The C and C++ launch reader, through `check`. The cases are in `tests/inputs/cxx-launches.txt`.

use argscope_core::check::{self, Check};
use argscope_core::{File, Options};

const CASES: &str = include_str!("../../../tests/inputs/cxx-launches.txt");

fn kernels() -> Vec<File> {
    let text = "KERNEL void scale(GLOBAL float *data, float factor, int n) {}
                KERNEL void scale_twice(GLOBAL float *data, float factor, int n) {}
                KERNEL void clear(GLOBAL float *data) {}";
    vec![
        File::new("k.cu", text.replace("KERNEL", "extern \"C\" __global__").replace("GLOBAL", "")),
        File::new("k.cl", text.replace("KERNEL", "kernel").replace("GLOBAL", "global")),
    ]
}

fn checked(host: Vec<File>) -> Check {
    check::check(&[host, kernels()].concat(), &Options::default())
}

fn verdicts(check: &Check) -> Vec<String> {
    let describe =
        |launch: &check::Launch| format!("{}:{} {:?}", launch.place.file, launch.place.line, launch.verdict);
    check.launches.iter().map(|launch| describe(launch).to_lowercase()).collect()
}

/// `column` picks one of the two verdicts in each comment.
fn check_cases(factor: &str, column: usize, respell: fn(&str) -> String) {
    for case in CASES.split("\n=== ").skip(1) {
        let mut files = Vec::new();
        let mut expected = Vec::new();
        for file in case.split("\n--- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            files.push(File::new(name, respell(&text.replace("FACTOR", factor))));
            for (line, text) in (1..).zip(text.lines()) {
                if let Some((_, verdicts)) = text.split_once("; // ") {
                    expected.push(format!("{name}:{line} {}", verdicts.split(", ").nth(column).unwrap()));
                }
            }
        }
        assert_eq!(verdicts(&checked(files)), expected, "{}", case.lines().next().unwrap());
    }
}

#[test]
fn right_launches_are_not_accused() {
    check_cases("float", 0, str::to_owned);
}

#[test]
fn a_double_for_a_float_is_found() {
    check_cases("double", 1, str::to_owned);
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    check_cases("double", 1, |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn calls_that_multiply_end_at_a_named_limit() {
    let mut text = "void f0(CUfunction f) { cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0); }".to_owned();
    for level in 1..40 {
        text += &format!("void f{level}(CUfunction f) {{ f{0}(f); f{0}(f); }}\n", level - 1);
    }
    let check = checked(vec![File::new("host.c", text)]);
    assert_eq!(verdicts(&check), [""; 0]);
    assert!(check.diagnostics.iter().any(|found| found.code == "limit"), "{:#?}", check.diagnostics);
}

#[test]
fn a_launch_in_code_that_is_not_understood_is_mentioned() {
    let check =
        checked(vec![File::new("host.c", "void run(int n) ? { clEnqueueTask(queue, kernel, 0, 0, 0); }")]);
    assert!(check.diagnostics.iter().any(|found| found.code == "syntax"), "{:#?}", check.diagnostics);
}
