//! Writes a program as a user's source files, with its derivatives declared and listed in a [`Case`](super::oracle::Case).

use super::program::{IMPORTS, Modules, Program, Random};
use std::path::Path;
use std::{fs, io};

/// The parameters of `f` that can be active, with their types.
const PARAMETERS: [(&str, &str); 4] = [
    ("x", "&[f64]"),
    ("c", "&[f64]"),
    ("y", "&mut [f64]"),
    ("s", "f64"),
];
/// What the oracle's closures call their shadows, lane by lane.
const LANES: [&str; 2] = ["d", "e"];

#[derive(Clone, Copy)]
struct Declaration {
    name: &'static str,
    reverse: bool,
    with_value: bool,
    width: usize,
    options: &'static str,
}

/// Fills a folder with the program, as a module whose first file is `mod.rs`.
pub fn write(program: &Program, folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let Modules { items, mut files } = program.modules();
    files.push(("mod.rs".into(), first_file(program, &items)));
    files.into_iter().try_for_each(|(path, text)| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)
    })
}

/// The seed also decides how the items are marked, and which extra derivatives there are.
fn first_file(program: &Program, modules: &str) -> String {
    let mut random = Random::new(!program.seed);
    let (active, float) = (program.active, program.float());
    let plain = Declaration {
        name: "forward",
        reverse: false,
        with_value: true,
        width: 1,
        options: "",
    };
    let lifted = Declaration {
        options: ", engine = lifted",
        ..plain
    };
    let declarations = [
        Declaration {
            name: "forward_lifted",
            ..lifted
        },
        Declaration {
            name: "reverse_lifted",
            reverse: true,
            ..lifted
        },
        plain,
        Declaration {
            name: "reverse",
            reverse: true,
            ..plain
        },
        Declaration {
            name: "without_value",
            reverse: random.chance(65),
            with_value: false,
            width: 1 + random.below(2),
            ..plain
        },
    ];

    let mut items = program.items();
    let f = items.pop().expect("a program ends with `f`");
    let (in_module, second_order) = (
        random.chance(60),
        random.chance(35) && !f.contains("ruled_") && !items.concat().contains("ruled_"),
    );
    let mut body = String::new();
    for item in items {
        body += &format!("{}{item}\n", if in_module { "" } else { "#[autodiff]\n" });
    }
    body.extend(declarations.map(|declaration| declaration.attribute(active)));
    body += &format!("{f}\n");
    let (gradient, hessian) = if second_order {
        hessian_times(active)
    } else {
        (String::new(), "None".into())
    };
    body += &gradient.replace("f64", float);
    let least_precise = if body.contains("f32") { "F32" } else { "F64" };
    // The macro reads the type of a function in the same file, and must infer that of the oracle's own.
    let draw = if float == "f32" || random.chance(75) {
        format!(
            "fn draw(tag: usize) -> {float} {{ ui_tests::generator::oracle::draw(tag) as {float} }}\n"
        )
    } else {
        String::new()
    };
    if in_module {
        body = format!("#[autodiff]\nmod marked {{\nuse super::*;\n{body}}}\nuse marked::*;\n");
    }
    let derivatives = declarations
        .map(|declaration| declaration.adaptor(active))
        .concat();
    format!(
        "{IMPORTS}use autodiff_runtime::prelude::*;\nuse ui_tests::generator::oracle::*;\n{draw}\n{modules}{body}
mod model {{\nuse super::*;\nuse ui_tests::generator::oracle::{{draw, shaken}};\n{}\n}}

pub const CASE: Case<{float}> = Case {{
    seed: {},
    active: {active:?},
    tolerances: Tolerances::{least_precise},
    primal: f,
    model: model::f,
    derivatives: &[\n{derivatives}    ],
    hessian_times: {hessian},
}};\n",
        program.model(),
        program.seed
    )
}

