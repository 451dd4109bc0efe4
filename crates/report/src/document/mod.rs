//! The report as a document: sections of paragraphs, tables and figures, each defined once.

mod export;
mod html;
mod latex;
mod table;

pub use html::{GENERATOR, Page, url};
pub use table::{Cell, Table, Tone};

use crate::figure::Drawing;

pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(String),
    /// A paragraph that stands out.
    Lead(String),
    Paragraph(String),
    /// A paragraph in small print.
    Note(String),
    /// Things that the reader should not miss.
    Notices(Vec<String>),
    References(Vec<String>),
    Code(String),
    Link {
        text: String,
        url: String,
    },
    Tiles(Vec<Tile>),
    Table(Table),
    /// Side by side, where they fit.
    Figures(Vec<Figure>),
    /// Folded away under its title until the reader opens it, or prints the page.
    Fold(Section),
}

/// One headline figure.
pub struct Tile {
    pub label: String,
    pub value: String,
    pub detail: String,
}

pub struct Figure {
    /// The stem of its file.
    pub name: String,
    pub caption: String,
    pub drawing: Drawing,
}

/// What the report also writes as files.
pub enum Exhibit<'a> {
    Table(&'a mut Table),
    Figure(&'a mut Figure),
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Adds a block, unless it has nothing to show.
    pub fn add(&mut self, block: impl Into<Block>) {
        self.blocks.extend(Some(block.into()).filter(|block| !block.is_empty()));
    }

    pub fn with(mut self, block: impl Into<Block>) -> Self {
        self.add(block);
        self
    }

    /// Opens the section with a paragraph. An empty section stays empty, and so off the page.
    pub fn introduced(mut self, text: impl Into<String>) -> Self {
        if !self.is_empty() {
            self.blocks.insert(0, Block::Paragraph(text.into()));
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Adds another section under a heading, and starts the names of its files with `prefix`.
    pub fn absorb(&mut self, mut other: Self, prefix: &str) {
        for mut exhibit in other.exhibits() {
            exhibit.name().insert_str(0, prefix);
        }
        if !other.is_empty() {
            self.add(Block::Heading(other.title));
            self.blocks.extend(other.blocks);
        }
    }

    pub fn exhibits(&mut self) -> Vec<Exhibit<'_>> {
        self.blocks.iter_mut().flat_map(Block::exhibits).collect()
    }
}

impl Block {
    fn is_empty(&self) -> bool {
        match self {
            Self::Paragraph(text) | Self::Note(text) => text.is_empty(),
            Self::Notices(items) | Self::References(items) => items.is_empty(),
            Self::Table(table) => table.columns.is_empty(),
            Self::Figures(figures) => figures.is_empty(),
            Self::Fold(section) => section.is_empty(),
            _ => false,
        }
    }

    fn exhibits(&mut self) -> Vec<Exhibit<'_>> {
        match self {
            Self::Table(table) => vec![Exhibit::Table(table)],
            Self::Figures(figures) => figures.iter_mut().map(Exhibit::Figure).collect(),
            Self::Fold(section) => section.exhibits(),
            _ => Vec::new(),
        }
    }
}

impl Table {
    /// The name of each format, its extension, and the table in it.
    fn exports(&self) -> [(&'static str, &'static str, String); 3] {
        [
            ("CSV", "csv", export::csv(self)),
            ("Markdown", "md", export::markdown(self)),
            ("LaTeX", "tex", latex::table(self)),
        ]
    }
}

impl Figure {
    pub fn new(name: impl Into<String>, caption: impl Into<String>, drawing: Drawing) -> Self {
        Self { name: name.into(), caption: caption.into(), drawing }
    }
}

impl Exhibit<'_> {
    pub fn name(&mut self) -> &mut String {
        match self {
            Self::Table(table) => &mut table.name,
            Self::Figure(figure) => &mut figure.name,
        }
    }

    /// Each file's path below the page's folder, and its text.
    pub fn files(&self) -> Vec<(String, String)> {
        match self {
            Self::Table(table) => table
                .exports()
                .map(|(_, extension, text)| (format!("tables/{}.{extension}", table.name), text))
                .into(),
            Self::Figure(figure) => {
                vec![(format!("figures/{}.svg", figure.name), figure.drawing.svg.clone())]
            }
        }
    }
}

impl From<Vec<Figure>> for Block {
    fn from(figures: Vec<Figure>) -> Self {
        Self::Figures(figures)
    }
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figures(vec![figure])
    }
}

impl From<Section> for Block {
    fn from(section: Section) -> Self {
        Self::Fold(section)
    }
}
