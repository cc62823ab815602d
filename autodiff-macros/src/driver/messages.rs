//! Refuses MPI wherever a rank decides alone how often the code or its pullback runs.

use crate::analysis::messages;
use crate::front::model::RuleGroup;
use crate::names::ScopeId;
use syn::{Error, Expr};

/// `code` is a closure or the path of a derivative, which is given to the macro of this `name`.
pub fn refuse_repeats(name: &str, scope: ScopeId, code: Expr) -> syn::Result<()> {
    if !messages::expression_communicates(scope, &code) {
        return Ok(());
    }
    let message = format!(
        "`{name}!` cannot take code that calls MPI, since the ranks would not run it equally often: \
         use `gradient!` or a declared derivative"
    );
    Err(Error::new_spanned(code, message))
}

pub fn refuse_in_rules(scope: ScopeId, group: &RuleGroup) -> syn::Result<()> {
    let functions = group.rules.iter().map(|it| &it.body);
    let mut bodies = functions.chain([group.written()]).flat_map(|it| &it.body);
    if !bodies.any(|it| messages::block_communicates(scope, it)) {
        return Ok(());
    }
    let message = "a group with rules cannot call MPI, since a rank skips a rule whose seed is zero: \
                   let the caller communicate, or take the function out of the group";
    Err(Error::new(group.name.span(), message))
}
