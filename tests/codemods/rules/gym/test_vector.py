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


@pytest.mark.parametrize(("source", "layout"), [("gym==0.21", "bare"), ("gym==0.23", "list"), ("gym==0.25", "dict")])
def test_the_layout_follows_the_source(gym, source, layout):
    migrated = gym("envs = gym.vector.SyncVectorEnv(makers)\no, r, d, i = envs.step(x)\nprint(i)\n", source=source)
    assert f'old_vector_step(envs.step(x), "{layout}")' in migrated


def test_an_own_wrapper_still_takes_a_vector_env(gym, project):
    migrated = gym("class W(gym.Wrapper): ...\no, r, d, i = W(gym.vector.SyncVectorEnv(makers)).step(x)\nprint(i)\n")
    assert ("old_vector_step(for_vectors(W)(with_old_infos(" in migrated, project.left) == (True, [])


def test_one_with_an_old_step_of_its_own_is_reported(gym, project):
    gym("class W(gym.Wrapper):\n    def step(self, a): ...\nenvs = W(gym.vector.SyncVectorEnv(makers))\n")
    assert (5, "gym-vector", "manual") in project.left


def test_a_seed_reaches_the_envs_through_an_own_wrapper(gym):
    migrated = gym("class W(gym.Wrapper): ...\nW(gym.vector.SyncVectorEnv(makers)).seed(1)\n")
    assert "\nseed_env(for_vectors(W)(" in migrated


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


def test_the_infos_of_a_subclass_with_its_own_step_are_not_converted(gym, project):
    code = gym("""
        class Own(gym.vector.SyncVectorEnv):
            def step_wait(self):
                return None, None, None, {"ids": [0]}
        o, r, d, infos = Own(makers).step([0])
        print(infos["ids"])
    """)
    assert "old_vector_step" not in code
    assert (6, "gym-step", "manual") in project.left


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("concatenate(items, out, space)", "concatenate(space, items, out)"),
        ("concatenate(items, space=self.space, out=out)", "concatenate(self.space, items, out=out)"),
        ("read_from_shared_memory(memory, space, n=2)", "read_from_shared_memory(space, memory, n=2)"),
        ("write_to_shared_memory(0, value, memory, space)", "write_to_shared_memory(space, 0, value, memory)"),
    ],
)
def test_the_space_moves_to_the_front(gym, before, after):
    assert gym(f"gym.vector.utils.{before}\n", "gym==0.21") == f"gym.vector.utils.{after}\n"


def test_it_does_not_in_later_code_or_for_numpy(gym):
    code = "gym.vector.utils.concatenate(space, items, out)\n"
    assert gym(code, "gym==0.23") == code
    code = "import numpy as np\nnp.concatenate(items, 0, out), gym.vector\n"
    assert gym(code, "gym==0.21") == code


def test_a_space_that_cannot_be_moved_is_reported(gym, project):
    gym("gym.vector.utils.concatenate(*given)\n", "gym==0.21")
    assert project.left == [(3, "gym-vector", "manual")]


def test_code_that_handles_both_kinds_of_autoreset_is_left(project):
    project.leaves(f'{BUILT}key = None if mode == gym.vector.AutoresetMode.NEXT_STEP else "final_observation"\n')


OWN_VECTOR = "class Own(gym.vector.VectorEnv):\n    def __init__(self):\n        {}\n"


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("gym==0.23", "super().__init__(2, seen, done)", "init_vector_env(self, 2, seen, done)"),
        ("gym==0.23", "gym.vector.VectorEnv.__init__(self, 2, seen, done)", "init_vector_env(self, 2, seen, done)"),
        ("gym==0.21", "super().__init__(2, seen, done)", "with_action_tuple(init_vector_env(self, 2, seen, done))"),
        ("gym==0.23", "super().__init__()", "super().__init__()"),
    ],
)
def test_the_constructor_of_the_base_class_is_kept(gym, source, before, after):
    assert gym(OWN_VECTOR.format(before), source) == OWN_VECTOR.format(after)


def test_the_base_class_is_reported_where_it_is_called(gym, project):
    gym("class Own(gym.vector.VectorEnv): ...\nOwn(2, seen, done)\n")
    assert (4, "gym-vector", "manual") in project.left


@pytest.mark.parametrize(("kind", "is_helped"), [("Sync", True), ("Async", False)])
def test_a_step_in_halves_works_in_one_process_too(gym, project, kind, is_helped):
    migrated = gym(f"envs = gym.vector.{kind}VectorEnv(makers)\nenvs.step_async(x)\n")
    assert ("envs = with_step_halves(" in migrated, project.left) == (is_helped, [])


@pytest.mark.parametrize("made", ["gym.vector.SyncVectorEnv(makers)", 'gym.vector.make("CartPole-v1", 2)'])
def test_the_tuple_of_actions_is_kept_on_an_earlier_target_too(gym, made):
    assert gym(f"{made}\n", "gym==0.21", target="gymnasium==0.29") == f"with_action_tuple({made})\n"
    assert gym(f"{made}\n", "gym==0.23", target="gymnasium==0.29") == f"{made}\n"


@pytest.mark.parametrize(
    ("maker", "is_tuple"),
    [
        ("AsyncVectorEnv(makers)", True),
        ('make("CartPole-v1", 2)', True),
        ('make("CartPole-v1", 2, asynchronous=False)', False),
        ("SyncVectorEnv(makers)", False),
    ],
)
def test_the_infos_of_worker_processes_stay_a_tuple(gym, maker, is_tuple):
    assert ('"list", tuple)' in gym(f"envs = gym.vector.{maker}\nprint(envs.step(x))\n")) == is_tuple


@pytest.mark.parametrize(
    ("start", "source", "is_kept"),
    [("-1", "gym==0.26", True), ("0", "gym==0.26", False), ("-1", "gymnasium==0.29", False)],
)
def test_a_discrete_with_a_start_is_batched_as_it_was(project, start, source, is_kept):
    code = f"import {source.partition('=')[0]} as gym\nspace = gym.spaces.Discrete(3, start={start})\n"
    project.migrate(code + "envs = gym.vector.SyncVectorEnv(makers)\n", source=source)
    assert ("envs = with_box_batches(" in project.read()) == is_kept
