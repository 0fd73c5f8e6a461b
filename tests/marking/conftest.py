import re
from itertools import count
from types import SimpleNamespace

import pytest

from marking_samples import grade, page_of, published, save


@pytest.fixture
def graded(tmp_path):
    """Gives the row of grades.csv that a result and its marks come to, with the student's page and its comments."""
    folders = count()

    def publish(now, *records, student="ada", **options):
        out = grade(tmp_path / str(next(folders)), {student: now}, **options)
        save(out, *records)
        row, page = published(out)[student], page_of(out, student)
        scores = {name: float(cell) if cell else None for name, cell in row.items() if name.endswith("score")}
        comments = re.findall(r'(?s)<div class="comment">.*?<div class="prose">(.*?)</div>', page)
        comments = [" ".join(re.sub("<.*?>", " ", each).split()) for each in comments]
        return SimpleNamespace(**row | scores, page=page, comments=comments)

    return publish
