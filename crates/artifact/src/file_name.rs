//! Users' words as file names.

/// A name as one safe path component. A name that had to change ends in a hash of the original, so
/// that different names stay different.
pub fn file_name(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let plain: String = name.chars().take(48).map(|c| if is_plain(c) { c } else { '_' }).collect();
    if plain == name && !name.is_empty() { plain } else { format!("{plain}-{}", &crate::hash(&name)[..8]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_leave_its_folder_or_meet_another() {
        assert_eq!(file_name("年齢-2"), "年齢-2");
        assert!(!file_name("../x").contains(['.', '/']));
        assert_ne!(file_name("a/b"), file_name("a.b"));
    }
}
