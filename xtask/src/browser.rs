//! Finds the browsers that the end-to-end tests drive, and installs those that are missing.
//!
//! Any Chrome or Chromium will do. The one downloaded is the build that the locked release of
//! Playwright names, so `package-lock.json` pins it. Firefox is never downloaded: Playwright's own
//! is patched, and not what users have. Assumes that the npm packages are installed.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::process::{self, say};
use crate::tools::Tools;

/// Chromium without its own interface, which takes longer to open than most tests take to run.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];

/// Names on PATH, then the places where macOS and Windows keep a browser that is not on PATH.
const CHROMIUMS: [&str; 7] = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

const FIREFOXES: [&str; 4] = [
    "firefox-esr",
    "firefox",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];

/// The path of its executable.
pub fn chromium(tools: &Tools) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("ARGSCOPE_BROWSER") {
        return Ok(chosen.into());
    }
    find_or_install(tools, &HEADLESS_SHELLS, "chromium-headless-shell")
        .or_else(|| find_or_install(tools, &CHROMIUMS, "chromium"))
        .map_or_else(|| download(tools), Ok)
}

/// None if there is none, or if `ARGSCOPE_FIREFOX` is empty. One that it names must exist.
pub fn firefox(tools: &Tools) -> Result<Option<PathBuf>> {
    match env::var("ARGSCOPE_FIREFOX") {
        Ok(chosen) if chosen.is_empty() => Ok(None),
        Ok(chosen) => tools.find(&chosen).map(Some).context("ARGSCOPE_FIREFOX names no program"),
        Err(_) => Ok(find_or_install(tools, &FIREFOXES, "firefox-esr")),
    }
}

/// Only root can install, and only with apt.
fn find_or_install(tools: &Tools, names: &[&str], package: &str) -> Option<PathBuf> {
    let find = || names.iter().find_map(|name| tools.find(name));
    find().or_else(|| {
        let is_root = tools.read("id -u").is_ok_and(|id| id.trim() == "0");
        let can_install = is_root && tools.find("apt-get").is_some();
        (can_install && install_with_apt(tools, package).is_ok()).then(find)?
    })
}

fn install_with_apt(tools: &Tools, package: &str) -> Result<()> {
    say(&format!("installing {package} with apt-get"));
    tools.run("apt-get update -qq")?;
    let mut install =
        tools.command(&format!("apt-get install -qq -y --no-install-recommends {package} fonts-dejavu-core"));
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
