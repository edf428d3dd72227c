//! Every limit on input. `docs/reference.md` lists them for users.

/// Of one file, and of all that one file includes or decompresses to.
pub const INPUT_BYTES: usize = 256 << 20;
/// Of C, C++ and Rust text, which costs more to read than IR.
pub(crate) const SOURCE_BYTES: usize = 64 << 20;
/// Of types, expressions, macros and includes. Checked before recursing: a stack overflow traps in wasm.
pub(crate) const NESTING: usize = 128;
/// How often the C++ parser may read each token, on average, while it tries readings of ambiguous code.
pub(crate) const PARSE_STEPS_PER_TOKEN: usize = 64;
/// Of Rust's syntax, for which syn's frames are large. Unoptimised, they fill wasm's stack much sooner.
#[cfg(feature = "rust")]
pub(crate) const RUST_NESTING: usize =
    if cfg!(all(debug_assertions, target_arch = "wasm32")) { 22 } else { 64 };
/// Of one chain of Rust operators or calls, whose tree is as high as the chain is long.
#[cfg(feature = "rust")]
pub(crate) const RUST_CHAIN_TOKENS: usize = 1 << 10;
/// Steps of following one host function, with the calls that it makes.
pub(crate) const RUN_STEPS: usize = 2_000_000;
pub(crate) const RUN_STEPS_NAME: &str = "2 million steps for one function";
/// The same while it is only being found out which functions matter.
pub(crate) const SCOUTING_RUN_STEPS: usize = 300_000;
/// The same for all the functions of one language.
pub(crate) const SEARCH_STEPS: usize = 200_000_000;
pub(crate) const SEARCH_STEPS_NAME: &str = "200 million steps for one project";
/// What a launch counts as, for the work of judging it.
pub(crate) const STEPS_PER_LAUNCH: usize = 200;
/// How often a function is run while more is learnt of the others.
pub(crate) const RUNS_PER_FUNCTION: usize = 8;
/// Of the host's calls that are followed.
pub(crate) const CALL_DEPTH: usize = 48;
pub(crate) const CALL_DEPTH_NAME: &str = "48 calls within one another";
/// Of calls of one function. A setter may recurse once for each argument.
pub(crate) const RECURSION: usize = 40;
/// Values that one host expression may have.
pub(crate) const ALTERNATIVES: usize = 1024;
pub(crate) const ALTERNATIVES_NAME: &str = "1,024 values for one expression";
/// Of a loop that is unrolled.
pub(crate) const LOOP_ITERATIONS: usize = 1024;
pub(crate) const LOOP_ITERATIONS_NAME: &str = "1,024 iterations of one loop";
pub(crate) const STACK_NAME: &str = "the stack for calls and expressions within one another";
/// Of one string of the host's.
pub(crate) const TEXT_PIECES: usize = 4096;
pub(crate) const TEXT_BYTES: usize = 8 << 20;
pub(crate) const TEXT_NAME: &str = "4,096 pieces and 8 MiB for one string";

// Past these, the search for launches goes on and knows less: a value becomes unknown, or a choice loses its condition.

