//! Copies of a whole SQLite installation: into a file, or into PostgreSQL.

use std::path::Path;

use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, EntityName, EntityTrait, QueryResult, Statement, Value,
    sea_query::{Alias, Asterisk, Expr, ExprTrait, Order, Query},
};
use uuid::Uuid;

use super::{Db, Transaction};
use crate::store::rows::{file_piece, user};

const ROWS_PER_INSERT: u64 = 200;

/// Writes one moment of a SQLite database into the empty `file`, without holding up a running server.
pub async fn back_up(sqlite: &Db, file: &Path) -> Result<(), DbErr> {
    let file = file.to_str().ok_or_else(|| DbErr::Custom("the file's name is not UTF-8".into()))?;
    let vacuum = Statement::from_sql_and_values(DbBackend::Sqlite, "VACUUM INTO ?", [file.into()]);
    sqlite.read.execute_raw(vacuum).await.map(drop)
}

/// Copies every row, all or nothing, and returns how many there were. `postgres` must have no account yet.
///
/// It goes by the databases' own catalogues, so a table cannot be forgotten. PostgreSQL builds its own index of words.
pub async fn copy(sqlite: &Db, postgres: &Db) -> Result<u64, DbErr> {
    const TABLES_AS_CREATED: &str = "SELECT name FROM sqlite_schema WHERE type = 'table' \
        AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'word_index%' AND name <> 'seaql_migrations' ORDER BY rowid";
    let (source, target) = (sqlite.begin_read().await?, postgres.begin_write().await?);
    if user::Entity::find().one(&target).await?.is_some() {
        return Err(DbErr::Custom("the PostgreSQL database already has accounts; give an empty one".into()));
    }
    let tables = source.query_all_raw(Statement::from_string(DbBackend::Sqlite, TABLES_AS_CREATED)).await?;
    let tables = tables.iter().map(|row| row.try_get_by_index(0)).collect::<Result<Vec<String>, _>>()?;
    // Migrating, or a first start, has left rows that the copy replaces.
    for table in tables.iter().rev() {
        target.execute(Query::delete().from_table(Alias::new(table))).await?;
    }
    let mut rows = 0;
    for table in &tables {
        rows += copy_table(&source, &target, table).await?;
    }
    target.execute_unprepared("ANALYZE").await?;
    target.commit().await?;
    Ok(rows)
}

async fn copy_table(source: &Transaction, target: &Transaction, table: &str) -> Result<u64, DbErr> {
    const COLUMNS: &str = "SELECT column_name::text, data_type::text FROM information_schema.columns \
        WHERE table_schema = current_schema() AND table_name = $1";
    let columns = Statement::from_sql_and_values(DbBackend::Postgres, COLUMNS, [table.into()]);
    let columns = target.query_all_raw(columns).await?;
    let columns =
        columns.iter().map(QueryResult::try_get_many_by_index).collect::<Result<Vec<(String, String)>, _>>()?;

    // Each has a mebibyte.
    let rows_per_insert = if table == file_piece::Entity.table_name() { 8 } else { ROWS_PER_INSERT };
    let (mut copied, mut after) = (0, i64::MIN);
    loop {
        let mut page = Query::select();
        page.expr_as(Expr::col("rowid"), "place").column(Asterisk).from(Alias::new(table));
        page.and_where(Expr::col("rowid").gt(after)).order_by("rowid", Order::Asc).limit(rows_per_insert);
        let rows = source.query_all(&page).await?;
        let Some(last) = rows.last() else { return Ok(copied) };
        after = last.try_get_by_index(0)?;

        let mut insert = Query::insert();
        insert.into_table(Alias::new(table)).columns(columns.iter().map(|(name, _)| Alias::new(name)));
        for row in &rows {
            let values = columns.iter().map(|(name, kind)| value(row, name, kind).map(Expr::val));
            insert.values_panic(values.collect::<Result<Vec<_>, _>>()?);
        }
        copied += target.execute(&insert).await?.rows_affected();
    }
}

fn value(row: &QueryResult, column: &str, postgres_type: &str) -> Result<Value, DbErr> {
    Ok(match postgres_type {
        "uuid" => row.try_get_by::<Option<Uuid>, _>(column)?.into(),
        "integer" => row.try_get_by::<Option<i32>, _>(column)?.into(),
        "bigint" => row.try_get_by::<Option<i64>, _>(column)?.into(),
        "double precision" => row.try_get_by::<Option<f64>, _>(column)?.into(),
        "boolean" => row.try_get_by::<Option<bool>, _>(column)?.into(),
        "bytea" => row.try_get_by::<Option<Vec<u8>>, _>(column)?.into(),
        "text" => row.try_get_by::<Option<String>, _>(column)?.into(),
        other => return Err(DbErr::Type(format!("column {column} has the type {other}, which cannot be copied"))),
    })
}
