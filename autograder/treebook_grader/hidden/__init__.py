"""The hidden tests: one module per lesson, each with a `tests` object."""
