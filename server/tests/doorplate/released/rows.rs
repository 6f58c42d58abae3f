//! Every row of every table, read by the database's own catalogue.

use std::collections::BTreeMap;

use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, Statement};

/// Each `table.column`, or whole `table`, that a migration takes away. The old replies show that its content lives on.
const TAKEN_AWAY: &[&str] = &[
    "agents.published_at",
    "agents.visibility",
    "tasks.answer",
    "tasks.answer_data",
    "tasks.notice",
    "counterparty_cards.skills",
];

/// By column, each value as the database spells it.
type Row = BTreeMap<String, Option<String>>;

pub struct Table {
    columns: Vec<String>,
    key: Vec<String>,
    rows: Vec<Row>,
}

const SQLITE_COLUMNS: &str = "SELECT t.name, c.name, c.pk > 0 FROM sqlite_schema t, pragma_table_info(t.name) c \
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'";
const POSTGRES_COLUMNS: &str = "SELECT t.relname::text, c.attname::text, coalesce(c.attnum = ANY (k.indkey), false) \
    FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped \
    LEFT JOIN pg_index k ON k.indrelid = t.oid AND k.indisprimary \
    WHERE t.relkind = 'r' AND t.relnamespace = current_schema()::regnamespace";

pub async fn read(db: &DatabaseConnection) -> BTreeMap<String, Table> {
    let backend = db.get_database_backend();
    let query = async |sql: &str| db.query_all_raw(Statement::from_string(backend, sql)).await.unwrap();
    let is_sqlite = backend == DbBackend::Sqlite;

    let mut tables = BTreeMap::new();
    for row in query(if is_sqlite { SQLITE_COLUMNS } else { POSTGRES_COLUMNS }).await {
        let (name, column, is_key): (String, String, bool) = row.try_get_many_by_index().unwrap();
        let table = tables.entry(name).or_insert(Table { columns: vec![], key: vec![], rows: vec![] });
        table.key.extend(is_key.then(|| column.clone()));
        table.columns.push(column);
    }
    for (name, table) in &mut tables {
        let as_text = |column| if is_sqlite { format!("quote(\"{column}\")") } else { format!("\"{column}\"::text") };
        let values = Vec::from_iter(table.columns.iter().map(as_text)).join(", ");
        for row in query(&format!("SELECT {values} FROM \"{name}\"")).await {
            let values = (0..).map(|index| row.try_get_by_index(index).unwrap());
            table.rows.push(table.columns.iter().cloned().zip(values).collect());
        }
    }
    tables
}

/// New tables, columns and rows are allowed.
pub fn assert_kept(before: &BTreeMap<String, Table>, after: &BTreeMap<String, Table>) {
    assert!(!before.is_empty(), "the dump has no table");
    for (name, old) in before {
        // Only on PostgreSQL does a server note that it runs.
        assert!(!old.rows.is_empty() || name == "replicas", "the fixture has no row in {name}");
        assert_eq!(after.contains_key(name), !TAKEN_AWAY.contains(&name.as_str()), "whether {name} still exists");
        let Some(new) = after.get(name) else { continue };

        for column in &old.columns {
            let is_listed = TAKEN_AWAY.contains(&format!("{name}.{column}").as_str());
            assert_eq!(new.columns.contains(column), !is_listed, "whether {name}.{column} still exists");
        }
        for row in &old.rows {
            let key = Vec::from_iter(old.key.iter().map(|column| &row[column]));
            let has_key = |other: &&Row| old.key.iter().all(|column| other.get(column) == row.get(column));
            let found = new.rows.iter().find(has_key).unwrap_or_else(|| panic!("{name} has lost the row {key:?}"));
            for (column, value) in row.iter().filter(|(column, _)| new.columns.contains(column)) {
                assert_eq!(&found[column], value, "{name}.{column} of the row {key:?}");
            }
        }
    }
}
