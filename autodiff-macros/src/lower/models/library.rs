//! Libraries that are modelled in plain Rust, in the crate's `models` folder.
//!
//! A path into such a library names the model's item, which is lowered as marked code is. Its structs
//! stand for the library's own, and the table here says how to read and build those.

use crate::front::model::Param;
use crate::ir::{Step, replace_idents};
use crate::lower::lookup::{Meaning, readable};
use crate::lower::types::{Member, Nominal, Shape, impls};
use crate::lower::{Lowered, Lowerer, memory, required};
use crate::names::{self, CrateId, Namespace, Path, ScopeId};
use crate::syntax::{is_capitalised, is_standard_crate, lex, runtime, word_set};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// The text of a model's root, with each `mod name;` replaced by that module's file.
macro_rules! source {
    ($folder:literal $(, $module:literal)*) => {
        || String::from(include_str!(concat!("../../../models/", $folder, "/mod.rs")))
            $(.replace(concat!("mod ", $module, ";"), concat!("mod ", $module, " {\n", include_str!(concat!("../../../models/", $folder, "/", $module, ".rs")), "}")))*
    };
}

struct Library {
    name: &'static str,
    /// The releases whose values the model has, bit for bit.
    releases: &'static str,
    source: fn() -> String,
}

const LIBRARIES: [Library; 4] = [
    Library {
        name: "std",
        releases: "",
        source: source!(
            "std",
            "maps",
            "cow",
            "deques",
            "hash_maps",
            "heaps",
            "ordered_maps"
        ),
    },
    Library {
        name: "num_complex",
        releases: "0.4.",
        source: source!("num_complex"),
    },
    Library {
        name: "nalgebra",
        releases: "0.35.",
        source: source!(
            "nalgebra",
            "aliases",
            "blocks",
            "constructors",
            "dynamic",
            "dynamic_operators",
            "inverses",
            "isometries",
            "matrices",
            "norms",
            "operators",
            "planar",
            "points",
            "products",
            "quaternions",
            "rotations",
            "series",
            "units",
            "views"
        ),
    },
    Library {
        name: "ndarray",
        releases: "0.17.",
        source: source!(
            "ndarray",
            "arrays",
            "dimensions",
            "layouts",
            "operators",
            "products",
            "reading",
            "slices",
            "sums",
            "writing",
            "zip"
        ),
    },
];

/// The model, the member's name and its owner's.
type MemberKey = (CrateId, String, Option<String>);

#[derive(Default)]
pub struct Models {
    are_used: bool,
    /// Whether the code has something that only a model takes.
    are_wanted: Cell<bool>,
    /// The models that have been entered, each with what the user's crate calls its library.
    open: Vec<(CrateId, Option<String>)>,
    /// A model is searched for the same few members again and again.
    members: RefCell<HashMap<MemberKey, Vec<Member>>>,
}

impl Models {
    pub fn new(are_used: bool) -> Models {
        Models {
            are_used,
            ..Models::default()
        }
    }

    pub fn are_wanted(&self) -> bool {
        self.are_wanted.get()
    }

    /// The members of this name in the models that have been entered.
    pub fn members(&self, name: &str, owner: Option<&str>) -> Vec<Member> {
        let mut known = self.members.borrow_mut();
        let of_model = |&(krate, _): &(CrateId, _)| {
            let key = (krate, name.to_owned(), owner.map(str::to_owned));
            known
                .entry(key)
                .or_insert_with(|| impls::members_of_model(krate, name, owner))
                .clone()
        };
        self.open.iter().flat_map(of_model).collect()
    }
}

impl Library {
    /// The one that a path from this scope leads into, and the path's own name for it.
    fn of(scope: ScopeId, path: &[String]) -> Option<(&'static Library, Option<String>)> {
        let named = |name: &str| LIBRARIES.iter().find(|it| it.name == name);
        let [krate, .., last] = path else { return None };
        if is_standard_crate(krate) {
            let is_modelled =
                word_set!("BTreeMap BinaryHeap Cow Entry HashMap HashSet Reverse VecDeque")
                    .contains(last);
            return Some((named("std").filter(|_| is_modelled)?, None));
        }
        if scope.krate().data().is_model {
            return Some((named(krate)?, None));
        }
        // A dependency of a dependency may be another release, and has no name here.
        let (name, release) = names::library_release(krate).filter(|_| scope.krate().is_own())?;
        let library = named(name).filter(|it| release.starts_with(it.releases))?;
        let library = if last.starts_with("Complex") && name == "nalgebra" {
            named("num_complex")?
        } else {
            library
        };
        Some((library, Some(krate.clone())))
    }

