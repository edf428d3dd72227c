//! Builds the site and the npm package.

use std::fs;

use anyhow::Result;

use crate::process::{self, say};
use crate::tools::Tools;

/// Offline, Trunk takes its helpers from PATH and downloads nothing, so the crates are fetched first.
fn trunk(tools: &Tools, arguments: &str) -> Result<()> {
    tools.run("cargo fetch --quiet --locked")?;
    tools.run("npm run --silent bundle")?;
    tools.run(&format!("trunk --offline --skip-version-check {arguments}"))
}

pub fn dist(tools: &Tools) -> Result<()> {
    say("building the site into dist/");
    trunk(tools, "build --release")
}

pub fn serve(tools: &Tools, port: u16) -> Result<()> {
    say(&format!(
        "building the site, to serve it at http://127.0.0.1:{port}/; the first build takes a few minutes"
    ));
    trunk(tools, &format!("serve --release --port {port}"))
}

/// The package has a build for Node and one for bundlers, with one set of types.
pub fn npm(tools: &Tools) -> Result<()> {
    tools.program("wasm-pack", "wasm-pack", "wasm-pack")?;
    say("building the npm package into js/pkg/");
    _ = fs::remove_dir_all("js/pkg");
    for target in ["nodejs", "bundler"] {
        tools.run(&format!("wasm-pack --quiet build js --mode no-install --no-pack --profile wasm --target {target} --out-dir pkg/{target} --out-name argscope"))?;
        fs::remove_file(format!("js/pkg/{target}/.gitignore"))?;
    }
    let types = process::read(
        tools.command("cargo").args(
            "run --quiet --package argscope-js --example declarations --features typescript".split(' '),
        ),
        "",
    )?;
    for target in ["nodejs", "bundler"] {
        let path = format!("js/pkg/{target}/argscope.d.ts");
        fs::write(&path, fs::read_to_string(&path)? + &types)?;
    }
    fs::write("js/pkg/bundler/package.json", "{ \"type\": \"module\" }\n")?;
    for (from, to) in [
        ("js/package.json", "package.json"),
        ("js/README.md", "README.md"),
        ("LICENSE-MIT", "LICENSE-MIT"),
        ("LICENSE-APACHE", "LICENSE-APACHE"),
    ] {
        fs::copy(from, format!("js/pkg/{to}"))?;
    }
    Ok(())
}