/// New nodes of one operation on path conditions.
pub(crate) const GUARD_NODES: usize = 1024;
/// The same, once a run or one launch has made so many in all.
pub(crate) const LATE_GUARD_NODES: usize = 48;
pub(crate) const EARLY_GUARD_WORK: usize = 150_000;
pub(crate) const EARLY_GUARD_WORK_NAME: &str = "work on the conditions of one launch";
/// The same for all the launches of one language, after which each gets less.
pub(crate) const LAUNCHES_GUARD_WORK: usize = 10_000_000;
/// Of the nodes that later runs, and the rest of a long one, find again in place of making their own.
pub(crate) const SHARED_GUARD_NODES: usize = 14_000;
/// Results of operations on conditions that are found again.
pub(crate) const RECENT_GUARDS: usize = 1 << 14;
/// From so many cases of a `switch` or entries of a table on, their conditions are made together.
pub(crate) const CHAINED_CASES: usize = 16;
/// Nodes of a path's condition, up to which it remembers the checks that it has passed.
pub(crate) const CHECKED_PATH_NODES: usize = 32;
/// Of a condition that is kept as a formula, and of a path from which the ways out are taken.
pub(crate) const CONDITION_NODES: usize = 64;
/// Steps for which a loop is unrolled while it makes no handle and adds no argument.
pub(crate) const IDLE_LOOP_STEPS: usize = 1500;
/// Loops of unknown count within one another, each of which is run twice.
pub(crate) const REPEATED_LOOPS: usize = 3;
/// Passes through such a loop after its first, while values move from one variable to the next.
pub(crate) const LOOP_PASSES: usize = 4;
/// Values that are watched for that.
pub(crate) const LOOP_VALUES: usize = 128;
/// Of unknowns that are worked out from one another. Longer chains are arithmetic, which leads to no handle.
pub(crate) const UNKNOWN_GENERATIONS: usize = 32;
/// Of a string that is compared with others.
pub(crate) const KEY_BYTES: usize = 1024;
/// Lists of arguments for one handle at one launch.
pub(crate) const VARIANTS: usize = 64;
/// Ways of putting together one kernel source, and one build option.
pub(crate) const SOURCE_VARIANTS: usize = 8;
pub(crate) const OPTION_VARIANTS: usize = 32;
/// Pieces of one build's options that are there only under a condition.
pub(crate) const DOUBTFUL_OPTIONS: usize = 48;
/// Functions whose stores in one field are told apart.
pub(crate) const DEPOSITS: usize = 16;
/// Fields on the way to a handle, as in `a->b.c`.
pub(crate) const FIELD_PATH: usize = 12;
/// Sources that are searched for the kernels of one name or pattern, the nearest first.
pub(crate) const KERNEL_TEXTS: usize = 64;
pub(crate) const KERNEL_TEXTS_NAME: &str = "64 sources for one kernel's name";
/// Between two launches that are taken for the two branches of one `if`.
pub(crate) const BRANCH_BYTES: usize = 1000;
/// Errors that are listed for one list of arguments.
pub(crate) const ERRORS_PER_LIST: usize = 16;
/// Of one name, that `compare` tries against each other.
pub(crate) const COMPARED_OVERLOADS: usize = 64;
/// Of the macros that a kernel's parameters turn on and that nothing defines, so many are tried.
pub(crate) const KERNEL_MACROS: usize = 12;
/// Of the parts of an object, and the cells of each, in which a quick look seeks a handle.
pub(crate) const NEAREST_OBJECTS: usize = 32;
/// Objects that are searched for the handles within one value.
pub(crate) const REACHABLE_OBJECTS: usize = 2048;

