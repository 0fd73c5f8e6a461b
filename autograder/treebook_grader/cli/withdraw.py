"""treebook withdraw"""

from treebook_grader.cli.choose import deciding_command

command = deciding_command("withdrawn", "Stop a hand-in from counting, until it is chosen.")
