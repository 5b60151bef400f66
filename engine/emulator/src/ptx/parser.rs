//! Parses tokens into a [`Module`]. The parser is not recursive, so no input can overflow the stack.

use jitpad_device::Location;

use super::lexer::{self, Lexer};
use super::{
    Datum, Declaration, Function, Instruction, Literal, Module, Operand, PtxError, Scope, Space, Type, Variable,
};

type Result<T> = std::result::Result<T, PtxError>;

/// This limit keeps sums of sizes and offsets far from overflow.
const MAX_VARIABLE_BYTES: u64 = 1 << 32;

pub fn parse(text: &str) -> Result<Module<'_>> {
    Parser { lexer: Lexer::new(text) }.module()
}

struct Parser<'a> {
    lexer: Lexer<'a>,
}

impl<'a> Parser<'a> {
    fn module(&mut self) -> Result<Module<'a>> {
        let mut module = Module::default();
        loop {
            match self.lexer.peek() {
                "" => return Ok(module),
                ".version" | ".target" | ".file" => self.skip_line(self.lexer.line()),
                ".address_size" => self.expect(".address_size").and_then(|()| self.expect("64"))?,
                ".section" => self.skip_past("}")?,
                ".pragma" => self.skip_past(";")?,
                _ => self.definition(&mut module)?,
            }
        }
    }

    fn definition(&mut self, module: &mut Module<'a>) -> Result<()> {
        let is_extern = self.eat(".extern");
        while self.eat(".visible") || self.eat(".weak") || self.eat(".common") {}
        if let ".entry" | ".func" = self.lexer.peek() {
            module.functions.extend(self.function()?);
        } else {
            let variable = Variable { is_extern, ..self.variable()? };
            module.variables.insert(variable.name, variable);
            self.expect(";")?;
        }
        Ok(())
    }

    /// Parses a function. Returns `None` for a declaration without a body.
    fn function(&mut self) -> Result<Option<(&'a str, Function<'a>)>> {
        let line = self.lexer.line();
        let is_kernel = self.lexer.advance() == ".entry";
        let results = self.parameters()?;
        let name = self.name()?;
        let mut function = Function { line, is_kernel, results, parameters: self.parameters()?, ..Function::default() };
        loop {
            match self.lexer.peek() {
                ";" => return self.expect(";").map(|()| None),
                ".pragma" => self.skip_past(";")?,
                ".noreturn" => self.expect(".noreturn")?,
                ".maxntid" | ".reqntid" => {
                    self.lexer.advance();
                    let sizes = self.separated(Self::small_integer)?;
                    function.max_threads = Some(sizes.into_iter().fold(1, u32::saturating_mul));
                }
                ".minnctapersm" | ".maxnreg" => {
                    self.lexer.advance();
                    self.integer()?;
                }
                _ => return self.body(&mut function).map(|()| Some((name, function))),
            }
        }
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if self.eat("(") { self.list(")", Self::variable) } else { Ok(Vec::new()) }
    }

    fn body(&mut self, function: &mut Function<'a>) -> Result<()> {
        self.expect("{")?;
        function.scopes.push(Scope::default());
        let mut current = Some(0);
        let mut location = None;
        while let Some(scope) = current {
            let line = self.lexer.line();
            match self.lexer.peek() {
                "{" => {
                    self.lexer.advance();
                    current = Some(function.scopes.len());
                    function.scopes.push(Scope { parent: Some(scope), ..Scope::default() });
                }
                "}" => {
                    self.lexer.advance();
                    current = function.scopes[scope].parent;
                }
                ".loc" => location = self.location()?,
                ".pragma" => self.skip_past(";")?,
                ".reg" => self.registers(&mut function.scopes[scope])?,
                directive if directive.starts_with('.') => {
                    let variable = self.variable()?;
                    function.scopes[scope].names.insert(variable.name, Declaration::Variable(variable));
                    self.expect(";")?;
                }
                _ => {
                    let guard = if self.eat("@") { Some(self.scalar_operand()?) } else { None };
                    let word = self.name()?;
                    if guard.is_none() && self.eat(":") {
                        let declaration = self.labelled(function.instructions.len())?;
                        function.scopes[scope].names.extend(declaration.map(|declaration| (word, declaration)));
                    } else {
                        let operands = self.list(";", Self::operand)?;
                        function.instructions.push(Instruction {
                            line,
                            location,
                            scope,
                            guard,
                            opcode: word,
                            operands,
                        });
                    }
                }
            }
        }
        Ok(())
    }

    /// Parses a `.loc` directive. Returns `None` for line 0, which is how LLVM marks code without a source line.
    fn location(&mut self) -> Result<Option<Location>> {
        let ptx_line = self.lexer.line();
        self.expect(".loc")?;
        let location =
            Location { file: self.small_integer()?, line: self.small_integer()?, column: self.small_integer()? };
        self.skip_line(ptx_line);
        Ok((location.line != 0).then_some(location))
    }

    /// Parses what follows `name:`. Returns `None` for a call prototype, which the emulator does not need.
    fn labelled(&mut self, next_instruction: usize) -> Result<Option<Declaration<'a>>> {
        if self.eat(".branchtargets") {
            Ok(Some(Declaration::BranchTargets(self.list(";", Self::name)?)))
        } else if self.eat(".callprototype") || self.eat(".calltargets") {
            self.skip_past(";").map(|()| None)
        } else {
            Ok(Some(Declaration::Label(next_instruction)))
        }
    }

    fn registers(&mut self, scope: &mut Scope<'a>) -> Result<()> {
        self.expect(".reg")?;
        if self.lexer.peek().strip_prefix('.').and_then(Type::from_name).is_none() {
            return Err(self.unexpected("a register type that the emulator supports"));
        }
        self.lexer.advance();
        let declare = |parser: &mut Self| {
            let name = parser.name()?;
            if parser.eat("<") {
                scope.register_families.insert(name, parser.integer()?);
                return parser.expect(">");
            }
            scope.names.insert(name, Declaration::Register);
            Ok(())
        };
        self.list(";", declare).map(drop)
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        let line = self.lexer.line();
        let space = self.lexer.peek().strip_prefix('.').and_then(Space::from_name);
        let space = space.ok_or_else(|| self.unexpected("a declaration that the emulator supports"))?;
        self.lexer.advance();

        let mut element = None;
        let mut alignment = 1;
        let mut is_pointer = false;
        while let Some(attribute) = self.lexer.peek().strip_prefix('.') {
            match attribute {
                "align" => {}
                "ptr" => is_pointer = true,
                _ if is_pointer && Space::from_name(attribute).is_some() => {}
                _ => element = Some(Type::from_name(attribute).ok_or_else(|| self.unexpected("a scalar type"))?),
            }
            self.lexer.advance();
            if attribute == "align" {
                // After `.ptr`, an alignment is that of the memory pointed to.
                let bytes = self.small_integer()?;
                alignment = if is_pointer { alignment } else { bytes };
            }
        }
        let element = element.ok_or_else(|| self.unexpected("a scalar type"))?;
        let name = self.name()?;

        let mut count = Some(1u64);
        while self.eat("[") {
            let length = if self.lexer.peek() == "]" { None } else { Some(self.integer()?) };
            count = count.zip(length).map(|(count, length)| count.saturating_mul(length));
            self.expect("]")?;
        }
        let initializer = if self.eat("=") { self.initializer()? } else { Vec::new() };
        let count = count.unwrap_or(initializer.len() as u64);
        let size = count.saturating_mul(element.bytes().into());
        if size > MAX_VARIABLE_BYTES {
            return Err(PtxError { line, message: format!("`{name}` is too large") });
        }
        if initializer.len() as u64 > count {
            return Err(PtxError { line, message: format!("`{name}` has too many initial values") });
        }
        let alignment = alignment.max(element.bytes()).into();
        Ok(Variable { line, name, space, is_extern: false, element, alignment, size, initializer })
    }

    fn initializer(&mut self) -> Result<Vec<Datum<'a>>> {
        if self.eat("{") { self.list("}", Self::datum) } else { Ok(vec![self.datum()?]) }
    }

    fn datum(&mut self) -> Result<Datum<'a>> {
        if lexer::is_name(self.lexer.peek()) {
            return self.address_datum(0);
        }
        match self.literal()? {
            Literal::Integer(mask @ 1..) if self.eat("(") => {
                let datum = self.address_datum(mask.trailing_zeros())?;
                self.expect(")").map(|()| datum)
            }
            literal => Ok(Datum::Literal(literal)),
        }
    }

    /// Global and constant addresses are already generic, so `generic(x)` is `x`.
    fn address_datum(&mut self, shift: u32) -> Result<Datum<'a>> {
        let mut symbol = self.name()?;
        if symbol == "generic" && self.eat("(") {
            symbol = self.name()?;
            self.expect(")")?;
        }
        Ok(Datum::Address { symbol, offset: self.offset()?, shift })
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat("{") {
            self.list("}", Self::scalar_operand).map(Operand::List)
        } else if self.eat("(") {
            self.list(")", Self::scalar_operand).map(Operand::List)
        } else if self.eat("[") {
            let operand = match lexer::is_name(self.lexer.peek()) {
                true => Operand::Memory { base: Some(self.name()?), offset: self.offset()? },
                false => Operand::Memory { base: None, offset: self.integer()? as i64 },
            };
            self.expect("]").map(|()| operand)
        } else {
            self.scalar_operand()
        }
    }

    fn scalar_operand(&mut self) -> Result<Operand<'a>> {
        if self.eat("!") {
            return self.name().map(Operand::Not);
        }
        if self.lexer.peek() == "-" || lexer::literal(self.lexer.peek()).is_some() {
            return self.literal().map(Operand::Literal);
        }
        let name = self.name()?;
        if self.eat("|") {
            return Ok(Operand::Pair(name, self.name()?));
        }
        Ok(match self.offset()? {
            0 => Operand::Name(name),
            offset => Operand::Offset(name, offset),
        })
    }

    fn offset(&mut self) -> Result<i64> {
        if self.eat("+") || self.lexer.peek() == "-" { Ok(self.integer()? as i64) } else { Ok(0) }
    }

    fn literal(&mut self) -> Result<Literal> {
        let is_negative = self.eat("-");
        let literal = lexer::literal(self.lexer.peek()).ok_or_else(|| self.unexpected("a number"))?;
        self.lexer.advance();
        Ok(match literal {
            _ if !is_negative => literal,
            Literal::Integer(value) => Literal::Integer(value.wrapping_neg()),
            Literal::F32(bits) => Literal::F32(bits ^ (1 << 31)),
            Literal::F64(bits) => Literal::F64(bits ^ (1 << 63)),
        })
    }

    fn integer(&mut self) -> Result<u64> {
        let line = self.lexer.line();
        match self.literal()? {
            Literal::Integer(value) => Ok(value),
            _ => Err(PtxError { line, message: "expected an integer".to_owned() }),
        }
    }

    fn small_integer(&mut self) -> Result<u32> {
        let line = self.lexer.line();
        self.integer()?.try_into().map_err(|_| PtxError { line, message: "a number is out of range".to_owned() })
    }

    fn name(&mut self) -> Result<&'a str> {
        if lexer::is_name(self.lexer.peek()) { Ok(self.lexer.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// Parses zero or more comma-separated items, followed by `end`.
    fn list<T>(&mut self, end: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.lexer.peek() == end { Vec::new() } else { self.separated(item)? };
        self.expect(end).map(|()| items)
    }

    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn skip_line(&mut self, line: u32) {
        while self.lexer.line() == line && !self.lexer.peek().is_empty() {
            self.lexer.advance();
        }
    }

    fn skip_past(&mut self, token: &str) -> Result<()> {
        while self.lexer.peek() != token && !self.lexer.peek().is_empty() {
            self.lexer.advance();
        }
        self.expect(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.lexer.peek() == token;
        if is_next {
            self.lexer.advance();
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, expected: &str) -> PtxError {
        let message = match self.lexer.peek() {
            "" => format!("expected {expected}, but the text ends"),
            found => format!("expected {expected}, found `{found}`"),
        };
        PtxError { line: self.lexer.line(), message }
    }
}
