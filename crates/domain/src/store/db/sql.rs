//! SQL that both databases take, put together as text. The statements of every message use it, since the ORM's query
//! builder takes longer over one than SQLite takes to run it.

use std::fmt::Write;

use sea_orm::{EntityTrait, IdenStatic, Iterable, Value};

pub(crate) struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Value>,
}

impl Sql {
    pub fn new(text: &str) -> Self {
        Self { text: String::with_capacity(512), values: Vec::new() }.text(text)
    }

    /// `SELECT` of whole rows, up to where a condition follows.
    pub fn select_where<Table: EntityTrait>() -> Self {
        Self::new("SELECT ").columns::<Table>().text(" FROM ").text(Table::default().table_name()).text(" WHERE ")
    }

    /// A constant in a condition belongs here. SQLite prepares a statement anew whenever a value that decides on a
    /// partial index is bound.
    pub fn text(mut self, text: &str) -> Self {
        self.text.push_str(text);
        self
    }

    pub fn value(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        let _ = write!(self.text, "${}", self.values.len());
        self
    }

    /// In parentheses. There must be at least one.
    pub fn list(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let each = |sql: Self, (place, value)| sql.text(if place == 0 { "(" } else { ", " }).value(value);
        values.into_iter().enumerate().fold(self, each).text(")")
    }

    /// `IN` a list. It is filled up to a power of two, so that few statements have to be prepared.
    pub fn among<T: Into<Value> + Clone>(self, values: &[T]) -> Self {
        self.text(" IN ").list(values.iter().cycle().take(values.len().next_power_of_two()).cloned())
    }

    /// In the order of the model's fields.
    pub fn columns<Table: EntityTrait>(self) -> Self {
        let each = |sql: Self, (place, column): (usize, Table::Column)| {
            sql.text(if place == 0 { "" } else { ", " }).text(column.as_str())
        };
        Table::Column::iter().enumerate().fold(self, each)
    }
}
