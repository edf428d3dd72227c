//! Threads, remembered plans and a lesser depth save work, and change no answer.

use argscope_core::{Depth, Report, Severity, analyze, render};
use argscope_testkit::signatures::{self, Tier, Vendor};

use crate::{report, request, slots};

const TARGETS: [(&str, Vendor); 3] = [
    ("--target sm_90", Vendor::Nvidia),
    ("--target sm_70 --llvm 14", Vendor::Nvidia),
    ("--target gfx942", Vendor::Amd),
];

fn declarations(vendor: Vendor) -> Vec<String> {
    let tiers = [Tier::Everyday, Tier::Memory, Tier::Exotic].into_iter();
    tiers
        .flat_map(|tier| signatures::random(5, 100, tier, vendor, 14))
        .map(|signature| signature.text)
        .collect()
}

#[test]
fn threads_change_nothing() {
    for (flags, vendor) in TARGETS {
        let mut request = request(&declarations(vendor).concat(), flags);
        let alone = analyze(&request);
        request.threads = 3;
        let shared = analyze(&request);
        assert_eq!(alone.functions.len(), 300);
        assert_eq!(serde_json::to_string(&shared).unwrap(), serde_json::to_string(&alone).unwrap());
        assert_eq!(render::assembly(&shared), render::assembly(&alone));
    }
}

#[test]
fn a_function_is_planned_among_others_as_it_is_alone() {
    for (flags, vendor) in TARGETS {
        let declarations = declarations(vendor);
        let together = report(&declarations.concat(), flags);
        for (text, function) in declarations.iter().zip(&together.functions) {
            let alone = &report(text, flags).functions[0];
            assert_eq!(function.approximate, alone.approximate, "{text}");
            for (param, expected) in function.params.iter().zip(&alone.params) {
                assert_eq!(
                    (param.pieces(), param.accesses()),
                    (expected.pieces(), expected.accesses()),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn offsets_alone_keep_every_place_and_problem() {
    let problems = |report: &Report| {
        let problems = report.diagnostics.iter().filter(|found| found.severity != Severity::Note);
        problems.cloned().collect::<Vec<_>>()
    };
    for (flags, vendor) in TARGETS {
        let mut request = request(&declarations(vendor).concat(), flags);
        let whole = analyze(&request);
        request.depth = Depth::Offsets;
        let placed = analyze(&request);
        assert_eq!(problems(&placed), problems(&whole));
        for (function, expected) in placed.functions.iter().zip(&whole.functions) {
            assert_eq!((slots(function), function.size), (slots(expected), expected.size));
            assert_eq!(function.signature, None);
        }
    }
}
