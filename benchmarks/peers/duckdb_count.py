"""duckdb_count.py CSV SQL: the number that the SQL gives, with the file as the table `edge(a, b)`."""

import json
import sys

import duckdb


def main(file: str, sql: str) -> None:
    database = duckdb.connect()
    database.execute("CREATE TABLE edge(a, b) AS FROM read_csv(?, header = true)", [file])
    print(json.dumps({"Pairs": database.execute(sql).fetchall()[0][0]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
