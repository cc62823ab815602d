//! Gives a stack of its own to a derivative whose values might overflow the thread's.
//!
//! A debug build gives each value several slots, and shares none between scopes.

use crate::ir::{Program, Stmt, Storage, Ty, visit};
use crate::syntax::runtime;
use proc_macro2::TokenStream;
use quote::quote;

/// A debug build then needs under 2 MB, which is what a new thread has.
const MOST_BYTES: usize = 400_000;

const SLOTS_PER_VALUE: usize = 8;

pub fn with_room(Program { symbols, body }: &Program, code: TokenStream) -> TokenStream {
    let size = |ty: Ty| 8 * ty.width();
    let mut bytes = 0;
    visit(body, &mut |stmt| {
        bytes += match *stmt {
            Stmt::Let(var, _) => size(symbols.ty(var)),
            Stmt::Declare(mem) => match symbols[mem].storage {
                Storage::Array(len) => len * size(symbols[mem].ty),
                _ => size(symbols[mem].ty),
            },
            _ => 0,
        }
    });
    let (private, room) = (runtime::private(), SLOTS_PER_VALUE * bytes);
    match bytes > MOST_BYTES {
        true => quote!(#private::stack::with_room(#room, || #code)),
        false => code,
    }
}
