//! Plug-ins whose framework is not among the inputs, and makes and enqueues their kernels for them.
//!
//! ```text
//! cl_kernel blur = app_get_kernel(app, "filters.cl", "blur");    // a kernel's name goes in, and a handle comes out
//! clSetKernelArg(blur, 0, sizeof(cl_mem), &image);
//! app_run(app, queue, blur, size);                               // a handle and a queue go in
//! ```

use super::Cxx;
use super::calls::Call;
use super::terms::Term;
use super::types::Ty;
use crate::host::engine::{Cause, LaunchCall, Value};
use crate::model::launch::Api;
use crate::read::file_kind::extension;

/// What a call that is not in sight was given.
#[derive(Clone)]
pub(super) struct KernelRequest {
    name: Value,
    source: Value,
}

impl<'a> Cxx<'a> {
    /// What a call asks for, if it is given the name of one of the project's OpenCL kernels.
    pub(super) fn kernel_request(&mut self, call: &Call<'_, 'a>) -> Option<KernelRequest> {
        let (mut name, mut source) = (None, Value::Null);
        for operand in call.operands {
            if !self.types.is_textual(operand.ty) {
                continue;
            }
            let value = self.text_value(operand);
            let Some(Value::Text(text)) = value.possibilities().find(|one| !one.is_null()) else { continue };
            let Some(spelled) = text.exact() else { continue };
            let is_opencl = |&file: &_| extension(&self.survey[file].file.name) == "cl";
            if self.survey.defining(&spelled).iter().any(is_opencl) {
                name = Some(value.clone());
            } else if extension(&spelled) == "cl" {
                source = self.machine.file_contents(&value);
            }
        }
        Some(KernelRequest { name: name?, source })
    }

    /// A value that is converted to `ty`. The result of a request becomes its kernel once it is known to be one.
    pub(super) fn as_requested_kernel(&mut self, ty: Ty, value: Value) -> Value {
        match value {
            Value::Unknown(symbol)
                if self.is_named(ty, &["cl_kernel"])
                    && let Some(request) = self.kernel_requests.remove(&symbol) =>
            {
                self.machine.new_kernel(Api::OpenCl, &request.source, &request.name)
            }
            other => other,
        }
    }

    /// Takes a call that is not in sight for a launch, if it is given a queue and a kernel. It may set more arguments.
    pub(super) fn enqueue_unseen(&mut self, call: &Call<'_, 'a>, cause: Cause) -> bool {
        let operand_of =
            |name| call.operands.iter().find(|operand: &&Term<'a>| self.is_named(operand.ty, &[name]));
        let (Some(handle), Some(_)) = (operand_of("cl_kernel"), operand_of("cl_command_queue")) else {
            return false;
        };
        let launch = LaunchCall {
            api: Api::OpenCl,
            location: self.locate(call.tokens),
            kernel: self.scalar_value(handle),
            kernel_location: self.locate(handle.written.tokens),
        };
        self.machine.enqueue_out_of_sight(launch, cause);
        true
    }
}
