"""Write the same records in each format that steady reads."""

import csv
import io
import json


def csv_text(rows, delimiter=",", **dialect):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", **dialect)
    # Python 3.10's writer refuses NUL.
    writer.writerows([str(cell).replace("\0", "\uf8ff") for cell in row] for row in rows)
    return out.getvalue().replace("\uf8ff", "\0")


def jsonl_text(records, **options):
    return "".join(json.dumps(record, **options) + "\n" for record in records)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_parquet(path, records):
    import duckdb

    source = write(path.parent / ".records.jsonl", jsonl_text(records))
    with duckdb.connect() as connection:
        guessed = connection.read_json(str(source))
        # DuckDB guesses JSON for an empty list's elements, a type that older `datasets` cannot read.
        types = (str(kind).replace("JSON", "VARCHAR") for kind in guessed.types)
        columns = dict(zip(guessed.columns, types, strict=True))
        connection.read_json(str(source), columns=columns).write_parquet(str(path))
    source.unlink()
    return path


def write_workbook(path, **sheets):
    """Each sheet is a list of rows. A cell is a value, or a value and its number format."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 1):
            for place, cell in enumerate(row, 1):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(line, place, value)
                written.number_format = style or written.number_format
    book.save(path)
    return path
