//! The pages of the manual, so that their snippets run as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    activities: "docs/activities.md",
    call_site: "docs/call-site.md",
    groups: "docs/groups.md",
    higher_order: "docs/higher-order.md",
    limits: "docs/limits.md",
    marking: "docs/marking.md",
    rules: "docs/rules.md",
    library: "docs/library.md",
    sparse: "docs/sparse.md",
    std_autodiff: "docs/std-autodiff.md",
    troubleshooting: "docs/troubleshooting.md",
    tutorial: "docs/tutorial.md",
}
