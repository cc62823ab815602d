#[inline(never)]
#[allow(dead_code)]
fn grow(x: f64) -> f64 {
    grow_augmented(x).1
}
/// Runs `grow`, and returns its tape with its result.
fn grow_augmented(x: f64) -> (Saved, f64) {
    (Saved(x.exp()), x.exp())
}
#[allow(dead_code, clippy::too_many_arguments)]
/// As `grow_rev`, but takes the tape of an earlier call and does not run the primal.
fn grow_rev_with_tape(_x: f64, seed: f64, tape: &Saved) -> f64 {
    seed * tape.0
}
///
/// Reverse-mode derivative of `grow` with respect to `_x`.
///
/// - `seed`: the weight of the result; 1 gives the gradient of a scalar.
///
/// Returns the gradient with respect to `_x`.
#[allow(
    dead_code,
    unused_variables,
    improper_ctypes_definitions,
    unsafe_op_in_unsafe_fn
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery)]
fn grow_rev(_x: f64, seed: f64) -> f64 {
    #[allow(unused_mut)]
    let mut __before0 = <::autodiff_runtime::__private::Copied<
        f64,
    > as ::autodiff_runtime::__private::rules::Keep<
        ::autodiff_runtime::__private::Bare,
    >>::keep(&_x);
    let (__tape, _) = grow_augmented(_x);
    grow_rev_with_tape(__before0, seed, &__tape)
}
#[doc(hidden)]
#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[inline]
fn __grow_group() -> &'static ::autodiff_runtime::__private::rules::Group {
    &::autodiff_runtime::__private::rules::Group {
        name: "grow",
        params: &["x"],
        outputs: 2u64,
        shared: 0u64,
        rules: &[
            ::autodiff_runtime::__private::rules::Rule {
                name: "grow_rev",
                mode: ::autodiff_runtime::__private::rules::Mode::Reverse,
                covers: 3u64,
                style: ::autodiff_runtime::__private::rules::Style::Opaque,
            },
        ],
        body: false,
    }
}
#[doc(hidden)]
#[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
#[inline]
fn __grow_linearise(
    __argument0: f64,
    __request: &mut ::autodiff_runtime::__private::rules::Request<
        ::autodiff_runtime::__private::Plain,
    >,
) -> f64 {
    match __request.rule {
        ::core::option::Option::Some(0usize) => {
            let __before0 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::rules::Keep<
                ::autodiff_runtime::__private::Bare,
            >>::keep(&__argument0);
            let (__tape, __result) = grow_augmented(__argument0);
            let __after1 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::rules::Keep<
                ::autodiff_runtime::__private::Bare,
            >>::keep(&__result);
            __request
                .answer(move |__exchange| {
                    let mut __copy0 = <::autodiff_runtime::__private::Copied<
                        f64,
                    > as ::autodiff_runtime::__private::rules::Keep<
                        ::autodiff_runtime::__private::Bare,
                    >>::keep(
                        <::autodiff_runtime::__private::Copied<
                            f64,
                        > as ::autodiff_runtime::__private::rules::Keep<
                            ::autodiff_runtime::__private::Bare,
                        >>::shared(&__before0),
                    );
                    let __gradient0 = grow_rev_with_tape(
                        __copy0,
                        __exchange
                            .read::<
                                ::autodiff_runtime::__private::Copied<f64>,
                                ::autodiff_runtime::__private::Bare,
                            >(
                                1usize,
                                <::autodiff_runtime::__private::Copied<
                                    f64,
                                > as ::autodiff_runtime::__private::rules::Keep<
                                    ::autodiff_runtime::__private::Bare,
                                >>::shared(&__after1),
                            ),
                        &__tape,
                    );
                    __exchange
                        .write::<
                            ::autodiff_runtime::__private::Copied<f64>,
                            ::autodiff_runtime::__private::Bare,
                        >(0usize, &__gradient0);
                    ::core::result::Result::Ok(())
                });
            __result
        }
        _ => grow(__argument0),
    }
}
::autodiff_runtime::__private::with_std! {
    #[doc(hidden)] #[allow(warnings, unused, nonstandard_style, unreachable_patterns,
    clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)] impl grow <
    ::autodiff_runtime::__private::Plain > { #[inline] fn rules_to_check(__argument0 :
    f64, __run : & mut ::autodiff_runtime::__private::check::Probe) { __run
    .begin(__grow_group()); let __argument0 = __run.pass:: <
    ::autodiff_runtime::__private::Copied < f64 > > (0usize, __argument0); let __result =
    { let __request = & mut __run.request; __grow_linearise(__argument0, __request) };
    __run.output:: < ::autodiff_runtime::__private::Copied < f64 > > (1usize, &
    __result); } }
}
::autodiff_runtime::__private::with_std! {
    #[doc(hidden)] #[allow(warnings, unused, nonstandard_style, unreachable_patterns,
    clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)] impl grow <
    ::autodiff_runtime::__private::Plain > { #[inline] fn direct(__argument0 : f64,
    __call : & mut ::autodiff_runtime::__private::rules::Direct) -> f64 {
    __grow_linearise(__argument0, __call.request(__grow_group())) } }
}
#[doc(hidden)]
#[allow(
    warnings,
    unused,
    nonstandard_style,
    unreachable_patterns,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
