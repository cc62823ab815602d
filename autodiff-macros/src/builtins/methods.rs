//! What is known of the standard library's methods by name. `ir/primitive.rs` has those that the IR computes.

use crate::syntax::{WordSet, word_set};

/// What a method does to the numbers of its receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// A float method whose result varies with its receiver.
    Smooth,
    /// A smooth one with float arguments, which need a lifted receiver.
    Combines,
    /// The result holds no floats.
    Counts,
    /// The result holds the receiver's own numbers.
    Views,
    /// The result's type comes from the context.
    Infers,
    /// Its arguments have generic types.
    Adapts,
    /// Its arguments have the receiver's element type, or none of note.
    Other,
    /// Draws a random number, from plain arguments.
    Draws,
    /// Reaches into a static's cell.
    Unlocks,
}

pub fn method(name: &str) -> Option<Method> {
    use Method::*;
    let kinds = [
        Smooth, Combines, Counts, Views, Infers, Adapts, Other, Draws, Unlocks,
    ];
    kinds.into_iter().find(|it| it.names().contains(name))
}

/// Whether a trait of the standard library may give any type a method of this name.
pub fn may_be_of_standard_trait(name: &str) -> bool {
    let others = word_set!(
        "add clone_from default deref div fmt from ge gt hash index le lt mul ne neg not rem sub"
    );
    method(name).is_some() || others.contains(name.trim_end_matches("_assign"))
}

impl Method {
    fn names(self) -> &'static WordSet {
        match self {
            Method::Smooth => word_set!(
                "abs sqrt exp ln sin cos powi tanh recip acos acosh asin asinh atan atanh cbrt \
                 cosh exp2 exp_m1 fract ln_1p log10 log2 sinh tan to_degrees to_radians sin_cos"
            ),
            Method::Combines => word_set!(
                "max min powf atan2 hypot mul_add clamp copysign midpoint rem_euclid div_euclid"
            ),
            Method::Counts => word_set!(
                "len is_empty count is_nan is_finite is_infinite is_sign_positive \
                 is_sign_negative is_some is_none is_ok is_err to_bits to_string capacity nrows \
                 ncols"
            ),
            Method::Views => word_set!(
                "iter into_iter copied cloned clone to_vec to_owned rev skip take step_by windows \
                 chunks chunks_exact as_slice as_ref first last"
            ),
            Method::Infers => {
                word_set!("sum product collect into try_into parse unzip partition assume_init")
            }
            Method::Adapts => word_set!(
                "map zip fold rfold try_fold scan chain extend map_or map_or_else filter_map \
                 flat_map ok_or get get_mut and then_some eq partial_cmp total_cmp cmp contains \
                 contains_key drain"
            ),
            Method::Other => word_set!(
                "iter_mut enumerate filter for_each try_for_each flatten take_while skip_while \
                 map_while peekable peek next next_back nth any all find find_map position \
                 rposition max_by min_by max_by_key min_by_key reduce cycle by_ref inspect unwrap \
                 expect unwrap_or unwrap_or_else unwrap_or_default ok ok_or_else map_err and_then \
                 or or_else then is_some_and as_mut as_deref as_mut_slice push pop insert remove \
                 swap swap_remove clear truncate resize fill retain reverse append split_at \
                 split_at_mut split_first split_last split_off chunks_mut chunks_exact_mut \
                 first_mut last_mut concat copy_from_slice clone_from_slice extend_from_slice \
                 copy_within rotate_left rotate_right sort sort_by sort_by_key sort_unstable \
                 sort_unstable_by binary_search binary_search_by partition_point dedup push_back \
                 push_front pop_back pop_front front back entry or_insert or_insert_with \
                 or_default and_modify keys values values_mut into_values send try_send \
                 get_or_insert get_or_insert_with resize_with fill_with splice repeat \
                 sort_by_cached_key sort_unstable_by_key select_nth_unstable_by \
                 binary_search_by_key dedup_by dedup_by_key retain_mut chunk_by is_none_or \
                 is_ok_and borrow borrow_mut set replace into_inner floor ceil round trunc signum \
                 round_ties_even log pow"
            ),
            Method::Draws => {
                word_set!("gen r#gen random gen_range random_range gen_bool random_bool")
            }
            Method::Unlocks => word_set!("with with_borrow with_borrow_mut lock get_or_init"),
        }
    }
}

