"""The exercises of 06_id3."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from treebook.authoring import Exercises
from treebook.checking.expect import expect, require
from treebook.records import Leaf, Split

exercises = Exercises()

ENTROPIES = ("scipy.special.entr", "scipy.stats.entropy", "scipy.stats.contingency.crosstab")


def _table(**columns: str) -> pd.DataFrame:
    return pd.DataFrame({name: words.split() for name, words in columns.items()})


def require_tree(got: Any, wanted: Leaf | Split, place: str = "The root") -> None:
    """Fail at the first node where the trees differ. The order of the branches does not matter."""

    def insist(holds: bool, complaint: str) -> None:
        require(holds, f"{place} {complaint}.", seen=f"{place} {complaint}")

    insist(isinstance(got, Leaf | Split), f"is of type {type(got).__name__}, not a Leaf or a Split")
    if isinstance(wanted, Leaf):
        insist(isinstance(got, Leaf), "is a Split, but it should be a Leaf")
        insist(got.label == wanted.label, f"has the label {got.label!r}, but it should have {wanted.label!r}")
        return
    insist(isinstance(got, Split), "is a Leaf, but it should be a Split")
    insist(got.attribute == wanted.attribute, f"asks about {got.attribute!r}, not {wanted.attribute!r}")
    insist(not any(isinstance(value, tuple) for value in got.branches), "has tuples as its branches' keys")
    insist(set(got.branches) == set(wanted.branches), f"should have the branches {list(wanted.branches)}")
    for value, subtree in wanted.branches.items():
        require_tree(got.branches[value], subtree, f"The node after {wanted.attribute} = {value!r}")
    insist(got.default == wanted.default, f"has the default {got.default!r}, not {wanted.default!r}")


# Journeys to work, and the tree that ID3 grows from them.
JOURNEYS = _table(
    late="yes no no no no yes yes yes no no",
    trip="short short short long long long far far far far",
    sky="dry dry wet dry wet dry dry wet wet dry",
    way="bus walk walk bus bus walk train train train train",
)
SHORT_TRIP = Split("late", {"no": Leaf("walk"), "yes": Leaf("bus")}, "walk")
LONG_TRIP = Split("late", {"no": Leaf("bus"), "yes": Leaf("walk")}, "bus")
JOURNEY_TREE = Split("trip", {"short": SHORT_TRIP, "long": LONG_TRIP, "far": Leaf("train")}, "train")
FRUIT = _table(
    size="big small small big small small big",
    skin="green green red red red red brown",
    ripe="no no yes yes yes yes no",
    shop="a a a a b b b",
)
# Each kind of toss is followed by a win three times in four.
TOSSES = _table(
    toss="heads heads heads heads tails tails tails tails",
    day="Mon Mon Mon Mon Tue Tue Tue Tue",
    game="lost won won won won won won lost",
)

predict = exercises.add(
    "predict",
    points=3,
    hints=(
        "A Leaf knows its answer. A Split passes the row on to one of its branches, which is a tree too.",
        "At a Split, the row's value for the Split's attribute is the key into the Split's `branches`.",
        "If the tree is a Leaf, return its label. Otherwise look up the row's value. If it is not among the "
        "branches, return the default. If it is, return what `predict` says for that branch and the same row.",
    ),
)


@predict.check
def one_question(predict: Callable) -> None:
    """The row's value chooses the branch."""
    expect(predict(SHORT_TRIP, {"tired": "no", "late": "yes"}), "bus")


@predict.check
def two_questions(predict: Callable) -> None:
    """A branch can lead to another question."""
    expect(predict(JOURNEY_TREE, {"late": "yes", "trip": "long"}), "walk")


@predict.check
def lone_leaf(predict: Callable) -> None:
    """A lone Leaf is a tree, and its label can be a number."""
    expect(predict(Leaf(7), {"late": "no"}), 7)


@predict.check
def unseen_value(predict: Callable) -> None:
    """A value with no branch gets the default of the Split that asked."""
    expect(predict(JOURNEY_TREE, {"late": "a little", "trip": "long"}), "bus")


exercises.add(
    "roommate_gains",
    points=0.8,
    hints=(
        "For each attribute, sort the eight rows into groups by its value, and see how mixed each group is.",
        "Gain = H(all rows) minus the sum, over the groups, of (rows in the group / 8) × H(the group).",
        "Make a table like humidity's: a line for each value, with its counts of Yes and No, its entropy and "
        "its share of the rows. Multiply the last two, add up, and subtract from the entropy of `attended`.",
    ),
)

