"""numpy."""


@case("scalars")
def bytes_and_numbers():
    frame = np.array([[200, 100]], dtype=np.uint8)
    see("element plus a number", frame[0, 0] + 100)
    see("element minus an element", frame[0, 1] - frame[0, 0])
    see("element times a float", frame[0, 0] * 0.5)
    see("frame plus a number", frame + 100)
    see("frame by a number", frame / 255)
    see("frame times a float", frame * 0.5)
    see("frame minus a large number", frame - 300)
    see("frame times a numpy int", frame * np.int64(2))
    see("frame times a numpy float", frame * np.float32(2))
    see("frame compared", frame > -1)
    see("frame clipped", np.clip(frame, -1, 300))
    see("sum", frame.sum())
    see("Python's sum", sum(frame[0]))
    see("large number stored", np.array([300], dtype=np.uint8))
    see("negative converted", np.uint8(-1))


@case("scalars")
def floats_and_numbers():
    state = np.array([0.0, 0.99, -0.26], dtype=np.float32)
    see("element times a float", state[1] * 0.1)
    see("element plus an int", state[1] + 1)
    see("element squared", state[1] ** 2)
    see("element compared", np.float32(0.1) > 0.1)
    see("element clipped", np.clip(state[1], -0.1, 0.1))
    see("state times a float", state * 0.1)
    see("state by a numpy double", state / np.sqrt(2))
    see("state minus its mean", (state - state.mean()) / (state.std() + 1e-8))
    see("state clipped by doubles", np.clip(state, np.float64(-0.5), np.float64(0.5)))
    see("state and a double", np.maximum(state, np.float64(0.5)))
    see("Python's sum", sum(state))
    see("list of results", np.array([state[1] * 0.1, state[2] * 0.1]))


@case("scalars")
def text():
    see("str", [str(np.float32(0.1)), f"{np.float64(0.5):.2f} {np.int64(3)}", str(wave(2))])
    see("in a list", str([np.float64(0.5), np.int64(3)]))
    see("round", [round(np.float64(2.6)), round(np.float32(2.66), 1)])


@case("arrays")
def functions():
    table = wave(3, 4)
    see("makers", [np.zeros(2), np.ones((1, 2)), np.zeros_like(table), np.full(2, 1), np.eye(2), np.arange(0, 1, 0.25)])
    see("linspace", [np.linspace(0, 1, 3), np.linspace(0, 1, 3.0)])
    see("linspace of ints", np.linspace(-3, 3, 5, dtype=int))
    see("reductions", [np.mean(table), np.std(table, 0), np.max(table, 1), np.sum(table), np.prod(table.shape)])
    see("order", [np.argmax(np.zeros(3)), np.argmin(table, 1), np.median(table), np.percentile(table, 25)])
    see("argsort of ties", np.argsort(np.arange(40) % 2))
    see("joining", [np.concatenate([table, table]), np.stack([table[0]]), np.vstack([table]), np.append(table, 1)])
    see("shapes", [np.expand_dims(table, 0), np.tile(table, 2), np.repeat(table, 2), np.roll(table, 1), np.flip(table)])
    see("axis beyond the end", np.expand_dims(table, 3))
    see("elementwise", [np.clip(table, 0, 1), np.square(table), np.sign(table), np.round(table, 1), np.exp(table)])
    see("floor of ints", np.floor(np.arange(2)))
    see("unique", np.unique([2, 1, 2], return_inverse=True, return_counts=True))
    see("histogram", np.histogram(table, 3))
    see("norm", np.linalg.norm(table))
    see("mean of nothing", np.mean([]))
    see("list as an index", table[[slice(None), 0]])
    see("nested list as an index", table[[[0, 1], [2, 3]]])
    see("truth of an empty array", bool(np.array([])))
    see("unequal shapes", np.zeros(2) == np.zeros(3))
    see("ragged", np.array([(np.zeros(2), 1.0), (np.ones(2), 2.0)])[:, 1].tolist())
    see("one element as a number", float(np.ones(1)))
    see("number beside an array of one", np.array([np.ones(1), 2.0], dtype=np.float32))
    see("mean of ragged", np.mean([np.ones(1), 2.0]))


