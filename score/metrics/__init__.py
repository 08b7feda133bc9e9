"""The figures of a run, and the warnings that go with them."""
