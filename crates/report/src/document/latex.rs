//! A table as LaTeX that needs no package, and compiles whatever the names in it.

use super::table::{Cell, Column, Table, Tone, Value};

/// The rules are those of booktabs if the document loads it. `\unicodetext` gives text as it is to
/// XeLaTeX and LuaLaTeX, and its code points to pdfLaTeX, which would stop at it.
const OPENING: &str = r"\begin{table}[htbp]
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else#2\fi}
\centering\footnotesize\setlength{\tabcolsep}{4pt}
";

/// A table wider than the text shrinks if the document loads graphicx, and else uses both margins.
const CLOSING: &str = r"\bottomrule
\end{tabular}}
\ifdefined\resizebox\ifdim\wd2>\linewidth\sbox2{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi
\smallskip\makebox[\linewidth]{\usebox2}
";

pub fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let span = |(group, columns)| format!("\\multicolumn{{{columns}}}{{c}}{{{}}}", escaped(group));
    let groups: Vec<_> = table.groups().into_iter().map(span).collect();
    let alignments: String = table.columns.iter().map(alignment).collect();

    let mut text = format!("{OPENING}\\caption{{{}}}\n", escaped(&table.caption));
    text += &format!("\\sbox2{{\\begin{{tabular}}{{{alignments}}}\n\\toprule\n");
    if !groups.is_empty() {
        text += &line(groups);
    }
    text += &line(table.columns.iter().map(|column| escaped(&column.label)).collect());
    text += "\\midrule\n";
    text.extend(table.rows().map(|row| line(row.map(|(_, value)| cell(value)).collect())));
    text += CLOSING;
    text.extend(table.notes.iter().map(|note| format!("\\par\\smallskip\\raggedright {}\n", escaped(note))));
    text + "\\end{table}\n"
}

fn alignment(column: &Column) -> &'static str {
    match (column.is_prose(), column.is_text()) {
        (true, _) => "p{0.35\\linewidth}",
        (_, true) => "l",
        _ => "r",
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
