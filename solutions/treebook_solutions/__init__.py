"""The answers: one module per lesson, and the lessons' prose under lessons/."""
