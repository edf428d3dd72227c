//! `argscope check` as a project keeps it: builds, the baseline, stale settings, fixes and SARIF.

use std::fs;

use serde_json::{Value, json};

use crate::{argscope, assert_holds, folder};

const KERNEL: &[u8] = b"extern \"C\" __global__ void scale(float *data, float factor) {}";

/// One launch of `scale` for each of these factors, from line 4 on.
fn script(factors: &[&str]) -> String {
    let start =
        "import cupy, numpy as np\nk = cupy.RawKernel(open('k.cu').read(), 'scale')\ndef run(data, x):\n";
    factors
        .iter()
        .fold(start.to_owned(), |text, factor| text + &format!("    k((1,), (1,), (data, {factor}))\n"))
}

/// It sends a `long` for the kernel's `size_t`.
const HOST: &[u8] = b"#include <cuda.h>
void run(CUmodule m, long n) {
  CUfunction f; cuModuleGetFunction(&f, m, \"k\");
  void *args[] = {&n};
  cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, args, 0);
}";
const SIZED: &[u8] = b"extern \"C\" __global__ void k(size_t n) {}";

fn parsed(project: &tempfile::TempDir, arguments: &str) -> Value {
    serde_json::from_str(&argscope(project.path(), arguments).1).unwrap()
}

fn with_commands(commands: &[&str]) -> tempfile::TempDir {
    let entry = |command| json!({ "directory": ".", "file": "t.c", "command": command });
    let database = json!(commands.iter().map(entry).collect::<Vec<_>>()).to_string();
    folder(&[("t.c", HOST), ("k.cu", SIZED), ("compile_commands.json", database.as_bytes())])
}

#[test]
fn a_launch_has_its_worst_verdict_among_the_builds() {
    let settings = b"[[build]]\nname = 'linux'\n[[build]]\nname = 'msvc'\nhost = 'windows'";
    let project = folder(&[("t.c", HOST), ("k.cu", SIZED), ("argscope.toml", settings)]);
    let launches = &parsed(&project, "check --format json")["launches"];
    assert_eq!(
        json!([launches[0]["verdict"], launches[0]["builds"], launches[1]]),
        json!(["mismatch", ["msvc"], null])
    );
    assert_holds(&argscope(project.path(), "check").1, &["only with `msvc`"]);

    fs::write(project.path().join("argscope.toml"), "[[build]]\nname = 'a'\ndefine = []").unwrap();
    assert_holds(&argscope(project.path(), "check").2, &["unknown field `define`"]);
}

#[test]
fn every_compile_line_of_a_file_is_checked() {
    assert_eq!(parsed(&with_commands(&["gcc -c t.c"]), "check --format json")["verdict"], "match");
    let check = parsed(&with_commands(&["gcc -c t.c", "cl /c t.c"]), "check --format json");
    assert_eq!(
        json!([check["verdict"], check["launches"][0]["builds"]]),
        json!(["mismatch", ["compile line 2"]])
    );
}

#[test]
fn an_unknown_flag_takes_a_match_away_until_it_is_called_harmless() {
    let project = with_commands(&["gcc -O2 -fshort-enums -c t.c"]);
    assert_holds(&argscope(project.path(), "check").1, &["partial", "`-fshort-enums`"]);
    fs::write(project.path().join("argscope.toml"), "harmless-flags = ['-fshort-enums']").unwrap();
    assert_eq!(argscope(project.path(), "check --strict").0, 0);
}

#[test]
fn an_unknown_flag_takes_a_mismatch_away_too() {
    let project = with_commands(&["cl -fshort-enums /c t.c"]);
    let (status, out, _) = argscope(project.path(), "check");
    assert_eq!(status, 0);
    assert_holds(&out, &["partial", "`-fshort-enums`", "warning[width]"]);
}

#[test]
fn a_baseline_fails_for_a_new_diagnostic() {
    let passes = b"struct P {\n#ifdef __CUDA_ARCH__\ndouble a;\n#else\nfloat a;\n#endif\n};
        __global__ void step(P p) {}\nvoid run(P p) { auto f = step; f<<<1, 1>>>(p); }";
    let without_diagnostics = br#"{"version": 1, "launches": [], "skipped": []}"#;
    let project = folder(&[("step.cu", passes), ("known.json", without_diagnostics)]);
    let (status, out, _) = argscope(project.path(), "check --baseline known.json");
    assert_eq!(status, 1);
    assert_holds(&out, &["1 new finding, 0 known, 0 no longer judged"]);
    argscope(project.path(), "check --baseline known.json --update-baseline");
    assert_eq!(argscope(project.path(), "check --baseline known.json").0, 0);
}

