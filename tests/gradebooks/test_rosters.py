import csv
import errno
import io
import os
import random
import re
from itertools import combinations

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from folders import notebook, put, run
from gradebooks.gradebook_samples import ADA, CANVAS, EXPORTS, MOODLE, saved
from treebook_grader.errors import UserError
from treebook_grader.gradebooks.roster import number
from treebook_grader.people.index import People
from treebook_grader.results import Student

IDS = {
    "canvas": ["4101", "4102", "4103"],
    "moodle": ["7301", "7302", "7303"],
    "blackboard": ["aquill", "bfenn", "cmarlow"],
    "brightspace": ["aquill", "bfenn", "cmarlow"],
}


def as_text(rows, delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(rows):
    workbook, data = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["Notes to self"])
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([float(cell) if re.fullmatch(r"[1-9][\d.]*", cell) else cell or None for cell in row])
    workbook.save(data)
    return data.getvalue()


SAVED = {
    "as exported": as_text,
    "byte-order mark": lambda rows: as_text(rows, encoding="utf-8-sig"),
    "Windows": lambda rows: as_text(rows, encoding="cp1252"),
    "UTF-16 and tabs": lambda rows: as_text(rows, "\t", "utf-16"),
    "decimal commas": lambda rows: as_text(
        [[re.sub(r"(\d)\.(\d)", r"\1,\2", c) for c in row] for row in rows], ";"
    ),
    "title rows": lambda rows: as_text([["Student"], ["Spring, 2030"], [], *rows]),
    "margins": lambda rows: as_text([["", *row, "", ""] for row in [*rows, []]]),
    "capitals": lambda rows: as_text([[title.upper() for title in rows[0]], *rows[1:]]),
    "a row of totals": lambda rows: as_text([*rows, ["Total", *[""] * (len(rows[0]) - 1)]]),
    "ids as floats": lambda rows: as_text([[re.sub(r"^(4\d+)$", r"\1.0", c) for c in row] for row in rows]),
    "workbook": as_workbook,
}


@pytest.mark.parametrize("lms", EXPORTS)
@pytest.mark.parametrize("form", SAVED)
def test_exports_however_they_were_saved(roster_of, lms, form):
    roster = roster_of(SAVED[form](list(csv.reader(io.StringIO(EXPORTS[lms])))))
    assert (roster.lms, [person.id for person in roster.people]) == (lms, IDS[lms])
    assert "Fénn" in roster.people[1].name
    assert [number(column.maximum) for column in roster.format.columns] == [10]


@pytest.mark.parametrize("workflow", [False, True])
@pytest.mark.parametrize(
    ("titles", "participant", "when"),
    [
        (
            "ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|Workflow|Änderbar"
            "|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
            "Teilnehmer/in",
            "Montag, 4. März 2030, 21:15",
        ),
        (
            "Azonosító|Teljes név|Levélcím|Állapot|Csoport|Pont|Maximális pont|Munkafolyamat|Módosítható"
            "|Utolsó módosítás (leadás)|Utolsó módosítás (pont)|Megjegyzés",
            "Résztvevő ",
            "2030. március 4., hétfő, 21:15",
        ),
        (
            "ID|姓名|メール|ステータス|グループ|評点|最大評点|ワークフロー|変更可"
            "|最終更新 (提出)|最終更新 (評定)|コメント",
            "参加者",
            "2030年 03月 4日(月曜日) 21:15",
        ),
    ],
    ids=["de", "hu", "ja"],
)
def test_a_moodle_worksheet_in_any_language(upload_for, roster_of, titles, participant, when, workflow):
    row = [
        f"{participant}7301",
        "Ada Quill",
        "ada@example.edu",
        "Leadva",
        "Reiher",
        "",
        "10,00",
        "Offen",
        "Ja",
    ]
    rows = [titles.split("|"), [*row, when, "-", "stale"]]
    export = as_text(rows if workflow else [each[:7] + each[8:] for each in rows])
    group = Student("12", "Reiher", "moodle")
    [ada] = People([[group]], roster_of(export)).of(group).enrolments
    assert (ada.group, ada.submitted_at, ada.late) == ("Reiher", "2030-03-04T21:15:00", False)
    upload = upload_for(export, {"Reiher_12_assignsubmission_file/hw.ipynb": notebook(0.75)})
    written = list(csv.reader(upload.path.read_text("utf-8").splitlines()))
    assert written[1] == [*row[:4], "7,50", "10,00", "Ja", when, "-"]


