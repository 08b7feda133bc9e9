"""TriviaQA, NQ-open and SQuAD 2.0. Their test answers are secret, so the validation split is evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..benchmark import Benchmark, Question, Row, accepted_answers, preferring, with_passage


def _answerable(row: Row, text: str, answers: Iterable[str], item_id: str | None = None) -> Question:
    gold, aliases = accepted_answers(answers)
    if gold in ("", "<unk>"):
        raise row.error("this question has no answer, as in the secret test split. Use the validation split.")
    return Question(text, gold, aliases=aliases, id=item_id)


def _read_triviaqa(row: Row) -> Iterator[Question]:
    if isinstance(row.record.get("answer"), dict):
        answer = row.inner(row.record["answer"])
        answers = [answer.optional("value") or "", *answer.texts("aliases")]
    else:
        answers = [row.text("answer"), *row.texts("aliases")]
    # llm-foundry's copy has only a finished prompt.
    text = row.text("question", "context").removeprefix("Question: ").removesuffix("\nAnswer:")
    yield _answerable(row, text, answers, row.optional("question_id", "questionid"))


TRIVIAQA = Benchmark(
    "triviaqa",
    "qa",
    hub=(("mandarjoshi/trivia_qa", "rc.nocontext"),),
    columns=("question", "question_id", "questionid", "context", "answer", "aliases"),
    read=_read_triviaqa,
    test_split="validation",
    dev_split="train",
    repeats_ids=True,  # once for web evidence and once for Wikipedia
    choose_files=lambda paths: preferring(paths, "rc.nocontext"),
)


def _read_nq_open(row: Row) -> Iterator[Question]:
    yield _answerable(row, row.text("question"), row.texts("answer"))


NQ_OPEN = Benchmark(
    "nq_open",
    "qa",
    hub=(("google-research-datasets/nq_open", None),),
    columns=("question", "answer"),
    read=_read_nq_open,
    test_split="validation",
    dev_split="train",
    choose_files=lambda paths: [path for path in paths if "efficientqa" not in path.name],
)


def _read_squad(row: Row) -> Iterator[Question]:
    """A row of the hub's layout is a question, and one of the native layout an article."""
    title = row.optional("title")
    if "paragraphs" not in row.record:
        yield _squad_question(
            row, title, row.text("context"), row.inner(row.record.get("answers")).texts("text")
        )
        return
    for paragraph in row.inner_rows("paragraphs"):
        for asked in paragraph.inner_rows("qas"):
            answers = [answer.text("text") for answer in asked.inner_rows("answers")]
            yield _squad_question(asked, title, paragraph.text("context"), answers)


def _squad_question(row: Row, title: str | None, passage: str, answers: list[str]) -> Question:
    gold, aliases = accepted_answers(answers)
    text = with_passage(passage, row.text("question"))
    return Question(text, gold, aliases=aliases, category=title, passage=passage, id=row.optional("id"))


SQUAD2 = Benchmark(
    "squad2",
    "qa",
    hub=(("lighteval/squad_v2", None),),
    columns=("id", "title", "context", "question", "answers", "paragraphs"),
    read=_read_squad,
    test_split="validation",
    dev_split="train",
)
