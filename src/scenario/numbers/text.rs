//! Numbers in text. What can be read in two ways is refused, or noted if one way is far likelier.

use super::field::{is_number, not_a_number, parse};
use super::table::{Row, Table};
use super::{Amount, Numbers};
use crate::ir::{Number, Scalar};
use crate::source::look_alike;

pub(super) fn read(text: &str, has_fractions: bool) -> Result<Numbers<'static>, String> {
    let text = plain(text)?;
    let table = Table::find(&text)?;
    check_spaces(&table)?;
    let one_column = one_column(&table, has_fractions)?;
    let mark = decimal_mark(&table)?;
    let number = |(line, field)| {
        parse(field, mark)
            .map(compact)
            .ok_or_else(|| not_a_number(line, field))
    };
    let numbers = table.cells().map(number).collect::<Result<Vec<_>, _>>()?;
    let doubts = [
        one_column,
        heading_is_data(&table),
        first_row_is_no_data(&table, &numbers),
        points_mark_thousands(&table),
    ];
    Ok(Numbers {
        len: numbers.len(),
        doubts: Vec::from_iter(doubts.into_iter().flatten()),
        at: Box::new(move |index| numbers[index].into()),
    })
}

/// Half the size of an [`Amount`].
fn compact(amount: Amount) -> Number {
    let ty = match amount {
        Amount::Whole(whole) if i64::try_from(whole).is_ok() => Scalar::I64,
        Amount::Whole(whole) if u64::try_from(whole).is_ok() => Scalar::U64,
        _ => Scalar::F64,
    };
    Number {
        ty,
        bits: amount.wrapped(ty),
    }
}

/// Without the brackets of a printed array, and with plain characters for pasted ones.
fn plain(text: &str) -> Result<String, String> {
    if text.contains(|character| matches!(character, '\0'..='\x08')) {
        return Err("it is neither text nor .npy: save it as CSV, or with `numpy.save`".to_owned());
    }
    let is_matrix = |line: &str| {
        let inside = line.trim_start().strip_prefix(['[', '{']);
        inside.is_some_and(|inside| inside.contains(';') && inside.contains(char::is_numeric))
    };
    if let Some(line) = text.lines().position(is_matrix) {
        return Err(format!(
            "line {}: in brackets, `;` may end a row or a number: give each row its own line, with no brackets",
            line + 1
        ));
    }
    let plain = |character: char| match look_alike(character) {
        None if "[]{}".contains(character) => Some(' '),
        Some((_, " ")) if !character.is_whitespace() => None,
        Some((_, meant @ ("-" | "\"" | "'" | "," | ";"))) => meant.chars().next(),
        _ => Some(character),
    };
    Ok(text.chars().filter_map(plain).collect())
}

fn ambiguous(row: Row<'_>, field: &str, cure: &str) -> String {
    format!(
        "line {}: `{}` may be one number or two: {cure}",
        row.line,
        field.trim()
    )
}

/// Between tabs, or in a single column, the space of `1 234` may mark thousands.
fn check_spaces(table: &Table<'_>) -> Result<(), String> {
    if table.delimiter.is_some() {
        return Ok(());
    }
    let has_lone_number = table
        .rows
        .iter()
        .any(|&row| table.fields(row).nth(1).is_none());
    for &row in &table.rows {
        let is_in_doubt = has_lone_number || row.text.trim().contains(['\t', '\u{a0}', '\u{202f}']);
        let is_grouped =
            |cell: &&str| cell.trim().contains(char::is_whitespace) && is_number(cell.trim());
        if is_in_doubt && let Some(cell) = row.text.split('\t').find(is_grouped) {
            return Err(ambiguous(
                row,
                cell,
                "write no space between thousands, or put `;` between numbers",
            ));
        }
    }
    Ok(())
}

