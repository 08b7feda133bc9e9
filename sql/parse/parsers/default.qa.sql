-- One row per response that holds a short answer, or says that the question has none.
-- version: 3
from qa_short_answers(responses)
