//! Shows a function's IR parameters under the names and types that the module's debug metadata declares.
//!
//! The compiler may have split, dropped or added parameters, so the two lists are joined only if they pair off
//! with equal sizes. The IR's own size and alignment stay.

use std::sync::Arc;

use crate::model::ir::Passing;
use crate::model::shape::{Class, Form, Shape};
use crate::model::unit::{Backing, Function, Kind, Value};
use crate::read::debug::Declared;

pub(super) fn apply(function: &mut Function, declared: &[Declared]) {
    let Backing::Ir(signature) = &function.backing else { return };
    let has_result_pointer =
        signature.params.first().is_some_and(|param| matches!(param.passing, Passing::StructReturn(_)));
    let is_kernel = function.kind == Kind::Kernel;
    let Some(params) = function.params.get_mut(usize::from(has_result_pointer)..) else { return };
    let fits = |(param, declared): (&Value, &Declared)| {
        // A device function may take the address of a copy, which by chance has the size of the struct itself.
        let may_be_address = !is_kernel && is_pointer(&param.shape) && !is_pointer(&declared.shape);
        param.shape.size().is_some() && param.shape.size() == declared.shape.size() && !may_be_address
    };
    if params.len() != declared.len() || !params.iter().zip(declared).all(fits) {
        return;
    }
    for (param, declared) in params.iter_mut().zip(declared) {
        // A name that the text has stays, since options refer to it.
        let is_unnamed = param.name.bytes().all(|byte| byte.is_ascii_digit());
        if is_unnamed && let Some(name) = &declared.name {
            param.name.clone_from(name);
        }
        param.shape = if param.shape.extent == declared.shape.extent {
            declared.shape.clone()
        } else {
            let mut realigned = Shape::clone(&declared.shape);
            realigned.extent = param.shape.extent;
            Arc::new(realigned)
        };
    }
}

fn is_pointer(shape: &Shape) -> bool {
    matches!(shape.form, Form::Scalar { class: Class::Pointer, .. })
}
