"""What the benchmarks find, how it is printed, and how it is kept as JSON."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

Cell = str | float | None  # None was not measured
LABEL_WIDTH, CELL_WIDTH = 34, 10
MET, MISSED, WRONG = "met", "MISSED", "WRONG RESULT"


def text(cell: Cell) -> str:
    """Numbers get three significant digits, or all those before the point."""
    if cell is None or isinstance(cell, str):
        return cell or "-"
    if isinstance(cell, int) or cell >= 99.95:
        return f"{cell:,.0f}"
    return f"{cell:#.3g}"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    charted: list[str] = field(default_factory=list)  # the columns of ratios to draw

    def show(self, label: Cell, *cells: Cell) -> None:
        widths = (max(CELL_WIDTH, len(column) + 2) for column in self.columns[1:])
        rest = "".join(text(cell).rjust(width) for cell, width in zip(cells, widths, strict=True))
        print(text(label).ljust(LABEL_WIDTH) + rest, flush=True)

    def add(self, *cells: Cell) -> None:
        self.rows.append(list(cells))
        self.show(*cells)

    def column(self, name: str) -> dict[str, float]:
        """Its numbers, by the labels of their rows."""
        cells = ((row[0], row[self.columns.index(name)]) for row in self.rows)
        return {str(label): cell for label, cell in cells if isinstance(cell, int | float)}


@dataclass
class Score:
    """A line of the summary. A ratio above 1 is in arrayd's favour."""

    work: str
    figure: str
    peer: str
    ratio: float | None
    goal: float | str  # a number is the least ratio
    verdict: str


@dataclass
class Results:
    setting: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # wrong results, and parts that failed

    def table(self, title: str, *columns: str) -> Table:
        """Starts a table, whose rows are printed as they come."""
        table = Table(title, list(columns))
        self.tables.append(table)
        print(f"\n{title}")
        table.show(*columns)
        return table

    def note(self, message: str) -> None:
        self.notes.append(message)
        print(message, flush=True)

    def fault(self, message: str) -> None:
        self.faults.append(message)
        print(message, flush=True)

    def extend(self, other: "Results") -> None:
        for name, items in vars(other).items():
            getattr(self, name).extend(items)

    def passed(self) -> bool:
        return not self.faults and all(score.verdict != MISSED for score in self.scores)

    def summary(self) -> Table:
        table = Table("Summary", ["Work", "arrayd", "Peer", "Ratio", "Goal", "Verdict"])
        for s in self.scores:
            goal = s.goal if isinstance(s.goal, str) else f"{s.goal:g}"
            table.rows.append([s.work, s.figure, s.peer, s.ratio, goal, s.verdict])
        return table

    def show_summary(self) -> None:
        table = self.summary()
        lines = [table.columns, *([text(cell) for cell in row] for row in table.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print(f"\n{table.title}")
        for line in lines:
            print("  ".join(map(str.ljust, line, widths)).rstrip())
        print("", *self.setting, *self.notes, *self.faults, sep="\n", flush=True)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(path: Path) -> Results:
    results = Results(**(saved := json.loads(path.read_text())))
    results.tables = [Table(**table) for table in saved["tables"]]
    results.scores = [Score(**score) for score in saved["scores"]]
    return results
