//! What `compare` takes each file for, and what it pairs.

use argscope_core::compare::{self, Comparison, Input, Settings, Side, Verdict};
use argscope_core::{File, Options, Request, analyze};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Each file may include `headers`.
fn compared_with(left: Files<'_>, right: Files<'_>, headers: Files<'_>) -> Comparison {
    let requests = [left, right].map(|side| {
        let request = |&(name, text): &(&str, &str)| {
            let mut request = Request::new(text);
            request.name = name.to_owned();
            request.files = headers.iter().map(|&(name, text)| File::new(name, text)).collect();
            request
        };
        side.iter().map(request).collect::<Vec<_>>()
    });
    let read = |side: Side, file: usize, options: &Options| {
        let mut request = requests[side as usize][file].clone();
        request.options = options.clone();
        analyze(&request)
    };
    let readings = compare::read_files([&requests[0], &requests[1]], &read);
    let inputs = [0, 1].map(|side| {
        let readings = readings[side].iter();
        Vec::from_iter(
            readings.map(|reading| Input::new(&requests[side][reading.file].name, &reading.report, None)),
        )
    });
    let read_left = |input: usize, options: &Options| read(Side::Left, readings[0][input].file, options);
    compare::compare_files([&inputs[0], &inputs[1]], Settings::default(), &read_left)
}

fn compared(left: Files<'_>, right: Files<'_>) -> Comparison {
    compared_with(left, right, &[])
}

fn verdict(left: (&str, &str), right: (&str, &str)) -> Verdict {
    compared(&[left], &[right]).verdict
}

const ALIGNED_FOR_CUDA: &str = "#ifdef __CUDACC__\n#define ALIGN __align__(16)\n#define BOTH __host__ __device__\n\
    #else\n#define ALIGN\n#define BOTH\n#endif\nstruct ALIGN P { float x, y, z; };";

#[test]
fn a_file_with_no_device_code_is_the_hosts() {
    let kernel = ("k.cu", "#include \"p.h\"\n__global__ void k(struct P p) {}");
    let hosts = [
        ("host.c", "#include \"p.h\"\nvoid k(struct P p);"),
        ("host.c", "#include \"p.h\"\nint main(void) { return 0; }"),
        ("HOST.CPP", "#include \"p.h\"\nvoid run(Unknown u) { const char *s = \"__global__\"; }"),
        ("host.cpp", "#include \"p.h\"\nBOTH float first(P p) { return p.x; }"),
        ("p.h", ALIGNED_FOR_CUDA),
        ("", ALIGNED_FOR_CUDA),
    ];
    for host in hosts {
        let comparison = compared_with(&[host], &[kernel], &[("p.h", ALIGNED_FOR_CUDA)]);
        assert_eq!(
            (comparison.verdict, comparison.launcher),
            (Verdict::Mismatch, Some(Side::Left)),
            "{host:?}"
        );
        assert_eq!(comparison.left_diagnostics, [], "{host:?}");
    }
    let launching = ("host.cpp", "#include \"p.h\"\nvoid run(P p) { k<<<1, 1>>>(p); }");
    assert_eq!(compared_with(&[launching], &[kernel], &[("p.h", ALIGNED_FOR_CUDA)]).verdict, Verdict::Match);
}

#[test]
fn a_plain_prototype_is_the_launcher_of_the_kernel_opposite() {
    let kernel = ("k.cu", "struct Span { float lo, hi; };\n__global__ void clamp(float *x, float gain) {}");
    for (gain, expected) in [("float", Verdict::Match), ("double", Verdict::Mismatch)] {
        let prototype = format!("void clamp(float *x, {gain} gain);");
        let header = format!("struct Span {{ float lo, hi; }};\nvoid helper(int);\n{prototype}");
        assert_eq!(verdict(("", &prototype), kernel), expected);
        assert_eq!(verdict(kernel, ("", prototype.trim_end_matches(';'))), expected);
        assert_eq!(verdict(("", &prototype.replace("clamp", "launch")), kernel), expected);
        assert_eq!(verdict(("launcher.h", &header), kernel), expected);
        let includer = ("main.c", "#include \"launcher.h\"\nint main(void) { return 0; }");
        assert_eq!(compared_with(&[includer], &[kernel], &[("launcher.h", &header)]).verdict, expected);
    }
}

