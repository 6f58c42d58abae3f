//! The target of a link or a redirect: an [`Address`] with its query and anchor.

use std::fmt;

use leptos::prelude::IntoAttributeValue;
use types::{
    TeamId,
    cabinet::{Address, EntryPage, PartnerPage, TeamPage},
};

use crate::query::Query;

#[derive(Clone)]
pub struct Href {
    address: Address,
    query: Query,
    anchor: Option<&'static str>,
}

pub fn href(team: TeamId, page: TeamPage) -> Href {
    Address::Team(team, page).into()
}

impl Href {
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        Self { query: self.query.with(name, Some(&value.to_string())), ..self }
    }

    pub fn with_optional(self, name: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |href, value| href.with(name, value))
    }

    pub fn with_query(self, query: Query) -> Self {
        Self { query, ..self }
    }

    pub fn is_for_viewers(&self) -> bool {
        !matches!(self.address, Address::Team(_, page) if !page.is_for_viewers())
    }

    /// `anchor` is the id of a panel.
    pub fn at(self, anchor: &'static str) -> Self {
        Self { anchor: Some(anchor), ..self }
    }
}

impl From<Address> for Href {
    fn from(address: Address) -> Self {
        Self { address, query: Query::default(), anchor: None }
    }
}

impl From<EntryPage> for Href {
    fn from(page: EntryPage) -> Self {
        Address::Entry(page).into()
    }
}

impl From<PartnerPage> for Href {
    fn from(page: PartnerPage) -> Self {
        Address::Partner(page).into()
    }
}

impl fmt::Display for Href {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.address)?;
        if !self.query.is_empty() {
            write!(f, "{}", self.query)?;
        }
        self.anchor.map_or(Ok(()), |anchor| write!(f, "#{anchor}"))
    }
}

impl IntoAttributeValue for Href {
    type Output = String;

    fn into_attribute_value(self) -> String {
        self.to_string()
    }
}
