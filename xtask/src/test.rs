//! `cargo xtask test [STAGE]`: every check, from the quickest to the slowest, or one stage of them.

use std::fs;
use std::path::Path;

use anyhow::{Result, bail};

use crate::process::{self, say};
use crate::tools::{Tools, WASM};
use crate::{browser, python, site};

const NODE_TEST: &str = "node --test --test-concurrency=2 --test-reporter=spec";
/// The only end-to-end tests that need no browser.
const PACKAGE_TESTS: &str = "package.test.js";

struct Stage {
    name: &'static str,
    run: fn() -> Result<()>,
}

const STAGES: [Stage; 5] = [
    Stage { name: "lint", run: lint },
    Stage { name: "native", run: native },
    Stage { name: "wheel", run: python::test },
    Stage { name: "wasm", run: wasm },
    Stage { name: "e2e", run: end_to_end },
];

pub fn run(only: Option<&str>) -> Result<()> {
    let Some(name) = only else {
        return STAGES.iter().try_for_each(|stage| (stage.run)());
    };
    match STAGES.iter().find(|stage| stage.name == name) {
        Some(stage) => (stage.run)(),
        None => bail!("no stage is named {name}; there are {}", STAGES.map(|stage| stage.name).join(", ")),
    }
}

fn lint() -> Result<()> {
    let tools = Tools::for_site()?;
    say("linting");
    tools.run("cargo fmt --all --check")?;
    tools.run("cargo fmt --check --manifest-path fuzz/Cargo.toml")?;
    tools.run("cargo clippy --quiet --locked --workspace --all-targets --all-features -- -D warnings")?;
    tools.run(&format!(
        "cargo clippy --quiet --package argscope-web --all-targets --target {WASM} -- -D warnings"
    ))?;
    tools.run("cargo clippy --quiet --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings")?;
    tools.run("npm run --silent lint")?;
    python::lint()
}

fn native() -> Result<()> {
    say("running the native tests");
    Tools::new()?.run("cargo test --locked --workspace --exclude argscope-web --exclude argscope-js")
}

/// In wasm `usize` has 32 bits and the stack is small. `.cargo/config.toml` names the runner.
fn wasm() -> Result<()> {
    let tools = Tools::for_wasm()?;
    say("replaying the recordings and testing the page's engine, in wasm");
    tools.run(&format!("cargo test --locked --target {WASM} --package argscope-core --test it"))?;
    tools.run(&format!(
        "cargo test --locked --target {WASM} --package argscope-web --package argscope-web-engine"
    ))
}

fn end_to_end() -> Result<()> {
    let tools = Tools::for_site()?;
    let chromium = browser::chromium(&tools)?;
    let firefox = browser::firefox(&tools)?;
    site::dist(&tools)?;
    site::npm(&tools)?;

    say("testing the npm package");
    tools.run(&format!("{NODE_TEST} tests/e2e/{PACKAGE_TESTS}"))?;
    say("testing the site in Chromium");
    test_site(&tools, &chromium)?;
    let Some(firefox) = firefox else {
        say("skipping Firefox: install it, or set ARGSCOPE_FIREFOX to its path");
        return Ok(());
    };
    say("testing the site in Firefox");
    test_site(&tools, &firefox)
}

fn test_site(tools: &Tools, browser: &Path) -> Result<()> {
    let mut node = tools.command(NODE_TEST);
    for entry in fs::read_dir("tests/e2e")? {
        let path = entry?.path();
        if path.to_string_lossy().ends_with(".test.js") && !path.ends_with(PACKAGE_TESTS) {
            node.arg(path);
        }
    }
    process::run(node.env("ARGSCOPE_BROWSER", browser))
}
