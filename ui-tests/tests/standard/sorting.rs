//! Sorting, searching, and the methods that take a vector apart.

table! { |x, y, k|
    compiled stable_sort {
        let mut pairs: Vec<(f64, f64)> = x.iter().enumerate().map(|(i, &v)| (v, v * i as f64)).collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.iter().fold(0.0, |sum, it| 0.5 * sum + it.1)
    }
    compiled sort_by_a_key {
        let mut order: Vec<usize> = (0..x.len()).collect();
        order.sort_by_key(|i| i * i % 4);
        order.iter().fold(0.0, |sum, &i| 0.5 * sum + x[i])
    }
    compiled search_in_unsorted_data {
        let (Ok(at) | Err(at)) = x.binary_search_by(|v| v.total_cmp(&2.1));
        x[at] * x[x.partition_point(|v| *v < 1.0)]
    }
    compiled drain_the_middle {
        let mut list = x.to_vec();
        let taken: f64 = list.drain(1..k).fold(0.0, |sum, v| 0.5 * sum + v * v);
        list.iter().fold(taken, |sum, v| 0.5 * sum + v)
    }
    compiled split_off_the_end {
        let mut list = x.to_vec();
        let tail = list.split_off(k);
        list.iter().chain(y).chain(&tail).fold(0.0, |sum, v| 0.5 * sum + v)
    }
    compiled without_neighbours_of_one_sign {
        let mut list: Vec<f64> = x.iter().chain(y).copied().collect();
        list.dedup_by(|a, b| { *b *= 1.5; *a * *b > 0.0 });
        list.iter().fold(0.0, |sum, v| 0.5 * sum + v)
    }
    compiled retained {
        let mut list = x.to_vec();
        list.retain(|v| tick(0) * v > 0.5);
        list.iter().fold(0.0, |sum, v| 0.5 * sum + v)
    }
    either comparisons_that_count {
        let mut list = x.to_vec();
        list.sort_by(|a, b| { tick(1); a.total_cmp(b) });
        list.iter().fold(0.0, |sum, v| 0.5 * sum + v)
    }
}
