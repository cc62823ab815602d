//! What is known of the crates whose source is not read.

use super::tree::CrateId;
use crate::syntax::compiler::Compiler;
use crate::syntax::{WordSet, is_standard_crate, runtime, word_set};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

/// Crates whose code is generic over its numbers, and so takes lifted ones as it is.
pub fn is_generic_crate(name: &str) -> bool {
    let crates = word_set!(
        "arrayvec faer itertools nalgebra ndarray num num_complex num_traits rayon smallvec"
    );
    let name = original_name(name);
    is_standard_crate(name)
        || crates.contains(name)
        || cfg!(feature = "approx") && name == "approx"
        || cfg!(feature = "sprs") && name == "sprs"
        || cfg!(feature = "sprs-ldl") && name == "sprs_ldl"
}

/// Crates that are known by name, and whose source is not read.
pub fn is_unread_crate(name: &str) -> bool {
    is_generic_crate(name) || original_name(name) == "libm"
}

/// The runtime's module through which generated code names a crate that our own does not depend on, if it is there.
pub fn lender(name: &str) -> Option<Vec<String>> {
    let is_lent = match name {
        _ if CrateId::own().depends_on(name) => false,
        "libm" => true,
        "approx" => cfg!(feature = "approx"),
        "num_traits" => cfg!(feature = "integrations"),
        _ => false,
    };
    is_lent.then(|| vec![runtime::name(), "__private".into(), "crates".into()])
}

pub fn holds_lent_crates(path: &[String]) -> bool {
    matches!(path, [krate, _, module] if module == "crates" && *krate == runtime::name())
}

/// A manifest may rename a dependency, but its library is still `libname-hash.rlib`.
fn original_name(name: &str) -> &str {
    let library = Compiler::get().and_then(|it| it.libraries.get(name));
    let file = library.and_then(|it| it.file_stem()?.to_str()?.strip_prefix("lib"));
    file.and_then(|it| it.split('-').next()).unwrap_or(name)
}

/// The published crate that our own calls `name`, by its own name, and its version.
pub fn library_release(name: &str) -> Option<(&str, String)> {
    thread_local!(static RELEASES: RefCell<HashMap<PathBuf, Option<String>>> = RefCell::default());
    let library = Compiler::get()?.libraries.get(name)?;
    let release = RELEASES.with_borrow_mut(|known| {
        known
            .entry(library.clone())
            .or_insert_with(|| published_version(library))
            .clone()
    });
    Some((original_name(name), release?))
}

/// Whether the word is in the crate's code, outside comments. It may be, if that cannot be read.
pub fn library_may_mention(name: &str, word: &str) -> bool {
    let library = Compiler::get().and_then(|it| it.libraries.get(name));
    let build = library.and_then(|it| super::dependency::Build::of(it));
    let is_in_line = |line: &str| {
        line.contains(word)
            && !line.trim_start().starts_with("//")
            && line
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|it| it == word)
    };
    let is_in_file = |file: PathBuf| {
        std::fs::read_to_string(file).is_ok_and(|text| text.lines().any(is_in_line))
    };
    build.is_none_or(|it| it.sources().any(is_in_file))
}

fn published_version(library: &std::path::Path) -> Option<String> {
    let build = super::dependency::Build::of(library)?;
    let manifest =
        std::fs::read_to_string(build.root.parent()?.with_file_name("Cargo.toml")).ok()?;
    let manifest = toml_edit::Document::parse(manifest).ok()?;
    let version = manifest
        .as_item()
        .get("package")?
        .get("version")?
        .as_str()?;
    build.is_published.then(|| version.to_owned())
}

pub fn is_prelude(name: &str) -> bool {
    let names = word_set!(
        "Box Clone Copy Default Err Fn FnMut FnOnce From Into IntoIterator Iterator None Ok Option \
         PartialEq PartialOrd Send Sized Some String Sync Vec"
    );
    names.contains(name)
}

/// Whether a glob import from the module or enum at this path brings the name, if that is known.
pub fn exports(path: &[String], name: &str) -> Option<bool> {
    let (krate, module) = (path.first()?, path.last()?);
    if *krate == runtime::name() {
        return Some(of_runtime(&path[1..])?.contains(name));
    }
    if let [krate] = path
        && original_name(krate) == "nalgebra"
        && word_set!("DMatrix DVector SMatrix SVector center distance distance_squared")
            .contains(name)
    {
        return Some(true);
    }
    if original_name(krate) == "rayon" && module == "prelude" {
        return Some(of_rayon_prelude().contains(name));
    }
    let (names, is_complete) = match is_standard_crate(krate) {
        true => (of_standard(module), is_listed_whole(module)),
        false => (of_library(original_name(krate)), false),
    };
    // `Matrix3` and `Matrix3x4` are listed as `Matrix` and `Matrix3x`.
    let stem =
        name.trim_end_matches(|letter: char| letter.is_ascii_digit() && !is_standard_crate(krate));
    // Later versions add more constants.
    let may_be_new = module == "consts" && name.len() > 2 && !name.contains(char::is_lowercase);
    match names.contains(stem) {
        true => Some(true),
        false => (is_complete && !may_be_new).then_some(false),
    }
}

