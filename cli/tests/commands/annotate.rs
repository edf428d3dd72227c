//! `argscope annotate`, and `--explain`.

use std::fs;

use argscope_testkit::repository;
use serde_json::{Value, json};

use crate::{argscope, assert_holds, folder};

const EXAMPLE: &str = "annotate examples/annotate/step.sass examples/annotate/step.cu";

#[test]
fn the_readme_shows_what_is_printed() {
    let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (status, out, _) = argscope(repository(), EXAMPLE);
    assert_eq!(status, 0);
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let (_, example) = readme.split_once(EXAMPLE).unwrap();
    for shown in example.lines().skip(1).take_while(|line| *line != "```") {
        let (code, comment) = shown.split_once("//").unwrap();
        let is_it = |line: &str| squeezed(line).contains(&squeezed(code)) && line.ends_with(comment);
        assert!(out.lines().any(is_it), "no `{shown}` in:\n{out}");
    }
}

#[test]
fn the_json_has_its_promised_keys() {
    let (_, out, _) = argscope(repository(), &format!("{EXAMPLE} --format json"));
    let annotation: Value = serde_json::from_str(&out).unwrap();
    let kernel = &annotation["functions"][0];
    assert_eq!((&annotation["version"], &kernel["name"]), (&json!(1), &json!("step")));
    assert_eq!(kernel["unread"], json!(["p.gravity.x", "p.gravity.z", "p.seed", "p.table"]));
    let last = kernel["accesses"].as_array().unwrap().last().unwrap();
    let keys = ["line", "offset", "size", "reads"];
    assert_eq!(keys.map(|key| last[key].clone()), [json!(35), json!(20), json!(4), json!(["p.dt"])]);
}

#[test]
fn a_source_that_does_not_fit_is_a_warning_and_no_code_is_an_error() {
    let ptx = b".version 8.0\n.target sm_80\n.entry k(.param .u32 a) { ld.param.u32 %r1, [a]; ret; }";
    let project = folder(&[("k.ptx", ptx), ("k.cu", b"__global__ void k(double gain) {}")]);
    let (status, out, errors) = argscope(project.path(), "annotate k.ptx k.cu");
    assert_eq!((status, out.contains("gain")), (0, false));
    assert_holds(&errors, &["k.cu does not fit this code"]);
    assert_eq!(argscope(project.path(), "annotate k.ptx k.cu --strict").0, 1);

    let (status, out, errors) = argscope(project.path(), "annotate k.cu k.ptx");
    assert_eq!((status, out.as_str()), (1, ""));
    assert_holds(&errors, &["the code comes first"]);
}

#[test]
fn reasons_are_printed_on_request() {
    for format in ["text", "markdown"] {
        let show =
            |flags| argscope(repository(), &format!("examples/particles.cu --format {format} {flags}")).1;
        assert_holds(&show("--explain"), &["ld.param.v4.b32"]);
        assert!(show("--explain").contains("adjacent") && !show("").contains("adjacent"), "{format}");
    }
}