/// Of the names and prototypes of one cubin's device functions. Many may share one string.
#[cfg(feature = "binary")]
pub(crate) const PROTOTYPE_BYTES: usize = 4 << 20;
pub(crate) const OBJECT_BYTES: u64 = 1 << 48;
/// Of one class, direct or not.
pub(crate) const VIRTUAL_BASES: usize = 256;
/// Empty bases and members of one class that are kept apart from those of their own type.
pub(crate) const EMPTY_SUBOBJECTS: usize = 512;
pub(crate) const PARAMETERS: usize = 1 << 13;
pub(crate) const VECTOR_LANES: u64 = 1 << 10;
pub(crate) const INTEGER_BITS: u32 = 1 << 12;
/// Of C and C++ text with all it includes, once its macros are expanded.
pub(crate) const SOURCE_TOKENS: usize = 24_000_000;
/// Tokens that macros may produce, beyond what the length of the text explains.
pub(crate) const MACRO_TOKENS: usize = 2 << 20;
/// What each token of a file adds to those: honest text expands in proportion to its length.
pub(crate) const MACRO_TOKENS_PER_TOKEN: usize = 16;
/// Invocations that may each pass that limit, and be left unexpanded, before the text is refused.
pub(crate) const ABANDONED_MACROS: usize = 2;
/// Of one unit. A text with more has one cause behind them.
pub(crate) const PREPROCESSOR_DIAGNOSTICS: usize = 100;
/// Of one Python file, or of a notebook's code.
#[cfg(feature = "python")]
pub(crate) const PYTHON_BYTES: usize = 16 << 20;
/// How often a Python file is parsed again without its faulty statements. One fault can hide others.
#[cfg(feature = "python")]
pub(crate) const PYTHON_REPAIRS: usize = 6;
/// Operators, calls and brackets on the way to any part of one Python expression.
#[cfg(feature = "python")]
pub(crate) const PYTHON_OPERATORS: usize = 512;
/// How far the Python walk goes. Past these it goes on, and what it has passed over is unknown.
#[cfg(feature = "python")]
pub(crate) mod python {
    /// Of a function that is followed though it was not seen to concern kernels.
    pub(crate) const HELPER_BYTES: usize = 6000;
    pub(crate) const HELPER_BYTES_NAME: &str = "6,000 bytes for a helper";
    /// Of one call of such a function, with those that it makes.
    pub(crate) const HELPER_STEPS: usize = 800;
    pub(crate) const HELPER_STEPS_NAME: &str = "800 steps for a helper";
    /// After so many, a function follows no more of those, and no longer tells its numbers and conditions apart.
    pub(crate) const CAREFUL_STEPS: usize = 20_000;
    pub(crate) const CAREFUL_STEPS_NAME: &str = "20,000 steps in which a function follows helpers";
    /// The same for one that has not been seen to touch a kernel.
    pub(crate) const SCOUTING_STEPS: usize = 2000;
    /// After so many, a function or a statement of a module follows only the calls that choose a kernel.
    pub(crate) const OPTIONAL_STEPS: usize = 40_000;
    /// Nodes of a test that stays tied to the choices which it looks at.
    pub(crate) const TEST_NODES: usize = 96;
    pub(crate) const HURRIED_TEST_NODES: usize = 6;
    /// Steps of all the runs of one function while more is learnt of the others.
    pub(crate) const SEARCH_SHARE: usize = 60_000;
    /// Of callers within callers that are asked for the types of arguments.
    pub(crate) const TYPE_CALLERS: usize = 5;
    pub(crate) const TYPE_CALLERS_NAME: &str = "5 callers within callers";
    /// Imports through which a handle's users are looked for: a package that exports it, and that package's users.
    /// In a module that is further away, only the calls that have the form of a launch are followed.
    pub(crate) const IMPORT_HOPS: usize = 2;
    /// Lengths of one list, results of one operator, and texts from one formatting that are kept apart.
    pub(crate) const WAYS: usize = 16;
    pub(crate) const LENGTHS_NAME: &str = "16 lengths for one list";
    pub(crate) const BINDINGS_NAME: &str = "16 values for one global";
    /// Of a `range` or a repetition that is spelled out.
    pub(crate) const ITEMS: usize = 256;
    /// Ancestors of one class, and its descendants, among which a member is looked for.
    pub(crate) const RELATIVES: usize = 64;
    /// A longer `range` is run once for all its values, unless the loop's body is short.
    pub(crate) const UNROLLED_RANGE: usize = 4;
    pub(crate) const SHORT_BODY_BYTES: usize = 200;
    pub(crate) const SHORT_BODY_RANGE: usize = 64;
    /// Of the operators within one another through which a use shows a value to be an integer.
    pub(crate) const INTEGER_OPERATORS: usize = 6;
    /// A helper that overruns its share by so many steps is not followed again.
    pub(crate) const COSTLY_OVERRUN: usize = 4 * HELPER_STEPS;
    /// Of a dotted name in a library.
    pub(crate) const NAME_BYTES: usize = 200;
}
/// How far the Rust walk goes. Past these it goes on, and what it has passed over is unknown.
#[cfg(feature = "rust")]
pub(crate) mod rust {
    /// Of one call of a function that was not seen to concern kernels, with those that it makes.
    pub(crate) const HELPER_STEPS: usize = 5000;
    pub(crate) const HELPER_STEPS_NAME: &str = "5,000 steps for a helper";
    /// After so many, a function follows only the calls that a launch depends on.
    pub(crate) const OPTIONAL_STEPS: usize = 100_000;
    /// Of a range or a repetition that is spelled out.
    pub(crate) const ITEMS: usize = 64;
    /// Of the loops within one another that are unrolled, all together.
    pub(crate) const ITERATIONS: usize = 512;
    /// Nodes of a test, and of the condition under which a statement runs.
    pub(crate) const PATH_NODES: usize = 96;
    /// Results of one operator, values of one number and lengths of one list that are kept apart.
    pub(crate) const WAYS: usize = 16;
    /// Of one trait, that a call on a generic type may go to.
    pub(crate) const IMPLEMENTATIONS: usize = 32;
    pub(crate) const IMPLEMENTATIONS_NAME: &str = "32 implementations of one trait";
    /// Of more functions that mention a method's name, only those near its type or near a GPU library may call it.
    pub(crate) const CALLERS: usize = 24;
    /// Of callers within callers that are asked for a module or a source.
    pub(crate) const SOURCE_CALLERS: usize = 4;
    pub(crate) const SOURCE_CALLERS_NAME: &str = "4 callers within callers";
    /// Of structs within one another in which a handle is looked for, and of `Deref`s in a row.
    pub(crate) const TYPE_LEVELS: usize = 4;
}

