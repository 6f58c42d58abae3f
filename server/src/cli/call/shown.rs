//! Printing an answer as it comes.

use a2a::plain::{Growth, PlainAnswer};
use a2a_client::call::Answer;
use anyhow::Result;

use crate::cli::terminal;

/// What has been printed of the answer, which cannot be taken back.
#[derive(Default)]
pub(super) struct Shown {
    ends_inside_line: bool,
    is_outdated: bool,
}

impl Shown {
    pub fn grow(&mut self, growth: Growth) -> Result<()> {
        match growth {
            Growth::More(more) if !self.is_outdated => return self.print(&more),
            _ => self.is_outdated = true,
        }
        Ok(())
    }

    pub fn finish(&mut self, answer: &Answer) -> Result<()> {
        self.end_line()?;
        if self.is_outdated {
            eprintln!("· The agent changed its answer. It is now:");
            self.print(&answer.plain())?;
        }
        self.end_line()
    }

    fn print(&mut self, PlainAnswer { text, data }: &PlainAnswer) -> Result<()> {
        if !text.is_empty() {
            terminal::print(&terminal::text(text))?;
            self.ends_inside_line = !text.ends_with('\n');
        }
        for data in data {
            self.end_line()?;
            terminal::print(&terminal::json(&serde_json::to_value(data)?))?;
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<()> {
        Ok(terminal::print(if std::mem::take(&mut self.ends_inside_line) { "\n" } else { "" })?)
    }
}
