//! What each mode does around the call of the primal's twin.

use super::{Entry, Level, Uncarried, local};
use crate::front::model::Activity;
use crate::front::model::types::peel;
use crate::lift::passing::Passing;
use crate::syntax;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

impl Entry<'_> {
    pub(super) fn is_active(&self) -> bool {
        !self.param.activity.is_const() && !self.form.is_empty()
    }

    /// A `&` and a `&mut` to the copy as its lifted type, whatever owns it.
    pub(super) fn copies(&self, level: &Level) -> (TokenStream, TokenStream) {
        let (Entry { held, form, .. }, (private, _, to)) = (self, level.worlds());
        let ty = quote!(#private::In<#form, #to>);
        (
            quote!(::core::borrow::Borrow::<#ty>::borrow(&#held)),
            quote!(::core::borrow::BorrowMut::<#ty>::borrow_mut(&mut #held)),
        )
    }
}

impl Level<'_> {
    /// The form of the result if it has derivatives, and an expression for its value, which moves it.
    pub(super) fn result(&self) -> Result<(TokenStream, TokenStream), Uncarried> {
        let (private, from, to) = self.worlds();
        let (context, derivative) = (&self.context, self.derivative);
        let Some(ty) = derivative.output.ty.as_ref().map(|ty| self.spelt(ty)) else {
            return Ok((quote!(), quote!(())));
        };
        let uncarried = || Uncarried::new("the result", &ty);
        if context.borrows(&ty) && !context.is_unchanged(&ty) {
            return Err(uncarried());
        }
        let form = match derivative.output.active {
            true => context.active_form(&ty).ok_or_else(uncarried)?,
            false => quote!(),
        };
        let moved = |ty: &Type, is_active: bool, value: &Ident| {
            let argument = context.crossing(ty, is_active)?;
            let leaving = self.leaving(quote!(()));
            Some(quote!(<#argument as #private::Moved<#to, #from, ()>>::moved(#value, #leaving)))
        };
        let (result, is_active) = (local("result", 0), derivative.output.active);
        let value = match context.result_parts(&ty) {
            // An error is moved on its own, since many cannot be cloned.
            Some([value, error]) => moved(&value, is_active, &result)
                .zip(moved(&error, false, &result))
                .map(|(value, error)| quote!(#result.map(|#result| #value).map_err(|#result| #error))),
            None => moved(&ty, is_active, &result),
        };
        Ok((form, value.ok_or_else(uncarried)?))
    }

    /// Skips `statement` if the result, held in `value`, is an `Err` or a `None`.
    fn on_success(&self, value: &Ident, statement: TokenStream) -> TokenStream {
        let name = match self.derivative.output.ty.as_ref().map(peel) {
            Some(Type::Path(ty)) if !self.context.is_data(&ty.path) => syntax::last_name(&ty.path),
            _ => String::new(),
        };
        match name.as_str() {
            "Result" => quote!(if #value.is_ok() { #statement }),
            "Option" => quote!(if #value.is_some() { #statement }),
            _ => statement,
        }
    }

    pub(super) fn forward(&self, entries: &[Entry]) -> Result<TokenStream, Uncarried> {
        let (private, from, to) = self.worlds();
        let (derivative, width) = (self.derivative, self.derivative.width);
        let [result, value, arena] = ["result", "value", "arena"].map(|name| local(name, 0));
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for entry in entries {
            let (form, (storage_ty, storage)) = (&entry.form, &entry.storage);
            let (copy, writable) = entry.copies(self);
            before.extend(entry.enter.clone());
            after.extend(entry.leave.clone());
            let shadows = entry.param.shadows.iter().filter(|_| entry.is_active());
            for (lane, shadow) in shadows.enumerate() {
                let tangent = entry.passing.borrow(shadow);
                before.extend(quote! {
                    <#form as #private::Convert<#from, #to, #storage_ty>>::merge(#tangent, #writable, &#private::into_lane::<#from, #width, _>(#storage, #lane));
                });
                if entry.is_restored {
                    let held = &entry.held;
                    after.extend(quote!(#private::Restore::restore(&#held, &mut *#shadow, &#private::out_of_lane::<#from, #width, _>((), #lane));));
                } else if entry.passing == Passing::Unique {
                    after.extend(quote! {
                        <#form as #private::Convert<#to, #from, #storage_ty>>::merge(#copy, &mut *#shadow, &#private::out_of_lane::<#from, #width, _>(#storage, #lane));
                    });
                }
            }
        }
        let ((form, lowered), call) = (self.result()?, self.call(entries));
        let lanes = (0..width).filter(|_| !form.is_empty());
        let tangents = Vec::from_iter(lanes.clone().map(|lane| local("tangent", lane)));
        let returned = derivative.returned(&value, &tangents, &[]);
        Ok(quote! {
            let #arena = #private::Arena::default();
            #before
            let #result = #call;
            #after
            #(let #tangents = <#form as #private::Convert<#to, #from>>::convert(&#result, &#private::out_of_lane::<#from, #width, _>((), #lanes));)*
            let #value = #lowered;
            #returned
        })
    }

    pub(super) fn reverse(&self, entries: &[Entry]) -> Result<TokenStream, Uncarried> {
        let (private, from, to) = self.worlds();
        let (derivative, below) = (self.derivative, &self.below);
        let [result, value, arena, recorder, sweep, seeded] =
            ["result", "value", "arena", "recorder", "sweep", "seeded"].map(|name| local(name, 0));
        let (mut before, mut checks, mut leave) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        let mut seeds = vec![TokenStream::new(); derivative.width];
        let mut reads = vec![TokenStream::new(); derivative.width];
        let mut gradients = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            let (param, form, (storage_ty, storage)) = (entry.param, &entry.form, &entry.storage);
            let (inputs, outputs) = (local("inputs", index), local("outputs", index));
            let (copy, writable) = entry.copies(self);
            before.extend(entry.enter.clone());
            leave.extend(entry.leave.clone());
            if !entry.is_active() {
                continue;
            }
            before.extend(quote!(let #inputs = #private::Inputs::new::<#form, #below>(#writable);));
            if param.activity == Activity::Active {
                let (name, leaving) = (format!("gradient{index}_"), self.leaving(storage));
                let lanes = Vec::from_iter((0..derivative.width).map(|lane| local(&name, lane)));
                for (gradient, reads) in lanes.iter().zip(&mut reads) {
                    before.extend(quote! {
                        let mut #gradient = <#form as #private::Convert<#to, #from, #storage_ty>>::convert(#copy, #leaving);
                    });
                    reads.extend(quote!(#sweep.write_to::<#form, #from>(#inputs, &mut #gradient);));
                }
                gradients.push(lanes);
            } else if entry.passing == Passing::Unique {
                let (ident, name) = (&param.ident, format!("`{}`", param.ident));
                checks
                    .extend(quote!(let #outputs = #private::Outputs::new::<#form, #below>(#copy);));
                for (lane, shadow) in param.shadows.iter().enumerate() {
                    checks.extend(quote!(#outputs.check::<#form, #from>(#name, &*#shadow);));
                    leave.extend(
                        quote!(#outputs.check_places::<#form, #from>(#name, &*#ident, &*#shadow);),
                    );
                    seeds[lane].extend(quote!(#sweep.seed::<#form, #from>(&#outputs, &*#shadow);));
                    reads[lane]
                        .extend(quote!(#sweep.write_to::<#form, #from>(#inputs, &mut *#shadow);));
                }
            } else {
                for (shadow, reads) in param.shadows.iter().zip(&mut reads) {
                    reads.extend(quote!(#sweep.add_to::<#form, #from>(#inputs, &mut *#shadow);));
                }
            }
        }
        let ((form, lowered), call) = (self.result()?, self.call(entries));
        let outputs = (!form.is_empty())
            .then(|| quote!(let #seeded = #private::Outputs::new::<#form, #below>(&#result);));
        for (seed, seeds) in derivative.output.seeds.iter().zip(&mut seeds) {
            // The caller cannot know that the call will fail, so a failure takes any seed, and ignores it.
            let check = quote!(#private::check_seed::<#form, #from>(&#value, &#seed););
            checks.extend(self.on_success(&value, check));
            let seeding = quote!(#sweep.seed::<#form, #from>(&#seeded, &#seed););
            seeds.extend(self.on_success(&value, seeding));
        }
        let clears = (0..derivative.width).map(|lane| (lane > 0).then(|| quote!(#sweep.clear();)));
        let returned = derivative.returned(&value, &[], &gradients);
        Ok(quote! {
            let #arena = #private::Arena::default();
            let #recorder = #private::Recorder::<#below>::start();
            #before
            let #result = #call;
            let mut #sweep = #recorder.finish();
            #outputs
            let #value = #lowered;
            #checks
            #leave
            #(#clears #seeds #sweep.run(); #reads)*
            #returned
        })
    }
}
