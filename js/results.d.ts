// Generated from core by core/tests/it/declarations. Do not edit.

/**
 * One instruction of the listing that moves bytes of a parameter.
 */
export type Access = {
/**
 * Within the parameter. On AMD a load can start in an earlier one, and then this is negative.
 */
offset: number,
/**
 * Within a kernel's argument block.
 */
block_offset: number | null,
/**
 * The bytes that it moves.
 */
size: number,
/**
 * Such as `ld.param.v2.b32` or `s_load_dwordx4`.
 */
opcode: string,
/**
 * Whose instruction it is.
 */
site: Site,
/**
 * Why it has this form, in a sentence or two.
 */
reason: string, };

/**
 * How much is known of an access.
 */
export type AccessKind = "exact" | "possible" | "indexed" | "escape" | "launch";

/**
 * One function of the code.
 */
export type AnnotatedFunction = {
/**
 * Its symbol, or for code that was pasted without one, its name in the source.
 */
name: string,
/**
 * A mangled name in readable form.
 */
demangled: string | null,
/**
 * Where it starts in the code, counted from 1.
 */
line: number,
/**
 * The GPU, where the code or the options name it.
 */
target: string | null,
/**
 * In SASS, the address of the argument block in constant bank 0.
 */
bank_base: number | null,
/**
 * The file that the names come from; none if they come from the code itself.
 */
source: string | null,
/**
 * The parameters and fields of which no byte can be read; none where that cannot be known.
 */
unread: Array<string> | null,
/**
 * The bytes that they take.
 */
unread_bytes: number | null,
/**
 * In the order of the code.
 */
accesses: Array<CodeAccess>,
/**
 * On AMD, the arguments that are in SGPRs when the kernel starts.
 */
preloaded: Array<RegisterContent>,
/**
 * The parameters that it copies to local memory.
 */
copies: Array<LocalCopy>,
/**
 * Sentences on how far the answer can be taken.
 */
remarks: Array<string>, };

/**
 * What compiled code reads of its parameters. It serialises to the JSON format.
 */
export type Annotation = {
/**
 * Of the JSON format.
 */
version: number,
/**
 * What the code was read as; none if it is no code.
 */
form: Form | null,
/**
 * In the order of the code.
 */
functions: Array<AnnotatedFunction>,
/**
 * Their places are in the code.
 */
diagnostics: Array<Diagnostic>, };

/**
 * The library that a launch goes through.
 */
export type Api = "cuda-driver" | "cuda-runtime" | "hip" | "opencl" | "cupy" | "pycuda" | "pyopencl" | "cuda-core" | "cuda-bindings" | "cudarc" | "cust" | "ocl" | "opencl3" | "level-zero" | "offload" | "optix";

/**
 * Why two sides differ.
 */
export type Cause = "alignment" | "width" | "missing" | "trailing" | "class" | "order" | "pointee" | "address" | "memory" | "refused" | "unknown-value";

/**
 * Every launch that was found, with its verdict. It serialises to the JSON format.
 */
export type Check = {
/**
 * Of the JSON format.
 */
version: number,
/**
 * A mismatch if any launch is, and a match if there are launches, all match, and none can have been skipped.
 */
verdict: Verdict,
/**
 * By file and line.
 */
launches: Array<Launch>,
/**
 * How many more were left out by a comment.
 */
silenced: number,
/**
 * The kernels that no launch was traced to.
 */
unlaunched: Array<Unlaunched>,
/**
 * The files that were not read, or not to their end. `diagnostics` says why.
 */
skipped: Array<string>,
/**
 * What stopped a file from being read, and the errors and warnings of the kernels that are launched.
 */
diagnostics: Array<Diagnostic>, };

/**
 * One instruction that reads, or may read, a parameter.
 */
export type CodeAccess = {
/**
 * In the code, counted from 1.
 */
line: number,
/**
 * How much is known of it.
 */
kind: AccessKind,
/**
 * Within a kernel's argument block; none unless it is exact.
 */
offset: number | null,
/**
 * The bytes that it moves; none for an escape.
 */
size: number | null,
/**
 * What it reads, or where `offset` is none, all that it may read.
 */
reads: Array<string>,
/**
 * For an index, the array that the rest of the address points into.
 */
likely: string | null,
/**
 * For a load of several registers, what each gets.
 */
registers: Array<RegisterContent>,
/**
 * All this in a few words, as the annotated code has it.
 */
comment: string, };

