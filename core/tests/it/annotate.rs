//! `annotate`, on what real compilers printed (`cargo xtask record listings`) and on code that is written to be hard.

use argscope_core::annotate::{
    AccessKind, AnnotatedFunction, Annotation, CopyCause, Form, annotate, form_of, overlay,
};
use argscope_core::{Request, query, read_binary, render};
use argscope_testkit::recording;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const KERNELS: &str = include_str!("../../../tests/inputs/annotate/kernels.cu");
const LISTINGS: [&str; 8] = [
    "nvcc.ptx",
    "sm_75.sass",
    "sm_90.sass",
    "sm_120.sass",
    "gfx942.ll",
    "gfx942.s",
    "gfx90a.txt",
    "gfx1201.txt",
];
const STEP: &str =
    "struct P { float dt, drag; int table[4]; };\n__global__ void step(float *out, P p, int n) {}";

fn named(name: &str, text: &str) -> Request {
    let mut request = Request::new(text);
    request.name = name.to_owned();
    request
}

fn run(code: &str, beside: &[Request]) -> Annotation {
    annotate(&Request::new(code), beside, None, &|_, _| None)
}

fn listing(name: &str) -> String {
    String::from_utf8(recording::read(&format!("listings/{name}"))).unwrap()
}

/// The source, and before it the object that a disassembly was printed from.
fn beside(name: &str) -> Vec<Request> {
    let source = named(if name.starts_with("gfx") { "kernels.hip" } else { "kernels.cu" }, KERNELS);
    let object = name
        .strip_suffix(".txt")
        .map(|gpu| read_binary(&recording::read(&format!("listings/{gpu}.o"))).unwrap());
    object.map(|layout| named("k.o", &layout)).into_iter().chain([source]).collect()
}

fn function<'a>(annotation: &'a Annotation, name: &str) -> &'a AnnotatedFunction {
    annotation.functions.iter().find(|function| function.name == name).unwrap()
}

fn comments(annotation: &Annotation) -> Vec<&str> {
    annotation
        .functions
        .iter()
        .flat_map(|function| &function.accesses)
        .map(|access| access.comment.as_str())
        .collect()
}

fn unread(function: &AnnotatedFunction) -> String {
    function.unread.as_ref().map_or("not known".to_owned(), |paths| paths.join(" "))
}

fn codes(annotation: &Annotation) -> Vec<&str> {
    annotation.diagnostics.iter().map(|found| found.code.as_str()).collect()
}

#[test]
fn every_form_names_what_the_source_reads() {
    for name in LISTINGS {
        let annotation = run(&listing(name), &beside(name));
        assert_eq!(annotation.diagnostics, [], "{name}");
        let straight = function(&annotation, "straight");
        let exact = straight.accesses.iter().filter(|access| access.kind == AccessKind::Exact);
        let reads: Vec<&String> = exact.flat_map(|access| &access.reads).collect();
        for path in ["out", "p.dt", "p.drag", "p.time", "p.kind", "flag"] {
            assert!(reads.iter().any(|read| *read == path), "{name} has no access to {path}");
        }
        assert!(unread(straight).contains("p.seed"), "{name}: {}", unread(straight));

        let indexed = function(&annotation, "indexed");
        let access = indexed.accesses.iter().find(|access| access.kind == AccessKind::Indexed).unwrap();
        // For sm_75, ptxas keeps the array's offset in another bank, which the listing does not show.
        let (reads, likely) =
            if name == "sm_75.sass" { ("out large", None) } else { ("large", Some("large.weights")) };
        assert_eq!((access.offset, access.reads.join(" ").as_str()), (None, reads), "{name}");
        assert_eq!(access.likely.as_deref(), likely, "{name}");
        assert_eq!(unread(indexed), "unused", "{name}");

        let copies = &function(&annotation, "copied").copies;
        assert_eq!(copies.len(), 1, "{name}");
        assert_eq!(
            (copies[0].param.as_str(), copies[0].cause),
            ("p", Some(CopyCause::IndexedWrite)),
            "{name}"
        );
        assert!(straight.copies.is_empty() && indexed.copies.is_empty(), "{name}");
    }
}

