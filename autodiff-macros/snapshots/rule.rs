#[autodiff_custom_tape(Saved)]
extern "autodiff" {
    fn grow(x: f64) -> (Saved, f64) {
        (Saved(x.exp()), x.exp())
    }

    #[autodiff(Reverse, DuplicatedNoNeed, Active)]
    fn grow_rev(_x: f64, seed: f64, tape: &Saved) -> f64 {
        seed * tape.0
    }
}