/**
 * The version of an AMDGPU code object.
 */
export type CodeObject = "4" | "5" | "6";

/**
 * What is known about the launch.
 */
export type CompareSettings = {
/**
 * How the arguments travel. By default every size and offset must agree.
 */
transport: Transport | null,
/**
 * Which side is the host's. By default from the languages, or else the left if a transport is given.
 */
launcher: Side | null, };

/**
 * Two reports, function by function. It serialises to the JSON format.
 */
export type Comparison = {
/**
 * Of the JSON format.
 */
version: number,
/**
 * A mismatch if any pair is. A match if every pair is, and the pairs stand for both sides.
 */
verdict: Verdict,
/**
 * Why the verdict is unknown, where no pair's is.
 */
reason: string | null,
/**
 * What sets the left side apart: its file's name, or the settings that differ.
 */
left: string,
/**
 * The same for the right side.
 */
right: string,
/**
 * Which side is the host's, if that is known.
 */
launcher: Side | null,
/**
 * The functions that were compared.
 */
pairs: Array<Pair>,
/**
 * The left side's kernels that have no partner.
 */
only_left: Array<string>,
/**
 * The right side's kernels that have no partner.
 */
only_right: Array<string>,
/**
 * The left report's errors and warnings.
 */
left_diagnostics: Array<Diagnostic>,
/**
 * The right report's errors and warnings.
 */
right_diagnostics: Array<Diagnostic>, };

/**
 * The compiler of a source language.
 */
export type Compiler = "nvcc" | "clang";

/**
 * What makes a compiler keep a parameter in local memory.
 */
export type CopyCause = "indexed-read" | "indexed-write" | "address";

/**
 * What a buffer holds.
 */
export type Decoded = {
/**
 * Each scalar that the buffer holds whole, in order, up to 32,768.
 */
values: Array<DecodedValue>,
/**
 * Why the buffer's length is wrong for the kernel, if it is.
 */
length_error: string | null,
/**
 * What the offsets take for granted.
 */
assumptions: Array<string>, };

/**
 * One scalar of a buffer.
 */
export type DecodedValue = {
/**
 * The parameter's name and the way into it.
 */
path: string,
/**
 * As written.
 */
type: string,
/**
 * Within the buffer.
 */
offset: number,
/**
 * As its type reads.
 */
value: string, };

/**
 * Something that the user should know about the input.
 */
export type Diagnostic = {
/**
 * How much it matters.
 */
severity: Severity,
/**
 * A stable name for its kind, such as `unknown-type`.
 */
code: string,
/**
 * What was found.
 */
message: string,
/**
 * What to do about it.
 */
help: string | null,
/**
 * The function that it concerns.
 */
function: string | null,
/**
 * The included file that it is in; none for the request's own text.
 */
file: string | null,
/**
 * Counted from 1; none if it has no place in the text.
 */
line: number | null,
/**
 * Counted from 1, in characters.
 */
column: number | null,
/**
 * The line that it ends on.
 */
end_line: number | null,
/**
 * The column just after its last character.
 */
end_column: number | null,
/**
 * The type whose size and alignment would settle it, through the `assume` option.
 */
missing_type: string | null, };

/**
 * One disagreement.
 */
export type Difference = {
/**
 * The first byte that differs: in the block for kernels, in the parameter for device functions.
 */
byte: number,
/**
 * Why.
 */
cause: Cause,
/**
 * Only an error is a mismatch.
 */
severity: Severity,
/**
 * The field on the left, if there is one.
 */
left: Place | null,
/**
 * The field on the right, if there is one.
 */
right: Place | null,
/**
 * What is wrong, in a sentence.
 */
message: string,
/**
 * What to do, in a sentence.
 */
fix: string, };

/**
 * A member of a parameter.
 */
