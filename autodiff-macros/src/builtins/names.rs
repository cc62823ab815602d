//! What is known by name about the standard library and the numeric crates.

use crate::syntax::word_set;

pub fn is_float(name: &str) -> bool {
    matches!(name, "f32" | "f64")
}

/// A primitive type other than a float.
pub fn is_primitive(name: &str) -> bool {
    word_set!("i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize bool char str").contains(name)
}

/// Types and modules of the crates that are generic over their numbers, for when their import is out of sight.
pub fn is_generic_name(name: &str) -> bool {
    word_set!(
        "Result VecDeque HashMap BTreeMap HashSet BTreeSet BinaryHeap LinkedList Rc Arc Weak Cell \
         RefCell OnceCell OnceLock Mutex RwLock Cow Range RangeInclusive Ordering Reverse \
         PhantomData Formatter ControlFlow Entry Wrapping FpCategory DMatrix DVector SMatrix \
         SVector Matrix2 Matrix3 Matrix4 Vector2 Vector3 Vector4 Array1 Array2 Array3 mem iter \
         array slice cmp fmt consts drop"
    )
    .contains(name)
}

/// Aliases in those crates that have no arguments to lift.
pub fn is_closed_alias(name: &str) -> bool {
    word_set!("Complex32 Complex64 c32 c64").contains(name)
}

/// Traits that are not marked, for when their import is out of sight.
pub fn is_foreign_trait(name: &str) -> bool {
    word_set!(
        "Add Sub Mul Div Rem Neg Not AddAssign SubAssign MulAssign DivAssign RemAssign BitAnd \
         BitOr BitXor Shl Shr Index IndexMut Deref DerefMut Drop Eq Ord Hash Debug Display \
         LowerExp Error Write Read FromStr ToString ToOwned AsRef AsMut Borrow BorrowMut TryFrom \
         TryInto Sum Product Extend FromIterator ExactSizeIterator DoubleEndedIterator \
         FusedIterator RangeBounds Any Unpin Future Rng RngCore Distribution Float Num Zero One \
         RealField ComplexField Serialize"
    )
    .contains(name)
}

/// The containers that the runtime can carry into a derivative.
pub fn is_container(name: &str) -> bool {
    word_set!(
        "Vec Option Result Box Rc Arc VecDeque BTreeMap HashMap Cell RefCell OnceCell OnceLock \
         Range RangeInclusive"
    )
    .contains(name)
}

/// The other generic types that the runtime can carry: atomics, and matrices under their features.
pub fn is_own_form(name: &str) -> bool {
    let parts = word_set!(
        "Matri Vector Array Mat Col Row Complex Point Quaternion Rotation Translation Isometry2 \
         Isometry3"
    );
    let is_matrix = parts.has_part_of(name);
    is_cell(name) || name == "Unit" || (is_matrix && !matches!(name, "ArrayVec" | "ArrayString"))
}

/// Types that change behind a shared reference.
pub fn is_cell(name: &str) -> bool {
    word_set!(
        "Cell RefCell OnceCell OnceLock AtomicBool AtomicI32 AtomicU32 AtomicI64 AtomicU64 \
         AtomicUsize"
    )
    .contains(name)
}

/// Types that cannot be read out of a `Cell`.
pub fn is_never_copy(name: &str) -> bool {
    word_set!("Vec VecDeque Box Rc Arc String BTreeMap HashMap").contains(name)
}

/// Functions of the standard library that take a plain float or ask about its type.
pub fn wants_plain_floats(name: &str) -> bool {
    word_set!("from_secs_f32 from_secs_f64 size_of align_of type_name").contains(name)
}

/// The float method that a function of `libm` matches, and how many floats it takes.
pub fn libm_method(function: &str) -> Option<(String, usize)> {
    let name = function.strip_suffix('f').unwrap_or(function);
    let unary = word_set!(
        "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 log2 log10 sqrt \
         cbrt floor ceil round trunc"
    );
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
        _ if unary.contains(name) => (name, 1),
        _ => return None,
    };
    Some((method.to_owned(), arity))
}

/// A function with one of these names must be imported as `self::name`, or it is ambiguous.
pub fn is_built_in(name: &str) -> bool {
    word_set!(
        "cfg path link cold inline expect ignore used feature doc repr warn deny allow forbid \
         deprecated drop"
    )
    .contains(name)
}
