//! The npm package. Values cross as JSON, so they are exactly the command line's.

use argscope_core::compare::{self, Input};
use argscope_core::{File, Options, Request, render};
use js_sys::JSON;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const SOURCE: &str = r#"
/** A text, or a text with what else is known about it. */
export type Source = string | {
  text: string;
  /** Its file name, which settles the language. */
  name?: string;
  /** Files that it may include. */
  files?: File[];
  options?: Partial<Options>;
  /** Only this function. */
  function?: string;
};
"#;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source {
    text: String,
    name: String,
    files: Vec<File>,
    options: Options,
    function: Option<String>,
}

fn read(source: &JsValue) -> Result<(Request, Option<String>), JsError> {
    let Source { text, name, files, options, function } = match source.as_string() {
        Some(text) => Source { text, ..Source::default() },
        None => serde_json::from_str(
            &JSON::stringify(source).ok().and_then(|json| json.as_string()).unwrap_or_default(),
        )?,
    };
    let mut request = Request::new(text);
    (request.name, request.files, request.options) = (name, files, options);
    Ok((request, function))
}

fn write(value: &impl Serialize) -> Result<JsValue, JsError> {
    JSON::parse(&serde_json::to_string(value)?)
        .map_err(|_| JsError::new("the answer is too large for JavaScript"))
}

fn report(source: &JsValue) -> Result<argscope_core::Report, JsError> {
    let (request, function) = read(source)?;
    let mut report = argscope_core::analyze(&request);
    function.iter().for_each(|name| report.keep_only(name));
    Ok(report)
}

/// Lays out every function. What is wrong with the text is among the diagnostics; only a bad option throws.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn analyze(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
) -> Result<JsValue, JsError> {
    write(&report(source)?)
}

/// The PTX or GCN that moves the arguments.
#[wasm_bindgen]
pub fn assembly(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
) -> Result<String, JsError> {
    Ok(render::assembly(&report(source)?))
}

/// Finds where two argument lists disagree.
#[wasm_bindgen(unchecked_return_type = "Comparison")]
pub fn compare(
    #[wasm_bindgen(unchecked_param_type = "Source")] left: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "Source")] right: &JsValue,
) -> Result<JsValue, JsError> {
    let sides = [read(left)?, read(right)?];
    let reports = compare::analyze_pair([&sides[0].0, &sides[1].0], &|_, _| None);
    let input = |side: usize| Input::new(&sides[side].0.name, &reports[side], sides[side].1.as_deref());
    write(&compare::compare(input(0), input(1)))
}

/// Reads a cubin, fatbin, code object, object file or library into a text for `analyze` and `compare`.
#[wasm_bindgen(js_name = readBinary)]
pub fn read_binary(data: &[u8]) -> Result<String, JsError> {
    argscope_core::read_binary(data).map_err(|problem| JsError::new(&problem))
}
