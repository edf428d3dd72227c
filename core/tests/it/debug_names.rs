//! Names and types for compiled code: from debug information, from mangled names, and through the layout text.

use argscope_core::{Function, ScalarClass, read_binary};
use argscope_testkit::replay::{assert_agree, trials};
use argscope_testkit::{SEPARATOR, recording};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{only, report};

/// The text that a recorded file is analysed as.
fn text_of(name: &str) -> String {
    let data = recording::read(&format!("binaries/{name}"));
    if name.ends_with(".ll") { String::from_utf8(data).unwrap() } else { read_binary(&data).unwrap() }
}

fn named_fields(function: &Function) -> String {
    let mut items = Vec::new();
    for param in &function.params {
        let name = param.name.split('#').next().unwrap();
        items.push(name.to_owned());
        for field in param.fields.iter() {
            let bit = 8 * field.offset.unwrap() + field.bit_offset.unwrap_or(0);
            items.push(format!("{name}.{}@{bit}", field.path));
        }
    }
    items.join(SEPARATOR)
}

#[test]
fn fields_are_where_dwarfdump_has_them() {
    assert_agree(trials("debug"), |trial| {
        let report = report(&text_of(&trial.name), "");
        let kernels = report.functions.iter().filter(|function| function.size.is_some());
        kernels.map(|kernel| (kernel.name.clone(), named_fields(kernel))).collect()
    });
}

#[test]
fn the_elements_of_a_pack_are_numbered() {
    let report = report(&text_of("debug.cubin"), "");
    let names: Vec<&str> =
        report.function("apply").unwrap().params.iter().map(|param| &*param.name).collect();
    assert_eq!(names, ["f", "args#0", "args#1"]);
}

#[test]
fn damaged_debug_information_never_changes_an_offset() {
    let intact = recording::read("binaries/debug.cubin");
    let slots = |data: &[u8]| -> Vec<String> {
        report(&read_binary(data).unwrap(), "").functions.iter().map(crate::slots).collect()
    };
    let expected = slots(&intact);
    let producer = intact.windows(6).position(|bytes| bytes == b"lgenfe").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut damaged = intact.clone();
        for _ in 0..3 {
            damaged[producer + usize::from(random.u16(..1200))] = random.u8(..);
        }
        assert_eq!(slots(&damaged), expected);
    }
}

#[test]
fn a_mangled_name_gives_the_types() {
    let text = "argscope-layout 1\ncode sm_90\nkernel _Z1kIfEvPKT_4PairIiS0_Ej size=20\n\
        arg offset=0 size=8\narg offset=8 size=8\narg offset=16 size=4";
    let report = report(text, "");
    let types: Vec<_> =
        report.functions[0].params.iter().map(|param| (&*param.type_name, param.class)).collect();
    let expected = [
        ("float const*", Some(ScalarClass::Pointer)),
        ("Pair<int, float>", Some(ScalarClass::Bits)),
        ("unsigned int", Some(ScalarClass::Unsigned)),
    ];
    assert_eq!(types, expected);
}

#[test]
fn a_mangled_name_that_does_not_fit_is_ignored() {
    let report = report(
        "argscope-layout 1\ncode sm_90\nkernel _Z1kfd size=8\narg offset=0 size=4\narg offset=4 size=4",
        "",
    );
    assert_eq!(report.functions[0].params[0].type_name, "b8[4]");
}

/// Links hold this text, so it has to open in every later release.
const LAYOUT_2: &str = "argscope-layout 2

type 0 size=4 align=4 form=float name=float
type 1 size=12 align=4 form=array element=0 count=3 name=float[3]
type 2 size=4 align=4 form=unsigned name=unsigned int
type 3 size=16 align=4 form=struct name=Ray<float, 3>
  field type=1 bit=0 name=origin
  field type=2 bit=99 width=5 name=depth
type 4 size=8 align=8 form=pointer to=3 name=Ray<float, 3> *

code sm_90
kernel trace size=24
  arg offset=0 size=16 name=ray shape=3
  arg offset=16 size=8 name=out shape=4
";

#[test]
fn layout_text_2_opens() {
    let report = report(LAYOUT_2, "");
    assert_eq!(named_fields(&report.functions[0]), "ray; ray.origin@0; ray.depth@99; out");
    assert_eq!(report.functions[0].params[0].type_name, "Ray<float, 3>");
}

#[test]
fn a_layout_text_that_contradicts_itself_is_refused() {
    for (from, to, line) in
        [("bit=99", "bit=125", 8), ("count=3", "count=4", 4), ("element=0", "element=1", 4)]
    {
        assert_eq!(only(&report(&LAYOUT_2.replace(from, to), ""), "syntax").line, Some(line), "{to}");
    }
}
