"""What the viewer's pages hold, and whom it answers."""

import html
import re

import pytest

from support.reports import full_rows, graded_rows
from support.rows import prompt_rows, write_archive


def text(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def links(reply, start):
    return [html.unescape(link).split("#")[0] for link in re.findall(f'href="({start}[^"]*)"', reply.text)]


def items(reply):
    return [re.search("item=([^&]*)", link)[1] for link in links(reply, "/item")]


def test_every_figure_leads_to_the_rows_behind_it(viewer):
    rows = prompt_rows("BBB", item="steady", category="art") + prompt_rows(["B", "C", None], category="law")
    client = viewer(rows)
    found = {link: items(client.get(link)) for link in links(client.get("/"), r"/rows\?")}
    key = "/rows?run=rows&dataset=default&arm=prompt"
    assert found[key] == ["q"] * 3 + ["steady"] * 3
    assert found[f"{key}&unstable=1"] == ["q"] * 3
    assert found[f"{key}&status=unparsed"] == ["q"]
    assert found[f"{key}&variant=1&seed=0"] == ["q", "steady"]
    assert found[f"{key}&category=art"] == ["steady"] * 3


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("run=a&status=wrong", ["q1"]),
        ("status=correct", ["q0", "q0", "q2"]),
        ("changed=1", ["q2", "q2"]),
        ("text=ANSWER+IS+c&run=b", ["q1", "q2"]),
        ("text=.*", []),
        ("text=%27+or+true+--", []),
        ("item=q1&rule=stated", ["q1", "q1"]),
    ],
)
def test_the_address_holds_the_filter(viewer, query, expected):
    client = viewer(graded_rows("a", [1, 0, 1]) + graded_rows("b", [1, 0, 0]))
    assert items(client.get(f"/rows?{query}")) == expected


def test_pages_hold_each_row_once(viewer):
    client = viewer(graded_rows("a", [1] * 95))
    listed = [item for page in (1, 2, 3) for item in items(client.get(f"/rows?page={page}"))]
    assert sorted(listed) == sorted(f"q{n}" for n in range(95))
    assert "95 responses" in text(client.get("/rows"))


def test_an_item_shows_each_condition_as_it_was_asked(viewer, tmp_path):
    write_archive(tmp_path / "run", lambda item, arm, variant, seed: "B")
    reply = viewer(tmp_path / "run").get("/item?dataset=d&item=q0")
    assert reply.text.count("<article") == 3 + 4 + 2
    assert "order B Prompt Q0? A Paris B Madrid gold chosen C Rome D Oslo correct read B" in text(reply)
    assert reply.text.count("<mark>answer is B</mark>") == 9


def test_thinking_is_folded_and_math_is_drawn(viewer):
    response = r"<think>It costs $5 and $6.</think>So $x^2$ is \boxed{\frac{1}{2}}."
    client = viewer([{"item": "q", "kind": "math", "gold": "0.5", "response": response}])
    page = client.get("/item?dataset=default&item=q").text
    thinking, rest = page.split('<details class="thinking">')[1].split("</details>", 1)
    assert "It costs $5 and $6." in thinking
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in rest
    assert re.search("<mark><math.*<mfrac>", rest)
    assert "<math" not in client.get("/item?dataset=default&item=q&raw=1").text


def test_lost_items_come_first_then_gained_then_changed(viewer):
    a, b = graded_rows("a", [1, 0, 0, 1]), graded_rows("b", [1, 0, 1, 0])
    b[1]["response"] = "The answer is D."
    client = viewer(a + b)
    assert items(client.get("/compare")) == ["q3", "q2", "q1", "q0"]
    assert "1 lost 1 gained 1 changed 1 same" in text(client.get("/compare"))
    assert items(client.get("/compare?a=b&b=a&change=lost")) == ["q2"]


def test_the_same_option_under_another_letter_is_no_change(viewer):
    client = viewer(full_rows("a", skill=1, items=2) + full_rows("b", skill=1, items=2))
    assert items(client.get("/rows?unstable=1")) == items(client.get("/rows?changed=1")) == []


