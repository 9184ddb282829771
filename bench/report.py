#!/usr/bin/env python3
"""Prints the results of `./run bench --json FILE` as Markdown, and draws their ratios."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from chart import Bar, draw
from results import Cell, Results, Table, load, text


def markdown(table: Table) -> str:
    rows: list[Sequence[Cell]] = [table.columns, ["---"] * len(table.columns), *table.rows]
    lines = ("| " + " | ".join(map(text, row)) + " |" for row in rows)
    return "\n".join([f"{table.title}:", "", *lines])


def bars(results: Results) -> dict[str, list[Bar]]:
    groups = {
        f"{table.title.removesuffix(', ms')}: {name.removeprefix('Ratio ')}": [
            Bar(*item) for item in table.column(name).items()
        ]
        for table in results.tables
        for name in table.charted
    }
    groups["The goals"] = [
        Bar(score.work, score.ratio, score.goal)
        for score in results.scores
        if score.ratio and not isinstance(score.goal, str)
    ]
    return {heading: group for heading, group in groups.items() if group}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="several are taken together")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()

    results = Results()
    for path in options.files:
        results.extend(load(path))
    print(*map(markdown, [results.summary(), *results.tables]), sep="\n\n", end="\n\n")
    for line in dict.fromkeys(results.setting + results.notes + results.faults):
        print(f"- {line}")
    if options.chart:
        if not (groups := bars(results)):
            parser.error("these results have no ratios to draw")
        options.chart.write_text(draw(groups))


if __name__ == "__main__":
    main()
