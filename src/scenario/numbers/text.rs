//! Numbers in text, with commas, semicolons, tabs or spaces between them.

use super::{Amount, Numbers};

/// A field, and its line from 1.
type Cell<'t> = (usize, &'t str);

pub(super) fn read(text: &str) -> Result<Numbers<'static>, String> {
    let text = text.replace(['[', ']'], " ").replace('\u{2212}', "-");
    let lines = (1..).zip(text.lines().map(without_comment));
    let lines: Vec<_> = lines
        .filter(|(_, line)| line.contains(char::is_alphanumeric))
        .collect();
    let headings = lines
        .iter()
        .take_while(|(_, line)| !starts_with_number(line))
        .count();
    let (headings, rows) = lines.split_at(headings);
    let delimiter = delimiter(rows);
    let mut cells = Vec::new();
    for &(number, line) in rows {
        let fields = fields(line, delimiter);
        if let Some(gap) = fields.iter().position(|field| field.is_empty()) {
            return Err(format!(
                "line {number}: number {} is missing: fill it in",
                gap + 1
            ));
        }
        cells.extend(fields.into_iter().map(|field| (number, field)));
    }
    if let Some((number, line)) = headings
        .last()
        .filter(|(_, line)| is_damaged_row(line, delimiter))
    {
        return Err(not_a_number(*number, fields(line, delimiter)[0]));
    }
    let mark = decimal_mark(&cells)?;
    let amounts = cells
        .iter()
        .map(|(line, field)| parse(field, mark).ok_or_else(|| not_a_number(*line, field)));
    let doubt =
        "each line is read as two numbers; if its comma is a decimal one, end each line with `;`";
    let amounts = amounts.collect::<Result<Vec<_>, _>>()?;
    Ok(Numbers {
        len: amounts.len(),
        at: Box::new(move |index| amounts[index]),
        doubt: (delimiter == Some(',') && may_be_one_column(rows, headings)?)
            .then(|| doubt.to_owned()),
    })
}

/// A spreadsheet's `#DIV/0!` or `#N/A` stands for a number that is missing, and starts no comment.
fn without_comment(line: &str) -> &str {
    let Some((before, after)) = line.split_once('#') else {
        return line;
    };
    let word = after
        .split([',', ';', '"', ' ', '\t'])
        .next()
        .unwrap_or_default();
    let is_error = word.ends_with(['!', '?']) || word == "N/A" || word == "NV";
    if is_error && word == word.to_uppercase() {
        line
    } else {
        before
    }
}

fn not_a_number(line: usize, field: &str) -> String {
    let shown: String = field.chars().take(40).collect();
    format!("line {line}: `{shown}` is not a number")
}

fn is_number(field: &str) -> bool {
    ['.', ',']
        .into_iter()
        .any(|mark| parse(field, mark).is_some())
}

/// Rows before the first such one are titles and column headings.
fn starts_with_number(line: &str) -> bool {
    let mut words = line
        .split([',', ';', '|', '"', '\t', ' ', '\u{a0}'])
        .filter(|word| !word.is_empty());
    let Some(first) = words.next() else {
        return false;
    };
    let prose = |word: &str| word.chars().all(char::is_alphabetic) && !is_number(word);
    // A title may start with a number too: `3 by 2 matrix`.
    let titled = line.contains(' ')
        && !line.contains([',', ';', '\t'])
        && words.filter(|word| prose(word)).count() > 1;
    is_number(first) && !titled
}

/// A row such as `l,2,3` is data with a slip in it, and no heading.
fn is_damaged_row(line: &str, delimiter: Option<char>) -> bool {
    let fields = fields(line, delimiter);
    let enough = if delimiter.is_some() { 2 } else { 3 };
    fields.len() >= enough && fields[1..].iter().all(|field| is_number(field))
}

/// `None` is white space.
fn delimiter(rows: &[(usize, &str)]) -> Option<char> {
    let occurs = |mark: char| rows.iter().any(|(_, line)| line.trim().contains(mark));
    let comma_inside = |word: &str| {
        !word.starts_with(',') && !word.ends_with(',') && word.matches(',').count() <= 1
    };
    let spaced = |line: &str| line.split_whitespace().nth(1).is_some();
    let decimal_commas = rows.iter().any(|(_, line)| spaced(line))
        && rows
            .iter()
            .all(|(_, line)| line.split_whitespace().all(comma_inside) && !line.contains('"'));
    let unquoted_comma = rows
        .iter()
        .any(|(_, line)| line.split('"').step_by(2).any(|part| part.contains(',')));
    let marked = [';', '|'].into_iter().find(|mark| occurs(*mark));
    match marked {
        None if unquoted_comma && !decimal_commas => Some(','),
        marked => marked,
    }
}

