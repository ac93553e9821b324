"""Checks with polars and pyarrow that a table which is split in two keeps its types and values.

"halves.py write FOLDER" writes the tables. "halves.py check FOLDER" compares each table
with TABLE.kept, which is to hold its first row, its third and so on, and with TABLE.removed.
TABLE.none is to hold no row.
"""

import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(9)
URLS = [f"https://a.example/{'removed' if i % 2 else 'kept'}/{i}" for i in ROWS]
WORDS = [["en", "de", None][i % 3] for i in ROWS]
# The fourth row alone has the last level, and is removed.
LEVELS = ["unused", "low", "/removed/"]
TIMES = [datetime(2025, 3, 1 + i, tzinfo=UTC) for i in ROWS]
AGENTS = "disallowed_agents"


def write_with_polars(folder: Path) -> None:
    table = pl.DataFrame(
        {
            "url": URLS,
            "category": pl.Series(WORDS, dtype=pl.Categorical),
            "enum": pl.Series(WORDS, dtype=pl.Enum(["fr", "de", "en"])),
            "nothing": pl.Series([None for _ in ROWS], dtype=pl.Categorical),
            "tags": pl.Series([[w, "x"] for w in WORDS], dtype=pl.List(pl.Categorical)),
            "links": pl.Series([[u] for u in URLS], dtype=pl.List(pl.Categorical)),
            "level": pl.Series(
                [LEVELS[1 + (i == 3)] for i in ROWS], dtype=pl.Enum(LEVELS)
            ),
            "hash": pl.Series([i << 100 for i in ROWS], dtype=pl.Int128),
            "seen": pl.Series(TIMES).dt.convert_time_zone("Asia/Tokyo"),
            "page": [{"text": w and w * 20, "ok": w == "en"} for w in WORDS],
            "pair": pl.Series([[i, -i] for i in ROWS], dtype=pl.Array(pl.Int8, 2)),
        }
    )
    table.write_parquet(folder / "polars.parquet", row_group_size=4)
    table.write_ipc(folder / "polars.arrow", compression="zstd")
    table.write_ipc_stream(folder / "polars.arrows")


def write_with_pyarrow(folder: Path) -> None:
    amounts = [Decimal(i) / 4 for i in ROWS]
    table = pa.table(
        {
            "small": pa.array(amounts, pa.decimal32(7, 2)),
            "url": URLS,
            "medium": pa.array(amounts, pa.decimal64(15, 2)),
            "seen": pa.array(TIMES, pa.timestamp("ms", "Asia/Tokyo")),
            "category": pa.array(WORDS).dictionary_encode(),
            "source": pa.array(URLS).dictionary_encode(),
            "map": pa.array(
                [{"k": w} for w in WORDS], pa.map_(pa.string(), pa.string())
            ),
            "null": pa.nulls(len(ROWS)),
            AGENTS: list(ROWS),
        },
        metadata={"licence": "CC0"},
    )
    pq.write_table(table, folder / "pyarrow.parquet")
    codes = pa.array([i % 3 % 2 for i in ROWS], pa.int8())
    members = [pa.array(ROWS), pa.array(WORDS)]
    for name, column in {
        "lists": pa.array([list(range(i % 4)) for i in ROWS], pa.list_view(pa.int8())),
        "sparse": pa.UnionArray.from_sparse(codes, members),
        "dense": pa.UnionArray.from_dense(codes, pa.array(ROWS, pa.int32()), members),
        "runs": pa.RunEndEncodedArray.from_arrays([3, 4, 9], ["a", None, "b"]),
    }.items():
        table = table.append_column(name, column)
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    for name, start in {
        "pyarrow.arrow": pa.ipc.new_file,
        "pyarrow.arrows": pa.ipc.new_stream,
    }.items():
        with start(folder / name, table.schema, options=options) as writer:
            writer.write_table(table, max_chunksize=4)


def write_changing_dictionaries(folder: Path) -> None:
    """Writes a stream that replaces its dictionary, and a file that extends it."""
    kind = pa.dictionary(pa.int8(), pa.string())
    schema = pa.schema({"url": kind}, metadata={"licence": "CC0"})
    with pa.ipc.new_stream(folder / "replaced.arrows", schema) as writer:
        for i in range(0, len(URLS), 3):
            writer.write(pa.record_batch([pa.array(URLS[i : i + 3], kind)], schema))
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
    with pa.ipc.new_file(folder / "extended.arrow", schema, options=options) as writer:
        for i in ROWS:
            urls = pa.DictionaryArray.from_arrays(pa.array([i], "int8"), URLS[: i + 1])
            writer.write(pa.record_batch([urls], schema))


def read(table: Path, half: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Returns the types and the rows, as the library that wrote the table reads them."""
    path = f"{table}{half}"
    if table.stem == "polars":
        readers: Any = {
            ".parquet": pl.read_parquet,
            ".arrow": pl.read_ipc,
            ".arrows": pl.read_ipc_stream,
        }
        frame = readers[table.suffix](path)
        return dict(frame.schema), frame.to_dicts()
    if table.suffix == ".parquet":
        data = pq.read_table(path)
    else:
        data = (pa.ipc.open_file if table.suffix == ".arrow" else pa.ipc.open_stream)(
            path
        ).read_all()
    data.validate(full=True)
    assert data.schema.metadata[b"licence"] == b"CC0", path
    return {field.name: field.type for field in data.schema}, data.to_pylist()


def check(table: Path) -> None:
    types, rows = read(table, "")
    kept_types = types | ({"level": pl.Enum(LEVELS[:2])} if "level" in types else {})
    assert read(table, ".kept") == (kept_types, rows[::2]), table
    assert read(table, ".none")[1] == [], table
    removed_types, removed = read(table, ".removed")
    assert removed_types | {AGENTS: None} == types | {AGENTS: None}, table
    agents = [["GPTBot", "CCBot"], [], ["GPTBot"], ["GPTBot", "CCBot"]]
    assert removed == [
        row | {AGENTS: a} for row, a in zip(rows[1::2], agents, strict=True)
    ], table


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "write":
        write_with_polars(folder)
        write_with_pyarrow(folder)
        write_changing_dictionaries(folder)
    else:
        for kept in folder.glob("*.kept"):
            check(kept.with_suffix(""))
