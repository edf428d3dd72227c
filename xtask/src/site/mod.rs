//! Builds the site into `dist/`.
//!
//! Trunk builds the interface, and then calls [`finish`] for the rest of the site.

mod docs;
mod linked;
mod panics;
mod parts;
mod split;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::process::{self, say};
use crate::tools::{Tools, WASM};

/// Inlining and merging functions make the wasm smaller on disk, but larger after compression. `index.html` has the same.
/// No part writes over another's data, so each finds zeros there, and the lowest addresses are the stack's far end.
const WASM_OPT: &str = "wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
    --enable-mutable-globals --enable-reference-types --enable-multivalue --skip-pass=inlining-optimizing \
    --skip-pass=merge-similar-functions --zero-filled-memory --low-memory-unused";

/// The address that the site will have. Without it, a preview of a link has no picture.
const ADDRESS_VARIABLE: &str = "ARGSCOPE_SITE_URL";
const PREVIEW_PICTURE: &str = r#"<meta property="og:image" content="docs/screenshot.png" />"#;

/// Compiles the interface and the engine, and links them side by side. Core is compiled again for any other choice of
/// targets, as Cargo then gives its dependencies other flags, but not for Trunk's build or with the npm package added.
fn compile(tools: &Tools, profile: &str) -> Command {
    tools.command(&format!(
        "cargo build --quiet --locked --package argscope-web --package argscope-web-engine --bins \
        --profile {profile} --target {WASM}"
    ))
}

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
    let html = fs::read_to_string(&page)?.replace("</head>", &format!("{tags}</head>"));
    fs::write(&page, with_address(&html, &env::var(ADDRESS_VARIABLE).unwrap_or_default())?)?;
    docs::write(&site)?;
    process::run(tools.command("node web/host/predraw.js").arg(&site))
}

/// Open Graph takes only absolute addresses. An empty `address` changes nothing.
fn with_address(html: &str, address: &str) -> Result<String> {
    if address.is_empty() {
        return Ok(html.to_owned());
    }
    let is_absolute = address.starts_with("https://") || address.starts_with("http://");
    ensure!(
        is_absolute && !address.contains(['"', '<', '&', '?', '#', ' ']),
        "{ADDRESS_VARIABLE} must be the address of a folder, such as https://example.org/argscope/"
    );
    let folder = address.trim_end_matches('/');
    Ok(html.replace(PREVIEW_PICTURE, &PREVIEW_PICTURE.replace("docs/", &format!("{folder}/docs/"))))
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
    process::run(&mut compile(tools, profile))?;
    let whole = fs::read(process::target_dir().join(WASM).join(folder).join("engine.wasm"))?;
    let mut linked = linked::Linked::read(&whole)?;
    panics::make_traps(&mut linked);
    let mut modules = split::split(&linked, parts::PARTS)?;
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
    process::run(&mut compile(tools, "wasm"))?;
    trunk(tools, "build --release")
}

/// Compiles the npm package's wasm with the site's, from one compilation of core.
pub fn compile_with_package(tools: &Tools) -> Result<()> {
    say("compiling the site and the npm package");
    process::run(compile(tools, "wasm").args(["--package", "argscope-js", "--lib"]))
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

#[cfg(test)]
mod tests {
    use super::with_address;

    const PAGE: &str = include_str!("../../../index.html");

    #[test]
    fn the_preview_picture_is_under_the_sites_address() {
        for address in ["https://example.org/a", "https://example.org/a/"] {
            let html = with_address(PAGE, address).unwrap();
            assert!(html.contains(r#""og:image" content="https://example.org/a/docs/screenshot.png""#));
        }
        assert_eq!(with_address(PAGE, "").unwrap(), PAGE);
        assert!(with_address(PAGE, "example.org").is_err());
        assert!(with_address(PAGE, "https://example.org/\"><script>").is_err());
    }
}
