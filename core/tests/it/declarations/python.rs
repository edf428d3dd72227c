//! Writes ts-rs's declarations as Python: a `Literal` for each union of texts, and a `TypedDict` for each object.
//!
//! Any other form of type stops the test, so that no key is left out in silence.

use std::fmt::Write;

use super::Declaration;

const HEADING: &str = r#""""The types of argscope's JSON, in which later releases may add keys, and of its options."""

# Generated from core by core/tests/it/declarations. Do not edit.

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict
"#;

/// The one type that goes into the module. Its keys are keywords, so each may be left out.
const OPTIONS: &str = "Options";
/// The options whose values the module also takes as numbers, as in `llvm=18`.
const NUMERIC_OPTIONS: [&str; 5] = ["code_object", "cuda", "hidden", "llvm", "pointers"];
/// The keys that cannot be written in a class's body.
const RESERVED: [&str; 1] = ["class"];

struct Key<'a> {
    name: &'a str,
    doc: String,
    typescript: &'a str,
}

pub fn module<'a>(declarations: impl Iterator<Item = &'a Declaration>) -> String {
    let mut literals = String::new();
    let mut classes = String::new();
    for Declaration { comment, code } in declarations {
        let (name, definition) = code.strip_prefix("type ").and_then(|rest| rest.split_once(" = ")).unwrap();
        let definition = definition.strip_suffix(';').unwrap();
        match definition.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(body) => write_class(&mut classes, name, &doc(comment), &keys(body)),
            None => {
                let values: Vec<&str> = definition.split(" | ").collect();
                assert!(values.iter().all(|value| value.starts_with('"')), "no Python for `{code}`");
                writeln!(literals, "\n{name} = Literal[{}]\n{}", values.join(", "), doc(comment)).unwrap();
            }
        }
    }
    format!("{HEADING}{literals}{classes}")
}

/// Reads `/** doc */ name: type, ..`.
fn keys(mut body: &str) -> Vec<Key<'_>> {
    let mut keys = Vec::new();
    while !body.trim().is_empty() {
        let (comment, rest) = body.split_once("*/").expect("each key has a comment");
        let (key, rest) = rest.split_once(',').unwrap();
        assert!(comment.trim_start().starts_with("/**"), "a key has no comment: {comment}");
        let (name, typescript) = key.trim().split_once(": ").unwrap();
        assert!(is_identifier(name), "no Python for the key `{name}`");
        keys.push(Key { name, doc: doc(comment), typescript });
        body = rest;
    }
    keys
}

fn write_class(out: &mut String, name: &str, doc: &str, keys: &[Key<'_>]) {
    let (reserved, plain): (Vec<_>, Vec<_>) = keys.iter().partition(|key| RESERVED.contains(&key.name));
    let mut base = if name == OPTIONS { "TypedDict, total=False" } else { "TypedDict" }.to_owned();
    if !reserved.is_empty() {
        base = format!("_{name}Reserved");
        let entries: Vec<String> =
            reserved.iter().map(|key| format!("{:?}: {:?}", key.name, python_type(key.typescript))).collect();
        writeln!(out, "\n\n{base} = TypedDict({base:?}, {{{}}})", entries.join(", ")).unwrap();
    }
    writeln!(out, "\n\nclass {name}({base}):\n    {doc}\n").unwrap();
    for key in plain {
        let annotation = if name == OPTIONS { keyword_type(key) } else { python_type(key.typescript) };
        writeln!(out, "    {}: {annotation}\n    {}", key.name, key.doc).unwrap();
    }
}

fn keyword_type(key: &Key<'_>) -> String {
    let exact = python_type(key.typescript).replace("list[", "Sequence[");
    match key.name {
        "defines" => format!("{exact} | Mapping[str, object]"),
        name if NUMERIC_OPTIONS.contains(&name) => format!("int | {exact}"),
        _ => exact,
    }
}

fn python_type(typescript: &str) -> String {
    if let Some(present) = typescript.strip_suffix(" | null") {
        return format!("{} | None", python_type(present));
    }
    if let Some(element) = typescript.strip_prefix("Array<").and_then(|rest| rest.strip_suffix('>')) {
        return format!("list[{}]", python_type(element));
    }
    match typescript {
        "boolean" => "bool",
        // The JSON has no fractions.
        "number" => "int",
        "string" => "str",
        name if is_identifier(name) => name,
        other => panic!("no Python for the type `{other}`"),
    }
    .to_owned()
}

fn is_identifier(text: &str) -> bool {
    text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

/// A comment as a docstring of one line.
fn doc(comment: &str) -> String {
    let words: Vec<&str> =
        comment.split_whitespace().filter(|word| !matches!(*word, "/**" | "*" | "*/")).collect();
    format!("\"\"{:?}\"\"", words.join(" "))
}
