//! The built-in crates, as Rust text that the reader reads like any other.
//!
//! Only layouts and signatures are stated. `tests/recorded/rust-crates.txt` holds the layouts to the real crates,
//! except cust's and cudarc's, which were read from their sources.
//! Three things exist only here: the types `__bf16`, `__address` and `__bits8`; `#[never_null]`, on a type whose
//! `Option` is as large as itself; and `#[assumes_off = ".."]`, for a Cargo feature that changes a type.

/// Each part after `std`, with the words that show that it is needed.
const CRATES: &[(&[&str], &str)] = &[
    (&["cudarc", "launch_builder", "LaunchAsync"], include_str!("cudarc.rs.in")),
    (&["cust"], include_str!("cust.rs.in")),
    (&["ocl", "opencl3", "cl3", "opencl_sys", "cl_sys"], include_str!("opencl.rs.in")),
    (&["glam"], include_str!("glam.rs.in")),
];

pub(super) fn parts(is_mentioned: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let needed = CRATES.iter().filter(|(words, _)| words.iter().any(|word| is_mentioned(word)));
    std::iter::once(include_str!("std.rs.in")).chain(needed.map(|(_, text)| *text)).collect()
}
