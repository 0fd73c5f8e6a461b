"""Running a student's code in a confined process, finding the answers in it and calling them."""
