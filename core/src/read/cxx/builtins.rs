//! Types that need no header, as the source text that defines them. Each is read when it is first named.
//!
//! Only what decides a layout or a passing mode is written. The sizes are held by the `nvcc` recording.

use crate::abi::layout::Dialect;
use crate::base::options::{Host, Language, Toolkit};

/// Namespaces whose members can be built in.
pub(super) const NAMESPACES: [&str; 6] = ["std", "cuda", "thrust", "cutlass", "at", "c10"];

const LANES: [(&str, &str, u32); 12] = [
    ("char", "signed char", 1),
    ("uchar", "unsigned char", 1),
    ("short", "short", 2),
    ("ushort", "unsigned short", 2),
    ("int", "int", 4),
    ("uint", "unsigned int", 4),
    ("long", "long", 8),
    ("ulong", "unsigned long", 8),
    ("longlong", "long long", 8),
    ("ulonglong", "unsigned long long", 8),
    ("float", "float", 4),
    ("double", "double", 8),
];

/// `namespace` is empty for the global one.
pub(super) fn definition(namespace: &str, name: &str, dialect: &Dialect) -> Option<String> {
    let alias = |target: &str| Some(format!("typedef {target} {name};"));
    if matches!(namespace, "" | "std")
        && let Some(target) = integer(name, dialect)
    {
        return alias(&target);
    }
    match (namespace, name) {
        ("", _) if dialect.language == Language::OpenCl => opencl_vector(name),
        ("", _) => vector(name, dialect).or_else(|| runtime(name, dialect)),
        // libcu++'s complex is aligned to its size, unlike the standard library's.
        ("cuda", "std") => {
            Some("namespace std { using namespace ::std; using ::thrust::complex; }".to_owned())
        }
        ("cutlass", "half_t" | "bfloat16_t") => {
            Some(format!("struct alignas(2) {name} {{ uint16_t storage; }};"))
        }
        ("cutlass", "float_e4m3_t" | "float_e5m2_t") => {
            Some(format!("struct {name} {{ uint8_t storage; }};"))
        }
        ("at" | "c10", "Half" | "BFloat16") => Some(format!("struct alignas(2) {name} {{ uint16_t x; }};")),
        ("std" | "thrust", _) => library(name, namespace).map(str::to_owned),
        _ => None,
    }
}

fn integer(name: &str, dialect: &Dialect) -> Option<String> {
    let wide = if dialect.target.host == Host::Windows && dialect.language != Language::OpenCl {
        "long long"
    } else {
        "long"
    };
    let (sign, stem) = name.strip_prefix('u').map_or(("", name), |stem| ("unsigned ", stem));
    Some(match (sign, stem.replace("_least", "").as_str()) {
        ("", "int8_t") => "signed char".to_owned(),
        (_, "int8_t") | ("unsigned ", "char") => format!("{sign}char"),
        (_, "int16_t") | ("unsigned ", "short") => format!("{sign}short"),
        (_, "int32_t") | ("unsigned ", "int") => format!("{sign}int"),
        (_, "int64_t" | "intptr_t" | "intmax_t") | ("", "ptrdiff_t" | "ssize_t") => format!("{sign}{wide}"),
        ("unsigned ", "long") => "unsigned long".to_owned(),
        ("", "size_t") => format!("unsigned {wide}"),
        ("", "__int128_t") => "__int128".to_owned(),
        ("", "__uint128_t") => "unsigned __int128".to_owned(),
        _ => return None,
    })
}

fn split_count(name: &str) -> Option<(&str, u32)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, name[stem.len()..].parse().ok()?))
}

fn opencl_vector(name: &str) -> Option<String> {
    let (stem, count) = split_count(name).filter(|(_, count)| [2, 3, 4, 8, 16].contains(count))?;
    let is_lane = stem == "half" || (LANES.iter().any(|lane| lane.0 == stem) && !stem.ends_with("longlong"));
    is_lane.then(|| format!("typedef {stem} {name} __attribute__((ext_vector_type({count})));"))
}

fn vector(name: &str, dialect: &Dialect) -> Option<String> {
    let is_nvidia = dialect.target.gpu.is_nvidia();
    let stated = [("_16a", 16), ("_32a", 32)]
        .into_iter()
        .find_map(|(suffix, align)| Some((name.strip_suffix(suffix)?, align)));
    let (stem, count) =
        split_count(stated.map_or(name, |stated| stated.0)).filter(|(_, count)| (1..=4).contains(count))?;
    let &(_, lane, size) = LANES.iter().find(|lane| lane.0 == stem)?;
    let size =
        if lane.ends_with("long") && !stem.ends_with("longlong") && dialect.target.host == Host::Windows {
            4
        } else {
            size
        };
    let natural = if is_nvidia { (size * count).min(16) } else { size * count };
    // On Windows a stated alignment survives packing, so it is stated only where the headers do.
    let align = stated.map(|stated| stated.1).or((count % 2 == 0).then_some(natural));
    let align = align.map(|bytes| format!("alignas({bytes})")).unwrap_or_default();
    let members = format!("{lane} {};", ["x", "y", "z", "w"][..count as usize].join(", "));
    // HIP keeps the lanes in a union in a base class, which decides how a device function takes them.
    Some(match is_nvidia {
        true => format!("struct {align} {name} {{ {members} }};"),
        false => format!(
            "struct {align} {name}_base {{ union {{ struct {{ {members} }}; {lane} data[{count}]; }}; }}; \
             struct {name} : {name}_base {{}};"
        ),
    })
}

