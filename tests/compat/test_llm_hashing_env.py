"""`LLMHashingEnv`, with and without a tokenizer, single and batched."""

import inspect
import pickle
import random

import pytest

from rl_migrate.compat import UnsupportedVersionError

pytestmark = pytest.mark.stack
torch = pytest.importorskip("torch")
pytest.importorskip("torchrl")

from rl_migrate.compat.envs import LLMHashingEnv, check_env_specs, step_mdp  # noqa: E402
from rl_migrate.compat.envs.hashing import BackportedHashingEnv  # noqa: E402
from tests.compat.torchrl_stack import TensorDict, before, needs  # noqa: E402

works = needs("0.5")


class Letters:
    vocab_size = 5

    def __call__(self, text):
        return ["abcde".index(letter) for letter in text] if isinstance(text, str) else [self(each) for each in text]

    def decode(self, tokens):
        return "".join("abcde"[token] for token in tokens)

    def batch_decode(self, rows):
        return [self.decode(row) for row in rows]


class LettersInADict(Letters):
    """As Hugging Face's tokenizers answer."""

    def __call__(self, text):
        return {"input_ids": Letters()(text), "attention_mask": None}


def prompt(tokens, key="observation"):
    tokens = torch.tensor(tokens)
    return TensorDict({key: tokens}, tokens.shape[:-1])


def advance(env, td, token):
    return step_mdp(env.step(td.set("action", torch.tensor(token).unsqueeze(-1))))


@pytest.mark.refusal
@pytest.mark.skipif(not before("0.5"), reason="works here")
def test_earlier_releases_are_refused():
    with pytest.raises(UnsupportedVersionError, match=r"LLMHashingEnv needs torchrl>=0\.5"):
        LLMHashingEnv(5)


@works
@pytest.mark.parametrize("tokens", [[1, 2], [[1, 2]], [[1, 2], [3, 4], [0, 0]]])
@pytest.mark.parametrize("options", [{}, {"tokenizer": Letters()}, {"tokenizer": Letters(), "text_output": False}])
def test_it_passes_the_spec_check_and_rolls_out(tokens, options):
    env = LLMHashingEnv(5, **options)
    start = env.reset(prompt(tokens))
    assert ("text" in set(start.keys())) == (len(options) == 1)
    env.check_env_specs(tensordict=start.clone())
    check_env_specs(env, tensordict=start.clone())
    rollout = env.rollout(4, tensordict=start, auto_reset=False, return_contiguous=False)
    assert torch.equal(rollout[..., -1]["next", "observation"][..., 2:], rollout["action"].squeeze(-1))


@works
@pytest.mark.parametrize("tokenizer", [None, Letters()])
def test_without_a_prompt_it_starts_from_no_tokens(tokenizer):
    env = pickle.loads(pickle.dumps(LLMHashingEnv(5, tokenizer=tokenizer)))
    assert advance(env, env.reset(), 3)["observation"].tolist() == [3]
    check_env_specs(env)


@works
@pytest.mark.parametrize("tokenizer", [Letters(), LettersInADict()])
def test_text_follows_the_tokens(tokenizer):
    env = LLMHashingEnv(tokenizer=tokenizer, observation_key=("llm", "ids"), text_key=("llm", "said"))
    assert advance(env, env.make_tensordict("ab"), 4)["llm", "said"] == "abe"
    batch = advance(env, env.make_tensordict(["ab", "cd"]), [4, 0])
    assert batch["llm", "said"] == ["abe", "cda"]
    assert batch["llm", "ids"].tolist() == [[0, 1, 4], [2, 3, 0]]


@works
def test_equal_paths_have_equal_hashes():
    env = LLMHashingEnv(5)
    hashes = advance(env, env.reset(prompt([[1, 2], [1, 2], [1, 2], [2, 1]])), [3, 3, 4, 3])["hashing"]
    assert hashes[0] == hashes[1] == advance(env, env.reset(prompt([1, 2])), 3)["hashing"]
    assert len(hashes.unique()) == 3


@works
def test_a_hashing_module_of_ones_own():
    env = LLMHashingEnv(5, hashing_module=lambda rows: rows.sum(-1))
    assert advance(env, env.reset(prompt([1, 2])), 4)["hashing"].tolist() == [7]


@works
def test_mistakes_are_explained():
    with pytest.raises(TypeError, match="vocab_size"):
        LLMHashingEnv()
    with pytest.raises(RuntimeError, match="needs a tokenizer"):
        LLMHashingEnv(5).make_tensordict("ab")
    with pytest.raises(RuntimeError, match="requires a prompt under 'observation'"):
        LLMHashingEnv(5).reset(prompt([1], "tokens"))
    with pytest.raises(RuntimeError, match=r"shape \(2, 3\) and batch size \(\)"):
        LLMHashingEnv(5).reset(TensorDict({"observation": torch.zeros(2, 3, dtype=torch.int64)}, []))
    with pytest.raises(ValueError, match=r"one length, not of \[1, 2\]"):
        LLMHashingEnv(tokenizer=Letters()).make_tensordict(["a", "bc"])


@works
def test_the_spec_check_fails_on_what_does_not_fit():
    env = LLMHashingEnv(5)
    with pytest.raises(AssertionError, match=r"spec check failed|is not in"):
        check_env_specs(env, tensordict=env.reset(prompt([1, 9])))
    with pytest.raises(AssertionError, match="stray"):
        check_env_specs(env, tensordict=env.reset(prompt([1])).set("stray", torch.zeros(1)))


@pytest.mark.newest
def test_it_is_torchrls_with_the_same_signature():
    from torchrl.envs import LLMHashingEnv as Theirs

    def shape(cls):
        return [(each.name, each.kind, each.default) for each in inspect.signature(cls.__init__).parameters.values()]

    assert issubclass(LLMHashingEnv, Theirs) and shape(LLMHashingEnv) == shape(Theirs)


@pytest.mark.newest
@pytest.mark.parametrize("seed", range(20))
def test_the_backport_agrees_with_torchrl(seed):
    from torchrl.envs import LLMHashingEnv as Theirs

    rng = random.Random(seed)
    options = {"tokenizer": Letters(), "text_output": rng.random() < 0.5, "text_key": rng.choice([None, ("g", "text")])}
    options |= {"observation_key": rng.choice(["ids", ("g", "ids")]), "hashing_module": None}
    torch.manual_seed(seed)
    batch = rng.choice([(), (1,), (3,)])
    tokens, actions = torch.randint(5, (*batch, rng.randint(1, 4))).tolist(), torch.randint(5, (3, *batch)).tolist()

    def run(env):
        states = [env.reset(prompt(tokens, options["observation_key"]))]
        for action in actions:
            states.append(advance(env, states[-1].clone(), action))
        return [state.to_dict(convert_tensors=True) for state in states], env.specs

    assert run(BackportedHashingEnv(None, **options)) == run(Theirs(**options)) == run(LLMHashingEnv(**options))
