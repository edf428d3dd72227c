//! The edits of advice leave a program's output as it was, as judged by compiling and running random programs.

#![cfg(not(target_arch = "wasm32"))]

use std::fs;
use std::process::Command;

use crate::report;

const PROGRAMS: usize = 400;
const PREAMBLE: &str = "#include <compare>\n#include <cstddef>\n#include <cstdio>\n#include <cstring>\n#include <vector>\n\
    #define __global__\nstatic void show(double value) { std::printf(\"%g \", value); }\n";

/// What stands before `run`, and what stands in it. `@` is a number that makes the names its own.
struct Use(&'static str, &'static str);

/// These do not depend on the order of `P`'s members or of `k`'s parameters.
const HARMLESS: &[Use] = &[
    Use("", "P p@; p@.a = 1; p@.d = 2; p@.b = 3; show(p@.a + p@.d * p@.b);"),
    Use("", "P p@ = {}; p@.b = 7; P q@ = p@; show(q@.b); show(q@.a);"),
    Use("", "P all@[3] = {}; for (int i = 0; i < 3; i++) all@[i].d = i; all@[0] = all@[2]; show(all@[0].d);"),
    Use("void take@(int n, const P &in@) { show(n + in@.b); }", "P p@{}; p@.b = 4; take@(1, p@);"),
    Use("void fill@(P *out@) { out@->a = 5; }", "P p@{}; fill@(&p@); show(p@.a);"),
    Use("using A@ = P;", "A@ p@{}; p@.d = 6; show(p@.d);"),
    Use("typedef P A@;", "A@ p@{}; p@.a = 6; show(p@.a);"),
    Use("struct O@ { int n; P in@; };", "O@ o@{}; o@.in@.b = 8; o@.n = 1; show(o@.in@.b + o@.n);"),
    Use("", "int v@[] = {1, 2, 3}; show(v@[1]);"),
];

const HARMFUL: &[Use] = &[
    Use("", "P p@ = {1, 2, 3}; show(p@.a);"),
    Use("", "P p@(1, 2, 3); show(p@.a);"),
    Use("", "show(P{1, 2, 3}.a);"),
    Use("", "std::vector<P> v@; v@.emplace_back(1, 2, 3); show(v@[0].a);"),
    Use("#define INIT@ {1, 2, 3}", "P p@ = INIT@; show(p@.a);"),
    Use("#define MAKE@(name) P name = {1, 2, 3}", "MAKE@(p@); show(p@.a);"),
    Use("#define AT@(x) ((char *)&x)", "P p@{}; show(AT@(p@.b) - AT@(p@.a));"),
    Use("", "P p@{}; p@.a = 9; show(*(char *)&p@);"),
    Use("", "P p@{}; p@.a = 9; void *raw@ = &p@; show(*(char *)raw@);"),
    Use("", "P p@{}; show((char *)&p@.d - (char *)&(p@.a));"),
    Use("", "show(offsetof(P, d));"),
    Use("", "show(sizeof(P));"),
    Use("", "P p@{}; show(sizeof p@);"),
    Use("", "P p@{}; p@.a = 1; p@.d = 2; auto [x@, y@, z@] = p@; show(x@);"),
    Use("", "P p@{}; p@.a = 1; auto copy@ = p@; show(*(char *)&copy@);"),
    Use("", "P p@{}; p@ = {1, 2, 3}; show(p@.a);"),
    Use("", "P p@{}; decltype(p@) q@ = {1, 2, 3}; show(q@.a);"),
    Use("", "P p@{}; p@.a = 1; char first@; std::memcpy(&first@, &p@, 1); show(first@);"),
    Use("void take@(P in@) { show(in@.a); }", "take@({1, 2, 3});"),
    Use("void take@(P in@ = {1, 2, 3}) { show(in@.a); }", "take@();"),
    Use("void take@(P in@) { show(in@.a); }", "auto call@ = take@; call@({1, 2, 3});"),
    Use(
        "void take@(const P &in@) { show(in@.a); }\ntemplate <class T> void take@(T &any@) { show(*(char *)&any@); }",
        "P p@{}; p@.a = 1; take@(p@);",
    ),
    Use("P make@() { return {1, 2, 3}; }", "show(make@().a);"),
    Use("using A@ = P;", "A@ p@ = {1, 2, 3}; show(p@.a);"),
    Use("typedef P A@;", "A@ p@{1, 2, 3}; show(p@.a);"),
    Use("struct O@ { int n; P in@; };", "O@ o@ = {0, 1, 2, 3}; show(o@.in@.a);"),
    Use(
        "struct O@ { P in@; char first() { return *(char *)this; } };",
        "O@ o@{}; o@.in@.a = 1; show(o@.first());",
    ),
    Use("struct O@ { P in@; } o@ = {{1, 2, 3}};", "show(o@.in@.a);"),
    Use("union U@ { P in@; char bytes[24]; };", "U@ u@{}; u@.in@.a = 1; show(u@.bytes[0]);"),
    Use("struct D@ : P {};", "D@ d@{{1, 2, 3}}; show(d@.a);"),
    Use("", "P p@{}, q@ = {1, 2, 3}; show(q@.a + p@.a);"),
    Use("", "k(1, nullptr, 2, nullptr);"),
];