/// What else matters of some methods.
#[derive(Clone, Copy)]
pub enum Property {
    /// Floats and integers both have it.
    OfAllNumbers,
    /// It takes a slice or a vector by `&mut`, and has no `_mut` in its name.
    ChangesList,
    /// It takes an `Option` by `&mut`.
    ChangesOption,
    /// It takes an iterator by `&mut`, and may leave items for later.
    LeavesItems,
    /// It makes an iterator of any collection.
    Iterates,
    /// The type of its result comes from where it stands.
    HasOpenResult,
    /// It has no effect, whatever its receiver is.
    OnlyLooks,
    /// It keeps its argument in its receiver.
    Stores,
    /// It takes the key of a map first.
    LooksUp,
    /// It takes a constant array or range by value, as do all that start with `into`.
    ConsumesReceiver,
    /// Its result has the type of an iterator's items in it.
    GathersItems,
    /// Its result has the type of its closure's, or wraps it.
    ReturnsClosureResult,
    /// Its result has a `map` that takes its items by value.
    YieldsValues,
    /// It takes a reference to data like its receiver's, and does not keep it.
    ReadsArgument,
    /// It brings no plain floats of its own, but its name may well be a user's.
    Rare,
}

impl Property {
    pub fn holds_for(self, method: &str) -> bool {
        let names = match self {
            Property::ConsumesReceiver if method.starts_with("into") => return true,
            Property::OfAllNumbers => {
                word_set!("abs clamp div_euclid max midpoint min partial_cmp rem_euclid signum")
            }
            Property::ChangesList => word_set!(
                "append clear clone_from_slice copy_from_slice copy_within dedup dedup_by drain split_off extend extend_from_slice \
                 fill fill_with insert pop push remove resize resize_with retain reverse rotate_left \
                 rotate_right sort sort_by sort_by_key sort_unstable sort_unstable_by swap \
                 swap_remove swap_with_slice truncate"
            ),
            Property::ChangesOption => word_set!(
                "as_deref_mut as_mut get_or_insert get_or_insert_with insert iter_mut replace take"
            ),
            Property::LeavesItems => word_set!(
                "all any by_ref find find_map next next_back nth position try_fold try_for_each"
            ),
            Property::Iterates => {
                word_set!("chunks chunks_exact into_iter iter keys lines split values windows")
            }
            Property::HasOpenResult => word_set!(
                "collect unzip partition into try_into parse from_iter default from_str \
                 from_slice random"
            ),
            Property::OnlyLooks => word_set!("len is_empty as_slice iter nrows ncols"),
            Property::Stores => word_set!(
                "push push_back push_front push_str insert extend extend_from_slice \
                 copy_from_slice set store fill replace resize send"
            ),
            Property::LooksUp => word_set!("entry contains_key insert get get_mut"),
            Property::ConsumesReceiver => {
                word_set!("map rev step_by zip enumerate unwrap unwrap_or expect sum for_each")
            }
            Property::GathersItems => word_set!("collect unzip partition"),
            Property::ReturnsClosureResult => {
                word_set!("try_fold try_for_each fold map map_or map_or_else or_else then")
            }
            Property::YieldsValues => word_set!("map copied cloned into_iter"),
            Property::ReadsArgument => word_set!(
                "extend_from_slice copy_from_slice clone_from_slice clone_from contains total_cmp \
                 partial_cmp"
            ),
            Property::Rare => word_set!(
                "split splitn rsplit split_once rsplit_once split_whitespace split_terminator \
                 lines chars char_indices bytes trim trim_start trim_end strip_prefix \
                 strip_suffix starts_with ends_with as_str as_bytes to_lowercase to_uppercase \
                 downcast downcast_ref downcast_mut upgrade try_borrow try_borrow_mut recv \
                 try_recv join spawn transpose xor inspect_err unwrap_err as_deref_mut map_break \
                 next_if rfind nth_back fuse size_hint rchunks as_chunks as_flattened \
                 as_flattened_mut each_ref each_mut first_chunk last_chunk split_first_chunk \
                 split_first_mut split_last_mut split_at_checked get_unchecked get_unchecked_mut \
                 get_disjoint_mut swap_with_slice into_boxed_slice into_vec into_sorted_vec \
                 into_keys make_contiguous as_slices front_mut back_mut peek_mut first_key_value \
                 last_key_value pop_first pop_last range_mut get_key_value remove_entry reserve \
                 shrink_to_fit"
            ),
        };
        names.contains(method)
    }
}
