//! Finds the browser that the end-to-end tests drive, and installs one if there is none.
//!
//! Any Chrome or Chromium will do. The one downloaded is the build that the locked release of
//! Playwright names, so `package-lock.json` pins it. Assumes that the npm packages are installed.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::process::{self, say};
use crate::tools::Tools;

/// Names on PATH, then the places where macOS and Windows keep a browser that is not on PATH.
const CANDIDATES: [&str; 7] = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

/// The path of the browser's executable.
pub fn find_or_install(tools: &Tools) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("ARGSCOPE_BROWSER") {
        return Ok(chosen.into());
    }
    if let Some(installed) = find(tools) {
        return Ok(installed);
    }
    let is_root = tools.read("id -u").is_ok_and(|id| id.trim() == "0");
    if is_root && tools.find("apt-get").is_some() && install_with_apt(tools).is_ok() {
        return find(tools).context("apt-get installed no chromium");
    }
    download(tools)
}

fn find(tools: &Tools) -> Option<PathBuf> {
    CANDIDATES.iter().find_map(|name| tools.find(name))
}

fn install_with_apt(tools: &Tools) -> Result<()> {
    say("installing Chromium with apt-get");
    tools.run("apt-get update -qq")?;
    let mut install =
        tools.command("apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core");
    process::read(install.env("DEBIAN_FRONTEND", "noninteractive"), "")?;
    Ok(())
}

/// The executable's name and depth differ between systems, so Playwright is asked for the path.
fn download(tools: &Tools) -> Result<PathBuf> {
    let folder = tools.home().join("browsers");
    let mut ask = tools.command("node --print require('playwright-core').chromium.executablePath()");
    let browser = PathBuf::from(process::read(ask.env("PLAYWRIGHT_BROWSERS_PATH", &folder), "")?.trim());
    if !browser.exists() {
        say("downloading Chrome for Testing");
        let mut install = tools.command("npx --no-install playwright-core install --no-shell chromium");
        process::run(install.env("PLAYWRIGHT_BROWSERS_PATH", &folder))
            .context("install Chrome or Chromium, or set ARGSCOPE_BROWSER to its path")?;
    }
    Ok(browser)
}
