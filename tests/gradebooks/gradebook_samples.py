"""Made-up exports from the four systems, and their students."""

from pathlib import Path

from treebook_grader.results import (
    Student,
)

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW1 (5501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Quill, Ada",4101,S0041,aquill,Section A,,81.50
"Fénn, Bo",4102,S0042,bfenn,Section A,6.50,65.00
"Marlow, Cy",4103,S0043,cmarlow,Section A,,
"Student, Test",4199,,abc123,Section A,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 7301,Ada Quill,ada@example.edu,Submitted for grading - 2 hours late,,10.00,Yes,\
"Monday, 4 March 2030, 9:15 PM",-,- see me
Participant 7302,Bo Fénn,bo@example.edu,Submitted for grading,6.50,10.00,Yes,-,-,
Participant 7303,Cy Marlow,cy@example.edu,No submission,,10.00,Yes,-,-,
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 10 Score] |60400",\
"HW1 [Total Pts: 10 Score] |60417"
"Quill","Ada","aquill","0041","","Needs Grading"
"Fénn","Bo","bfenn","0042","6.50","6.50"
"Marlow","Cy","cmarlow","0043","",""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,HW1 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator
#0041,#aquill,Quill,Ada,,#
#0042,#bfenn,Fénn,Bo,6.50,#
#0043,#cmarlow,Marlow,Cy,,#
"""
EXPORTS = {"canvas": CANVAS, "moodle": MOODLE, "blackboard": BLACKBOARD, "brightspace": BRIGHTSPACE}
# Ada and Bo, as each system's download names them.
STUDENTS = {
    "canvas": (Student("4101", "quillada", "canvas"), Student("4102", "fénnbo", "canvas")),
    "moodle": (Student("7301", "Ada Quill", "moodle"), Student("7302", "Bo Fénn", "moodle")),
    "blackboard": (Student("aquill", "Ada Quill", "blackboard"), Student("bfenn", "", "blackboard")),
    "brightspace": (Student("51", "Ada Quill", "brightspace"), Student("52", "Bo Fénn", "brightspace")),
}


# The names of their files in each download.
ADA = {
    "canvas": "quillada_4101_880021_hw.ipynb",
    "moodle": "Ada Quill_7301_assignsubmission_file/hw.ipynb",
    "blackboard": "HW_aquill_attempt_2030-03-04-21-15-07_hw.ipynb",
    "brightspace": "51-9 - Ada Quill - Mar 4, 2030 915 PM/hw.ipynb",
}
BO = {
    "canvas": "fennbo_4102_880022_hw.ipynb",
    "moodle": "Bo Fénn_7302_assignsubmission_file/hw.ipynb",
    "blackboard": "HW_bfenn_attempt_2030-03-04-21-15-07_hw.ipynb",
    "brightspace": "52-9 - Bo Fénn - Mar 4, 2030 915 PM/hw.ipynb",
}


def saved(content):
    (path := Path("export.csv")).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
