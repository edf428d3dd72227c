//! Analyses the two sides of a comparison. For one text under two toolchains, finds the setting that matters.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::sides::{Sides, host_rank};
use super::{Comparison, Input, Settings, Verdict, compare_sides, compare_with};
use crate::base::options::{Includes, Options, Request};
use crate::read;
use crate::report::{Report, driver};

/// Analyses both sides. One that names no target takes that of compiled code on the other side; a host's
/// language takes that of anything.
pub fn analyze_pair(requests: [&Request; 2], includes: Includes<'_>) -> [Report; 2] {
    analyze_pair_without_advice(requests, includes).map(|(request, mut report)| {
        crate::advise(&request, includes, &mut report);
        report
    })
}

/// The first half of [`analyze_pair`]. Each report comes with the request that it answers, target included.
pub fn analyze_pair_without_advice<'a>(
    requests: [&'a Request; 2],
    includes: Includes<'_>,
) -> [(Cow<'a, Request>, Report); 2] {
    let [left, right] = requests.map(|request| {
        host_rank(request.options.lang.unwrap_or_else(|| read::detect(&request.name, &request.text)))
    });
    let is_right_leading = right < left;
    let leader = requests[usize::from(is_right_leading)];
    let mut follower = Cow::Borrowed(requests[usize::from(!is_right_leading)]);
    let leader_report = driver::run(leader, includes);
    if left != right && follower.options.target.is_none() && leader_report.context.is_some() {
        follower.to_mut().options.target = Some(leader_report.target.clone());
    }
    let follower_report = driver::run(&follower, includes);
    let first = (Cow::Borrowed(leader), leader_report);
    let second = (follower, follower_report);
    if is_right_leading { [second, first] } else { [first, second] }
}

/// Compares the reports that [`analyze_pair`] gave for these requests. Where they are one text under several
/// settings that differ, it tries each alone, to name the one that causes a mismatch.
pub fn compare_requests(
    requests: [&Request; 2],
    inputs: [Input<'_>; 2],
    settings: Settings,
    includes: Includes<'_>,
) -> Comparison {
    let [left, right] = requests;
    if left.text != right.text || left.name != right.name || left.options == right.options {
        return compare_with(inputs[0], inputs[1], settings);
    }
    let [left_options, right_options] = requests.map(|request| as_map(&request.options));
    let differing: Vec<&String> =
        left_options.keys().filter(|&key| left_options.get(key) != right_options.get(key)).collect();
    let causes_mismatch = |key: &&String| {
        let mut mixed = left_options.clone();
        mixed.insert((*key).clone(), right_options[*key].clone());
        let Ok(options) = serde_json::from_value(Value::Object(mixed)) else { return false };
        let report = driver::run(&Request { options, ..left.clone() }, includes);
        compare_with(inputs[0], Input { report: &report, ..inputs[1] }, settings).verdict == Verdict::Mismatch
    };
    let alone = if differing.len() > 1 { differing.iter().copied().find(causes_mismatch) } else { None };
    let keys = alone.map_or(differing.clone(), |key| vec![key]);
    let values =
        keys.first().map(|&key| [&left_options, &right_options].map(|options| spell(key, &options[key])));
    let flags = keys.into_iter().map(|key| flag(key)).collect();
    compare_sides(&Sides::new(inputs, settings).caused_by(flags, values))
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
