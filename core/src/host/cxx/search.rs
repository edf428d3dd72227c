//! Offers the engine the functions that may matter: those that call the libraries, their callers, and those that
//! store what they read. Files are read as their functions are asked for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::activation::Activation;
use super::index::{Special, VariableId};
use super::overloads::Callee;
use super::rows::{self, Rows, is_host_file};
use super::skimming::is_stored;
use super::types::{Library, Ty};
use super::units::Reach;
use super::unseen_stores::{is_declared, is_given_value};
use super::{Cxx, Frame};
use crate::base::diagnostics::{Code, Diagnostic, FileId, Span};
use crate::base::limits;
use crate::host::apis::Stage;
use crate::host::engine::{Cause, Cell, Codebase, FunctionId, Name, ObjectId, Value};
use crate::model::launch::{Api, Location};
use crate::read::cxx::syntax::Tokens;
use crate::read::cxx::token::Token;
use crate::read::file_kind::is_header;
use crate::read::project::shared_folders;
use crate::read::survey::FileIndex;

/// The most that the fields or globals of one name hold, by their types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holding {
    Numbers,
    /// Objects, which may hold handles in turn.
    Objects,
    /// Names, sources, options or the addresses of arguments.
    Texts,
    Handle,
}

#[derive(Default)]
pub(super) struct Search<'a> {
    api_words: FxHashSet<&'a str>,
    wrapper_words: FxHashSet<&'a str>,

    /// The functions through which a launch was reached.
    pub launchers: FxHashSet<FunctionId>,
    /// Those that take too long to be followed. Their launches are listed as they are when run alone.
    pub costly: FxHashSet<FunctionId>,
    /// Whether this run has made a kernel, set an argument or launched.
    pub has_touched_kernel: bool,
    /// The classes whose arguments are not trusted. See `gathering`.
    pub gatherers: FxHashSet<Name>,
    /// The files that declare a field or a global of each name.
    declarations: FxHashMap<Name, Vec<FileId>>,
    holdings: FxHashMap<Name, Holding>,
    stores: FxHashMap<(FunctionId, &'a str), bool>,
    /// The files that may include each, through any others.
    includers: FxHashMap<FileIndex, std::rc::Rc<FxHashSet<FileIndex>>>,
    sought_definitions: FxHashSet<(FunctionId, FileId)>,
    /// The structs that this run has put on the heap, without a constructor.
    pub heap_records: Vec<(ObjectId, Ty)>,
}

impl<'a> Search<'a> {
    pub fn new(api_words: Vec<&'a str>) -> Self {
        Self { api_words: api_words.into_iter().collect(), ..Self::default() }
    }

    pub fn add_api_words(&mut self, words: Vec<&'a str>) {
        self.api_words.extend(words);
    }

    pub fn is_wrapper_word(&self, word: &str) -> bool {
        self.wrapper_words.contains(word)
    }
}

impl<'a> Cxx<'a> {
    /// Notes a field or a global that a run has used.
    pub(super) fn note_declaration(&mut self, name: Name, file: FileId, ty: Ty) {
        let files = self.search.declarations.entry(name).or_default();
        if !files.contains(&file) {
            files.push(file);
            let holding = self.holding(ty);
            let most = self.search.holdings.entry(name).or_insert(holding);
            *most = holding.max(*most);
        }
    }

    fn holding(&mut self, ty: Ty) -> Holding {
        let ty = self.types.referent(ty);
        match (self.types.pointee(ty), self.types.library(ty)) {
            _ if self.is_handle(ty) => Holding::Handle,
            _ if self.types.is_textual(ty) => Holding::Texts,
            (Some(element), _) if self.types.is_void_pointer(element) => Holding::Texts,
            (Some(element), _) => self.holding(element),
            (_, Some(Library::List)) if self.types.is_void_pointer(self.types.argument(ty, 0)) => {
                Holding::Texts
            }
            (_, Some(Library::List)) => self.holding(self.types.argument(ty, 0)),
            (_, Some(Library::Map)) => self.holding(self.types.argument(ty, 1)),
            _ if self.types.is_aggregate(ty) || self.types.is_unknown(ty) => Holding::Objects,
            _ => Holding::Numbers,
        }
    }

