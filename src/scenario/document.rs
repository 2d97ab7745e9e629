//! TOML files that people write: errors with a line, and the near name of a misspelt key.

use serde::de::DeserializeOwned;

use super::Error;
use crate::source::pasted_hint;

/// Reading TOML takes a hundred times its size in memory, or more.
const MAX_BYTES: usize = 4 << 20;
const LONGEST_NAME: usize = 64;
const MOST_CHOICES: usize = 40;

/// Reads a document. `name` is the file's name in messages.
pub fn parse_toml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, Error> {
    if text.len() > MAX_BYTES {
        let cure = "move long lists of numbers to files, and name them as \"@FILE\"";
        return Err(format!("{name}: it is larger than {} MiB: {cure}", MAX_BYTES >> 20).into());
    }
    toml::from_str(text).map_err(|error| {
        let message = reword(error.message());
        let Some(span) = error.span().filter(|span| *span != (0..0)) else {
            return Error::Invalid(format!("{name}: {message}"));
        };
        let before = text.get(..span.start).unwrap_or(text);
        let number = before.matches('\n').count();
        let line = text.lines().nth(number).unwrap_or_default();
        // The message of a formula may have named the character already.
        let hint = Some(pasted_hint(line))
            .filter(|hint| !message.contains(hint))
            .unwrap_or_default();
        let shown: String = line.trim().chars().take(100).collect();
        Error::Invalid(format!(
            "{name}:{}: {message}{hint}\n    {shown}",
            number + 1
        ))
    })
}

/// Refuses a document without a `version`, or with one past `newest`, before its keys are judged.
pub fn check_version(name: &str, text: &str, newest: i64) -> Result<(), Error> {
    let table: toml::Table = parse_toml(name, text)?;
    let problem = match table.get("version").map(toml::Value::as_integer) {
        Some(Some(version)) if (1..=newest).contains(&version) => return Ok(()),
        Some(Some(version)) if version > newest => format!(
            "it has version {version}, and this playground reads up to {newest}: install a newer one"
        ),
        Some(None) => {
            format!("its version must be a whole number without quotes: write `version = {newest}`")
        }
        _ => format!("it must start with the line `version = {newest}`"),
    };
    Err(Error::Invalid(format!("{name}: {problem}")))
}

/// The end of a message about an unknown name: the near name, or else all the known ones.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let lower = name.to_lowercase();
    // A distance costs the product of the lengths.
    let start = |text: &str| String::from_iter(text.chars().take(LONGEST_NAME)).to_lowercase();
    let distance = |other: &str| strsim::damerau_levenshtein(&start(name), &start(other));
    let len = name.chars().take(LONGEST_NAME).count();
    let holds_it = |other: &&str| name.len() >= 3 && other.to_lowercase().contains(&lower);
    let longer = Vec::from_iter(known.iter().copied().filter(holds_it));
    match known.iter().min_by_key(|other| distance(other)) {
        None => "there are none".to_owned(),
        Some(near) if distance(near) > 1 && (1..=5).contains(&longer.len()) => {
            format!("did you mean `{}`?", longer.join("` or `"))
        }
        Some(near) if distance(near) <= len.div_ceil(3) && distance(near) < len => {
            format!("did you mean `{near}`?")
        }
        Some(_) if known.len() > MOST_CHOICES => {
            format!("choose from {}, …", known[..MOST_CHOICES].join(", "))
        }
        Some(_) => format!("choose from {}", known.join(", ")),
    }
}

/// serde lists every key that it knows; the near one helps more.
fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let kind = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        Some("missing field") => return message.replacen("field", "key", 1),
        _ => return message.replace("expected a sequence", "expected a list in [brackets]"),
    };
    let name = quoted.next().unwrap_or_default();
    format!("unknown {kind} `{name}`: {}", did_you_mean(name, quoted))
}
