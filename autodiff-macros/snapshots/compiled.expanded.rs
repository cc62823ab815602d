#[inline(never)]
#[allow(dead_code)]
fn damped(x: f64, rate: f64) -> f64 {
    x * (-rate * x).exp()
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
enum damped<__E> {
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
impl<__E: ::autodiff_runtime::__private::Engine> damped<__E> {
    pub fn twin(
        x: ::autodiff_runtime::__private::Real<__E, f64>,
        rate: ::autodiff_runtime::__private::Real<__E, f64>,
    ) -> ::autodiff_runtime::__private::Real<__E, f64> {
        let _block = ::autodiff_runtime::__private::enter::<
            __E,
        >("<parsed string 1>\tdamped\t*:3 exp:3");
        x * (-rate * x).exp()
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&damped, &named);
        twin
    }
}
#[inline]
///
/// Reverse-mode derivative of `damped` with respect to `x`.
///
/// - `seed`: the weight of the result; 1 gives the gradient of a scalar.
///
/// Returns the value, then the gradient with respect to `x`.
#[allow(
    dead_code,
    unused_variables,
    improper_ctypes_definitions,
    unsafe_op_in_unsafe_fn
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery)]
fn d_damped(x: f64, rate: f64, seed: f64) -> (f64, f64) {
    let _ = ::core::option_env!("AUTODIFF_EXPLAIN");
    #[allow(warnings, unconditional_panic, arithmetic_overflow)]
    return {
        use ::autodiff_runtime::__private as __runtime;
        let mut x_1_ = x;
        let mut rate_2_ = rate;
        let seed_3_ = &seed;
        let mut seed_3__4_ = seed_3_;
        let v0: f64 = x_1_;
        let v2: f64 = rate_2_;
        let v3: f64 = -v2;
        let v4: f64 = v3 * v0;
        let v5: f64 = v4.exp();
        let v6: f64 = v0 * v5;
        let v7: f64 = (*seed_3__4_);
        let v10: f64 = __runtime::compiled::scale(v7, v5);
        let v11: f64 = __runtime::compiled::scale(v7, v0);
        let v18: f64 = __runtime::compiled::scale(v11, v5);
        let v15: f64 = __runtime::compiled::scale(v18, v3);
        let v19: f64 = v10 + v15;
        let result_5_ = (v6, v19);
        result_5_
    };
}
::autodiff_runtime::__private::with_std! {
    #[doc(hidden)] #[allow(warnings, unused, nonstandard_style, unreachable_patterns,
    clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)] impl d_damped <
    ::autodiff_runtime::__private::Plain > { #[inline] fn primal_to_check_against(x :
    f64, rate : f64, seed : f64, mut trial : ::autodiff_runtime::__private::check::Trial)
    -> (::core::option::Option < f64 >, ::autodiff_runtime::__private::check::Trial) {
    trial.signature = ::core::option::Option::Some(&
    ::autodiff_runtime::__private::check::Signature { name : "d_damped", mode :
    ::autodiff_runtime::__private::rules::Mode::Reverse, width : 1usize, params : &
    [("x", ::autodiff_runtime::__private::check::Role::Active), ("rate",
    ::autodiff_runtime::__private::check::Role::Const), ("seed",
    ::autodiff_runtime::__private::check::Role::Seed)], value : true, active_result :
    true, }); let __result = match trial.watcher.take() {
    ::core::option::Option::Some(mut watcher) => { trial.watcher = { { let __arena0 =
    ::autodiff_runtime::__private::Arena::default(); let mut __held0 = <
    ::autodiff_runtime::__private::Copied < f64 > as ::autodiff_runtime::__private::Moved
    < ::autodiff_runtime::__private::Bare, ::autodiff_runtime::__private::At <
    ::autodiff_runtime::__private::check::Watch >, & ::autodiff_runtime::__private::Arena
    > > ::moved(x, & ::autodiff_runtime::__private::entering:: <
    ::autodiff_runtime::__private::Bare, ::autodiff_runtime::__private::check::Watch, _ >
    (& __arena0)); watcher.input:: < f64 > (0usize, ::core::borrow::BorrowMut:: <
    ::autodiff_runtime::__private::In < f64, ::autodiff_runtime::__private::At <
    ::autodiff_runtime::__private::check::Watch > > > ::borrow_mut(& mut __held0)); let
    mut __held1 = < ::autodiff_runtime::__private::Copied < f64 > as
    ::autodiff_runtime::__private::Moved < ::autodiff_runtime::__private::Bare,
    ::autodiff_runtime::__private::At < ::autodiff_runtime::__private::check::Watch >, &
    ::autodiff_runtime::__private::Arena > > ::moved(rate, &
    ::autodiff_runtime::__private::entering:: < ::autodiff_runtime::__private::Bare,
    ::autodiff_runtime::__private::check::Watch, _ > (& __arena0)); let __result0 =
    damped:: < ::autodiff_runtime::__private::check::Watch > ::twin(__held0, __held1);
    watcher.output:: < f64 > (::core::option::Option::None, & __result0);
    ::core::option::Option::Some(watcher) } }; ::core::option::Option::None } _ =>
    ::core::option::Option::Some(damped(x, rate)), }; (__result, trial) } }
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
enum d_damped<__E> {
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
impl<__E: ::autodiff_runtime::__private::Engine> d_damped<__E> {
    pub fn twin(
        x: ::autodiff_runtime::__private::Real<__E, f64>,
        rate: ::autodiff_runtime::__private::Real<__E, f64>,
        seed: ::autodiff_runtime::__private::Real<__E, f64>,
    ) -> (
        ::autodiff_runtime::__private::Real<__E, f64>,
        ::autodiff_runtime::__private::Real<__E, f64>,
    ) {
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
                x,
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
            let mut __held1 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::Moved<
                ::autodiff_runtime::__private::At<__E>,
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Reverse<__E>,
                >,
                &::autodiff_runtime::__private::Arena,
            >>::moved(
                rate,
                &::autodiff_runtime::__private::entering::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Reverse<__E>,
                    _,
                >(&__arena0),
            );
            let __result0 = damped::<
                ::autodiff_runtime::__private::Reverse<__E>,
            >::twin(__held0, __held1);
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
            (__value0, __gradient0_0)
        })
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&d_damped, &named);
        twin
    }
}
#[allow(unexpected_cfgs, clippy::all)]
const _: () = {
    #[cfg(debug_assertions)]
    ::core::compile_error!(
        "`#[autodiff]` could not find out the value of `cfg(debug_assertions)`; move the code under it out of marked items"
    );
};
