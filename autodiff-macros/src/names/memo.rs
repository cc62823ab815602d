//! Keeps what has been worked out about a definition, an `impl`, a scope or a crate for later macro calls.

use super::tree::{CrateId, DefId, ImplId, ScopeId};
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// One value of each type. None may hold tokens.
#[derive(Default)]
pub struct Memo(RefCell<HashMap<TypeId, Rc<dyn Any>>>);

impl Memo {
    fn get<T: Any + Clone>(&self, work_out: impl FnOnce() -> T) -> T {
        let key = TypeId::of::<T>();
        let known = self.0.borrow().get(&key).cloned();
        let value = known.unwrap_or_else(|| Rc::new(work_out()));
        if !super::units::is_pretending() {
            self.0.borrow_mut().insert(key, value.clone());
        }
        T::clone(value.downcast_ref().expect("its key is its type"))
    }
}

macro_rules! remembers {
    ($($id:ident)*) => {
        $(impl $id {
            /// What `work_out` gives, which is kept by its type.
            pub fn remembered<T: Any + Clone>(self, work_out: impl FnOnce($id) -> T) -> T {
                self.data().memo.get(|| work_out(self))
            }
        })*
    };
}

remembers!(CrateId DefId ImplId ScopeId);
