"""Taking the traces of one submission: what it holds that the lesson did not give."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import compress

from treebook_grader.copying.given import Given, given_by, word_stems
from treebook_grader.copying.records import Kind, Trace, Traces
from treebook_grader.copying.tokens import (
    ANY_NAME,
    CODE_RUN,
    STRING_OR_COMMENT,
    WORD_RUN,
    Token,
    is_remark,
    runs,
    shape,
    statements,
    words,
)
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.opening import is_opening
from treebook_grader.results import LessonResult
from treebook_grader.work import Cell

# Characters of each cell, and of the whole notebook, that are compared. Pasted data can be far longer.
LONGEST_CELL, LONGEST_NOTEBOOK = 20_000, 100_000
TEXT, OTHER_CODE = "Written text", "Other code"

_NAMED = re.compile(r"(?P<defines>(?:def|class)\s+)?(?P<name>\w+)")
# As Jupyter, VS Code and Colab draw them. Some tools number their cells instead.
_DRAWN_ID = re.compile(r"[0-9a-f-]{8,}|(?=.*[a-z])(?=.*[A-Z].*[A-Z])[\w-]{12}")


def with_traces(result: LessonResult, cells: Sequence[Cell], key: AnswerKey) -> LessonResult:
    explained = {each.name for each in result.exercises if each.mistake or each.score >= each.max_score}
    return replace(result, traces=take_traces(cells, key.for_notebook(cells), explained))


def take_traces(cells: Sequence[Cell], key: AnswerKey, explained: Collection[str] = ()) -> Traces:
    """`key` is that of the edition handed out. `explained` names the answers that are right or a known mistake."""
    given = given_by(key)
    cells = [cell for cell in cells if not is_opening(cell)]
    found: dict[tuple[Kind, str], set[str]] = defaultdict(set)
    texts: dict[str, list[str]] = defaultdict(list)
    remarks, strings, size = [], [], 0
    for kind, text in _own_text(cells, given):
        if kind != "code":
            texts[TEXT].append(text)
            continue
        remarks += [token for token in STRING_OR_COMMENT.findall(text) if is_remark(token)]
        heading = OTHER_CODE
        for statement in statements(text):
            named = _NAMED.match(statement)
            assert named
            place = named["name"] if named["name"] in key.names else ""
            heading = place or heading
            if place in given.numbers:
                if place not in explained:
                    found["numbers", place] = _odd_numbers(statement, given.numbers[place])
            # Calls at the top level are left out, since `check` prints calls for students to paste.
            elif named["defines"] and not _is_handed_out(statement, given):
                tokens = shape(statement, key.parameters)
                size += len(shape(_own_lines(statement, given)))
                found["code", place].update(_own_runs(tokens, CODE_RUN, given))
                found["names", ""].update(
                    match[0] for text, match in tokens if text == ANY_NAME and _is_odd(match[0], given)
                )
                strings += [match[0] for text, match in tokens if text == '""']
        texts[heading].append(text)

    prose: list[tuple[Kind, list[str]]] = [
        ("text", texts.get(TEXT, [])),
        ("comments", remarks),
        ("comments", strings),
    ]
    for sort, pieces in prose:
        found[sort, ""].update(_own_runs(_unquoted("\n".join(pieces), given), WORD_RUN, given))
    found["ids", ""] = _added_ids(cells, key, given)
    whole = "\0".join(cell.source for cell in cells if cell.source.strip())
    found["whole", ""] = {sha256(whole.encode(errors="replace")).hexdigest()[:16]}
    return Traces(
        tuple(Trace(sort, place, " ".join(sorted(own))) for (sort, place), own in found.items() if own),
        tuple((heading, "\n\n".join(pieces)) for heading, pieces in texts.items()),
        size + sum(len(words(text)) for text in texts.get(TEXT, [])),
    )


def _unquoted(text: str, given: Given) -> list[Token]:
    """The words that are no part of a quotation from the lesson."""
    tokens = words(text)
    starts = [at for at, run in enumerate(runs(tokens, WORD_RUN)) if run in given.runs]
    quoted = {at for start in starts for at in range(start, start + WORD_RUN)}
    return [token for at, token in enumerate(tokens) if at not in quoted]


def _own_runs(tokens: Sequence[Token], length: int, given: Given) -> Iterator[str]:
    """Short runs survive edits. Long ones are rare even when every phrase in them is common."""
    short = runs(tokens, length)
    is_own = [run not in given.runs for run in short]
    yield from compress(short, is_own)
    for at, run in enumerate(runs(tokens, 3 * length)):
        if sum(is_own[at : at + 2 * length + 1]) > length:
            yield run


def _own_text(cells: Sequence[Cell], given: Given) -> Iterator[tuple[str, str]]:
    """Each changed cell, without the prose, comments and docstrings that it came with."""
    room = LONGEST_NOTEBOOK
    for cell in cells:
        if room <= 0 or _is_handed_out(cell.source, given):
            continue
        text = re.sub(r"data:[\w/+.-]+;base64,[\w+/=]+", "", cell.source)[: min(room, LONGEST_CELL)]
        room -= len(text)
        if cell.kind == "code":
            text = STRING_OR_COMMENT.sub(lambda token: _own_part(token[0], given), text)
            yield cell.kind, "\n".join(line.rstrip() for line in text.splitlines() if line.strip())
        else:
            yield cell.kind, _own_lines(text, given).strip()


def _own_part(token: str, given: Given) -> str:
    if not is_remark(token):
        return token
    own = _own_lines(token, given).strip()
    quotes = "" if token.startswith("#") else token[:3]
    return own and f"{quotes}{own.strip(quotes)}{quotes}"


def _own_lines(text: str, given: Given) -> str:
    return "\n".join(
        line for line in text.splitlines() if not line.strip() or line.strip() not in given.lines
    )


def _is_handed_out(text: str, given: Given) -> bool:
    return all(line.strip() in given.lines for line in text.splitlines() if line.strip())


def _is_odd(name: str, given: Given) -> bool:
    return any(len(stem) > 3 and stem not in given.vocabulary for stem in word_stems(name))


def _odd_numbers(statement: str, usual: list[float]) -> set[str]:
    """Round numbers are left out, because guesses agree on them."""
    values = {float(text) for text, match in shape(statement) if match.lastgroup == "number"}
    return {
        f"{value:g}"
        for value in values
        if len(f"{value:g}".replace(".", "").strip("0")) >= 3
        and not any(abs(value - known) <= 0.005 * max(1, known) for known in usual)
    }


def _added_ids(cells: Sequence[Cell], key: AnswerKey, given: Given) -> set[str]:
    """None if a tool has given every cell a new id, since it may have done so before the handout went out."""
    if not any(cell.id in given.cell_ids for cell in cells):
        return set()
    return {
        cell.id
        for cell in cells
        if cell.id not in given.cell_ids
        and _DRAWN_ID.fullmatch(cell.id)
        and len(set(cell.id)) > 4
        and cell.id != cell.digest
        and cell.digest not in key.edition.cell_digests
    }
