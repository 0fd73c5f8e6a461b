"""Outside systems that hand execution to our grader: nbgrader, and Otter for Gradescope."""
