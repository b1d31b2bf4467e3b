//! The git commands that a library may write. Pack checks them by this file, and the runtime turns
//! them into calls of the `git` interface. No shell and no git ever sees their text.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Status,
    Diff,
    Log,
    Show,
    Branch,
    RevParse,
}

/// The option that chooses what is printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Short,
    Porcelain,
    Stat,
    ShortStat,
    NumStat,
    NameOnly,
    NameStatus,
    NoPatch,
    BranchName,
}

/// What stands between two revisions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dots {
    Two,
    Three,
}

#[derive(Debug, PartialEq)]
pub struct GitLine {
    pub command: Command,
    pub output: Option<Output>,
    pub revisions: Vec<String>,
    pub dots: Option<Dots>,
    pub paths: Vec<String>,
    pub count: Option<u32>,
    /// For each commit. It has only the [`FORMAT_CODES`].
    pub format: Option<String>,
    pub staged: bool,
    pub with_branch: bool,
    pub merges: bool,
}

pub const ONELINE: &str = "%h %s";

/// What may follow a `%` in a format.
pub const FORMAT_CODES: [&str; 13] = [
    "H", "h", "an", "ae", "ad", "aI", "as", "ar", "s", "b", "B", "n", "%",
];

impl GitLine {
    /// For a whole shell line.
    pub fn of_shell(line: &str) -> Option<Self> {
        let line = line.trim();
        let line = line.strip_suffix(" 2>/dev/null").unwrap_or(line);
        Self::parse(line.strip_prefix("git ")?, &[])
    }

    /// For what follows `git`. Each `{}` takes one of `values`, as a revision, a path or a count.
    pub fn parse(arguments: &str, values: &[String]) -> Option<Self> {
        let words = words(arguments)?;
        let mut words = words
            .iter()
            .map(String::as_str)
            .skip_while(|it| *it == "--no-pager");
        let mut line = Self::new(words.next()?)?;
        let mut values = values.iter();
        let mut fill = |word: &str| {
            let mut parts = word.split("{}");
            let first = String::from(parts.next()?);
            parts.try_fold(first, |text, part| Some(text + values.next()? + part))
        };
        while let Some(word) = words.next() {
            let count = ["--max-count=", "-n", "-"]
                .iter()
                .find_map(|it| word.strip_prefix(it));
            let count = count.filter(|it| *it == "{}" || it.parse::<u32>().is_ok());
            match word {
                "--" => line.paths = words.by_ref().map(&mut fill).collect::<Option<_>>()?,
                "-n" => line.count = Some(fill(words.next()?)?.parse().ok()?),
                _ if count.is_some() => line.count = Some(fill(count?)?.parse().ok()?),
                _ if word.starts_with('-') => line.add_option(word)?,
                "." => line.paths.push(word.into()),
                _ => {
                    let range = (word.split_once("...").zip(Some(Dots::Three)))
                        .or(word.split_once("..").zip(Some(Dots::Two)));
                    let ends = range.map_or(vec![word], |((from, to), _)| vec![from, to]);
                    line.dots = line.dots.or(range.map(|it| it.1));
                    for end in ends {
                        line.revisions
                            .push(fill(if end.is_empty() { "HEAD" } else { end })?);
                    }
                }
            }
        }
        (values.next().is_none() && line.is_supported()).then_some(line)
    }

    fn new(command: &str) -> Option<Self> {
        let command = match command {
            "status" => Command::Status,
            "diff" => Command::Diff,
            "log" => Command::Log,
            "show" => Command::Show,
            "branch" => Command::Branch,
            "rev-parse" => Command::RevParse,
            _ => return None,
        };
        Some(Self {
            command,
            output: None,
            revisions: Vec::new(),
            dots: None,
            paths: Vec::new(),
            count: None,
            format: None,
            staged: false,
            with_branch: false,
            merges: true,
        })
    }

