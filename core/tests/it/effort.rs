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

#[cfg(not(target_family = "wasm"))]
#[test]
fn threads_change_nothing() {
    for (flags, vendor) in [TARGETS[0], TARGETS[2]] {
        // With fewer, no second thread would start.
        let many = signatures::random(5, 1200, Tier::Memory, vendor, 14);
        let mut request =
            request(&many.into_iter().map(|signature| signature.text).collect::<String>(), flags);
        let alone = analyze(&request);
        request.threads = 3;
        let shared = analyze(&request);
        assert_eq!(alone.functions.len(), 1200);
        assert_eq!(serde_json::to_string(&shared).unwrap(), serde_json::to_string(&alone).unwrap());
        assert_eq!(render::assembly(&shared), render::assembly(&alone));
        assert_eq!(render::layout([&shared]), render::layout([&alone]));
    }
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn threads_change_nothing_of_what_bodies_read() {
    const HELPERS: usize = 700;
    let mut text = String::new();
    for number in 0..HELPERS {
        // The helpers call each other in rings of seven, so what each is taken to read turns on where a ring is entered.
        let next = number / 7 * 7 + (number + 1) % 7;
        text += &format!(
            "define void @helper{number}(ptr %p) {{\n  %v = load i32, ptr %p\n  call void @helper{next}(ptr %p)\n  ret void\n}}\n\
             define ptx_kernel void @k{number}(ptr byval({{ i32, i32 }}) %s, i32 %unused) {{\n  \
             call void @helper{}(ptr %s)\n  ret void\n}}\n",
            HELPERS - 1 - number
        );
    }
    let mut request = request(&text, "");
    let unread =
        |report: Report| report.functions.into_iter().map(|function| function.unread).collect::<Vec<_>>();
    let alone = unread(analyze(&request));
    assert_eq!(alone[1], Some(vec!["unused".to_owned()]));
    request.threads = 3;
    assert_eq!(unread(analyze(&request)), alone);
}

#[test]
fn a_listing_needs_no_more_than_its_own_depth() {
    let too_large = "declare ptx_kernel void @large({ i8, [40000 x i8] } %s)\n";
    let source = request(include_str!("../../../examples/particles.cu"), "");
    let mut for_listing = source.clone();
    for_listing.depth = Depth::Listing;
    assert_eq!(analyze(&for_listing).diagnostics, analyze(&source).diagnostics);
    for (flags, vendor) in TARGETS {
        let mut request = request(&(declarations(vendor).concat() + too_large), flags);
        let whole = analyze(&request);
        request.depth = Depth::Listing;
        let listed = analyze(&request);
        assert_eq!(listed.diagnostics, whole.diagnostics);
        assert_eq!(render::assembly(&listed), render::assembly(&whole));
        assert_eq!(render::probe(&listed), render::probe(&whole));
        assert_eq!(listed.functions[0].signature, None);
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
        assert_eq!(render::layout([&placed]), render::layout([&whole]));
        for (function, expected) in placed.functions.iter().zip(&whole.functions) {
            assert_eq!((slots(function), function.size), (slots(expected), expected.size));
            assert_eq!(function.signature, None);
        }
    }
}
