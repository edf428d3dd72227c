//! The gallery. The first example is what a new visitor sees.

use argscope_core::permalink::{Document, Side};
use argscope_core::{Compiler, Host, Request};

pub struct Example {
    pub group: &'static str,
    pub title: &'static str,
    pub tag: &'static str,
    text: &'static str,
    set_up: fn(&mut Document),
}

impl Example {
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.main.request.text = self.text.to_owned();
        (self.set_up)(&mut document);
        document
    }
}

fn target(document: &mut Document, gpu: &str) {
    document.main.request.options.target = Some(gpu.to_owned());
}

/// Compares the text with itself under other options.
fn against(document: &mut Document, change: fn(&mut Side)) {
    let mut other = Side::default();
    change(&mut other);
    (document.other, document.shares_text) = (Some(other), true);
}

macro_rules! examples {
    ($($group:literal { $($title:literal, $tag:literal, $file:literal, $set_up:expr;)* })*) => {
        &[$($(Example { group: $group, title: $title, tag: $tag, text: include_str!(concat!("../../examples/", $file)), set_up: $set_up },)*)*]
    };
}

pub const ALL: &[Example] = examples! {
    "Start here" {
        "A struct and its padding", "CUDA", "particles.cu", |_| {};
        "Which loads merge, and why", "LLVM IR", "vectorize.ll", |_| {};
        "The kernarg segment", "HIP", "kernarg.hip", |_| {};
        "Read a launch buffer", "CUDA", "fade.cu", |document| document.buffer = "00 00 20 4c 3a 7f 00 00  00 00 c0 3f  02".to_owned();
    }
    "My kernel reads garbage" {
        "The launcher sends a double", "Rust", "fade.cu", |document| {
            document.other = Some(Side::new(Request::new(include_str!("../../examples/launcher.rs")), None));
        };
        "nvcc and clang pack differently", "CUDA", "packed.cu", |document| against(document, |other| other.request.options.compiler = Some(Compiler::Clang));
        "Windows lays it out differently", "CUDA", "windows.cu", |document| against(document, |other| other.request.options.host = Host::Windows);
        "The offset depends on the GPU", "CUDA", "tensor_map.cu", |document| against(document, |other| other.request.options.target = Some("sm_100".to_owned()));
        "The host sees another struct", "CUDA", "arch_member.cu", |_| {};
        "float3 takes 16 bytes", "OpenCL", "float3.cl", |_| {};
    }
    "Inside the back ends" {
        "Templates and bit-fields", "CUDA", "templates.cu", |_| {};
        "Sixteen registers for arguments", "HIP", "registers.hip", |_| {};
        "Kernarg preload", "HIP", "preload.hip", |document| document.main.request.options.preload = 8;
        "Out-argument rewriting", "LLVM IR", "out_arguments.ll", |document| target(document, "gfx942");
        "A million bytes", "LLVM IR", "million.ll", |document| target(document, "gfx942");
    }
};
