//! The npm package. Values cross as JSON, so they are exactly the command line's.

use std::collections::BTreeMap;

use argscope_core::check::{self, FileLanguage, Pairing, Wrapper};
use argscope_core::compare::{self, Input};
use argscope_core::decode::{self as decoding, SubjectError};
use argscope_core::pack::{self as packing, HostLanguage};
use argscope_core::{Choice, Depth, File, Language, Options, Report, Request, Severity, render};
use js_sys::{ArrayBuffer, JSON, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const INPUTS: &str = r#"
/** A text, or a text with what else is known about it. */
export type Source = string | {
  text: string;
  /** Its file name, which settles the language. */
  name?: string;
  /** Files that it may include. */
  files?: File[];
  options?: Partial<Options>;
  /** Only this function or struct. */
  function?: string;
};

/** One text with both launches and kernels, or the files of a project. */
export type Project = string | {
  files: File[];
  options?: Partial<Options>;
  /** Launches whose kernel is named by hand. */
  pairings?: { file: string; line: number; kernel: string }[];
  /** What the project's own wrappers do, where following their code does not show it. */
  wrappers?: Wrapper[];
  /** Names of files that come before the source of every kernel. */
  prelude?: string[];
  /** What the kernels are written in, by the end of a file's name, such as `.kern`. */
  languages?: Record<string, "cuda" | "hip" | "opencl">;
};

/** An argument of a call, counted from 0, or the object that a method is called on. */
export type WrapperOperand = number | "self";

/** One function of the project. It has the keys of `[[wrapper]]` in argscope.toml. */
export type Wrapper = {
  function: string;
  role: WrapperRole;
  api?: Api;
  values?: number;
  out?: number;
  result?: number;
} & Partial<Record<
  "kernel" | "program" | "name" | "source" | "path" | "options" | "index" | "value" | "pointer" | "size" | "arguments",
  WrapperOperand
>>;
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

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Project {
    files: Vec<File>,
    options: Options,
    pairings: Vec<Pairing>,
    wrappers: Vec<Wrapper>,
    prelude: Vec<String>,
    languages: BTreeMap<String, Language>,
}

/// A request, and the function that it is about.
struct Question {
    request: Request,
    function: Option<String>,
}

fn from_js<T: DeserializeOwned>(value: &JsValue) -> Result<T, JsError> {
    let json = JSON::stringify(value).ok().and_then(|json| json.as_string());
    Ok(serde_json::from_str(&json.unwrap_or_default())?)
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    JSON::parse(&serde_json::to_string(value)?)
        .map_err(|_| JsError::new("the answer is too large for JavaScript"))
}

fn question(source: &JsValue) -> Result<Question, JsError> {
    let source = match source.as_string() {
        Some(text) => Source { text, ..Source::default() },
        None => from_js(source)?,
    };
    let mut request = Request::new(source.text);
    request.name = source.name;
    request.files = source.files;
    request.options = source.options;
    Ok(Question { request, function: source.function })
}

fn report(source: &JsValue, depth: Depth) -> Result<Report, JsError> {
    let Question { mut request, function } = question(source)?;
    request.depth = depth;
    let Some(name) = function else { return Ok(argscope_core::analyze(&request)) };
    let mut report = argscope_core::analyze_named(&mut request, &|_, _| None, &name);
    report.keep_only(&name);
    Ok(report)
}

/// For an answer that has no room for diagnostics, and that an error in the text would leave with gaps.
fn clean_report(source: &JsValue) -> Result<Report, JsError> {
    let report = report(source, Depth::Offsets)?;
    match report.diagnostics.iter().find(|found| found.severity == Severity::Error) {
        None => Ok(report),
        Some(error) => {
            let file = error.file.as_ref().map(|file| format!("{file}, ")).unwrap_or_default();
            let place = error.line.map(|line| format!("{file}line {line}: ")).unwrap_or_default();
            Err(JsError::new(&format!("{place}{}", error.message)))
        }
    }
}

/// The bytes of a dump, an `ArrayBuffer`, or any view of one.
fn bytes(buffer: &JsValue) -> Result<Vec<u8>, JsError> {
    if let Some(dump) = buffer.as_string() {
        return Ok(decoding::parse_dump(&dump)?);
    }
    if buffer.is_instance_of::<ArrayBuffer>() {
        return Ok(Uint8Array::new(buffer).to_vec());
    }
    if !ArrayBuffer::is_view(buffer) {
        return Err(JsError::new("the buffer must be a string, an ArrayBuffer, a typed array or a DataView"));
    }
    let view: &View = buffer.unchecked_ref();
    Ok(Uint8Array::new_with_byte_offset_and_length(&view.buffer(), view.byte_offset(), view.byte_length())
        .to_vec())
}

#[wasm_bindgen]
extern "C" {
    /// What typed arrays and a `DataView` have in common.
    type View;
    #[wasm_bindgen(method, getter)]
    fn buffer(this: &View) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = byteOffset)]
    fn byte_offset(this: &View) -> u32;
    #[wasm_bindgen(method, getter, js_name = byteLength)]
    fn byte_length(this: &View) -> u32;
}

