//! Methods that rustc may prefer to the one that was found. The engine declines if there is one.

use crate::front::model::types;
use crate::lower::types::members::{Candidate, only_forwards};
use crate::lower::types::{Member, Shape};
use crate::lower::{Lowered, Lowerer, ensure};
use crate::syntax::{last_name, word_set};
use syn::{FnArg, ReceiverKind, Type};

const AMBIGUOUS: &str = "this method is ambiguous";

/// Whether `Option`, `Result`, a list or a collection of the standard library has a method of this name.
fn is_standard_method(name: &str) -> bool {
    let stem = name
        .trim_end_matches("_mut")
        .trim_end_matches("_unchecked")
        .trim_end_matches("_by_key")
        .trim_end_matches("_by");
    let stems = word_set!(
        "and and_then append array_windows as_array as_chunks as_deref as_flattened as_ptr as_rchunks \
         as_ref as_slice as_slices back binary_search capacity chunk chunks chunks_exact clear cloned \
         concat contains contains_key copied dedup difference drain each_ref ends_with entry err expect \
         expect_err extend_from_slice extend_from_within extract_if fill fill_with filter first \
         first_chunk first_entry flatten front get get_disjoint get_key_value get_or_insert \
         get_or_insert_default get_or_insert_with insert inspect inspect_err intersection \
         into_flattened into_keys into_sorted_vec into_values into_vec is_disjoint is_empty is_err \
         is_err_and is_none is_none_or is_ok is_ok_and is_some is_some_and is_sorted is_subset \
         is_superset iter join keys last last_chunk last_entry leak len make_contiguous map map_err \
         map_or map_or_default map_or_else ok ok_or ok_or_else or or_else partition_point peek pop \
         pop_back pop_first pop_front pop_if pop_last push range rchunks rchunks_exact remove \
         remove_entry repeat replace reserve reserve_exact resize resize_with retain reverse \
         rotate_left rotate_right rsplit rsplitn select_nth_unstable shrink_to shrink_to_fit sort \
         sort_by_cached_key sort_unstable splice split split_at split_at_checked split_first \
         split_first_chunk split_inclusive split_last split_last_chunk split_off splitn starts_with \
         strip_prefix strip_suffix swap swap_remove symmetric_difference take take_if to_vec transpose \
         truncate union unwrap unwrap_err unwrap_or unwrap_or_default unwrap_or_else unzip values \
         windows xor zip"
    );
    stems.contains(stem)
}

impl Member {
    /// Whether its `impl` is for a reference, a pointer or a trait object.
    fn is_for_an_indirection(&self) -> bool {
        match types::peel(&self.block.self_ty) {
            Type::Path(it) => word_set!("Arc Box Rc").contains(&last_name(&it.path)),
            other => matches!(other, Type::Reference(_) | Type::TraitObject(_)),
        }
    }

    fn has_typed_receiver(&self) -> bool {
        let first = self.signature().and_then(|it| it.inputs.first());
        matches!(first, Some(FnArg::Receiver(it)) if matches!(it.kind, ReceiverKind::Typed(..)))
    }
}

impl Lowerer {
    /// `found` has the members of the receiver's type, of a shared reference to it and of its slice.
    pub fn ensure_no_rival(
        &mut self,
        name: &str,
        owner: &Shape,
        found: &[Candidate],
    ) -> Lowered<()> {
        let acts = |it: &Member| !it.is_model() && !it.is_unread() && !only_forwards(it, name);
        let unique = self.candidates(name, &Shape::Ref(true, owner.clone().into()));
        let is_for_unique =
            |it: &Candidate| types::reference(&it.0.block.self_ty).is_some() && acts(&it.0);
        ensure(!unique.iter().any(is_for_unique), AMBIGUOUS)?;
        if !found.iter().any(|it| acts(&it.0) && it.0.has_own_trait()) {
            return Ok(());
        }
        // The type's own method comes before a trait's, whether or not there is a model of it.
        let has_own = match (owner.nominal(), owner.kind()) {
            (Some(it), _) if it.is_model() => {
                found.iter().any(|it| it.0.is_model())
                    || self
                        .library_has_word(it, name)
                        .unwrap_or_else(|| is_standard_method(name))
            }
            (Some(_), _) => false,
            (_, Some(kind)) if kind.pointer().is_some() => self
                .candidates(name, owner.field(0))
                .iter()
                .any(|it| it.0.is_inherent() && it.0.has_typed_receiver()),
            (_, Some(kind)) => kind.is_fallible() && is_standard_method(name),
            _ => matches!(owner, Shape::Seq(..)) && is_standard_method(name),
        };
        ensure(!has_own, AMBIGUOUS)
    }

    /// A trait object keeps only the value at the end of its pointers, so no pointer may have a say.
    pub fn ensure_no_rival_of_object(&self, name: &str, concrete: &Shape) -> Lowered<()> {
        let owners = [None, concrete.referent().name().or(concrete.name())];
        let mut members = owners
            .iter()
            .flat_map(|owner| self.shapes.members.named(name, owner.as_deref()));
        ensure(
            !members.any(|it| it.is_for_an_indirection() && !only_forwards(&it, name)),
            AMBIGUOUS,
        )
    }
}