export type Field = {
/**
 * What `offsetof` accepts.
 */
path: string,
/**
 * As written.
 */
type: string,
/**
 * Within the parameter. For a bit-field, of the byte that holds its first bit.
 */
offset: number | null,
/**
 * For a bit-field, the bytes that it touches.
 */
size: number | null,
/**
 * For a bit-field, its first bit within the byte at `offset`.
 */
bit_offset: number | null,
/**
 * For a bit-field, its width.
 */
bit_width: number | null,
/**
 * What kind of scalar it is, or its elements are; none for a struct, or where that is not known.
 */
class: ScalarClass | null,
/**
 * The counts of an array or a vector, outermost first; empty for anything else.
 */
dimensions: Array<number>,
/**
 * The included file that declares it; none for the request's own text.
 */
file: string | null,
/**
 * Of its declaration, counted from 1; none if it is built in.
 */
line: number | null,
/**
 * Counted from 1, in characters.
 */
column: number | null, };

/**
 * A named text.
 */
export type File = {
/**
 * Its name or path.
 */
name: string,
/**
 * Its content.
 */
text: string, };

/**
 * A kind of compiled code.
 */
export type Form = "ptx" | "sass" | "gcn" | "llvm";

/**
 * A kernel, a device function or a struct. Sizes are bytes, and none where they cannot be known.
 */
export type Function = {
/**
 * As written; the symbol, for IR and binaries.
 */
name: string,
/**
 * A mangled name in readable form.
 */
demangled: string | null,
/**
 * What it is.
 */
kind: Kind,
/**
 * What a launcher passes: up to the last parameter's end on NVIDIA, the kernarg segment on AMD.
 */
size: number | null,
/**
 * The alignment of that block.
 */
align: number | null,
/**
 * On AMD, the segment's size if the kernel needs no hidden argument.
 */
size_without_hidden: number | null,
/**
 * The parameters as written.
 */
params: Array<Param>,
/**
 * The result, unless it is void.
 */
result: Param | null,
/**
 * The arguments that the launcher appends.
 */
hidden: Array<HiddenArgument>,
/**
 * The LLVM signature that it lowers to.
 */
signature: string | null,
/**
 * The struct that out-argument rewriting returns, as LLVM spells it.
 */
rewritten_return: string | null,
/**
 * How many register-sized pieces the callee receives.
 */
piece_count: number | null,
/**
 * How many loads read them.
 */
load_count: number | null,
/**
 * The parameters and fields of which the body can read no byte; none without a body.
 */
unread: Array<string> | null,
/**
 * Why llc's instructions may differ from the listing. Offsets and sizes hold regardless.
 */
approximate: string | null,
/**
 * Sentences on how far the answer can be taken.
 */
remarks: Array<string>,
/**
 * What its numbers take for granted. They are certain where this is empty.
 */
assumptions: Array<string>,
/**
 * The structs behind a kernel's pointers, and those of the constants that it names.
 */
reaches: Array<Reached>,
/**
 * The included file that declares it; none for the request's own text.
 */
file: string | null,
/**
 * Of its declaration, counted from 1; none if it is built in.
 */
line: number | null,
/**
 * Counted from 1, in characters.
 */
column: number | null, };

/**
 * An argument that the launcher adds on AMD.
 */
export type HiddenArgument = {
/**
 * As the code object's metadata names it.
 */
kind: string,
/**
 * Within the kernarg segment.
 */
offset: number,
/**
 * The bytes that it takes.
 */
size: number, };

/**
 * The host, whose C++ ABI the device code follows.
 */
export type Host = "linux" | "linux-arm64" | "windows";

/**
 * The language of the host code.
 */
export type HostLanguage = "c" | "rust" | "python" | "numpy";

/**
 * Which part of the AMDGPU back end turns kernel arguments into loads.
 */
export type KernargLowering = "ir" | "dag";

/**
 * What an entry of a report is.
 */
export type Kind = "kernel" | "device" | "record";

/**
 * What the text is written in.
 */
export type Language = "llvm" | "cuda" | "hip" | "opencl" | "rust" | "ptx" | "metadata" | "layout" | "c" | "c++" | "python";