TITLES = {
    "de": "ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|Bewertung kann geändert werden"
    "|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
    "ja": "ID|氏名|メールアドレス|ステータス|グループ|評点|最大評点|評定は変更可能です"
    "|最終更新日時（提出）|最終更新日時（評定）|フィードバックコメント",
    "en": "Identifier|Full name|Email address|Status|Group|Grade|Maximum Grade|Grade can be changed"
    "|Last modified (submission)|Last modified (grade)|Feedback comments",
}
WORKSHEET = [
    "Teilnehmer/in7301|Ada Quill|ada@example.edu|Abgegeben|Team Reiher||10|Ja|2030-03-04 21:15|-|",
    "Teilnehmer/in7302|Bo Fenn|bo@example.edu|Abgegeben|Team Reiher|6|10|Nein|2030-03-04 21:15|2030-03-06 09:00|",
]


@pytest.mark.parametrize("language", ["de", "ja"])
def test_a_translated_worksheet_with_moved_columns_is_refused_or_read_right(roster_of, language):
    rows = [line.split("|") for line in (TITLES[language], *WORKSHEET)]
    swaps = [
        [{one: other, other: one}.get(at, at) for at in range(11)]
        for one, other in combinations((0, 4, 5, 6, 8, 9, 10), 2)
    ]
    for order in [*swaps, *(random.Random(seed).sample(range(11), 11) for seed in range(30))]:
        try:
            roster = roster_of(as_text([[row[at] for at in order] for row in rows]))
        except UserError as error:
            assert "Moodle" in str(error) and "moved" in str(error) and ".csv " in str(error)
        else:
            # If another column is taken for the grade's, the upload lacks that, and Moodle refuses it.
            [column] = roster.format.columns
            assert column.title == rows[0][5] or order.index(5) not in roster.format.repeated, order
            assert [each.submitted_at for each in roster.people] == ["2030-03-04T21:15:00"] * 2, order


def test_an_english_worksheet_with_its_columns_in_any_order(upload_for, roster_of):
    rows = [line.split("|") for line in (TITLES["en"], *WORKSHEET)]
    files, usual = {"Team Reiher_12_assignsubmission_file/hw.ipynb": notebook(0.75)}, range(11)
    orders = [usual[::-1], [*usual[:8], 9, 8, 10], [*usual[:5], 10, *usual[6:10], 5]]
    for order in [*orders, *(random.Random(seed).sample(usual, 11) for seed in range(12))]:
        export = as_text([[row[at] for at in order] for row in rows])
        roster = roster_of(export)
        assert [str(person) for person in roster.people] == ["Ada Quill (7301)", "Bo Fenn (7302)"]
        assert roster.people[0].submitted_at == "2030-03-04T21:15:00"
        written = list(csv.DictReader(upload_for(export, files).path.read_text("utf-8").splitlines()))
        assert [row[rows[0][5]] for row in written] == ["7.50", "6"] and rows[0][10] not in written[0]


