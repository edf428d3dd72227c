//! For one text under two toolchains, finds the setting that makes it differ from itself.

use serde_json::{Map, Value};

use super::sides::Sides;
use super::{Input, Verdict, compare_with};
use crate::base::options::Options;
use crate::report::Report;

/// Where several settings differ, it tries each alone, with `read_left`, to name the one that causes a mismatch.
pub(super) fn blame<'a>(sides: Sides<'a>, read_left: &dyn Fn(&Options) -> Report) -> Sides<'a> {
    let [left, right] = sides.inputs;
    let Some((left_origin, right_origin)) = left.origin.zip(right.origin) else { return sides };
    if left.name != right.name
        || left_origin.options == right_origin.options
        || left_origin.text != right_origin.text
    {
        return sides;
    }
    let [left_options, right_options] = [left_origin, right_origin].map(|origin| as_map(origin.options));
    let differing: Vec<&String> =
        left_options.keys().filter(|&key| left_options.get(key) != right_options.get(key)).collect();
    let causes_mismatch = |key: &&String| {
        let mut mixed = left_options.clone();
        mixed.insert((*key).clone(), right_options[*key].clone());
        let Ok(options) = serde_json::from_value(Value::Object(mixed)) else { return false };
        let report = read_left(&options);
        let changed = Input::new(right.name, &report, right.function);
        compare_with(left, changed, sides.settings).verdict == Verdict::Mismatch
    };
    let alone = if differing.len() > 1 { differing.iter().copied().find(causes_mismatch) } else { None };
    let keys = alone.map_or(differing.clone(), |key| vec![key]);
    let values =
        keys.first().map(|&key| [&left_options, &right_options].map(|options| spell(key, &options[key])));
    sides.caused_by(keys.into_iter().map(|key| flag(key)).collect(), values)
}

fn as_map(options: &Options) -> Map<String, Value> {
    match serde_json::to_value(options) {
        Ok(Value::Object(map)) => map,
        _ => Map::new(),
    }
}

/// The command line's name for an option.
fn flag(key: &str) -> String {
    if key == "defines" { "-D".to_owned() } else { format!("--{}", key.replace('_', "-")) }
}

fn spell(key: &str, value: &Value) -> String {
    match value {
        Value::String(text) => format!("{} {text}", flag(key)),
        Value::Array(values) if !values.is_empty() => {
            values.iter().map(|value| spell(key, value)).collect::<Vec<_>>().join(" ")
        }
        Value::Null | Value::Array(_) => format!("no {}", flag(key)),
        _ => format!("{} {value}", flag(key)),
    }
}
