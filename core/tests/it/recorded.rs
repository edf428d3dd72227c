//! Holds argscope to what real compilers answered. `cargo xtask record` writes those answers.

use std::collections::BTreeSet;

use argscope_core::{Report, read_binary, render};
use argscope_testkit::replay::{Trial, assert_agree, trials};
use argscope_testkit::{Facts, SEPARATOR, facts, gcn, ir, ptx, recording};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{report, slots};

/// The trials in which argscope marks its listing approximate, and in which it does differ from llc's.
const EXCUSED: &str = include_str!("../../../tests/snapshots/excused.txt");

fn answer(trial: &Trial) -> Report {
    report(&trial.input, &trial.setting)
}

fn label(suite: &str, trial: &Trial) -> String {
    format!("{suite} {} {}", trial.name, trial.setting)
}

/// The trials of a suite, each without the facts that `EXCUSED` lets it miss. The layout is never among them.
fn binding_trials(suite: &str) -> Vec<Trial> {
    let excused: BTreeSet<&str> = EXCUSED.lines().collect();
    let mut all = trials(suite);
    for trial in &mut all {
        if excused.contains(label(suite, trial).as_str()) {
            trial
                .expected
                .retain(|key, _| key != "sequence" && key != "halves" && !key.starts_with("argument "));
        }
    }
    all
}

fn listing(trial: &Trial) -> Facts {
    let read = if trial.setting.contains("sm_") { ptx::read } else { gcn::read };
    let report = answer(trial);
    let mut found = read(&render::assembly(&report)).remove(&trial.name).unwrap_or_default();
    let rewritten = report.function(&trial.name).and_then(|function| function.rewritten_return.clone());
    found.extend(rewritten.map(|returned| ("rewritten".to_owned(), returned)));
    found
}

fn registers(trial: &Trial) -> Facts {
    let function = &answer(trial).functions[0];
    let mut found = Facts::new();
    for (index, param) in function.params.iter().enumerate() {
        found.insert(format!("argument {index}"), param.registers.join(" "));
    }
    let result = function.result.as_ref().map(|result| result.registers.join(" "));
    found.insert("result".to_owned(), result.unwrap_or_default());
    found
}

/// Pins which recorded cases are marked approximate, and which of those miss. Marking another case, to get
/// it past the tests below, therefore shows in the snapshots.
#[test]
#[cfg(not(target_arch = "wasm32"))]
fn approximate_cases() {
    use argscope_testkit::recording::join_runs;

    let mut marked = String::new();
    let mut excused = String::new();
    for suite in ["rules", "nvptx", "nvptx-cases", "amdgpu", "amdgpu-options", "amdgpu-registers", "probes"] {
        let ours = if suite == "amdgpu-registers" { registers } else { listing };
        let mut labels = Vec::new();
        for trial in trials(suite) {
            let report = answer(&trial);
            if report.function(&trial.name).is_none_or(|function| function.approximate.is_none()) {
                continue;
            }
            labels.push(label(suite, &trial));
            if trial.difference(&ours(&trial)).is_some() {
                excused += &format!("{}\n", label(suite, &trial));
            }
        }
        marked.extend(join_runs(&labels).iter().map(|label| format!("{label}\n")));
    }
    let snapshots = argscope_testkit::repository().join("tests/snapshots");
    expect_test::expect_file![snapshots.join("approximate.txt")].assert_eq(&marked);
    expect_test::expect_file![snapshots.join("excused.txt")].assert_eq(&excused);
}

#[test]
fn the_case_of_each_rule() {
    assert_agree(binding_trials("rules"), listing);
}

#[test]
fn nvptx_random() {
    assert_agree(binding_trials("nvptx"), listing);
}

#[test]
fn nvptx_cases() {
    assert_agree(binding_trials("nvptx-cases"), listing);
}

#[test]
fn amdgpu_random() {
    assert_agree(binding_trials("amdgpu"), listing);
}

#[test]
fn amdgpu_options() {
    assert_agree(binding_trials("amdgpu-options"), listing);
}

#[test]
fn the_exported_probe_gives_the_listing() {
    assert_agree(binding_trials("probes"), listing);
}

