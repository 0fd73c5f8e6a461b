"""What the grader needs of the kit before its workers start loads no large library."""

import subprocess
import sys

CODE = """
import sys, treebook, treebook.catalogue, treebook.evidence, treebook.kinds.written, treebook.checking.libraries
from treebook.checking.statements import statements_in
assert statements_in("x = 1")[0].binds == {"x"}
print(*sorted(sys.modules.keys() & {"numpy", "pandas", "matplotlib", "IPython", "psutil"}))
"""


def test_the_kits_records_and_parsing_load_no_large_library():
    assert subprocess.check_output([sys.executable, "-c", CODE], text=True).split() == []
