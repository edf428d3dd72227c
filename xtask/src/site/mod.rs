//! Builds the site into `dist/`.
//!
//! Trunk builds the interface, and then calls [`finish`] for the rest of the site.

mod docs;
mod linked;
mod parts;
mod split;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::process::{self, say};
use crate::tools::{Tools, WASM};

/// Inlining and merging functions make the wasm smaller on disk, but larger after compression. `index.html` has the same.
const WASM_OPT: &str = "wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
    --enable-mutable-globals --enable-reference-types --enable-multivalue --skip-pass=inlining-optimizing \
    --skip-pass=merge-similar-functions";

/// Offline, Trunk takes its helpers from PATH and downloads nothing, so the crates are fetched first.
fn trunk(tools: &Tools, arguments: &str) -> Result<()> {
    tools.run("cargo fetch --quiet --locked")?;
    tools.run("npm run --silent bundle")?;
    let mut trunk = tools.command(&format!("trunk --offline --skip-version-check {arguments}"));
    process::run(trunk.env("PATH", tools.path_with_xtask()?))
}

/// Adds the engine, the editor, the docs and the ready-drawn opening view to what Trunk has staged.
pub fn finish() -> Result<()> {
    let tools = Tools::new()?;
    let site =
        PathBuf::from(env::var_os("TRUNK_STAGING_DIR").context("Trunk runs this task, after its own build")?);
    let is_release = env::var("TRUNK_PROFILE").is_ok_and(|profile| profile == "release");

    let editor = add_hashed(&site, "editor", "js", &fs::read("target/host/editor.js")?)?;
    let mut tags = format!(r#"<meta name="argscope-editor" content="{editor}">"#);
    for (part, module) in parts::PARTS.iter().zip(engine_parts(&tools, is_release)?) {
        let file = add_hashed(&site, &format!("engine-{}", part.name), "wasm", &module)?;
        let (name, needs) = (part.name, part.needs.join(" "));
        tags += &format!(
            r#"<meta name="argscope-engine" content="{file}" data-part="{name}" data-needs="{needs}">"#
        );
    }
    let page = site.join("index.html");
    fs::write(&page, fs::read_to_string(&page)?.replace("</head>", &format!("{tags}</head>")))?;
    docs::write(&site)?;
    process::run(tools.command("node web/host/predraw.js").arg(&site))
}

/// A name changes with its content, so an open page can never meet another release's file.
fn add_hashed(site: &Path, stem: &str, extension: &str, content: &[u8]) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    let name = format!("{stem}-{:016x}.{extension}", hasher.finish());
    fs::write(site.join(&name), content)?;
    Ok(name)
}

fn engine_parts(tools: &Tools, is_release: bool) -> Result<Vec<Vec<u8>>> {
    let (profile, folder) = if is_release { ("wasm", "wasm") } else { ("dev", "debug") };
    // With the page's package among those named, core has the features that Trunk has just built it with.
    tools.run(&format!(
        "cargo build --quiet --offline --package argscope-web --package argscope-web-engine --bin engine --profile {profile} --target {WASM}"
    ))?;
    let whole = fs::read(process::target_dir().join(WASM).join(folder).join("engine.wasm"))?;
    let mut modules = split::split(&linked::Linked::read(&whole)?, parts::PARTS)?;
    if is_release {
        let scratch = tempfile::NamedTempFile::new()?;
        for module in &mut modules {
            fs::write(&scratch, &module)?;
            process::run(tools.command(WASM_OPT).arg(scratch.path()).arg("-o").arg(scratch.path()))?;
            *module = fs::read(&scratch)?;
        }
    }
    Ok(modules)
}

pub fn dist(tools: &Tools) -> Result<()> {
    say("building the site into dist/");
    trunk(tools, "build --release")
}

pub fn unoptimised_dist(tools: &Tools) -> Result<()> {
    say("building the site into dist/, unoptimised");
    trunk(tools, "build")
}

pub fn serve(tools: &Tools, port: u16) -> Result<()> {
    say(&format!(
        "building the site, to serve it at http://127.0.0.1:{port}/; the first build takes a few minutes"
    ));
    trunk(tools, &format!("serve --release --port {port}"))
}
