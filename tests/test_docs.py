"""The manual stays true to the product. STEADY_WRITE_DOCS=1 rewrites its generated parts."""

import os
import re
from collections import defaultdict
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


def flags_of(context):
    """Each flag that `--help` lists, by the name and text that it has there."""
    options = [flag for flag in context.command.params if isinstance(flag, click.Option) and not flag.hidden]
    flags = {flag.get_help_record(context): flag for flag in options}
    return {record: flag for record, flag in flags.items() if f"  {record[0]}" in context.get_help()}


def command_reference(monkeypatch):
    """Every command's help, less the flags that another has in the same words. Those follow, once."""
    commands = {context: flags_of(context) for context in contexts()}
    takers, shared = defaultdict(list), defaultdict(list)
    for context, flags in commands.items():
        for record in flags:
            takers[record].append(f"`{context.command_path.removeprefix('steady ')}`")
    for record, names in takers.items():
        if len(names) > 1:
            shared[", ".join(names)].append(record)

    parts = [
        "# Commands\n",
        "This is the `--help` of every command. A flag that several commands take is described once, under\n"
        "[Shared flags](#shared-flags).\n",
        'For shell completion, add `eval "$(_STEADY_COMPLETE=bash_source steady)"` to `~/.bashrc`. For zsh,\n'
        "write `zsh_source` in `~/.zshrc`.\n",
    ]
    for context, flags in commands.items():
        left_out = [flag for record, flag in flags.items() if len(takers[record]) > 1]
        for flag in left_out:
            monkeypatch.setattr(flag, "hidden", True)
        context.help_option_names = []
        parts.append(f"## {context.command_path}\n\n```\n{context.get_help()}\n```\n")
        if left_out:
            parts.append("It also takes [shared flags](#shared-flags).\n")
    parts.append("## Shared flags\n")
    for names, records in shared.items():
        formatter = click.HelpFormatter(width=100)
        formatter.write_dl(records)
        parts.append(f"For {names}:\n\n```\n{formatter.getvalue()}```\n")
    return "\n".join(parts)


def test_the_command_reference_is_current(monkeypatch):
    reference = command_reference(monkeypatch)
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


def anchors(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_sections_lead_to_headings():
    broken = [
        (page.name, name, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
        if anchor not in anchors(page.parent / name if name else page)
    ]
    assert broken == []


def test_the_readme_names_every_extra():
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    table = project.partition("[project.optional-dependencies]")[2].partition("\n\n")[0]
    extras = re.findall(r"^(\w+) = ", table, re.MULTILINE)
    assert extras
    assert [name for name in extras if f"`{name}`" not in PAGES[0].read_text(encoding="utf-8")] == []
