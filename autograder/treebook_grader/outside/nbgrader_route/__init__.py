"""Lessons as nbgrader assignments, and marking in its formgrader. docs/nbgrader.md is the manual."""