exercises.add(
    "roommate_root",
    points=0.25,
    hints=(
        "ID3 asks first the question that teaches it most about the target.",
        "The root is the attribute that leaves the least entropy behind.",
        "Compare the three gains that you have just worked out. The less is left, the more was gained.",
    ),
)

exercises.add(
    "roommate_branch",
    points=0.7,
    hints=(
        "Copy out the rows that go down the mixed branch, and forget that the others exist.",
        "The formula is the same, but the parent is now the branch: use its entropy and its number of rows.",
        "Count Yes and No in the branch to get its entropy. For each unused attribute, group the branch's "
        "rows, weight each group's entropy by its share of the branch, and subtract the total.",
    ),
)

exercises.add(
    "roommate_best_fit",
    points=0.25,
    hints=(
        "A tree sees only the three attributes. Are there weeks that it has no way to tell apart?",
        "Rows with the same attributes reach the same leaf, and a leaf has one label.",
        "Group the rows that agree on all three attributes. In each group a tree can get the commonest label "
        "right, and no more. Add up those rows and divide by 8.",
    ),
)

information_gain = exercises.add(
    "information_gain",
    points=4,
    allowed=ENTROPIES,
    hints=(
        "Do what you did by hand: the entropy before the question, minus the average entropy after it.",
        "Gain = H(target) minus the sum, over the attribute's values, of (rows with that value / all rows) × "
        "H(target in those rows).",
        "Start a total at 0. Loop over the groups of `table.groupby(attribute)`, adding each group's share of "
        "the rows times the `column_entropy` of its target column. Subtract from the whole target's entropy.",
    ),
)


@information_gain.check
def unequal_groups(information_gain: Callable) -> None:
    """Each group counts in proportion to its size."""
    expect(information_gain(FRUIT[["size", "ripe"]], "size", "ripe"), 0.128085)


@information_gain.check
def three_values(information_gain: Callable) -> None:
    """There can be more than two values and more than two labels."""
    table = _table(plot="a a a a b b c c c", tree="oak oak oak elm oak yew elm elm yew")
    expect(information_gain(table, "plot", "tree"), 0.641604)


@information_gain.check
def useless_question(information_gain: Callable) -> None:
    """Nothing is gained when every group is mixed just as the whole table is."""
    expect(information_gain(TOSSES[["toss", "game"]], "toss", "game"), 0)


@information_gain.check
def picked_rows(information_gain: Callable) -> None:
    """Row numbers, the order of the columns and gaps in other columns make no difference."""
    columns = {"sold": [1, 0, 0, 1, 1, 1, 1], "floor": [2, 2, 2, 2, 5, 5, 5], "note": [None, *"abcdef"]}
    expect(information_gain(pd.DataFrame(columns, index=range(10, 17)), "floor", "sold"), 0.291692)


best_attribute = exercises.add(
    "best_attribute",
    points=2,
    allowed=ENTROPIES,
    hints=(
        "Try every attribute in the list with your `information_gain`, and keep the winner's name.",
        "You want the attribute at which the gain is largest, not the gain itself.",
        "Keep the best name and the best gain so far, starting the gain below any real one. Replace both "
        "whenever an attribute does better. Python's `max` can do the same if you give it a `key`.",
    ),
)


@best_attribute.check
def clear_winner(best_attribute: Callable) -> None:
    """The attribute with the largest gain wins, wherever it stands in the list."""
    expect(best_attribute(FRUIT, ["size", "skin", "shop"], "ripe"), "skin")
    expect(best_attribute(FRUIT, ["skin", "shop", "size"], "ripe"), "skin")


@best_attribute.check
def only_those_offered(best_attribute: Callable) -> None:
    """A column that is not in the list cannot win."""
    expect(best_attribute(FRUIT, ["shop", "size"], "ripe"), "size")


@best_attribute.check
def all_useless(best_attribute: Callable) -> None:
    """When every gain is 0, the answer is still one of the attributes."""
    table = _table(a="x x y y", b="p p q q", label="on off on off")
    require(best_attribute(table, ["a", "b"], "label") in ("a", "b"), "It should be 'a' or 'b'.", "neither")


