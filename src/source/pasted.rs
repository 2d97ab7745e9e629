//! Characters that come from pasting a slide or a web page, and pass for plain ones.

/// The name of a character, and the one that it is mistaken for.
pub fn look_alike(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        _ if character.is_ascii() => return None,
        '\u{a0}' | '\u{202f}' => ("a no-break space", " "),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{ad}' | '\u{feff}' => {
            ("an invisible character", " ")
        }
        _ if character.is_whitespace() => ("a typographic space", " "),
        '\u{2212}' => ("a Unicode minus sign", "-"),
        '\u{2010}'..='\u{2015}' => ("a dash", "-"),
        '\u{d7}' | '\u{2217}' => ("a multiplication sign", "*"),
        '\u{2264}' => ("a less-or-equal sign", "<="),
        '\u{2265}' => ("a greater-or-equal sign", ">="),
        '\u{2260}' => ("a not-equal sign", "!="),
        '\u{37e}' | '\u{ff1b}' => ("a look-alike of the semicolon", ";"),
        '\u{ff0c}' => ("a full-width comma", ","),
        '\u{ff08}' => ("a full-width bracket", "("),
        '\u{ff09}' => ("a full-width bracket", ")"),
        '\u{201c}'..='\u{201f}' => ("a curly quote", "\""),
        '\u{2018}'..='\u{201b}' => ("a curly quote", "'"),
        _ => return None,
    })
}

/// The end of a message about text that could not be read, if it holds a look-alike.
pub fn pasted_hint(text: &str) -> String {
    let found = text
        .chars()
        .find_map(|character| Some((character, look_alike(character)?)));
    found.map_or(String::new(), |(character, (name, meant))| {
        let meant = if meant == " " {
            "a plain space".to_owned()
        } else {
            format!("`{meant}`")
        };
        format!(
            "; this has {name} (U+{:04X}): type {meant} in its place",
            u32::from(character)
        )
    })
}
