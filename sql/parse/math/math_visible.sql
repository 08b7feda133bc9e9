-- One response without its thinking, which is marked as it is in a multiple-choice response.
create macro math_visible(response) as without_thinking(response, null);