commonest_label = exercises.add(
    "commonest_label",
    points=1,
    hints=(
        "Count how often each label occurs in the target column.",
        "The answer is the label with the largest count: neither the count itself nor the largest label.",
        "`table[target].value_counts()` lists the counts with the largest first, and its `.index` holds the "
        "labels in the same order. Or count in a dictionary, and look for the largest entry.",
    ),
)


@commonest_label.check
def words(commonest_label: Callable) -> None:
    """The commonest label need not have half of the rows."""
    expect(commonest_label(_table(tree="oak elm ash elm yew elm ash"), "tree"), "elm")


@commonest_label.check
def numbers(commonest_label: Callable) -> None:
    """Labels can be integers."""
    expect(commonest_label(pd.DataFrame({"stars": [0, 4, 4, 4, 5, 5]}), "stars"), 4)


id3 = exercises.add(
    "id3",
    points=6,
    allowed=ENTROPIES,
    hints=(
        "Build one node only. Trust `id3` itself to build each subtree from that branch's rows.",
        "A tree is either a Leaf of the commonest label, or a Split on the best attribute whose branch for "
        "each value is the tree of the rows with that value.",
        "Find the commonest label. Return a Leaf if the rows are pure or the list is empty. Find the best "
        "attribute, and return a Leaf if it gains nothing. Make a new list without it. Fill a dictionary with "
        "one call of `id3` for each group of rows, and return the Split.",
    ),
)


@id3.check
def pure_rows(id3: Callable) -> None:
    """Rows that all have the same label make a Leaf."""
    require_tree(id3(pd.DataFrame({"floor": [1, 2], "sold": [0, 0]}), ["floor"], "sold"), Leaf(0))


@id3.check
def one_split(id3: Callable) -> None:
    """The best attribute becomes the root, with a branch for each value."""
    wanted = Split("skin", {"green": Leaf("no"), "red": Leaf("yes"), "brown": Leaf("no")}, "yes")
    require_tree(id3(FRUIT, ["size", "skin"], "ripe"), wanted)


@id3.check
def two_levels(id3: Callable) -> None:
    """Each branch grows from its own rows, and two branches may ask the same question."""
    require_tree(id3(JOURNEYS, ["late", "trip", "sky"], "way"), JOURNEY_TREE)


@id3.check
def attributes_run_out(id3: Callable) -> None:
    """When no attribute is left, mixed rows make a Leaf with their commonest label."""
    table = _table(door="p p p q q q q", open="no yes yes no no no no")
    require_tree(id3(table, ["door"], "open"), Split("door", {"p": Leaf("yes"), "q": Leaf("no")}, "no"))


@id3.check
def nothing_to_gain(id3: Callable) -> None:
    """When no attribute gains anything, the tree stops."""
    require_tree(id3(TOSSES, ["toss", "day"], "game"), Leaf("won"))


@id3.check
def rounding_is_no_gain(id3: Callable) -> None:
    """A gain that differs from 0 only by rounding is no gain."""
    # Six sixths do not add up to exactly 1. Which table shows that depends on how the gain is written.
    for sides in ("HT", "ABC"):
        table = pd.DataFrame({"die": sorted([1, 2, 3, 4, 5, 6] * len(sides)), "side": list(sides) * 6})
        require(isinstance(id3(table, ["die"], "side"), Leaf), "It should be a Leaf.", seen="no leaf")


exercises.add(
    "lamp_remedy",
    points=0.25,
    hints=(
        "Find the line of your `id3` at which it gave up on the lamp. Which change gets past that line?",
        "A split gains nothing when each group has the same shares of the labels as the whole table.",
        "For each option, sort the rows by one switch, count on and off, and ask what ID3 would do next.",
    ),
)

exercises.add(
    "depth_to_keep",
    points=0.25,
    hints=(
        "The tree will be used on rows that it was not grown from.",
        "Only one of the two errors is measured on such rows.",
        "Decide which line of the table tells you about new rows, and find its best entry.",
    ),
)


exercises.add(
    "own_tree",
    points=8.5,
    hints=(
        "To score one attribute, ignore the other: count yes and no for each of its values.",
        "Gain = H(all rows) - the sum of each group's share × its entropy. The root is the attribute that gains "
        "most.",
        "Make a table like humidity's for each attribute. Then keep only the rows of the root's largest branch, "
        "and treat them as a new, smaller table. A leaf answers with its commonest label.",
    ),
)
