-- One row: a digest of all that scoring reads from a run, whatever the run is called.
select
    count(*) as rows,
    bit_xor(hash(
        dataset, item, arm, variant, seed, kind, category, cluster, question, options, option_order,
        option_labels, gold, aliases, response, finish_reason, option_logprobs, option_lengths, token_logprobs
    )) as digest,
    (select count(*) from staged_items) as items
from generations
