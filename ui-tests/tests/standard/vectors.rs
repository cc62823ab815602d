//! The methods that change a slice or a vector.

/// A row changes `v`, which starts as a copy of `x`, and may give a float in `out`.
macro_rules! changes {
    (|$v:ident, $out:ident, $y:ident, $k:ident| $($name:ident { $($change:tt)* })*) => {$(
        case!(compiled $name |x, $y, $k|
            let (mut $v, mut $out) = (x.to_vec(), 0.5);
            $($change)*;
            $v.iter().fold($out, |mix, element| 0.7 * mix + element)
        );
    )*};
}

changes! { |v, out, y, k|
    push { v.reserve(2); v.push(y[0] * v.len() as f64) }
    pop { out = v.pop().unwrap_or(0.7) * v.pop().unwrap_or(0.3) }
    clear { v.clear(); v.extend_from_slice(y) }
    extend { v.extend(y.iter().rev()) }
    insert { v.insert(k, y[0]) }
    remove { out = v.remove(k) }
    swap_remove { out = v.swap_remove(k) }
    truncate { v.truncate(k) }
    resize { v.resize(k.min(7), y[0]) }
    regrow { v.truncate(k); v.resize(y.len(), 0.25) }
    retain { v.retain(|item| item * tick(0) > 0.5) }
    fill { v[k..].fill(y[0]) }
    copy_from_slice { v[k..].copy_from_slice(y) }
    clone_from_slice { v[..k].clone_from_slice(y) }
    copy_within { v.copy_within(k.., y.len()) }
    copy_within_inclusive { v.copy_within(1..=k, y.len()) }
    reverse { v[k..].reverse() }
    rotate_left { v.rotate_left(k) }
    rotate_right { v.rotate_right(k) }
    swap { v.swap(k, y.len()) }
    iter_mut { v.iter_mut().rev().zip(y).skip(k).for_each(|(a, b)| *a *= b) }
    chunks_mut { v.chunks_mut(k).for_each(|chunk| chunk.reverse()) }
    chunks_exact_mut { v.chunks_exact_mut(k).for_each(|chunk| chunk.reverse()) }
    first_mut { if let Some(item) = v.first_mut() { *item *= 2.0 } }
    last_mut { if let Some(item) = v.as_mut_slice().last_mut() { *item *= 2.0 } }
    get_mut { if let Some(item) = v.get_mut(k) { *item *= 2.0 } }
    get_range_mut { if let Some(part) = v.get_mut(y.len()..=k) { part.reverse() } }
    split_first_mut { if let Some((one, rest)) = v.split_first_mut() { rest.fill(*one) } }
    split_last_mut { if let Some((one, rest)) = v.split_last_mut() { rest.fill(*one) } }
    split_at_mut { let (a, b) = v.split_at_mut(k); a.iter_mut().zip(b).for_each(|(a, b)| std::mem::swap(a, b)) }
    mem_swap { let mut other = y.to_vec(); std::mem::swap(&mut v, &mut other); out = other[k] }
    mem_replace { out = std::mem::replace(&mut v, y.to_vec())[k] }
    mem_take { out = std::mem::take(&mut v)[k] }
    rows_moved {
        let mut rows = vec![v.clone(), y.to_vec(), vec![y[0]]];
        rows.insert(k, vec![0.25; 2]);
        rows.rotate_left(y.len());
        v = rows.swap_remove(1);
        v.extend(rows.remove(0));
        v.extend(rows.concat())
    }
}
