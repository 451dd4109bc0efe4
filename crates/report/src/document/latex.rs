//! A table as LaTeX that needs no package, and compiles whatever the names in it.

use super::table::{Cell, Column, Table, Tone, Value};

/// The rules are those of booktabs if the document loads it. `\unicodetext` gives text as it is to
/// XeLaTeX and LuaLaTeX, and its code points to pdfLaTeX, which would stop at it.
const OPENING: &str = r"\begin{table}[htbp]
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else#2\fi}
\centering\footnotesize\setlength{\tabcolsep}{4pt}
";

/// A table that is still wider than the text shrinks if the document loads graphicx, and else uses both margins.
const CLOSING: &str = r"\bottomrule
\end{tabular}}
\ifdefined\resizebox\ifdim\wd2>\linewidth\sbox2{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi
\smallskip\makebox[\linewidth]{\usebox2}
";

/// The width of the text in LaTeX's `article`, and that of a character and of a column's margins, in points.
const TEXT_WIDTH: f64 = 345.0;
const CHARACTER_WIDTH: f64 = 4.3;
const COLUMN_MARGINS: f64 = 8.0;

/// A longer text or heading is broken into lines of about this many characters.
const MAX_TEXT: usize = 28;
const MAX_HEADING: usize = 12;

/// The lines that fit a page beside the caption and the notes.
const MAX_LINES: usize = 44;

/// A table that would not fit the page goes on in further ones, each with the column that names the rows.
pub fn table(table: &Table) -> String {
    let table = table.starred();
    let mut parts: Vec<Table> = across(&table).iter().flat_map(down).collect();
    for part in parts.iter_mut().skip(1) {
        part.caption = format!("{} (Continued.)", part.caption);
    }
    parts.iter_mut().rev().skip(1).for_each(|part| part.notes.clear());
    parts.iter().map(one_table).collect()
}

/// Cuts a table between columns.
fn across(table: &Table) -> Vec<Table> {
    let (names, others) = table.columns.split_at(table.columns.len().min(table.name_column() + 1));
    let points = |columns: &[Column]| -> f64 {
        let own: f64 =
            columns.iter().map(|column| CHARACTER_WIDTH * characters(column) as f64 + COLUMN_MARGINS).sum();
        own.max(columns.first().map_or(0.0, |first| {
            CHARACTER_WIDTH * longest_line(&first.group, MAX_TEXT) as f64 + COLUMN_MARGINS
        }))
    };
    let mut parts = vec![Table { columns: names.to_vec(), ..table.clone() }];
    let mut width = points(names);
    // Columns under one heading stay together, where they could fit.
    let groups = others.chunk_by(|a, b| !a.group.is_empty() && a.group == b.group);
    let fits = |group: &[Column]| points(names) + points(group) <= TEXT_WIDTH;
    for columns in groups.flat_map(|group| group.chunks(if fits(group) { group.len() } else { 1 })) {
        if width + points(columns) > TEXT_WIDTH && width > points(names) {
            parts.push(Table { columns: names.to_vec(), ..table.clone() });
            width = points(names);
        }
        parts.last_mut().expect("there is a part").columns.extend_from_slice(columns);
        width += points(columns);
    }
    parts
}

/// Cuts a table between rows.
fn down(table: &Table) -> Vec<Table> {
    let height = |row: usize| {
        table
            .columns
            .iter()
            .map(|column| length(&column.cells[row]).div_ceil(MAX_TEXT - 4))
            .fold(1, usize::max)
    };
    let (mut ends, mut lines) = (Vec::new(), 0);
    for row in 0..table.marked.len() {
        if lines + height(row) > MAX_LINES {
            ends.push(row);
            lines = 0;
        }
        lines += height(row);
    }
    let starts = std::iter::once(0).chain(ends.clone());
    let part = |(start, end): (usize, usize)| {
        let cut = |column: &Column| Column { cells: column.cells[start..end].to_vec(), ..column.clone() };
        Table {
            columns: table.columns.iter().map(cut).collect(),
            marked: vec![false; end - start],
            ..table.clone()
        }
    };
    starts.zip(ends.into_iter().chain([table.marked.len()])).map(part).collect()
}

fn one_table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let span =
        |(group, columns)| format!("\\multicolumn{{{columns}}}{{c}}{{{}}}", stacked(group, MAX_TEXT, "c"));
    let groups: Vec<_> = table.groups().into_iter().map(span).collect();
    let alignments: String = table.columns.iter().map(alignment).collect();
    let heading =
        |column: &Column| stacked(&column.label, MAX_HEADING, if column.is_text() { "l" } else { "r" });

    let mut text = format!("{OPENING}\\caption{{{}}}\n", escaped(&table.caption));
    text += &format!("\\sbox2{{\\begin{{tabular}}{{{alignments}}}\n\\toprule\n");
    if !groups.is_empty() {
        text += &line(groups);
    }
    text += &line(table.columns.iter().map(heading).collect());
    text += "\\midrule\n";
    text.extend(table.rows().map(|row| line(row.map(|(_, value)| cell(value)).collect())));
    text += CLOSING;
    text.extend(table.notes.iter().map(|note| format!("\\par\\smallskip\\raggedright {}\n", escaped(note))));
    text + "\\end{table}\n"
}

