import matplotlib.pyplot as plt


def draw_orbits(planets):
    plt.barh([planet.name for planet in planets], [planet.distance for planet in planets])
    plt.xlabel("distance from the Sun, in astronomical units")