/**
 * One call that launches a kernel.
 */
export type Launch = {
/**
 * The library that it goes through.
 */
api: Api,
/**
 * The kernel's plain name, unless it could be one of several. For a copy to a variable, that variable's.
 */
kernel: string | null,
/**
 * Whether it sends what the kernel reads.
 */
verdict: LaunchVerdict,
/**
 * Why it is neither a match nor a mismatch, or which of several kernels the differences are with.
 */
reason: string | null,
/**
 * Errors first.
 */
differences: Array<LaunchDifference>,
/**
 * What the choice of the kernel, and the numbers of either side, take for granted.
 */
assumptions: Array<string>,
/**
 * What lies behind its arguments and could not be seen, such as the type of an array's elements.
 */
unchecked: Array<string>,
/**
 * The builds in which it has this verdict, if it has a better one in another.
 */
builds: Array<string>,
/**
 * The file's name.
 */
file: string,
/**
 * Of its first character.
 */
line: number,
/**
 * Of its first character.
 */
column: number,
/**
 * The line that it ends on.
 */
end_line: number,
/**
 * The column just after its last character.
 */
end_column: number, };

/**
 * One disagreement between a launch and its kernel.
 */
export type LaunchDifference = {
/**
 * Only an error is a mismatch.
 */
severity: Severity,
/**
 * Why.
 */
cause: Cause,
/**
 * The name of the kernel's parameter, if it has one for this.
 */
parameter: string | null,
/**
 * What is wrong, in a sentence.
 */
message: string,
/**
 * What to do, in a sentence.
 */
fix: string,
/**
 * Replacements that make that change together. Empty where it is not mechanical.
 */
edits: Array<LaunchEdit>,
/**
 * The argument, or the call that sets it; the launch, for one that is missing.
 */
sent: SourcePlace,
/**
 * The parameter or its member; the kernel, for an argument too many.
 */
read: SourcePlace,
/**
 * The text that decides the type that is sent, where it is known.
 */
decided: SourcePlace | null, };

/**
 * A replacement of some text in a file.
 */
export type LaunchEdit = {
/**
 * The text that is there now.
 */
original: string,
/**
 * The text to put there.
 */
replacement: string,
/**
 * The file's name.
 */
file: string,
/**
 * Of its first character.
 */
line: number,
/**
 * Of its first character.
 */
column: number,
/**
 * The line that it ends on.
 */
end_line: number,
/**
 * The column just after its last character.
 */
end_column: number, };

/**
 * The outcome for one launch.
 */
export type LaunchVerdict = "match" | "mismatch" | "partial" | "unknown";

/**
 * A parameter that is copied to local memory.
 */
export type LocalCopy = {
/**
 * Its name.
 */
param: string,
/**
 * How many of its bytes were followed into local memory.
 */
size: number,
/**
 * Of the first store.
 */
line: number,
/**
 * None where the code shows no cause, as without optimisation.
 */
cause: CopyCause | null,
/**
 * The line that needs the copy.
 */
cause_line: number | null, };

/**
 * How offsets are written for people. JSON always has numbers.
 */
export type Offsets = "decimal" | "hex" | "address";

/**
 * The toolchain and the other settings. What is left out follows the text.
 */
