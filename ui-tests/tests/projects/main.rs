//! Building whole Cargo projects as users do: with the default profiles, build scripts, dependencies and an editor.

mod editor;
mod explanations;
mod long_functions;
mod project;
mod sources;
