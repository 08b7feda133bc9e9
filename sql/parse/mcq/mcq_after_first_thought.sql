-- The response without the `<think>` block that it opens with, or that its chat template opened. A reasoning
-- model writes nearly all its text there, so cutting it first spares every pattern the bulk of the work.
-- mcq_without_thinking deals with all other thinking.
create macro mcq_after_first_thought(response) as
    case
        when not contains(response, '</think>') then response
        when if(starts_with(response, '<think>'), false, regexp_matches(response, mcq_think_start())) then response
        else chr(10) || substring(response, instr(response, '</think>') + length('</think>'))
    end;
