//! Builds the npm package into `js/pkg/`.
//!
//! It has a build for Node, one for bundlers and one for browsers, with one set of types.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::process::{self, say};
use crate::tools::{Tools, WASM};

pub fn build(tools: &Tools) -> Result<()> {
    tools
        .run(&format!("cargo build --quiet --locked --package argscope-js --profile wasm --target {WASM}"))?;
    assemble(tools)
}

/// From the wasm that was last compiled.
pub fn assemble(tools: &Tools) -> Result<()> {
    say("building the npm package into js/pkg/");
    let package = Path::new("js/pkg");
    if package.exists() {
        fs::remove_dir_all(package)?;
    }
    let module = process::target_dir().join(WASM).join("wasm/argscope_js.wasm");
    let bind = |flavor: &str, name: &str| {
        let mut command = tools.command(&format!("wasm-bindgen --target {flavor} --out-name {name}"));
        process::run(command.arg("--out-dir").arg(package.join(flavor)).arg(&module))
    };
    bind("nodejs", "argscope")?;
    bind("bundler", "argscope")?;
    bind("web", "bindings")?;
    fs::copy("js/web.js", package.join("web/argscope.js"))?;
    fs::remove_file(package.join("web/bindings.d.ts"))?;

    let types =
        fs::read_to_string(package.join("nodejs/argscope.d.ts"))? + &fs::read_to_string("js/results.d.ts")?;
    for flavor in ["nodejs", "bundler", "web"] {
        fs::write(package.join(flavor).join("argscope.d.ts"), &types)?;
    }
    for flavor in ["bundler", "web"] {
        fs::write(package.join(flavor).join("package.json"), "{ \"type\": \"module\" }\n")?;
    }
    for name in ["package.json", "README.md"] {
        fs::copy(Path::new("js").join(name), package.join(name))?;
    }
    for name in ["LICENSE-MIT", "LICENSE-APACHE"] {
        fs::copy(name, package.join(name))?;
    }
    Ok(())
}
