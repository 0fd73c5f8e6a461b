"""The worker: the only code of the grader that shares a process with a student's. It holds no secret."""
