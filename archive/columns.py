"""The columns of a run's tables, each with its DuckDB type."""

# What tells one row of generations from another.
KEY = {"dataset": "varchar", "item": "varchar", "arm": "varchar", "variant": "varchar", "seed": "bigint"}
# Who answered, as a server's reply names them.
SERVED_BY = dict.fromkeys(("served_model", "provider", "fingerprint"), "varchar")
# What a row has from its request, and so shares with every other row of that request.
OUTCOME = {
    "response": "varchar",
    "finish_reason": "varchar",
    "prompt_tokens": "bigint",
    "completion_tokens": "bigint",
    "reasoning": "varchar",
    "token_logprobs": "double[]",
    "option_logprobs": "double[]",
    "prompt_id": "varchar",
    "request_id": "varchar",
    **SERVED_BY,
}
GENERATIONS = {
    **KEY,
    **OUTCOME,
    "option_order": "bigint[]",
    "option_lengths": "double[]",
    "option_labels": "varchar[]",
    "question": "varchar",
    "options": "varchar[]",
}
ITEMS = {
    **dict.fromkeys(("dataset", "item", "kind", "category", "cluster", "question", "gold"), "varchar"),
    "options": "varchar[]",
    "aliases": "varchar[]",
    "wordings": "varchar[]",
    "translations": "struct(language varchar, question varchar, options varchar[])[]",
}
PROMPTS = {"prompt_id": "varchar", "text": "varchar", "messages": "struct(role varchar, content varchar)[]"}

TABLES = {"items": ITEMS, "generations": GENERATIONS, "prompts": PROMPTS}