fn length(cell: &Cell) -> usize {
    cell.shown().chars().count() + cell.mark.chars().count()
}

/// How many characters wide a column is.
fn characters(column: &Column) -> usize {
    let longest = column.cells.iter().map(length).max().unwrap_or(0);
    let cells = if column.is_text() { longest.min(MAX_TEXT) } else { longest };
    cells.max(longest_line(&column.label, MAX_HEADING))
}

fn alignment(column: &Column) -> String {
    match column.is_text() {
        true if column.cells.iter().any(|cell| length(cell) > MAX_TEXT) => {
            format!("p{{{:.0}pt}}", CHARACTER_WIDTH * MAX_TEXT as f64)
        }
        true => "l".into(),
        false => "r".into(),
    }
}

/// Breaks a heading between words, into lines of at most `limit` characters where it can.
fn lines(text: &str, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < limit) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

fn longest_line(text: &str, limit: usize) -> usize {
    lines(text, limit).iter().map(|line| line.chars().count()).max().unwrap_or(0)
}

fn stacked(text: &str, limit: usize, alignment: &str) -> String {
    match lines(text, limit).iter().map(|line| escaped(line)).collect::<Vec<_>>().as_slice() {
        [line] => line.clone(),
        lines => format!("\\shortstack[{alignment}]{{{}}}", lines.join("\\\\")),
    }
}

fn cell(cell: &Cell) -> String {
    let text = match cell.value {
        Value::P(p) => match p.parts() {
            (digits, Some(power)) => format!("${digits} \\times 10^{{{power}}}$"),
            (digits, None) => digits,
        },
        _ => escaped(&cell.shown()),
    };
    let text = if cell.tone == Tone::Strong { format!("\\textbf{{{text}}}") } else { text };
    if cell.mark.is_empty() { text } else { format!("{text}\\textsuperscript{{{}}}", escaped(&cell.mark)) }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let foreign = rest.find(|c| !is_foreign(c)).unwrap_or(rest.len());
        match command(c) {
            Some(command) => escaped.push_str(command),
            None if foreign > 0 => {
                let run = &rest[..foreign];
                let points: Vec<_> = run.chars().map(|c| format!("U+{:04X}", u32::from(c))).collect();
                escaped += &format!("\\unicodetext{{{run}}}{{[{}]}}", points.join(" "));
            }
            // Two hyphens would join into a dash.
            None if rest.starts_with("--") => escaped.push_str("-{}"),
            None => escaped.push(c),
        }
        rest = &rest[foreign.max(c.len_utf8())..];
    }
    escaped
}

/// Whether pdfLaTeX's default fonts lack the character.
fn is_foreign(c: char) -> bool {
    let is_latin = ('À'..='ÿ').contains(&c) && !"ÐÞðþ÷".contains(c)
        || "ĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž".contains(c);
    !c.is_ascii() && !is_latin && command(c).is_none()
}

fn command(c: char) -> Option<&'static str> {
    Some(match c {
        '&' => r"\&",
        '%' => r"\%",
        '$' => r"\$",
        '#' => r"\#",
        '_' => r"\_",
        '{' => r"\{",
        '}' => r"\}",
        '\\' => r"\textbackslash{}",
        '~' => r"\textasciitilde{}",
        '^' => r"\textasciicircum{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        // At the start of a row, these two would be read as part of the line break before them.
        '[' => "{[}",
        '*' => "{*}",
        '`' => "{`}",
        '−' => "$-$",
        '×' => r"$\times$",
        '±' => r"$\pm$",
        '≤' => r"$\leq$",
        '≥' => r"$\geq$",
        '≠' => r"$\neq$",
        '∞' => r"$\infty$",
        '†' => r"$\dagger$",
        '²' => "$^2$",
        '…' => r"\ldots{}",
        '–' => "--",
        '’' => "'",
        '\u{2003}' => r"\hspace*{1em}",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(escaped(r"a_b & 5% \input{x}"), r"a\_b \& 5\% \textbackslash{}input\{x\}");
        assert_eq!(escaped("é 年齢≥3"), r"é \unicodetext{年齢}{[U+5E74 U+9F62]}$\geq$3");
        assert_eq!(escaped("[--x"), "{[}-{}-x");
    }
}
