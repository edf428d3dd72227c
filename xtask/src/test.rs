//! `cargo xtask test [STAGE]`: every check, or one stage of them.
//!
//! Most of the time goes to compiling core, and cargo does that again for each set of features of core or of what it
//! depends on. So each command here names all the packages that it can, and the wheel has the native tests' features.

use std::path::Path;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::process::{self, say};
use crate::tools::{Tools, WASM};
use crate::{browser, npm, python, site};

/// How many browsers run at once.
const SITE_TEST_SHARES: usize = 2;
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

/// Compiling core and running the tests in wasm each keep one core busy for minutes, so two lists run side by side.
/// Their profiles differ, so neither waits for cargo's lock.
fn all() -> Result<()> {
    // This may install another Rust, which must come before anything is compiled.
    Tools::for_site()?;
    side_by_side(&[LINT, NATIVE, WHEEL, WASM_TESTS], &[BROWSER_BUILDS, BROWSER_TESTS])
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
         --package argscope-web-engine --test engine"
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
    let mut package_tests =
        tools.command(&format!("node --test --test-reporter=spec tests/e2e/{PACKAGE_TESTS}"));
    process::run(package_tests.env("ARGSCOPE_BROWSER", &chromium))?;
    let mut browsers = vec![chromium];
    match browser::firefox(&tools)? {
        Some(firefox) => browsers.push(firefox),
        None => say("skipping Firefox: install it, or set ARGSCOPE_FIREFOX to its path"),
    }
    let shares = site_test_shares()?;
    // The shares are of unequal length, so a runner takes another one in each browser.
    let run_from = |first_share: usize| {
        let own_shares = shares.iter().cycle().skip(first_share);
        browsers.iter().zip(own_shares).try_for_each(|(browser, files)| test_site(&tools, browser, files))
    };
    thread::scope(|scope| {
        let runners: Vec<_> = (0..shares.len()).map(|first| scope.spawn(move || run_from(first))).collect();
        runners.into_iter().try_for_each(|runner| runner.join().ok().context("a test's runner panicked")?)
    })
}

/// The names of the site's test files, dealt out in turn.
fn site_test_shares() -> Result<[Vec<String>; SITE_TEST_SHARES]> {
    let mut names = Vec::new();
    for entry in fs::read_dir("tests/e2e")? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.ends_with(".test.js") && name != PACKAGE_TESTS);
    names.sort();
    Ok(std::array::from_fn(|turn| names.iter().skip(turn).step_by(SITE_TEST_SHARES).cloned().collect()))
}

/// `node --test` would start a browser for each file, which takes as long as several tests. The results are printed at
/// the end, so that those of two shares are not mixed.
fn test_site(tools: &Tools, browser: &Path, files: &[String]) -> Result<()> {
    let imports: Vec<String> = files.iter().map(|name| format!("import './tests/e2e/{name}';")).collect();
    let mut node = tools.command("node --test-reporter=spec --input-type=module --eval");
    let output = process::output(node.arg(imports.concat()).env("ARGSCOPE_BROWSER", browser), "")?;
    let results = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    say(&format!("tested {} in {}\n{results}", files.join(", "), browser.display()));
    ensure!(output.status.success(), "the site's tests failed in {}", browser.display());
    Ok(())
}