/// How far the C and C++ walk goes. Past these it goes on, and what it has passed over is unknown.
pub(crate) mod cxx {
    /// Sets of macros under which one file is read.
    pub(crate) const CONFIGURATIONS: usize = 4;
    /// Files that are read for the definition of one name, and for the stores in one field, the nearest first.
    pub(crate) const DEFINING_FILES: usize = 4;
    pub(crate) const STORING_FILES: usize = 8;
    /// Tokens of a function that is followed whatever it does, and of one that may give a name, a source or a handle.
    pub(crate) const TINY_TOKENS: usize = 80;
    pub(crate) const TINY_TOKENS_NAME: &str = "80 tokens for code that was not seen to concern kernels";
    pub(crate) const HELPER_TOKENS: usize = 1500;
    pub(crate) const HELPER_TOKENS_NAME: &str = "1,500 tokens for a helper";
    /// Of such functions within one another.
    pub(crate) const HELPER_DEPTH: usize = 6;
    pub(crate) const HELPER_DEPTH_NAME: &str = "6 helpers within one another";
    /// Functions behind a call that is not followed, whose text is searched for stores.
    pub(crate) const SCANNED_CALLEES: usize = 32;
    /// Of callers within callers that are asked for a source, for options or for an object.
    pub(crate) const OPTIONAL_CALLERS: usize = 3;
    pub(crate) const OPTIONAL_CALLERS_NAME: &str = "3 callers within callers";
    /// After so many, a run follows only the calls that may give a name, a source or a handle.
    pub(crate) const OPTIONAL_STEPS: usize = 50_000;
    pub(crate) const OPTIONAL_STEPS_NAME: &str = "50,000 steps in which a function follows all its helpers";
    /// After so many, it passes over the statements that name no handle and no call that leads to one.
    pub(crate) const UNSKIMMED_STEPS: usize = 10_000;
    /// It does so with a loop of more tokens at any time.
    pub(crate) const UNSKIMMED_LOOP_TOKENS: usize = 80;
    /// Of a run of a wrapper that only makes a program, if its callers are to follow it.
    pub(crate) const COMPILER_STEPS: usize = 30_000;
    /// The same for any other wrapper.
    pub(crate) const WRAPPER_STEPS: usize = 100_000;
    /// After so many in all, a function is not run again until the search is over.
    pub(crate) const SEARCH_SHARE: usize = 100_000;
    /// A method that more files define is not sought through its base.
    pub(crate) const COMMON_METHOD_FILES: usize = 48;
    pub(crate) const GATHERING_NAME: &str =
        "10,000 steps for a function that adds arguments to a wrapper's own lists";
    /// Overriders that one virtual call is followed into.
    pub(crate) const OVERRIDERS: usize = 8;
    /// Of aliases, bases and template arguments within one another.
    pub(crate) const TYPE_DEPTH: usize = 48;
    /// How often a `goto` to an earlier label is taken.
    pub(crate) const BACKWARD_JUMPS: usize = 64;
    /// Past so many possible values a number is unknown: it is then arithmetic, and no index of an argument.
    pub(crate) const NUMBERS: usize = 64;
    /// That a list of numbers or strings may have, before it is only known to have more.
    pub(crate) const LIST_LENGTHS: usize = 12;
    /// Of a declaration's type, among which the names of other types are looked for.
    pub(crate) const DECLARING_TOKENS: usize = 32;
    /// Between two strings of one kernel source.
    pub(crate) const TOKENS_BETWEEN_STRINGS: usize = 12;
    /// From a pointer's name to the string that `dlsym` is given for it.
    pub(crate) const BINDING_TOKENS: usize = 40;
    /// Structs of one file that are laid out together. A generated header may have thousands.
    pub(crate) const NEIGHBOURING_STRUCTS: usize = 64;
    /// Elements of a braced list that are kept.
    pub(crate) const ELEMENTS: usize = 4096;
}
/// Of the steps of semantic analysis that are under way at once. An instantiation or a call takes about five.
pub(crate) const SEMANTIC_DEPTH: usize = 768;
/// Of the stack that those steps may take. Wasm and Windows give 1 MiB, and a test's thread 2 MiB.
pub(crate) const SEMANTIC_STACK_BYTES: usize =
    if cfg!(all(debug_assertions, not(target_arch = "wasm32"))) { 1600 << 10 } else { 768 << 10 };
