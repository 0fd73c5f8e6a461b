"""Tell a folder of students, such as a section, from one student's folder that has folders of its own."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum, auto

from treebook_grader.intake.entries import Entry, holds_work, inside, is_kit, own_stem

# What people call a part of a class, and a version or part of their own work. A roster overrules both.
SECTION_WORDS = re.compile(
    r"class(?:es)?|sec(?:t(?:ion)?)?s?|cohorts?|students|tutorials?|recitations?|seminars?|labs?|weeks?|late|hw|"
    r"homework|assignments?|groups|"
    r"morning|afternoon|evening|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|satur|sun)day"
)
WORK_WORDS = re.compile(
    r"old(?:er)?|new(?:er)?|final|drafts?|backup|copy|tr(?:y|ies)|attempts?|versions?|v|fixed|latest|first|second|"
    r"hw|ps|homework|assignments?|lessons?|labs?|weeks?|exercises?|(?:re)?submissions?|solutions?|answers?|work|"
    r"projects?|notebooks?|src|code|course|treebook|handout|untitled|test|scratch|mine|my|main|files?|downloads?"
)


class Holds(Enum):
    ONE_STUDENT = auto()
    STUDENTS = auto()
    EITHER = auto()


def who_is_in(entries: Sequence[Entry], lessons: Sequence[str], known: Collection[str]) -> dict[Entry, Holds]:
    """For each folder among these neighbours. `known` are the roster's ids and names, in lower case."""
    parts = {each: _parts(each) for each in entries if each.is_folder}
    # Students' names differ, while the names that they give their work recur.
    counts = Counter(name for found in parts.values() for name in set(map(_name, found)))
    common = {name for name, count in counts.items() if count > max(1, len(parts) / 2)}
    topics = {word for lesson in lessons for word in _words(lesson)}

    def work_words(entry: Entry) -> list[bool]:
        return [word in topics or bool(WORK_WORDS.fullmatch(word)) for word in _words(_name(entry))]

    def may_be_a_student(part: Entry, folder: Entry) -> bool:
        is_like_its_folder = not set(_words(_name(part))).isdisjoint(_words(folder.name))
        is_count = re.fullmatch(r"\d\d?|\d{4}-\d\d-\d\d.*", _name(part))
        return not (_name(part) in common or any(work_words(part)) or is_like_its_folder or is_count)

    def is_called_a_section(folder: Entry) -> bool:
        words = [word for word in _words(folder.name) if len(word) > 1]
        return bool(words) and all(word in topics or SECTION_WORDS.fullmatch(word) for word in words)

    people = {
        folder: [each for each in found if may_be_a_student(each, folder)] for folder, found in parts.items()
    }
    verdicts = {}
    for folder, found in parts.items():
        if _name(folder) in known or any(map(is_kit, inside(folder))):
            verdicts[folder] = Holds.ONE_STUDENT
        elif any(_name(each) in known for each in found) or (
            is_called_a_section(folder) and not all(all(work_words(each) or [False]) for each in found)
        ):
            verdicts[folder] = Holds.STUDENTS
        elif len(people[folder]) < (1 if all(each.is_folder for each in found) else max(2, len(found) / 2)):
            verdicts[folder] = Holds.ONE_STUDENT
    # The others are like their neighbours, where those agree.
    has_students = any(
        holds_work(each) and not all(work_words(each) or [False])
        for each in entries
        if not each.is_folder or verdicts.get(each) is Holds.ONE_STUDENT
    )
    has_sections = Holds.STUDENTS in verdicts.values()
    several = [folder for folder, found in people.items() if len(found) > 1]
    for folder in people.keys() - verdicts.keys():
        in_folders = all(each.is_folder for each in people[folder])
        if not has_students and (has_sections or len(several) > (0 if in_folders else 1)):
            verdicts[folder] = Holds.STUDENTS
        elif len(people[folder]) > (1 if in_folders else 2) or (not has_students and len(parts) > 1):
            verdicts[folder] = Holds.EITHER
        else:
            verdicts[folder] = Holds.ONE_STUDENT
    return verdicts


def _parts(folder: Entry) -> list[Entry]:
    """Its notebooks and zips, and the folders that hold any. A script beside those may be a module."""
    found = [each for each in inside(folder) if holds_work(each)]
    return found or [each for each in inside(folder) if each.is_folder and holds_work(each, (".py",))]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold())


def _name(entry: Entry) -> str:
    return own_stem(entry).casefold()
