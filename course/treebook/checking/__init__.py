"""How an answer is examined. The notebook and the grader share this code, so they cannot disagree."""