/// The argument that passes `name` of the point called `owner`.
fn argument(owner: &str, name: &str, mutable: bool) -> String {
    let borrow = if name == "s" {
        ""
    } else if mutable || name == "y" {
        "&mut "
    } else {
        "&"
    };
    format!("{borrow}{owner}.{name}")
}

fn activities(active: [bool; 4], reverse: bool) -> String {
    let activity = |i: usize| match (active[i], reverse && i == 3) {
        (false, _) => "Const",
        (true, true) => "Active",
        (true, false) => "Duplicated",
    };
    [0, 1, 2, 3].map(activity).join(", ") + ", Const"
}

/// The arguments of `f` from the point `a`, each followed by its shadows.
fn arguments(active: [bool; 4], reverse: bool, lanes: &[&str]) -> Vec<String> {
    let mut arguments = Vec::new();
    for ((name, _), active) in PARAMETERS.into_iter().zip(active) {
        arguments.push(argument("a", name, false));
        if active && !(reverse && name == "s") {
            arguments.extend(lanes.iter().map(|lane| argument(lane, name, reverse)));
        }
    }
    arguments.push("a.n".into());
    arguments
}

impl Declaration {
    fn attribute(self, active: [bool; 4]) -> String {
        let Self {
            name,
            width,
            options,
            ..
        } = self;
        let mode = if self.reverse { "Reverse" } else { "Forward" };
        let result = if self.with_value {
            "Duplicated"
        } else {
            "DuplicatedNoNeed"
        };
        format!(
            "#[autodiff({mode}, {result}, {}, name = {name}, width = {width}{options})]\n",
            activities(active, self.reverse)
        )
    }

    /// A `Derivative` whose closure calls this declaration.
    fn adaptor(self, active: [bool; 4]) -> String {
        let Self {
            name,
            reverse,
            with_value,
            width,
            ..
        } = self;
        let lanes = &LANES[..width];
        let by_lane = |field: &str| match lanes {
            [only] => format!("{only}.{field}"),
            _ => format!("[d.{field}, e.{field}]"),
        };
        let mut arguments = arguments(active, reverse, lanes);
        arguments.extend(reverse.then(|| by_lane("result")));
        let derivative = if reverse {
            active[3].then(|| by_lane("s"))
        } else {
            Some(by_lane("result"))
        };
        let returned: Vec<String> = with_value
            .then(|| "a.result".into())
            .into_iter()
            .chain(derivative)
            .collect();
        let target = match &returned[..] {
            [only] => only.clone(),
            all => format!("({})", all.join(", ")),
        };
        format!(
            "        Derivative {{ name: {name:?}, reverse: {reverse}, with_value: {with_value}, width: {width}, \
             call: |a, [d, e]| {target} = {name}({}) }},\n",
            arguments.join(", ")
        )
    }
}

/// A function that calls `reverse`, with forward mode declared over it, and the closure that calls that.
fn hessian_times(active: [bool; 4]) -> (String, String) {
    let parameters = PARAMETERS
        .map(|(name, kind)| format!("{name}: {kind}"))
        .join(", ");
    let inner = arguments(active, true, &["d"])
        .join(", ")
        .replace("&mut ", "")
        .replace('&', "")
        .replace("a.", "")
        .replace("d.", "d");
    let by_s = if active[3] { ".1" } else { " * 0.0" };
    let function = format!(
        "#[autodiff(Forward, DuplicatedNoNeed, {}, Duplicated, Duplicated, Duplicated, name = hessian_times)]
pub fn gradient({parameters}, n: usize, dx: &mut [f64], dc: &mut [f64], dy: &mut [f64]) -> f64 {{
    reverse({inner}, 1.0){by_s}
}}\n",
        activities(active, false)
    );
    let shadows = "&mut g.x, &mut h.x, &mut g.c, &mut h.c, &mut g.y, &mut h.y";
    (
        function,
        format!(
            "Some(|a, d, g, h| h.s = hessian_times({}, {shadows}))",
            arguments(active, false, &["d"]).join(", ")
        ),
    )
}
