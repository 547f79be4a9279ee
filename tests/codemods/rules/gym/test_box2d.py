"""The Box2D envs keep what they computed. The sweep and the program gym-box2d-episodes compare the numbers."""

import re

import pytest


@pytest.mark.parametrize(
    ("env_id", "source", "helper"),
    [
        ("LunarLander-v2", "gym==0.17", "StartedLunarLander"),
        ("LunarLanderContinuous-v2", "gym==0.23", "UnboundedLunarLander"),
        ("LunarLander-v2", "gymnasium==0.29", "OldLunarLander"),
        ("BipedalWalkerHardcore-v3", "gym==0.17", "Float64BipedalWalker"),
        ("CarRacing-v0", "gym==0.21", "WholeLapCarRacing"),
    ],
)
def test_an_id_makes_the_class_of_its_release(project, env_id, source, helper):
    package = source.partition("=")[0]
    project.migrate(f'import {package}\n\nenv = {package}.make("{env_id}")\n', source=source)
    assert re.findall(r"entry_point=(\w+)", project.read()) == [helper]
    assert not re.search(r"^(from|import) .*box2d", project.read(), re.M | re.I)


def test_a_class_that_only_raises_today_is_replaced_whatever_the_release(project):
    project.migrate("from gym.envs.box2d import LunarLanderContinuous\n\nenv = LunarLanderContinuous()\n")
    assert project.read().endswith("env = ContinuousLunarLander()\n")


def test_current_code_stays(project):
    code = 'import gymnasium\n\ngymnasium.make("LunarLander-v3"), gymnasium.make("BipedalWalker-v3")\n'
    project.leaves(code, source=["gymnasium==1.1", "numpy==2.1"])