#[test]
fn a_database_of_another_checkout_is_no_all_clear() {
    let database = br#"[{"directory": "/ci", "file": "/ci/t.c", "command": "cl /c t.c"}]"#;
    let project = folder(&[("t.c", HOST), ("k.cu", SIZED), ("compile_commands.json", database)]);
    let check = parsed(&project, "check --format json");
    assert_eq!(
        json!([check["verdict"], check["diagnostics"][0]["code"]]),
        json!(["unknown", "unused-setting"])
    );

    fs::rename(project.path().join("compile_commands.json"), project.path().join("old.json")).unwrap();
    let settings = "[[build]]\nname = 'a'\n[[build]]\nname = 'b'\ncompile-commands = 'old.json'";
    fs::write(project.path().join("argscope.toml"), settings).unwrap();
    assert_eq!(parsed(&project, "check --format json")["verdict"], "unknown");
}

#[test]
fn the_whole_is_no_match_if_a_file_that_may_launch_was_skipped() {
    let host = script(&["np.float32(2)"]);
    let project = folder(&[("run.py", host.as_bytes()), ("k.cu", KERNEL), ("cut.cubin", b"\x7fELF\x02\x01")]);
    assert_eq!(argscope(project.path(), "check --strict").0, 0);
    fs::write(project.path().join("bad.py"), "import cupy\ncupy.RawKernel(").unwrap();
    let (status, out, _) = argscope(project.path(), "check --strict");
    assert_eq!(status, 1);
    assert_holds(&out, &["2 files could not be read in full: bad.py, cut.cubin."]);
}

#[test]
fn a_comment_or_a_pairing_that_matches_nothing_fails() {
    let host = script(&["np.float32(2)"]);
    for (before, after, flags, words) in [
        ("", "", "--pair run.py:1=scale", "no launch at run.py:1"),
        ("", "", "--pair run.py:4=gone", "no such kernel"),
        ("# argscope: ignore\n", "", "", "no launch is listed"),
        ("", "  # argscope: ingore", "", "not understood"),
        ("", "  # argscope: kernel gone", "", "no such kernel"),
    ] {
        let text = format!("{before}{}{after}\n", host.trim_end());
        let project = folder(&[("run.py", text.as_bytes()), ("k.cu", KERNEL)]);
        let (status, _, errors) = argscope(project.path(), format!("check {flags}").trim_end());
        assert_eq!(status, 1, "{words}");
        assert_holds(&errors, &[words]);
    }
    let prose = format!("# Checked by argscope: see the README.\n{host}");
    assert_eq!(
        argscope(folder(&[("run.py", prose.as_bytes()), ("k.cu", KERNEL)]).path(), "check --strict").0,
        0
    );
}

#[test]
fn a_row_or_a_file_of_the_settings_that_matches_nothing_fails() {
    let row = "[[wrapper]]\nfunction = 'Kernel::add'\nrole = 'append'\nkernel = 'self'\n";
    let second_build = "[[build]]\nname = 'a'\n[[build]]\nname = 'b'\n";
    for (settings, status, words) in [
        (format!("{row}value = 0"), 1, "no call of the wrapper `Kernel::add`"),
        (row.to_owned(), 1, "lacks `value`"),
        (format!("{row}valeu = 0"), 2, "unknown field `valeu`"),
        ("prelude = ['gone.h']".to_owned(), 1, "the prelude gone.h was not found"),
        (format!("{second_build}prelude = ['gone.h']"), 1, "the prelude gone.h was not found"),
        (format!("{second_build}languages = {{ '.kern' = 'cuda' }}"), 1, "ends in `.kern`"),
        ("languages = { '.cu' = 'rust' }".to_owned(), 2, "`rust` is not `cuda`"),
    ] {
        let project = folder(&[("t.c", HOST), ("k.cu", SIZED), ("argscope.toml", settings.as_bytes())]);
        let (found, _, errors) = argscope(project.path(), "check");
        assert_eq!(found, status, "{settings}");
        assert_holds(&errors, &[words]);
    }
}

#[test]
fn a_prelude_and_a_language_make_an_odd_file_a_kernel() {
    let settings = "paths = ['src']\nlanguages = { '.kern' = 'cuda' }
        [[build]]\nname = 'wide'\nprelude = ['src/wide.txt']
        [[build]]\nname = 'narrow'\nprelude = ['src/narrow.txt']";
    let project = folder(&[
        ("src/t.c", HOST),
        ("src/k.kern", b"ENTRY void k(count n) {}"),
        ("src/wide.txt", b"#define ENTRY extern \"C\" __global__\ntypedef long count;"),
        ("src/narrow.txt", b"#define ENTRY extern \"C\" __global__\ntypedef float count;"),
        ("argscope.toml", settings.as_bytes()),
    ]);
    let check = parsed(&project, "check --format json");
    let launch = &check["launches"][0];
    assert_eq!(
        json!([launch["verdict"], launch["builds"], check["diagnostics"]]),
        json!(["mismatch", ["narrow"], []])
    );
}