export type Options = {
/**
 * By default from the file's extension, else from its content.
 */
lang: Language | null,
/**
 * A GPU such as `sm_90` or `gfx942`. By default from the module, else by language.
 */
target: string | null,
/**
 * The back ends' release.
 */
llvm: Release,
/**
 * By default nvcc for CUDA, and clang otherwise.
 */
compiler: Compiler | null,
/**
 * The host.
 */
host: Host,
/**
 * The CUDA toolkit.
 */
cuda: Toolkit,
/**
 * Macros, as `NAME` or `NAME=VALUE`.
 */
defines: Array<string>,
/**
 * Macros to undefine, after `defines` and the toolchain's own.
 */
undefines: Array<string>,
/**
 * Headers to read before the text.
 */
include: Array<string>,
/**
 * By default C++17, C17 or OpenCL C 2.0. An edition of another language than the text's is ignored.
 */
std: Standard | null,
/**
 * Types that the text lacks, as `NAME=SIZE:ALIGN` in bytes or as `NAME=OTHER_TYPE`.
 */
assume: Array<string>,
/**
 * Template functions to answer for, as `name<float, 4>`, and types or constants whose struct is wanted.
 */
instantiate: Array<string>,
/**
 * Parameters that are never read: a name or a position from 0, after `FUNCTION:` to pick one function.
 * A path such as `p.table` marks one field.
 */
unused: Array<string>,
/**
 * The listing reads every field, and not only those that the body may read.
 */
every_field: boolean,
/**
 * How offsets are written for people.
 */
offsets: Offsets,
/**
 * Pointer parameters that are only written, named as in `unused`. `=TYPE` gives what is stored.
 */
out: Array<string>,
/**
 * By default from the module.
 */
pointers: Pointers | null,
/**
 * By default from the module, else HSA.
 */
os: Os | null,
/**
 * By default from the module, else the release's own.
 */
code_object: CodeObject | null,
/**
 * The hidden arguments: `all`, `none` or a number of bytes. By default from the function's attributes.
 */
hidden: string | null,
/**
 * How kernel arguments become loads.
 */
kernarg_lowering: KernargLowering,
/**
 * How many leading kernel arguments to preload into SGPRs.
 */
preload: number, };

/**
 * The operating system of an AMDGPU triple.
 */
export type Os = "amdhsa" | "mesa3d" | "none";

/**
 * One function, struct or variable on each side.
 */
export type Pair = {
/**
 * The left function's name.
 */
left: string,
/**
 * The right function's name.
 */
right: string,
/**
 * The name of the file that the left one was read from.
 */
left_file: string,
/**
 * The same for the right one.
 */
right_file: string,
/**
 * Whether they agree.
 */
verdict: Verdict,
/**
 * Errors first. What has only moved because of an earlier one is left out.
 */
differences: Array<Difference>,
/**
 * What either side's numbers take for granted.
 */
assumptions: Array<string>,
/**
 * What could not be compared, because compiled code holds only a size for it.
 */
unchecked: Array<string>, };

/**
 * A parameter or a result.
 */
export type Param = {
/**
 * As written, or else its position from 0.
 */
name: string,
/**
 * As written.
 */
type: string,
/**
 * Within a kernel's argument block.
 */
offset: number | null,
/**
 * The bytes that it takes.
 */
size: number | null,
/**
 * The alignment that it is passed at, which need not be its type's.
 */
align: number | null,
/**
 * The bytes within it that hold no data.
 */
padding: number | null,
/**
 * How it travels, in words.
 */
passing: string | null,
/**
 * On AMD, the registers and stack slots that carry it: `v0`, `s4`, `stack+8`.
 */
registers: Array<string>,
/**
 * Its members at every depth. An array is one entry.
 */
fields: Array<Field>,
/**
 * There are more members than `fields` lists.
 */
fields_truncated: boolean,
/**
 * What kind of scalar it is, or its elements are; none for a struct, or where that is not known.
 */
class: ScalarClass | null,
/**
 * The counts of an array or a vector, outermost first; empty for anything else.
 */
dimensions: Array<number>,
/**
 * The included file that declares it; none for the request's own text.
 */
file: string | null,
/**
 * Of its declaration, counted from 1; none if it is built in.
 */
line: number | null,
/**
 * Counted from 1, in characters.
 */
column: number | null,
/**
 * What the back end splits it into.
 */
pieces: Array<Piece>,
/**
 * The instructions of the listing that move it.
 */
accesses: Array<Access>,
/**
 * It is so large that those two leave out repeats.
 */
plan_truncated: boolean, };

/**
 * A part of a value that one register holds.
 */
export type Piece = {
/**
 * Within the parameter.
 */
offset: number,
/**
 * In bytes.
 */
size: number,
/**
 * As LLVM's back ends spell it, such as `f32` or `v2i16`.
 */
type: string,
/**
 * On AMD, the register or stack slot that it arrives in.
 */
register: string | null, };

/**
 * A field of one side. For a difference behind a pointer, the pointer.
 */
