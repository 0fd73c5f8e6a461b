"""The known mistakes and their advice: one module per lesson, each with a `mistakes` object."""
