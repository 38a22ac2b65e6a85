"""Cases in which the tool and the model are known to differ, and that the terms step round.

Take a name out of this list, and the terms play that case too.
"""

GAPS = {
    "the stub replaces real work",
    "the csv gives 0 although the LMS holds a grade",
    "a download's name is unknown once it has an owner",
    "a download of removed students alone",
    "a removed name's work does not return with a roster",
    "an earlier file, uploaded again with a later time",
    "--never-lower after an undone regrade",
    "undoing a TA's file takes a later time with it",
    "an old row of --times brings back an older file",
}
