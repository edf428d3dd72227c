//! The types of the JSON in the npm package and in the Python module are those of core's structs.
//!
//! `UPDATE_EXPECT=1 cargo test -p argscope-core --features typescript --test it declarations` rewrites both files.

#![cfg(feature = "typescript")]

mod python;

use std::collections::BTreeMap;

use argscope_core::{File, Options, Report, annotate, check, compare, decode, pack};
use argscope_testkit::repository;
use expect_test::expect_file;
use ts_rs::{Config, TS, TypeVisitor};

/// One type, as ts-rs writes it.
struct Declaration {
    /// A `/** .. */` comment, or nothing.
    comment: String,
    /// `type NAME = ..;`
    code: String,
}

struct Collector {
    config: Config,
    declared: BTreeMap<String, Declaration>,
}

impl TypeVisitor for Collector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Built-in types have no file of their own, and need no declaration.
        if T::output_path().is_some() && !self.declared.contains_key(&T::ident(&self.config)) {
            let declaration =
                Declaration { comment: T::docs().unwrap_or_default(), code: T::decl(&self.config) };
            self.declared.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}

/// With the types that both packages have.
fn collector() -> Collector {
    // Sizes stop at 2^48, so a number holds them exactly.
    let mut collector =
        Collector { config: Config::new().with_large_int("number"), declared: BTreeMap::new() };
    collector.visit::<Report>();
    collector.visit::<Options>();
    collector.visit::<annotate::Annotation>();
    collector.visit::<check::Check>();
    collector.visit::<compare::Comparison>();
    collector.visit::<compare::Transport>();
    collector.visit::<decode::Decoded>();
    collector.visit::<pack::HostLanguage>();
    collector
}

#[test]
fn the_typescript_types_are_current() {
    let mut collector = collector();
    collector.visit::<File>();
    collector.visit::<check::WrapperRole>();
    collector.visit::<compare::Settings>();
    let mut text = "// Generated from core by core/tests/it/declarations. Do not edit.\n".to_owned();
    for Declaration { comment, code } in collector.declared.values() {
        text.push('\n');
        for line in format!("{comment}export {code}").lines() {
            text += line.trim_end();
            text.push('\n');
        }
    }
    expect_file![repository().join("js/results.d.ts")].assert_eq(&text);
}

#[test]
fn the_python_types_are_current() {
    let mut collector = collector();
    collector.visit::<pack::Packed>();
    let text = python::module(collector.declared.values());
    expect_file![repository().join("python/argscope/results.py")].assert_eq(&text);
}