fn runtime(name: &str, dialect: &Dialect) -> Option<String> {
    let alias = |target: &str| Some(format!("typedef {target} {name};"));
    let record = |align: u32, members: &str| Some(format!("struct alignas({align}) {name} {{ {members} }};"));
    let plain = |members: &str| Some(format!("struct {name} {{ {members} }};"));
    let is_nvidia = dialect.target.gpu.is_nvidia();
    let copied = if is_nvidia { format!("{name}(const {name} &);") } else { String::new() };
    let stem = ["__nv_", "__hip_", "cuda", "hip", "CU", "cu"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or_default();
    match (name, stem) {
        ("dim3", _) => plain("unsigned int x, y, z; dim3(unsigned int = 1);"),
        ("half", _) => alias("__half"),
        ("half2", _) => alias("__half2"),
        ("nv_bfloat16" | "nv_bfloat162", _) => alias(&format!("__{name}")),
        // In HIP the bits share a union with `_Float16`, so the struct is not unwrapped.
        ("__half", _) if !is_nvidia => plain("union { _Float16 data; unsigned short __x; };"),
        ("__half" | "__half_raw", _) | (_, "bfloat16" | "bfloat16_raw") => record(2, "unsigned short __x;"),
        ("__half2", _) => record(4, &format!("__half x, y; {copied}")),
        (_, "bfloat162") => record(4, &format!("{} x, y; {copied}", name.trim_end_matches('2'))),
        (_, "fp8_storage_t") => alias("uint8_t"),
        (_, "fp8x2_storage_t") => alias("uint16_t"),
        (_, "fp8x4_storage_t") => alias("uint32_t"),
        _ if ["fp8_e", "fp6_e", "fp4_e", "fp4x2_e"].iter().any(|start| stem.starts_with(start)) => {
            record(1, "uint8_t __x;")
        }
        _ if ["fp8x2_e", "fp6x2_e", "fp4x4_e"].iter().any(|start| stem.starts_with(start)) => {
            record(2, "uint16_t __x;")
        }
        _ if ["fp8x4_e", "fp6x4_e"].iter().any(|start| stem.starts_with(start)) => record(4, "uint32_t __x;"),
        (_, "Complex" | "FloatComplex") => alias("float2"),
        (_, "DoubleComplex") => alias("double2"),
        ("CUtensorMap", _) => {
            record(if dialect.target.toolkit == Toolkit::Cuda12 { 64 } else { 128 }, "uint64_t opaque[16];")
        }
        (_, "TextureObject_t" | "SurfaceObject_t" | "texObject" | "surfObject" | "deviceptr")
            if is_nvidia =>
        {
            alias("unsigned long long")
        }
        (
            _,
            "TextureObject_t" | "SurfaceObject_t" | "Deviceptr_t" | "Stream_t" | "Event_t" | "Array_t"
            | "stream" | "event",
        ) => alias("void *"),
        (_, "Error_t") => alias("int"),
        (_, "Extent") => plain("size_t width, height, depth;"),
        (_, "Pos") => plain("size_t x, y, z;"),
        (_, "PitchedPtr") => plain("void *ptr; size_t pitch, xsize, ysize;"),
        _ => None,
    }
}

fn library(name: &str, namespace: &str) -> Option<&'static str> {
    Some(match name {
        "pair" => "template <class A, class B> struct pair { A first; B second; pair(); };",
        "complex" if namespace == "thrust" => {
            "template <class T> struct alignas(2 * sizeof(T)) complex { T real, imag; complex(); };"
        }
        "device_ptr" => "template <class T> struct device_ptr { T *pointer; device_ptr(); };",
        _ if namespace == "thrust" => return None,
        "array" => {
            "template <class T, size_t N> struct array { T elements[N]; }; template <class T> struct array<T, 0> {};"
        }
        "complex" => "template <class T> struct complex { T real, imag; complex(); };",
        "byte" => "enum class byte : unsigned char {};",
        "nullptr_t" => "typedef void *nullptr_t;",
        "initializer_list" => "template <class T> struct initializer_list { const T *begin; size_t size; };",
        "integral_constant" => {
            "template <class T, T V> struct integral_constant { static constexpr T value = V; };"
        }
        "bool_constant" => "template <bool V> using bool_constant = integral_constant<bool, V>;",
        "true_type" => "using true_type = bool_constant<true>;",
        "false_type" => "using false_type = bool_constant<false>;",
        "conditional" => {
            "template <bool C, class A, class B> struct conditional { using type = A; }; \
             template <class A, class B> struct conditional<false, A, B> { using type = B; };"
        }
        "conditional_t" => {
            "template <bool C, class A, class B> using conditional_t = typename conditional<C, A, B>::type;"
        }
        "enable_if" => {
            "template <bool C, class T = void> struct enable_if {}; template <class T> struct enable_if<true, T> { using type = T; };"
        }
        "enable_if_t" => {
            "template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;"
        }
        "is_same" => {
            "template <class A, class B> struct is_same : false_type {}; template <class A> struct is_same<A, A> : true_type {};"
        }
        "is_same_v" => "template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;",
        "remove_const_t" => "template <class T> using remove_const_t = typename remove_cv<T>::type;",
        "remove_cv_t" => "template <class T> using remove_cv_t = typename remove_cv<T>::type;",
        "remove_cv" => {
            "template <class T> struct remove_cv { using type = T; }; template <class T> struct remove_cv<const T> { using type = T; };"
        }
        "max" => "constexpr auto max(auto a, auto b) { return a < b ? b : a; }",
        "min" => "constexpr auto min(auto a, auto b) { return b < a ? b : a; }",
        _ => return None,
    })
}