export type Place = {
/**
 * The parameter's name and the way into it.
 */
path: string,
/**
 * As written.
 */
type: string,
/**
 * Counted like [`Difference::byte`].
 */
offset: number,
/**
 * In bytes.
 */
size: number, };

/**
 * The width of NVPTX pointers.
 */
export type Pointers = "64" | "short" | "32";

/**
 * A struct that a kernel reads without taking it by value.
 */
export type Reached = {
/**
 * The pointer, as `p` or `p.rays`, or the constant.
 */
path: string,
/**
 * Which of the two that is.
 */
route: Route,
/**
 * The name of its entry among the report's records.
 */
record: string,
/**
 * In bytes.
 */
size: number, };

/**
 * The arguments in one register.
 */
export type RegisterContent = {
/**
 * As the code names it.
 */
register: string,
/**
 * Empty for padding.
 */
reads: Array<string>, };

/**
 * The LLVM release whose back ends are modelled. The newest comes first.
 */
export type Release = "23" | "22" | "21" | "20" | "19" | "18" | "17" | "16" | "15" | "14" | "13" | "12" | "11" | "10" | "9" | "8";

/**
 * Everything that is known about one input under one toolchain. It serialises to the JSON format.
 */
export type Report = {
/**
 * Of the JSON format.
 */
version: number,
/**
 * What the text was read as.
 */
language: Language,
/**
 * The GPU.
 */
target: string,
/**
 * For compiled input, the GPUs that it holds code for.
 */
available_targets: Array<string>,
/**
 * The back ends' release.
 */
llvm: Release,
/**
 * Whose layout rules apply.
 */
compiler: Compiler,
/**
 * The host.
 */
host: Host,
/**
 * The kernels and device functions, in order.
 */
functions: Array<Function>,
/**
 * The structs that the text defines, each as an entry with one parameter.
 */
records: Array<Function>,
/**
 * The included files that were not found, as the text names them.
 */
missing_headers: Array<string>,
/**
 * The macros that nothing defines, and that change a layout or hide a kernel.
 */
switches: Array<string>,
/**
 * In the order of the text.
 */
diagnostics: Array<Diagnostic>, };

/**
 * How a struct reaches a kernel, other than as a parameter.
 */
export type Route = "pointer" | "constant";

/**
 * How a scalar's bits are read.
 */
export type ScalarClass = "bool" | "signed" | "unsigned" | "float" | "bfloat" | "pointer" | "bits";

/**
 * How much a diagnostic matters.
 */
export type Severity = "error" | "warning" | "note";

/**
 * One side of a comparison.
 */
export type Side = "left" | "right";

/**
 * Whose instruction an access is.
 */
export type Site = "callee" | "caller";

/**
 * A part of a file. Lines and columns count from 1, and columns count characters.
 */
export type SourcePlace = {
/**
 * The file's name.
 */
file: string,
/**
 * Of its first character.
 */
line: number,
/**
 * Of its first character.
 */
column: number,
/**
 * The line that it ends on.
 */
end_line: number,
/**
 * The column just after its last character.
 */
end_column: number, };

/**
 * The edition of C, C++ or OpenCL C.
 */
export type Standard = "c++11" | "c++14" | "c++17" | "c++20" | "c++23" | "c99" | "c11" | "c17" | "c23" | "cl1.2" | "cl2.0" | "cl3.0";

/**
 * The CUDA toolkit, which decides some built-in types.
 */
export type Toolkit = "12" | "13";

/**
 * How arguments travel from the host to the kernel, which decides what is harmless.
 */
export type Transport = "pointers" | "packed" | "opencl" | "hsa";

/**
 * A kernel that no listed launch may name.
 */
export type Unlaunched = {
/**
 * Where it is defined.
 */
file: string,
/**
 * Counted from 1.
 */
line: number,
/**
 * Its plain name.
 */
kernel: string, };

/**
 * The outcome of a comparison.
 */
export type Verdict = "match" | "mismatch" | "unknown";

/**
 * What a wrapper's call does.
 */
export type WrapperRole = "compile" | "get-kernel" | "set-argument" | "append" | "launch" | "returns";
