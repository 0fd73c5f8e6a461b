from dataclasses import dataclass


@dataclass(frozen=True)
class Planet:
    name: str
    distance: float


def predict(planet):
    """The planet's year, in Earth years."""
    return planet.distance**1.5


def planet_with_year(planets, years):
    """The planet whose year is nearest to `years`. There is never a tie."""
    return min(planets, key=lambda planet: abs(predict(planet) - years))
