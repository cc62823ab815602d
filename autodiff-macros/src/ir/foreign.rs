//! Rust that passes through unread.

use super::{Atom, Decline, Mem, Place, Var};
use crate::front::model::Mode;
use crate::syntax::{local, regrouped, runtime};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use std::rc::Rc;

/// It is never repeated, dropped or reordered.
#[derive(Clone)]
pub struct Foreign {
    /// An expression if there is a result, else statements. `__hole_N` stands for `holes[N]`.
    pub code: TokenStream,
    pub holes: Vec<Hole>,
    pub result: Option<Var>,
    pub role: Role,
    /// Why it was not lowered.
    pub why: Decline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The user's code: it must not be given an active value.
    Opaque,
    /// It only shows its inputs, so they may be active.
    Sink,
    /// Our own code, which takes in arguments or builds results. Its inputs may be active.
    Plumbing,
    /// It has no code. It panics with its reason if an input is active, and is dropped otherwise.
    Refusal,
    /// It has no code. A sparse Hessian leaves to a recording the points where its input is an active zero.
    Apex,
    /// It reads a scalar out of a foreign value, and is dropped if that is not used.
    Read,
    /// It calls a twin. The last holes are a buffer and a length for each input, then the buffer
    /// of the outputs. One that `has_effects` is in a journal, which makes it once for several runs.
    Twin { inputs: usize, has_effects: bool },
    /// It is a step of the link with this number, which a derivative has made of a twin's call.
    /// The last holes are the buffers that it reads, then those that it writes.
    Linked {
        link: usize,
        reads: usize,
        writes: usize,
    },
}

#[derive(Clone)]
pub enum Hole {
    Value(Atom),
    /// A place expression. The path of a native place is cut after `steps`.
    Place {
        place: Place,
        steps: usize,
        /// Every memory that lies inside.
        covers: Rc<[Mem]>,
        written: bool,
    },
}

impl Hole {
    const PREFIX: &str = "__hole_";

    pub fn ident(number: usize) -> Ident {
        format_ident!("{}{number}", Hole::PREFIX)
    }

    pub fn number(ident: &Ident) -> Option<usize> {
        ident.to_string().strip_prefix(Hole::PREFIX)?.parse().ok()
    }

    /// All of a local memory.
    pub fn whole(mem: Mem, written: bool) -> Hole {
        Hole::local(Place::cell(mem), 0, written)
    }

    /// A place that lies in one memory.
    pub fn local(place: Place, steps: usize, written: bool) -> Hole {
        Hole::Place {
            covers: [place.mem].into(),
            place,
            steps,
            written,
        }
    }

    pub fn covers(&self) -> &[Mem] {
        match self {
            Hole::Value(_) => &[],
            Hole::Place { covers, .. } => covers,
        }
    }

    pub fn is_written(&self) -> bool {
        matches!(self, Hole::Place { written: true, .. })
    }
}

/// Replaces identifiers at any depth.
pub fn replace_idents(
    code: TokenStream,
    replacement: &impl Fn(&Ident) -> Option<TokenStream>,
) -> TokenStream {
    let one = |token: TokenTree| match &token {
        TokenTree::Group(group) => {
            regrouped(group, replace_idents(group.stream(), replacement)).into()
        }
        TokenTree::Ident(ident) => replacement(ident).unwrap_or_else(|| token.into()),
        _ => token.into(),
    };
    code.into_iter().map(one).collect()
}

impl Foreign {
    /// In a twin's call, this stands for the statements that define [`Foreign::link`] and
    /// [`Foreign::engine`], which depend on the mode.
    pub fn setup() -> Ident {
        format_ident!("__setup")
    }

    pub fn link() -> Ident {
        local("link")
    }

    pub fn engine() -> Ident {
        format_ident!("__Linked")
    }

    /// The code of a twin's call, on this link.
    pub fn linked(&self, ty: &TokenStream, place: &TokenStream) -> TokenStream {
        let (private, link, engine) = (runtime::private(), Foreign::link(), Foreign::engine());
        let setup = quote!(type #engine = <#ty as #private::compiled::Linked>::Engine; let #link = &mut #place;);
        replace_idents(self.code.clone(), &|ident| {
            (*ident == Foreign::setup()).then(|| setup.clone())
        })
    }

    /// The buffers that a derivative of this mode can follow into the code, and out of it.
    pub fn flow(&self, mode: Mode) -> Option<(Vec<Mem>, Vec<Mem>)> {
        let (Role::Linked { reads, writes, .. }, Mode::Forward) = (self.role, mode) else {
            let (inputs, output) = self.flat_buffers()?;
            return Some((inputs.iter().map(|it| it.0).collect(), vec![output]));
        };
        let last = self.holes[self.holes.len() - reads - writes..].iter();
        let mut mems = last.filter_map(|hole| match hole {
            Hole::Place { place, .. } => Some(place.mem),
            Hole::Value(_) => None,
        });
        Some((mems.by_ref().take(reads).collect(), mems.collect()))
    }

    /// The buffers of a twin's inputs, with their lengths, and that of its outputs.
    pub fn flat_buffers(&self) -> Option<(Vec<(Mem, Atom)>, Mem)> {
        let (Role::Twin { inputs, .. }, [holes @ .., Hole::Place { place: output, .. }]) =
            (self.role, &self.holes[..])
        else {
            return None;
        };
        let pairs = holes[holes.len() - 2 * inputs..].chunks(2);
        let inputs = pairs.filter_map(|pair| match pair {
            [Hole::Place { place, .. }, Hole::Value(len)] => Some((place.mem, *len)),
            _ => None,
        });
        Some((inputs.collect(), output.mem))
    }
}
