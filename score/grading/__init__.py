"""From a response to an answer and its verdict."""
