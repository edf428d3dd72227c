//! Seeded properties.

use argscope_core::pack::{HostLanguage, pack};
use argscope_core::query::{self, Overlay};
use argscope_core::{Choice, Request, analyze, read_binary, render};
use argscope_testkit::{ptx, recording};
use fastrand::Rng;

use crate::{report, samples};

/// Runs every consumer, and checks that what is reported is at least consistent.
fn exercise(name: &str, text: &str) {
    let mut request = Request::new(text);
    request.name = name.to_owned();
    let report = analyze(&request);
    for function in report.functions.iter().take(2) {
        let ends = function.params.iter().filter_map(|param| Some(param.offset? + param.size?));
        assert!(function.size.is_none() || ends.max() <= function.size, "{text}");
        query::diagram(&report, function, Overlay::default());
        query::listings(&report, function);
    }
    assert!(
        report
            .diagnostics
            .iter()
            .filter_map(|found| found.byte_range())
            .all(|range| text.get(range).is_some()),
        "{text}"
    );
}

#[test]
fn every_prefix_of_every_example() {
    for (name, text) in samples().into_iter().filter(|(_, text)| text.len() < 1000) {
        text.char_indices().for_each(|(end, _)| exercise(&name, &text[..end]));
    }
}

#[test]
fn random_edits() {
    let (mut rng, samples) = (Rng::with_seed(7), samples());
    let marks = [
        "(",
        ")",
        "{",
        "}",
        "<",
        ">",
        "[",
        "]",
        ",",
        ";",
        "::",
        "*",
        "...",
        "#",
        "\n",
        "\"",
        "é",
        "0",
        "99999999999",
        "struct ",
        "template",
    ];
    for _ in 0..1000 {
        let (name, mut text) = samples[rng.usize(..samples.len())].clone();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..12));
            text.replace_range(start..end, if rng.bool() { marks[rng.usize(..marks.len())] } else { "" });
        }
        exercise(&name, &text);
    }
}

#[test]
fn a_damaged_binary_is_an_error_or_an_answer() {
    let mut rng = Rng::with_seed(3);
    for entry in std::fs::read_dir(recording::folder().join("binaries")).unwrap() {
        let data = std::fs::read(entry.unwrap().path()).unwrap();
        assert!(read_binary(&data[..data.len() / 2]).is_err());
        for _ in 0..100 {
            let mut damaged = data.clone();
            (0..3).for_each(|_| damaged[rng.usize(..data.len())] = rng.u8(..));
            read_binary(&damaged).iter().for_each(|text| _ = analyze(&Request::new(text)));
        }
    }
}

/// A type with long repeats, and the same leaves as one flat struct, which cannot fold.
fn repeating(rng: &mut Rng, depth: u32) -> (String, Vec<String>) {
    if depth == 0 {
        let leaf = ["i8", "i16", "float", "float", "i64", "<2 x half>", "<4 x float>"][rng.usize(..7)];
        return (leaf.to_owned(), vec![leaf.to_owned()]);
    }
    let ((first, mut leaves), (second, more)) = (repeating(rng, depth - 1), repeating(rng, 0));
    let (count, copies) = (rng.usize(1..30), rng.usize(1..4));
    leaves = std::iter::repeat_n([vec![leaves; count].concat(), more].concat(), copies).flatten().collect();
    (format!("<{{ {} }}>", vec![format!("<{{ [{count} x {first}], {second} }}>"); copies].join(", ")), leaves)
}

#[test]
fn folded_plans_equal_flat_ones() {
    let (mut rng, mut folded) = (Rng::with_seed(5), 0);
    for round in 0..60 {
        let (nested, leaves) = repeating(&mut rng, 1 + round % 2);
        let signature = |ty: &str| report(&format!("declare void @f({ty} alignstack(16))"), "");
        let (ours, flat) = (signature(&nested), signature(&format!("<{{ {} }}>", leaves.join(", "))));
        assert_eq!(ptx::read(&render::assembly(&ours)), ptx::read(&render::assembly(&flat)), "{nested}");
        assert_eq!(ours.functions[0].load_count, flat.functions[0].load_count, "{nested}");
        let lines = query::listings(&ours, &ours.functions[0]).remove(0).lines;
        folded += usize::from(
            lines.iter().flat_map(|line| &line.tokens).any(|token| token.text.contains("repeat")),
        );
    }
    assert!(folded >= 20, "only {folded} plans were folded");
}

#[test]
fn names_stay_text() {
    let report = report(r#"declare ptx_kernel void @"<script>*/|\0A\1B[2J"(i32 %"</text>`a|b\5C")"#, "");
    let function = &report.functions[0];
    let svg = render::svg(&[query::diagram(&report, function, Overlay::default())]);
    assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script") && !svg.contains('\x1b'));
    assert!(render::markdown(&report, function).contains(r"| 0 | 4 | \</text\>\`a\|b\\ | i32 |"));
    assert!(!render::text(&report).contains("\x1b[2J"));
    for &language in HostLanguage::ALL {
        let code = pack(&report, [function], language).unwrap();
        assert!(
            code.lines()
                .all(|line| !line.contains("<script>") || line.starts_with("//") || line.starts_with('#'))
                && !code.contains('\\')
        );
    }
}