fn program(random: &mut fastrand::Rng) -> String {
    let small = ["char", "short", "signed char"];
    let [a, b] = [(); 2].map(|()| small[random.usize(..small.len())]);
    let (mut before, mut body) = (String::new(), String::new());
    for number in 0..random.usize(1..4) {
        let uses = if random.u8(..3) == 0 { HARMFUL } else { HARMLESS };
        let Use(declarations, statements) = &uses[random.usize(..uses.len())];
        before += &format!("{}\n", declarations.replace('@', &number.to_string()));
        body += &format!("  {}\n", statements.replace('@', &number.to_string()));
    }
    format!(
        "struct P {{ {a} a; double d; {b} b; }};\n__global__ void pass(P whole) {{}}\n\
         __global__ void k(int first, int *second, int third, int *fourth) {{ show(first - third); }}\n\
         {before}void run() {{\n{body}}}\n"
    )
}

/// One line for each program. They are compiled together, each in a namespace of its own.
fn outputs(programs: &[&String]) -> Vec<String> {
    let mut source = PREAMBLE.to_owned();
    let mut calls = String::new();
    for (index, program) in programs.iter().enumerate() {
        source += &format!("namespace n{index} {{\n{program}}}\n");
        calls += &format!("n{index}::run(); std::puts(\"\");\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let (file, binary) = (folder.path().join("all.cpp"), folder.path().join("all"));
    fs::write(&file, source + &format!("int main() {{\n{calls}}}\n")).unwrap();
    let compiler =
        Command::new("c++").args(["-std=c++20", "-w", "-o"]).args([&binary, &file]).output().unwrap();
    assert!(compiler.status.success(), "{}", String::from_utf8_lossy(&compiler.stderr));
    String::from_utf8(Command::new(binary).output().unwrap().stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn applied_advice_changes_no_output() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut pairs = Vec::new();
    let mut reordered_structs = 0;
    let mut stopped = 0;
    for _ in 0..PROGRAMS {
        let text = program(&mut random);
        for note in report(&text, "--lang cuda --std c++20")
            .diagnostics
            .iter()
            .filter(|found| found.code.ends_with("-order"))
        {
            let mut edited = text.clone();
            for (range, replacement) in note.edits().collect::<Vec<_>>().into_iter().rev() {
                edited.replace_range(range, replacement);
            }
            if edited != text {
                reordered_structs += usize::from(note.code == "member-order");
                pairs.push((text.clone(), edited));
            } else if note.help.as_ref().is_some_and(|help| help.contains("may rely on")) {
                stopped += 1;
            }
        }
    }
    // Refusing everything, or never meeting a hazard, would pass too.
    assert!(
        reordered_structs > PROGRAMS / 3 && stopped > PROGRAMS / 3,
        "{reordered_structs} edits, {stopped} stopped"
    );
    let (before, after): (Vec<&String>, Vec<&String>) =
        pairs.iter().map(|(before, after)| (before, after)).unzip();
    let (old, new) = (outputs(&before), outputs(&after));
    assert_eq!(old.len(), pairs.len());
    for (index, (text, edited)) in pairs.iter().enumerate() {
        assert_eq!(old[index], new[index], "\n{text}\nbecame\n{edited}");
    }
}
