//! The kinds of diagnostic. A code is public, so it is never renamed or given another meaning.
//!
//! A new one needs a line here, a row in `docs/diagnostics.md`, and a case in `tests/inputs/diagnostics.txt`.
//! The tests say which of them is missing.

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// `docs/diagnostics.md` says what each means.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Code { $($variant,)* }

        impl Code {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    BadCondition = "bad-condition",
    BadInstance = "bad-instance",
    BadKernel = "bad-kernel",
    BadOption = "bad-option",
    CfgSwitch = "cfg-switch",
    DoubtfulHeader = "doubtful-header",
    DoubtfulMacro = "doubtful-macro",
    EmptyParameter = "empty-parameter",
    ErrorDirective = "error-directive",
    ForeignTriple = "foreign-triple",
    HiddenKernel = "hidden-kernel",
    HostDependent = "host-dependent",
    EditionDependent = "edition-dependent",
    HostDeviceMismatch = "host-device-mismatch",
    LargeParameters = "large-parameters",
    Limit = "limit",
    LlcCrashes = "llc-crashes",
    LocalCopy = "local-copy",
    MacroSwitch = "macro-switch",
    MemberOrder = "member-order",
    NoGuaranteedLayout = "no-guaranteed-layout",
    NoPreload = "no-preload",
    NotText = "not-text",
    NothingFound = "nothing-found",
    NvccLayout = "nvcc-layout",
    ParameterLimit = "parameter-limit",
    ParameterOrder = "parameter-order",
    PartlyFollowed = "partial-code",
    PreloadOrder = "preload-order",
    PtxasRejects = "ptxas-rejects",
    RaiseAlignment = "raise-alignment",
    RecursiveType = "recursive-type",
    RefusedParameter = "refused-parameter",
    RustKernelAbi = "rust-kernel-abi",
    SourceMismatch = "source-mismatch",
    StackArgument = "stack-argument",
    StaticAssert = "static-assert",
    Syntax = "syntax",
    TemplateArgument = "template-argument",
    TooNew = "too-new",
    UnknownConstant = "unknown-constant",
    UnknownLayout = "unknown-layout",
    UnknownParameter = "unknown-parameter",
    UnknownTarget = "unknown-target",
    UnknownType = "unknown-type",
    UnreadFile = "unread-file",
    UnreadMembers = "unread-members",
    Unsupported = "unsupported",
    UnsupportedType = "unsupported-type",
    UnusedArgument = "unused-argument",
    UnusedSetting = "unused-setting",
    Variadic = "variadic",
    VectorMemory = "vector-memory",
    VendorDependent = "vendor-dependent",
    WrappedPaste = "wrapped-paste",
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Code;

    #[test]
    fn the_reference_lists_every_code_and_no_other() {
        let reference = include_str!("../../../../docs/diagnostics.md");
        let listed: BTreeSet<&str> =
            reference.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
        let defined: BTreeSet<&str> = Code::ALL.iter().map(|code| code.name()).collect();
        let unmatched: Vec<_> = listed.symmetric_difference(&defined).collect();
        assert!(unmatched.is_empty(), "only in docs/diagnostics.md, or only in `Code`: {unmatched:?}");
    }
}
