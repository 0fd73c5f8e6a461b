"""Taking in an extension, a time or an excuse that was added to the settings since a folder was graded."""

import os
from dataclasses import replace

from treebook_grader.batch.store import Index, Store
from treebook_grader.errors import UserError
from treebook_grader.policy.lists import stored_policy
from treebook_grader.settings import Settings, read_settings

_AS_GRADED = "Deadlines, partners and excuses are as they were when this folder was graded."


def with_current_policy(store: Store) -> tuple[Index, list[str]]:
    """The folder's index, saved, and what to tell the instructor. Marks never wait for a settings file."""
    index = store.load_index()
    file = index.settings_file and index.settings_file.find(store.folder)
    if not file:
        return index, []
    try:
        settings = read_settings(file)
        policy = stored_policy(settings, file.parent)
    except UserError as error:
        return index, [f"{error} {_AS_GRADED}"]
    deadlines = Settings.model_validate(index.settings).due
    if lost := [stem for stem in index.lessons if stem in deadlines and stem not in settings.due]:
        # The file has moved on to a later week, which must not lift this week's penalties.
        return index, [f"{os.path.relpath(file)} no longer has a deadline for {lost[0]}. {_AS_GRADED}"]
    current = replace(index, settings=index.settings | policy)
    if current != index:
        store.save_index(current)
    return current, []
