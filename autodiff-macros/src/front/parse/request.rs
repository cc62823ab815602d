//! The arguments of an attribute that declares a derivative.

use super::words::{MODES, Word, closest, look_up};
use crate::front::model::{Engine, Mode};
use crate::syntax::report::Report;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, ExprPath, Ident, LitInt, Token, parenthesized, token};

/// A signature has a parameter per lane, and each lane is unrolled.
const MAX_WIDTH: usize = 256;

/// A derivative that was asked for, not yet held against its function.
#[derive(Clone)]
pub struct Request {
    pub dialect: Dialect,
    pub mode: Mode,
    pub words: Vec<Word>,
    /// The parameters in `wrt(..)`. With it, the only word can be the result's.
    pub wrt: Option<Vec<Ident>>,
    pub name: Option<Ident>,
    pub width: Option<(usize, Span)>,
    pub of: Option<ExprPath>,
    pub engine: Option<(Engine, Span)>,
    /// From a `cfg_attr` around the attribute.
    pub cfgs: Vec<Attribute>,
    /// The attribute's arguments, to underline.
    pub tokens: TokenStream,
    pub span: Span,
    /// A mistake that leaves the signature unknown. It has not been reported yet.
    pub broken: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `#[autodiff(MODE, RESULT, ARG..)]`.
    Own,
    /// `#[autodiff_forward(name, ARG.., RESULT)]` and `#[autodiff_reverse(..)]`.
    Std,
}

enum Argument {
    Word(Ident),
    Width(LitInt),
    Call(Ident, TokenStream),
    Option(Ident, TokenStream),
}

impl Request {
    /// Reads the arguments. `std_mode` is the mode in the name of one of std's attributes.
    pub fn parse(
        tokens: TokenStream,
        span: Span,
        std_mode: Option<Mode>,
        report: &mut Report,
    ) -> Self {
        let mut request = Request {
            dialect: std_mode.map_or(Dialect::Own, |_| Dialect::Std),
            mode: std_mode.unwrap_or(Mode::Forward),
            words: Vec::new(),
            wrt: None,
            name: None,
            width: None,
            of: None,
            engine: None,
            cfgs: Vec::new(),
            tokens: tokens.clone(),
            span,
            broken: None,
        };
        match Punctuated::<Argument, Token![,]>::parse_terminated.parse2(tokens) {
            Ok(arguments) => request.read(arguments.into_iter().collect(), report),
            Err(error) => request.broken = Some(error),
        }
        request
    }

    pub fn width(&self) -> usize {
        self.width.map_or(1, |(width, _)| width)
    }

    pub fn is_std(&self) -> bool {
        self.dialect == Dialect::Std
    }

    /// An error that underlines all the arguments.
    pub fn error(&self, message: String) -> Error {
        if self.tokens.is_empty() {
            Error::new(self.span, message)
        } else {
            Error::new_spanned(&self.tokens, message)
        }
    }

    fn read(&mut self, arguments: Vec<Argument>, report: &mut Report) {
        let head = match self.dialect {
            Dialect::Own => self.read_mode(&arguments, report),
            Dialect::Std => self.read_name(&arguments),
        };
        let rest = match head {
            Ok(used) => arguments.into_iter().skip(used),
            Err(error) => return self.broken = Some(error),
        };
        for argument in rest {
            if let Err(error) = self.read_argument(argument, report) {
                match self.broken {
                    None => self.broken = Some(error),
                    Some(_) => report.push(error),
                }
            }
        }
    }

    /// Returns how many arguments it used.
    fn read_mode(&mut self, arguments: &[Argument], report: &mut Report) -> syn::Result<usize> {
        if let [Argument::Word(name), Argument::Word(second), rest @ ..] = arguments
            && let Some((mode, _)) = MODES.iter().find(|(mode, _)| second == mode)
            && !MODES.iter().any(|(mode, _)| name == mode)
            && !Word::is_activity(name)
        {
            self.name = Some(name.clone());
            let rest = rest.iter().map(|argument| format!(", {}", argument.text()));
            let (mode, rest) = (mode.to_lowercase(), String::from_iter(rest));
            return Err(self.error(format!(
                "`#[autodiff(name, Mode, ..)]` is retired; write `#[autodiff_{mode}({name}{rest})]`"
            )));
        }
        match arguments.first() {
            Some(Argument::Word(word)) if !Word::is_activity(word) => {
                self.mode = look_up(word, "mode", &MODES, report)?;
                Ok(1)
            }
            _ => Err(self.error(format!(
                "the mode comes first: `#[autodiff(Reverse, {0})]` or `#[autodiff(Forward, {0})]`",
                Vec::from_iter(arguments.iter().map(Argument::text)).join(", ")
            ))),
        }
    }

