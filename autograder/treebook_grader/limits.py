"""What one submission may use. Every default is far above honest work."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, PositiveFloat, PositiveInt

# A worker is measured twenty times a second, so luck would decide who meets a shorter limit.
Seconds = Annotated[PositiveFloat, AfterValidator(lambda seconds: max(seconds, 0.2))]


class Limits(BaseModel, frozen=True, extra="forbid"):
    # For each top-level statement of a cell.
    cell_cpu_seconds: Seconds = 10
    call_cpu_seconds: Seconds = 5
    # The backstop for code that sleeps or blocks. Time spent waiting for a busy processor does not count.
    wall_seconds: Seconds = 30
    # Computing and sleeping together, over all of a submission's cells and calls.
    submission_cpu_seconds: PositiveFloat = 300
    # On top of what Python and the loaded libraries take.
    memory_mb: PositiveInt = 1024
    disk_mb: PositiveInt = 100
    processes: PositiveInt = 64
    # The largest result of one call. Printed output is thrown away, so it needs no limit.
    output_mb: PositiveFloat = 8
    # A notebook's file, outputs and all. They are dropped while it is read.
    notebook_mb: PositiveFloat = 500
    # The modules and data handed in beside one notebook, together.
    own_files_mb: PositiveFloat = 20
    own_files: PositiveInt = 200
    archive_mb: PositiveFloat = 8192
    archive_files: PositiveInt = 200_000
