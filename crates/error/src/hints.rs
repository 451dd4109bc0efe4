//! Hints for a mistyped name.

/// Up to three of `names` that resemble `typed`, the closest first.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let mut alike: Vec<_> = names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    alike.into_iter().take(3).map(|(_, name)| name).collect()
}

/// The cure for a mistyped name: the names that resemble it, or else the first few of all.
pub fn suggestion<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 20;
    let names: Vec<_> = names.into_iter().collect();
    let quoted = |names: &[&str]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>();
    match nearest(typed, names.iter().copied()).as_slice() {
        [] if names.len() > SHOWN => {
            format!("the choices are {} and {} more", quoted(&names[..SHOWN]).join(", "), names.len() - SHOWN)
        }
        [] => format!("the choices are {}", quoted(&names).join(", ")),
        alike => format!("did you mean {}?", quoted(alike).join(" or ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_gets_the_nearest_name_and_nonsense_gets_them_all() {
        assert_eq!(suggestion("Diagnosys", ["age", "diagnosis"]), "did you mean `diagnosis`?");
        assert_eq!(suggestion("zzz", ["age", "sex"]), "the choices are `age`, `sex`");
    }
}
