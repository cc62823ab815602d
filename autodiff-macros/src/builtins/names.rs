//! What is known by name about the standard library and the numeric crates.

use crate::syntax::{WordSet, word_set};

pub fn is_float(name: &str) -> bool {
    matches!(name, "f32" | "f64")
}

/// A primitive type other than a float.
pub fn is_primitive(name: &str) -> bool {
    word_set!("i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize bool char str").contains(name)
}

/// Types and modules of the crates that are generic over their numbers, for when their import is out of sight.
pub static GENERIC_NAMES: WordSet = WordSet::new(
    "Result VecDeque HashMap BTreeMap HashSet BTreeSet BinaryHeap LinkedList Rc Arc Weak Cell \
     RefCell OnceCell OnceLock Mutex RwLock Cow Range RangeInclusive Ordering Reverse \
     PhantomData Formatter ControlFlow Entry Wrapping FpCategory DMatrix DVector SMatrix \
     SVector Matrix2 Matrix3 Matrix4 Vector2 Vector3 Vector4 Array1 Array2 Array3 mem iter \
     array slice cmp fmt consts drop",
);

/// Aliases in those crates that have no arguments to lift.
pub static CLOSED_ALIASES: WordSet = WordSet::new("Complex32 Complex64 c32 c64");

/// Traits that are not marked, for when their import is out of sight.
pub static FOREIGN_TRAITS: WordSet = WordSet::new(
    "Add Sub Mul Div Rem Neg Not AddAssign SubAssign MulAssign DivAssign RemAssign BitAnd \
     BitOr BitXor Shl Shr Index IndexMut Deref DerefMut Drop Eq Ord Hash Debug Display \
     LowerExp Error Write Read FromStr ToString ToOwned AsRef AsMut Borrow BorrowMut TryFrom \
     TryInto Sum Product Extend FromIterator ExactSizeIterator DoubleEndedIterator \
     FusedIterator RangeBounds Any Unpin Future Rng RngCore Distribution Float Num Zero One \
     RealField ComplexField Serialize",
);

/// The words without which no code uses the standard trait of this name, if it has such.
pub fn words_that_use(trait_: &str) -> Option<&'static WordSet> {
    Some(match trait_ {
        "Debug" | "Display" | "LowerExp" | "UpperExp" => word_set!(
            "Error assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln \
             expect expect_err format format_args panic print println to_string todo unimplemented unreachable \
             unwrap unwrap_err write writeln"
        ),
        "Error" => word_set!("?"),
        "From" => word_set!("? Into into try_into"),
        "TryFrom" => word_set!("TryInto try_into"),
        "FromIterator" | "Extend" => word_set!("collect partition unzip"),
        "FromStr" => word_set!("parse"),
        "AsRef" | "AsMut" | "Sum" | "Product" => word_set!(""),
        _ => return None,
    })
}

/// Whether the standard trait of this name has methods that are called where the code does not name them.
pub fn is_called_unseen(trait_: &str) -> bool {
    word_set!("Clone Deref DerefMut Drop From FromIterator IndexMut IntoIterator Iterator PartialEq PartialOrd Product Sum TryFrom").contains(trait_)
}

/// The containers that the runtime can carry into a derivative.
pub static CONTAINERS: WordSet = WordSet::new(
    "Vec Option Result Box Rc Arc VecDeque BTreeMap HashMap Cell RefCell OnceCell OnceLock \
     Range RangeInclusive",
);

/// The other generic types that the runtime can carry: atomics, and matrices under their features.
pub fn is_own_form(name: &str) -> bool {
    let parts = word_set!(
        "Matri Vector Array Mat Col Row Complex Point Quaternion Rotation Translation Isometry2 \
         Isometry3"
    );
    let is_matrix = parts.words().any(|part| name.contains(part));
    CELLS.contains(name)
        || name == "Unit"
        || (is_matrix && !matches!(name, "ArrayVec" | "ArrayString"))
}

/// Types that change behind a shared reference.
pub static CELLS: WordSet = WordSet::new(
    "Cell RefCell OnceCell OnceLock AtomicBool AtomicI32 AtomicU32 AtomicI64 AtomicU64 \
     AtomicUsize",
);

/// Types that cannot be read out of a `Cell`.
pub static NEVER_COPY: WordSet = WordSet::new("Vec VecDeque Box Rc Arc String BTreeMap HashMap");

/// Functions of the standard library that take a plain float or ask about its type.
pub static WANT_PLAIN_FLOATS: WordSet =
    WordSet::new("from_secs_f32 from_secs_f64 size_of align_of type_name");

/// A function with one of these names must be imported as `self::name`, or it is ambiguous.
pub static BUILT_IN_NAMES: WordSet = WordSet::new(
    "cfg path link cold inline expect ignore used feature doc repr warn deny allow forbid \
     deprecated drop",
);
