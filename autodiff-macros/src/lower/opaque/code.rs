//! Rust code with holes for values of the IR.

use crate::ir::{Atom, Hole, replace_idents};
use proc_macro2::TokenStream;
use quote::ToTokens;

/// Rust with holes for our values.
#[derive(Clone)]
pub struct Code {
    pub tokens: TokenStream,
    pub holes: Vec<Hole>,
}

impl Code {
    pub fn plain(tokens: TokenStream) -> Code {
        let holes = Vec::new();
        Code { tokens, holes }
    }

    pub fn hole(hole: Hole) -> Code {
        let (tokens, holes) = (Hole::ident(0).into_token_stream(), vec![hole]);
        Code { tokens, holes }
    }

    pub fn value(atom: Atom) -> Code {
        Code::hole(Hole::Value(atom))
    }

    pub fn map(mut self, f: impl FnOnce(TokenStream) -> TokenStream) -> Code {
        self.tokens = f(self.tokens);
        self
    }

    pub fn join(
        self,
        other: Code,
        f: impl FnOnce(&TokenStream, &TokenStream) -> TokenStream,
    ) -> Code {
        let (parts, holes) = Code::gather(vec![self, other]);
        let tokens = f(&parts[0], &parts[1]);
        Code { tokens, holes }
    }

    /// The tokens of each, renumbered for one list of holes.
    pub fn gather(codes: Vec<Code>) -> (Vec<TokenStream>, Vec<Hole>) {
        let (mut parts, mut holes) = (Vec::new(), Vec::new());
        for code in codes {
            parts.push(renumber(code.tokens, holes.len()));
            holes.extend(code.holes);
        }
        (parts, holes)
    }

    pub fn into_written(mut self) -> Code {
        for hole in &mut self.holes {
            if let Hole::Place { written, .. } = hole {
                *written = true;
            }
        }
        self
    }
}

fn renumber(tokens: TokenStream, by: usize) -> TokenStream {
    replace_idents(tokens, &|ident| {
        Some(Hole::ident(Hole::number(ident)? + by).into_token_stream())
    })
}