/// Of a C++ type, counting its pointers, typedefs and template arguments.
pub(crate) const TYPE_DEPTH: usize = 256;
/// Steps of semantic analysis for one kernel, record or host function.
pub(crate) const SEMANTIC_STEPS: usize = 2 << 20;
/// What each token adds to the steps that a whole file may take, which start at three times the above.
pub(crate) const SEMANTIC_STEPS_PER_TOKEN: usize = 16;
/// Functions and instances of host templates that are searched for the launches of template kernels.
pub(crate) const HOST_INSTANCES: usize = 1 << 16;
/// Accesses or leaves of one value that a listing or a probe spells out.
pub(crate) const LISTING_ITEMS: u64 = 1 << 15;
/// The structs that are taken from one module's debug information, besides those of its kernels' parameters.
#[cfg(feature = "binary")]
pub(crate) const DEBUG_RECORDS: usize = 1 << 10;
/// Entries in one parameter's list of fields.
pub(crate) const FIELDS: usize = 1 << 10;
/// Files of flags that one command may name, directly or not.
pub(crate) const OPTION_FILES: usize = 64;
/// Different compile lines of one file that are checked.
pub(crate) const COMPILE_LINES: usize = 8;
/// How often the search for the kernarg pointer may pass through each block of an AMD kernel, on average.
pub(crate) const VISITS_PER_BLOCK: usize = 64;
/// How often an IR body is searched for addresses that a `phi` uses before they are defined.
pub(crate) const IR_BODY_PASSES: usize = 8;
/// The work of following parameters into helpers in source, for each token of the text.
pub(crate) const HELPER_TOKENS_PER_TOKEN: usize = 64;
/// How far from a parameter's name its brackets are looked for. Beyond that, it is taken to be read whole.
pub(crate) const BRACKET_TOKENS: usize = 512;
/// Of the helpers through which a parameter is followed. One that lies deeper is taken to read all of it.
pub(crate) const HELPER_DEPTH: usize = 16;
/// Of a permalink's document, once decompressed.
pub(crate) const PERMALINK_BYTES: usize = 16 << 20;

/// Of an AMD kernel's arguments. Past that, only one example of each repeat is followed to its load.
pub(crate) const KERNARG_LEAVES: u64 = 1 << 11;
/// Of one argument of an AMD device function. A larger one is folded, and only its first parts get a register by name.
pub(crate) const NAMED_REGISTER_LEAVES: u64 = 256;
/// Private pointers of one IR function that are tried as out-arguments. Each costs a pass over the body.
pub(crate) const OUT_CANDIDATES: usize = 64;
/// Of an array, whose empty subobjects are kept apart. Empty bases seldom reach further into an object.
pub(crate) const EMPTY_ELEMENTS: u64 = 32;

/// Pairs that are tried to line up two lists. Past that, they are paired by position.
pub(crate) const LINEUP_PAIRS: usize = 1 << 16;
/// Pointers are compared this far, which also ends a list that points at itself.
pub(crate) const COMPARED_POINTER_DEPTH: usize = 3;
/// Of each of two structs, whose names say whether they are meant for each other.
pub(crate) const COMPARED_MEMBER_NAMES: usize = 16;
/// Names that are kept of a chain of typedefs, which may be of any length.
pub(crate) const TYPEDEF_NAMES: usize = 8;
/// A library holds an object, which holds a compressed bundle, which holds a bundle of code objects.
pub(crate) const CONTAINER_DEPTH: usize = 8;
/// What all the compressed parts of a file may unpack to. One part is held at a time.
pub(crate) const UNPACKED_BYTES: usize = 2 * INPUT_BYTES;
/// How far back a `#pragma pack(pop)` looks for its push, so that each takes constant time.
pub(crate) const PACK_PUSHES: usize = 1024;
/// What opening a file counts as at least, so that a tree of tiny files is bounded too.
pub(crate) const BYTES_PER_INCLUDE: usize = 1024;
/// Steps that every declaration gets, which is more than one without templates takes.
pub(crate) const ORDINARY_SEMANTIC_STEPS: usize = 1 << 12;
/// Of one function, among which the parser seeks a name. Older ones are judged like undeclared ones.
pub(crate) const LOCAL_NAMES: usize = 256;
/// Whatever wraps a paste, or gives its language away, shows near its start.
pub(crate) const DETECTED_LINES: usize = 2000;
/// Of a symbol that is demangled, and of the result. Substitutions can double the text at each step.
pub(crate) const SYMBOL_BYTES: usize = 4096;
/// Steps on Rust types beyond four for each byte of text, which bounds generics that double at each level.
#[cfg(feature = "rust")]
pub(crate) const RUST_TYPE_STEPS: usize = 1 << 17;
/// A larger report is a whole program, not something that is being tuned, so it gets only `vector_memory` and
/// the note on dead arguments.
pub(crate) const ADVISED_FUNCTIONS: usize = 200;
/// Of a text with all that it includes. More is not worth reading again for a note on portability.
pub(crate) const PORTABILITY_BYTES: usize = 256 << 10;
/// Values of one buffer that are decoded, with the aggregates on the way to them.
pub(crate) const DECODING_VISITS: usize = 16 * shown::DECODED_VALUES;