/// Whether a glob import from this path brings a macro that the compiled engine has a model of.
pub fn exports_macro(path: &[String], name: &str) -> bool {
    match (original_name(&path[0]), &path[1..]) {
        ("ndarray", []) => word_set!("array s").contains(name),
        ("ndarray", [module]) => module == "prelude" && word_set!("array s").contains(name),
        ("nalgebra", []) => name == "vector",
        _ => false,
    }
}

fn of_runtime(path: &[String]) -> Option<&'static WordSet> {
    Some(match path.first()?.as_str() {
        "prelude" => word_set!(
            "autodiff autodiff_custom_tape autodiff_forward autodiff_reverse check_derivative \
             check_rule detach gradient hessian jacobian record sparse_hessian sparse_jacobian"
        ),
        "special" => word_set!(
            "digamma erf erfc lgamma ln_beta ln_normal_cdf log_sum_exp sigmoid softplus xlogy"
        ),
        _ => return None,
    })
}

/// Whether [`of_standard`] has all the names that matter.
fn is_listed_whole(module: &str) -> bool {
    word_set!("consts ops Bound ControlFlow Cow Entry Ordering").contains(module)
}

/// Names from this module or enum of the standard library.
fn of_standard(module: &str) -> &'static WordSet {
    match module {
        "consts" => word_set!(
            "E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 \
             FRAC_PI_6 FRAC_PI_8 LN_10 LN_2 LOG10_2 LOG10_E LOG2_10 LOG2_E PI SQRT_2 TAU"
        ),
        "ops" => word_set!(
            "Add AddAssign BitAnd BitAndAssign BitOr BitOrAssign BitXor BitXorAssign Bound \
             ControlFlow Deref DerefMut Div DivAssign Drop Index IndexMut Mul MulAssign Neg Not \
             Range RangeBounds RangeFrom RangeFull RangeInclusive RangeTo RangeToInclusive Rem \
             RemAssign Shl ShlAssign Shr ShrAssign Sub SubAssign"
        ),
        "Bound" => word_set!("Excluded Included Unbounded"),
        "ControlFlow" => word_set!("Break Continue"),
        "Cow" => word_set!("Borrowed Owned"),
        "Entry" => word_set!("Occupied Vacant"),
        "Ordering" => word_set!("AcqRel Acquire Equal Greater Less Relaxed Release SeqCst"),
        "cmp" => word_set!("max max_by min min_by"),
        "collections" => word_set!("btree_map hash_map"),
        "iter" => word_set!("empty from_fn once repeat repeat_n repeat_with successors zip"),
        "mem" => word_set!("replace swap take"),
        _ => word_set!(""),
    }
}

fn of_rayon_prelude() -> &'static WordSet {
    word_set!(
        "FromParallelIterator IndexedParallelIterator IntoParallelIterator IntoParallelRefIterator \
         IntoParallelRefMutIterator ParallelBridge ParallelDrainFull ParallelDrainRange \
         ParallelExtend ParallelIterator ParallelSlice ParallelSliceMut ParallelString"
    )
}

fn of_library(library: &str) -> &'static WordSet {
    match library {
        "nalgebra" => word_set!(
            "Affine Cholesky ColPivQR Complex DMatrixView DMatrixViewMut DVectorView \
             DVectorViewMut DualQuaternion FullPivLU Isometry IsometryMatrix LU Matrix Matrix1x \
             Matrix2x Matrix3x Matrix4x Matrix5x Matrix6x OMatrix OVector Orthographic \
             Perspective Point Projective QR Quaternion Rotation RowDVector RowSVector RowVector \
             SVD Scale Schur Similarity SimilarityMatrix SymmetricEigen Transform Translation \
             Unit UnitComplex UnitDualQuaternion UnitQuaternion UnitVector Vector"
        ),
        "ndarray" => word_set!(
            "Array ArrayBase ArrayD ArrayRef ArrayView ArrayViewD ArrayViewMut Axis Zip arr aview"
        ),
        "faer" => word_set!("Col ColMut ColRef Mat MatMut MatRef Row RowRef Scale"),
        "num" | "num_complex" => word_set!("Complex"),
        _ => word_set!(""),
    }
}
