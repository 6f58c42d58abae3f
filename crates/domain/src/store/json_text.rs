//! A text column that holds JSON of one type.

use std::{fmt, marker::PhantomData};

use sea_orm::{
    ColIdx, ColumnType, QueryResult, TryGetError, TryGetable, Value,
    sea_query::{ArrayType, Nullable, ValueType, ValueTypeErr},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};

/// It stays text until it is asked for, so that reading a row does not parse a large document that nobody needs.
pub struct JsonText<T>(String, PhantomData<fn() -> T>);

impl<T> JsonText<T> {
    pub fn new(value: &T) -> Result<Self>
    where
        T: Serialize,
    {
        serde_json::to_string(value).map(Self::from_text).map_err(Error::internal)
    }

    pub fn parse(&self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        serde_json::from_str(&self.0).map_err(Error::internal)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn from_text(text: String) -> Self {
        Self(text, PhantomData)
    }
}

impl<T> Clone for JsonText<T> {
    fn clone(&self) -> Self {
        Self::from_text(self.0.clone())
    }
}

impl<T> PartialEq for JsonText<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> fmt::Debug for JsonText<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<T> From<JsonText<T>> for Value {
    fn from(json: JsonText<T>) -> Self {
        json.0.into()
    }
}

impl<T> TryGetable for JsonText<T> {
    fn try_get_by<I: ColIdx>(row: &QueryResult, column: I) -> Result<Self, TryGetError> {
        String::try_get_by(row, column).map(Self::from_text)
    }
}

impl<T> ValueType for JsonText<T> {
    fn try_from(value: Value) -> Result<Self, ValueTypeErr> {
        <String as ValueType>::try_from(value).map(Self::from_text)
    }

    fn type_name() -> String {
        "JsonText".into()
    }

    fn array_type() -> ArrayType {
        ArrayType::String
    }

    fn column_type() -> ColumnType {
        ColumnType::Text
    }
}

impl<T> Nullable for JsonText<T> {
    fn null() -> Value {
        String::null()
    }
}