@case("arrays")
def random_functions():
    np.random.seed(1)
    see("uniform", [np.random.rand(2), np.random.random(), np.random.uniform(-1, 1, 2)])
    see("normal", [np.random.randn(2), np.random.normal(0, 1, 2)])
    see("randint", [np.random.randint(5), np.random.randint(0, 5, size=2)])
    see("randint of floats", np.random.randint(0, 1e3))
    see("random_integers", np.random.random_integers(0, 5, size=2))
    see("choice", [np.random.choice(5), np.random.choice(5, 2, replace=False), np.random.choice(2, p=[0.3, 0.7])])
    see("choice by float32", np.random.choice(3, p=np.ones(3, dtype=np.float32) / 3))
    see("choice of a float", np.random.choice(5.0))
    see("choice of ragged rows", np.random.choice([[1], [2, 3]]))
    see("permutation", np.random.permutation(5))
    see("permutation of transitions", np.random.permutation([(np.zeros(2), 1.0), (np.ones(2), 2.0)])[:, 1].tolist())
    see("others", [np.random.dirichlet([0.3, 0.3]), np.random.binomial(1, 0.5, 3), np.random.beta(1, 2)])
    see("multinomial", np.random.multinomial(1, [0.5, 0.5]))
    see("RandomState", np.random.RandomState(3).rand(2))
    see("seed of a numpy int", np.random.seed(np.int64(3)))


@case("arrays")
def python_seed():
    import random

    random.seed(np.int64(3))
    see("of a numpy int", random.random())


@case("scalars")
def observations():
    def observe():
        return {"frame": np.full((2, 2), 200, dtype=np.uint8), "state": wave(2).astype(np.float32)}

    frame, state = observe().values()
    see("pixel plus a number", frame[0, 0] + 100)
    see("grey", np.dot(frame, [0.3, 0.7]))
    see("scaled", frame.astype(np.float32) / 255.0)
    see("reward", -(state[0] ** 2) * 0.1)
    see("normalized", state / np.float64(2))
    see("noisy", state + np.random.normal(size=2))


@case("arrays")
def one_element():
    import math

    def stored():
        state = np.zeros(2)
        state[:] = [np.ones(1), 2.0]
        return state

    action = np.ones(1) / 2
    see("math", math.cos(action))
    see("math of two", math.pow(action, 2))
    see("percent format", "%.2f" % action)  # noqa: UP031
    see("percent format of several", "%d %.2f" % (1, action))  # noqa: UP031
    see("truth", bool(action > 0))
    see("min", min(action, 1.0))
    see("numpy's conversion", np.float32(action))
    see("tensor", torch.tensor([action]))
    see("FloatTensor", torch.FloatTensor([1.0, action]))
    see("stored", stored())
    see("seed", np.random.seed(np.array([3])))
    see("size", np.zeros(np.array([2])))


@case("arrays")
def linear_algebra():
    features = np.diag([1.0] * 19 + [1e-15])
    see("lstsq", np.linalg.lstsq(features, np.ones(20))[0])
    see("solve", np.linalg.solve(np.eye(2) * 2, np.ones(2)))
    see("solve of a batch", np.linalg.solve(np.stack([np.eye(2) * 2] * 2), np.ones((2, 2))))
    see("inverse", np.linalg.pinv(np.eye(2) * 2))
    see("polyfit", np.polyfit([0, 1, 2], [1, 3, 5], 1))


@case("arrays")
def statistics():
    rewards, dones = np.array([1.0, 0.0, 2.0], dtype=np.float32), np.array([False, True, False])
    see("alive", [1 - dones, 1.0 - dones, ~dones, rewards * (1 - dones), rewards + 0.99 * (1.0 - dones) * rewards])
    see("one done", [1 - dones[1], 1.0 - dones[1], rewards * (1.0 - dones[0])])
    see("count as a weight", rewards * dones.sum())
    see("count as a repeat", [0] * dones[1])
    see("done as an index", [5, 6][dones[1]])
    see("running", [np.cumsum(rewards), np.convolve(rewards, np.ones(2) / 2, "valid"), np.diff(rewards)])
    see("moments", [rewards.mean(), rewards.var(), np.average(rewards, weights=[1, 1, 2])])
    see("percentile", np.percentile(rewards, 70))
    see("bins", [np.digitize(0.5, [0, 1]), np.searchsorted([0, 1], 0.5), np.bincount([0, 1, 1])])
    see("places", [np.where(dones), np.argwhere(dones), np.flatnonzero(dones), np.unravel_index(3, (2, 2))])
    see("place of a number", np.where(dones[1]))
    see("sizes", [np.prod((2, 3)), np.prod(()), np.arange(3) // 2, np.arange(3) ** 2])
    see("discounts", 0.99 ** np.arange(3))
    see("filled", np.full_like(rewards, 2))
