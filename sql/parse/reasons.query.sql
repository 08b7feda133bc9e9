-- One row per candidate of the responses in `chosen`, with its rule's strength and its veto's meaning.
select found.*, strength, meaning
from explained(chosen) as found
join (select row_id, kind from chosen) using (row_id)
left join own_rules using (kind, rule)
left join own_vetoes using (kind, veto)
order by row_id, start, stop, rule
