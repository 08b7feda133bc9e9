-- One row per run and dataset: the arms that it has, and a fingerprint of the items and golds in its baseline.
with fingerprints as (
    select run, dataset, bit_xor(hash(item || chr(31) || gold_choice)) as fingerprint
    from baseline_confidences
    group by run, dataset
)

select run, dataset, list(distinct arm) as arms, fingerprint
from conditions
left join fingerprints using (run, dataset)
group by run, dataset, fingerprint
order by run, dataset
