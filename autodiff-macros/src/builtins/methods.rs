//! The methods of the standard library.

use super::among;

/// What a method does to the numbers of its receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// A float method whose result varies with its receiver.
    Smooth,
    /// One with float arguments, which need a lifted receiver.
    SmoothOfSeveral,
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
    const KINDS: [(Method, &str); 9] = [
        (
            Method::Smooth,
            "abs sqrt exp ln sin cos powi tanh recip acos acosh asin asinh atan atanh cbrt cosh exp2 exp_m1 fract ln_1p log10 log2 \
             sinh tan to_degrees to_radians sin_cos",
        ),
        (
            Method::SmoothOfSeveral,
            "max min powf atan2 hypot mul_add clamp copysign midpoint rem_euclid div_euclid",
        ),
        (
            Method::Counts,
            "len is_empty count is_nan is_finite is_infinite is_sign_positive is_sign_negative is_some is_none is_ok is_err \
             to_bits to_string capacity nrows ncols",
        ),
        (
            Method::Views,
            "iter into_iter copied cloned clone to_vec to_owned rev skip take step_by windows chunks chunks_exact as_slice as_ref \
             first last",
        ),
        (
            Method::Infers,
            "sum product collect into try_into parse unzip partition",
        ),
        (
            Method::Adapts,
            "map zip fold rfold try_fold scan chain extend map_or map_or_else filter_map flat_map ok_or get get_mut and then_some \
             eq partial_cmp total_cmp cmp contains contains_key drain",
        ),
        (
            Method::Other,
            "iter_mut enumerate filter for_each try_for_each flatten take_while skip_while map_while peekable peek next next_back nth \
             any all find find_map position rposition max_by min_by max_by_key min_by_key reduce cycle by_ref inspect \
             unwrap expect unwrap_or unwrap_or_else unwrap_or_default ok ok_or_else map_err and_then or or_else then is_some_and \
             as_mut as_deref as_mut_slice push pop insert remove swap swap_remove clear truncate resize fill retain reverse append \
             split_at split_at_mut split_first split_last split_off chunks_mut chunks_exact_mut first_mut last_mut concat \
             copy_from_slice clone_from_slice extend_from_slice copy_within rotate_left rotate_right sort sort_by sort_by_key \
             sort_unstable sort_unstable_by binary_search binary_search_by partition_point dedup push_back push_front pop_back \
             pop_front front back entry or_insert or_insert_with or_default and_modify keys values values_mut into_values \
             send try_send get_or_insert get_or_insert_with resize_with fill_with splice repeat \
             sort_by_cached_key sort_unstable_by_key select_nth_unstable_by binary_search_by_key dedup_by dedup_by_key \
             retain_mut chunk_by is_none_or is_ok_and borrow borrow_mut set replace into_inner floor ceil round trunc signum round_ties_even log pow",
        ),
        (
            Method::Draws,
            "gen r#gen random gen_range random_range gen_bool random_bool",
        ),
        (
            Method::Unlocks,
            "with with_borrow with_borrow_mut lock get_or_init",
        ),
    ];
    thread_local! {
        static BY_NAME: std::collections::HashMap<&'static str, Method> =
            KINDS.iter().flat_map(|(kind, names)| names.split_ascii_whitespace().map(|name| (name, *kind))).collect();
    }
    BY_NAME.with(|methods| methods.get(name).copied())
}

/// Methods that take a constant array or range by value.
pub fn consumes_receiver(name: &str) -> bool {
    name.starts_with("into")
        || among(
            "map rev step_by zip enumerate unwrap unwrap_or expect sum for_each",
            name,
        )
}

/// Methods of iterators whose result has the type of the items in it.
pub fn gathers_items(name: &str) -> bool {
    among("collect unzip partition", name)
}

/// Methods whose result has the type of their closure's, or wraps it.
pub fn returns_closure_result(name: &str) -> bool {
    among(
        "try_fold try_for_each fold map map_or map_or_else or_else then",
        name,
    )
}

/// Methods whose result has a `map` that takes its items by value.
pub fn yields_values(name: &str) -> bool {
    among("map copied cloned into_iter", name)
}

/// Methods that take a reference to data like their receiver's, and do not keep it.
pub fn reads_argument(name: &str) -> bool {
    among(
        "extend_from_slice copy_from_slice clone_from_slice clone_from contains total_cmp partial_cmp",
        name,
    )
}

/// More methods of `std` that bring no plain floats of their own. Their names may well be a user's.
pub fn is_rare_method(name: &str) -> bool {
    among(
        "split splitn rsplit split_once rsplit_once split_whitespace split_terminator lines chars char_indices bytes trim trim_start \
         trim_end strip_prefix strip_suffix starts_with ends_with as_str as_bytes to_lowercase to_uppercase downcast downcast_ref \
         downcast_mut upgrade try_borrow try_borrow_mut recv try_recv join spawn transpose xor inspect_err unwrap_err \
         as_deref_mut map_break next_if rfind nth_back fuse size_hint rchunks as_chunks as_flattened as_flattened_mut each_ref each_mut \
         first_chunk last_chunk split_first_chunk split_first_mut split_last_mut split_at_checked get_unchecked get_unchecked_mut \
         get_disjoint_mut swap_with_slice into_boxed_slice into_vec into_sorted_vec into_keys make_contiguous as_slices front_mut \
         back_mut peek_mut first_key_value last_key_value pop_first pop_last range_mut get_key_value remove_entry reserve shrink_to_fit",
        name,
    )
}
