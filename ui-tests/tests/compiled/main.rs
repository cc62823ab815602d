//! The compiled engine's own mechanisms, each against the lifted engine or a closed form.

mod lanes;
mod twins;