/// Rows such as `1,5` or `1,234` could be one column. If they look more like that than like two
/// columns, reading on would be a guess.
fn one_column(table: &Table<'_>, has_fractions: bool) -> Result<Option<String>, String> {
    let rows = || table.rows.iter().map(|row| (row, row.text.trim()));
    let all_read_with = |mark| {
        table.delimiter == Some(',')
            && rows().all(|(_, text)| !text.contains(' ') && parse(text, mark).is_some())
    };
    let as_decimals = all_read_with(',') && rows().all(|(_, text)| !text.contains('.'));
    let as_thousands = all_read_with('.');
    let is_ragged = as_decimals && rows().any(|(_, text)| !text.contains(','));
    let has_leading_zero = |text: &str| {
        text.split(",0")
            .skip(1)
            .any(|rest| rest.starts_with(char::is_numeric))
    };
    let is_telling =
        |(_, text): &(_, &str)| text.contains(',') && (is_ragged || has_leading_zero(text));
    if (as_decimals || as_thousands)
        && let Some((&row, text)) = rows().find(is_telling)
    {
        return Err(ambiguous(
            row,
            text,
            "write decimal points and no marks between thousands, or end each line with `;`",
        ));
    }
    let has_two_headings = table.heading.is_some_and(|row| row.text.contains(','));
    let doubt =
        "each line is read as two numbers; if its comma belongs to one, end each line with `;`";
    Ok(
        (as_decimals && (has_fractions || as_thousands) && !has_two_headings)
            .then(|| doubt.to_owned()),
    )
}

/// The file's one decimal mark. The other may separate thousands.
fn decimal_mark(table: &Table<'_>) -> Result<char, String> {
    let may_be_inside = table.has(if table.delimiter == Some(',') {
        '"'
    } else {
        ','
    });
    if !may_be_inside || !table.cells().any(|(_, field)| field.contains(',')) {
        return Ok('.');
    }
    let needs = |mark, other| {
        table.cells().find(|(_, field)| {
            field.contains([',', '.'])
                && parse(field, mark).is_some()
                && parse(field, other).is_none()
        })
    };
    match (needs(',', '.'), needs('.', ',')) {
        (Some(_), None) => Ok(','),
        (None, Some(_)) => Ok('.'),
        (Some((line, comma)), Some((_, point))) => Err(format!(
            "line {line}: `{comma}` has a decimal comma, but `{point}` a decimal point: use one of them"
        )),
        (None, None) => match table
            .cells()
            .find(|(_, field)| field.contains(',') && is_number(field))
        {
            Some((line, field)) => Err(format!(
                "line {line}: the comma in `{field}` may mark decimals or thousands: write a point or nothing"
            )),
            None => Ok('.'),
        },
    }
}

/// Above a single column, `about 1.5` looks like the title `Matrix 7`.
fn heading_is_data(table: &Table<'_>) -> Option<String> {
    let heading = table.heading?;
    let is_one_column = table.fields(*table.rows.first()?).nth(1).is_none();
    (is_one_column && table.fields(heading).any(is_number)).then(|| {
        format!(
            "line {} is skipped as a title, although it holds a number",
            heading.line
        )
    })
}

/// Many files start with their sizes, and pandas heads its columns 0, 1, 2.
fn first_row_is_no_data(table: &Table<'_>, numbers: &[Number]) -> Option<String> {
    let &row = table.rows.first()?;
    let (first, rest) = numbers.split_at(table.fields(row).count());
    if first.iter().any(|number| number.ty.is_float()) || rest.len() < 3 {
        return None;
    }
    let values = || first.iter().map(|number| number.bits);
    let is_like_the_rest = first.len() > 2 && rest.len() == first.len() * (table.rows.len() - 1);
    let meaning = if !is_like_the_rest && values().fold(1, u64::saturating_mul) == rest.len() as u64
    {
        "the sizes of the rest"
    } else if values().eq(0..first.len() as u64)
        && table.heading.is_none()
        && rest.iter().all(|number| number.ty.is_float())
    {
        "headings"
    } else {
        return None;
    };
    Some(format!(
        "line {} is read as data; if it gives {meaning}, start it with `#`",
        row.line
    ))
}

