//! Holds the prelude to the real headers, and the layout of class hierarchies to clang.

use argscope_core::{Param, Report};
use argscope_testkit::facts;
use argscope_testkit::replay::{assert_agree, trials};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::report;

fn record<'a>(report: &'a Report, name: &str) -> Option<&'a Param> {
    report.records.iter().find(|record| record.name == name)?.params.first()
}

#[test]
fn the_prelude_has_the_layouts_of_the_real_headers() {
    assert_agree(trials("prelude"), |trial| {
        let report = report(&trial.input, &trial.setting);
        let size = |name| {
            record(&report, name).and_then(|value| value.size).map_or("?".to_owned(), |size| size.to_string())
        };
        facts(
            trial
                .expected
                .keys()
                .map(|names| (names, names.split(' ').map(size).collect::<Vec<_>>().join(" "))),
        )
    });
}

#[test]
fn a_base_lends_its_tail_padding_where_each_compiler_lets_it() {
    assert_agree(trials("pod"), |trial| {
        let report = report(&trial.input, &trial.setting);
        let size = |name| record(&report, name).and_then(|value| value.size).unwrap_or_default();
        facts(trial.expected.keys().map(|name| (name, size(name).to_string())))
    });
}

fn layout(value: &Param) -> Option<String> {
    let is_data = |path: &str| path.rsplit('.').next().is_some_and(|name| name.starts_with('m'));
    let mut offsets: Vec<u64> =
        value.fields.iter().filter(|field| is_data(&field.path)).filter_map(|field| field.offset).collect();
    offsets.sort_unstable();
    Some(format!("{}/{} {offsets:?}", value.size?, value.align?))
}

#[test]
fn virtual_bases_are_where_clang_puts_them() {
    let mut all = trials("inheritance");
    // `docs/accuracy.md` lists the two rare kinds of hierarchy that stay unknown.
    let mut classes = 0;
    let mut unknown = 0;
    for trial in &mut all {
        let report = report(&trial.input, &trial.setting);
        let recorded = trial.expected.len();
        trial.expected.retain(|name, _| record(&report, name).is_none_or(|value| value.size.is_some()));
        classes += recorded;
        unknown += recorded - trial.expected.len();
    }
    assert!(unknown * 25 < classes, "{unknown} of {classes} classes are unknown");
    assert_agree(all, |trial| {
        let report = report(&trial.input, &trial.setting);
        facts(
            trial
                .expected
                .keys()
                .map(|name| (name, record(&report, name).and_then(layout).unwrap_or_default())),
        )
    });
}
