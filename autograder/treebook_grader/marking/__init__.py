"""Marks given by people: how they are kept, what they come to, and the page to give them on. See docs/marking.md."""
