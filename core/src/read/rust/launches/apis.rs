//! What the GPU crates' calls do: cudarc 0.13 and 0.19, cust 0.3, ocl 0.19 and opencl3 0.12.
//!
//! A call is known by its name and its operands, since the receiver's type is often not in sight. A project's own
//! method of the same name comes first.

use std::rc::Rc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::calls::Call;
use super::interpreter::Interpreter;
use super::sending::name_kernel;
use super::text::Text;
use super::value::{BuilderId, Content, Entry, Kernel, List, Value, add_alternative};
use crate::base::diagnostics::Span;
use crate::base::limits;
use crate::model::launch::{self, Api, KernelName};
use crate::read::rust::program::Definition;
use crate::read::rust::resolver::Candidate;
use crate::read::rust::syntax::{as_group, is_punct, last_name, name_of};
use crate::read::rust::types::{Type, TypeId};

/// A function that mentions one of these may make a handle.
pub(super) const LOADING_WORDS: &[&str] =
    &["load_function", "get_func", "get_function", "kernel_builder", "Kernel"];
/// A function that mentions one of these may launch.
pub(super) const LAUNCHING_WORDS: &[&str] = &[
    "launch",
    "launch_cooperative",
    "launch_on_stream",
    "enq",
    "enqueue_nd_range",
    "enqueue_nd_range_kernel",
];

/// An argument that is set on an OpenCL kernel itself, where it stays until it is set again.
pub(super) struct Setting {
    kernel: Vec<KernelName>,
    /// A position, or a name from ocl's `arg_named`.
    index: Content,
    entry: Entry,
}

