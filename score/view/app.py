"""The pages' addresses, and who may ask for them."""

from __future__ import annotations

import functools
import threading
from pathlib import Path
from typing import Any

import flask
from flask import abort, g, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from ...common.errors import InputError, SteadyError
from ...common.labels import LETTERS
from ...common.text import counted, printable
from ..audit.listing import Filter, condition, filter_values, matching, with_texts
from ..metrics.columns import filled, legend_in_prose, percent
from ..metrics.results import RESULT_COLUMNS
from ..session import Session
from . import pages
from .labels import LabelFile
from .markup import marked_up

ROWS_A_PAGE = 40
_MOST_CANDIDATES = 200
_LAST_PAGE = 25_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(session: Session, labels: Path, *, average: str | None = None) -> flask.Flask:
    """Does the slow work, of parsing and scoring, before it returns."""
    label_file = LabelFile(labels)
    catalog = session.catalog
    scores = session.scores(average=average)
    categories = catalog.records("from category_results")
    values = filter_values(catalog)
    try_rule = functools.lru_cache(maxsize=1)(session.try_rule)  # for its later pages
    session.explain(0)  # compiles the rules, so that the first page need not
    app = _guarded_app()
    app.jinja_env.globals.update(values=values, parser=session.parser, labels_path=str(labels))

    def render(name: str, **content: Any) -> str:
        labelled = label_file.labels()
        return flask.render_template(f"{name}.html", labels=labelled, raw="raw" in request.args, **content)

    @app.get("/")
    def figures() -> str:
        legend = legend_in_prose(filled(RESULT_COLUMNS, scores.results))
        return render(
            "figures", scores=scores, all_columns=RESULT_COLUMNS, legend=legend, categories=categories
        )

    @app.get("/rows")
    def rows() -> str:
        total, found = matching(catalog, _filter(), ROWS_A_PAGE, _skipped(ROWS_A_PAGE))
        return render("rows", rows=with_texts(catalog, found), total=total, size=ROWS_A_PAGE)

    @app.get("/item")
    def item() -> str:
        key = request.args["dataset"], request.args["item"]
        runs, row = request.args.getlist("run"), request.args.get("row", type=int)
        return render("item", item=pages.item(catalog, *key, runs, _number("page"), row))

    @app.get("/compare")
    def compare() -> str:
        runs = values["run"]
        a = request.args.get("a") or runs[0]
        b = request.args.get("b") or next((run for run in runs if run != a), a)
        session.known_runs([a, b])
        change = request.args.get("change") or None
        found = pages.changes(catalog, a, b, _filter(), change, _skipped(pages.ITEMS_A_PAGE))
        return render("compare", a=a, b=b, changes=found, size=pages.ITEMS_A_PAGE)

    @app.get("/why")
    def why() -> str:
        candidates = session.explain(_number("row") or 0).candidates
        return render("why", candidates=candidates, most=_MOST_CANDIDATES)

    @app.get("/rule")
    def rule() -> str:
        if not (pattern := request.args.get("pattern", "")):
            return render("rule", pattern=pattern)
        try:
            trial = pages.trial(catalog, pattern, try_rule(pattern), ROWS_A_PAGE, _skipped(ROWS_A_PAGE))
        except InputError as error:
            return render("rule", pattern=pattern, fault=str(error))
        return render("rule", pattern=pattern, trial=trial, size=ROWS_A_PAGE)

    @app.post("/label")
    def label() -> dict[str, str]:
        found = with_texts(catalog, [_number("row") or 0])
        # A page left open may be older than this server, whose rows have other numbers.
        if not found or found[0]["sample_id"] != request.form["sample_id"]:
            abort(409, "Not saved: this page is out of date. Reload it.")
        return {"label": label_file.put(found[0], request.form["label"])}

    return app


def _guarded_app() -> flask.Flask:
    app = flask.Flask(__name__)
    # Any other name that leads here belongs to someone else's page. Ports are free, for ssh to forward.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=100_000)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "finalize": _shown}
    app.jinja_env.filters.update(percent=percent, counted=counted, marked_up=marked_up)
    app.jinja_env.globals.update(link=_link, letters=LETTERS, parts=pages.parts, excerpt=pages.excerpt)
    app.jinja_env.globals.update(condition=condition, filled=filled)
    one_at_a_time = threading.Lock()  # there is one database connection, and one file of labels

    @app.before_request
    def admit() -> None:
        own = request.host_url.rstrip("/")
        is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        is_followed_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        if request.headers.get("Origin", own) != own or (is_foreign and not is_followed_link):
            abort(403, "Only steady's own pages may ask for this.")
        g.holds_lock = one_at_a_time.acquire()

    @app.teardown_request
    def release(_: BaseException | None) -> None:
        if g.pop("holds_lock", False):
            one_at_a_time.release()

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(SteadyError)
    @app.errorhandler(HTTPException)
    def refuse(error: Exception) -> flask.Response:
        status, text = (error.code, error.description) if isinstance(error, HTTPException) else (400, error)
        return flask.Response(printable(str(text)), status, mimetype="text/plain")

    return app


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _link(page: str | None = None, /, **changes: Any) -> str:
    """The address of `page`; or of this one, with some of its filter changed."""
    kept = {} if page else request.args.to_dict(flat=False)
    query = {name: value for name, value in {**kept, **changes}.items() if value not in (None, "", [""])}
    return flask.url_for(page or str(request.endpoint), **query)


def _filter() -> Filter:
    names = ("run", "dataset", "arm", "variant", "item", "category", "status", "rule", "text")
    texts: dict[str, Any] = {name: request.args.get(name) or None for name in names}
    flags: dict[str, Any] = {name: bool(request.args.get(name)) for name in ("unstable", "changed")}
    return Filter(seed=_number("seed"), **texts, **flags)


def _number(name: str) -> int | None:
    if not request.values.get(name):
        return None
    if (number := request.values.get(name, type=int)) is None or abs(number) >= 2**63:
        abort(400, f"{name} must be a whole number.")
    return number


def _skipped(size: int) -> int:
    if not 1 <= (page := _number("page") or 1) <= _LAST_PAGE:
        abort(400, f"Pages run from 1 to {_LAST_PAGE:,}. Narrow the filter.")
    return (page - 1) * size
