"""Generated classes to time `grade` on."""

import random

from robocourse.staff.authoring.answers import with_answers
from robocourse.staff.authoring.example import generated_class
from robocourse.staff.authoring.mutants import mutants
from robocourse.staff.interop.notebook import split
from support.files import as_notebook, write_tree


def familiar(found, size):
    """Half make catalogued mistakes."""
    return [each.source for each in generated_class(found, size, seed=size)]


def unfamiliar(found, size):
    """Half have a random mutant, which no diagnosis knows and which may never end."""
    rng, odd = random.Random(size), mutants(found)
    right = [each.source for each in generated_class(found, 2 * size) if not each.faults]
    return [s if n % 2 else with_answers(s, [rng.choice(odd)]) for n, s in enumerate(right)]


def in_a_notebook(found, source):
    return as_notebook(*(text for _, text in split(source, found)))


def class_of(folder, sources):
    suffixes = [".ipynb" if source.startswith("{") else ".py" for source in sources]
    return write_tree(folder, {f"s{n}/work{suffixes[n]}": s for n, s in enumerate(sources)})
