//! Gives the parameters of a compiled Triton kernel their names, where it is sure which is which.

use super::fit::SourceMismatch;
use crate::base::units::plural;
use crate::read::triton::Kernel;
use crate::report::Function;

/// The pointers that Triton appends, in order. Its older releases have the first alone, or none.
const SCRATCH: [&str; 2] = ["global_scratch", "profile_scratch"];
const POINTER_BYTES: u64 = 8;

pub(super) const FROM_PYTHON: &str = "The names assume that no argument is a tuple or a tensor descriptor.";
const GIVE_IR: &str =
    "give the `.ttir` file that lies beside the code in Triton's cache; it says what each parameter is";

/// `function` with the names of `kernel`, which is declared in `file`.
pub(super) fn named(function: &Function, kernel: &Kernel, file: &str) -> Result<Function, SourceMismatch> {
    if let Some(cause) = obstacle(function, kernel) {
        let mismatch = SourceMismatch::new(file, cause);
        return Err(if kernel.is_from_python { mismatch.with_help(GIVE_IR) } else { mismatch });
    }
    let mut function = Function { span: kernel.span, ..function.clone() };
    let (own, appended) = function.params.split_at_mut(kernel.params.len());
    for (param, declared) in own.iter_mut().zip(&kernel.params) {
        param.name.clone_from(&declared.name);
        param.span = declared.span;
    }
    for (param, name) in appended.iter_mut().zip(SCRATCH) {
        name.clone_into(&mut param.name);
        param.span = kernel.span;
    }
    Ok(function)
}

/// As a clause.
fn obstacle(function: &Function, kernel: &Kernel) -> Option<String> {
    if let Some(several) = kernel.params.iter().find(|param| param.may_be_several) {
        return Some(format!("`{}` may be a tuple or a descriptor, which Triton takes apart", several.name));
    }
    let last = function.params.iter().rev().take(SCRATCH.len());
    let most_appended = last.take_while(|param| param.size == Some(POINTER_BYTES)).count();
    let count = plural(kernel.params.len() as u64, "parameter");
    let counts = format!("it has {count}, and the code {}", function.params.len());
    match function.params.len().checked_sub(kernel.params.len()) {
        Some(appended) if appended > most_appended => return Some(counts),
        // Only with as many pointers appended as there can be is it sure that no argument was left out.
        Some(appended) if appended == most_appended || !kernel.is_from_python => {}
        _ if kernel.is_from_python => {
            return Some(format!(
                "{counts} with those that Triton appends, so an argument that was 1 or `None` may be compiled in"
            ));
        }
        _ => return Some(counts),
    }
    function.params.iter().zip(&kernel.params).find_map(|(own, other)| {
        let (own_size, size) = own.size.zip(other.size).filter(|(own, other)| own != other)?;
        Some(format!("`{}` takes {} there, and {own_size} in the code", other.name, plural(size, "byte")))
    })
}
