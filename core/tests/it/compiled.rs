//! Compiled input: the forms that hand-written and newer files take, and the choice of a GPU.
//!
//! The offsets in PTX are those of ptxas 12.9, and the rest are stated by the inputs themselves.

use argscope_core::{BinaryError, read_binary, read_binary_with};
use argscope_testkit::recording;

use crate::{first_slots, has, only, report, slots};

fn binary(name: &str) -> Vec<u8> {
    std::fs::read(recording::folder().join("binaries").join(name)).unwrap()
}

fn ptx(target: &str, parameters: &str) -> String {
    format!(".version 8.0\n.target {target}\n.entry k({parameters}) {{ ret; }}")
}

/// An archive of these members, which a thin one only names.
fn archive(members: &[(&str, &[u8])], is_thin: bool) -> Vec<u8> {
    let mut data = if is_thin { b"!<thin>\n" } else { b"!<arch>\n" }.to_vec();
    for (name, content) in members {
        data.extend(format!("{:<48}{:<10}`\n", format!("{name}/"), content.len()).bytes());
        if !is_thin {
            data.extend(*content);
            data.resize(data.len().next_multiple_of(2), b'\n');
        }
    }
    data
}

#[test]
fn ptx_has_octal_numbers_and_references() {
    let parameters = ".param .u8 n, .param .texref t, .param .u8 z, .param .b8 a[0b11U], .param .b8 q[0X10], .param .align 010 .b8 r[3]";
    assert_eq!(first_slots(&ptx("sm_90, texmode_independent", parameters), ""), "0+1 ?+0 4+1 5+3 8+16 24+3");
}

#[test]
fn ptx_for_an_unknown_gpu_is_placed_only_where_all_gpus_agree() {
    let report = report(&ptx("sm_130", ".param .u32 n, .param .align 64 .b8 map[64]"), "");
    assert_eq!(report.target, "sm_130");
    assert_eq!(slots(&report.functions[0]), "0+4 ?+64");
    assert_eq!(only(&report, "unknown-target").line, Some(3));
}

#[test]
fn metadata_has_comments_and_hexadecimal_numbers() {
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\namdhsa.kernels:\n  - .name: k ; ours\n    .args:\n\
        # first\n      - { .size: 0x8, .offset: 0 } // out\n      - { .size: 4, .offset: 0x10 }\n...\n";
    let report = report(text, "");
    assert_eq!(report.target, "gfx90a");
    assert_eq!(slots(&report.functions[0]), "0+8 16+4");
    assert_eq!(report.functions[0].params[0].align, None);
}

#[test]
fn too_many_arguments_in_metadata_are_refused() {
    let text = format!(
        "amdhsa.kernels:\n  - .name: k\n    .args:\n{}",
        "      - {.size: 1, .offset: 0}\n".repeat(8193)
    );
    assert!(has(&report(&text, ""), "limit"));
}

#[test]
fn the_elf_header_names_the_gpu() {
    let mut data = binary("gfx942.hsaco");
    let key = data.windows(13).position(|window| window == b"amdhsa.target").unwrap();
    data[key] = b'x';
    assert_eq!(report(&read_binary(&data).unwrap(), "").target, "gfx942");
    data[48] = 0xfe;
    let unknown = report(&read_binary(&data).unwrap(), "");
    assert_eq!(unknown.target, "amdgcn-0xfe");
    assert!(!unknown.functions.is_empty());
}

#[test]
fn a_target_must_be_able_to_run_the_code() {
    let layout = read_binary(&binary("sm_100.cubin")).unwrap();
    assert_eq!(report(&layout, "--target sm_103").functions.len(), 3);
    assert!(has(&report(&layout, "--target sm_120"), "unknown-target"));
}

#[test]
fn an_archive_lists_the_kernels_of_every_member() {
    let layout = "argscope-layout 1\ncode sm_80\nkernel a\n arg offset=0 size=4\ncode sm_90\nkernel b\n";
    assert_eq!(report(layout, "").functions.len(), 2);
    assert_eq!(report(layout, "--target sm_86").functions.len(), 1);
}

#[test]
fn a_thin_archive_reads_as_a_whole_one() {
    let cubin = binary("sm_90.cubin");
    let thin = archive(&[("k.o", &cubin)], true);
    let whole = read_binary(&archive(&[("k.o", &cubin)], false)).unwrap();
    assert_eq!(read_binary_with(&thin, &|name| (name == "k.o").then(|| cubin.clone())), Ok(whole));
    assert_eq!(read_binary(&thin), Err(BinaryError::MissingMember("k.o".to_owned())));
}

#[test]
fn every_entry_of_an_offload_binary_is_read() {
    let images = [ptx("sm_80", ".param .u32 n"), ptx("sm_90", ".param .u32 n")];
    let length = images[0].len() as u64;
    let header = [0x2_ad10_ff10, 112 + 2 * length, 32, 2];
    let entries = [0, 0, 0, 112, length, 0, 0, 0, 112 + length, length];
    let mut data: Vec<u8> = header.into_iter().chain(entries).flat_map(u64::to_le_bytes).collect();
    data.extend(images.concat().bytes());
    assert_eq!(report(&read_binary(&data).unwrap(), "").available_targets, ["sm_80", "sm_90"]);
}

#[test]
fn files_from_other_tools_open() {
    for (name, expected) in [
        ("concat.o", "0+8 8+1 16+8"),
        ("offload_ptx.bin", "0+8 8+1 16+8"),
        ("texref.cubin", "0+4 ?+0 ?+0 ?+0 4+4"),
    ] {
        let data = std::fs::read(argscope_testkit::repository().join("tests/binaries").join(name)).unwrap();
        let report = report(&read_binary(&data).unwrap(), "");
        assert_eq!(slots(report.function("k").unwrap()), expected, "{name}");
    }
    let arm64 = std::fs::read(argscope_testkit::repository().join("tests/binaries/hipwinarm.obj")).unwrap();
    assert!(read_binary(&arm64).unwrap().contains("\ncode gfx"));
}

#[test]
fn ir_of_llvm_23_and_named_address_spaces() {
    let module = |triple: &str| {
        format!(
            "target triple = \"{triple}\"\ndefine amdgpu_kernel void @k(ptr addrspace(\"A\") %p, b8 %b, ptr addrspace(\"G\") %q)"
        )
    };
    assert_eq!(first_slots(&module("amdgcn-amd-amdhsa"), ""), "0+4 4+1 8+8");
    assert_eq!(report(&module("amdgpu9.0a-amd-amdhsa"), "").target, "gfx90a");
    assert_eq!(report(&module("amdgpu10.3-amd-amdhsa"), "").target, "gfx10-3-generic");
    assert_eq!(first_slots("declare ptx_kernel void @k(b8 %a, <4 x b32> %b)", ""), "0+8 16+16");
}
