//! Builds the site into `dist/` and the npm package into `js/pkg/`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::process::{self, say};
use crate::tools::{Tools, WASM};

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
    say("building the npm package into js/pkg/");
    let package = Path::new("js/pkg");
    if package.exists() {
        fs::remove_dir_all(package)?;
    }
    tools
        .run(&format!("cargo build --quiet --locked --package argscope-js --profile wasm --target {WASM}"))?;
    let module = process::target_dir().join(WASM).join("wasm/argscope_js.wasm");
    let json_types =
        tools.read("cargo run --quiet --package argscope-js --example declarations --features typescript")?;

    for flavor in ["nodejs", "bundler"] {
        let folder = package.join(flavor);
        let mut bind = tools.command(&format!("wasm-bindgen --target {flavor} --out-name argscope"));
        process::run(bind.arg("--out-dir").arg(&folder).arg(&module))?;

        let declarations = folder.join("argscope.d.ts");
        let function_types = fs::read_to_string(&declarations)?;
        fs::write(&declarations, function_types + &json_types)?;
    }
    fs::write(package.join("bundler/package.json"), "{ \"type\": \"module\" }\n")?;
    for name in ["package.json", "README.md"] {
        fs::copy(Path::new("js").join(name), package.join(name))?;
    }
    for name in ["LICENSE-MIT", "LICENSE-APACHE"] {
        fs::copy(name, package.join(name))?;
    }
    Ok(())
}
