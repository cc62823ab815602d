//! Connects a call that goes through a twin to the derivatives on this side of it.

use super::activity::Activity;
use super::shadows::Shadows;
use crate::compile::emit::local;
use crate::compile::ir::{Atom, Block, Foreign, Hole, Mem, Region, Role, Stmt, visit};
use crate::model::Mode;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// The runtime's link for one region.
pub struct Link {
    name: Ident,
    ty: TokenStream,
}

impl Link {
    /// Declares the link in `block` if the region has an active call.
    pub fn new(region: &Region, activity: &Activity, number: usize, block: &mut Block) -> Link {
        let (private, width) = (crate::runtime::private(), region.width);
        let (name, ty) = match region.mode {
            Mode::Forward => (
                local(&format!("tangents{number}")),
                quote!(#private::compiled::Tangents<#width>),
            ),
            Mode::Reverse => (
                local(&format!("adjoints{number}")),
                quote!(#private::compiled::Adjoints<#width>),
            ),
        };
        let mut first = None;
        visit(&region.body, &mut |stmt| {
            first = first.take().or(Call::of(stmt, activity))
        });
        block.extend(
            first.map(|call| call.beside(quote!(let mut #name = <#ty>::default();), Vec::new())),
        );
        Link { name, ty }
    }
}

pub struct Call<'a> {
    foreign: &'a Foreign,
    /// The flat copy of each argument with its length, where that is active.
    inputs: Vec<Option<(Mem, Atom)>>,
    output: Mem,
}

impl<'a> Call<'a> {
    /// The statement, if it is such a call and its outputs are active.
    pub fn of(stmt: &'a Stmt, activity: &Activity) -> Option<Call<'a>> {
        let Stmt::Foreign(foreign) = stmt else {
            return None;
        };
        let (inputs, output) = foreign.flat_buffers().filter(|it| activity.mem(it.1))?;
        let inputs = inputs
            .into_iter()
            .map(|it| Some(it).filter(|it| activity.mem(it.0)))
            .collect();
        Some(Call {
            foreign,
            inputs,
            output,
        })
    }

    /// It is opaque to an outer derivative, which is then declined.
    fn beside(&self, code: TokenStream, holes: Vec<Hole>) -> Stmt {
        let (role, why) = (Role::Opaque, self.foreign.why.clone());
        Stmt::Foreign(
            Foreign {
                code,
                holes,
                result: None,
                role,
                why,
            }
            .into(),
        )
    }

    fn linked(&self, Link { name, ty }: &Link) -> Stmt {
        self.beside(
            self.foreign.linked(ty, &quote!(#name)),
            self.foreign.holes.clone(),
        )
    }

    pub fn forward(&self, link: &Link, shadows: &Shadows) -> Block {
        let (name, first, second) = (&link.name, Hole::ident(0), Hole::ident(1));
        let output = Hole::whole(shadows.mems(self.output)[0], true);
        let before = self.inputs.iter().rev().map(|input| match *input {
            Some((mem, len)) => {
                let holes = vec![Hole::whole(shadows.mems(mem)[0], false), Hole::Value(len)];
                self.beside(
                    quote!(#name.expect(::core::option::Option::Some(&#first[..#second]));),
                    holes,
                )
            }
            None => self.beside(
                quote!(#name.expect(false.then(|| &#first[..]));),
                vec![output.clone()],
            ),
        });
        let after = self.beside(
            quote!(#name.write_tangents(&mut #first);),
            vec![output.clone()],
        );
        before.chain([self.linked(link), after]).collect()
    }

    /// The forward sweep and the reverse one.
    pub fn reverse(&self, link: &Link, shadows: &Shadows) -> (Block, Stmt) {
        let (name, first, active) = (
            &link.name,
            Hole::ident(0),
            self.inputs.iter().map(Option::is_some),
        );
        let mems = [self.output]
            .into_iter()
            .chain(self.inputs.iter().flatten().map(|it| it.0));
        let holes: Vec<Hole> = mems
            .map(|mem| Hole::whole(shadows.mems(mem)[0], true))
            .collect();
        let inputs = (1..holes.len()).map(Hole::ident);
        let forward = vec![
            self.beside(quote!(#name.begin(&[#(#active),*]);), Vec::new()),
            self.linked(link),
            self.beside(quote!(#name.end(&mut #first);), holes[..1].to_vec()),
        ];
        (
            forward,
            self.beside(
                quote!(#name.pull_back(&mut #first[..], &mut [#(&mut #inputs[..]),*]);),
                holes,
            ),
        )
    }
}
