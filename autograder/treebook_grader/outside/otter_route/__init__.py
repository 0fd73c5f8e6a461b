"""Autograder zips, which Gradescope and `otter run` hand back to our own grader."""
