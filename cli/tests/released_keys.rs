//! No JSON key that a release has written ever disappears.

use std::collections::BTreeSet;
use std::process::Command;

use argscope_testkit::repository;
use serde_json::Value;

/// Adds the path of every key within `value`, as in `.functions[].name`.
fn collect_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Object(object) => {
            for (key, inner) in object {
                let path = format!("{path}.{key}");
                collect_keys(inner, &path, keys);
                keys.insert(path);
            }
        }
        Value::Array(items) => {
            for item in items {
                collect_keys(item, &format!("{path}[]"), keys);
            }
        }
        _ => {}
    }
}

#[test]
fn every_released_key_is_still_written() {
    let list = include_str!("../../tests/released/json-keys.txt");
    let sections: Vec<&str> = list.split("\n$ ").skip(1).collect();
    assert!(!sections.is_empty(), "the list of keys names no command");
    for section in sections {
        let (arguments, promised) = section.split_once('\n').unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_argscope"));
        command.current_dir(repository()).args(arguments.split(' ')).args(["--format", "json"]);
        let json = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
        let mut written = BTreeSet::new();
        collect_keys(&json, "", &mut written);
        let lost: Vec<&str> = promised.lines().filter(|key| !written.contains(*key)).collect();
        assert!(lost.is_empty(), "`argscope {arguments}` no longer writes {lost:?}");
    }
}
