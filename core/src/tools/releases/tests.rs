//! Holds the table of rules to the recordings.

use argscope_testkit::replay::{Trial, trials};

use crate::abi::rules::{Rule, Rules};
use crate::{Request, abi};

/// The whole lowering of a trial, as text, with the release's rules or with one of them toggled.
fn lowering(trial: &Trial, toggled: Option<Rule>) -> String {
    let mut request = Request::new(&trial.input);
    request.options = argscope_testkit::options(&trial.setting);
    let report = crate::analyze(&request);
    let context = report.context.as_deref().unwrap();
    let mut signature = report.function(&trial.name).unwrap().lowered.as_deref().unwrap().signature.clone();

    let rules = Rules::of(report.llvm);
    let rules = toggled.map_or(rules, |rule| rules.toggled(rule));
    let mut types = context.types.with_layout(rules.data_layout(&context.target));
    format!("{:?}", abi::lower_by(rules, &mut types, &context.target, &mut signature))
}

#[test]
fn every_rule_decides_its_recorded_case() {
    let mut idle = Vec::new();
    for &rule in Rule::ALL {
        let (suite, case) = rule.description().case.split_once(' ').unwrap();
        let decides = |trial: &Trial| lowering(trial, None) != lowering(trial, Some(rule));
        if !trials(suite).iter().filter(|trial| trial.name == case).any(decides) {
            idle.push(rule);
        }
    }
    assert_eq!(idle, [], "these rules change nothing in the case that their row names");
}