@pytest.mark.parametrize("lms", EXPORTS)
def test_full_width_signs_and_moved_columns_give_the_upload_of_a_clean_export(upload_for, lms):
    header, *body = csv.reader(io.StringIO(EXPORTS[lms]))
    wide = str.maketrans("()[]<>|:5", "（）［］＜＞｜：５")
    files = {ADA[lms]: notebook(0.75)}
    clean = upload_for(as_text([header, *body]), files).path.read_bytes()
    typed = [title.translate(wide).replace(" （", "（") for title in header]
    written = upload_for(as_text([typed, *body]), files).path.read_bytes()
    # No importer reads this title.
    assert written.replace("（submission）".encode(), b" (submission)") == clean
    if lms == "canvas":
        assert upload_for(as_text([row[::-1] for row in (header, *body)]), files).path.read_bytes() == clean


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Student ID;First name;Surname\n0041;Ada;Quill\n", [("0041", "Ada Quill")]),
        ('name,e-mail\n"Quill, Ada",ada@example.edu\n', [("ada@example.edu", "Quill, Ada")]),
        ('id\n="0041"\n0041\n', [("0041", "")]),
        ("student\nada\nbo\n", [("ada", "ada"), ("bo", "bo")]),
        ("Name\nQuill, Ada\n", [("Quill, Ada", "Quill, Ada")]),
        ("Roll No,Name,Mark\n1,Ada Quill,87\n2,Bo Fenn,90\n", [("1", "Ada Quill"), ("2", "Bo Fenn")]),
        ("#,UNI,Name,Role\n1,aq1,Ada,Student\n2,bf2,Bo,Student\n", [("aq1", "Ada"), ("bf2", "Bo")]),
        (
            "Imię;Nazwisko;Nr albumu\nAda;Quill;1041\nBo;Fenn;1042\n",
            [("1041", "Ada Quill"), ("1042", "Bo Fenn")],
        ),
        ("Name,Roll No\nAda Quill,17\nBo Fenn,9\n", [("17", "Ada Quill"), ("9", "Bo Fenn")]),
        ("id,Quiz (a),Quiz (b)\ns1,-,-\ns2,7,8\n", [("s1", ""), ("s2", "")]),
        ("UNI\naq1\nbf2\n", [("aq1", ""), ("bf2", "")]),
        ("aq1,Ada Quill\nbf2,Bo Fenn\n", [("aq1", "Ada Quill"), ("bf2", "Bo Fenn")]),
        ("id,name\n1,Michał Wójcik\n".encode("cp1250"), [("1", "Michał Wójcik")]),
        ("ada\n\nbo@example.edu\n", [("ada", ""), ("bo@example.edu", "")]),
    ],
)
def test_plain_rosters(roster_of, content, expected):
    roster = roster_of(content)
    assert (roster.lms, [(person.id, person.name) for person in roster.people]) == ("", expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", r"\bid\b.*\bname\b"),
        ("id,name\n", "students"),
        ("id,name\n1,Ada\n\n1,Bo\n", r"\b4\b.*\b1\b"),
        ("name\nAda Quill\nAda Quill\n", r"\b3\b.*Ada Quill"),
        ("id,name\n1.23457E+11,Ada\n", r"\b2\b.*1\.23457E\+11"),
        (CANVAS.replace('"Fénn, Bo"', "Fénn, Bo"), r"\b5\b.*header"),
        (MOODLE.replace('PM"', "PM"), r"quotation.*\b2\b"),
        (b"\xd0\xcf\x11\xe0\0\0", r"CSV.*\.xlsx"),
        (b"PK\x03\x04 cut off", r"CSV.*\.xlsx"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_names_its_cause(content, cause):
    assert re.search(cause, refusal(saved(content)))


def refusal(roster):
    last = run(f"grade {put('ada.ipynb')} --roster {roster}", ok=False).splitlines()[-1]
    assert str(roster) in last
    return last


def test_an_absent_or_huge_file():
    assert os.strerror(errno.ENOENT) in refusal("roster.csv")
    with put("roster.csv").open("wb") as stream:
        stream.truncate(51 << 20)
    assert "50 MB" in refusal("roster.csv")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 10**8), st.sampled_from([",.", ".,", " ,"]))
def test_numbers_in_any_countrys_spelling(cents, marks):
    assert number(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) == cents / 100


@pytest.mark.parametrize("text", ["1,000", "1.000", "", "EX", "-", "nan", "1,000,000"])
def test_what_is_no_certain_number(text):
    assert number(text) is None
