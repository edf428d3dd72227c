//! Holds argscope to what real compilers answered. `cargo xtask record` writes those answers.

use argscope_core::{Report, read_binary, render};
use argscope_testkit::replay::{Trial, assert_agree, trials};
use argscope_testkit::{Facts, SEPARATOR, facts, gcn, ir, ptx, recording};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{report, slots};

fn answer(trial: &Trial) -> Report {
    report(&trial.input, &trial.setting)
}

/// A listing that calls itself approximate is held to its layout alone, and few may.
fn listings_agree(suite: &str) {
    let mut all = trials(suite);
    let mut approximate = 0;
    for trial in &mut all {
        if answer(trial).function(&trial.name).is_some_and(|function| function.approximate.is_some()) {
            trial.expected.remove("sequence");
            approximate += 1;
        }
    }
    assert!(approximate * 5 < all.len(), "{approximate} of {} listings are approximate", all.len());
    assert_agree(all, |trial| {
        let read = if trial.setting.contains("sm_") { ptx::read } else { gcn::read };
        read(&render::assembly(&answer(trial))).remove(&trial.name).unwrap_or_default()
    });
}

#[test]
fn nvptx_random() {
    listings_agree("nvptx");
}

#[test]
fn nvptx_cases() {
    listings_agree("nvptx-cases");
}

#[test]
fn amdgpu_random() {
    listings_agree("amdgpu");
}

#[test]
fn amdgpu_options() {
    listings_agree("amdgpu-options");
}

#[test]
fn ptxas_offsets_on_every_sm() {
    assert_agree(trials("ptxas"), |trial| facts([("slots", slots(&answer(trial).functions[0]))]));
}

#[test]
fn amdgpu_registers() {
    let exact = trials("amdgpu-registers")
        .into_iter()
        .filter(|trial| answer(trial).functions[0].approximate.is_none());
    assert_agree(exact, |trial| {
        let function = &answer(trial).functions[0];
        let mut arguments: Vec<_> =
            function.params.iter().flat_map(|param| param.registers.clone()).collect();
        let result = function.result.as_ref().map(|result| result.registers.join(" "));
        // A result with no registers is stored through a pointer in v0.
        arguments.extend((result.as_deref() == Some("")).then(|| "v0".to_owned()));
        arguments.sort();
        facts([("arguments", arguments.join(" ")), ("result", result.unwrap_or_default())])
    });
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
fn compiled_files() {
    assert_agree(trials("binaries"), |trial| {
        let data = recording::read(&format!("binaries/{}", trial.name));
        all_slots(&report(&read_binary(&data).unwrap(), &trial.setting))
    });
}
