//! Rust: what is unknown, what is assumed, and where the limits are. `recorded` holds the layouts to rustc.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{first_slots, has, only, report, slots};

fn slots_of(text: &str) -> String {
    first_slots(text, "--lang rust")
}

#[test]
fn a_name_from_an_unread_file_is_not_the_built_in_one() {
    for import in ["mod geom; use geom::Box;", "use geom::Box;", "use crate::geom::*;"] {
        assert_eq!(slots_of(&format!("{import} extern \"C\" {{ fn k(b: Box<f32>); }}")), "?+?", "{import}");
    }
    assert_eq!(slots_of("extern \"C\" { fn k(b: Box<f32>); }"), "0+8");
    assert_eq!(slots_of("extern \"C\" { fn k(b: Box); }"), "?+?");
}

#[test]
fn a_broken_item_keeps_its_name_and_costs_no_other() {
    let report =
        report("#[repr(C)] struct c_int { a b }\nextern \"C\" { fn k(n: u32, b: c_int); }", "--lang rust");
    assert_eq!(only(&report, "syntax").line, Some(1));
    assert_eq!(slots(&report.functions[0]), "0+4 ?+?");
}

#[test]
fn cfg_follows_the_host_and_the_defines() {
    let text = "extern \"C\" { fn k(a: std::ffi::c_long, #[cfg(feature = \"bias\")] bias: f32, #[cfg(unix)] n: u8); }";
    assert_eq!(slots_of(text), "0+8 8+1");
    assert_eq!(first_slots(text, "--lang rust --host windows"), "0+4");
    assert_eq!(first_slots(text, "--lang rust --defines feature=bias"), "0+8 8+4 12+1");
    assert_eq!(report(text, "--lang rust").switches, ["feature=bias"]);
}

#[test]
fn a_kernel_that_cfg_leaves_out_is_mentioned() {
    let text = "#[cfg(target_os = \"cuda\")]\n#[kernel] pub unsafe fn k(n: u32) {}";
    assert_eq!(slots(&report(text, "--lang rust").functions[0]), "0+4");
    assert_eq!(only(&report(text, "--lang rust --target gfx942"), "cfg-switch").line, Some(2));
}

#[test]
fn a_pointer_to_what_is_not_in_sight_is_assumed_to_be_thin() {
    let report = report("extern \"C\" { fn k(p: *const Tensor); }", "--lang rust");
    assert_eq!(slots(&report.functions[0]), "0+8");
    assert_eq!(report.functions[0].assumptions, ["`Tensor` is sized"]);
}

#[test]
fn a_function_sees_the_items_of_its_block() {
    assert_eq!(
        slots_of("type T = u8; fn main() { if true { type T = u64; extern \"C\" { fn k(t: T); } } }"),
        "0+8"
    );
}

#[test]
fn an_overflow_is_unknown() {
    let text = "const M: u8 = 200 + 100; extern \"C\" { fn k(a: [u8; M as usize]); }";
    assert!(has(&report(text, "--lang rust"), "unknown-constant"));
}

#[test]
fn arguments_follow_the_header_where_there_is_no_os() {
    assert_eq!(
        first_slots("extern \"C\" { fn k(n: u32); }", "--lang rust --target gfx900 --os none"),
        "36+4"
    );
}

#[test]
fn forty_modules_deep_is_read() {
    let text = format!("{}extern \"C\" {{ fn k(n: u16); }}{}", "mod m { ".repeat(40), "}".repeat(40));
    assert_eq!(slots_of(&text), "0+2");
}

#[test]
fn each_limit_is_named() {
    let nested =
        |open: &str, inner: &str, close: &str| format!("{}{inner}{}", open.repeat(5000), close.repeat(5000));
    let of_type = |ty: String| format!("extern \"C\" {{ fn k(a: {ty}); }}");
    let doubling: String =
        (0..200).map(|level| format!("type T{}<X> = T{level}<T{level}<X>>;", level + 1)).collect();
    for text in [
        format!("extern \"C\" {{ fn k({}); }}", "a: u8,".repeat(8193)),
        nested("mod m {", "", "}"),
        of_type(nested("&", "u8", "")),
        of_type(nested("A<u8, ", "u8", ">")),
        of_type(nested("fn() -> ", "u8", "")),
        of_type(format!("[u8; {}]", nested("(", "1", ")"))),
        of_type(format!("[u8; {}]", nested("1 + ", "1", ""))),
        of_type(format!("[u8; {}]", nested("|a, b| ", "1", ""))),
        format!("use {}z;", "a::".repeat(5000)),
        "macro_rules! m { () => { m!(); } } m!();".to_owned(),
        format!("type T0<X> = [X; 1]; {doubling} {}", of_type("T200<u8>".to_owned())),
    ] {
        assert!(has(&report(&text, "--lang rust"), "limit"), "{}", &text[..40]);
    }
}

#[test]
fn a_crate_with_kernels_is_configured_for_the_gpu() {
    let real = "#[cfg(target_arch = \"nvptx64\")] type Real = f32;\n\
        #[cfg(target_os = \"amdhsa\")] type Real = u16;\n#[cfg(unix)] type Real = f64;\n";
    let kernel = format!("{real}pub extern \"gpu-kernel\" fn k(x: Real, n: core::ffi::c_long) {{}}");
    assert_eq!(slots_of(&kernel), "0+4 8+8");
    assert_eq!(first_slots(&kernel, "--lang rust --target gfx942"), "0+2 8+8");
    assert_eq!(slots_of(&format!("{real}#[cfg(target_os = \"cuda\")] #[kernel] fn k(x: Real) {{}}")), "0+4");
    assert_eq!(slots_of(&format!("{real}// my-kernel\nextern \"C\" {{ fn k(x: Real); }}")), "0+8");
}

#[test]
fn an_attribute_macro_is_assumed_to_change_nothing() {
    let assumptions = |attributes: &str| {
        let text = format!("{attributes} #[repr(C)] struct P {{ n: i32 }}\nextern \"C\" {{ fn k(p: P); }}");
        report(&text, "--lang rust").functions[0].assumptions.clone()
    };
    for attributes in ["#[lib::header]", "#[derive(Clone)] #[header(8)]", "#[cfg_attr(unix, header)]"] {
        assert_eq!(assumptions(attributes), ["the macro `header` does not change `P`"], "{attributes}");
    }
    for attributes in [
        "/// A point.\n#[allow(unused)] #[rustfmt::skip]",
        "#[derive(Serialize)] #[serde(default)]",
        "#[cfg_attr(windows, header)]",
    ] {
        assert_eq!(assumptions(attributes), [""; 0], "{attributes}");
    }
}