#[test]
fn a_hosts_other_functions_do_not_stand_for_the_kernel() {
    let host = ("host.cpp", "struct Args { float *p; int n; };\nvoid run(double seconds) {}");
    let comparison = compared(&[host], &[("k.cu", "__global__ void k(float *p, int n) {}")]);
    assert_eq!((comparison.verdict, comparison.pairs[0].left.as_str()), (Verdict::Match, "Args"));
}

#[test]
fn two_host_files_compare_their_structs_beside_their_helpers() {
    let host = |member: &str| format!("struct S {{ {member} n; }};\nint helper(int n) {{ return n; }}");
    assert_eq!(verdict(("a.c", &host("int")), ("b.c", &host("long"))), Verdict::Mismatch);
}

fn layout(gpu: &str, kernel: &str, arguments: &[(u64, u64)]) -> String {
    let lines: String =
        arguments.iter().map(|(offset, size)| format!("arg offset={offset} size={size}\n")).collect();
    format!("argscope-layout 1\ncode {gpu}\nkernel {kernel}\n{lines}")
}

#[test]
fn every_file_of_a_side_counts() {
    let sources = [("a.cu", "__global__ void a(int n) {}"), ("b.cu", "__global__ void b(double x) {}")];
    let first = layout("sm_90", "a", &[(0, 4)]);
    let stale = layout("sm_90", "b", &[(0, 4)]);
    let comparison = compared(&sources, &[("a.cubin", &first), ("b.cubin", &stale)]);
    let pair = &comparison.pairs[1];
    assert_eq!((pair.verdict, &*pair.left_file, &*pair.right_file), (Verdict::Mismatch, "b.cu", "b.cubin"));

    let mirror = ("host.rs", "#[repr(C)] struct P { x: f64 }");
    let with_struct = ("a.cu", "struct P { float x; }; __global__ void a(int n) {}");
    assert_eq!(compared(&[with_struct], &[("a.cubin", &first), mirror]).verdict, Verdict::Mismatch);
    let unreadable = ("b.ptx", ".version 8.0\n.entry b(.param) {}");
    assert_eq!(compared(&sources, &[("a.cubin", &first), unreadable]).verdict, Verdict::Unknown);
}

#[test]
fn each_source_takes_the_gpu_of_its_own_binary() {
    let source = |name: &str| {
        format!(
            "#if __CUDA_ARCH__ >= 900\ntypedef double real;\n#else\ntypedef float real;\n#endif\n__global__ void {name}(real x) {{}}"
        )
    };
    let [a, b] = ["a", "b"].map(source);
    let binaries =
        [layout("sm_80", "a", &[(0, 4)]), layout("sm_90", "b", &[(0, 8)]), layout("sm_90", "a", &[(0, 8)])];
    let right = [("a.80.cubin", &*binaries[0]), ("b.cubin", &*binaries[1]), ("a.90.cubin", &*binaries[2])];
    let comparison = compared(&[("a.cu", &a), ("b.cu", &b)], &right);
    assert_eq!((comparison.verdict, comparison.pairs.len()), (Verdict::Match, 3), "{comparison:#?}");
}

#[test]
fn static_kernels_of_one_name_go_with_their_own_files() {
    let sources = [
        ("a.cu", "static __global__ void init(int n) {}"),
        ("b.cu", "static __global__ void init(double x) {}"),
    ];
    let objects = [layout("sm_90", "init", &[(0, 4)]), layout("sm_90", "init", &[(0, 8)])];
    let comparison = compared(&sources, &[("b.o", &objects[1]), ("a.o", &objects[0])]);
    assert_eq!((comparison.verdict, comparison.pairs.len()), (Verdict::Match, 2));
}

