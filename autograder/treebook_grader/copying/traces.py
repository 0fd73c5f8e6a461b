"""Taking the traces of one submission: what it holds that the lesson did not give."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from itertools import compress

from treebook.checking.stubs import GAP
from treebook_grader.copying.tokens import ANY_NAME, CODE_RUN, NUMBER, REMARKS, STRING_OR_COMMENT, runs, shape
from treebook_grader.errors import UserError
from treebook_grader.grading.known_text import WORD_RUN, Token, words
from treebook_grader.grading.written import handed_out
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.opening import is_opening
from treebook_grader.results import OTHER_CODE, TEXT, LessonResult, Trace, TraceKind, Traces
from treebook_grader.work import Cell

# Characters of each cell, and of the whole notebook, that are compared. Pasted data can be far longer.
LONGEST_CELL, LONGEST_NOTEBOOK = 20_000, 100_000

_STATEMENT = re.compile(r"^(?P<defines>(?:def|class)\s+)?(?P<name>\w+)", re.MULTILINE)
# As Jupyter, VS Code and Colab draw them. Some tools number their cells instead.
_DRAWN_ID = re.compile(r"[0-9a-f-]{8,}|(?=.*[a-z])(?=.*[A-Z].*[A-Z])[\w-]{12}")
# What programmers call things whatever the subject.
_EVERYDAY_WORDS = """
    acc accum ans answer arr array avg axis best calc cnt col count counter curr current data dict distinct elem element
    ent entry eps epsilon fig filtered final freq frequency frac func helper idx index info input item key lab length
    list lst mask max min new next node non nonzero num number out output pair pos positive prev prob proba res result
    ret row running safe size str sum summ tally temp term tmp tot total uniq unique val valid value var vec
"""


def with_traces(result: LessonResult, cells: Sequence[Cell], key: AnswerKey) -> LessonResult:
    """Add the traces of a notebook's cells to its result."""
    explained = {each.name for each in result.exercises if each.mistake or each.score >= each.max_score}
    edition = key.editions.get(result.edition) or key.for_notebook(cells)
    return replace(result, traces=take_traces(cells, edition, explained))


def take_traces(cells: Sequence[Cell], key: AnswerKey, explained: Collection[str] = ()) -> Traces:
    """Return what the cells add to the edition of `key`. `explained` names right answers and known mistakes."""
    given = _given_by(key)
    cells = [cell for cell in handed_out(key).without_boilerplate(cells) if not is_opening(cell)]
    found: dict[tuple[TraceKind, str], set[str]] = defaultdict(set)
    texts: dict[str, list[str]] = defaultdict(list)
    remarks, strings, size = [], [], 0
    for kind, text in given.own_cells(cells):
        heading = OTHER_CODE if kind == "code" else TEXT
        for name, is_definition, statement in _statements(text) if kind == "code" else ():
            place = name if name in given.exercises else ""
            heading = place or heading
            if place in given.numbers:
                found["numbers", place] = set() if place in explained else given.odd_numbers(place, statement)
            # Calls at the top level are left out, since `check` prints calls for students to paste.
            elif is_definition and (added := given.removed_from(statement).strip()):
                tokens = shape(given.without_skeleton(statement), key.parameters)
                size += len(shape(added))
                found["code", place].update(given.own_runs(tokens, CODE_RUN))
                names = {match[0] for token, match in tokens if token == ANY_NAME}
                found["names", ""].update(name for name in names if not _stems(name) <= given.vocabulary)
                strings += [match[0] for token, match in tokens if token == '""']
        if kind == "code":
            remarks += [token for token in STRING_OR_COMMENT.findall(text) if token.startswith(REMARKS)]
        texts[heading].append(text)

    prose = words("\n".join(texts.get(TEXT, [])))
    found["text", ""] = given.own_phrases(prose)
    found["comments", ""].update(*(given.own_phrases(words("\n".join(each))) for each in (remarks, strings)))
    found["ids", ""] = given.added_ids(cells)
    whole = "\0".join(cell.source for cell in cells if cell.source.strip())
    found["whole", ""] = {sha256(whole.encode(errors="replace")).hexdigest()[:16]}
    return Traces(
        tuple(Trace(sort, place, " ".join(sorted(own))) for (sort, place), own in found.items() if own),
        tuple((heading, "\n\n".join(pieces)) for heading, pieces in texts.items()),
        size + len(prose),
    )