    fn open(&self) -> CrateId {
        let text = || {
            (self.source)()
                .replace("crate::intrinsics", INTRINSICS)
                .replace("crate::num_complex", "::num_complex")
        };
        CrateId::model(self.name, text)
    }
}

/// The crate that a model's intrinsics seem to come from.
pub const INTRINSICS: &str = "__intrinsics";

/// The model's item at this path. The path must not be that of an associated item.
pub fn model_item(scope: ScopeId, path: &[String], namespace: Namespace) -> Option<Meaning> {
    let (last, modules) = path.split_last()?;
    (!modules.iter().any(|it| is_capitalised(it))).then_some(())?;
    let root = Library::of(scope, path)?.0.open().root();
    // Both maps have an `Entry`.
    let name = if path.iter().any(|it| it == "btree_map") {
        format!("Ordered{last}")
    } else {
        last.clone()
    };
    readable(root.trusted(&Path::from(name.as_str()), namespace).def()?)
}

impl Lowerer {
    /// Whether this attempt takes apart what the first leaves to rustc: pointers, collections and libraries.
    pub fn uses_models(&self) -> bool {
        self.models.are_wanted.set(true);
        self.models.are_used
    }

    /// As the free function, but a path into a library leads to its model.
    pub fn meaning(&mut self, scope: ScopeId, path: &syn::Path, namespace: Namespace) -> Meaning {
        let meaning = crate::lower::lookup::meaning(scope, path, namespace);
        let Meaning::Outside(outside) = &meaning else {
            return meaning;
        };
        let Some((library, name)) = Library::of(scope, outside).filter(|_| self.uses_models())
        else {
            return meaning;
        };
        let krate = library.open();
        match self.models.open.iter_mut().find(|it| it.0 == krate) {
            Some(known) => known.1 = known.1.take().or(name),
            None => self.models.open.push((krate, name)),
        }
        model_item(scope, outside, namespace).unwrap_or(meaning)
    }

    /// Whether the library's code has this word anywhere. Absent for the standard library.
    pub fn library_has_word(&self, it: &Nominal, word: &str) -> Option<bool> {
        let is_standard = it.scope.krate().data().name.as_deref() == Some("std");
        let mut libraries = self.models.open.iter().filter_map(|it| it.1.as_deref());
        (!is_standard).then(|| libraries.any(|library| names::library_may_mention(library, word)))
    }

