import pytest

BUILT = "import gymnasium as gym\nenvs = gym.vector.SyncVectorEnv(makers)\n"


def test_without_a_sign_of_age_the_autoreset_is_a_guess(project):
    assert project.migrate(BUILT).left == [(2, "gym-vector", "unsafe")]


def test_final_observation_shows_the_age(project):
    project.migrate(BUILT + 'o, r, a, b, infos = envs.step(x)\nprint(infos["final_observation"])\n')
    assert "autoreset_mode=gym.vector.AutoresetMode.SAME_STEP" in project.read()
    assert 'old_vector_step(envs.step(x), "final")' in project.read()


def test_code_for_gymnasium_1_is_left(project):
    project.leaves(BUILT, source="gymnasium==1.1")


def test_unread_infos_need_no_helper(gym):
    migrated = gym("envs = gym.vector.SyncVectorEnv(makers)\no, r, d, _ = envs.step(x)\n")
    assert migrated.endswith("o, r, terminated, truncated, _ = envs.step(x)\nd = terminated | truncated\n")


@pytest.mark.parametrize(("source", "layout"), [("gym==0.23", "list"), ("gym==0.25", "dict")])
def test_the_layout_follows_the_source(gym, source, layout):
    migrated = gym("envs = gym.vector.SyncVectorEnv(makers)\no, r, d, i = envs.step(x)\nprint(i)\n", source=source)
    assert f'old_vector_step(envs.step(x), "{layout}")' in migrated


def test_an_own_wrapper_around_a_vector_env_is_reported(gym, project):
    gym("class W(gym.Wrapper): ...\nenvs = W(gym.vector.SyncVectorEnv(makers))\n")
    assert project.left == [(4, "gym-vector", "manual")]


def test_such_a_wrapper_joins_arrays_of_flags(gym):
    code = "class W(gym.Wrapper):\n    def step(self, a):\n        o, r, d, i = super().step(a)\n        print(d)\n"
    assert "d = terminated | truncated" in gym(f"{code}envs = W(gym.vector.SyncVectorEnv(makers))\n")


@pytest.mark.parametrize("test", ["envs.is_vector_env", 'getattr(envs, "is_vector_env", False)'])
def test_a_vector_env_is_still_told_from_a_single_one(gym, test):
    migrated = gym(f"envs = gym.vector.SyncVectorEnv(makers)\nprint({test})\n")
    assert migrated.endswith("print(isinstance(envs, gym.vector.VectorEnv))\n")


def test_the_single_envs_are_reached_through_a_wrapper(gym):
    code = "bare = gym.vector.SyncVectorEnv(makers)\nenvs = gym.wrappers.RecordEpisodeStatistics(bare)\n"
    migrated = gym(f"{code}print(envs.envs[0].gravity, bare.envs)\n")
    assert migrated.endswith('print(envs.unwrapped.envs[0].get_wrapper_attr("gravity"), bare.envs)\n')
