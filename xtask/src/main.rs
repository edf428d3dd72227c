//! The project's chores: `cargo xtask` lists them.

mod bench;
mod browser;
mod compilers;
mod corpus;
mod npm;
mod process;
mod python;
mod record;
mod site;
mod test;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use pico_args::Arguments;

use tools::Tools;

const USAGE: &str = "\
usage: cargo xtask TASK

  serve [--port N]                        build the page and serve it
  test [lint|native|wheel|wasm|e2e]       run the linters and every test, or one stage
  dist [--dev]                            build the site into dist/; with --dev, quickly and unoptimised
  npm                                     build the npm package into js/pkg/
  wheel                                   build the Python wheel into target/wheels/
  bench [SECTION] [--cli FILE] [--no-build] [--keep FOLDER]
                                          measure speed and size; see docs/performance.md
  corpus FOLDER [--binary FILE]           score `check` on the checkouts in a folder
  record [SUITE] [--count N] [--seed S]   ask the real compilers; rewrite tests/recorded";

fn main() -> ExitCode {
    match run(Arguments::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut args: Arguments) -> Result<()> {
    let users_folder = std::env::current_dir()?;
    std::env::set_current_dir(argscope_testkit::repository())?;
    let task: Box<dyn FnOnce() -> Result<()>> = match args.subcommand()?.as_deref() {
        Some("serve") => {
            let port = args.opt_value_from_str("--port")?.unwrap_or(8080);
            Box::new(move || site::serve(&Tools::for_site()?, port))
        }
        Some("test") => {
            let stage: Option<String> = args.opt_free_from_str()?;
            Box::new(move || test::run(stage.as_deref()))
        }
        Some("dist") if args.contains("--dev") => Box::new(|| site::unoptimised_dist(&Tools::for_site()?)),
        Some("finish-site") => Box::new(site::finish),
        Some("dist") => Box::new(|| site::dist(&Tools::for_site()?)),
        Some("npm") => Box::new(|| npm::build(&Tools::for_wasm()?)),
        Some("wheel") => Box::new(python::wheel),
        Some("bench") => {
            let cli = args.opt_value_from_str("--cli")?;
            let keep = args.opt_value_from_str("--keep")?;
            let builds = !args.contains("--no-build");
            let settings = bench::Settings { cli, keep, builds, section: args.opt_free_from_str()? };
            Box::new(move || bench::run(settings))
        }
        Some("corpus") => {
            let binary: Option<PathBuf> = args.opt_value_from_str("--binary")?;
            let binary = binary.map(|path| users_folder.join(path));
            let Some(folder) = args.opt_free_from_str::<PathBuf>()? else { bail!(USAGE) };
            Box::new(move || corpus::run(&users_folder.join(folder), binary))
        }
        Some("record") => {
            let count = args.opt_value_from_str("--count")?;
            let seed = args.opt_value_from_str("--seed")?.unwrap_or(1);
            let suite: Option<String> = args.opt_free_from_str()?;
            Box::new(move || record::run(suite.as_deref(), count, seed))
        }
        _ => bail!(USAGE),
    };
    match args.finish().first() {
        Some(extra) => bail!("unexpected argument {}\n\n{USAGE}", extra.display()),
        None => task(),
    }
}
