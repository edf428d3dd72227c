//! The wasm build embeds the recordings, so it is stale when one is added.

fn main() {
    let is_wasm = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32");
    println!("cargo::rerun-if-changed={}", if is_wasm { "../recorded" } else { "build.rs" });
}
