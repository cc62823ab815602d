//! What is known by name about the standard library and the numeric crates.

/// Whether the name is one of the words of the list.
pub fn among(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

pub fn is_float(name: &str) -> bool {
    matches!(name, "f32" | "f64")
}

/// A primitive type other than a float.
pub fn is_primitive(name: &str) -> bool {
    matches!(
        name,
        "i8" | "i16"
            | "i32"
            | "i64"
            | "i128"
            | "isize"
            | "u8"
            | "u16"
            | "u32"
            | "u64"
            | "u128"
            | "usize"
            | "bool"
            | "char"
            | "str"
    )
}

/// Names that nobody redefines, so that no source file is read for them.
pub fn is_prelude(name: &str) -> bool {
    matches!(
        name,
        "Vec"
            | "Option"
            | "Box"
            | "String"
            | "Some"
            | "None"
            | "Ok"
            | "Err"
            | "Copy"
            | "Clone"
            | "Default"
            | "Fn"
            | "FnMut"
            | "FnOnce"
            | "Iterator"
            | "IntoIterator"
            | "From"
            | "Into"
            | "PartialEq"
            | "PartialOrd"
            | "Sized"
            | "Send"
            | "Sync"
    )
}

/// Crates whose code is generic over its numbers, and so takes lifted ones as it is.
pub fn is_generic_crate(name: &str) -> bool {
    // A second version of a crate is usually renamed like `nalgebra_0_34`.
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
    among(
        "std core alloc itertools nalgebra na ndarray num num_complex num_traits faer smallvec arrayvec rayon",
        name,
    )
}

/// Crates that mark nothing.
pub fn is_unmarked_crate(name: &str) -> bool {
    among(
        "rand rand_core rand_distr rand_chacha serde libm statrs anyhow log approx",
        name,
    )
}

/// Types and modules of those crates, for when their import is out of sight.
pub fn is_generic_name(name: &str) -> bool {
    among(
        "Result VecDeque HashMap BTreeMap HashSet BTreeSet BinaryHeap LinkedList Rc Arc Weak Cell RefCell OnceCell OnceLock Mutex RwLock \
         Cow Range RangeInclusive Ordering Reverse PhantomData Formatter ControlFlow Entry Wrapping FpCategory \
         DMatrix DVector SMatrix SVector Matrix2 Matrix3 Matrix4 Vector2 Vector3 Vector4 Array1 Array2 Array3 \
         mem iter array slice cmp fmt consts drop",
        name,
    )
}

/// Aliases in those crates that have no arguments to lift.
pub fn is_closed_alias(name: &str) -> bool {
    among("Complex32 Complex64 c32 c64", name)
}

/// Whether a glob import from one of those crates brings this name, apart from its final digits.
pub fn is_exported_by(library: &str, name: &str) -> bool {
    let names = match library {
        "nalgebra" | "na" => {
            "Affine Cholesky ColPivQR Complex DMatrixView DMatrixViewMut DVectorView DVectorViewMut DualQuaternion FullPivLU \
             Isometry IsometryMatrix LU Matrix Matrix1x Matrix2x Matrix3x Matrix4x Matrix5x Matrix6x OMatrix OVector Orthographic \
             Perspective Point Projective QR Quaternion Rotation RowDVector RowSVector RowVector SVD Scale Schur Similarity \
             SimilarityMatrix SymmetricEigen Transform Translation Unit UnitComplex UnitDualQuaternion UnitQuaternion UnitVector Vector"
        }
        "ndarray" => {
            "Array ArrayBase ArrayD ArrayRef ArrayView ArrayViewD ArrayViewMut Axis Zip arr aview"
        }
        "faer" => "Col ColMut ColRef Mat MatMut MatRef Row RowRef Scale",
        "num" | "num_complex" => return name == "Complex",
        _ => "",
    };
    among(
        names,
        name.trim_end_matches(|letter: char| letter.is_ascii_digit()),
    )
}

/// Traits that are not marked, for when their import is out of sight.
pub fn is_foreign_trait(name: &str) -> bool {
    among(
        "Add Sub Mul Div Rem Neg Not AddAssign SubAssign MulAssign DivAssign RemAssign BitAnd BitOr BitXor Shl Shr Index IndexMut \
         Deref DerefMut Drop Eq Ord Hash Debug Display LowerExp Error Write Read FromStr ToString ToOwned AsRef AsMut Borrow BorrowMut \
         TryFrom TryInto Sum Product Extend FromIterator ExactSizeIterator DoubleEndedIterator FusedIterator RangeBounds Any Unpin \
         Future Rng RngCore Distribution Float Num Zero One RealField ComplexField Serialize",
        name,
    )
}

/// The containers that the runtime can carry into a derivative.
pub fn is_container(name: &str) -> bool {
    among(
        "Vec Option Result Box Rc Arc VecDeque BTreeMap HashMap Cell RefCell OnceCell OnceLock Range RangeInclusive",
        name,
    )
}

/// The other generic types that the runtime can carry: atomics, and matrices under their features.
pub fn is_own_form(name: &str) -> bool {
    let is_matrix = [
        "Matri",
        "Vector",
        "Array",
        "Mat",
        "Col",
        "Row",
        "Complex",
        "Point",
        "Quaternion",
        "Rotation",
        "Translation",
        "Isometry2",
        "Isometry3",
    ]
    .iter()
    .any(|part| name.contains(part));
    is_cell(name) || name == "Unit" || (is_matrix && !matches!(name, "ArrayVec" | "ArrayString"))
}

/// Types that change behind a shared reference.
pub fn is_cell(name: &str) -> bool {
    among(
        "Cell RefCell OnceCell OnceLock AtomicBool AtomicI32 AtomicU32 AtomicI64 AtomicU64 AtomicUsize",
        name,
    )
}

/// Types that cannot be read out of a `Cell`.
pub fn is_never_copy(name: &str) -> bool {
    among("Vec VecDeque Box Rc Arc String BTreeMap HashMap", name)
}

pub fn is_derivable(name: &str) -> bool {
    among(
        "Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash",
        name,
    )
}

/// Functions of the standard library that take a plain float or ask about its type.
pub fn wants_plain_floats(name: &str) -> bool {
    among(
        "from_secs_f32 from_secs_f64 size_of align_of type_name",
        name,
    )
}

/// The float method that a function of `libm` matches, and how many floats it takes.
pub fn libm_method(function: &str) -> Option<(String, usize)> {
    let name = function.strip_suffix('f').unwrap_or(function);
    let (method, arity) = match name {
        "log" => ("ln", 1),
        "log1p" => ("ln_1p", 1),
        "expm1" => ("exp_m1", 1),
        "fabs" => ("abs", 1),
        "pow" => ("powf", 2),
        "fmax" => ("max", 2),
        "fmin" => ("min", 2),
        "fma" => ("mul_add", 3),
        "atan2" | "hypot" | "copysign" => (name, 2),
        _ if among(
            "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 log2 log10 sqrt cbrt floor ceil round trunc",
            name,
        ) =>
        {
            (name, 1)
        }
        _ => return None,
    };
    Some((method.to_owned(), arity))
}

/// A function with one of these names must be imported as `self::name`, or it is ambiguous.
pub fn is_built_in(name: &str) -> bool {
    among(
        "cfg path link cold inline expect ignore used feature doc repr warn deny allow forbid deprecated drop",
        name,
    )
}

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

/// Whether a glob import from this module or enum of `std` brings this name.
pub fn is_in_standard(module: &str, name: &str) -> bool {
    let names = match module {
        "Bound" => "Included Excluded Unbounded",
        "ControlFlow" => "Continue Break",
        "Cow" => "Borrowed Owned",
        "Entry" => "Occupied Vacant",
        "Ordering" => "Less Equal Greater",
        "cmp" => "min max min_by max_by",
        "collections" => "btree_map hash_map",
        "iter" => "empty from_fn once repeat repeat_n repeat_with successors zip",
        "mem" => "replace swap take",
        _ => "",
    };
    among(names, name)
}
