//! The plans of the parameters that a module has had so far.
//!
//! A PTX parameter's accesses depend on nothing around it, and a module passes the same few types again and again.

use rustc_hash::FxHashMap;

use crate::abi::plan::{Approximations, Slot};
use crate::base::diagnostics::{Diagnostic, Span};
use crate::model::ir::{Origin, Param, Ty};

/// Of the ways in which one type is passed and read. Any further one is planned each time, which bounds the search.
const REMEMBERED_WAYS: usize = 8;

/// All that a plan depends on, besides the target.
#[derive(PartialEq)]
pub(super) struct Value {
    /// Without what only says where it is written.
    pub param: Param,
    pub is_kernel: bool,
    /// llc sees every call to the function.
    pub has_known_callers: bool,
}

impl Value {
    pub fn new(param: &Param, is_kernel: bool, has_known_callers: bool) -> Self {
        let origin = if param.origin == Origin::Result {
            Origin::Result
        } else {
            Origin::Param { index: 0, offset: 0 }
        };
        let param = Param { origin, span: Span::NOWHERE, type_span: None, pointee: None, ..param.clone() };
        Self { param, is_kernel, has_known_callers }
    }
}

#[derive(Clone)]
pub(super) struct Plan {
    pub slot: Slot,
    pub approximations: Approximations,
    /// They have no place yet.
    pub diagnostics: Vec<Diagnostic>,
    pub has_copy_loop: bool,
    pub has_odd_vector: bool,
}

#[derive(Default)]
pub(crate) struct Plans(FxHashMap<Ty, Vec<(Value, Plan)>>);

impl Plans {
    pub(super) fn get_or_plan(&mut self, value: Value, plan: impl FnOnce(&Value) -> Plan) -> Plan {
        let ways = self.0.entry(value.param.value_type()).or_default();
        if let Some((_, known)) = ways.iter().find(|(earlier, _)| *earlier == value) {
            return known.clone();
        }
        let planned = plan(&value);
        if ways.len() < REMEMBERED_WAYS {
            // Most types are passed in one way.
            ways.reserve_exact(1);
            ways.push((value, planned.clone()));
        }
        planned
    }
}
