//! cust 0.3, and RustaCUDA, from which it was forked.

use super::*;
use crate::model::launch::Api::Cust;

const LOAD_IMAGE: Effect = compile(Slot::Result, Lines::at(0));

pub(super) const CRATE: Crate = Crate {
    names: &["cust", "rustacuda"],
    models: &[
        row("Module::from_ptx", Cust, LOAD_IMAGE),
        row("Module::from_ptx_cstr", Cust, LOAD_IMAGE),
        row("Module::from_cubin", Cust, LOAD_IMAGE),
        row("Module::from_fatbin", Cust, LOAD_IMAGE),
        row("Module::from_str", Cust, LOAD_IMAGE),
        row("Module::load_from_string", Cust, LOAD_IMAGE),
        row("Module::from_file", Cust, LOAD_PATH),
        row("Module::load_from_file", Cust, LOAD_PATH),
        row("Module::get_function", Cust, GET_FROM_RECEIVER),
        // `launch!(f<<<..>>>(a, b))`, as if it were `launch(f, a, b)`.
        row(
            "launch!",
            Cust,
            Effect::Launch {
                kernel: Slot::At(0),
                arguments: Carrier::Values { first: 1, transport: Transport::PointerArray },
            },
        ),
        row("Stream::launch", Cust, launch(0, 4)),
    ],
};
