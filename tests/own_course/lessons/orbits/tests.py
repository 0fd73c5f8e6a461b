from treebook import load
from treebook.authoring import HiddenTests

from .answers import Planet

tests = HiddenTests()


@tests.inputs("predict")
def planets(rng, size):
    return Planet("X", round(rng.uniform(0.1, size), 3))


@tests.inputs("planet_with_year")
def systems(rng, size):
    names = load("planets")["name"].tolist()
    return [Planet(str(rng.choice(names)), rng.uniform(0.3, 10)) for _ in range(size)], rng.uniform(0, 30)
