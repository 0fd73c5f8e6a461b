"""The folded cell that opens every notebook: it finds the kit, or unpacks it, and says which lesson this is."""

from treebook_grader.work import Cell

OPENING_ID = "treebook_begin"
_MARK = "# treebook:"

_CELL = """\
{mark} run this cell first. It sets up the lesson's checks and data.
# @title Run this cell first
import sys

if sys.version_info < (3, 11):
    raise RuntimeError("These lessons need Python 3.11 or newer, and this is %d.%d." % sys.version_info[:2])
{finding}
from treebook import begin, check, hint, ready, show_problem

begin("{stem}")"""

_NEARBY = """
from importlib.util import find_spec
from pathlib import Path

if not getattr(find_spec("treebook"), "origin", None):
    sys.path += [str(folder) for folder in Path.cwd().parents if (folder / "treebook_data").is_dir()]
if not getattr(find_spec("treebook"), "origin", None):
    raise RuntimeError(
        "This notebook needs the folder `treebook` that came with it. Move the notebook back beside that folder. "
        "Then choose Kernel > Shut Down Kernel (a restart is not enough), close the notebook and open it again."
    )
"""

_PACKED = """
if "treebook" not in sys.modules:
    import base64, io, tempfile, zipfile

    sys.path.insert(0, tempfile.mkdtemp(prefix="treebook-kit-"))
    zipfile.ZipFile(io.BytesIO(base64.b64decode("{packed}"))).extractall(sys.path[0])
"""


def opening(stem: str, packed_kit: str = "") -> Cell:
    """`packed_kit` is a zip in base 64, for a notebook that stands alone."""
    finding = _PACKED.format(packed=packed_kit) if packed_kit else _NEARBY
    return Cell("code", _CELL.format(mark=_MARK, finding=finding, stem=stem), OPENING_ID)


def is_opening(cell: Cell) -> bool:
    return cell.id == OPENING_ID or cell.source.startswith(_MARK)