class _Given:
    """What any student could arrive at alone: the handout, hints, advice, right answers and known mistakes."""

    def __init__(self, key: AnswerKey) -> None:
        self.key, self.exercises, self.lesson = key, set(key.names), handed_out(key).text
        # Classmates have most docstrings and many answers in common.
        self.removed_from = lru_cache(maxsize=1024)(self.lesson.removed_from)
        self.cell_ids = {cell.id for each in key.editions.values() for cell in each.edition.cells}
        self.sources = [cell.source for cell in key.edition.cells if not is_opening(cell)]
        skeletons = "\n".join(stub for stub in key.stubs.values() if GAP in stub)
        self.skeleton = set(re.findall(r"(?m)^ +(\S.*)", re.sub(r'(?s)""".*?"""', "", skeletons)))

        answers = {name: list(_usual_answers(key, name)) for name in key.names}
        by_hand = {name: " ".join(each) for name, each in answers.items() if not key.unsealed[name].is_code}
        self.numbers = {name: set(map(float, NUMBER.findall(text))) for name, text in by_hand.items()}
        hints = [hint for exercise in key.unsealed.values() for hint in exercise.hints]
        advice = {mistake.advice for mistake in key.mistakes.all}
        texts = [*self.sources, *hints, *advice, *(key.sources[name] for name in key.names)]
        self.vocabulary = _stems(" ".join([*texts, _EVERYDAY_WORDS]))
        code = {
            form for each in answers.values() for one in each for form in (one, self.without_skeleton(one))
        }
        pieces = [*hints, *(text for source in [*self.sources, *code] for _, _, text in _statements(source))]
        self.runs = {run for text in texts for run in runs(words(text), WORD_RUN)}
        self.runs |= {run for text in pieces for run in runs(shape(text, key.parameters), CODE_RUN)}

    def own_cells(self, cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
        """Yield each changed cell's kind and text, without the prose, comments and docstrings that it came with."""
        room = LONGEST_NOTEBOOK
        for cell in (cell for cell in cells if cell.source not in self.sources):
            text = re.sub(r"data:[\w/+.-]+;base64,[\w+/=]+", "", cell.source)[: min(room, LONGEST_CELL)]
            if cell.kind != "code":
                own = self.removed_from(text).strip()
            # Most changed cells are answers, and recognising a reformatted cell of the lesson's is slow.
            elif cell.id.removesuffix("_answer") in self.exercises or not self.lesson.holds(text):
                lines = STRING_OR_COMMENT.sub(self._own_part, text).splitlines()
                own = "\n".join(line.rstrip() for line in lines if line.strip())
            else:
                continue
            if own:
                room -= len(text)
                yield cell.kind, own

    def _own_part(self, token: re.Match[str]) -> str:
        if not token[0].startswith(REMARKS):
            return token[0]
        own = self.removed_from(token[0]).strip()
        quotes = "" if token[0].startswith("#") else token[0][:3]
        return own and f"{quotes}{own.strip(quotes)}{quotes}"

    def without_skeleton(self, code: str) -> str:
        """Remove the lines of code that the lesson's skeletons give."""
        return "\n".join(line for line in code.split("\n") if line.strip() not in self.skeleton)

    def own_phrases(self, tokens: Sequence[Token]) -> set[str]:
        """Return the runs of the words that are no part of a quotation from the lesson."""
        starts = [at for at, run in enumerate(runs(tokens, WORD_RUN)) if run in self.runs]
        quoted = {at for start in starts for at in range(start, start + WORD_RUN)}
        return self.own_runs([token for at, token in enumerate(tokens) if at not in quoted], WORD_RUN)

    def own_runs(self, tokens: Sequence[Token], length: int) -> set[str]:
        """Return short runs, which survive edits, and long ones, which are rare even if each phrase is common."""
        short, long = runs(tokens, length), runs(tokens, 3 * length)
        is_own = [run not in self.runs for run in short]
        is_mostly_own = (sum(is_own[at : at + 2 * length + 1]) > length for at in range(len(long)))
        return {*compress(short, is_own), *compress(long, is_mostly_own)}

    def odd_numbers(self, exercise: str, statement: str) -> set[str]:
        """Return the numbers that are not usual ones. Round ones are left out, because guesses agree on them."""
        usual = self.numbers[exercise]
        return {
            f"{value:g}"
            for value in set(map(float, NUMBER.findall(STRING_OR_COMMENT.sub(" ", statement)))) - usual
            if len(f"{value:g}".replace(".", "").strip("0")) >= 3
            and not any(abs(value - known) <= 0.005 * max(1, known) for known in usual)
        }

    def added_ids(self, cells: Sequence[Cell]) -> set[str]:
        """Return the random ids of added cells, or none if a tool renewed every id, perhaps before the handout."""
        added = [cell for cell in cells if cell.id not in self.cell_ids]
        drawn = [cell for cell in added if _DRAWN_ID.fullmatch(cell.id) and len(set(cell.id)) > 4]
        own = {cell.id for cell in drawn if cell.digest not in {cell.id, *self.key.edition.cell_digests}}
        return own if len(added) < len(cells) else set()


_given_by = lru_cache(maxsize=64)(_Given)


def _usual_answers(key: AnswerKey, name: str) -> Iterator[str]:
    yield key.sources[name]
    if not key.unsealed[name].is_code:
        yield repr(getattr(key.reference, name))
    for way in (way for mistake in key.mistakes.of(name) for way in mistake.ways):
        # An author's stale mistake is for `treebook build` to report. It must not hold up grading.
        with suppress(UserError, OSError, TypeError):
            yield key.wrong_source(name, way)


def _statements(code: str) -> Iterator[tuple[str, bool, str]]:
    """Yield each top-level statement's first name, whether it defines that name, and all its lines."""
    starts = list(_STATEMENT.finditer(STRING_OR_COMMENT.sub(lambda token: " " * len(token[0]), code)))
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), len(code)], strict=False):
        yield start["name"], bool(start["defines"]), code[start.start() : end]


@lru_cache(maxsize=4096)
def _stems(text: str) -> set[str]:
    """Return the longer words in names, so that `classCounts` and `class_count` give the same two."""
    stems = {word.removesuffix("s") for word, _ in words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))}
    return {stem for stem in stems if len(stem) > 3}