#[test]
fn a_grid_constant_escapes_and_a_texture_is_read() {
    for name in &LISTINGS[..4] {
        let annotation = run(&listing(name), &beside(name));
        let escaped = function(&annotation, "escaped");
        assert!(escaped.accesses.iter().any(|access| access.kind == AccessKind::Escape), "{name}");
        assert_eq!(unread(escaped), "", "{name}");
        let textured = function(&annotation, "textured");
        assert_eq!(unread(textured), "unused", "{name}");
        let reads_block_size = textured.accesses.iter().any(|access| access.reads == ["blockDim.x"]);
        assert_eq!(reads_block_size, name.ends_with(".sass"), "{name}");
    }
}

#[test]
#[cfg(not(target_arch = "wasm32"))]
fn the_comments_of_every_form() {
    let mut snapshot = String::new();
    for name in LISTINGS {
        let code = listing(name);
        let annotated = render::annotated(&code, &run(&code, &beside(name)));
        assert_eq!(annotated.lines().count(), code.lines().count());
        snapshot += &format!("=== {name}\n");
        for (old, new) in code.lines().zip(annotated.lines()).filter(|(old, new)| old != new) {
            let comment = new.strip_prefix(old).expect("a line is only added to");
            let instruction = old.split(" /* 0x").next().unwrap().split("//").next().unwrap();
            let words: Vec<&str> = instruction.split_whitespace().take(8).collect();
            snapshot += &format!("{}{comment}\n", words.join(" "));
        }
    }
    expect_test::expect_file![argscope_testkit::repository().join("tests/snapshots/annotated.txt")]
        .assert_eq(&snapshot);
}

#[test]
fn a_listing_reads_the_same_however_it_was_saved() {
    for name in LISTINGS {
        let code = listing(name);
        let saved = format!("\u{feff}{}", code.replace('\n', "\r\n"));
        let annotation = run(&saved, &beside(name));
        assert_eq!(comments(&annotation), comments(&run(&code, &beside(name))), "{name}");
        assert_eq!(
            render::annotated(&saved, &annotation).matches("\r\n").count(),
            code.matches('\n').count()
        );
    }
}

#[test]
fn a_listing_that_is_cut_short_calls_nothing_unread_that_is_read() {
    for name in LISTINGS.into_iter().filter(|name| !name.ends_with(".ll")) {
        let code = listing(name);
        let sources = beside(name);
        let whole = run(&code, &sources);
        let straight = function(&whole, "straight");
        let last_read =
            straight.accesses.iter().rfind(|access| access.kind == AccessKind::Exact).unwrap().line;
        let cut: String = code.split_inclusive('\n').take(last_read as usize - 1).collect();
        let annotation = run(&cut, &sources);
        assert_eq!(unread(function(&annotation, "straight")), "not known", "{name}");
        assert!(codes(&annotation).contains(&"partial-code"), "{name}");
    }
}

#[test]
fn a_source_that_does_not_fit_names_nothing() {
    let changes = [
        ("short kind;", "short kind; int added[2];"),
        ("int unused, char flag", "char flag"),
        ("void straight(", "void renamed("),
    ];
    for name in ["nvcc.ptx", "sm_120.sass", "gfx942.s", "gfx942.ll"] {
        for (old, new) in changes {
            let source = named(&beside(name)[0].name, &KERNELS.replace(old, new));
            let annotation = run(&listing(name), &[source]);
            assert!(codes(&annotation).contains(&"source-mismatch"), "{name}: {new}");
            let straight = function(&annotation, "straight");
            assert_eq!(straight.source, None);
            assert!(straight.accesses.iter().all(|access| !access.comment.contains("p.")), "{name}: {new}");
        }
    }
    // cuobjdump states no sizes, so only a read past the end shows it.
    let shorter = named("k.cu", &KERNELS.replace("Params p, int unused, char flag", "Params p"));
    assert!(codes(&run(&listing("sm_90.sass"), &[shorter])).contains(&"source-mismatch"));
}

