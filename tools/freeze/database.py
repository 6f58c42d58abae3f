"""Plain SQL on an installation's database, and dumps that restore with no client program."""

import contextlib
import re
import sqlite3
from dataclasses import dataclass
from pathlib import Path

from rig.postgres import program
from rig.process import output_of


@dataclass(frozen=True)
class SqliteDatabase:
    file: Path
    name = "sqlite"

    def run(self, statement: str) -> list[str]:
        """The first column of each row."""
        with contextlib.closing(sqlite3.connect(self.file, isolation_level=None)) as connection:
            return [str(row[0]) for row in connection.execute(statement)]

    def dump(self) -> str:
        """Unlike `iterdump`, this keeps the tables in the order of creation, on which move-to-postgres relies."""
        statements = self.run("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY rowid")
        for table in self.run("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid"):
            values = " || ', ' || ".join(self.run(f"SELECT 'quote(' || name || ')' FROM pragma_table_info('{table}')"))
            rows = self.run(f"SELECT {values} FROM {table} ORDER BY rowid")
            statements += [f"INSERT INTO {table} VALUES ({row})" for row in rows]
        return "".join(f"{statement};\n" for statement in ["BEGIN", *statements, "COMMIT"])


@dataclass(frozen=True)
class PostgresDatabase:
    url: str
    name = "postgres"

    def run(self, statement: str) -> list[str]:
        """A line for each row."""
        return output_of([program("psql"), "-XAtq", "--command", statement, self.url]).splitlines()

    def dump(self) -> str:
        dump = output_of([program("pg_dump"), "--inserts", "--no-owner", "--no-privileges", self.url])
        # Only psql knows the first two, and only PostgreSQL 17 and later the last.
        return re.sub(r"^(\\restrict|\\unrestrict|SET transaction_timeout) .*\n", "", dump, flags=re.MULTILINE)


Database = SqliteDatabase | PostgresDatabase
