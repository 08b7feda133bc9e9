"""The manual stays true to the product. STEADY_WRITE_DOCS=1 rewrites its generated parts."""

import os
import re
from pathlib import Path

import click

from steady_eval.cli.main import main
from steady_eval.score.metrics.columns import capitalised, columns_of
from steady_eval.score.metrics.results import Result

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def contexts(command=main, name="steady", parent=None):
    context = click.Context(
        command, info_name=name, parent=parent, terminal_width=100, **command.context_settings
    )
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from contexts(command.get_command(context, child), child, context)


def test_the_command_reference_is_current():
    sections = [f"## {context.command_path}\n\n```\n{context.get_help()}\n```\n" for context in contexts()]
    reference = "\n".join(["# Commands\n\nThe `--help` of every command.\n", *sections])
    page = ROOT / "docs" / "commands.md"
    if os.environ.get("STEADY_WRITE_DOCS"):
        page.write_text(reference, encoding="utf-8")
    assert page.read_text(encoding="utf-8").split() == reference.split()


def test_the_table_of_result_columns_is_current():
    rows = [f"| `{each.key}` | {each.label} | {capitalised(each.help)} |\n" for each in columns_of(Result)]
    table = "".join(["| Key | Heading | Meaning |\n| --- | --- | --- |\n", *rows])
    page = ROOT / "docs" / "metrics.md"
    text = page.read_text(encoding="utf-8")
    [written] = re.findall(r"^\| Key \|.*\n(?:\|.*\n)+", text, re.MULTILINE)
    if os.environ.get("STEADY_WRITE_DOCS"):
        page.write_text(text.replace(written, table), encoding="utf-8")
    assert table in page.read_text(encoding="utf-8")


def test_commands_in_the_manual_use_real_flags():
    flags = {
        context.command_path: {name for option in context.command.get_params(context) for name in option.opts}
        for context in contexts()
    }
    unknown = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8").replace("\\\n", " ")
        for command, rest in re.findall(
            r"(?:^|`)(steady (?:engine \w+|[a-z]+)) ([^`\n#|]*)", text, re.MULTILINE
        ):
            used = re.findall(r"(?<!\S)--[a-z-]+", rest)
            unknown += [(page.name, command, flag) for flag in used if flag not in flags.get(command, ())]
    assert unknown == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!http)([^)#\s]+)", page.read_text(encoding="utf-8")) for page in PAGES}
    assert [(p.name, link) for p in PAGES for link in links[p] if not (p.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
