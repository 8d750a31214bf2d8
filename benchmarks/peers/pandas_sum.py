"""pandas_sum.py JSONL: the total amount of each region."""

import json
import sys

import pandas


def main(file: str) -> None:
    totals = pandas.read_json(file, lines=True).groupby("region")["amount"].sum()
    for region, total in totals.items():
        print(json.dumps({"Region": region, "Total": total}))


if __name__ == "__main__":
    main(*sys.argv[1:])