#[test]
fn pastes_from_compiler_explorer_and_a_profiler() {
    let source = [named("k.cu", STEP)];
    let ptx = ".visible .entry step(float*, P, int)(\n .param .u64 step(float*, P, int)_param_0,\n \
               .param .align 4 .b8 step(float*, P, int)_param_1[24],\n .param .u32 step(float*, P, int)_param_2\n)\n{\n \
               ld.param.v2.f32 {%f1, %f2}, [step(float*, P, int)_param_1];\n ret;\n}";
    assert_eq!(comments(&run(ptx, &source)), ["p.dt, p.drag"]);
    assert_eq!(comments(&run("ld.param.f32 %f1, [step_param_1+4];", &source)), ["p.drag"]);

    let sass = "step(float*, P, int):\n MOV R1, c[0x0][0x28] \n FMUL R0, R0, c[0x0][0x16c] \n EXIT \n.L_x_0:\n BRA `(.L_x_0)\n NOP";
    let annotation = run(sass, &source);
    assert_eq!(comments(&annotation), ["the stack pointer", "p.drag"]);
    assert_eq!(unread(&annotation.functions[0]), "out p.dt p.table n");

    let profile = "1\t00007f3a 4c200000\t      LDC R1, c[0x0][0x28]\t12\n2\t00007f3a 4c200010\t@P0   LDC.64 R2, c[0x0][0x218]\t7";
    assert_eq!(comments(&run(profile, &source)), ["the stack pointer", "p.dt, p.drag"]);
    assert_eq!(comments(&run(profile, &[])), ["the stack pointer", "bytes 8 to 15 of the arguments"]);
    assert_eq!(codes(&run("FMUL R0, R0, c[0x0][0x16c] ;", &source)), ["partial-code"]);

    let gcn = "step(float*, P, int):    ; @step(float*, P, int)\n s_load_dword s0, s[4:5], 0x4\n s_load_dwordx4 s[0:3], s[6:7], 0x0\n s_endpgm";
    let annotation = run(gcn, &[named("k.hip", STEP)]);
    assert_eq!(comments(&annotation), ["s[0:1] = out; s2 = p.dt; s3 = p.drag"]);
    assert_eq!(unread(&annotation.functions[0]), "not known");
}

#[test]
fn a_mangled_name_gives_the_parameters_and_picks_the_instance() {
    let sass = |symbol: &str| {
        format!(
            "code for sm_80\nFunction : {symbol}\n/*0000*/ MOV R1, c[0x0][0x28] ;\n/*0010*/ MOV R2, c[0x0][0x168] ;\n"
        )
    };
    assert_eq!(comments(&run(&sass("_Z4axpyfPfi"), &[]))[1], "arg1 (low half)");
    let source = [named(
        "k.cu",
        "template <class T> struct V { T x, y, z; };\ntemplate <class T> __global__ void k(V<T> v) {}",
    )];
    assert_eq!(comments(&run(&sass("_Z1kIfEv1VIT_E"), &source))[1], "v.z");
    assert_eq!(comments(&run(&sass("_Z1kIdEv1VIT_E"), &source))[1], "v.y (low half)");
}

#[test]
fn the_widths_and_addresses_of_sass() {
    let source = [named(
        "k.cu",
        "struct L { char pad[0x7000]; int last; };\n__global__ void k(double d, int *p, L l) {}",
    )];
    let comment = |instruction: &str| {
        let code = format!(
            "code for sm_80\n/*0000*/ MOV R1, c[0x0][0x28] ;\n{instruction} ;\nLDC R0, c[0x0][-0x7570] ;"
        );
        comments(&run(&code, &source))[1..].join(" | ")
    };
    assert_eq!(comment("DMUL R2, R2, c[0x0][0x1a80]"), "d | l.last");
    assert_eq!(comment("IMAD.WIDE R2, R2, R3, c[0x0][0x1a88]"), "p | l.last");
    assert_eq!(comment("IMAD.WIDE R2, R2, c[0x0][0x1a88], R4"), "p (low half) | l.last");
    assert_eq!(comment("F2F.F32.F64 R2, c[0x0][0x1a80]"), "d | l.last");
    assert_eq!(comment("F2F.F64.F32 R2, c[0x0][0x1a84]"), "d (high half) | l.last");
}

#[test]
fn an_index_that_is_a_constant_is_placed_unless_a_jump_can_bring_another() {
    let comment = |instructions: &str| {
        let mut code = "code for sm_80\n/*0000*/ MOV R1, c[0x0][0x28] ;\n".to_owned();
        for (instruction, number) in instructions.split(" | ").zip(1..) {
            let (label, instruction) = instruction.split_once('\n').unwrap_or(("", instruction));
            code += &format!("{label}\n/*{:04x}*/ {instruction} ;\n", 16 * number);
        }
        comments(&run(&code, &[named("k.cu", STEP)]))[1].to_owned()
    };
    let load = "LDC R2, c[0x0][R2+0x160]";
    assert_eq!(comment(&format!("MOV R2, 0x8 | IADD3 R2, R2, 0x4, RZ | {load}")), "p.drag");
    assert_eq!(comment(&format!("MOV R2, RZ | {load}")), "out (low half)");
    let open = [
        format!("@P0 MOV R2, 0x8 | {load}"),
        format!("MOV R2, 0x8 | IADD3 R2, R2, R3, RZ | {load}"),
        format!("MOV R2, 0x8 | {load} | @P0 BRA 0x20"),
        format!("MOV R2, 0x8 | .L_x_0:\n{load} | @P0 BRA `(.L_x_0)"),
        format!("MOV R2, 0x8 | {load} | BRX R4 -0x40"),
    ];
    for instructions in open {
        assert_eq!(comment(&instructions), "at an index: may read p", "{instructions}");
    }
}