/// Where `;` separates numbers, or some have no point, `1.234` may be a whole number.
fn points_mark_thousands(table: &Table<'_>) -> Option<String> {
    if table.delimiter == Some(',') || !table.has('.') {
        return None;
    }
    let mut pointed = table
        .cells()
        .filter(|(_, field)| field.contains('.'))
        .peekable();
    let &(line, field) = pointed.peek()?;
    let may_be_so = pointed.all(|(_, field)| parse(field, ',').is_some())
        && !table.has(',')
        && (table.delimiter == Some(';') || table.cells().any(|(_, field)| !field.contains('.')));
    may_be_so.then(|| format!("line {line}: the point in `{field}` is read as a decimal one; if it marks thousands, remove it"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<Vec<f64>, String> {
        read(text, true).map(Numbers::reals)
    }

    #[test]
    fn every_spelling_gives_the_same_numbers() {
        for text in [
            "1.5,-2\n3,1234.25",
            "1.5, -2,\n3, 1234.25\n",
            "1.5 -2 3 1.23425e3",
            ",,1.5,-2\n,,3,1234.25",
            "| a | b |\n|---|---|\n| 1.5 | -2 |\n| 3 | 1234.25 |",
            "{1.5f, -2, 3,\n 1234.25, }",
            "\u{200b}1.5\n\u{2013}2\n3\n1234.25",
            "05.01.2024\n1.5\t\t-2\n3\t\t1234.25 #last",
            "n = 4\n1.5\u{a0}-2\u{a0}3\u{a0}1234.25",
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
            ("1\t\t3\n4\t5\t6", "line 1: number 2 is missing"),
            ("1,2,\n4,5,6", "line 1: number 3 is missing"),
            ("1\n-\n3", "line 2: `-` is not a number"),
            ("1O\n2\n3", "line 1: `1O` is not a number"),
            ("x\n#DIV/0!\n2", "line 2: `#DIV/0!` is not a number"),
            ("NA\n2\n3", "line 1: `NA` is not a number"),
            ("a = 1 2\n3 4", "line 1: `a` is not a number"),
            ("1,####,3", "`####` is not a number"),
            ("2 1.#INF 3", "`1.#INF` is not a number"),
            (",a,b\n0,5,6\n1,7,8", "number the rows"),
            (",0,1\n0,5,6\n1,7,8", "number the rows"),
            ("\"\",\"x\"\n\"1\",5\n\"2\",7", "number the rows"),
            ("1 234,5\t2", "`1 234,5` may be one number or two"),
            ("12\n1\u{a0}234", "one number or two"),
            ("1,000,000", "one number or two"),
            ("[1,2;3,4]", "may end a row"),
            ("1\n2\0\x01", "neither text"),
        ] {
            assert!(values(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn a_less_likely_reading_is_noted() {
        let doubt = |text, has_fractions| read(text, has_fractions).unwrap().doubts.concat();
        for (text, has_fractions, noted) in [
            ("1,2\n3,4", true, "two numbers"),
            ("1,234\n5,678", false, "two numbers"),
            ("2 3\n1 2 3\n4 5 6", false, "the sizes"),
            ("0,1,2\n1.5,2.5,3.5", true, "headings"),
            ("1.000;250", false, "thousands"),
            ("about 1\n2", false, "skipped as a title"),
        ] {
            assert!(doubt(text, has_fractions).contains(noted), "{text}");
        }
        for text in [
            "1,2\n3,4",
            "0 1 2\n3 4 5",
            "1 2 3\n4 5 6\n7 8 9",
            "1.125 2.250",
            "1.125;0.5",
        ] {
            assert_eq!(doubt(text, false), "", "{text}");
        }
        assert_eq!(doubt("a,b\n1,2\n3,4", true), "");
    }
}