    fn read_name(&mut self, arguments: &[Argument]) -> syn::Result<usize> {
        let message = "the derivative's name comes first, then the activities";
        let name = match arguments.first() {
            Some(Argument::Word(name)) if !Word::is_activity(name) => name,
            _ => return Err(self.error(message.to_owned())),
        };
        self.name = Some(syn::parse2(name.to_token_stream())?);
        let Some(Argument::Width(width)) = arguments.get(1) else {
            return Ok(1);
        };
        self.width = Some(read_width(width)?);
        Ok(2)
    }

    fn read_argument(&mut self, argument: Argument, report: &mut Report) -> syn::Result<()> {
        match argument {
            Argument::Word(ident) => self.words.push(Word::new(ident, report)?),
            Argument::Width(width) => {
                self.width = Some(read_width(&width)?);
                match self.dialect {
                    Dialect::Own => report.on(&width, format!("write `width = {width}`")),
                    Dialect::Std => report.on(&width, "the width comes directly after the name"),
                }
            }
            Argument::Call(key, names) => {
                look_up(&key, "list", &[("wrt", ())], report)?;
                let list = |input: ParseStream| input.parse_terminated(Ident::parse_any, Token![,]);
                let usage = "`wrt` takes the names of parameters: `wrt(x, y)`";
                let names = list.parse2(names);
                let names = names.map_err(|it| Error::new(it.span(), usage))?;
                if self.is_std() {
                    let mode = self.mode;
                    let message = format!(
                        "std's attributes have no `wrt`; use `#[autodiff({mode:?}, wrt(..))]`"
                    );
                    return Err(Error::new(key.span(), message));
                }
                self.wrt.get_or_insert_default().extend(names);
            }
            Argument::Option(key, value) => self.read_option(&key, value, report)?,
        }
        Ok(())
    }

    fn read_option(
        &mut self,
        key: &Ident,
        value: TokenStream,
        report: &mut Report,
    ) -> syn::Result<()> {
        const OPTIONS: [&str; 4] = ["name", "width", "of", "engine"];
        if closest(&key.to_string(), ["wrt"].into_iter()).is_some() {
            let message = format!("write `wrt({value})`");
            return Err(Error::new(key.span(), message));
        }
        let option = look_up(key, "option", &OPTIONS.map(|name| (name, name)), report)?;
        if self.is_std() && option != "engine" {
            let mode = self.mode;
            let message = format!(
                "std's attributes have no `{option} = ..`; `#[autodiff({mode:?}, ..)]` does"
            );
            return Err(Error::new(key.span(), message));
        }
        let repeated = match option {
            "name" => {
                let name = parse_as(&value, "an identifier, as in `name = gradient`")?;
                self.name.replace(name).is_some()
            }
            "width" => {
                let width = parse_as(&value, "an integer literal, as in `width = 4`")?;
                self.width.replace(read_width(&width)?).is_some()
            }
            "of" => {
                let path = parse_as(&value, "a function's path, as in `of = model::loss`")?;
                self.of.replace(path).is_some()
            }
            _ => {
                let word: Ident = parse_as(&value, "`compiled`, `fully_compiled` or `lifted`")?;
                let engine = look_up(&word, "engine", &Engine::NAMES, report)?;
                self.engine.replace((engine, word.span())).is_some()
            }
        };
        if repeated {
            report.on(key, format!("`{option}` is given twice; remove one"));
        }
        Ok(())
    }
}

fn parse_as<T: Parse>(value: &TokenStream, what: &str) -> syn::Result<T> {
    syn::parse2(value.clone()).map_err(|_| Error::new_spanned(value, format!("expected {what}")))
}

fn read_width(literal: &LitInt) -> syn::Result<(usize, Span)> {
    match literal.base10_parse() {
        Ok(width @ 1..=MAX_WIDTH) => Ok((width, literal.span())),
        _ => Err(Error::new(
            literal.span(),
            format!("the width is the number of directions in one call, from 1 to {MAX_WIDTH}"),
        )),
    }
}

impl Argument {
    fn text(&self) -> String {
        match self {
            Argument::Word(word) => word.to_string(),
            Argument::Width(width) => width.to_string(),
            Argument::Call(key, names) => format!("{key}({names})"),
            Argument::Option(key, value) => format!("{key} = {value}"),
        }
    }
}

impl Parse for Argument {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(LitInt) {
            return input.parse().map(Argument::Width);
        }
        let usage = "expected a mode, an activity, `wrt(..)` or an option";
        let key = Ident::parse_any(input).map_err(|it| Error::new(it.span(), usage))?;
        if input.peek(token::Paren) {
            let content;
            parenthesized!(content in input);
            Ok(Argument::Call(key, content.parse()?))
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            let value: syn::Expr = input.parse()?;
            Ok(Argument::Option(key, value.into_token_stream()))
        } else {
            Ok(Argument::Word(key))
        }
    }
}
