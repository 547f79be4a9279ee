"""The particle envs, where no old stack without a display can be the oracle."""

import pytest

pytestmark = pytest.mark.stack


def test_a_closed_env_draws_again(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    speakers = pytest.importorskip("mpe2.simple_reference_v3")
    from rl_migrate.compat.legacy_gym import old_particles, render_agents

    env, pictures = old_particles(speakers.parallel_env()), []
    for _ in range(2):
        env.reset(seed=0)
        render_agents(env)
        pictures.append(render_agents(env, mode="rgb_array"))
        env.close()
    assert pictures[0].std() > 0 and (pictures[0] == pictures[1]).all()