#[test]
fn the_pointer_is_followed_through_amd_code() {
    let follow = |body: &str| {
        let descriptor = ".amdhsa_kernel step\n.amdhsa_user_sgpr_dispatch_ptr 1\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.end_amdhsa_kernel";
        let code = format!("step:\n{}\ns_endpgm\n{descriptor}", body.replace(" | ", "\n"));
        let annotation = run(&code, &[named("k.hip", STEP)]);
        format!("{} / {}", comments(&annotation).join(" / "), unread(&annotation.functions[0]))
    };
    let only_drag = "p.drag / out p.dt p.table n";
    assert_eq!(follow("s_load_dword s4, s[0:1], 0x4 | s_load_dword s4, s[2:3], 0xc"), only_drag);
    assert_eq!(
        follow("s_add_u32 s8, s2, 16 | s_addc_u32 s9, s3, 0 | s_load_dword s4, s[8:9], -0x4"),
        only_drag
    );
    assert_eq!(
        follow("s_movk_i32 s5, 0x8 | s_load_dword s2, s[2:3], s5 offset:0x4 | s_load_dword s4, s[2:3], 0x0"),
        only_drag
    );
    assert_eq!(
        follow(
            "v_writelane_b32 v9, s2, 7 | s_mov_b32 s2, 0 | v_readlane_b32 s6, v9, 7 | s_load_dword s4, s[6:7], 0xc"
        ),
        only_drag
    );
    assert_eq!(follow("v_mov_b32_e32 v0, 0 | global_load_dword v1, v0, s[2:3] offset:12"), only_drag);
    assert_eq!(
        follow(
            "s_branch .L2 | .L1: | s_load_dword s4, s[6:7], 0xc | s_endpgm | .L2: | s_mov_b64 s[6:7], s[2:3] | s_branch .L1"
        ),
        only_drag
    );
    assert_eq!(
        follow("s_cbranch_scc0 .L1 | s_mov_b64 s[2:3], s[8:9] | .L1: | s_load_dword s4, s[2:3], 0xc"),
        "on some paths, p.drag / out p.dt p.table n"
    );
    assert_eq!(
        follow(".L1: | s_load_dword s4, s[2:3], 0x10 | s_add_u32 s2, s2, 4 | s_cbranch_scc0 .L1"),
        "likely p.table[?]; the index may reach all of p / out n"
    );
    assert_eq!(
        follow("v_mov_b32_e32 v0, s2 | global_store_dwordx2 v[2:3], v[0:1], off"),
        "an address escapes: may read any argument / "
    );
    assert_eq!(
        follow("s_load_dword s4, s[2:3], 0x34"),
        "hidden_group_size_x (blockDim.x), hidden_group_size_y (blockDim.y) / out p n"
    );
    assert_eq!(follow("s_setpc_b64 s[4:5]"), " / not known");
    assert_eq!(follow("s_set_vgpr_msb 64 | s_load_b32 s4, s[2:3], 0xc"), only_drag);
    assert_eq!(follow("v_mov_b32 v0, s2 | s_set_vgpr_msb 64 | v_mov_b32 v0, 0"), " / not known");
    assert_eq!(follow("s_load_dword s[sgprSize], s[sgprArgs:sgprArgs+1], 0xc"), " / not known");
}

#[test]
fn preloaded_arguments_are_shown_and_count_as_read() {
    let annotation = run(&listing("gfx942.s"), &beside("gfx942.s"));
    let preloaded = &function(&annotation, "straight").preloaded;
    let registers: Vec<String> =
        preloaded.iter().map(|held| format!("{} {}", held.register, held.reads.join(" "))).collect();
    assert_eq!(registers, ["s2 out", "s3 out"]);
}

