//! Launches through cudarc, cust, ocl and opencl3.
//!
//! It takes a project's Rust files and gives, for each launch, the kernels that it may name and the types that it
//! sends. Each function that mentions a launch is run on abstract [`value`]s: a type, and what little is known of
//! the content. All branches are taken and joined. Macros are expanded, and a function is stepped into if a name, a
//! handle or a builder may pass through it.
//!
//! A function that launches what its callers give it is a *wrapper*. Its callers are then run in turn, and the
//! launch is reported where they call it. Handles that are kept in fields and statics are gathered beforehand.

mod apis;
mod calls;
mod control;
mod expressions;
mod index;
mod interpreter;
mod macros;
mod patterns;
mod sending;
mod standard;
mod text;
mod value;

use rustc_hash::FxHashSet;

use super::collect::{self, SourceFile};
use super::program::FunctionId;
use super::resolver::Resolver;
use super::syntax::cfg::{Config, Platform, Truth};
use crate::model::launch::HostCode;
use crate::read::project::{Project, extension};
use index::Index;
use interpreter::Interpreter;

/// A project with none of these in its Rust files has no launch that is read.
const SIGNS: [&str; 8] =
    ["cudarc", "launch_builder", "LaunchAsync", "cust::", "launch!", "ocl::", "opencl3", "kernel_builder"];
/// Launching code needs these features, so they are taken as on. Any other may be on or off.
const GPU_FEATURES: [&str; 7] = ["cuda", "cudarc", "cust", "gpu", "ocl", "opencl", "opencl3"];
/// How many wrappers deep a launch or a handle is followed.
const WRAPPER_DEPTH: usize = 4;

pub(crate) fn launches(project: &Project<'_>) -> HostCode {
    let rust_files = project.files().iter().filter(|file| extension(&file.name) == "rs");
    let files: Vec<SourceFile<'_>> =
        rust_files.map(|file| SourceFile { name: &file.name, text: &file.text }).collect();
    let Some(launching) = files.iter().find(|file| SIGNS.iter().any(|sign| file.text.contains(sign))) else {
        return HostCode::default();
    };
    let options = project.options(launching.name);
    let mut defines = options.defines.clone();
    defines.extend(GPU_FEATURES.map(|feature| format!("feature={feature}")));
    let config = Config::new(Platform::Host(options.host), &defines, Truth::Maybe);
    let program = collect::collect(&files, config);
    let text_bytes = files.iter().map(|file| file.text.len()).sum();
    let resolver = Resolver::new(&program, &options.assume, text_bytes);
    let index = Index::new(&program);
    let mut interpreter = Interpreter::new(project, &files, resolver, &index, text_bytes);

    let mut storing = index.mentioning_any(apis::LOADING_WORDS);
    storing.extend(index.mentioning_any(&interpreter.places_that_keep_handles()));
    run_with_callers(&mut interpreter, &index, storing);
    interpreter.forget_launches();
    run_with_callers(&mut interpreter, &index, index.mentioning_any(apis::LAUNCHING_WORDS));
    interpreter.finish()
}

/// Runs each function, then the callers of those that turn out to be wrappers, and so on outwards.
fn run_with_callers(interpreter: &mut Interpreter<'_>, index: &Index, mut functions: Vec<FunctionId>) {
    let mut followed = FxHashSet::default();
    for _ in 0..=WRAPPER_DEPTH {
        functions.sort_unstable();
        functions.dedup();
        let mut wrapper_names = Vec::new();
        for function in functions {
            if interpreter.run(function).is_wrapper && followed.insert(function) {
                wrapper_names.push(interpreter.name_of_function(function));
            }
        }
        functions = index.mentioning_any(&wrapper_names);
    }
}
