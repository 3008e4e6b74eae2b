"""Optimisers and fixed searches over a vector of weights. Each gives its trials in their order."""

import itertools
from collections.abc import Callable

import numpy as np
import optuna
from scipy.optimize import differential_evolution, minimize
from scipy.stats import qmc

type Score = Callable[[np.ndarray], np.ndarray]
"""From trials x weights to one score a trial."""


def hill_climbing(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """30 random vectors, then 27 rounds of 10 steps from the best so far."""
    tried = rng.standard_normal((30, n_weights))
    scores = score(tried)
    for _ in range(27):
        best = tried[scores.argmax()]
        best = best * np.sqrt(n_weights) / np.linalg.norm(best)
        steps = best + 0.35 * rng.standard_normal((10, n_weights))
        tried, scores = np.vstack([tried, steps]), np.append(scores, score(steps))
    return tried


def genetic_algorithm(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """About 250 trials, by tournaments, uniform crossover and mutation, with random settings."""
    size, entrants = rng.choice([16, 25, 50]), rng.integers(2, 5)
    generations = [rng.uniform(-1, 1, (size, n_weights))]
    for _ in range(250 // size - 1):
        parents, scores = generations[-1], score(generations[-1])
        drawn = rng.integers(size, size=(2, size, entrants))
        winners = np.take_along_axis(drawn, scores[drawn].argmax(axis=2, keepdims=True), 2)
        mothers, fathers = parents[winners[..., 0]]
        children = np.where(rng.random(parents.shape) < 0.5, mothers, fathers)
        mutates = rng.random(parents.shape) < 0.2
        generations.append(children + mutates * rng.normal(0, 0.3, parents.shape))
    return np.vstack(generations)


def scipy_evolution(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """SciPy's differential evolution: ten generations of 30."""
    tried = []

    def loss(weights: np.ndarray) -> np.ndarray:
        tried.append(weights.T.copy())
        return -score(weights.T)

    start = rng.uniform(-1, 1, (30, n_weights))
    settings = {"maxiter": 9, "tol": 0, "polish": False, "updating": "deferred"}
    differential_evolution(
        loss, [(-1, 1)] * n_weights, init=start, rng=rng, vectorized=True, **settings
    )
    return np.vstack(tried)


def particle_swarm(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """20 particles for 12 steps, each drawn to its own best place and to the swarm's."""
    places = rng.uniform(-1, 1, (20, n_weights))
    own_best, speeds, tried = places, np.zeros_like(places), [places]
    for _ in range(11):
        own, shared = 1.5 * rng.random((2, *places.shape))
        leader = own_best[score(own_best).argmax()]
        speeds = 0.7 * speeds + own * (own_best - places) + shared * (leader - places)
        tried.append(places := places + speeds)
        own_best = np.where((score(places) > score(own_best))[:, None], places, own_best)
    return np.vstack(tried)


def one_at_a_time(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """40 sweeps of one weight over five values, each from the best of the sweep before."""
    best, tried = rng.uniform(-1, 1, n_weights), []
    for sweep in range(40):
        tried.append(row := np.tile(best, (5, 1)))
        row[:, sweep % n_weights] = [-1, -0.4, 0.1, 0.5, 1]
        best = row[score(row).argmax()]
    return np.vstack(tried)


def random_sweeps(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """Sweeps of a weight picked at random over 3 to 12 fresh values, keeping any improvement."""
    best, tried = rng.uniform(-1, 1, (1, n_weights)), []
    for _ in range(200 // (n_values := rng.integers(3, 13))):
        tried.append(row := np.tile(best, (n_values, 1)))
        row[:, rng.integers(n_weights)] = np.sort(rng.uniform(-1, 1, n_values))
        best = (both := np.vstack([best, row]))[[score(both).argmax()]]
    return np.vstack(tried)


def compass_search(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """A step down and a step up in each weight in turn. The steps shrink with each pass."""
    tried = [best := rng.uniform(-1, 1, (1, n_weights))]
    for turn in range(100):
        step = 0.6 * 0.8 ** (turn // n_weights) * np.eye(n_weights)[turn % n_weights]
        tried.append(row := best + np.outer([-1, 1], step))
        best = (both := np.vstack([best, row]))[[score(both).argmax()]]
    return np.vstack(tried)


def forward_selection(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """Eight rounds, each of which tries adding every unused leg, and keeps the best."""
    best, tried = np.zeros(n_weights), []
    for _ in range(8):
        tried.append(row := best + np.eye(n_weights)[best == 0])
        best = row[score(row).argmax()]
    return np.vstack(tried)


def scipy_powell(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """SciPy's Powell method, a line search along one weight at a time: 200 trials."""
    tried = []

    def loss(weights: np.ndarray) -> float:
        tried.append(weights.copy())
        return -score(weights[None])[0]

    start, bounds = rng.uniform(-1, 1, n_weights), [(-1, 1)] * n_weights
    minimize(loss, start, method="Powell", bounds=bounds, options={"maxfev": 200, "xtol": 0.05})
    return np.array(tried)


def optuna_study(
    sampler: optuna.samplers.BaseSampler, score: Score, n_weights: int, n_trials: int
) -> optuna.Study:
    """A finished study that maximises the score."""

    def objective(trial: optuna.Trial) -> float:
        weights = [trial.suggest_float(f"w{k}", -1, 1) for k in range(n_weights)]
        return score(np.array([weights]))[0]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=n_trials)
    return study


def tpe(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """200 trials of Optuna's default sampler."""
    sampler = optuna.samplers.TPESampler(seed=int(rng.integers(2**31)))
    study = optuna_study(sampler, score, n_weights, 200)
    return np.array([list(trial.params.values()) for trial in study.get_trials(deepcopy=False)])


def random_weights(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """200 draws, long or short."""
    return rng.uniform(-1, 1, (200, n_weights))


def random_long_weights(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """200 draws that add up to one."""
    return rng.dirichlet(np.ones(n_weights), 200)


def grid_of_weights(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """Every combination of some levels, in nested loops: about 250 trials."""
    levels = np.linspace(rng.choice([-0.9, 0.1]), 1, round(250 ** (1 / n_weights)))
    return np.array(list(itertools.product(levels, repeat=n_weights)))


def winding_grid(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """`grid_of_weights`, with every other row run backwards."""
    grid = grid_of_weights(rng, score, n_weights)
    rows = grid.reshape(-1, len(set(grid[:, -1])), n_weights)
    rows[1::2] = rows[1::2, ::-1]
    return rows.reshape(grid.shape)


def grid_of_shares(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """Every split of ten tenths among the weights, in nested loops."""
    splits = itertools.product(range(11), repeat=n_weights)
    return np.array([split for split in splits if sum(split) == 10]) / 10


def all_subsets(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """Equal weights on every subset, the smallest subsets first."""
    subsets = sorted(itertools.product([1.0, 0.0], repeat=n_weights), key=sum)
    return np.array(subsets[1:])


def sobol_weights(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """256 points of Sobol's sequence."""
    return 2 * qmc.Sobol(n_weights, rng=rng).random(256) - 1


def ordered_draws(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """`random_long_weights`, in the order of the first weight."""
    drawn = random_long_weights(rng, score, n_weights)
    return drawn[drawn[:, 0].argsort()]


def sensitivity_sweeps(rng: np.random.Generator, score: Score, n_weights: int) -> np.ndarray:
    """One weight at a time over 11 values, always from the same equal weights."""
    rows = np.ones((n_weights, 11, n_weights))
    rows[np.arange(n_weights), :, np.arange(n_weights)] = np.linspace(-1, 3, 11)
    return rows.reshape(-1, n_weights)
