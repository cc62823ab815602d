#[inline(never)]
#[allow(dead_code)]
fn norm(x: &[f64]) -> f64 {
    x.iter().map(|v| v * v).sum::<f64>().sqrt()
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
enum norm<__E> {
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
impl<__E: ::autodiff_runtime::__private::Engine> norm<__E> {
    pub fn twin(
        x: &[::autodiff_runtime::__private::Real<__E, f64>],
    ) -> ::autodiff_runtime::__private::Real<__E, f64> {
        let _block = ::autodiff_runtime::__private::enter::<
            __E,
        >("<parsed string 4>\tnorm\tsqrt:3 sum:3 map:3 iter:3");
        x.iter()
            .map(|v| {
                let _block = ::autodiff_runtime::__private::enter::<
                    __E,
                >("<parsed string 4>\tnorm\t*:3");
                (v * v)
            })
            .sum::<::autodiff_runtime::__private::Real<__E, f64>>()
            .sqrt()
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&norm, &named);
        twin
    }
}
///
/// Forward-mode derivative of `norm` with respect to `x`.
///
/// - `dx`: the tangent of `x`.
///
/// Returns the value, then the result's tangent.
#[allow(
    dead_code,
    unused_variables,
    improper_ctypes_definitions,
    unsafe_op_in_unsafe_fn
)]
#[allow(clippy::all, clippy::pedantic, clippy::nursery)]
fn d_norm(x: &[f64], dx: &[f64]) -> (f64, f64) {
    let _ = ::core::option_env!("AUTODIFF_EXPLAIN");
    ::autodiff_runtime::__private::with_std! {
        let __lifted_only = ::autodiff_runtime::__private::rules::LiftedOnly::start();
    }
    ::autodiff_runtime::__private::check_shape::<
        [f64],
        ::autodiff_runtime::__private::Bare,
    >("`x`", &*x, &*dx);
    let __arena0 = ::autodiff_runtime::__private::Arena::default();
    let mut __held0 = __arena0
        .lent(
            x,
            || <::autodiff_runtime::__private::Copied<
                [f64],
            > as ::autodiff_runtime::__private::Argument<
                ::autodiff_runtime::__private::Bare,
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<
                        ::autodiff_runtime::__private::Plain,
                        1usize,
                    >,
                >,
                &::autodiff_runtime::__private::Arena,
            >>::hold(
                x,
                &::autodiff_runtime::__private::entering::<
                    ::autodiff_runtime::__private::Bare,
                    ::autodiff_runtime::__private::Forward<
                        ::autodiff_runtime::__private::Plain,
                        1usize,
                    >,
                    _,
                >(&__arena0),
            ),
        );
    <[f64] as ::autodiff_runtime::__private::Convert<
        ::autodiff_runtime::__private::Bare,
        ::autodiff_runtime::__private::At<
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
        >,
        &::autodiff_runtime::__private::Arena,
    >>::merge(
        &*dx,
        ::core::borrow::BorrowMut::<
            ::autodiff_runtime::__private::In<
                [f64],
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<
                        ::autodiff_runtime::__private::Plain,
                        1usize,
                    >,
                >,
            >,
        >::borrow_mut(&mut __held0),
        &::autodiff_runtime::__private::into_lane::<
            ::autodiff_runtime::__private::Bare,
            1usize,
            _,
        >(&__arena0, 0usize),
    );
    let __result0 = norm::<
        ::autodiff_runtime::__private::Forward<
            ::autodiff_runtime::__private::Plain,
            1usize,
        >,
    >::twin(
        <::autodiff_runtime::__private::Copied<
            [f64],
        > as ::autodiff_runtime::__private::Argument<
            ::autodiff_runtime::__private::Bare,
            ::autodiff_runtime::__private::At<
                ::autodiff_runtime::__private::Forward<
                    ::autodiff_runtime::__private::Plain,
                    1usize,
                >,
            >,
            &::autodiff_runtime::__private::Arena,
        >>::shared(&__held0, x),
    );
    <::autodiff_runtime::__private::Copied<
        [f64],
    > as ::autodiff_runtime::__private::Argument<
        ::autodiff_runtime::__private::Bare,
        ::autodiff_runtime::__private::At<
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
        >,
        &::autodiff_runtime::__private::Arena,
    >>::store_cells(
        &__held0,
        x,
        &::autodiff_runtime::__private::leaving::<
            ::autodiff_runtime::__private::Bare,
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
            _,
        >(&__arena0),
    );
    let __tangent0 = <f64 as ::autodiff_runtime::__private::Convert<
        ::autodiff_runtime::__private::At<
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
        >,
        ::autodiff_runtime::__private::Bare,
    >>::convert(
        &__result0,
        &::autodiff_runtime::__private::out_of_lane::<
            ::autodiff_runtime::__private::Bare,
            1usize,
            _,
        >((), 0usize),
    );
    let __value0 = <::autodiff_runtime::__private::Copied<
        f64,
    > as ::autodiff_runtime::__private::Moved<
        ::autodiff_runtime::__private::At<
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
        >,
        ::autodiff_runtime::__private::Bare,
        (),
    >>::moved(
        __result0,
        &::autodiff_runtime::__private::leaving::<
            ::autodiff_runtime::__private::Bare,
            ::autodiff_runtime::__private::Forward<
                ::autodiff_runtime::__private::Plain,
                1usize,
            >,
            _,
        >(()),
    );
    (__value0, __tangent0)
}
::autodiff_runtime::__private::with_std! {
    #[doc(hidden)] #[allow(warnings, unused, nonstandard_style, unreachable_patterns,
    clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)] impl d_norm <
    ::autodiff_runtime::__private::Plain > { #[inline] fn primal_to_check_against(x : &
    [f64], dx : & [f64], mut trial : ::autodiff_runtime::__private::check::Trial) ->
    (::core::option::Option < f64 >, ::autodiff_runtime::__private::check::Trial) { trial
    .signature = ::core::option::Option::Some(&
    ::autodiff_runtime::__private::check::Signature { name : "d_norm", mode :
    ::autodiff_runtime::__private::rules::Mode::Forward, width : 1usize, params : &
    [("x", ::autodiff_runtime::__private::check::Role::Duplicated { output : false }),
    ("dx", ::autodiff_runtime::__private::check::Role::Shadow)], value : true,
    active_result : true, }); let __result = match trial.watcher.take() {
    ::core::option::Option::Some(mut watcher) => { trial.watcher = { { let __arena0 =
    ::autodiff_runtime::__private::Arena::default(); let mut __held0 = __arena0.lent(x, |
    | < ::autodiff_runtime::__private::Copied < [f64] > as
    ::autodiff_runtime::__private::Argument < ::autodiff_runtime::__private::Bare,
    ::autodiff_runtime::__private::At < ::autodiff_runtime::__private::check::Watch >, &
    ::autodiff_runtime::__private::Arena > > ::hold(x, &
    ::autodiff_runtime::__private::entering:: < ::autodiff_runtime::__private::Bare,
    ::autodiff_runtime::__private::check::Watch, _ > (& __arena0))); watcher.input:: <
    [f64] > (0usize, ::core::borrow::BorrowMut:: < ::autodiff_runtime::__private::In <
    [f64], ::autodiff_runtime::__private::At <
    ::autodiff_runtime::__private::check::Watch > > > ::borrow_mut(& mut __held0)); let
    __result0 = norm:: < ::autodiff_runtime::__private::check::Watch > ::twin(<
    ::autodiff_runtime::__private::Copied < [f64] > as
    ::autodiff_runtime::__private::Argument < ::autodiff_runtime::__private::Bare,
    ::autodiff_runtime::__private::At < ::autodiff_runtime::__private::check::Watch >, &
    ::autodiff_runtime::__private::Arena > > ::shared(& __held0, x)); watcher.output:: <
    f64 > (::core::option::Option::None, & __result0);
    ::core::option::Option::Some(watcher) } }; ::core::option::Option::None } _ =>
    ::core::option::Option::Some(norm(x)), }; (__result, trial) } }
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
enum d_norm<__E> {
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
impl<__E: ::autodiff_runtime::__private::Engine> d_norm<__E> {
    pub fn twin(
        x: &[::autodiff_runtime::__private::Real<__E, f64>],
        dx: &[::autodiff_runtime::__private::Real<__E, f64>],
    ) -> (
        ::autodiff_runtime::__private::Real<__E, f64>,
        ::autodiff_runtime::__private::Real<__E, f64>,
    ) {
        ::autodiff_runtime::__private::check_shape::<
            [f64],
            ::autodiff_runtime::__private::At<__E>,
        >("`x`", &*x, &*dx);
        <<__E as ::autodiff_runtime::__private::Engine>::Room as ::autodiff_runtime::__private::Room>::nest(move ||
        {
            let __arena0 = ::autodiff_runtime::__private::Arena::default();
            let mut __held0 = __arena0
                .lent(
                    x,
                    || <::autodiff_runtime::__private::Copied<
                        [f64],
                    > as ::autodiff_runtime::__private::Argument<
                        ::autodiff_runtime::__private::At<__E>,
                        ::autodiff_runtime::__private::At<
                            ::autodiff_runtime::__private::Forward<__E, 1usize>,
                        >,
                        &::autodiff_runtime::__private::Arena,
                    >>::hold(
                        x,
                        &::autodiff_runtime::__private::entering::<
                            ::autodiff_runtime::__private::At<__E>,
                            ::autodiff_runtime::__private::Forward<__E, 1usize>,
                            _,
                        >(&__arena0),
                    ),
                );
            <[f64] as ::autodiff_runtime::__private::Convert<
                ::autodiff_runtime::__private::At<__E>,
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                >,
                &::autodiff_runtime::__private::Arena,
            >>::merge(
                &*dx,
                ::core::borrow::BorrowMut::<
                    ::autodiff_runtime::__private::In<
                        [f64],
                        ::autodiff_runtime::__private::At<
                            ::autodiff_runtime::__private::Forward<__E, 1usize>,
                        >,
                    >,
                >::borrow_mut(&mut __held0),
                &::autodiff_runtime::__private::into_lane::<
                    ::autodiff_runtime::__private::At<__E>,
                    1usize,
                    _,
                >(&__arena0, 0usize),
            );
            let __result0 = norm::<
                ::autodiff_runtime::__private::Forward<__E, 1usize>,
            >::twin(
                <::autodiff_runtime::__private::Copied<
                    [f64],
                > as ::autodiff_runtime::__private::Argument<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::At<
                        ::autodiff_runtime::__private::Forward<__E, 1usize>,
                    >,
                    &::autodiff_runtime::__private::Arena,
                >>::shared(&__held0, x),
            );
            <::autodiff_runtime::__private::Copied<
                [f64],
            > as ::autodiff_runtime::__private::Argument<
                ::autodiff_runtime::__private::At<__E>,
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                >,
                &::autodiff_runtime::__private::Arena,
            >>::store_cells(
                &__held0,
                x,
                &::autodiff_runtime::__private::leaving::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                    _,
                >(&__arena0),
            );
            let __tangent0 = <f64 as ::autodiff_runtime::__private::Convert<
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                >,
                ::autodiff_runtime::__private::At<__E>,
            >>::convert(
                &__result0,
                &::autodiff_runtime::__private::out_of_lane::<
                    ::autodiff_runtime::__private::At<__E>,
                    1usize,
                    _,
                >((), 0usize),
            );
            let __value0 = <::autodiff_runtime::__private::Copied<
                f64,
            > as ::autodiff_runtime::__private::Moved<
                ::autodiff_runtime::__private::At<
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                >,
                ::autodiff_runtime::__private::At<__E>,
                (),
            >>::moved(
                __result0,
                &::autodiff_runtime::__private::leaving::<
                    ::autodiff_runtime::__private::At<__E>,
                    ::autodiff_runtime::__private::Forward<__E, 1usize>,
                    _,
                >(()),
            );
            (__value0, __tangent0)
        })
    }
    #[track_caller]
    pub fn __pick<T, O: 'static>(twin: T, named: O) -> T {
        ::autodiff_runtime::__private::check_same(&d_norm, &named);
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