/// Without the empty ones at either end.
fn fields(line: &str, delimiter: Option<char>) -> Vec<&str> {
    fn clean(field: &str) -> &str {
        field.trim().trim_matches('"').trim()
    }
    let Some(delimiter) = delimiter else {
        return line.split_whitespace().map(clean).collect();
    };
    let mut quoted = false;
    let splits = |character: char| {
        quoted ^= character == '"';
        character == delimiter && !quoted
    };
    let mut fields: Vec<_> = line.split(splits).map(clean).collect();
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

/// Whether rows such as `1,5` could be one column with decimal commas. If they look more like
/// that than like two columns, reading on would be a guess.
fn may_be_one_column(rows: &[(usize, &str)], headings: &[(usize, &str)]) -> Result<bool, String> {
    let whole_line = |line: &str| !line.contains(['.', '"']) && parse(line.trim(), ',').is_some();
    if !rows.iter().all(|(_, line)| whole_line(line)) {
        return Ok(false);
    }
    let heading = headings.last().map(|(_, line)| line.contains(','));
    let leading_zero = |line: &str| {
        line.trim()
            .split_once(",0")
            .is_some_and(|(_, rest)| !rest.is_empty())
    };
    let ragged = rows.iter().any(|(_, line)| !line.contains(','));
    let telling = rows
        .iter()
        .find(|(_, line)| line.contains(',') && (ragged || leading_zero(line)));
    match telling {
        Some((number, line)) => Err(format!(
            "line {number}: `{}` may be one number or two: write decimal points, or end each line with `;`",
            line.trim()
        )),
        None => Ok(heading != Some(true)),
    }
}

/// The file's one decimal mark. The other may separate thousands.
fn decimal_mark(cells: &[Cell<'_>]) -> Result<char, String> {
    let needs = |mark, other| {
        let only = |(_, field): &&Cell<'_>| {
            field.contains([',', '.'])
                && parse(field, mark).is_some()
                && parse(field, other).is_none()
        };
        cells.iter().find(only)
    };
    if !cells.iter().any(|(_, field)| field.contains(',')) {
        return Ok('.');
    }
    match (needs(',', '.'), needs('.', ',')) {
        (Some(_), None) => Ok(','),
        (None, Some(_)) => Ok('.'),
        (Some((line, comma)), Some((_, point))) => Err(format!(
            "line {line}: `{comma}` has a decimal comma, but `{point}` a decimal point: use one of them"
        )),
        (None, None) => match cells
            .iter()
            .find(|(_, field)| field.contains(',') && is_number(field))
        {
            Some((line, field)) => Err(format!(
                "line {line}: the comma in `{field}` may mark decimals or thousands: write a point or nothing"
            )),
            None => Ok('.'),
        },
    }
}

fn parse(field: &str, mark: char) -> Option<Amount> {
    let thousands = [
        if mark == '.' { ',' } else { '.' },
        ' ',
        '\u{a0}',
        '\u{202f}',
        '\'',
    ];
    let (whole, fraction) = field
        .split_once(mark)
        .map_or((field, None), |(whole, rest)| (whole, Some(rest)));
    if fraction.is_some_and(|fraction| fraction.contains(thousands)) {
        return None;
    }
    let mut groups = whole.split(thousands);
    let first = groups.next()?.trim_start_matches(['-', '+']);
    let may_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if !groups.all(|group| may_lead && group.len() == 3) {
        return None;
    }
    let mut plain = whole.replace(thousands, "");
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    Amount::parse(&plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<Vec<f64>, String> {
        read(text).map(Numbers::reals)
    }

    #[test]
    fn every_spelling_gives_the_same_numbers() {
        for text in [
            "1.5,-2\n3,1234.25",
            "1.5, -2,\n3, 1234.25\n",
            "1.5 -2 3 1.23425e3",
            "1,5;-2\n\n;\n3;1.234,25\n",
            "1,5\t−2\n3\t1234,25",
            "1,5 -2\n3 1234,25",
            "Matrix 7\n\na,b\n1.5,-2\n3,\"1,234.25\"",
            "2 by 2 matrix\nx;y\n1,5;-2\n3;1 234,25",
            "\"1,5\",\"-2\"\n\"3\",\"1234,25\"",
            "1,5;\n-2;\n3;\n1234,25;",
            "# saved by numpy\n[[1.5 -2]\n [3 1234.25]]",
        ] {
            assert_eq!(values(text), Ok(vec![1.5, -2.0, 3.0, 1234.25]), "{text}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        for (text, cause) in [
            ("1,234;5", "decimals or thousands"),
            ("1,5;2.5", "use one of them"),
            ("1,5\n2\n3,25", "one number or two"),
            ("1,2\n3,x", "line 2: `x` is not a number"),
            ("l,2,3\n4,5,6", "line 1: `l` is not a number"),
            ("1,2\n#DIV/0!,4", "line 2: `#DIV/0!` is not a number"),
            ("#VALUE!,2\n3,#N/A", "line 1: `#VALUE!` is not a number"),
            ("1,,3", "number 2 is missing"),
        ] {
            assert!(values(text).unwrap_err().contains(cause), "{text}");
        }
        assert!(read("1,2\n3,4").unwrap().doubt.is_some());
        assert!(read("a,b\n1,2\n3,4").unwrap().doubt.is_none());
    }
}
