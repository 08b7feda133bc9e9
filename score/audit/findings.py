"""Everything that an audit reports, as lists of flat records."""

from __future__ import annotations

from typing import Any

from ...common.text import counted
from ...sql import catalog as sql
from .excerpts import excerpt
from .proposals import propose_rules
from .ranking import Ranking
from .session import AuditSession, Record

_FIGURES = (
    "run", "dataset", "arm", "parser", "parser_version", "items", "accuracy", "accuracy_range",
    "noise_range", "variant_effect_p", "cr", "cr_parsed", "unparsed",
)  # fmt: skip


def findings(session: AuditSession, examples: int) -> dict[str, Any]:
    """What `steady audit --format json` prints."""
    ranking = Ranking(session)
    proposals: list[Record] = []

    def meanwhile(parser: str) -> None:
        if parser == "default":
            proposals.extend(propose_rules(session))
        ranking.measure(parser)

    results = [{key: result[key] for key in _FIGURES} for result in session.read_with_all(meanwhile)]
    arms = list(dict.fromkeys(_arm(result) for result in results))
    records = session.catalog.records
    document = {
        "parsers": session.parsers,
        "ranking": ranking.records(),
        "results": sorted(results, key=lambda result: (_arm(result)[:2], arms.index(_arm(result)))),
        "rules": records("from audit_rules"),
        "coverage": records("from audit_coverage"),
        "endings": records(sql.text("audit_endings.query"), [examples]),
        "proposals": proposals,
        "comparisons": records("from audit_comparisons"),
        "examples": _excerpted(records(sql.text("audit_examples.query"), [examples])),
        "labels": records("from audit_label_scores"),
        "label_errors": _excerpted(records(sql.text("audit_label_errors.query"), [examples])),
        "faults": records("from audit_faults"),
    }
    warnings = [*session.notes, *ranking.warnings, *_undecided(session, "audit_answer", "between parsers")]
    warnings += _undecided(session, "audit_label", "with labels")
    return {**document, "warnings": list(dict.fromkeys(warnings))}


def _arm(result: Record) -> tuple[str, str, str]:
    return result["run"], result["dataset"], result["arm"]


def _excerpted(rows: list[Record]) -> list[Record]:
    for row in rows:
        row["excerpt"] = " ".join(excerpt(row.pop("response"), row["matched"], 60).split())
    return rows


def _undecided(session: AuditSession, name: str, what: str) -> list[str]:
    pairs = session.catalog.records(f"from {name}_verdicts where verdict in ('timeout', 'error')")
    if not pairs:
        return []
    return [f"{counted(len(pairs), 'math comparison')} {what} could not be decided, and counted as unequal."]
