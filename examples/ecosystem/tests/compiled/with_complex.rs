use num_complex::Complex64;

table! { |x|
    impedance {
        let parts: Vec<Complex64> = x.chunks_exact(2).map(|it| Complex64::new(it[0], it[1])).collect();
        let parallel = parts.iter().map(|z| z.inv()).sum::<Complex64>().inv();
        (parallel.exp() * parts[0].conj() / parts[1].powi(2)).norm() + parallel.sqrt().arg()
    }
}
