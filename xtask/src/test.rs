//! `cargo xtask test [STAGE]`: every check, or one stage of them.
//!
//! Most of the time goes to compiling core, and cargo does that again for each set of features of core or of what it
//! depends on. So each command here names all the packages that it can, and the wheel has the native tests' features.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, bail};

use crate::process::{self, say};
use crate::tools::{Tools, WASM};
use crate::{browser, npm, python, site};

const NODE_TEST: &str = "node --test --test-concurrency=2 --test-reporter=spec";
/// The tests of the npm package, which need no site.
const PACKAGE_TESTS: &str = "package.test.js";
/// With it, the native tests hold the packages' committed types against core.
const NATIVE_FEATURES: &str = "argscope-core/typescript";

#[derive(Clone, Copy)]
struct Step {
    name: &'static str,
    run: fn() -> Result<()>,
}

const LINT: Step = Step { name: "lint", run: lint };
const NATIVE: Step = Step { name: "native", run: native };
const WHEEL: Step = Step { name: "wheel", run: wheel };
const WASM_TESTS: Step = Step { name: "wasm", run: wasm };
const BROWSER_BUILDS: Step = Step { name: "the builds for e2e", run: build_for_browsers };
const BROWSER_TESTS: Step = Step { name: "e2e", run: test_in_browsers };

pub fn run(stage: Option<&str>) -> Result<()> {
    let steps: &[Step] = match stage {
        None => return all(),
        Some("lint") => &[LINT],
        Some("native") => &[NATIVE],
        Some("wheel") => &[WHEEL],
        Some("wasm") => &[WASM_TESTS],
        Some("e2e") => &[BROWSER_BUILDS, BROWSER_TESTS],
        Some(name) => bail!("no stage is named {name}; there are lint, native, wheel, wasm and e2e"),
    };
    steps.iter().try_for_each(|step| step.run_timed())
}

/// The optimised builds keep one core busy for minutes, so the other stages run beside them. Their profiles differ,
/// so neither waits for cargo's lock. The browsers then have the machine to themselves.
fn all() -> Result<()> {
    // This may install another Rust, which must come before anything is compiled.
    Tools::for_site()?;
    side_by_side(&[LINT, NATIVE, WHEEL, WASM_TESTS], &[BROWSER_BUILDS])?;
    BROWSER_TESTS.run_timed()
}

/// Runs each list in order, and both at once. No step starts after one has failed.
fn side_by_side(left: &[Step], right: &[Step]) -> Result<()> {
    let has_failed = AtomicBool::new(false);
    let run_list = |steps: &[Step]| {
        for step in steps.iter().take_while(|_| !has_failed.load(Ordering::Relaxed)) {
            if let Err(error) = step.run_timed() {
                has_failed.store(true, Ordering::Relaxed);
                say(&format!("{} failed; waiting for what runs beside it", step.name));
                return Err(error);
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let beside = scope.spawn(|| run_list(right));
        let own_result = run_list(left);
        own_result.and(beside.join().ok().context("a step panicked")?)
    })
}

impl Step {
    fn run_timed(self) -> Result<()> {
        let start = Instant::now();
        (self.run)().with_context(|| format!("in {}", self.name))?;
        say(&format!("{} took {} s", self.name, start.elapsed().as_secs()));
        Ok(())
    }
}

fn lint() -> Result<()> {
    let tools = Tools::for_site()?.without_incremental();
    say("linting");
    tools.run("cargo fmt --all --check")?;
    tools.run("cargo fmt --check --manifest-path fuzz/Cargo.toml")?;
    tools.run("npm run --silent lint")?;
    python::lint()?;
    tools.run("cargo clippy --quiet --locked --workspace --all-targets --all-features -- -D warnings")?;
    let mut fuzz = tools
        .command("cargo clippy --quiet --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings");
    // Nothing is linked, so libFuzzer's C++ need not be built.
    process::run(fuzz.env("CUSTOM_LIBFUZZER_PATH", "unused/libFuzzer.a"))
}

fn native() -> Result<()> {
    say("running the native tests");
    Tools::new()?.without_incremental().run(&format!(
        "cargo test --quiet --locked --workspace --exclude argscope-web --exclude argscope-js --features {NATIVE_FEATURES}"
    ))
}

fn wheel() -> Result<()> {
    python::test(&Tools::new()?.without_incremental(), NATIVE_FEATURES)
}

/// In wasm `usize` has 32 bits and the stack is small. `.cargo/config.toml` names the runner.
fn wasm() -> Result<()> {
    let tools = Tools::for_wasm()?.without_incremental();
    say("replaying the recordings and testing the page's engine, in wasm");
    tools.run(&format!(
        "cargo test --locked --target {WASM} --package argscope-core --test it \
         --package argscope-web-engine --test engine --package argscope-web --bin argscope-web"
    ))
}

fn build_for_browsers() -> Result<()> {
    let tools = Tools::for_site()?;
    // Any that is missing is installed now, while there is other work for the processor.
    browser::chromium(&tools)?;
    browser::firefox(&tools)?;
    site::compile_with_package(&tools)?;
    site::dist(&tools)?;
    npm::assemble(&tools)
}

fn test_in_browsers() -> Result<()> {
    let tools = Tools::for_site()?;
    let chromium = browser::chromium(&tools)?;
    say("testing the npm package");
    let mut package_tests = tools.command(&format!("{NODE_TEST} tests/e2e/{PACKAGE_TESTS}"));
    process::run(package_tests.env("ARGSCOPE_BROWSER", &chromium))?;
    say("testing the site in Chromium");
    test_site(&tools, &chromium)?;
    let Some(firefox) = browser::firefox(&tools)? else {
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
