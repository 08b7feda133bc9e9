-- Rewrites a math gold as the answer that it ends in, where that stands on a last line such as `A: 18` or `# 18`.
update staged_rows
set gold = regexp_extract(gold, '([^\n:#]+)$', 1).trim()
where kind = 'math' and regexp_matches(gold, '(?i)(^|\n) *(#{1,3}|(a|ans|answer|final answer) *:) *[^\n:#]+$')
    and not regexp_matches(gold, '\\boxed|^#[A-Z]')  -- #N/A is a spreadsheet's error