    /// Whether code names a call of the libraries, or of a function that leads to one.
    pub(super) fn may_launch(&self, tokens: Tokens<'a>) -> bool {
        let search = &self.search;
        tokens.0.iter().any(|token| {
            token.is_word()
                && (search.api_words.contains(token.text()) || search.wrapper_words.contains(token.text()))
        })
    }

    /// Reads the files that hold any of these words, or a macro that does. Headers come last, as most are read by then.
    fn read_files(&mut self, words: &[&'a str], reach: Reach, is_wanted: &dyn Fn(FileIndex) -> bool) {
        let words = self.survey.with_macros(words.iter().copied());
        let mut by_file: FxHashMap<FileIndex, Vec<&'a str>> = FxHashMap::default();
        for word in words {
            for &file in self.survey.mentioning(word).iter().filter(|&&file| is_wanted(file)) {
                by_file.entry(file).or_default().push(word);
            }
        }
        let mut files: Vec<_> =
            by_file.into_iter().filter(|(file, _)| is_host_file(self.survey[*file].file)).collect();
        files.sort_unstable_by_key(|(file, _)| (is_header(&self.survey[*file].file.name), *file));
        for (done, (file, words)) in files.iter().enumerate() {
            (self.project.progress)(done, files.len());
            self.units.read_for(&mut self.index, *file, words, reach);
        }
    }

    /// Less those that are the libraries' own, or that a row stands for.
    fn functions_mentioning(&mut self, words: &[&'a str]) -> Vec<FunctionId> {
        let mut functions: Vec<FunctionId> =
            words.iter().filter_map(|word| self.index.mentions.get(word)).flatten().copied().collect();
        functions.sort_unstable();
        functions.dedup();
        functions.retain(|&function| !self.has_row(function) && !self.is_summarised(function));
        functions
    }

    fn has_row(&mut self, function: FunctionId) -> bool {
        let name = self.index[function].name;
        let class = self.index[self.index[function].site.scope].class.map(|class| self.open_instance(class));
        let mut own =
            self.rows.own.iter().filter(|model| model.word().trim_start_matches("operator") == name);
        self.rows.named(name).is_some()
            || own.any(|model| {
                rows::class_of(model).zip(class).is_none_or(|(name, ty)| self.has_class_named(ty, name))
            })
    }

    fn file_of(&self, span: Span) -> Option<FileIndex> {
        self.survey.index_of(self.units.file_name(span.file))
    }

    /// The files in which something that one of these declares may be used.
    fn users_of(&mut self, files: &[FileIndex]) -> Vec<std::rc::Rc<FxHashSet<FileIndex>>> {
        let survey = self.survey;
        files
            .iter()
            .map(|&file| {
                self.search
                    .includers
                    .entry(file)
                    .or_insert_with(|| survey.with_includers([file]).into())
                    .clone()
            })
            .collect()
    }

    /// The functions that hold any of these words, in the files that may include one of `homes`, or else in all.
    fn users_mentioning(&mut self, words: &[&'a str], homes: &[FileIndex], reach: Reach) -> Vec<FunctionId> {
        let users = self.users_of(homes);
        let is_user = |file: FileIndex| users.is_empty() || users.iter().any(|users| users.contains(&file));
        self.read_files(words, reach, &is_user);
        let mut functions = self.functions_mentioning(words);
        // A header may use what its includer has declared.
        functions.retain(|&function| {
            let unit = self.units[self.index[self.index[function].site.origin]].file;
            self.survey.index_of(&unit.name).is_none_or(is_user)
        });
        functions
    }

    /// The few that share the most folders with `from`.
    fn nearest(&self, mut files: Vec<FileIndex>, from: &str, most: usize) -> Vec<FileIndex> {
        files.retain(|&file| is_host_file(self.survey[file].file));
        files.sort_by_key(|&file| std::cmp::Reverse(shared_folders(from, &self.survey[file].file.name)));
        files.truncate(most);
        files
    }

    /// Reads the files that may define `word`. `class` must be named there too.
    fn read_defining(&mut self, word: &'a str, class: Option<&str>) {
        let mut files = self.survey.defining(word).to_vec();
        files.retain(|file| {
            class.is_none_or(|class| self.survey.mentioning(class).binary_search(file).is_ok())
        });
        let from = &self.units[self.frame.env.unit].file.name;
        for file in self.nearest(files, from, limits::cxx::DEFINING_FILES) {
            self.units.read_for(&mut self.index, file, &[word], Reach::Functions);
        }
    }

    pub(super) fn read_definitions(&mut self, function: FunctionId) {
        let from = self.units.file_id(&self.units[self.frame.env.unit].file.name);
        if self.search.sought_definitions.insert((function, from)) {
            let class = self.index[self.index[function].site.scope].class.map(|class| self.index[class].name);
            self.read_defining(self.index[function].name, class);
        }
    }

    /// Reads a function's file with those of this run's macros that it tests. False if it tests none.
    pub(super) fn read_as_root_is(&mut self, function: FunctionId) -> bool {
        let mut macros = self.switches_in_force();
        let Some(file) = self.file_of(self.index[function].tokens.span()) else { return false };
        macros.retain(|name| self.survey.mentioning(name).binary_search(&file).is_ok());
        let is_tested = !macros.is_empty() && !is_header(&self.survey[file].file.name);
        if is_tested {
            self.units.read_with(&mut self.index, file, &macros);
        }
        is_tested
    }

    /// How many of this run's macros a function was read with.
    pub(super) fn shared_switches(&self, function: FunctionId) -> usize {
        let own = &self.units[self.index[self.index[function].site.origin]].switches;
        self.switches_in_force().iter().filter(|name| own.contains(name)).count()
    }

    /// The macros that were switched on to see the functions which are under way.
    fn switches_in_force(&self) -> Vec<&'a str> {
        let functions = self.frame.functions.iter().filter(|&&function| function != FunctionId::CLOSURE);
        let units = functions.map(|&function| self.index[self.index[function].site.origin]);
        units.flat_map(|unit| self.units[unit].switches.iter().copied()).collect()
    }

    /// The declaration that gives a global its value, if the nearest that may is the only one so near.
    pub(super) fn definition_of_variable(&mut self, id: VariableId) -> Option<VariableId> {
        let variable = &self.index[id];
        let (name, scope) = (variable.name, variable.site.scope);
        if variable.declarator.initializer.is_some() {
            return Some(id);
        }
        if variable.flags.is_extern || self.index[scope].class.is_some() {
            self.read_defining(name, None);
        }
        let unit = self.frame.env.unit;
        let closeness = |other: &VariableId| match self.index.sees(unit, self.index[*other].site.origin) {
            true => usize::MAX,
            false => shared_folders(
                &self.units[unit].file.name,
                self.units.file_name(self.index[*other].declarator.tokens.span().file),
            ),
        };
        let is_same = |other: &VariableId| {
            let is_in_scope = self.index[self.index[*other].site.scope].name == self.index[scope].name;
            is_in_scope
                && (closeness(other) == usize::MAX
                    || !(self.index[*other].flags.is_static
                        || self.index[id].flags.is_static && self.index[scope].class.is_none()))
        };
        let all: Vec<VariableId> = self.index.values.get(name)?.iter().copied().filter(is_same).collect();
        let best = all.iter().map(closeness).max()?;
        let mut nearest = all.iter().filter(|other| closeness(other) == best);
        let first = *nearest.next()?;
        let span = |id: VariableId| self.index[id].declarator.tokens.span();
        nearest.all(|&other| span(other) == span(first)).then_some(first)
    }

    /// The names under which the objects of a class are made and called: its own, its aliases and its variables.
    fn words_of_class(&self, name: &'a str) -> Vec<&'a str> {
        let mut words = vec![name];
        for _ in 0..2 {
            let more: Vec<&str> = words
                .iter()
                .filter_map(|word| self.index.declared_with.get(word))
                .flatten()
                .copied()
                .collect();
            words.extend(more.into_iter().filter(|word| !word.is_empty()));
            words.sort_unstable();
            words.dedup();
        }
        words
    }

    /// A struct that one function alone puts on the heap is the one that others are given.
    fn publish_heap_records(&mut self) {
        let records = std::mem::take(&mut self.search.heap_records);
        self.machine.set_path(crate::host::engine::Guard::ALWAYS);
        for &(record, ty) in &records {
            if records.iter().filter(|(_, other)| self.types.bare(*other) == self.types.bare(ty)).count() > 1
            {
                continue;
            }
            let any = self.machine.unknown(Cause::Expression);
            let Some(object) = self.as_object(&any, ty) else { continue };
            for field in self.fields_of(ty) {
                let key = crate::host::engine::Key::Field(self.machine.name(field.name));
                if let Some(value) = self.machine.peek(Cell { object: record, key }).cloned() {
                    self.machine.declare(Cell { object, key }, value);
                }
            }
        }
    }

    /// Names the code that was not understood and may launch.
    pub(super) fn report_unread(&mut self) {
        let mut seen = FxHashSet::default();
        for error in std::mem::take(&mut self.index.errors) {
            let launches = |token: &Token<'_>| token.is_word() && self.rows.launching(token.text()).is_some();
            let is_call = error.tokens.0.windows(2).any(|pair| launches(&pair[0]) && pair[1].is("("));
            if is_call
                && error.tokens.0.iter().any(|token| matches!(token.text(), "{" | ";" | ","))
                && seen.insert(error.span)
            {
                let message =
                    format!("launches here are not checked, because the code was not understood: {error}");
                self.units.problems.push((
                    self.units.locate(error.span),
                    Diagnostic::warning(Code::Syntax, Span::NOWHERE, message),
                ));
            }
        }
    }
}

impl Codebase for Cxx<'_> {
    const SEARCH_SHARE: usize = limits::cxx::SEARCH_SHARE;
    const RUNS_REFUSED: bool = true;
    const OPTIONAL_CALLERS: usize = limits::cxx::OPTIONAL_CALLERS;

    fn start(&mut self) {
        self.globals.clear();
        for file in self.survey.indices() {
            let surveyed = &self.survey[file];
            if surveyed.outline.quotes_kernel && is_host_file(surveyed.file) {
                self.units.read_for(
                    &mut self.index,
                    file,
                    &["__kernel", "kernel", "__global__"],
                    Reach::Functions,
                );
            }
        }
        self.look_through_new_tokens();
    }

    fn seeds(&mut self, stage: Stage) -> Vec<FunctionId> {
        let survey = self.survey;
        let mut naming_binding = survey.mentioning("cl").to_vec();
        naming_binding.retain(|&file| Rows::may_use_binding(survey[file].file));
        let binding_users = survey.with_includers(naming_binding);
        let mut words = Vec::new();
        // The second round is for the pointers that the first has seen `dlsym` bind.
        for _ in 0..2 {
            words = self.rows.words(stage);
            let (launching, mut others): (Vec<&str>, Vec<&str>) =
                words.iter().partition(|word| self.rows.launching(word).is_some());
            // Any code may have a method named `build`.
            if stage == Stage::Making {
                let methods: Vec<&str> =
                    others.extract_if(.., |word| Rows::binding_method(word).is_some()).collect();
                self.read_files(&methods, Reach::Functions, &|file| binding_users.contains(&file));
            }
            self.read_files(&launching, Reach::Statements, &|_| true);
            self.read_files(&others, Reach::Functions, &|_| true);
            self.look_through_new_tokens();
        }
        self.search.api_words.extend(&words);
        if stage == Stage::Making {
            self.read_files(&Rows::binding_makers(), Reach::Functions, &|file| {
                Rows::may_use_binding(survey[file].file)
            });
            let mut functions = self.functions_mentioning(&Rows::binding_makers());
            functions.retain(|&function| {
                self.index[function].body.is_some_and(|body| rows::makes_with_binding(body.tokens.0))
            });
            functions.append(&mut self.functions_mentioning(&words));
            return functions;
        }
        self.summaries.is_closed = true;
        let classes = self.summaries.classes.iter();
        let homes: Vec<FileIndex> =
            classes.filter_map(|&class| self.file_of(self.index[class].record.tokens.span())).collect();
        let mut functions = self.functions_mentioning(&words);
        if !homes.is_empty() {
            functions.append(&mut self.users_mentioning(&self.summaries.words(), &homes, Reach::Functions));
        }
        functions
    }

    fn callers(&mut self, function: FunctionId) -> Vec<FunctionId> {
        if self.search.costly.contains(&function) {
            return Vec::new();
        }
        let (name, scope, role) =
            (self.index[function].name, self.index[function].site.scope, self.index[function].role);
        let class = self.index[scope].class;
        let mut homes = Vec::new();
        if let Some(class) = class {
            // A virtual call needs only the header of the base that declares it.
            self.frame = Frame::default();
            let ty = self.open_instance(class);
            // A call that may go to so many is not followed, unless it is on an object of this very class.
            let is_common = self.survey.defining(name).len() > limits::cxx::COMMON_METHOD_FILES;
            for (position, owner) in
                self.ancestry(ty).into_iter().enumerate().take(if is_common { 1 } else { usize::MAX })
            {
                let Some(class) = self.types.class(owner) else { continue };
                if position == 0
                    || !self
                        .index
                        .functions_in(self.frame.env.unit, self.index[class].members, name)
                        .is_empty()
                {
                    homes.extend(self.file_of(self.index[class].record.tokens.span()));
                }
            }
        } else if self.index[function].flags.is_static
            || self.index[function].flags.is_inline
            || !self.index[function].parameters.is_empty()
        {
            homes.extend(self.file_of(self.index[function].tokens.span()));
        }
        let words = match (role, class) {
            (Special::Ordinary, _) => vec![name],
            (_, Some(class)) => self.words_of_class(self.index[class].name),
            (_, None) => return Vec::new(),
        };
        if matches!(role, Special::Ordinary | Special::Constructor) {
            self.search.wrapper_words.insert(name);
        }
        let reach =
            if self.search.launchers.contains(&function) { Reach::Statements } else { Reach::Functions };
        let mut callers = self.users_mentioning(&words, &homes, reach);
        callers.retain(|&caller| caller != function);
        callers
    }

    fn leave_callers_unasked(&mut self, function: FunctionId) {
        let name = self.index[function].name;
        if self.index.mentions.contains_key(name) || self.survey.mentioning(name).len() > 1 {
            let location = self.location(function);
            self.machine.note_unasked_callers(function, location, limits::cxx::OPTIONAL_CALLERS_NAME);
        }
    }

    fn is_worth_seeking(&self, name: Name, has_effect: bool) -> bool {
        self.search
            .holdings
            .get(&name)
            .is_none_or(|&holding| holding == Holding::Handle || (has_effect && holding != Holding::Numbers))
    }

    fn storers(&mut self, name: Name, reader: FunctionId) -> Vec<FunctionId> {
        let word = self.units.interner.word(self.machine.plain_spelling(name)).as_str();
        let declaring = self.search.declarations.get(&name).into_iter().flatten();
        let mut homes: Vec<FileIndex> =
            declaring.filter_map(|&file| self.survey.index_of(self.units.file_name(file))).collect();
        let from = self.units[self.index[self.index[reader].site.origin]].file;
        let own = self.survey.index_of(&from.name);
        // Of the classes that have a field of this name, only those count that the reader can see.
        let seen = self.users_of(&homes);
        let mut is_seen = seen.iter().map(|users| own.is_none_or(|own| users.contains(&own)));
        homes.retain(|_| is_seen.next().unwrap_or(true));
        homes.extend(own);
        let users = self.users_of(&homes);
        let is_user = |file: FileIndex| users.iter().any(|users| users.contains(&file));
        // An object with handles is made by its constructor, or by a function that calls what makes them.
        let is_direct = self.search.holdings.get(&name).is_none_or(|&holding| holding >= Holding::Texts);
        let mut files = self.survey.mentioning(word).to_vec();
        files.retain(|_| is_direct);
        files.retain(|&file| {
            is_user(file) && !self.units.is_read(file) && !is_header(&self.survey[file].file.name)
        });
        files.retain(|&file| may_store(&self.survey[file].file.text, word));
        for file in self.nearest(files, &from.name, limits::cxx::STORING_FILES) {
            self.units.read_for(&mut self.index, file, &[word], Reach::Functions);
        }
        let mut storers = self.functions_mentioning(&[word]);
        storers.retain(|&function| {
            let unit = self.units[self.index[self.index[function].site.origin]].file;
            let Some(body) = self.index[function].body else { return false };
            if !self.survey.index_of(&unit.name).is_none_or(is_user) {
                return false;
            }
            let is_worth_running = match is_direct {
                true => {
                    body.tokens.0.len() <= limits::cxx::HELPER_TOKENS
                        || self.may_launch(body.tokens)
                        || is_assigned(body.tokens.0, word)
                }
                false => {
                    self.may_launch(body.tokens)
                        || self.may_launch(body.initializers)
                        || (matches!(self.index[function].role, Special::Constructor)
                            && std::ptr::eq(unit, from))
                }
            };
            is_worth_running
                && *self.search.stores.entry((function, word)).or_insert_with(|| {
                    let tokens = body.tokens.0;
                    body.initializers.0.iter().any(|token| token.is(word))
                        || (0..tokens.len())
                            .any(|position| tokens[position].is(word) && is_stored(tokens, position))
                })
        });
        storers
    }

    fn run_alone(&mut self, function: FunctionId) -> Value {
        self.operands.clear();
        self.blurred.clear();
        self.search.heap_records.clear();
        self.frame = Frame::default();
        if self.is_summarised(function) {
            return Value::Null;
        }
        let found = &self.index[function];
        let (site, signature, template, tokens, Some(body)) =
            (found.site, found.signature, found.parameters, found.tokens, found.body)
        else {
            return Value::Null;
        };
        self.frame.env.unit = self.index[site.origin];
        let owner = self.index[site.scope].class.map(|class| self.open_instance(class));
        let callee = Callee { function, owner, arguments: &[] };
        let (env, result) = (self.callee_env(callee), self.result_type(callee));
        let this = owner.map(|owner| {
            let this = self.machine.unknown(Cause::Receiver);
            self.as_object(&this, owner);
            this
        });
        let term = self.activate(Activation {
            function,
            env,
            this,
            signature,
            template,
            body,
            result,
            operands: None,
            tokens,
        });
        let value = self.stored(&term);
        self.publish_heap_records();
        let has_touched_kernel = std::mem::take(&mut self.search.has_touched_kernel);
        if self.machine.steps()
            <= if has_touched_kernel { limits::cxx::WRAPPER_STEPS } else { limits::cxx::COMPILER_STEPS }
        {
            self.search.costly.remove(&function);
        } else {
            self.search.costly.insert(function);
        }
        value
    }

    fn location(&mut self, function: FunctionId) -> Location {
        self.locate(self.index[function].tokens)
    }

    fn launch_calls(&mut self, function: FunctionId) -> Vec<(Api, Location)> {
        let tokens = self.index[function].body.map_or(&[][..], |body| body.tokens.0);
        let calls = tokens.windows(2).filter(|pair| pair[0].is_word() && pair[1].is("("));
        calls
            .filter_map(|pair| {
                Some((self.rows.launching(pair[0].text())?.api, self.units.locate(pair[0].span)))
            })
            .collect()
    }
}

/// `options = "-cl-mad-enable"`, which a long constructor may have among all else that it does.
fn is_assigned(tokens: &[Token<'_>], word: &str) -> bool {
    (0..tokens.len()).any(|position| {
        tokens[position].is(word)
            && tokens.get(position + 1).is_some_and(|next| next.is("="))
            && !is_declared(tokens, position)
            && is_given_value(tokens, position)
    })
}

/// A quick look at a file's text, before it is read.
fn may_store(text: &str, word: &str) -> bool {
    text.lines().filter(|line| line.contains(word)).any(|line| {
        let (before, after) = line.split_once(word).unwrap_or_default();
        before.contains('&') || after.contains('=') || after.starts_with(['(', '{', '.'])
    })
}
