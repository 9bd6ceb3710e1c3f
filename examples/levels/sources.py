"""Generators for `simulate`, under each design.

The library's models draw standard normal noise. A marker is a function that turns such noise and
the labels into scores.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from levels.populations import QUANTILES
from rankroc.studies import Binormal, Clustered, RandomPrevalence


class Source(NamedTuple):
    generator: Callable
    sizes: tuple[int, int]  # Positives and negatives.


def labels(m, n):
    return np.arange(m + n) < m


def noise_model(markers, correlation):
    return Binormal((0.5,) * len(markers), correlation=correlation if markers[1:] else 0)


def scored(markers, noise, y):
    noise = noise.reshape(len(markers), *noise.shape[-2:])
    return [marker(own, y) for marker, own in zip(markers, noise, strict=True)]


def smaller_class(y, present=True):
    return np.minimum((y & present).sum(axis=-1), (~y & present).sum(axis=-1))


def usable(draw, count):
    """`draw(count)` gives a mask of the studies to keep, then arrays. Redraw until all are kept."""
    kept, *arrays = draw(count)
    while len(lacking := np.flatnonzero(~kept)):
        kept[lacking], *others = draw(len(lacking))
        for array, other in zip(arrays, others, strict=True):
            array[lacking] = other
    return arrays


def independent(markers, sizes, correlation=0, random=False):
    """With `random`, each subject is positive by chance, and each class has two or more."""
    model = noise_model(markers, correlation)

    def fixed_classes(m, n, count, rng):
        y, noise = model.sample(m, n, count, rng=rng)
        return y, *scored(markers, noise, y)

    def random_classes(m, n, count, rng):
        def draw(count):
            y, noise = RandomPrevalence(model).sample(m, n, count, rng=rng)
            return smaller_class(y) >= 2, y, *scored(markers, noise, y)

        return usable(draw, count)

    return Source(random_classes if random else fixed_classes, sizes)


def two_samples(markers, sizes, sizes_b, random=False):
    first, second = (independent([marker], sizes, random=random).generator for marker in markers)

    def generator(m, n, count, rng):
        y_b, other = second(*sizes_b, count, rng)
        return *first(m, n, count, rng), other, {"y_true_b": y_b}

    return Source(generator, sizes)


def with_keywords(source, **keywords):
    return source._replace(
        generator=lambda *sizes, rng: (*source.generator(*sizes, rng=rng), keywords)
    )


def cluster_layout(rng, count, median, mixed):
    """Labels and clusters of unequal sizes, each of one class or with a prevalence of its own."""
    y = np.zeros(1, bool)
    while smaller_class(y) < 10:
        cluster = np.repeat(
            range(count), np.ceil(rng.lognormal(np.log(median), 0.7, count)).astype(int)
        )
        y = rng.random(len(cluster)) < rng.beta(2, 3, count)[cluster] if mixed else cluster % 2 == 0
    return y[np.lexsort((y, cluster))], cluster


def clustered(markers, y, cluster, within):
    """The subjects of one class in a cluster share a random effect."""
    sizes = np.unique(2 * cluster + y, return_counts=True)[1]
    model = Clustered(noise_model(markers, 0.5), sizes, within, mixed=True)

    def generator(m, n, count, rng):
        noise = model.sample(m, n, count, rng=rng)[1]
        return y, *scored(markers, noise, y), {"cluster": cluster}

    return Source(generator, (int(y.sum()), int((~y).sum())))


def in_clusters(rng, markers, count, median, within, mixed):
    return clustered(markers, *cluster_layout(rng, count, median, mixed), within)


def weighted(rng, markers, sizes, scheme):
    """Samples with at least 10 subjects of each class; or None, if a tenth have fewer.

    Under "verified", one in so many is sampled below a quantile of the first marker's negatives.
    Subjects not sampled have weight 0.
    """
    if scheme[0] == "verified":
        sizes = 4 * sizes[0], min(4 * sizes[1], 1500)
        cut = np.quantile(markers[0](QUANTILES, False), scheme[2])
    everyone = independent(markers, sizes, 0.5).generator

    def draw(count, rng):
        y, *x = everyone(*sizes, count, rng)
        if scheme[0] == "lognormal":
            weights = rng.lognormal(0, scheme[1], x[0].shape)
        else:
            chance = np.where(x[0] > cut, 1, 1 / scheme[1])
            weights = (rng.random(chance.shape) < chance) / chance
        return smaller_class(y, weights > 0) >= 10, weights, *x

    def generator(m, n, count, rng):
        weights, *x = usable(lambda count: draw(count, rng), count)
        return labels(m, n), *x, {"sample_weight": weights, "weight_type": "sampling"}

    return Source(generator, sizes) if draw(500, rng)[0].mean() > 0.9 else None