#[test]
fn advice_is_given_where_machine_code_shrinks() {
    for trial in trials("advice") {
        let [before, after] = ["before", "after"].map(|key| trial.expected[key].parse::<u64>().unwrap());
        let is_given = crate::has(&answer(&trial), &trial.expected["code"]);
        assert_eq!(
            is_given,
            after < before,
            "{} under {}: {before}, then {after}",
            trial.name,
            trial.setting
        );
    }
}

#[test]
fn ptxas_offsets_on_every_sm() {
    assert_agree(trials("ptxas"), |trial| facts([("slots", slots(&answer(trial).functions[0]))]));
}

#[test]
fn amdgpu_registers() {
    assert_agree(binding_trials("amdgpu-registers"), registers);
}

#[test]
fn amdgpu_out_arguments() {
    assert_agree(trials("amdgpu-out"), |trial| {
        facts([("rewritten", answer(trial).functions[0].rewritten_return.as_deref().unwrap_or("none"))])
    });
}

#[test]
fn clang_passing_modes_and_offsets() {
    assert_agree(trials("clang"), |trial| {
        let report = answer(trial);
        let signature = |name: &str| ir::signature(&render::probe(&report), name).unwrap_or_default();
        let fields = &report.functions[0].params[0].fields;
        let offset = |item: &str| {
            let field = fields.iter().find(|field| Some(field.path.as_str()) == item.split(' ').next())?;
            Some(format!("{} {}", field.path, field.offset?))
        };
        let offsets =
            trial.expected["offsets"].split(SEPARATOR).filter_map(offset).collect::<Vec<_>>().join(SEPARATOR);
        facts([
            ("kernel", signature(&trial.name)),
            ("device", signature(&trial.name.replace('k', "d"))),
            ("offsets", offsets),
        ])
    });
}

fn all_slots(report: &Report) -> Facts {
    facts(report.functions.iter().map(|function| (&function.name, slots(function))))
}

#[test]
fn nvcc_offsets() {
    assert_agree(trials("nvcc"), |trial| {
        let report = answer(trial);
        assert!(!report.has_errors(), "{:#?}", report.diagnostics);
        all_slots(&report)
    });
}

#[test]
fn rustc_layouts() {
    assert_agree(trials("rustc"), |trial| {
        let report = answer(trial);
        let value = &report.function(&trial.name).unwrap().params[0];
        let offsets = value.fields.iter().filter(|field| !field.path.contains('.')).map(|field| field.offset);
        let numbers: Vec<_> = [value.size, value.align].into_iter().chain(offsets).flatten().collect();
        facts([("size, align and offsets", format!("{numbers:?}"))])
    });
}

#[test]
fn rust_names_constants_and_crates() {
    for suite in ["rust-programs", "rust-crates"] {
        assert_agree(trials(suite), |trial| {
            let report = answer(trial);
            let value = &report.function("k").unwrap().params[0];
            let numbers: Vec<_> = [value.size, value.align].into_iter().flatten().collect();
            facts([("size and align", format!("{numbers:?}"))])
        });
    }
}

#[test]
fn rust_kernels() {
    assert_agree(trials("rust-kernels"), |trial| {
        let report = answer(trial);
        let kernel = report.function(&trial.name).unwrap();
        let describe = |param: &argscope_core::Param| match (report.target.starts_with("sm_"), param.size) {
            (true, Some(size)) => format!("{size}/{}", param.align.unwrap_or_default()),
            (false, Some(size)) => format!("{}+{size}", param.offset.unwrap_or_default()),
            (_, None) => "?".to_owned(),
        };
        let field = |item: &str| {
            let path = item.split('=').next()?;
            let (name, rest) = path.split_once('.')?;
            let param = kernel.params.iter().find(|param| param.name == name)?;
            Some(format!("{path}={}", param.fields.iter().find(|field| field.path == rest)?.offset?))
        };
        let asked = trial.expected.get("fields").map_or("", String::as_str);
        facts([
            ("parameters", kernel.params.iter().map(describe).collect::<Vec<_>>().join(" ")),
            ("ir", ir::signature(&render::probe(&report), &trial.name).unwrap_or_default()),
            ("fields", asked.split(' ').filter_map(field).collect::<Vec<_>>().join(" ")),
        ])
    });
}

#[test]
fn compiled_files() {
    assert_agree(trials("binaries"), |trial| {
        let data = recording::read(&format!("binaries/{}", trial.name));
        all_slots(&report(&read_binary(&data).unwrap(), &trial.setting))
    });
}
