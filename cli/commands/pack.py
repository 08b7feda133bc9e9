from __future__ import annotations

from pathlib import Path

import click

from ...common.text import counted
from ..output import note, warn


@click.command("pack")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="A new folder.")
def command(run: Path, out: Path) -> None:
    """Copy a run as zstd Parquet, which scores the same.

    The run itself is left as it is. A packed run cannot be resumed.
    """
    from ...score.packing import pack

    packed = pack(run, out)
    warn(packed.warnings)
    note(
        f"Packed {counted(packed.rows, 'row')} into {out}: "
        f"{packed.bytes_after / 1e6:,.2f} MB, from {packed.bytes_before / 1e6:,.2f} MB."
    )
