//! Declarations, in a namespace, a class or a block.

use rustc_hash::FxHashMap;

use super::ast::{
    Body, Declaration, DeclarationKind, Declarator, Definition, ErrorKind, FunctionType, Initializer,
    MemberInitializer, Name, Simple, Specifiers, Tokens, Type, TypeKind, UsingName,
};
use super::declarators::Naming;
use super::names::{Entry, Meaning};
use super::parser::{Context, Failure, Mode, Parsed, Parser};
use super::paths::Place;
use super::specifiers::Purpose;
use super::words::Class;

impl<'a> Parser<'_, 'a> {
    /// All up to the end of the braces.
    pub(super) fn declarations(&mut self) -> &'a [Declaration<'a>] {
        let mut declarations = Vec::new();
        while !self.is_at_end() {
            let start = self.position;
            self.forget_readings();
            let declaration = self.in_mode(Mode::default(), Self::declaration).unwrap_or_else(|failure| {
                let kind = DeclarationKind::Error(self.recover(start, failure));
                Declaration { kind, tokens: self.since(start) }
            });
            declarations.push(declaration);
            if let Some(failure) = self.missing_semicolon.take() {
                let error = self.error(self.position, failure);
                declarations.push(Declaration { kind: DeclarationKind::Error(error), tokens: error.tokens });
            }
        }
        self.slice(&declarations)
    }

    pub(super) fn forget_readings(&mut self) {
        // Clearing takes as long as the table is large.
        if self.remembered.capacity() > 256 {
            self.remembered = FxHashMap::default();
        }
        self.remembered.clear();
    }

    pub(super) fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let start = self.position;
        let kind = self.nested(Self::declaration_kind)?;
        Ok(Declaration { kind, tokens: self.since(start) })
    }

    fn declaration_kind(&mut self) -> Parsed<DeclarationKind<'a>> {
        while self.eat("__extension__") {}
        let start = self.position;
        if let Some(access) = self.access()
            && self.peek(1) == ":"
        {
            self.position += 2;
            return Ok(DeclarationKind::Access(access));
        }
        if self.text() == "concept" && self.mode.is_template && self.is_identifier_at(start + 1) {
            return self.concept();
        }
        if self.context != Context::Block
            && let Some(end) = self.end_of_declaration_macro()
        {
            self.position = end;
            let failure = Failure { kind: ErrorKind::UnknownMacro, position: start };
            return Ok(DeclarationKind::Error(self.error(start, failure)));
        }
        let keyword = self.after_attributes(start);
        match (self.text_at(keyword), self.text_at(keyword + 1)) {
            _ if self.is_identifier_at(keyword) => self.simple_declaration(),
            (";", _) => {
                self.position = keyword + 1;
                Ok(DeclarationKind::Empty)
            }
            ("{", _) if self.closer_of(keyword).is_none() => self.fail(ErrorKind::Unclosed),
            ("namespace", _) | ("inline", "namespace") => {
                self.position = keyword;
                self.namespace()
            }
            ("using", _) => {
                self.position = keyword + 1;
                self.using()
            }
            _ if keyword > start => self.simple_declaration(),
            ("template", _) | ("extern", "template") => self.template_declaration(),
            ("extern", "\"C\"" | "\"C++\"") => self.linkage(),
            ("static_assert" | "_Static_assert", _) => self.static_assert(),
            ("asm" | "__asm" | "__asm__", _) => self.asm().map(|()| DeclarationKind::Empty),
            _ => self.simple_declaration(),
        }
    }

    fn static_assert(&mut self) -> Parsed<DeclarationKind<'a>> {
        self.advance();
        let Some(condition) = self.arguments()?.first() else {
            return self.fail(ErrorKind::ExpectedExpression);
        };
        self.expect(";")?;
        Ok(DeclarationKind::StaticAssert(condition))
    }

    /// What is in the braces of a namespace or a linkage. A paste often lacks the closing one.
    fn namespace_members(&mut self) -> Parsed<&'a [Declaration<'a>]> {
        let opener = self.position;
        if self.text() != "{" || self.closer_of(opener).is_some() {
            return self.within("{", |parser| Ok(parser.declarations()));
        }
        self.advance();
        let error = self.error(opener, Failure { kind: ErrorKind::Unclosed, position: opener });
        let mut members = vec![Declaration { kind: DeclarationKind::Error(error), tokens: error.tokens }];
        members.extend(self.declarations());
        Ok(self.slice(&members))
    }

    fn linkage(&mut self) -> Parsed<DeclarationKind<'a>> {
        self.position += 2;
        let members = if self.text() == "{" {
            self.namespace_members()?
        } else {
            let declaration = self.declaration()?;
            self.slice(&[declaration])
        };
        Ok(DeclarationKind::Linkage { members })
    }

    fn namespace(&mut self) -> Parsed<DeclarationKind<'a>> {
        let is_inline = self.eat("inline");
        self.expect("namespace")?;
        self.attributes(&mut Vec::new())?;
        if self.peek(1) != "=" {
            return self.namespace_definition(is_inline);
        }
        let name = self.expect_identifier()?;
        self.advance();
        let target = self.name(Place::Declaration)?;
        self.expect(";")?;
        let members = self.resolve(target).and_then(|entry| entry.members);
        self.declare(name.text(), Entry { meaning: Meaning::Namespace, members });
        Ok(DeclarationKind::NamespaceAlias { name, target })
    }

    fn namespace_definition(&mut self, is_inline: bool) -> Parsed<DeclarationKind<'a>> {
        let name = self.eat_identifier();
        // Attributes and macros here are about visibility.
        self.trailing_attributes(&mut Vec::new())?;
        let members = self.scoped(|parser| {
            parser.context = Context::Namespace;
            if let Some(name) = name
                && !is_inline
            {
                let mut names = parser.syntax.names.borrow_mut();
                parser.locals.scope = names.open(parser.locals.scope, name.text(), Meaning::Namespace);
            }
            if !parser.eat("::") {
                return parser.namespace_members();
            }
            let start = parser.position;
            let is_inline = parser.eat("inline");
            let kind = parser.nested(|parser| parser.namespace_definition(is_inline))?;
            Ok(parser.slice(&[Declaration { kind, tokens: parser.since(start) }]))
        })?;
        Ok(DeclarationKind::Namespace { name, is_inline, members })
    }

    fn using(&mut self) -> Parsed<DeclarationKind<'a>> {
        let kind = if self.eat("namespace") {
            DeclarationKind::UsingNamespace(self.name(Place::Declaration)?)
        } else if self.eat("enum") {
            DeclarationKind::UsingEnum(self.name(Place::Declaration)?)
        } else if self.class() == Class::Identifier && !matches!(self.peek(1), "::" | "<" | ";") {
            self.alias()?
        } else {
            let mut names = vec![self.using_name()?];
            while self.eat(",") {
                names.push(self.using_name()?);
            }
            DeclarationKind::Using(self.slice(&names))
        };
        self.attributes(&mut Vec::new())?;
        self.expect(";")?;
        Ok(kind)
    }

    fn alias(&mut self) -> Parsed<DeclarationKind<'a>> {
        let name = self.expect_identifier()?;
        let mut attributes = Vec::new();
        self.trailing_attributes(&mut attributes)?;
        self.expect("=")?;
        let meaning = if self.mode.is_template { Meaning::TypeTemplate } else { Meaning::Type };
        let ty = self.in_mode(Mode { is_template: false, ..self.mode }, Self::type_id)?;
        self.declare_type(name.text(), meaning, ty);
        Ok(DeclarationKind::Alias { name, attributes: self.slice(&attributes), ty })
    }

    fn declare_type(&mut self, name: &'a str, meaning: Meaning, ty: &Type<'a>) {
        let members = match ty.kind {
            TypeKind::Named(target) => self.resolve(target).and_then(|entry| entry.members),
            _ => None,
        };
        self.declare(name, Entry { meaning, members });
    }

    fn using_name(&mut self) -> Parsed<UsingName<'a>> {
        let is_type = self.eat("typename");
        let name = self.name(Place::Declaration)?;
        let entry = self.resolve(name).or(is_type.then_some(Entry { meaning: Meaning::Type, members: None }));
        if let (Some(word), Some(entry)) = (name.last().identifier(), entry) {
            self.declare(word, entry);
        }
        Ok(UsingName { name, is_expansion: self.eat("...") })
    }

    fn simple_declaration(&mut self) -> Parsed<DeclarationKind<'a>> {
        let kind = self.unterminated_declaration()?;
        let DeclarationKind::Simple(simple) = kind else {
            return self.expect(";").map(|()| kind);
        };
        let last = simple.declarators.last();
        if last.is_some_and(|last| matches!(last.definition, Some(Definition::Body(_)))) || self.eat(";") {
            return Ok(kind);
        }
        // A pasted signature often ends without its `;`, or with the `{` of a body that was left out.
        let is_whole = last.is_none_or(|last| matches!(last.ty.kind, TypeKind::Function(_)));
        let failure = Failure { kind: ErrorKind::ExpectedToken(";"), position: self.position };
        match self.class() {
            _ if self.context != Context::Namespace => return Err(failure),
            Class::End => {}
            _ if is_whole && self.text() == "{" => {}
            class if is_whole && (class.is_specifier() || class == Class::Reserved) => {
                self.missing_semicolon = Some(failure);
            }
            _ => return Err(failure),
        }
        Ok(kind)
    }

    /// Specifiers and declarators, without the `;`.
    pub(super) fn unterminated_declaration(&mut self) -> Parsed<DeclarationKind<'a>> {
        let specifiers = self.specifiers(Purpose::Declaration)?;
        let bracket = if matches!(self.text(), "&" | "&&") { self.position + 1 } else { self.position };
        if self.text_at(bracket) == "[" && matches!(specifiers.ty.kind, TypeKind::Auto { .. }) {
            return self.bindings(specifiers.ty);
        }
        let is_tag = matches!(specifiers.ty.kind, TypeKind::Record(_) | TypeKind::Enum(_));
        let is_followed_by_declaration = self.class().is_specifier() || self.class() == Class::Reserved;
        let has_declarators =
            self.text() != ";" && !(is_tag && (self.is_at_end() || is_followed_by_declaration));
        let mut declarators = Vec::new();
        while has_declarators && (declarators.is_empty() || self.eat(",")) {
            let declarator = self.init_declarator(&specifiers)?;
            declarators.push(declarator);
            if matches!(declarator.definition, Some(Definition::Body(_))) {
                break;
            }
        }
        Ok(DeclarationKind::Simple(self.alloc(Simple { specifiers, declarators: self.slice(&declarators) })))
    }

    fn bindings(&mut self, base: &'a Type<'a>) -> Parsed<DeclarationKind<'a>> {
        let start = self.position;
        let ty = if self.eat("&") {
            self.plain_type(start, TypeKind::LvalueReference(base))
        } else if self.eat("&&") {
            self.plain_type(start, TypeKind::RvalueReference(base))
        } else {
            base
        };
        let names = self.within("[", |parser| parser.comma_separated(Self::expect_identifier))?;
        for name in names {
            self.declare(name.text(), Entry { meaning: Meaning::Variable, members: None });
        }
        Ok(DeclarationKind::Bindings { ty, names, initializer: self.initializer()? })
    }

    fn init_declarator(&mut self, specifiers: &Specifiers<'a>) -> Parsed<Declarator<'a>> {
        let start = self.position;
        let is_member = matches!(self.context, Context::Class { .. });
        let naming = if is_member && self.text() == ":" { Naming::Abstract } else { Naming::Required };
        let mut declared = self.declarator(specifiers.ty, naming)?;
        let mut declarator = Declarator {
            name: declared.name,
            ty: declared.ty,
            attributes: &[],
            bit_width: None,
            initializer: None,
            requires: None,
            is_override: false,
            definition: None,
            tokens: Tokens::default(),
        };
        if let Some(name) = declared.name {
            self.declare_declarator(name, declared.ty, specifiers);
        }
        loop {
            self.trailing_attributes(&mut declared.attributes)?;
            if !self.eat("override") && !self.eat("final") {
                break;
            }
            declarator.is_override = true;
        }
        let function =
            if let TypeKind::Function(function) = declared.ty.kind { Some(function) } else { None };
        if is_member && function.is_none() && self.eat(":") {
            declarator.bit_width = Some(self.bit_width()?);
            self.trailing_attributes(&mut declared.attributes)?;
        }
        declarator.tokens = self.since(start);
        match function {
            Some(function) => self.scoped(|parser| {
                parser.enter_function(declared.name, function);
                declarator.requires = parser.requires_clause()?;
                parser.trailing_attributes(&mut declared.attributes)?;
                declarator.definition = parser.definition()?;
                Ok(())
            })?,
            None => declarator.initializer = self.initializer()?,
        }
        declarator.attributes = self.slice(&declared.attributes);
        Ok(declarator)
    }

    fn declare_declarator(&mut self, name: &Name<'a>, ty: &Type<'a>, specifiers: &Specifiers<'a>) {
        let Some(word) = name.as_identifier() else {
            return;
        };
        let meaning = match ty.kind {
            _ if specifiers.flags.is_typedef => return self.declare_type(word, Meaning::Type, ty),
            _ if matches!(specifiers.ty.kind, TypeKind::Absent) => return,
            TypeKind::Function(_) => Meaning::Function,
            _ if self.mode.is_template => Meaning::VariableTemplate,
            _ => Meaning::Variable,
        };
        self.declare(word, Entry { meaning, members: None });
    }

    /// Brings into sight what a function's body sees.
    fn enter_function(&mut self, name: Option<&Name<'a>>, function: &FunctionType<'a>) {
        if let Some(scope) = name.and_then(|name| self.scope_of_qualifier(name)) {
            self.locals.scope = scope;
        }
        for name in function.parameters.iter().filter_map(|parameter| parameter.name) {
            self.declare_local(name.text(), Meaning::Variable);
        }
    }

    pub(super) fn initializer(&mut self) -> Parsed<Option<Initializer<'a>>> {
        Ok(Some(match self.text() {
            "=" => {
                self.advance();
                Initializer::Equals(self.initializer_clause()?)
            }
            "(" => Initializer::Parenthesized(self.arguments()?),
            "{" => Initializer::Braced(self.braced()?),
            _ => return Ok(None),
        }))
    }

    fn definition(&mut self) -> Parsed<Option<Definition<'a>>> {
        if self.eat("=") {
            let definition = match self.text() {
                "default" => Definition::Defaulted,
                "delete" => Definition::Deleted,
                "0" => Definition::Pure,
                _ => return self.fail(ErrorKind::ExpectedToken("default")),
            };
            self.advance();
            if self.text() == "(" {
                self.skip_brackets("(")?;
            }
            return Ok(Some(definition));
        }
        let has_handlers = self.eat_keyword("try");
        let mut initializers = Tokens::default();
        if self.eat(":") {
            initializers = self.skip_member_initializers()?;
        } else if self.closer_of(self.position).is_none() || self.text() != "{" {
            return Ok(None);
        }
        let body = self.body(initializers)?;
        while has_handlers && self.eat("catch") {
            self.skip_brackets("(")?;
            self.skip_brackets("{")?;
        }
        Ok(Some(Definition::Body(body)))
    }

    pub(super) fn body(&mut self, initializers: Tokens<'a>) -> Parsed<&'a Body<'a>> {
        let start = self.position;
        self.skip_brackets("{")?;
        Ok(self.alloc(Body { initializers, tokens: self.since(start), locals: self.locals }))
    }

    /// The body is the first `{` that follows a whole initialiser.
    fn skip_member_initializers(&mut self) -> Parsed<Tokens<'a>> {
        let start = self.position;
        while self.text() != "{" || !matches!(self.text_at(self.position - 1), ")" | "}" | "...") {
            if matches!(self.text(), "" | ";") {
                return self.fail(ErrorKind::ExpectedToken("{"));
            }
            self.position = self.after(self.position);
        }
        Ok(self.since(start))
    }

    pub(super) fn member_initializers(&mut self) -> Parsed<&'a [MemberInitializer<'a>]> {
        self.comma_separated(|parser| {
            let name = parser.name(Place::Declaration)?;
            let Some(initializer) = parser.initializer()? else {
                return parser.fail(ErrorKind::ExpectedToken("("));
            };
            Ok(MemberInitializer { name, initializer, is_expansion: parser.eat("...") })
        })
    }
}
