//! Lifts the calls of the `mpi` crate, for which the runtime has versions on lifted numbers.

use super::{Body, Facts, Kind, Lifted};
use crate::analysis::messages::Message;
use crate::builtins::mpi::{self, Gives};
use crate::syntax::report::Raise;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

impl Body {
    /// `receiver` and `turbofish` are lifted already.
    pub(super) fn message(
        &mut self,
        message: &Message,
        receiver: Option<&Lifted>,
        turbofish: Option<TokenStream>,
        span: Span,
    ) -> Lifted {
        let Some(gives) = mpi::supported(&message.name) else {
            let error = syn::Error::new(span, unsupported(&message.name));
            return Lifted::loose(error.raised(), Kind::Open, span);
        };
        let mut arguments = Vec::from_iter(receiver.map(|it| quote!(&#it)));
        for argument in &message.arguments {
            arguments.push(self.raised_argument(argument).tokens);
        }
        if gives == Gives::Data && message.name.starts_with("receive") {
            arguments.push(quote!(::core::marker::PhantomData #turbofish));
        }
        let ((private, engine), name) = (self.context.runtime(), Ident::new(&message.name, span));
        let tokens = quote_spanned!(span=> (#private::mpi_call!(#engine, #name))(#(#arguments),*));
        match gives {
            Gives::Data => {
                let facts = Facts::EXACT.with_undecided(turbofish.is_none());
                Lifted::new(tokens, facts, Kind::Open, span)
            }
            Gives::Nothing | Gives::Status => Lifted::inert(tokens, Kind::Value, span),
        }
    }
}

fn unsupported(name: &str) -> String {
    format!(
        "a derivative cannot follow MPI's `{name}`: use `all_reduce_into`, `reduce_into`, `all_gather_into`, \
         `broadcast_into`, `send_receive_into`, `send` or `receive_into`; or, if its data are constants \
         on every rank, move it to a function with `#[autodiff(passive)]`"
    )
}
