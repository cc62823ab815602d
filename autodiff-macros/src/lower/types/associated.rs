//! Associated types.

use super::members::Candidate;
use super::{Kind, Shape, path_arguments};
use crate::lower::Lowerer;
use crate::lower::env::Instance;
use crate::syntax::{last_name, text};
use std::collections::HashMap;
use std::rc::Rc;
use syn::{GenericArgument, ImplItem};

#[derive(Default)]
pub struct Associated {
    /// The blocks whose types are being worked out, each for an owner.
    open: Vec<(Rc<syn::ItemImpl>, Shape)>,
    /// Owners and answers, by the name and the bounds. A field may ask for a type that asks for more fields.
    known: HashMap<String, Vec<(Shape, Shape)>>,
}

impl Lowerer {
    /// What the one `impl` that gives the owner a type of this name says that it is.
    /// If there are several, one of the `bounds` that are written in `context` may tell them apart.
    pub fn associated_type(
        &mut self,
        context: &Rc<Instance>,
        owner: &Shape,
        name: &str,
        bounds: &[&syn::Path],
    ) -> Option<Shape> {
        match (owner, name) {
            (Shape::Unknown | Shape::Foreign(_), _) => return None,
            (Shape::Seq(Kind::Slice, _), "Owned") => return Some(owner.clone().owned()),
            _ => {}
        }
        let mut excluded = self.shapes.associated.open.clone();
        excluded.retain(|it| self.is_same_type(&it.1, owner));
        let question = format!("{name} {}", text(quote::quote!(#(#bounds),*)));
        let has_arguments = bounds
            .iter()
            .any(|it| path_arguments(it).any(|it| !is_constraint(it)));
        let is_lasting = excluded.is_empty() && !has_arguments && owner.nominal().is_some();
        let known = self
            .shapes
            .associated
            .known
            .get(&question)
            .filter(|_| is_lasting);
        if let Some((_, answer)) = known
            .into_iter()
            .flatten()
            .find(|it| self.is_same_type(&it.0, owner))
        {
            return Some(answer.clone());
        }
        let mut candidates = self.candidates(name, owner);
        // In `impl<L: Line> Flat for L { type Point = L::Point; }`, the second `Point` is another trait's.
        candidates
            .retain(|(it, _)| !it.is_blanket() || excluded.iter().all(|open| open.0 != it.block));
        let answer = self.type_among(candidates, context, owner, name, bounds)?;
        // A type that is being taken apart, or lies too deep, is known only in part.
        if is_lasting
            && self.is_same_type(&answer, &answer)
            && !answer.is_unspelt()
            && !self.shapes.open_types.iter().any(|it| it.1)
        {
            let known = self.shapes.associated.known.entry(question).or_default();
            known.push((owner.clone(), answer.clone()));
        }
        Some(answer)
    }

    fn type_among(
        &mut self,
        mut candidates: Vec<Candidate>,
        context: &Rc<Instance>,
        owner: &Shape,
        name: &str,
        bounds: &[&syn::Path],
    ) -> Option<Shape> {
        let is_of = |it: &Candidate, bound: &syn::Path| it.0.implements(&last_name(bound));
        if let Some(bound) = bounds
            .iter()
            .find(|bound| candidates.iter().any(|it| is_of(it, bound)))
        {
            let given = Vec::from_iter(
                path_arguments(bound)
                    .filter(|it| !is_constraint(it))
                    .map(|it| self.argument(context, it)),
            );
            candidates.retain_mut(|it| is_of(it, bound) && self.has_trait_arguments(it, &given));
        }
        let mut shapes = Vec::new();
        for (member, mut context) in candidates {
            self.infer_from_bounds(&mut context);
            let ImplItem::Type(it) = member.associated(name)? else {
                return None;
            };
            self.shapes
                .associated
                .open
                .push((member.block.clone(), owner.clone()));
            shapes.push(self.shape_in(&Rc::new(context), &it.ty));
            self.shapes.associated.open.pop();
        }
        // It does not matter which trait is meant if they all name one type.
        let shape = shapes.pop()?;
        shapes
            .iter()
            .all(|it| self.is_same_type(it, &shape))
            .then_some(shape)
    }

    /// Whether the `impl` is of its trait with these arguments, from which it learns.
    pub fn has_trait_arguments(
        &mut self,
        (member, context): &mut Candidate,
        given: &[Shape],
    ) -> bool {
        let written = member
            .block
            .trait_
            .iter()
            .flat_map(|it| path_arguments(&it.0));
        written.zip(given).all(|(written, given)| {
            if let GenericArgument::Type(ty) = written {
                context.infer(ty, given);
            }
            let own = self.argument(&Rc::new(context.clone()), written);
            self.fits(&own, given)
        })
    }
}

fn is_constraint(argument: &GenericArgument) -> bool {
    matches!(
        argument,
        GenericArgument::AssocType(_) | GenericArgument::Constraint(_)
    )
}
