//! The command line's contract: flags, exit codes and JSON keys, and host code that really runs.

mod annotate;
mod check;
mod check_ci;
mod files;

use std::fs;
use std::path::Path;
use std::process::Command;

use argscope_testkit::repository;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The exit code, standard output and standard error.
fn run(program: impl AsRef<std::ffi::OsStr>, folder: &Path, arguments: &str) -> (i32, String, String) {
    let output = Command::new(program)
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn argscope(folder: &Path, arguments: &str) -> (i32, String, String) {
    run(env!("CARGO_BIN_EXE_argscope"), folder, arguments)
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[test]
fn the_json_has_its_promised_keys() {
    let (status, out, _) = argscope(repository(), "examples/kernarg.hip --format json");
    let report: Value = serde_json::from_str(&out).unwrap();
    let pick = |value: &Value, keys: &str| keys.split(' ').map(|key| value[key].clone()).collect::<Value>();
    let kernel = &report["functions"][0];
    assert_eq!((status, &report["version"]), (0, &json!(1)));
    assert_eq!(
        pick(kernel, "name kind size align size_without_hidden rewritten_return"),
        json!(["blur", "kernel", 288, 8, 28, null])
    );
    assert_eq!(pick(&kernel["params"][2], "name offset size align"), json!(["tile", 16, 7, 1]));
    assert_eq!(pick(&kernel["params"][2]["fields"][2], "path offset size"), json!(["rows", 3, 4]));
    assert_eq!(pick(&kernel["hidden"][0], "kind offset size"), json!(["hidden_block_count_x", 32, 4]));
    assert_eq!(
        pick(&report["diagnostics"][0], "severity code line column"),
        json!(["note", "vector-memory", 13, 22])
    );
}

#[test]
fn exit_codes() {
    let folder =
        folder(&[("bad.ll", b"void good(i32)\nvoid bad(i32, flaot)\n"), ("cut.cubin", b"\x7fELF\x02\x01")]);
    let (status, out, errors) = argscope(folder.path(), "bad.ll");
    assert_eq!(status, 1);
    assert_holds(&out, &["good  device function"]);
    assert!(!out.contains('\x1b'), "{out:?}");
    assert_holds(&errors, &["bad.ll:2:15", "void bad(i32, flaot)"]);
    for (arguments, expected) in [
        ("cut.cubin", 1),
        ("bad.ll --function nobody", 1),
        ("gone.ll", 2),
        ("bad.ll --target sm_9", 2),
        ("", 2),
        ("compare bad.ll", 2),
    ] {
        assert_eq!(argscope(folder.path(), arguments).0, expected, "{arguments}");
    }
}

#[test]
fn utf_16_and_includes() {
    let text =
        "\u{feff}// é\r\n#include \"near.h\"\r\n#include <far.h>\r\n__global__ void k(Near a, Far b) {}";
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder(&[
        ("src/k.cu", &utf_16),
        ("src/near.h", b"struct Near { char c[N]; }; // \xe9"),
        ("lib/far.h", b"typedef double Far;"),
    ]);
    let (status, out, _) = argscope(folder.path(), "src/k.cu -I lib -DN=9");
    assert_eq!(status, 0);
    assert_holds(&out, &["k  kernel · 24 bytes"]);
    let link = argscope(folder.path(), "link src/k.cu -I lib -DN=9 --site https://example.org/a/").1;
    let document =
        argscope_core::permalink::decode(link.strip_prefix("https://example.org/a/#").unwrap()).unwrap();
    assert_eq!(argscope_core::analyze(&document.main.request).functions[0].size, Some(24));
}

#[test]
fn compare_and_decode() {
    let (status, out, _) = argscope(repository(), "compare examples/fade.cu examples/launcher.rs");
    assert_eq!(status, 1);
    assert_holds(&out, &["fade: first difference at byte 8"]);
    let (status, out, _) =
        argscope(repository(), "compare examples/windows.cu --vs --host windows --format json");
    assert_eq!(
        (status, &serde_json::from_str::<Value>(&out).unwrap()["pairs"][0]["differences"][0]["cause"]),
        (1, &json!("width"))
    );
    for binary in ["sm_90.cubin", "zstd.o", "gfx942.hsaco"] {
        let (status, out, _) = argscope(
            repository(),
            &format!("compare tests/inputs/compiled.cu tests/recorded/binaries/{binary}"),
        );
        assert_eq!((status, out.lines().last()), (0, Some("No mismatch in 3 pairs.")), "{binary}");
        assert_holds(&out, &["Not checked in fade: all but the size of", "2 other pairs"]);
    }
    let (status, out, _) = argscope(repository(), "decode examples/fade.cu 10000000000000000000c03f07");
    assert_eq!(status, 0);
    assert_holds(&out, &["1.5", "0x10"]);
    assert_eq!(argscope(repository(), "decode examples/fade.cu 00").0, 1);
}

#[test]
fn compare_takes_folders() {
    let folder = folder(&[
        ("old/a.cu", b"__global__ void a(int n) {}"),
        ("old/b.cu", b"__global__ void b(int n) {}"),
        ("new/all.cu", b"__global__ void a(int n) {} __global__ void b(long n) {}"),
    ]);
    let (status, out, _) = argscope(folder.path(), "compare old new");
    assert_eq!(status, 1);
    assert_holds(&out, &["old/b.cu against new/all.cu", "A mismatch in 1 of 2 pairs."]);
}

const KERNEL: &[u8] = b"struct B { short id; }; struct P : B { unsigned a : 3, b : 9; union { float f; char raw[3]; } u; struct V { float x, y, z; } v[2]; };
    __global__ void k(char type, P p, double *out, unsigned char mode) {}";
const C: &[u8] = br#"#include <stdio.h>
    #include "args.h"
    int main(void) {
        static k_args a; a.type = 1; a.p.id = 2; a.p.u.f = 1.5f; a.p.v[1].z = -2.0f; a.out = 16; a.mode = 7;
        for (int i = 0; i < K_ARGS_SIZE; i++) printf("%02x", ((unsigned char *)&a)[i]);
    }"#;
const RUST: &[u8] = br#"include!("args.rs");
    fn main() {
        let mut a: k_args = unsafe { core::mem::zeroed() };
        a.r#type = 1; a.p.id = 2; a.p.u.f = 1.5; a.p.v[1].z = -2.0; a.out = 16; a.mode = 7;
        for byte in unsafe { core::mem::transmute::<_, [u8; K_ARGS_SIZE]>(a) } { print!("{byte:02x}"); }
    }"#;
const PYTHON: &[u8] = b"from args import *
a = k_args(type=1, out=16, mode=7); a.p.id = 2; a.p.u.f = 1.5; a.p.v[1].z = -2.0
print(bytes(a)[:K_ARGS_SIZE].hex(), end='')";

#[test]
fn host_code_compiles_runs_and_packs_the_right_bytes() {
    let folder = folder(&[("k.cu", KERNEL), ("main.c", C), ("main.rs", RUST), ("main.py", PYTHON)]);
    let here = folder.path();
    let expected = format!(
        "01000000{}{}{}{}{}",
        "02000000",
        "0000c03f",
        "00".repeat(20),
        "000000c000000000",
        "100000000000000007"
    );
    let (cc, python) = if cfg!(windows) { ("gcc", "python") } else { ("cc", "python3") };
    let program = format!("main{}", std::env::consts::EXE_SUFFIX);
    let ways = [
        ("c", "h", cc, format!("-std=c11 -Wall -Werror main.c -o {program}")),
        ("rust", "rs", "rustc", format!("main.rs -o {program}")),
        ("python", "py", python, "main.py".to_owned()),
    ];
    for gpu in ["sm_90", "gfx942"] {
        for (language, extension, tool, arguments) in &ways {
            fs::write(
                here.join(format!("args.{extension}")),
                argscope(here, &format!("pack k.cu --to {language} --target {gpu}")).1,
            )
            .unwrap();
            let (status, out, errors) = run(tool, here, arguments);
            assert_eq!(status, 0, "{errors}");
            assert_eq!(
                if *language == "python" { out } else { run(here.join(&program), here, "").1 },
                expected,
                "{language} for {gpu}"
            );
        }
    }
}

#[test]
fn the_json_of_many_functions_is_that_of_the_library() {
    let text: String = (0..300)
        .map(|number| format!("struct S{number} {{ int n; }};\n__global__ void k{number}(S{number} s);\n"))
        .collect();
    let folder = folder(&[("many.cu", text.as_bytes())]);
    let report = argscope_core::analyze(&argscope_core::Request::new(text));
    let expected = serde_json::to_string_pretty(&report).unwrap() + "\n";
    assert_eq!(argscope(folder.path(), "many.cu --format json"), (0, expected, String::new()));
}
