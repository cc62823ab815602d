//! The compiled engine.

use crate::model::{Derivative, Unit};
use proc_macro2::{Span, TokenStream};

pub struct Compiled {
    pub body: TokenStream,
    pub notes: String,
}

pub struct Decline {
    pub span: Span,
    pub reason: String,
}

pub fn derivative(_: &Unit, derivative: &Derivative) -> Result<Compiled, Decline> {
    let (span, reason) = (derivative.span, "it is not built yet".to_owned());
    Err(Decline { span, reason })
}

pub fn fingerprints(_: &Unit) -> TokenStream {
    TokenStream::new()
}
