//! Lets compiled code call the lifted engine's twins.

use crate::front::model::{Derivative, types};
use crate::ir::Foreign;
use crate::lift::{self, Context, Lifter};
use crate::lower::{Carrier, Twins};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{ExprClosure, Path, Type, TypeParamBound};

pub struct Lifted {
    context: Context,
    journal: Option<Ident>,
    pub sparse_order: Option<usize>,
}

impl Lifted {
    pub fn new(lifter: &Lifter, derivative: &Derivative, journal: Option<Ident>) -> Lifted {
        let context = lifter.context(&derivative.place);
        let context = context.with_generics(&derivative.signature.generics);
        let context = context.with_engine(Foreign::engine().into_token_stream());
        Lifted {
            context,
            journal,
            sparse_order: None,
        }
    }
}

impl Twins for Lifted {
    fn function(&self, path: &Path) -> TokenStream {
        self.context.twin_function(path)
    }

    fn trait_(&self, path: &Path) -> Option<Path> {
        self.context.certain_trait_path(path)
    }

    fn companion(&self, path: &Path, job: &str) -> TokenStream {
        self.context.companion(path, job)
    }

    fn method_companion(&self, method: &Ident, job: &str) -> Ident {
        lift::method_companion(method, job)
    }

    fn closure(&self, closure: &ExprClosure) -> TokenStream {
        lift::closure(&self.context, closure)
    }

    fn argument(&self, variables: &[(Ident, Option<Type>)], closure: &ExprClosure) -> TokenStream {
        lift::closure_argument(&self.context, variables, closure)
    }

    fn carrier(&self, ty: &Type) -> Option<Carrier> {
        let context = &self.context;
        let (copies, mut borrows) = (!context.is_unchanged(ty), context.borrows(ty));
        if let (Type::TraitObject(object), true) = (types::peel(ty), copies) {
            let lifts = |it: &_| matches!(it, TypeParamBound::Trait(it) if context.lifts_objects_of(&it.path));
            object.bounds.iter().any(lifts).then_some(())?;
            borrows = false;
        }
        // Only the lifted engine gives a derivative the bounds by which its parameters can be lifted.
        let kind = context
            .argument(ty)
            .filter(|_| !context.mentions_type_param(ty))?;
        Some(Carrier {
            kind,
            copies,
            borrows,
        })
    }

    fn sparse_order(&self) -> Option<usize> {
        self.sparse_order
    }

    fn journal(&self) -> Option<Ident> {
        self.journal.clone()
    }
}