    fn add_option(&mut self, option: &str) -> Option<()> {
        use Command::*;
        let mut output = None;
        match (self.command, option) {
            (Status, "-s") | (Status | RevParse, "--short") => output = Some(Output::Short),
            (Status, "-sb" | "-bs") => (output, self.with_branch) = (Some(Output::Short), true),
            (Status, "--porcelain" | "--porcelain=v1") => output = Some(Output::Porcelain),
            (Status, "-b" | "--branch") => self.with_branch = true,
            (Diff, "--cached" | "--staged") => self.staged = true,
            (Diff | Show, "--stat") => output = Some(Output::Stat),
            (Diff | Show, "--shortstat") => output = Some(Output::ShortStat),
            (Diff | Show, "--numstat") => output = Some(Output::NumStat),
            (Diff | Show, "--name-only") => output = Some(Output::NameOnly),
            (Diff | Show, "--name-status") => output = Some(Output::NameStatus),
            (Show, "-s" | "--no-patch") => output = Some(Output::NoPatch),
            (Diff | Log | Show, "--no-color" | "--no-ext-diff") | (Log | Show, "--no-decorate") => {
            }
            (Log, "--no-merges") => self.merges = false,
            (Log | Show, "--oneline") => self.format = Some(ONELINE.into()),
            (Log | Show, _) => self.format = Some(format(option)?.into()),
            (Branch, "--show-current") | (RevParse, "--abbrev-ref") => {
                output = Some(Output::BranchName)
            }
            _ => return None,
        }
        // Git combines them, each pair in a way of its own.
        let is_second = self.output.is_some() && output.is_some();
        self.output = self.output.or(output);
        (!is_second).then_some(())
    }

    fn is_supported(&self) -> bool {
        let revisions = self.revisions.len();
        let has_no_paths = self.paths.is_empty();
        let is_known = match self.command {
            Command::Status => revisions == 0 && has_no_paths,
            Command::Diff => revisions <= if self.staged { 1 } else { 2 },
            Command::Log => revisions <= 1 || revisions == 2 && self.dots == Some(Dots::Two),
            // What stands between a commit and its changes depends on the format.
            Command::Show => {
                let is_usual = matches!(self.format.as_deref(), None | Some("" | ONELINE));
                revisions <= 1 && has_no_paths && (is_usual || self.output == Some(Output::NoPatch))
            }
            Command::Branch => revisions == 0 && has_no_paths && self.output.is_some(),
            Command::RevParse => {
                let is_branch = self.output == Some(Output::BranchName);
                revisions == 1 && has_no_paths && (!is_branch || self.revisions[0] == "HEAD")
            }
        };
        is_known && (self.count.is_none() || self.command == Command::Log)
    }
}

fn format(option: &str) -> Option<&str> {
    let value = option
        .strip_prefix("--format=")
        .or(option.strip_prefix("--pretty="))?;
    let format = match value
        .strip_prefix("format:")
        .or(value.strip_prefix("tformat:"))
    {
        Some(format) => format,
        None if value == "oneline" => "%H %s",
        None => Some(value).filter(|it| it.is_empty() || it.contains('%'))?,
    };
    let mut rest = format;
    while let Some((_, after)) = rest.split_once('%') {
        rest = FORMAT_CODES
            .iter()
            .find_map(|code| after.strip_prefix(code))?;
    }
    (!format.contains("{}")).then_some(format)
}

/// Splits at spaces outside quotes. Absent if a shell or git would see more than plain words.
fn words(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in line.chars() {
        match (c, quote) {
            ('$' | '`' | '\\' | '*' | '?' | '!' | '\n', _) => return None,
            ('"' | '\'', None) => (quote, word) = (Some(c), Some(word.unwrap_or_default())),
            (_, Some(open)) if c == open => quote = None,
            (' ' | '\t', None) => words.extend(word.take()),
            ('|' | '&' | ';' | '<' | '>' | '(' | ')' | '[' | '#' | ',', None) => return None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    (quote.is_none() && !line.contains("{{")).then_some(words)
}
