//! `argscope check`: which files it reads, its formats and its exit status.

use serde_json::{Value, json};

use crate::{argscope, assert_holds, folder};

const KERNEL: &[u8] = b"extern \"C\" __global__ void scale(float *data, float factor) {}";
const WRONG: &[u8] =
    b"import cupy\ndef run(code, data):\n    cupy.RawKernel(code, 'scale')((1,), (1,), (data, 2.0))\n";
const UNSURE: &[u8] =
    b"import cupy\ndef run(code, data, x):\n    cupy.RawKernel(code, 'scale')((1,), (1,), (data, x))\n";

fn parsed(folder: &tempfile::TempDir, arguments: &str) -> Value {
    serde_json::from_str(&argscope(folder.path(), arguments).1).unwrap()
}

#[test]
fn a_mismatch_is_shown_in_both_files() {
    let project = folder(&[("src/run.py", WRONG), ("k.cu", KERNEL)]);
    let (status, out, _) = argscope(project.path(), "check");
    assert_eq!(status, 1);
    assert_holds(&out, &["src/run.py:3:54", "k.cu:1:47", "cupy.float32(2.0)"]);
    assert_eq!(out.lines().last(), Some("1 launch: 1 mismatch, 0 matches, 0 partial, 0 unknown."));

    let check = parsed(&project, "check . --format json");
    let launch = &check["launches"][0];
    let keys = ["file", "line", "api", "kernel", "verdict", "reason"].map(|key| launch[key].clone());
    assert_eq!(json!(keys), json!(["src/run.py", 3, "cupy", "scale", "mismatch", null]));
    assert_eq!(json!([check["version"], check["verdict"], check["diagnostics"]]), json!([1, "mismatch", []]));
}

#[test]
fn only_strict_fails_on_a_doubt() {
    let project = folder(&[("run.py", UNSURE), ("k.cu", KERNEL)]);
    for (arguments, expected) in
        [("check", 0), ("check --strict", 1), ("check gone", 2), ("check --pair run.py", 2)]
    {
        assert_eq!(argscope(project.path(), arguments).0, expected, "{arguments}");
    }
}

#[test]
fn ignored_and_excluded_files_are_skipped() {
    let project = folder(&[
        (".gitignore", b"old/\n"),
        ("old/run.py", WRONG),
        ("env/pyvenv.cfg", b""),
        ("env/lib/run.py", WRONG),
        ("vendor/run.py", WRONG),
        ("k.cu", KERNEL),
    ]);
    assert_eq!(parsed(&project, "check --format json")["launches"].as_array().unwrap().len(), 1);
    assert_eq!(argscope(project.path(), "check --exclude vendor/").0, 0);
    assert_eq!(argscope(project.path(), "check old/run.py k.cu").0, 1);
}

#[test]
fn a_bad_file_costs_that_file_alone() {
    let project = folder(&[
        ("run.py", WRONG),
        ("k.cu", KERNEL),
        ("cut.cubin", b"\x7fELF\x02\x01"),
        ("bad.py", b"import cupy\n("),
    ]);
    #[cfg(unix)]
    for (target, link) in [(".", "here"), ("loop.py", "loop.py")] {
        std::os::unix::fs::symlink(target, project.path().join(link)).unwrap();
    }
    let check = parsed(&project, "check --format json");
    assert_eq!(check["launches"].as_array().unwrap().len(), 1);
    let unread = check["diagnostics"].as_array().unwrap().iter().find(|found| found["code"] == "unread-file");
    assert_eq!(unread.unwrap()["file"], "cut.cubin");
}

#[test]
fn the_builds_flags_and_the_settings_file_are_read() {
    let kernel = b"#include <real.h>\nextern \"C\" __global__ void scale(float *data, real factor) {}";
    let project = folder(&[
        ("run.py", WRONG),
        ("src/k.cu", kernel),
        ("one/real.h", b"typedef REAL real;"),
        ("two/real.h", b"typedef char real;"),
        ("build/compile_commands.json", br#"[{"directory": ".", "file": "../src/k.cu", "command": "nvcc -isystem ../one \"-DREAL=double\" -c k.cu"}]"#),
        ("ci/narrow.toml", b"paths = ['../run.py', '../src']\ninclude-folders = ['../one']\ndefines = ['REAL=float']"),
        ("ci/misspelt.toml", b"define = []"),
("src/argscope.toml", b"strict = true"),
    ]);
    assert_eq!(parsed(&project, "check --format json")["verdict"], "match");
    assert_eq!(parsed(&project, "check --format json --config ci/narrow.toml")["verdict"], "mismatch");
    let (status, _, errors) = argscope(project.path(), "check --config ci/misspelt.toml");
    assert_eq!(status, 2);
    assert_holds(&errors, &["unknown field `define`"]);
    assert_holds(&argscope(project.path(), "check src").2, &["argscope.toml is not read", "--config"]);
}

#[test]
fn names_stay_text_in_annotations_and_sarif() {
    let host = b"import cupy\ndef run(code, data):\n    cupy.RawKernel(code, 'scale')((1,), (1,), (data, float(data[0](1) %\n 2)))\n";
    let project = folder(&[("a,b #1%.py", host), ("k.cu", KERNEL)]);
    let (_, out, _) = argscope(project.path(), "check --format github");
    let annotation = out.lines().next().unwrap();
    assert_holds(annotation, &["::error title=argscope (width),file=a%2Cb #1%25.py,line=3,", "%25%0A 2)"]);

    let sarif = parsed(&project, "check --format sarif");
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%20%231%25.py");
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startColumn"], 47);
    assert_holds(result["message"]["text"].as_str().unwrap(), &[r"data\[0\](1)"]);
}
