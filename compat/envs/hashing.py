"""`LLMHashingEnv`: text generation in which each chain of tokens is known by a hash."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

from rl_migrate.compat import has_version
from rl_migrate.compat.envs.spec_check import check_env_specs
from rl_migrate.compat.keys import NestedKey
from rl_migrate.compat.specs import Categorical, Composite, NonTensor, Unbounded
from rl_migrate.compat.stand_ins import load, refuse

Hasher = Callable[[torch.Tensor], torch.Tensor]
_EnvBase = load("torchrl.envs.EnvBase")


def hash_rows(rows: torch.Tensor) -> torch.Tensor:
    """The numbers of TorchRL's `SipHash`: Python's hash of each row's bytes, which depends on PYTHONHASHSEED."""
    return torch.tensor([hash(row.tobytes()) for row in rows.cpu().numpy()], dtype=torch.int64, device=rows.device)


class BackportedHashingEnv(_EnvBase):  # type: ignore[misc,valid-type]
    """What TorchRL 0.7 brought."""

    def __init__(
        self,
        vocab_size: int | None,
        *,
        hashing_module: Hasher | None,
        observation_key: NestedKey,
        text_output: bool,
        tokenizer: Any,
        text_key: NestedKey | None,
    ) -> None:
        super().__init__()
        if vocab_size is None and tokenizer is None:
            raise TypeError("LLMHashingEnv needs a vocab_size or a tokenizer.")
        size = tokenizer.vocab_size if vocab_size is None else vocab_size
        self._batch_locked = False
        self._hashing_module = hash_rows if hashing_module is None else hashing_module
        self._tokenizer, self.observation_key, self.text_output = tokenizer, observation_key, text_output
        entries = {observation_key: Categorical(size, (-1,)), "hashing": Unbounded((1,), dtype=torch.int64)}
        if text_output:
            self.text_key = "text" if text_key is None else text_key
            entries[self.text_key] = NonTensor(shape=())
        self.observation_spec = Composite(entries)
        self.action_spec = Composite(action=Categorical(size, (1,)))

    def check_env_specs(self, *args: Any, **kwargs: Any) -> None:
        check_env_specs(self, *args, **kwargs)

    def _reset(self, tensordict: Any) -> Any:
        prompt = tensordict.get(self.observation_key)
        return self._state(tensordict, prompt, prompt)

    def _step(self, tensordict: Any) -> Any:
        token = tensordict.get("action")
        tokens, hashed = (torch.cat([tensordict.get(key), token], -1) for key in (self.observation_key, "hashing"))
        state = self._state(tensordict, tokens, hashed)
        # Releases that cannot do without a reward have given the env a spec for one.
        return state.update(self.full_reward_spec.zero(tensordict.batch_size))

    def _state(self, like: Any, tokens: torch.Tensor, hashed: torch.Tensor) -> Any:
        state = like.empty().update(self.full_done_spec.zero(like.batch_size))
        state.set(self.observation_key, tokens)
        state.set(
            "hashing", self._hashing_module(hashed if hashed.ndim > 1 else hashed[None]).reshape(*tokens.shape[:-1], 1)
        )
        if self.text_output:
            one, stack = load("tensordict.NonTensorData"), load("tensordict.NonTensorStack")
            if tokens.ndim == 1:
                state.set(self.text_key, one(self._tokenizer.decode(tokens)))
            else:
                state.set(self.text_key, stack(*map(one, self._tokenizer.batch_decode(tokens))))
        return state

    def _set_seed(self, seed: int | None) -> None:
        """Nothing here is random."""


_Base: Any = load("torchrl.envs.LLMHashingEnv") if has_version("torchrl", "0.7") else BackportedHashingEnv


class LLMHashingEnv(_Base):  # type: ignore[misc]
    """An env whose state is a chain of tokens, and whose action adds one. Its "hashing" entry identifies the path.

    Args:
        vocab_size: the number of tokens. By default the tokenizer's.
        hashing_module: maps a matrix to one integer per row. By default Python's hash of the row's bytes.
        observation_key: where the tokens are.
        text_output: whether the decoded text is written to `text_key`. Without a tokenizer it is not.
        tokenizer: called on a text or a list of texts, and has `decode` and `batch_decode`.
    """

    def __init__(
        self,
        vocab_size: int | None = None,
        *,
        hashing_module: Hasher | None = None,
        observation_key: NestedKey = "observation",
        text_output: bool = True,
        tokenizer: Any = None,
        text_key: NestedKey | None = "text",
    ) -> None:
        if not has_version("torchrl", "0.5"):
            # Earlier specs cannot describe a growing tensor.
            refuse("LLMHashingEnv", "0.5")
        super().__init__(
            vocab_size,
            hashing_module=hashing_module,
            observation_key=observation_key,
            text_output=text_output and tokenizer is not None,
            tokenizer=tokenizer,
            text_key=text_key,
        )

    def make_tensordict(self, input: str | list[str]) -> Any:
        """Reset on a text, or on a batch of texts."""
        if self._tokenizer is None:
            raise RuntimeError("make_tensordict needs a tokenizer. Without one, pass tokens to reset.")
        encoded = self._tokenizer(input)
        ids = encoded["input_ids"] if isinstance(encoded, Mapping) else encoded
        if isinstance(input, str):
            return self.reset(self._holding(torch.as_tensor(ids, dtype=torch.int64).reshape(-1)))
        if len(lengths := {len(row) for row in ids}) != 1:
            raise ValueError(f"A batch needs prompts of one length, not of {sorted(lengths)} tokens. Pad them.")
        return self.reset(self._holding(torch.stack([torch.as_tensor(row, dtype=torch.int64) for row in ids])))

    def _reset(self, tensordict: Any = None) -> Any:
        if tensordict is None:
            tensordict = self._holding(torch.zeros(0, dtype=torch.int64))
        prompt = tensordict.get(self.observation_key, None)
        if prompt is None:
            raise RuntimeError(f"Resetting {type(self).__name__} requires a prompt under {self.observation_key!r}.")
        if prompt.ndim > 2 or prompt.shape[:-1] != tensordict.batch_size or not prompt.ndim:
            raise RuntimeError(
                "A prompt has shape (length,) in a tensordict without batch size, or (n, length) in one of batch size "
                f"(n,). This one has shape {tuple(prompt.shape)} and batch size {tuple(tensordict.batch_size)}."
            )
        return super()._reset(tensordict).set(self.observation_key, prompt)

    def _holding(self, tokens: torch.Tensor) -> Any:
        return load("tensordict.TensorDict")({self.observation_key: tokens}, tokens.shape[:-1], device=self.device)
