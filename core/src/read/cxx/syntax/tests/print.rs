//! A compact spelling of the tree that shows how it was grouped. Errors and unknown macros are in `«»`.

use super::super::*;

pub(super) struct Printer<'s, 'a>(pub &'s Syntax<'a>);

fn join<T>(items: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    items.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn mark(is_shown: bool, text: &str) -> &str {
    if is_shown { text } else { "" }
}

fn error(error: &Error<'_>) -> String {
    format!("«{}»", error.tokens.spell())
}

impl<'a> Printer<'_, 'a> {
    pub fn declarations(&self, all: &[Declaration<'a>]) -> String {
        join(all, "; ", |declaration| self.declaration(declaration))
    }

    fn declaration(&self, declaration: &Declaration<'a>) -> String {
        match declaration.kind {
            DeclarationKind::Simple(simple) => self.simple(simple),
            DeclarationKind::Alias { name, ty, .. } => format!("alias {} = {}", name.text(), self.ty(ty)),
            DeclarationKind::Namespace { name, members, .. } => {
                format!(
                    "namespace {} {{{}}}",
                    name.map_or("", |name| name.text()),
                    self.declarations(members)
                )
            }
            DeclarationKind::Linkage { members, .. } => format!("linkage {{{}}}", self.declarations(members)),
            DeclarationKind::Template { header, declaration } => {
                format!("{} {}", self.header(header), self.declaration(declaration))
            }
            DeclarationKind::Instantiation { declaration, .. } => {
                format!("instance {}", self.declaration(declaration))
            }
            DeclarationKind::Concept { name, value } => {
                format!("concept {} = {}", name.text(), self.expr(value))
            }
            DeclarationKind::StaticAssert(value) => format!("assert {}", self.expr(value)),
            DeclarationKind::Bindings { names, initializer, .. } => {
                format!(
                    "[{}]{}",
                    join(names, ", ", |name| name.text().to_owned()),
                    self.initializer(initializer)
                )
            }
            DeclarationKind::Error(found) => error(found),
            _ => declaration.tokens.spell().trim_end_matches(';').to_owned(),
        }
    }

    fn header(&self, header: &TemplateHeader<'a>) -> String {
        let parameters = join(header.parameters, ", ", |parameter| {
            let kind = match parameter.kind {
                TemplateParameterKind::Type => "type".to_owned(),
                TemplateParameterKind::Value(ty) => self.ty(ty),
                TemplateParameterKind::Template => "template".to_owned(),
            };
            let name = parameter.name.map_or("_", |name| name.text());
            let default =
                parameter.default.map(|value| format!(" = {}", self.operand(value))).unwrap_or_default();
            format!("{name}: {kind}{}{default}", mark(parameter.is_pack, "..."))
        });
        format!("template<{parameters}>{}", self.optional(" requires ", header.requires))
    }

    fn simple(&self, simple: &Simple<'a>) -> String {
        let start = self.attributes(simple.specifiers.attributes)
            + mark(simple.specifiers.flags.is_typedef, "typedef ");
        if simple.declarators.is_empty() {
            return start + &self.ty(simple.specifiers.ty);
        }
        let declarators = join(simple.declarators, ", ", |declarator| {
            let definition = match declarator.definition {
                Some(Definition::Body(body)) => format!(" {}", self.body(body)),
                Some(other) => format!(" {other:?}"),
                None => String::new(),
            };
            format!(
                "{}{}: {}{}{}{}{definition}",
                self.attributes(declarator.attributes),
                declarator.name.map_or("_".to_owned(), |name| self.name(name)),
                self.ty(declarator.ty),
                self.optional(" width ", declarator.bit_width),
                self.initializer(declarator.initializer),
                self.optional(" requires ", declarator.requires),
            )
        });
        start + &declarators
    }

    fn body(&self, body: &Body<'a>) -> String {
        let initializers = match self.0.member_initializers(body) {
            Ok(all) => join(all, "", |one| {
                format!("{}{} ", self.name(one.name), self.initializer(Some(one.initializer)))
            }),
            Err(found) => error(found),
        };
        format!("{initializers}{{{}}}", self.statements(self.0.statements(body)))
    }

    fn initializer(&self, initializer: Option<Initializer<'a>>) -> String {
        match initializer {
            Some(Initializer::Equals(value) | Initializer::Braced(value)) => {
                format!(" = {}", self.expr(value))
            }
            Some(Initializer::Parenthesized(values)) => format!(" = init({})", self.exprs(values)),
            None => String::new(),
        }
    }

    fn attributes(&self, attributes: &[Attribute<'a>]) -> String {
        join(attributes, "", |attribute| match attribute.arguments {
            _ if attribute.syntax == AttributeSyntax::UnknownMacro => {
                format!("«{}» ", attribute.tokens.spell())
            }
            [] => format!("@{} ", attribute.name),
            arguments => format!("@{}({}) ", attribute.name, self.arguments(arguments)),
        })
    }

    fn name(&self, name: &Name<'a>) -> String {
        let segments = join(name.segments, "::", |segment| {
            let word = match segment.kind {
                SegmentKind::Identifier(word) => word.to_owned(),
                SegmentKind::Decltype(operand) => format!("decltype({})", self.expr(operand)),
                SegmentKind::Destructor => "~".to_owned(),
                SegmentKind::Operator(word) => format!("operator{word}"),
                SegmentKind::Conversion(ty) => format!("operator {}", self.ty(ty)),
            };
            word + &segment.arguments.map(|all| format!("<{}>", self.arguments(all))).unwrap_or_default()
        });
        format!("{}{segments}", mark(name.is_global, "::"))
    }

    fn arguments(&self, arguments: &[TemplateArgument<'a>]) -> String {
        join(arguments, ", ", |argument| self.operand(argument.value) + mark(argument.is_expansion, "..."))
    }

    /// `?` marks what may be a type or an expression.
    fn operand(&self, operand: TypeOrExpr<'a>) -> String {
        match operand {
            TypeOrExpr::Type(ty) => self.ty(ty),
            TypeOrExpr::Expr(value) => self.expr(value),
            TypeOrExpr::Either(_, value) => format!("?{}", self.expr(value)),
        }
    }

    fn ty(&self, ty: &Type<'a>) -> String {
        let kind = match ty.kind {
            TypeKind::Builtin(builtin) => format!("{builtin:?}"),
            TypeKind::Named(name) => self.name(name),
            TypeKind::Record(record) => self.record(record),
            TypeKind::Enum(enumeration) => self.enumeration(enumeration),
            TypeKind::Decltype(operand) => format!("decltype({})", self.expr(operand)),
            TypeKind::Pointer(inner) => format!("*{}", self.ty(inner)),
            TypeKind::LvalueReference(inner) => format!("&{}", self.ty(inner)),
            TypeKind::RvalueReference(inner) => format!("&&{}", self.ty(inner)),
            TypeKind::MemberPointer { class, pointee } => {
                format!("{}::*{}", self.name(class), self.ty(pointee))
            }
            TypeKind::Array { element, length } => {
                format!("[{}]{}", self.optional("", length), self.ty(element))
            }
            TypeKind::Function(function) => self.function(function),
            TypeKind::Auto { .. } => "auto".to_owned(),
            TypeKind::Absent => "none".to_owned(),
            TypeKind::Error(found) => error(found),
            _ => ty.tokens.spell(),
        };
        let space = ty.qualifiers.space.map(|space| format!("{space:?} ")).unwrap_or_default();
        format!("{}{space}{}{kind}", self.attributes(ty.attributes), mark(ty.qualifiers.is_const, "const "))
    }

    fn function(&self, function: &FunctionType<'a>) -> String {
        let parameters = join(function.parameters, ", ", |parameter| {
            let name = parameter.name.map(|name| format!("{}: ", name.text())).unwrap_or_default();
            let default = self.optional(" = ", parameter.default);
            let attributes = self.attributes(parameter.attributes);
            format!("{attributes}{name}{}{}{default}", self.ty(parameter.ty), mark(parameter.is_pack, "..."))
        });
        format!("fn({parameters}{}) {}", mark(function.is_variadic, ", ..."), self.ty(function.result))
    }

    fn record(&self, record: &Record<'a>) -> String {
        let name = record.name.map(|name| self.name(name)).unwrap_or_default();
        let bases = join(record.bases, "", |base| {
            format!(" : {}{}", mark(base.is_virtual, "virtual "), self.ty(base.ty))
        });
        let members =
            record.members.map(|all| format!(" {{{}}}", self.declarations(all))).unwrap_or_default();
        format!("{:?} {}{name}{bases}{members}", record.key, self.attributes(record.attributes))
    }

    fn enumeration(&self, enumeration: &Enum<'a>) -> String {
        let name = enumeration.name.map(|name| self.name(name)).unwrap_or_default();
        let underlying = enumeration.underlying.map(|ty| format!(" : {}", self.ty(ty))).unwrap_or_default();
        let enumerators = join(enumeration.enumerators.unwrap_or_default(), ", ", |enumerator| {
            enumerator.name.text().to_owned() + &self.optional(" = ", enumerator.value)
        });
        format!("Enum {}{name}{underlying} {{{enumerators}}}", self.attributes(enumeration.attributes))
    }

    fn optional(&self, prefix: &str, value: Option<&Expr<'a>>) -> String {
        value.map(|value| format!("{prefix}{}", self.expr(value))).unwrap_or_default()
    }

    fn exprs(&self, values: &[Expr<'a>]) -> String {
        join(values, ", ", |value| self.expr(value))
    }

    fn expr(&self, value: &Expr<'a>) -> String {
        match value.kind {
            ExprKind::Name(name) => self.name(name),
            ExprKind::Paren(inner) => self.expr(inner),
            ExprKind::Unary { operator, operand } => format!("({operator:?} {})", self.expr(operand)),
            ExprKind::Binary { operator, left, right } => {
                format!("({} {operator:?} {})", self.expr(left), self.expr(right))
            }
            ExprKind::Assign { operator, target, value } => {
                let operator = operator.map(|operator| format!("{operator:?}")).unwrap_or_default();
                format!("({} {operator}= {})", self.expr(target), self.expr(value))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                format!("({} ?{} : {})", self.expr(condition), self.optional(" ", then), self.expr(otherwise))
            }
            ExprKind::Call { callee, arguments } => {
                format!("{}({})", self.expr(callee), self.exprs(arguments))
            }
            ExprKind::Launch(Launch { kernel, configuration, arguments }) => {
                format!(
                    "launch {} [{}] ({})",
                    self.expr(kernel),
                    self.exprs(configuration),
                    self.exprs(arguments)
                )
            }
            ExprKind::Index { base, index } => format!("{}[{}]", self.expr(base), self.expr(index)),
            ExprKind::Member { base, member, .. } => format!("{}.{}", self.expr(base), self.name(member)),
            ExprKind::Cast { ty, operand, .. } => format!("({} as {})", self.expr(operand), self.ty(ty)),
            ExprKind::Construct { ty, arguments, .. } => {
                format!("make {}({})", self.ty(ty), self.exprs(arguments))
            }
            ExprKind::Braced(items) => format!("{{{}}}", self.exprs(items)),
            ExprKind::Designated { designators, value } => {
                format!("{} designators = {}", designators.len(), self.expr(value))
            }
            ExprKind::Sizeof(operand) => format!("sizeof({})", self.operand(operand)),
            ExprKind::Noexcept(operand) => format!("noexcept({})", self.expr(operand)),
            ExprKind::Trait { name, arguments } => format!("trait {name}({})", self.arguments(arguments)),
            ExprKind::Expansion(pattern) => format!("{}...", self.expr(pattern)),
            ExprKind::Fold { operator, left, right } => {
                format!("fold {operator:?}({}...{})", self.optional("", left), self.optional("", right))
            }
            ExprKind::Lambda(lambda) => {
                format!("lambda {} {}", self.function(lambda.function), self.body(lambda.body))
            }
            ExprKind::Requires { requirements, .. } => {
                let requirements = join(requirements, "; ", |requirement| match *requirement {
                    Requirement::Expr { value, .. } => self.expr(value),
                    Requirement::Type(ty) => format!("type {}", self.ty(ty)),
                    Requirement::Nested(value) => format!("nested {}", self.expr(value)),
                });
                format!("requires {{{requirements}}}")
            }
            ExprKind::New { ty, initializer } => {
                format!("new {}{}", self.ty(ty), self.initializer(initializer))
            }
            ExprKind::Statements(all) => format!("({{{}}})", self.statements(all)),
            ExprKind::Error(found) => error(found),
            _ => value.tokens.spell(),
        }
    }

    fn statements(&self, all: &[Statement<'a>]) -> String {
        join(all, "; ", |statement| self.statement(statement))
    }

    fn test(&self, test: Test<'a>) -> String {
        match test {
            Test::Expr(value) => self.expr(value),
            Test::Declaration(declaration) => self.declaration(declaration),
        }
    }

    fn condition(&self, condition: &Condition<'a>) -> String {
        condition.setup.map(|setup| self.statement(setup) + "; ").unwrap_or_default()
            + &self.test(condition.test)
    }

    fn statement(&self, statement: &Statement<'a>) -> String {
        match statement.kind {
            StatementKind::Block(all) => format!("{{{}}}", self.statements(all)),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Expr(value) => self.expr(value),
            StatementKind::If(branch) => {
                let otherwise = branch
                    .otherwise
                    .map(|other| format!(" else {}", self.statement(other)))
                    .unwrap_or_default();
                format!(
                    "if {} then {}{otherwise}",
                    self.condition(branch.condition),
                    self.statement(branch.then)
                )
            }
            StatementKind::Switch { condition, body } => {
                format!("switch {} {}", self.condition(condition), self.statement(body))
            }
            StatementKind::While { condition, body } => {
                format!("while {} {}", self.condition(condition), self.statement(body))
            }
            StatementKind::DoWhile { body, condition } => {
                format!("do {} while {}", self.statement(body), self.expr(condition))
            }
            StatementKind::For(For { setup, test, step, body }) => {
                let test = test.map(|test| self.test(test)).unwrap_or_default();
                format!(
                    "for {}; {test}; {} {}",
                    self.statement(setup),
                    self.optional("", *step),
                    self.statement(body)
                )
            }
            StatementKind::RangeFor(RangeFor { variable, range, body, .. }) => {
                format!("for {} in {} {}", self.declaration(variable), self.expr(range), self.statement(body))
            }
            StatementKind::Return(value) => format!("return{}", self.optional(" ", value)),
            StatementKind::Try { body, handlers } => {
                format!("try {} catch {}", self.statement(body), self.statements(handlers))
            }
            StatementKind::MacroBlock { call, body } => {
                format!("macro {} {}", self.expr(call), self.statement(body))
            }
            StatementKind::Error(found) => error(found),
            _ => statement.tokens.spell().trim_end_matches(';').to_owned(),
        }
    }
}
