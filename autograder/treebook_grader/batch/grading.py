"""Giving each work that counts a result under the present tests."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any

from treebook_grader.batch.fingerprints import result_fingerprint
from treebook_grader.batch.jobs import Done, Grader, Job
from treebook_grader.digests import digest_of
from treebook_grader.errors import UserError
from treebook_grader.policy.classlist import ClassList
from treebook_grader.results import LessonResult
from treebook_grader.store.record import Grading, HandIn
from treebook_grader.store.upgrading import carried_over
from treebook_grader.wording import some


class Batch:
    """The work of a class list that has to be graded. It fills in the gradings of that list's record.

    `grader` does the work itself if one worker is enough, and otherwise is the model for the others.
    """

    def __init__(self, class_list: ClassList, grader: Grader, workers: int | None, scheduler: str | None):
        self._store, self._record = class_list.store, class_list.record
        self._grader, self._workers, self._scheduler = grader, workers, scheduler
        self._course, self._confinement = grader.course, grader.confinement
        # These two are by fingerprint, so that identical notebooks are graded once.
        self.to_do, self._stored = dict[str, HandIn](), dict[str, HandIn]()
        self._earlier, hand_ins, self.notes = dict(self._record.gradings), class_list.to_grade(), []
        if unchanged := sum(map(self._reuse, hand_ins)):
            self.notes.append(f"{unchanged} of {len(hand_ins)} were unchanged, and not graded again.")
        if lost := [class_list.owner(each) for each in hand_ins if not self._store.has_work(each.stored_as)]:
            advice = "To have it graded anew, give it again."
            self.notes.append(f"The folder kept no copy of the work of {some(lost)}. {advice}")
        strangers = [self._record.owner_of(each).id for each in self.to_do.values() if not each.is_trusted]
        if strangers and self._confinement == "none":
            raise UserError(
                f"The work of {some(strangers)} in {self._store.folder} has to be graded again, and you have not "
                "trusted it with --unconfined. Leave that option out, or name those files too."
            )

    def run(self) -> Generator[HandIn, None, None]:
        """Grade the work, and yield each hand-in as soon as the record has its result."""
        for done in self._finished("Grading", self.to_do, {}):
            each, unstored = self.to_do[done.fingerprint], None if done.lasting else done.result
            version = self._record.versions[each.lesson]
            self._record.gradings[each.result_key] = Grading(done.fingerprint, version, unstored)
            self._stored |= {done.fingerprint: each} if done.lasting else {}
            yield each
        if self._record.gradings != self._earlier:
            for stem in {each.lesson for each in self._stored.values()} - self._course.imported.keys():
                self._borrow_lines(stem)

    def _reuse(self, hand_in: HandIn) -> bool:
        """Say whether the work's stored result holds. If it does not, the work is put on the list."""
        store, settings, gradings = self._store, self._course.settings, self._record.gradings
        version, old = self._record.versions[hand_in.lesson], gradings.get(hand_in.result_key)
        confinements = ("none" if hand_in.is_trusted else "sandbox", self._confinement)
        fingerprints = [result_fingerprint(version, hand_in.stored_as, settings, one) for one in confinements]
        if held := next(filter(store.summary, fingerprints), None):
            self._stored[held] = hand_in
            if not (old and old.fingerprint.startswith(f"{held}-") and store.summary(old.fingerprint)):
                gradings[hand_in.result_key] = Grading(held, version)
        elif store.has_work(hand_in.stored_as):
            self.to_do[fingerprints[-1]] = hand_in
        elif old and hand_in.lesson not in self._course.own and (result := store.result_of(old)):
            gradings[hand_in.result_key] = carried_over(old, result, settings, version)
        return bool(held)

    def _borrow_lines(self, stem: str) -> None:
        """Look again for the faulty lines of wrong answers, with classmates' right ones. Only advice changes."""
        from treebook_grader.grading.classmates import nearest_answers, right_answers_in

        def results() -> Iterator[tuple[str, HandIn, LessonResult]]:
            for fingerprint, each in self._stored.items():
                # A borrowed line is run, so it too has to be trusted where nothing is confined.
                may_run = each.is_trusted or self._confinement != "none"
                if each.lesson == stem and may_run and (result := self._store.summary(fingerprint)):
                    yield fingerprint, each, result

        right, asked, details = right_answers_in(result for _, _, result in results()), {}, {}
        for first, each, result in results():
            if nearest := nearest_answers(result, right):
                # Its name begins with the first one's, by which a later run knows that it still holds.
                name = f"{first}-{digest_of(nearest)}"
                asked[name] = each
                if not self._store.summary(name):
                    details[name] = self._store.result(first), nearest
        to_do = {name: asked[name] for name in details}
        list(self._finished("Finding faulty lines", to_do, details))
        for name in filter(self._store.summary, asked):
            self._record.gradings[asked[name].result_key] = Grading(name, self._record.versions[stem])

    def _finished(self, task: str, to_do: Mapping[str, HandIn], details: Mapping[str, Any]) -> Iterator[Done]:
        """Do the jobs, and store each result that may be reused. `details` has any further fields of a job."""
        if not to_do:
            return
        from tqdm import tqdm

        from treebook_grader.batch.cluster import do_on_cluster
        from treebook_grader.batch.local import cores, do_locally

        works = ((fingerprint, self._store.work_of(each)) for fingerprint, each in to_do.items())
        jobs = (Job(fingerprint, work, *details.get(fingerprint, ())) for fingerprint, work in works if work)
        if self._scheduler:
            finishing = do_on_cluster(jobs, self._grader, self._scheduler)
        elif (workers := min(self._workers or cores(), len(to_do))) > 1:
            finishing = do_locally(jobs, self._grader, workers)
        else:
            finishing = (self._grader.do(job) for job in jobs)
        # tqdm's watcher thread would rule out forking the grading processes.
        tqdm.monitor_interval = 0
        with closing(finishing):
            for done in tqdm(finishing, task, len(to_do), unit=" notebooks", mininterval=0.5):
                if done.lasting:
                    self._store.remember(done.fingerprint, done.result)
                yield done
