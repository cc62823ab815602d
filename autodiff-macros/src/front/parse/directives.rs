//! Takes this library's attributes off an item.

use super::request::Request;
use super::words::{closest, look_up};
use crate::front::model::Mode;
use crate::syntax::last_name;
use crate::syntax::report::Report;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Meta, Path, Token, Type, parse_quote};

/// The names of the attributes. A path that ends in one of them is taken for it.
pub const ATTRIBUTES: [&str; 4] = [
    "autodiff",
    "autodiff_forward",
    "autodiff_reverse",
    "autodiff_custom_tape",
];

/// What the attributes on one item ask for.
#[derive(Default)]
pub struct Directives {
    /// A bare `#[autodiff]`.
    pub mark: Option<Span>,
    pub passive: Option<Span>,
    pub tape: Option<Tape>,
    pub requests: Vec<Request>,
}

/// The argument of `#[autodiff_custom_tape]`: `Tape` or `Tape: ReverseRule`.
#[derive(Clone)]
pub struct Tape {
    pub ty: Type,
    pub reverse_rule: bool,
}

impl Directives {
    pub fn take(attrs: &mut Vec<Attribute>, report: &mut Report) -> Directives {
        let mut directives = Directives::default();
        for mut attr in std::mem::take(attrs) {
            if let Some(rest) = directives.read(attr.meta, &[], report) {
                attr.meta = rest;
                attrs.push(attr);
            }
        }
        directives
    }

    /// Returns what is not for this library.
    fn read(&mut self, meta: Meta, cfgs: &[Attribute], report: &mut Report) -> Option<Meta> {
        if meta.path().is_ident("cfg_attr") {
            return self.read_conditional(meta, cfgs, report);
        }
        let written = last_name(meta.path());
        let Some(name) = ATTRIBUTES.into_iter().find(|name| *name == written) else {
            return Some(meta);
        };
        let span = meta.path().span();
        let arguments = match &meta {
            Meta::Path(_) => TokenStream::new(),
            Meta::List(list) => list.tokens.clone(),
            Meta::NameValue(pair) if name == "autodiff_custom_tape" => pair.value.to_token_stream(),
            Meta::NameValue(_) => {
                let message = format!("write the arguments in parentheses: `#[{name}(..)]`");
                report.on(&meta, message);
                return None;
            }
        };
        let std_mode = match name {
            "autodiff_forward" => Some(Mode::Forward),
            "autodiff_reverse" => Some(Mode::Reverse),
            "autodiff_custom_tape" => {
                self.read_tape(arguments, span, report);
                return None;
            }
            _ if arguments.is_empty() => {
                self.mark = Some(span);
                return None;
            }
            _ => None,
        };
        if let Ok(word) = syn::parse2::<Ident>(arguments.clone())
            && std_mode.is_none()
            && closest(&word.to_string(), ["passive"].into_iter()).is_some()
        {
            let known = look_up(&word, "word", &[("passive", ())], report);
            report.accept(known);
            self.passive = Some(word.span());
        } else {
            let first = arguments.clone().into_iter().next();
            let span = first.map_or(span, |first| first.span());
            let mut request = Request::parse(arguments, span, std_mode, report);
            request.cfgs = cfgs.to_vec();
            self.requests.push(request);
        }
        None
    }

    fn read_tape(&mut self, arguments: TokenStream, span: Span, report: &mut Report) {
        let parts = |input: ParseStream| {
            let ty: Type = input.parse()?;
            let colon: Option<Token![:]> = input.parse()?;
            let bound = colon.map(|_| input.parse::<Path>());
            Ok((ty, bound.transpose()?))
        };
        let Ok((ty, bound)) = parts.parse2(arguments) else {
            let message = "expected the tape's type: `#[autodiff_custom_tape(Tape)]`";
            return report.at(span, message);
        };
        if let Some(last) = bound.as_ref().and_then(|path| path.segments.last()) {
            let known = look_up(&last.ident, "trait", &[("ReverseRule", ())], report);
            report.accept(known);
        }
        if self.tape.is_some() {
            report.on(&ty, "a group has one tape; remove one");
        }
        let reverse_rule = bound.is_some();
        self.tape.get_or_insert(Tape { ty, reverse_rule });
    }

    /// Inside a block or a module rustc has not resolved `cfg_attr` yet. Its condition becomes a
    /// `cfg` on the derivative.
    fn read_conditional(
        &mut self,
        meta: Meta,
        cfgs: &[Attribute],
        report: &mut Report,
    ) -> Option<Meta> {
        let split = |input: ParseStream| {
            let condition: Meta = input.parse()?;
            input.parse::<Token![,]>()?;
            Ok((condition, input.parse_terminated(Meta::parse, Token![,])?))
        };
        let Ok((condition, metas)) = meta.require_list().and_then(|it| it.parse_args_with(split))
        else {
            return Some(meta);
        };
        let cfgs = [cfgs, &[parse_quote!(#[cfg(#condition)])]].concat();
        let rest: Vec<_> = (metas.iter())
            .filter_map(|meta| self.read(meta.clone(), &cfgs, report))
            .collect();
        if rest.iter().eq(&metas) {
            return Some(meta);
        }
        (!rest.is_empty()).then(|| parse_quote!(cfg_attr(#condition, #(#rest),*)))
    }

    /// Refuses a derivative or a tape on `what`, which can only be marked or passive.
    pub fn only_marks(&self, what: &str, report: &mut Report) {
        self.no_requests(what, report);
        self.no_tape(report);
    }

    pub fn no_requests(&self, what: &str, report: &mut Report) {
        for request in &self.requests {
            report.push(request.error(format!(
                "a derivative is declared on a function; {what} takes a bare `#[autodiff]` or `#[autodiff(passive)]`"
            )));
        }
    }

    pub fn no_tape(&self, report: &mut Report) {
        if let Some(tape) = &self.tape {
            let message = "a custom tape belongs on the `extern \"autodiff\" { .. }` group that holds the primal and its rules";
            report.on(&tape.ty, message);
        }
    }

    /// Whether derivatives flow through the item that had these directives and has `attrs`.
    pub fn marks(&self, attrs: &[Attribute]) -> bool {
        let asked = self.mark.is_some() || !self.requests.is_empty();
        self.passive.is_none() && (asked || !attrs.iter().any(is_test))
    }
}

fn is_test(attr: &Attribute) -> bool {
    match last_name(attr.path()).as_str() {
        "test" | "bench" => true,
        "cfg" => attr.parse_args().is_ok_and(|it| last_name(&it) == "test"),
        _ => false,
    }
}
