"""What the marking server answers, asked without a browser."""

from urllib.request import ProxyHandler, build_opener

from marking_samples import grade, serving
from treebook_grader.results import LessonResult


def test_the_feedback_on_a_file_of_no_lesson_can_be_seen(tmp_path):
    out = grade(tmp_path, {"ada": LessonResult("", "needs_review", reason="It is a PDF.")})
    with serving(out, "ana") as server:
        address = server.address.replace("/?", "/feedback?lesson=&student=ada&")
        with build_opener(ProxyHandler({})).open(address) as page:
            assert page.status == 200 and b"Ada Made-up" in page.read()