/// How much a diagram, a table or a listing shows. Each says what it leaves out.
pub(crate) mod shown {
    /// Of a whole diagram, before any fold is opened.
    pub(crate) const ROWS: u64 = 64;
    /// Of a device function's diagram, which has one for each parameter.
    pub(crate) const SECTIONS: usize = 64;
    /// Of one kind in one row.
    pub(crate) const LANES: usize = 8;
    /// The members that are looked at for one row. Nested unions can put any number there.
    pub(crate) const ROW_MEMBERS: usize = 600;
    /// In a diagram's legend.
    pub(crate) const ARGUMENTS: usize = 512;
    /// In the remark on what is never read.
    pub(crate) const UNREAD_NAMES: usize = 12;
    /// Of a listing beside a diagram.
    pub(crate) const LISTING_LINES: usize = 300;
    /// Of longer compiled code, of which only the lines with a comment are shown.
    pub(crate) const COMMENTED_LINES: usize = 1000;
    /// Of one parameter in the table. Its holes are all listed, also past these.
    pub(crate) const TABLE_FIELDS: usize = 256;
    /// Of what one launch sends, in Markdown.
    pub(crate) const SENT_MEMBERS: usize = 4096;
    pub(crate) const TYPE_NAME_BYTES: usize = 160;
    /// The user may give a function's name back as an option.
    pub(crate) const FUNCTION_NAME_BYTES: usize = 1 << 14;
    /// Of one result. So many still mark it, and can be read.
    pub(crate) const ASSUMPTIONS: usize = 16;
    /// Of one comparison of two shapes. As many again are kept if they are conflicts.
    pub(crate) const FINDINGS: usize = 16;
    /// In one message. The report lists them all.
    pub(crate) const MISSING_HEADERS: usize = 8;
    /// Of one type. More come to light as these are mended.
    #[cfg(feature = "rust")]
    pub(crate) const RUST_PROBLEMS: usize = 16;
    /// In the advice on one parameter.
    pub(crate) const UNREAD_PARTS: usize = 3;
    /// A comment that would list more arguments than this counts the rest.
    pub(crate) const COMMENT_ARGUMENTS: usize = 6;
    /// Of one buffer.
    pub(crate) const DECODED_VALUES: usize = 1 << 15;
    /// Of one decoded value that is no number.
    pub(crate) const VALUE_BYTES: usize = 64;
    /// In one sentence about a launch.
    pub(crate) const LISTED_NAMES: usize = 24;
    /// Of each side of a difference between two releases.
    pub(crate) const RELEASE_LINES: usize = 12;
    /// Deeper members are drawn in the last of these lanes, under their full path.
    pub(crate) const NESTED_LANES: usize = 3;
}

/// How far the stack has grown, to be compared with an earlier result.
pub(crate) fn stack_address() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

/// The message for input past a limit.
pub(crate) fn exceeded(what: &str, limit: impl std::fmt::Display) -> String {
    format!("{what} is over the limit of {limit}")
}

pub(crate) fn too_deep(what: &str) -> String {
    exceeded(&format!("the nesting of {what}"), format_args!("{NESTING} levels"))
}

pub(crate) fn too_large() -> String {
    exceeded("the object size", "2^48 bytes")
}
