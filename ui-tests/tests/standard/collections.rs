//! Maps, sets, queues and heaps. No row depends on the order of a hash map.

table! { |x, y, k|
    compiled queue_at_both_ends {
        let mut queue = std::collections::VecDeque::new();
        for (i, &v) in x.iter().enumerate() {
            if i % 3 == 0 { queue.push_front(v) } else { queue.push_back(v * v) }
            if queue.len() > k { queue.pop_front(); }
        }
        let last = queue.pop_back().unwrap_or(0.5);
        queue.iter().fold(last, |sum, v| 0.5 * sum + v) * queue.front().map_or(1.0, |v| v.sin())
    }
    compiled queue_by_index {
        let mut queue: std::collections::VecDeque<f64> = x.iter().copied().collect();
        y.iter().for_each(|&v| queue.push_front(v));
        queue.truncate(6);
        queue[k] *= queue[0];
        queue.iter_mut().for_each(|v| *v = v.sin());
        queue.iter().fold(0.0, |sum, v| 0.5 * sum + v)
    }
    compiled hash_map_of_integers {
        let mut sums = std::collections::HashMap::new();
        for (i, v) in x.iter().chain(y).enumerate() {
            *sums.entry(i * i % 11).or_insert(1.0) *= v;
        }
        let removed = sums.remove(&k).unwrap_or(0.25);
        (0..11).filter_map(|key| sums.get(&key)).fold(removed, |sum, v| 0.5 * sum + v) * sums.len() as f64
    }
    compiled hash_map_that_grows {
        let mut table = std::collections::HashMap::new();
        for i in 0..40 * x.len() {
            table.insert((i % 97, i % 2 == 0), x[i % x.len()] * i as f64);
            if i % 5 == 0 { table.remove(&(i / 3, true)); }
        }
        (0..97).filter_map(|i| table.get(&(i, i % 3 == 0))).sum::<f64>() + table.len() as f64
    }
    compiled map_of_names {
        let mut amounts: std::collections::BTreeMap<String, f64> = Default::default();
        for (i, v) in x.iter().enumerate() {
            amounts.entry(format!("s{}", 7 * i % 4)).and_modify(|it| *it *= v).or_insert(*v);
        }
        amounts.values().fold(amounts.get("s3").copied().unwrap_or(2.0), |sum, v| 0.5 * sum + v)
    }
    compiled ordered_map_in_order {
        let mut map: std::collections::BTreeMap<_, _> = x.iter().enumerate().map(|(i, &v)| (5 * i % 7, v)).collect();
        map.remove(&k);
        map.retain(|key, v| { *v *= 1.5; *key != 3 });
        let first = map.first_key_value().map_or(0.0, |(key, v)| v * *key as f64);
        map.range(1..6).fold(first, |sum, (key, v)| 0.5 * sum + v * *key as f64)
    }
    compiled missing_key {
        let map = std::collections::BTreeMap::from([(1, x[0]), (3, x[0] * x[0])]);
        map[&k]
    }
    compiled set_of_visited {
        let mut seen = std::collections::HashSet::new();
        x.iter().enumerate().filter(|(i, _)| seen.insert(i * i % 5)).map(|(_, v)| v * v).sum::<f64>()
    }
    compiled heap_with_ties {
        struct Task(usize, f64);
        impl PartialEq for Task { fn eq(&self, other: &Self) -> bool { self.0 == other.0 } }
        impl Eq for Task {}
        impl PartialOrd for Task {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> { Some(self.cmp(other)) }
        }
        impl Ord for Task { fn cmp(&self, other: &Self) -> std::cmp::Ordering { self.0.cmp(&other.0) } }
        let mut heap: std::collections::BinaryHeap<_> = x.iter().enumerate().map(|(i, &v)| Task(i % 3, v)).collect();
        y.iter().enumerate().for_each(|(i, &v)| heap.push(Task(i % 2, v)));
        let mut sum = 0.0;
        while let Some(Task(_, v)) = heap.pop() { sum = 0.5 * sum + v; }
        sum
    }
    compiled borrowed_or_owned {
        let mut values = std::borrow::Cow::Borrowed(x);
        if k > 1 { values.to_mut()[0] *= y[0]; }
        values.iter().map(|v| v * v).sum::<f64>()
    }
    compiled clone_with_a_name {
        #[derive(Clone)]
        struct Part { name: String, weight: f64 }
        let parts: Vec<Part> = x.iter().map(|&weight| Part { name: "n".repeat(k % 3), weight }).collect();
        let mut copies = parts.clone();
        copies.iter_mut().for_each(|it| it.weight *= it.weight);
        parts.iter().zip(&copies).map(|(a, b)| a.weight * b.weight * b.name.len() as f64).sum::<f64>()
    }
}