#[test]
fn device_variables_of_one_name_are_compared() {
    let source = |space: &str, member: &str| {
        format!(
            "struct Sim {{ bool on; {member}; }};\nnamespace app {{ {space} Sim sim[2]; }}\n__global__ void step(int n) {{}}"
        )
    };
    for space in ["__constant__", "__device__", "static __managed__"] {
        let left = source(space, "float4 colour");
        assert_eq!(verdict(("a.cu", &left), ("b.cu", &left)), Verdict::Match);
        let comparison = compared(&[("a.cu", &left)], &[("b.cu", &source(space, "float colour[4]"))]);
        assert_eq!((comparison.verdict, &*comparison.pairs[1].left), (Verdict::Mismatch, "app::sim"));
    }

    let left = source("__constant__", "float4 colour");
    for (size, expected) in [(64, Verdict::Match), (40, Verdict::Mismatch)] {
        let ptx = format!(
            ".version 8.0\n.target sm_90\n.const .align 16 .b8 _ZN3app3simE[{size}];\n\
             .entry _Z4stepi(.param .u32 n) {{ ld.const.u32 %r1, [x]; }}"
        );
        assert_eq!(verdict(("a.cu", &left), ("a.ptx", &ptx)), expected);
        let cubin = format!("{}variable _ZN3app3simE size={size}", layout("sm_90", "_Z4stepi", &[(0, 4)]));
        assert_eq!(verdict(("a.cu", &left), ("a.cubin", &cubin)), expected);
    }
    let host = "struct Sim { bool on; float colour[4]; };\nvoid step(int n);";
    assert_eq!(verdict(("host.cpp", host), ("a.cu", &left)), Verdict::Mismatch);

    let table = |declaration: &str| format!("{declaration};\n__global__ void step(int n) {{}}");
    let defined = table("__constant__ float taps[8]");
    assert_eq!(
        verdict(("a.cu", &defined), ("b.cu", &table("extern __constant__ float taps[]"))),
        Verdict::Match
    );
}

/// The symbols are those of nvcc 12.9 and clang 22 with relocatable device code.
#[test]
fn static_kernels_and_instances_find_their_symbols() {
    let source = "static __global__ void st(int n) {}
        namespace { __global__ void anon(int n) {} }
        template <bool B, int N> __global__ void flag(int n) {}
        enum E { A, B }; constexpr int kTwo = 2;
        template <E e, char c, int N = 1> struct Tile { int v[N + e]; };
        template <E e, char c, int N = 1> __global__ void tile(Tile<e, c, N> t) {}
        template __global__ void tile<B, 'a'>(Tile<B, 'a'>);
        template __global__ void tile<A, 'b', kTwo>(Tile<A, 'b', 2>);";
    let with = |static_symbol: &str, tile_size: u64| {
        let kernels = [
            (static_symbol, 4),
            ("__nv_static_25__82a934ac_4_d_cu_87b82ecf__ZN36_GLOBAL__N__82a934ac_4_d_cu_87b82ecf4anonEi", 4),
            ("_Z4flagILb1ELi4EEvi", 4),
            ("_Z4flagILb0ELi4EEvi", 4),
            ("_Z4tileIL1E1ELc97ELi1EEv4TileIXT_EXT0_EXT1_EE", tile_size),
            ("_Z4tileIL1E0ELc98ELi2EEv4TileIXT_EXT0_EXT1_EE", tile_size),
        ];
        let binary: String =
            kernels.iter().map(|(symbol, size)| layout("sm_90", symbol, &[(0, *size)])).collect();
        compared(&[("d.cu", source)], &[("d.o", &binary)])
    };
    for symbol in ["__nv_static_25__82a934ac_4_d_cu_87b82ecf__Z2sti", "_ZL2sti__intern__c2e4a9b6f0d13357"] {
        let comparison = with(symbol, 8);
        assert_eq!((comparison.verdict, comparison.pairs.len()), (Verdict::Match, 6), "{comparison:#?}");
    }
    let stale = with("_ZL2sti.intern.c2e4a9b6f0d13357", 12);
    assert_eq!(stale.pairs.iter().filter(|pair| pair.verdict == Verdict::Mismatch).count(), 2);
}
