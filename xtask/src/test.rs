//! `cargo xtask test`: every check, from the quickest to the slowest.

use anyhow::Result;

use crate::process::{self, say};
use crate::site;
use crate::tools::{Tools, WASM};

pub fn run() -> Result<()> {
    let mut tools = Tools::for_site()?;
    tools.program("wasm-pack", "wasm-pack", "wasm-pack")?;
    let browser = tools.browser()?;

    say("linting");
    tools.run("cargo fmt --all --check")?;
    tools.run("cargo fmt --check --manifest-path fuzz/Cargo.toml")?;
    tools.run("cargo clippy --quiet --locked --workspace --all-targets --all-features -- -D warnings")?;
    tools.run(&format!(
        "cargo clippy --quiet --package argscope-web --all-targets --target {WASM} -- -D warnings"
    ))?;
    tools.run("cargo clippy --quiet --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings")?;
    tools.run("npm run --silent lint")?;

    say("running the native tests");
    tools.run("cargo test --locked --workspace --exclude argscope-web --exclude argscope-js")?;
    say("running the wasm tests in Chromium");
    tools.run("wasm-pack test --headless --chrome --mode no-install web")?;

    site::dist(&tools)?;
    site::npm(&tools)?;
    say("running the end-to-end tests");
    let files = std::fs::read_dir("tests/e2e")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let tests = files.iter().filter(|path| path.to_string_lossy().ends_with(".test.js"));
    let mut node = tools.command("node");
    process::run(
        node.env("ARGSCOPE_BROWSER", browser)
            .args(["--test", "--test-concurrency=1", "--test-reporter=spec"])
            .args(tests),
    )
}
