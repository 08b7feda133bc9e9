"""The wording around a question: instructions, examples and the chat template."""
