"""Edits of learner.py. The new side is given the old side's draws and weights: that must hide none of the wrong ones.

Each new side makes some draws beforehand, so that its own streams are not the old side's, even on the same releases.
"""

import re
from pathlib import Path

from legacy_tests.mistakes.together import edited, first_differences

_OLD = Path(__file__).with_name("learner.py").read_text("utf-8")
_EXTRA_DRAWS = (
    "random.gauss(0, 1), np.random.rand(7), torch.rand(7), noises.random(7), torch.rand(7, generator=picker)\n"
)
_NEW = edited(_OLD, "manual_seed(2)\n", "manual_seed(2)\n" + _EXTRA_DRAWS)
# An optimizer's first use imports much more.
_IMPORTS = "import numpy, torch\ntorch.set_num_threads(1)\ntorch.optim.Adam([torch.zeros(1)]).zero_grad()"
_STEP, _RESET, _DRAW = "    optimizer.step()\n", "        state = env.reset()\n", "the distribution of a random draw"


def _before_the_step(code):
    return _STEP, f"    {code}\n{_STEP}"


def _each_episode(code):
    return _RESET, f"        {code}\n{_RESET}"


# With the start of the field that differs.
WRONG = {
    "another scheme for the weights": ("xavier_uniform_", "kaiming_uniform_", _DRAW),
    "normal weights for uniform ones": ("xavier_uniform_", "xavier_normal_", _DRAW),
    "another gain": ("1.4", "1.41", _DRAW),
    "an initialization lost": ("    nn.init.orthogonal_(layers[0].weight, 1.4)\n", "", _DRAW),
    "a target with weights of its own": ("copy.deepcopy(online)", "network()", "the loss"),
    "another dropout rate": ("Dropout(0.1)", "Dropout(0.11)", _DRAW),
    "dropout left on in the target": (".eval()", "", "the loss"),
    "wider noise": ("normal(0, 0.1, 3)", "normal(0, 0.11, 3)", _DRAW),
    "uniform noise": ("normal(0, 0.1, 3)", "uniform(-0.1, 0.1, 3)", _DRAW),
    "one noise for all entries": ("normal(0, 0.1, 3)", "normal(0, 0.1)", _DRAW),
    "one noise for the whole batch": ("randn(16, 3)", "randn(3)", "the loss"),
    "other starts": ("uniform(-1, 1, 3)", "uniform(-1, 1.1, 3)", _DRAW),
    "a bound left out": ("randrange(3)", "randrange(2)", _DRAW),
    "more exploration": ("< 0.3", "< 0.4", "action"),
    "a smaller buffer": ("maxlen=50", "maxlen=49", _DRAW),
    "a batch without repeats": ("randint(len(memory), (16,),", "multinomial(torch.ones(len(memory)), 16,", "the loss"),
    "random's seed lost": ("\nrandom.seed(0)", "", "the seed of `random`"),
    "numpy's seed lost": ("np.random.seed(0)", "", "the seed of numpy"),
    "torch's seed lost": ("torch.manual_seed(0)", "", "the seed of torch"),
    "a generator's seed lost": ("default_rng(1)", "default_rng()", "the seed of a generator"),
    "another seed for a generator of torch": ("manual_seed(2)", "manual_seed(3)", "the seed of a generator"),
    "random reseeded": (*_each_episode("random.seed(0)"), "the seed of `random`"),
    "numpy reseeded": (*_each_episode("np.random.seed(0)"), "the seed of numpy"),
    "a generator made anew": (*_each_episode("noises = np.random.default_rng(1)"), "the seed of a generator"),
    "a generator of torch reseeded": (*_each_episode("picker.manual_seed(2)"), "the seed of a generator"),
    "torch's state put back": (*_each_episode("torch.set_rng_state(picker.get_state())"), "the seed of torch"),
    "a learning rate that is 1% off": ("lr=0.003", "lr=0.00303", "the optimizer's lr"),
    "a later decay": ("optimizer, 20", "optimizer, 21", "the optimizer's lr"),
    "another epsilon": ("lr=0.003", "lr=0.003, eps=1e-7", "the optimizer's eps"),
    "another optimizer": ("optim.Adam", "optim.AdamW", "the update of"),
    "the optimizer's state lost": (*_each_episode("optimizer.state.clear()"), "the update of"),
    "a faster target": ("0.005", "0.006", "the (loss|gradient)"),
    "a target that stays": ("0.005", "0.0", "the (loss|gradient)"),
    "a target that is the network": ("copy.deepcopy(online).eval()", "online", "the loss"),
    "a frozen layer": ("    return layers", "    layers[1].requires_grad_(False)\n    return layers", "parameters"),
    "weights clamped": (_STEP, _STEP + "    online[1].weight.data.clamp_(max=1.02)\n", _DRAW + "|the (loss|update)"),
    "one norm slightly clipped": (
        *_before_the_step("step == 50 and [weight.grad.mul_(0.995) for weight in online.parameters()]"),
        "the gradient",
    ),
    "one layer's norm clipped once": (
        *_before_the_step("step == 50 and [weight.grad.mul_(0.9) for weight in online[0].parameters()]"),
        "the gradient",
    ),
    "values clipped once": (
        *_before_the_step(
            "step == 50 and nn.utils.clip_grad_value_(online.parameters(), "
            "0.8 * max(float(weight.grad.abs().max()) for weight in online.parameters()))"
        ),
        "the gradient",
    ),
    "one reward wrong in the buffer": ("action, reward, next", "action, reward + 0.1 * (step == 30), next", "the loss"),
    "a slightly other env": ("0.9 * self.place", "0.90001 * self.place", "observation|reward"),
}

FAITHFUL = {
    "other streams": (),
    "parameters in another order": ("Adam(online.parameters()", "Adam(list(online.parameters())[::-1]"),
    "frozen parameters in the optimizer": (
        "Adam(online.parameters()",
        "Adam([*target.requires_grad_(False).parameters(), *online.parameters()]",
    ),
    "a standard draw, scaled": ("noises.normal(0, 0.1, 3)", "0.1 * noises.standard_normal(3)"),
    "a scaled draw for a standard one": ("0.1 * torch.randn(16, 3)", "torch.normal(0.0, 0.1, (16, 3))"),
    "an inclusive bound": ("randrange(3)", "randint(0, 2)"),
    "probabilities for logits": ("logits=online(noisy)", "probs=online(noisy).softmax(-1)"),
    "a loss that rounds otherwise": (".square().mean()", ".double().square().div(48).sum().mul(3)"),
    "an env that rounds otherwise": ("0.9 * self.place", "np.float32(0.9) * self.place.astype('float32')"),
    "a clip that is never reached": _before_the_step("nn.utils.clip_grad_norm_(online.parameters(), 1e6)"),
}
NAMES = [*WRONG, *FAITHFUL]


def compared(folder, **old_side):
    edits = {**{name: row[:-1] for name, row in WRONG.items()}, **FAITHFUL}
    old = _OLD.replace(", strict=True", "")  # The old Python may be 3.7.
    return first_differences(folder, _IMPORTS, {name: (old, edited(_NEW, *edits[name])) for name in NAMES}, **old_side)


def assert_judged(name, difference):
    if name in FAITHFUL:
        assert difference is None
    else:
        assert difference is not None
        assert re.match(WRONG[name][-1], difference.field), difference