    /// The library as the derivative's own code names it.
    fn library_path(&self, it: &Nominal) -> Option<TokenStream> {
        let named = |krate: &CrateId| self.models.open.iter().find(|it| it.0 == *krate)?.1.clone();
        let nalgebra = || {
            self.models
                .open
                .iter()
                .filter(|it| it.0.data().name.as_deref() == Some("nalgebra"))
                .find_map(|it| it.1.clone())
        };
        let name =
            named(&it.scope.krate()).or_else(|| nalgebra().filter(|_| it.name() == "Complex"))?;
        let name = format_ident!("{name}");
        Some(quote!(::#name))
    }

    pub fn library_type(&self, it: &Nominal, arguments: &[TokenStream]) -> Option<TokenStream> {
        let name = it.name();
        if word_set!("BTreeMap HashMap HashSet VecDeque").contains(&name.to_string()) {
            return Some(quote!(::std::collections::#name<#(#arguments),*>));
        }
        let library = self
            .library_path(it)
            .filter(|_| counterpart(it).is_some())?;
        Some(match name == "Dim" {
            true => quote!(#library::Dim<[usize; #(#arguments)*]>),
            false => quote!(#library::#name<#(#arguments),*>),
        })
    }

    pub fn library_steps(&self, it: &Nominal) -> Option<Vec<Step>> {
        let private = runtime::private().to_string();
        let rank = match it.arguments.last().map(Shape::arguments) {
            Some([Shape::Constant(rank)]) => rank.as_usize(),
            _ => None,
        };
        let expand = |text: &str| {
            text.replace("$private", &private)
                .replace("$rank", &rank.unwrap_or(0).to_string())
        };
        let steps = match counterpart(it)?.0 {
            [] => it.members().into_iter().map(Step::Field).collect(),
            accessors => accessors
                .iter()
                .map(|(shared, unique)| Step::via(expand(shared), expand(unique)))
                .collect(),
        };
        Some(steps)
    }

    /// Conditions that each ndarray array in a parameter is packed, and that its shadows lie as it does.
    pub fn array_guards(
        &self,
        param: &Param,
        path: &memory::Path,
        shape: &Shape,
    ) -> Lowered<Vec<TokenStream>> {
        let is_data = |step: &Step| matches!(step, Step::Via(it) if it.shared.contains("as_slice_memory_order"));
        let mut guards = Vec::new();
        for leaf in self.leaves(path, shape) {
            let Some(end) = leaf.path.steps.iter().position(is_data) else {
                continue;
            };
            for other in [&param.ident].into_iter().chain(&param.shadows) {
                let guard = lie_alike(
                    param.ident.to_token_stream(),
                    other.to_token_stream(),
                    &leaf.path.steps[..end],
                );
                guards.push(required(
                    guard,
                    "an array in an enum is outside the numeric core",
                )?);
            }
        }
        Ok(guards)
    }

    pub fn library_value(&mut self, shape: &Shape, fields: &[TokenStream]) -> Option<TokenStream> {
        let it = shape.nominal()?;
        let (library, names) = (self.library_path(it)?, it.members());
        let build = lex(&counterpart(it)?.1.replace("$library", &library.to_string()))?;
        let names = names
            .iter()
            .map(|it| format_ident!("_{}", crate::syntax::text(it)));
        Some(quote!((match (#(#fields,)*) { (#(#names,)*) => #build })))
    }
}

/// Whether the arrays that the steps lead to in `a` and `b` are packed in the same order.
fn lie_alike(a: TokenStream, b: TokenStream, steps: &[Step]) -> Option<TokenStream> {
    let Some((step, rest)) = steps.split_first() else {
        return Some(
            quote!((#a.as_slice_memory_order().is_some() && #a.strides() == #b.strides() && #a.strides().iter().all(|it| *it >= 0))),
        );
    };
    match step {
        Step::Deref | Step::Unbox => lie_alike(a, b, rest),
        Step::Field(member) => lie_alike(quote!(#a.#member), quote!(#b.#member), rest),
        Step::Via(accessor) => {
            let [a, b] = [a, b].map(|it| {
                Some(replace_idents(lex(&accessor.shared)?, &|word| {
                    (word == "this").then(|| it.clone())
                }))
            });
            lie_alike(a?, b?, rest)
        }
        Step::Index => lie_alike(quote!(a), quote!(b), rest)
            .map(|each| quote!(#a.iter().zip(#b.iter()).all(|(a, b)| #each))),
        Step::Payload(..) | Step::Tag(_) => None,
    }
}

/// The shared and the unique place of each field in the library's own value, unless they are public there too.
/// Then how to build that value from the fields, each of which has a `_` before its name.
fn counterpart(it: &Nominal) -> Option<(&'static [(&'static str, &'static str)], &'static str)> {
    const DATA: (&str, &str) = ("(*this.as_slice())", "(*this.as_mut_slice())");
    Some(match &*it.name().to_string() {
        "Complex" => (&[], "$library::Complex { re: _re, im: _im }"),
        "SMatrix" => (&[("this.data.0", "this.data.0")], "$library::SMatrix::from_array_storage($library::ArrayStorage(_columns))"),
        "Point" => (&[], "$library::OPoint { coords: _coords }"),
        "Quaternion" => (&[], "$library::Quaternion { coords: _coords }"),
        "Translation" => (&[], "$library::Translation { vector: _vector }"),
        "Isometry" => (&[], "$library::Isometry { rotation: _rotation, translation: _translation }"),
        "Unit" => (&[("(*this.as_ref())", "(*this.as_mut_unchecked())")], "$library::Unit::new_unchecked(_value)"),
        "Rotation" => (&[("(*this.matrix())", "(*this.matrix_mut_unchecked())")], "$library::Rotation::from_matrix_unchecked(_matrix)"),
        "DVector" => (&[DATA], "$library::DVector::from_vec(_data)"),
        "RowDVector" => (&[DATA], "$library::RowDVector::from_vec(_data)"),
        "DMatrix" => (&[DATA, ("this.nrows()", ""), ("this.ncols()", "")], "$library::DMatrix::from_vec(_rows, _columns, _data)"),
        "Axis" => (&[], "$library::Axis(_0)"),
        "Dim" => (&[("this", "this")], "$library::Dim(_numbers)"),
        "Array" => (
            &[
                ("(*$private::compiled::packed(this.as_slice_memory_order()))", "(*$private::compiled::packed(this.as_slice_memory_order_mut()))"),
                ("this.shape()", ""),
                ("$private::compiled::strides::<$rank>(this.strides())", ""),
            ],
            "if _data.is_empty() { $library::Array::from_shape_vec(_shape, _data).unwrap() } else {
                $library::Array::from_shape_vec($library::ShapeBuilder::strides(_shape, _strides), _data).unwrap() }",
        ),
        _ => return None,
    })
}