#[test]
fn the_address_is_followed_through_ptx() {
    let follow = |body: &str| {
        let header = ".entry step(.param .u64 a, .param .align 4 .b8 b[24], .param .u32 c)";
        let annotation = run(&format!("{header} {{ mov.b64 %rd1, b; {body} ret; }}"), &[named("k.cu", STEP)]);
        format!("{} / {}", comments(&annotation).join(" / "), unread(&annotation.functions[0]))
    };
    assert_eq!(
        follow("add.s64 %rd2, %rd1, 24; ld.param.f32 %f1, [%rd2+-20];"),
        "p.drag / out p.dt p.table n"
    );
    assert_eq!(
        follow("cvta.param.u64 %rd2, %rd1; /* ld.param.u32 %r1, [c]; */ ld.f32 %f1, [%rd2];"),
        "p.dt / out p.drag p.table n"
    );
    assert_eq!(
        follow("L: ld.param.u32 %r1, [%rd1]; add.s64 %rd1, %rd1, 4; @%p1 bra L;"),
        "at an index: may read p / out n"
    );
    assert_eq!(
        follow("{ st.param.b64 [param0], %rd1; call f, (param0); }"),
        "an address escapes: may read p / out n"
    );
}

#[test]
fn what_is_no_code_is_said_to_be_none() {
    assert_eq!(codes(&run(STEP, &[])), ["nothing-found"]);
    assert_eq!(form_of("", "const char *ptx = R\"(\n.version 8.0\n)\";"), None);
    assert_eq!(form_of("", &listing("gfx90a.txt")), Some(Form::Gcn));
    assert_eq!(form_of("", "/* It becomes\nld.param.u32 %r1, [k_param_0];\n*/"), None);
    assert_eq!(form_of("", "void wait() {\n  s_waitcnt<0>();\n}"), None);
    assert_eq!(form_of("k.hip", "s_endpgm"), None);
    let report = crate::report(&listing("sm_90.sass"), "");
    assert!(report.diagnostics[0].help.as_ref().unwrap().contains("argscope annotate"));
}

#[test]
fn code_takes_the_place_of_the_listing() {
    let overlaid = overlay(&named("k.sass", &listing("sm_90.sass")), &beside("sm_90.sass"), &|_, _| None);
    let report = overlaid.beside[0].as_ref().unwrap();
    let straight = report.function("straight").unwrap();
    let listings = query::listings(report, straight);
    assert_eq!(listings.iter().map(|listing| listing.title.as_str()).collect::<Vec<_>>(), ["SASS"]);
    let diagram = query::diagram(report, straight, Default::default());
    let cells: Vec<_> =
        diagram.sections[0].rows.iter().flat_map(|row| &row.lanes).flat_map(|lane| &lane.cells).collect();
    let cell = |subject: &str| cells.iter().find(|cell| cell.subject == subject).unwrap();
    assert_eq!(
        (cell("p.seed").style, cell("p.time").style),
        (query::CellStyle::Unread, query::CellStyle::Data)
    );
    let line = listings[0].lines.iter().find(|line| line.account.contains("p.time")).unwrap();
    assert!(
        line.link.unwrap().overlaps(&cell("p.time").link)
            && !line.link.unwrap().overlaps(&cell("p.seed").link)
    );
}

#[test]
fn damaged_listings_never_panic() {
    let rng = &mut fastrand::Rng::with_seed(20);
    let pieces = [
        "-0x7fffffffffffffff",
        "0xffffffffffffffff",
        "[",
        "]",
        "é",
        "\n",
        ":",
        "{",
        "}",
        ",",
        "s[900:1000]",
        "\"",
        ".entry ",
        "/*",
    ];
    for name in LISTINGS {
        let code = listing(name);
        let sources = beside(name);
        for _ in 0..6 {
            let mut damaged = code.clone();
            for _ in 0..60 {
                let start = damaged.floor_char_boundary(rng.u32(0..damaged.len() as u32) as usize);
                let end = damaged.floor_char_boundary(start + rng.u32(0..6) as usize);
                damaged.replace_range(start..end, pieces[rng.u32(0..pieces.len() as u32) as usize]);
            }
            let annotation = overlay(&Request::new(&damaged), &sources, &|_, _| None).annotation;
            assert_eq!(render::annotated(&damaged, &annotation).lines().count(), damaged.lines().count());
        }
    }
}

