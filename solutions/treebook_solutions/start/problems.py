"""Practice for 00_start, which has no problem on the student's own numbers."""

from treebook.problems import Dice, Problems, Sheet, Slip

problems = Problems()

UNWEIGHTED = Slip("unweighted", "The prizes are not equally likely. Multiply each by its chance, then add.")
SWAPPED = Slip("swapped", "The chances are the wrong way round. The large prize is the rare one.")


@problems.form("start")
def raffle(dice: Dice, sheet: Sheet) -> None:
    large, small, times = dice.integer(8, 40), dice.integer(2, 7), dice.choice([4, 5, 8, 10, 20, 25])
    sheet.say(
        f"A raffle ticket wins {large} coins one time in {times}, and {small} coins otherwise. What does it "
        "win on average?"
    )
    rare, common = 1 / times, (times - 1) / times
    sheet.part(
        "",
        rare * large + common * small,
        f"Weight each prize by its chance: 1/{times} × {large} + {times - 1}/{times} × {small}",
        {UNWEIGHTED: (large + small) / 2, SWAPPED: common * large + rare * small},
        name="average",
    )
