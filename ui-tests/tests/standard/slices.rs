//! The methods that look into a slice.

table! { |x, y, k|
    compiled lengths { if x.is_empty() { y[0] } else { y[0] * x.len() as f64 } }
    compiled index { x[k] }
    compiled index_range { x[k..y.len()].iter().sum::<f64>() }
    compiled index_from { x[k..].iter().sum::<f64>() }
    compiled index_inclusive { x[y.len()..=k].iter().sum::<f64>() }
    compiled ends { x.first().unwrap_or(&0.5) - 2.0 * x.last().unwrap_or(&0.7) }
    compiled get { x.get(k).copied().unwrap_or(0.5) }
    compiled get_range { x.get(k..y.len()).map_or(0.5, |part| part.iter().sum()) }
    compiled get_from { x.get(k..).map_or(0.5, |part| part.iter().sum()) }
    compiled get_inclusive { x.get(y.len()..=k).map_or(0.5, |part| part.iter().sum()) }
    compiled split_first { x.split_first().map_or(0.5, |(one, rest)| one * rest.iter().sum::<f64>()) }
    compiled split_last { x.split_last().map_or(0.5, |(one, rest)| one * rest.iter().sum::<f64>()) }
    compiled split_at {
        let (left, right) = x.split_at(k);
        left.iter().sum::<f64>() - 2.0 * right.iter().sum::<f64>()
    }
    compiled ends_of_a_chosen_slice {
        let chosen = if k % 2 == 0 { x } else { y };
        chosen.last().unwrap_or(&0.5) * chosen.get(k).unwrap_or(&0.7)
    }
    compiled ends_of_rows {
        let rows: Vec<Vec<f64>> = x.chunks(2).map(|row| row.to_vec()).collect();
        rows.last().map_or(0.5, |row| row[0]) * rows.get(k).and_then(|row| row.get(1)).unwrap_or(&0.7)
    }
    compiled concat { [x.to_vec(), y.to_owned()].concat()[k] }
    compiled partition_point { y[0] * x.partition_point(|v| v * tick(0) < 1.0) as f64 }
    compiled into_an_array {
        let pair: [f64; 2] = x[k..].try_into().unwrap();
        pair[0] * pair[1]
    }
    compiled array_from_a_slice { <[f64; 2]>::try_from(&x[k..]).expect("two are left")[1] }
    either into_an_array_or_not {
        let pair: [f64; 2] = x.try_into().unwrap_or([y[0], 0.5]);
        pair[0] * pair[1]
    }
    compiled least_and_greatest { x[std::cmp::min(k, y.len())] * x[std::cmp::max(1, y.len())] }
}