/// As Triton 3.9 declares a kernel with these parameters, and its two pointers to scratch memory.
fn triton_ptx(types: &[&str]) -> String {
    let declared = types.iter().chain(&["u64", "u64"]).enumerate();
    let params: Vec<String> =
        declared.map(|(index, ty)| format!(".param .{ty} scale_param_{index}")).collect();
    let body = "ld.param.b32 %r1, [scale_param_2];\nret;";
    format!(
        ".version 8.7\n.target sm_90a\n.visible .entry scale(\n{}\n)\n{{\n{body}\n}}\n",
        params.join(",\n")
    )
}

#[test]
#[cfg(feature = "python")]
fn triton_s_python_names_the_arguments_only_if_none_was_left_out() {
    let script = |body: &str| {
        let head = "import triton\n@triton.jit\ndef scale(x, stride, n, BLOCK: tl.constexpr, gain):";
        [named("k.py", &format!("{head}\n    {body}\n"))]
    };
    let whole = triton_ptx(&["u64", "u32", "u32", "f32"]);
    let annotation = run(&whole, &script("tl.store(x, n.to(tl.int64))"));
    assert_eq!(comments(&annotation), ["n"]);
    assert_eq!(unread(&annotation.functions[0]), "x stride gain global_scratch profile_scratch");

    // A stride of 1 is compiled in. A pair for `x` then makes up the count.
    for (code, body) in [(triton_ptx(&["u64", "u32", "f32"]), "pass"), (whole, "tl.store(x[1], n)")] {
        let annotation = run(&code, &script(body));
        assert_eq!((comments(&annotation), codes(&annotation)), (vec!["arg2"], vec!["source-mismatch"]));
    }
}

#[test]
fn triton_s_ir_names_the_arguments_that_the_code_has() {
    let ir = [named(
        "scale.ttir",
        r#"tt.func public @scale(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("x"(#loc)), %n: i32 loc("n"(#loc)), %gain: f32 loc("gain"(#loc))) {"#,
    )];
    assert_eq!(comments(&run(&triton_ptx(&["u64", "u32", "f32"]), &ir)), ["gain"]);
    assert_eq!(codes(&run(&triton_ptx(&["u64", "u64", "f32"]), &ir)), ["source-mismatch"]);
}

#[test]
fn what_a_disassembler_s_options_add_changes_no_answer() {
    let answers = |code: &str, name: &str| {
        let annotation = run(code, &beside(name));
        assert_eq!(annotation.diagnostics, [], "{name}");
        (comments(&annotation).join("\n"), annotation.functions.iter().map(unread).collect::<Vec<_>>())
    };
    // `nvdisasm -plr`, and `llvm-objdump -r`.
    for name in ["sm_75.sass", "sm_90.sass", "sm_120.sass"] {
        let plain = listing(name);
        assert_eq!(answers(&plain.replace('\n', "   // |  3 : ^ \n"), name), answers(&plain, name));
    }
    let plain = listing("gfx90a.txt");
    let relocated =
        plain.replace("\ts_endpgm", "\t\t0000000000000034:  R_AMDGPU_REL32_LO\thelper+0x4\n\ts_endpgm");
    assert_ne!(relocated, plain);
    assert_eq!(answers(&relocated, "gfx90a.txt"), answers(&plain, "gfx90a.txt"));
}

#[test]
fn an_offset_is_read_as_ptx_writes_it_or_not_at_all() {
    let access = |place: &str| {
        let code = format!(
            ".version 8.0\n.target sm_90\n.address_size 64\n\
             .entry step(.param .u64 out, .param .align 4 .b8 p[24], .param .u32 n) {{\n\
             ld.param.f32 %f1, [{place}];\nret;\n}}"
        );
        let annotation = run(&code, &[named("k.cu", STEP)]);
        let access = &function(&annotation, "step").accesses[0];
        (access.kind, access.offset)
    };
    for place in ["p+8U", "p+0X8", "p+010", "p + 0b1000"] {
        assert_eq!(access(place), (AccessKind::Exact, Some(16)), "{place}");
    }
    for place in ["p+4*2", "8+p"] {
        assert_eq!(access(place), (AccessKind::Indexed, None), "{place}");
    }
}

#[test]
fn a_bank_operand_that_is_not_understood_leaves_nothing_unread() {
    let code = listing("sm_90.sass");
    let unread = |code: &str| function(&run(code, &beside("sm_90.sass")), "straight").unread.is_some();
    assert!(unread(&code));
    for operand in ["c[R9][0x210]", "c[0x0][0x108*2]"] {
        assert!(!unread(&code.replace("c[0x0][0x210]", operand)), "{operand}");
    }
}