impl Interpreter<'_> {
    fn library_type(&mut self, path: [&str; 2]) -> Option<TypeId> {
        let Definition::Data(id) = self.resolver.names.built_in(&path)? else { return None };
        Some(self.resolver.types.intern(Type::Data { id, arguments: Vec::new() }))
    }

    fn handle(&mut self, path: [&str; 2], kernel: Kernel) -> Value {
        Value { ty: self.library_type(path), content: Content::Kernel(Rc::new(kernel)) }
    }

    fn builder(&mut self, path: [&str; 2], kernel: Kernel) -> Value {
        Value { ty: self.library_type(path), content: self.new_builder(kernel) }
    }

    pub(super) fn api_function(
        &mut self,
        owner: Option<TypeId>,
        path: &syn::Path,
        call: &Call<'_>,
    ) -> Option<Value> {
        let owner_name = match owner.and_then(|ty| self.resolver.built_in_name(ty)) {
            Some(name) => name,
            None if owner.is_some() => return None,
            None => {
                path.segments.iter().nth_back(1).map(|segment| name_of(&segment.ident)).unwrap_or_default()
            }
        };
        Some(match (owner_name.as_str(), call.name.as_str(), call.arguments.as_slice()) {
            ("Kernel", "builder", []) | ("KernelBuilder", "new", []) => {
                self.builder(["ocl", "KernelBuilder"], Kernel::new(Api::Ocl))
            }
            ("Kernel", "create", [program, name]) => {
                let kernel = self.load(Api::OpenCl3, &program.content, &name.content);
                self.handle(["opencl3", "Kernel"], kernel)
            }
            ("ExecuteKernel", "new", [handle]) => {
                let kernel = self.kernel_of(Api::OpenCl3, handle);
                self.builder(["opencl3", "ExecuteKernel"], Kernel { lists: vec![List::default()], ..kernel })
            }
            ("Ptx" | "Module", "from_file", [path]) => {
                Value { ty: owner, content: self.file_content(&path.content) }
            }
            (_, "compile_ptx" | "compile_ptx_with_opts", [source, options @ ..])
            | ("Ptx", "from_src" | "from_binary", [source, options @ ..])
            | (
                "Module",
                "from_ptx" | "from_ptx_cstr" | "from_cubin" | "from_fatbin" | "load_from_string",
                [source, options @ ..],
            )
            | (
                "Program",
                "create_and_build_from_source" | "create_and_build_from_sources",
                [_, source, options @ ..],
            ) => {
                let mut defines = Vec::new();
                options.iter().for_each(|option| add_defines(&option.content, &mut defines));
                Value { ty: owner, content: with_defines(&source.content, &defines) }
            }
            ("ProQue" | "Program", "builder", []) => {
                let builder = if owner_name == "ProQue" { "ProQueBuilder" } else { "ProgramBuilder" };
                Value { ty: self.library_type(["ocl", builder]), content: Content::Absent }
            }
            _ => return None,
        })
    }

    pub(super) fn api_method(
        &mut self,
        receiver: &Value,
        receiver_syntax: &Expr,
        call: &Call<'_>,
    ) -> Option<Value> {
        if let Content::Builder(id) = receiver.content {
            return self.builder_method(id, receiver, receiver_syntax, call);
        }
        if self.has_type(receiver, &["ProQueBuilder", "ProgramBuilder"]) {
            return self.program_method(receiver, call);
        }
        let is_kernel = matches!(receiver.content, Content::Kernel(_));
        Some(match (call.name.as_str(), call.arguments.as_slice()) {
            ("load_module", [source]) => {
                Value { ty: self.library_type(["cudarc", "CudaModule"]), content: source.content.clone() }
            }
            ("load_function", [name]) | ("get_func", [_, name]) => {
                let module = if call.name == "get_func" { &Content::Unknown } else { &receiver.content };
                let kernel = self.load(Api::Cudarc, module, &name.content);
                self.handle(["cudarc", "CudaFunction"], kernel)
            }
            ("get_function", [name]) if self.library_type(["cust", "Function"]).is_some() => {
                let kernel = self.load(Api::Cust, &receiver.content, &name.content);
                self.handle(["cust", "Function"], kernel)
            }
            ("launch_builder", [handle]) => {
                let kernel = self.kernel_of(Api::Cudarc, handle);
                self.builder(["cudarc", "LaunchArgs"], kernel)
            }
            ("kernel_builder", [name]) => {
                let kernel = self.load(Api::Ocl, &receiver.content, &name.content);
                self.builder(["ocl", "KernelBuilder"], kernel)
            }
            ("program", []) if self.has_type(receiver, &["ProQue"]) => {
                Value::untyped(receiver.content.clone())
            }
            ("as_kernel_param", []) => Value::untyped(Content::ArgumentPointer(Rc::new(
                self.argument(receiver, receiver_syntax).argument,
            ))),
            ("launch" | "launch_cooperative", [_, arguments]) | ("launch_on_stream", [_, _, arguments]) => {
                let is_tuple = matches!(call.syntax.last(), Some(Expr::Tuple(_)));
                let may_be_handle = receiver.ty.is_none()
                    && is_tuple
                    && self.library_type(["cudarc", "CudaFunction"]).is_some();
                if !is_kernel && !may_be_handle && !self.has_type(receiver, &["CudaFunction"]) {
                    return None;
                }
                let mut kernel = self.kernel_of(Api::Cudarc, receiver);
                self.add_tuple(&mut kernel, arguments, call.syntax.last()?);
                self.launch(&kernel, receiver_syntax, call.span)
            }
            ("set_arg" | "set_arg_local_buffer" | "set_arg_svm_pointer", [index, value])
                if let Content::Kernel(kernel) = &receiver.content =>
            {
                let sent = self.sent_by(&call.name, value);
                let span = self.argument_span(call.syntax[1]);
                let kernel = kernel.names.iter().map(|known| known.name.clone()).collect();
                self.settings.push(Setting {
                    kernel,
                    index: index.content.clone(),
                    entry: self.entry(span, sent),
                });
                Value::UNKNOWN
            }
            ("enqueue_nd_range_kernel", [handle, ..]) => {
                let mut kernel = self.kernel_of(Api::OpenCl3, handle);
                self.apply_settings(&mut kernel);
                self.launch(&kernel, call.syntax[0], call.span)
            }
            ("enq", []) if is_kernel => {
                let mut kernel = self.kernel_of(Api::Ocl, receiver);
                self.apply_settings(&mut kernel);
                self.launch(&kernel, receiver_syntax, call.span)
            }
            // A builder or a kernel that was given arguments somewhere else.
            ("launch" | "launch_cooperative", [_]) | ("enq", []) | ("enqueue_nd_range", [_]) => {
                let api = match self.resolver.built_in_name(receiver.ty?)?.as_str() {
                    "LaunchArgs" => Api::Cudarc,
                    "Kernel" => Api::Ocl,
                    "ExecuteKernel" => Api::OpenCl3,
                    _ => return None,
                };
                let mut kernel = self.kernel_of(api, receiver);
                kernel.lose_track();
                self.launch(&kernel, receiver_syntax, call.span)
            }
            ("cmd", []) if self.has_type(receiver, &["Kernel"]) => receiver.clone(),
            _ => return None,
        })
    }

    /// What a method of this name sends for its operand.
    fn sent_by(&mut self, method: &str, value: &Value) -> launch::Value {
        match method {
            "arg_local" | "arg_loc" | "set_arg_local_buffer" => launch::Value::LocalMemory,
            "set_arg_svm" | "set_arg_svm_pointer" => launch::Value::Buffer { element: None },
            _ if method.starts_with("arg_sampler") || method.starts_with("arg_smp") => launch::Value::Sampler,
            _ => self.sent(value),
        }
    }

    fn builder_method(
        &mut self,
        id: BuilderId,
        receiver: &Value,
        receiver_syntax: &Expr,
        call: &Call<'_>,
    ) -> Option<Value> {
        let kernel = self.builders.0.get(&id)?.clone();
        let name = call.name.as_str();
        let adds_argument =
            name == "arg" || ["arg_", "set_arg"].iter().any(|prefix| name.starts_with(prefix));
        match (name, call.arguments.as_slice()) {
            ("arg", [value]) if let Some(custom) = self.custom_push(value) => {
                let call = Call {
                    name: call.name.clone(),
                    span: call.span,
                    arguments: call.arguments.clone(),
                    syntax: Vec::new(),
                    type_arguments: Vec::new(),
                };
                self.apply(custom, Some(receiver.clone()), call);
            }
            (_, [.., value])
                if adds_argument && !self.is_extension_method(name) || matches!(name, "arg" | "set_arg") =>
            {
                // `arg::<f32, _>(1.0)` states the type of a literal.
                let stated = call.type_arguments.first().and_then(|&ty| self.seen_through(ty));
                let is_literal = matches!(value.content, Content::Literal { .. });
                let value = if is_literal && stated.is_some() {
                    self.with_declared_type(value.clone(), stated)
                } else {
                    value.clone()
                };
                let sent = self.sent_by(name, &value);
                let span = self.argument_span(call.syntax.last()?);
                let mut entry = self.entry(span, sent);
                if name.ends_with("_named") {
                    entry.name = call.arguments[0].content.texts()[0].exact().map(str::to_owned);
                }
                self.builders.get_mut(id)?.push(&entry);
            }
            ("push", [Value { content: Content::ArgumentPointer(argument), .. }]) => {
                self.builders
                    .get_mut(id)?
                    .push(&Entry { argument: launch::Argument::clone(argument), name: None });
            }
            ("push" | "insert" | "append" | "pop" | "clear" | "truncate" | "remove", _) => {
                self.builders.get_mut(id)?.lists = vec![List { entries: Vec::new(), is_cut_short: true }];
            }
            ("name", [kernel_name]) => name_kernel(self.builders.get_mut(id)?, &kernel_name.content),
            ("program", [program]) => {
                let origins = self.origins(&program.content);
                let builder = self.builders.get_mut(id)?;
                builder.names.iter_mut().for_each(|known| known.origins.clone_from(&origins));
                builder.program = origins;
            }
            ("build", []) => return Some(self.handle(["ocl", "Kernel"], Kernel::clone(&kernel))),
            ("launch" | "launch_cooperative", [_]) => {
                return Some(self.launch(&kernel, receiver_syntax, call.span));
            }
            ("enqueue_nd_range", [_]) => {
                // It starts again from the first argument.
                self.builders.get_mut(id)?.lists = vec![List::default()];
                return Some(self.launch(&kernel, receiver_syntax, call.span));
            }
            _ => return None,
        }
        Some(receiver.clone())
    }

    /// The project's own `PushKernelArg` for a value's type, which may push anything.
    fn custom_push(&mut self, value: &Value) -> Option<Candidate> {
        let program = self.program;
        let Type::Data { id: wanted, .. } = self.resolver.types[value.ty?] else { return None };
        for member in program.members.get("arg")? {
            let implemented = program[member.owner].implemented.as_ref();
            let Definition::Function(id) = member.definition else { continue };
            let Some(syn::FnArg::Typed(input)) = program[id].signature.inputs.get(1) else { continue };
            let context = self.resolver.function_context(&program[id]);
            let taken = self.written_type(&input.ty, &context).map(|ty| &self.resolver.types[ty]);
            if implemented.is_some_and(|path| last_name(path) == "PushKernelArg")
                && matches!(taken, Some(Type::Data { id, .. }) if *id == wanted)
            {
                return Some(Candidate { definition: member.definition, context });
            }
        }
        None
    }

    /// ocl's builders of programs gather sources and macros.
    fn program_method(&mut self, receiver: &Value, call: &Call<'_>) -> Option<Value> {
        let content = match (call.name.as_str(), call.arguments.as_slice()) {
            ("src" | "source" | "prog_bldr", [source]) => {
                receiver.content.clone().join(source.content.clone())
            }
            ("src_file" | "source_file", [path]) => {
                receiver.content.clone().join(self.file_content(&path.content))
            }
            ("cmplr_def", [name, value]) => {
                let spell = |value: &Value| value.content.texts()[0].with_holes();
                with_defines(&receiver.content, &[format!("{}={}", spell(name), spell(value))])
            }
            ("cmplr_opt", [option]) => {
                let mut defines = Vec::new();
                add_defines(&option.content, &mut defines);
                with_defines(&receiver.content, &defines)
            }
            _ => return None,
        };
        Some(Value { ty: receiver.ty, content })
    }

    /// A list of `as_kernel_param()`, which cudarc 0.13 takes in place of a tuple, is held as a builder.
    pub(super) fn pointer_list(&mut self, elements: &[Value]) -> Option<Content> {
        let mut kernel = Kernel::new(Api::Cudarc);
        let mut has_pointer = false;
        for element in elements {
            let argument = match &element.content {
                Content::ArgumentPointer(argument) => launch::Argument::clone(argument),
                _ if !has_pointer => return None,
                _ => self.entry(Span::NOWHERE, launch::Value::Unknown).argument,
            };
            has_pointer = true;
            kernel.push(&Entry { argument, name: None });
        }
        has_pointer.then(|| self.new_builder(kernel))
    }

    /// Each element of cudarc 0.13's tuple is one parameter.
    fn add_tuple(&mut self, kernel: &mut Kernel, arguments: &Value, syntax: &Expr) {
        kernel.is_from_caller |= matches!(arguments.content, Content::FromCaller);
        let count = match (&arguments.content, arguments.ty.map(|ty| &self.resolver.types[ty])) {
            (Content::Builder(id), _) if let Some(list) = self.builders.0.get(id) => {
                return kernel.lists.clone_from(&list.lists);
            }
            (Content::Fields(fields), None) => fields.values.len(),
            (_, Some(Type::Tuple(elements))) => elements.len(),
            _ => return kernel.lose_track(),
        };
        for position in 0..count {
            let value = self.field_of(arguments, &position.to_string());
            let span = match &arguments.content {
                Content::Fields(fields) if fields.spans.len() == count => fields.spans[position],
                _ => self.argument_span(syntax),
            };
            let sent = self.sent(&value);
            kernel.push(&self.entry(span, sent));
        }
    }

    /// Any of the run's settings of an argument may be the one in force, whichever branch it is in.
    fn apply_settings(&mut self, kernel: &mut Kernel) {
        let names: Vec<KernelName> = kernel.names.iter().map(|known| known.name.clone()).collect();
        let is_built = kernel.api == Api::Ocl;
        let mut is_complete = is_built || (kernel.is_fresh && !self.has_escaped_kernel);
        let unset = self.entry(Span::NOWHERE, launch::Value::Unknown);
        for list in &mut kernel.lists {
            let mut is_set = Vec::new();
            for setting in self.settings.iter().filter(|setting| !names.is_empty() && setting.kernel == names)
            {
                let by_name = || {
                    let name = setting.index.texts()[0].exact()?.to_owned();
                    list.entries.iter().position(|entry| entry.name.as_ref() == Some(&name))
                };
                let position =
                    setting.index.integer().and_then(|index| usize::try_from(index).ok()).or_else(by_name);
                let Some(position) = position.filter(|&position| position < limits::PARAMETERS) else {
                    is_complete = is_built;
                    continue;
                };
                if list.entries.len() <= position {
                    list.entries.resize(position + 1, unset.clone());
                }
                if is_set.contains(&position) {
                    add_alternative(&mut list.entries[position].argument, &setting.entry.argument);
                } else {
                    list.entries[position].argument = setting.entry.argument.clone();
                    is_set.push(position);
                }
            }
            list.is_cut_short |= !is_complete || names.is_empty() && !is_built;
        }
    }

    /// `launch!(module.name<<<..>>>(arguments))`, or with a handle in place of `module.name`.
    pub(super) fn cust_launch(&mut self, tokens: &TokenStream, span: Span) -> Option<Value> {
        let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
        let chevrons =
            tokens.windows(3).position(|three| three.iter().all(|token| is_punct(Some(token), '<')))?;
        let handle: Expr = syn::parse2(tokens[..chevrons].iter().cloned().collect()).ok()?;
        let list = as_group(tokens.last(), Delimiter::Parenthesis)?.stream();
        let arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(list).ok()?;
        let mut kernel = match &handle {
            Expr::Field(syn::ExprField { base, member: syn::Member::Named(name), .. }) => {
                let module = self.evaluate(base).content;
                self.load(Api::Cust, &module, &Content::text(Text::known(&name_of(name), Span::NOWHERE)))
            }
            _ => {
                let value = self.evaluate(&handle);
                self.kernel_of(Api::Cust, &value)
            }
        };
        for syntax in &arguments {
            let value = self.evaluate(syntax);
            // cust sends each expression as it is, so a reference is an address on the host.
            let value = if matches!(syntax, Expr::Reference(_)) { Value::UNKNOWN } else { value };
            kernel.push(&self.argument(&value, syntax));
        }
        Some(self.launch(&kernel, &handle, span))
    }
}

/// The `-D` options among the strings of a value.
fn add_defines(options: &Content, defines: &mut Vec<String>) {
    match options {
        Content::Text(texts) => defines.extend(texts.iter().flat_map(Text::defines_among_options)),
        Content::Strings(table) => table.iter().for_each(|entry| add_defines(entry, defines)),
        Content::Fields(fields) => {
            fields.values.iter().for_each(|(_, value)| add_defines(&value.content, defines))
        }
        _ => {}
    }
}

fn with_defines(source: &Content, defines: &[String]) -> Content {
    let mut texts = match source.flattened() {
        Content::Text(texts) => texts.to_vec(),
        // Macros that come before any source are kept on an empty one.
        Content::Absent if !defines.is_empty() => vec![Text::known("", Span::NOWHERE)],
        _ => return source.clone(),
    };
    texts.iter_mut().for_each(|text| text.defines.extend_from_slice(defines));
    Content::Text(texts.into())
}