#[test]
fn the_totals_name_the_kernels_that_no_launch_reached() {
    let project = folder(&[("t.c", HOST), ("k.cu", SIZED), ("scale.cu", KERNEL)]);
    assert_holds(
        &argscope(project.path(), "check").1,
        &["1 match", "No launch was traced to 1 kernel: `scale`."],
    );
    assert_holds(&argscope(project.path(), "check scale.cu").1, &["No launch was found", "`scale`"]);
    assert_eq!(parsed(&project, "check --format json --function k")["unlaunched"], json!([]));
}

#[test]
fn a_baseline_fails_only_for_what_is_worse() {
    let right = "np.float32(2)";
    let host = script(&[right, "2.0", "x"]);
    let project = folder(&[
        ("run.py", host.as_bytes()),
        ("k.cu", KERNEL),
        ("argscope.toml", b"baseline = 'known.json'"),
    ]);
    assert_eq!(argscope(project.path(), "check").0, 2);
    assert_eq!(argscope(project.path(), "check --update-baseline").0, 0);
    for (factors, flags, status, words) in [
        (&["x", "2.0", right][..], "", 0, "0 new findings, 1 known, 0 no longer judged"),
        (&["np.float32(3)", right, right, "x + 1"], "", 0, "0 new findings, 0 known"),
        (&[right, "2.0", "x", "x"], "", 0, "1 known"),
        (&[right, "2.0", "x", "x"], " --strict", 1, "this launch is new"),
        (&[right, "2.0", "x", "3.0"], "", 1, "1 new finding, 1 known"),
        (&["x * 2", "2.0", "x"], "", 1, "was a match, and is now partial"),
        (&["2.0", "x"], "", 1, "no longer found"),
    ] {
        fs::write(project.path().join("run.py"), format!("\n\n{}", script(factors))).unwrap();
        let (found, out, _) = argscope(project.path(), &format!("check{flags}"));
        assert_eq!(found, status, "{factors:?}: {out}");
        assert_holds(&out, &[words]);
    }
    fs::create_dir(project.path().join("src")).unwrap();
    fs::write(project.path().join("run.py"), host).unwrap();
    assert_eq!(argscope(&project.path().join("src"), "check .. --baseline ../known.json").0, 0);
}

#[test]
fn one_cause_is_one_finding() {
    let project = folder(&[("run.py", script(&["1.0", "2.0", "3.0"]).as_bytes()), ("k.cu", KERNEL)]);
    let (_, out, _) = argscope(project.path(), "check");
    assert_eq!(out.matches("error[").count(), 1);
    assert_holds(&out, &["the same at run.py:5, run.py:6", "3 mismatches"]);
}

#[test]
fn a_fix_changes_nothing_but_its_text() {
    let saved = |factor: &str| format!("\u{feff}# é\n{}", script(&[factor])).replace('\n', "\r\n");
    let encodings: [fn(String) -> Vec<u8>; 2] =
        [String::into_bytes, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        let project = folder(&[("run.py", &encode(saved("2.0"))), ("k.cu", KERNEL)]);
        let (status, patch, _) = argscope(project.path(), "check --diff");
        assert_eq!(status, 1);
        assert_holds(&patch, &["--- a/run.py\n", "\n+    k((1,), (1,), (data, np.float32(2.0)))\r\n"]);
        assert_eq!(argscope(project.path(), "check --fix --strict").0, 0);
        assert_eq!(fs::read(project.path().join("run.py")).unwrap(), encode(saved("np.float32(2.0)")));
    }
}

#[test]
fn sarif_has_a_location_for_every_result_and_help_for_every_rule() {
    let project = folder(&[("run.py", script(&["2.0"]).as_bytes()), ("k.cu", KERNEL)]);
    let run = &parsed(&project, "check --format sarif --pair gone.py:1=scale")["runs"][0];
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), 2);
    for result in results {
        assert!(result["locations"][0]["physicalLocation"]["region"]["startLine"].is_u64(), "{result}");
        let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
        let rule = rules.iter().find(|rule| rule["id"] == result["ruleId"]).unwrap();
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string(), "{rule}");
    }
    let replacement = &results[0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "np.float32(2.0)");
}