def test_quantized_pairs(viewer, shared):
    client = viewer(shared / "data/archives/quantized_pairs.jsonl.gz")
    reply = client.get("/compare?a=Qwen2.5-3B-Instruct-fp16&b=Qwen2.5-3B-Instruct-int4")
    assert "167 lost 93 gained 82 changed 2,619 same" in text(reply)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_other_hosts_and_origins_are_refused(viewer, headers):
    client = viewer(graded_rows("a", [1]))
    for reply in (client.get("/rows", headers=headers), client.post("/label", headers=headers)):
        assert reply.status_code in (400, 403)
        assert re.search("not trusted|own pages", reply.text)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("/rows?seed=x", "whole number"),
        ("/rows?page=-1", "Pages run from 1"),
        ("/item?dataset=quiz&item=none", "no item 'none'"),
        ("/compare?a=none", "no run called 'none'"),
    ],
)
def test_a_bad_address_gets_a_message(viewer, page, message):
    reply = viewer(graded_rows("a", [1])).get(page)
    assert (reply.status_code, reply.mimetype) == (400, "text/plain")
    assert message in reply.text


def test_the_parser_explains_itself(viewer):
    client = viewer(graded_rows("a", [1], response="If the answer is A, it fails. The answer is B."))
    [link] = re.findall('data-from="([^"]*)"', client.get("/rows").text)
    first, second = client.get(link).text.split("<li>")[1:]
    assert ("supposed" in first, "<b>A</b>" in first) == (True, True)
    assert (">won<" in second, "<b>B</b>" in second) == (True, True)


def test_a_rule_is_tried_and_changes_no_figure(viewer):
    responses = ["Tick{B}", "The answer is C.", "The answer is C. No, Tick{B}", "Who knows."]
    client = viewer(
        [row | {"response": text} for row, text in zip(graded_rows("a", [1] * 4), responses, strict=True)]
    )
    before = client.get("/rows").text
    reply = client.get("/rule", query_string={"pattern": r"Tick\{([A-D])\}"})
    assert items(reply) == ["q2", "q0"]
    assert "It would change 2 responses 1 of them had another answer." in text(reply)
    assert r"--rule 'Tick\{([A-D])\}'" in text(reply)
    assert client.get("/rows").text == before


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("Tick(", "not an RE2 pattern"),
        ("/etc/hostname", "needs parentheses"),
        ("(x)'; select 1; --", "change 0"),
    ],
)
def test_a_rule_is_only_ever_a_pattern(viewer, pattern, message):
    assert message in text(viewer(graded_rows("a", [1])).get("/rule", query_string={"pattern": pattern}))


def test_no_rule_is_tried_beside_a_parser_that_takes_none(viewer):
    client = viewer(graded_rows("a", [1], response="Tick{B}"), parser="strict")
    assert "cannot be used with strict" in text(client.get("/rule", query_string={"pattern": "Tick.(B)"}))


def test_runs_are_paired_and_items_lost_as_in_a_report(viewer):
    def rows(run, prompts, seed, last_question, **extra):
        return [
            *prompt_rows(prompts, "q0", run=run, **extra),
            *prompt_rows([seed], "q0", run=run, arm="seed", **extra),
            *prompt_rows("C", "q1", run=run, question="Where?", dataset="other", **extra),
            *prompt_rows(seed, "q2", run=run, question=last_question, dataset="other", **extra),
        ]

    # In q0, b gains two of three prompts and loses its one seed. It gives no options, and has another q2.
    client = viewer(rows("a", "BCC", "B", "Which?") + rows("b", "BBB", "C", "Why?", options=None))
    page = text(client.get("/compare"))
    assert "1 lost 0 gained 0 changed 1 same" in page
    assert "right 66.7% of the time, now 50.0% a seed 0 correct" in page
    assert "6 responses" in text(client.get("/rows?changed=1"))