enum grow_rev<__E> {
    __Engine(__E),
}
#[doc(hidden)]
#[allow(
    warnings,
    unused,
    nonstandard_style,
    unreachable_patterns,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
impl<__E: ::autodiff_runtime::__private::Engine> grow_rev<__E> {
    pub fn twin(
        _x: ::autodiff_runtime::__private::Real<__E, f64>,
        seed: ::autodiff_runtime::__private::Real<__E, f64>,
    ) -> ::autodiff_runtime::__private::Real<__E, f64> {
        <<__E as ::autodiff_runtime::__private::Engine>::Room as ::autodiff_runtime::__private::Room>::nest(move ||
        {
            let __arena0 = ::autodiff_runtime::__private::Arena::default();
            let __recorder0 = ::autodiff_runtime::__private::Recorder::<__E>::start();
            let mut __held0 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::Moved<
                ::autodiff_runtime::__private::At<__E>,
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Reverse<__E>,
                >,
                &::autodiff_runtime::__private::Arena,
            >>::moved(
                _x,
                &::autodiff_runtime::__private::entering::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Reverse<__E>,
                    _,
                >(&__arena0),
            );
            let __inputs0 = ::autodiff_runtime::__private::Inputs::new::<
                f64,
                __E,
            >(
                ::core::borrow::BorrowMut::<
                    ::autodiff_runtime::__private::In<
                        f64,
                        ::autodiff_runtime::__private::At<
                            ::autodiff_runtime::__private::Reverse<__E>,
                        >,
                    >,
                >::borrow_mut(&mut __held0),
            );
            let mut __gradient0_0 = <f64 as ::autodiff_runtime::__private::Convert<
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Reverse<__E>,
                >,
                ::autodiff_runtime::__private::At<__E>,
                &::autodiff_runtime::__private::Arena,
            >>::convert(
                ::core::borrow::Borrow::<
                    ::autodiff_runtime::__private::In<
                        f64,
                        ::autodiff_runtime::__private::At<
                            ::autodiff_runtime::__private::Reverse<__E>,
                        >,
                    >,
                >::borrow(&__held0),
                &::autodiff_runtime::__private::leaving::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Reverse<__E>,
                    _,
                >(&__arena0),
            );
            let __result0 = grow::<
                ::autodiff_runtime::__private::Reverse<__E>,
            >::twin(__held0);
            let mut __sweep0 = __recorder0.finish();
            let __seeded0 = ::autodiff_runtime::__private::Outputs::new::<
                f64,
                __E,
            >(&__result0);
            let __value0 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::Moved<
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Reverse<__E>,
                >,
                ::autodiff_runtime::__private::At<__E>,
                (),
            >>::moved(
                __result0,
                &::autodiff_runtime::__private::leaving::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Reverse<__E>,
                    _,
                >(()),
            );
            ::autodiff_runtime::__private::check_seed::<
                f64,
                ::autodiff_runtime::__private::At<__E>,
            >(&__value0, &seed);
            __sweep0
                .seed::<f64, ::autodiff_runtime::__private::At<__E>>(&__seeded0, &seed);
            __sweep0.run();
            __sweep0
                .write_to::<
                    f64,
                    ::autodiff_runtime::__private::At<__E>,
                >(__inputs0, &mut __gradient0_0);
            __gradient0_0
        })
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&grow_rev, &named);
        twin
    }
}
#[doc(hidden)]
#[allow(
    warnings,
    unused,
    nonstandard_style,
    unreachable_patterns,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
enum grow<__E> {
    __Engine(__E),
}
#[doc(hidden)]
#[allow(
    warnings,
    unused,
    nonstandard_style,
    unreachable_patterns,
    clippy::all,
    clippy::pedantic,
    clippy::nursery,
    clippy::restriction
)]
impl<__E: ::autodiff_runtime::__private::Engine> grow<__E> {
    pub fn twin(
        __argument0: ::autodiff_runtime::__private::Real<__E, f64>,
    ) -> ::autodiff_runtime::__private::Real<__E, f64> {
        let mut __call = ::autodiff_runtime::__private::rules::Call::<
            __E,
        >::new(__grow_group());
        __call.note::<::autodiff_runtime::__private::Copied<f64>>(0usize, &__argument0);
        match __call.route() {
            _ => {
                let mut __run = __call.plain();
                let __argument0 = __run
                    .pass::<
                        ::autodiff_runtime::__private::Copied<f64>,
                    >(0usize, __argument0);
                let __result = {
                    let __request = &mut __run.request;
                    __grow_linearise(__argument0, __request)
                };
                __run
                    .output::<
                        ::autodiff_runtime::__private::Copied<f64>,
                    >(1usize, &__result);
                __run.finish();
                let mut __result = <::autodiff_runtime::__private::Copied<
                    f64,
                > as ::autodiff_runtime::__private::Moved<
                    ::autodiff_runtime::__private::Bare,
                    ::autodiff_runtime::__private::At<__E>,
                    (),
                >>::moved(__result, &__run.raising());
                __run.raise::<::autodiff_runtime::__private::Copied<f64>>(&mut __result);
                __result
            }
        }
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&grow, &named);
        twin
    }
}