/// Lays out every function. What is wrong with the text is among the diagnostics; only a bad option throws.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn analyze(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
) -> Result<JsValue, JsError> {
    to_js(&report(source, Depth::Instructions)?)
}

/// The PTX or GCN that moves the arguments.
#[wasm_bindgen]
pub fn assembly(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
) -> Result<String, JsError> {
    Ok(render::assembly(&report(source, Depth::Listing)?))
}

/// Names each access to a parameter in PTX, SASS, AMD assembly or LLVM IR, from the sources beside it.
#[wasm_bindgen(unchecked_return_type = "Annotation")]
pub fn annotate(
    #[wasm_bindgen(unchecked_param_type = "Source")] code: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Source[]")] sources: Option<Vec<JsValue>>,
) -> Result<JsValue, JsError> {
    let code = question(code)?;
    let mut beside = Vec::new();
    for source in sources.iter().flatten() {
        beside.push(question(source)?.request);
    }
    to_js(&argscope_core::annotate::annotate(&code.request, &beside, code.function.as_deref(), &|_, _| None))
}

/// Each kernel's argument block, or a struct, as host code. An error in the text throws.
#[wasm_bindgen]
pub fn pack(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "HostLanguage")] to: &JsValue,
) -> Result<String, JsError> {
    let language = to.as_string().and_then(|name| HostLanguage::named(&name)).ok_or_else(|| {
        let names: Vec<_> = HostLanguage::ALL.iter().map(|language| language.name()).collect();
        JsError::new(&format!("the language must be one of {}", names.join(", ")))
    })?;
    let report = clean_report(source)?;
    Ok(packing::pack(&report, packing::subjects(&report), language)?)
}

/// What a kernel's argument buffer, or a struct, holds field by field. A string is a dump, such as xxd or gdb prints.
/// An error in the text throws, and a wrong length does not: see `length_error`.
#[wasm_bindgen(unchecked_return_type = "Decoded")]
pub fn decode(
    #[wasm_bindgen(unchecked_param_type = "Source")] source: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "ArrayBuffer | ArrayBufferView | string")] buffer: &JsValue,
) -> Result<JsValue, JsError> {
    let report = clean_report(source)?;
    let function = decoding::subject(&report).map_err(|error| match error {
        SubjectError::Several => JsError::new(&format!("{error}; choose one with `function`")),
        _ => error.into(),
    })?;
    to_js(&decoding::decode(function, &bytes(buffer)?))
}

/// Finds where two argument lists disagree.
#[wasm_bindgen(unchecked_return_type = "Comparison")]
pub fn compare(
    #[wasm_bindgen(unchecked_param_type = "Source")] left: &JsValue,
    #[wasm_bindgen(unchecked_param_type = "Source")] right: &JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Partial<CompareSettings>")] settings: Option<
        js_sys::Object,
    >,
) -> Result<JsValue, JsError> {
    let settings = match settings {
        Some(settings) => from_js(&settings)?,
        None => compare::Settings::default(),
    };
    let questions = [question(left)?, question(right)?];
    let requests = questions.each_ref().map(|question| &question.request);
    let reports = compare::analyze_pair(requests, &|_, _| None);
    let inputs = [0, 1]
        .map(|side| Input::new(&requests[side].name, &reports[side], questions[side].function.as_deref()));
    to_js(&compare::compare_requests(requests, inputs, settings, &|_, _| None))
}

/// Finds the launches in C, C++, Python and Rust, and holds each against its kernel.
#[wasm_bindgen(unchecked_return_type = "Check")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "Project")] project: &JsValue,
) -> Result<JsValue, JsError> {
    let project = match project.as_string() {
        Some(text) => Project { files: vec![File::new("", text)], ..Project::default() },
        None => from_js(project)?,
    };
    let mut settings = check::Settings::default();
    settings.options = project.options;
    settings.pairings = project.pairings;
    settings.wrappers = project.wrappers;
    settings.prelude = project.prelude;
    settings.languages =
        project.languages.into_iter().map(|(ending, language)| FileLanguage::new(ending, language)).collect();
    to_js(&check::check_with(&project.files, &settings))
}

/// Reads a cubin, fatbin, code object, object file or library into a text for `analyze`, `compare` and `check`.
#[wasm_bindgen(js_name = readBinary)]
pub fn read_binary(data: &[u8]) -> Result<String, JsError> {
    Ok(argscope_core::read_binary(data)?)
}
