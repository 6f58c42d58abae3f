//! Where the statements of a message run: through the ORM's driver, or on a [direct](super::direct) connection.

use sea_orm::{
    ActiveModelTrait, ColumnTrait, ColumnType, ConnectionTrait, DbBackend, EntityName, EntityTrait, FromQueryResult,
    Iterable, ModelTrait, QueryResult, Statement, StatementBuilder, TryGetable, TryIntoModel, Value,
};
use uuid::Uuid;

use super::{Pool, Transaction, direct::Direct, sql::Sql};
use crate::Result;

/// Each row count is a prepared statement of its own, and the driver caches a hundred.
const ROWS_PER_INSERT: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Session<'a> {
    Transaction(&'a Transaction),
    Pool(&'a Pool),
    Direct(&'a Direct),
}

pub(crate) enum Row<'a> {
    Driver(&'a QueryResult),
    Direct(&'a rusqlite::Row<'a>),
}

impl Session<'_> {
    /// For a statement that is rare enough for the query builder.
    pub fn sql(self, statement: &impl StatementBuilder) -> Sql {
        let Statement { sql, values, .. } = self.backend().build(statement);
        Sql { text: sql, values: values.map(|values| values.0).unwrap_or_default() }
    }

    /// Returns how many rows it changed.
    pub async fn run(self, sql: Sql) -> Result<u64> {
        Ok(match self {
            Self::Transaction(db) => db.execute_raw(self.statement(sql)).await?.rows_affected(),
            Self::Pool(db) => db.execute_raw(self.statement(sql)).await?.rows_affected(),
            Self::Direct(db) => db.run_each(&sql.text, [sql.values])?,
        })
    }

    pub async fn rows<T>(self, sql: Sql, read: fn(Row) -> Result<T>) -> Result<Vec<T>> {
        let rows = match self {
            Self::Transaction(db) => db.query_all_raw(self.statement(sql)).await?,
            Self::Pool(db) => db.query_all_raw(self.statement(sql)).await?,
            Self::Direct(db) => return db.rows(&sql.text, &sql.values, |row| read(Row::Direct(row))),
        };
        rows.iter().map(|row| read(Row::Driver(row))).collect()
    }

    /// Returns how many rows it changed. `on_conflict` is the rest of the statement.
    pub async fn insert<Model: ModelTrait>(self, rows: &[&Model], on_conflict: &str) -> Result<u64> {
        let values = |row: &Model| Vec::from_iter(<Model::Entity as EntityTrait>::Column::iter().map(|at| row.get(at)));
        let statement = |rows: &[&Model]| {
            let into = Sql::new("INSERT INTO ").text(Model::Entity::default().table_name());
            let head = into.text(" (").columns::<Model::Entity>().text(") VALUES ");
            let each = |sql: Sql, (place, row): (usize, &&Model)| {
                sql.text(if place == 0 { "" } else { ", " }).list(values(row))
            };
            rows.iter().enumerate().fold(head, each).text(" ").text(on_conflict)
        };
        // Without a round trip to save, one row at a time is fastest: it needs no undo log of its own.
        if let (Self::Direct(db), [first, others @ ..]) = (self, rows) {
            let Sql { text, values: first } = statement(&[first]);
            return db.run_each(&text, [first].into_iter().chain(others.iter().map(|row| values(row))));
        }
        let mut changed = 0;
        for rows in rows.chunks(ROWS_PER_INSERT) {
            changed += self.run(statement(rows)).await?;
        }
        Ok(changed)
    }

    fn backend(self) -> DbBackend {
        match self {
            Self::Transaction(db) => db.get_database_backend(),
            Self::Pool(db) => db.get_database_backend(),
            Self::Direct(_) => DbBackend::Sqlite,
        }
    }

    fn statement(self, Sql { text, values }: Sql) -> Statement {
        Statement::from_sql_and_values(self.backend(), text, values)
    }
}

impl Row<'_> {
    pub fn get<T: TryGetable + rusqlite::types::FromSql>(&self, place: usize) -> Result<T> {
        Ok(match self {
            Self::Driver(row) => row.try_get_by_index(place)?,
            Self::Direct(row) => row.get(place)?,
        })
    }

    /// For a row that has [all of the table's columns](Sql::columns).
    pub fn model<Table: EntityTrait<ActiveModel: TryIntoModel<Table::Model>>>(self) -> Result<Table::Model> {
        let row = match self {
            Self::Driver(row) => return Ok(Table::Model::from_query_result(row, "")?),
            Self::Direct(row) => row,
        };
        let mut model = <Table::ActiveModel as ActiveModelTrait>::default();
        for (place, column) in Table::Column::iter().enumerate() {
            let value: Value = match column.def().get_column_type() {
                ColumnType::Uuid => row.get::<_, Option<Uuid>>(place)?.into(),
                ColumnType::BigInteger => row.get::<_, Option<i64>>(place)?.into(),
                ColumnType::Boolean => row.get::<_, Option<bool>>(place)?.into(),
                ColumnType::VarBinary(_) => row.get::<_, Option<Vec<u8>>>(place)?.into(),
                _ => row.get::<_, Option<String>>(place)?.into(),
            };
            model.try_set(column, value)?;
        }
        Ok(model.try_into_model()?)
    }
}
