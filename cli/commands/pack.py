from __future__ import annotations

import click

from ...common.text import counted
from ..output import note, warn


@click.command("pack")
@click.argument("run")
@click.option(
    "--out", required=True, metavar="DIR", help="A new folder, here or at a URL such as s3://bucket/llama."
)
def command(run: str, out: str) -> None:
    """Copy a run as zstd Parquet, which scores the same.

    The run itself is left as it is. A packed run cannot be resumed.
    """
    from ...common.remote import shown
    from ...score.packing import pack

    packed = pack(run, out)
    warn(packed.warnings)
    note(
        f"Packed {counted(packed.rows, 'row')} into {shown(out)}: "
        f"{packed.bytes_after / 1e6:,.2f} MB, from {packed.bytes_before / 1e6:,.2f} MB."
    )
