"""No window opens and nothing waits. Each script would hang or crash if one did, and checks what it got."""

import importlib.util
import textwrap

import pytest

pytestmark = pytest.mark.stack
PLAY = "import os, sys, walk\nwalk.play(3)\n"


def agrees(trees, script, *needed):
    for name in needed:
        if importlib.util.find_spec(name) is None:
            pytest.skip(f"needs {name}")
    assert trees.write(PLAY + textwrap.dedent(script)).verify("--timeout", "200").status == 0


@pytest.mark.parametrize("choice", ["matplotlib.use('TkAgg')", "matplotlib.rcParams['backend'] = 'Qt5Agg'"])
def test_matplotlib(trees, monkeypatch, choice):
    monkeypatch.setenv("MPLBACKEND", "TkAgg")
    script = f"""
        import matplotlib, warnings
        {choice}
        import matplotlib.pyplot as plt
        warnings.simplefilter("error", UserWarning)
        plt.switch_backend("TkAgg")
        figure = plt.figure()
        plt.plot([1, 2])
        plt.pause(1000), figure.show(), plt.waitforbuttonpress(), plt.show(block=False)
        assert min(bytes(figure.canvas.buffer_rgba())) == 0 and plt.get_fignums() == [1]
        plt.show()
        assert (matplotlib.get_backend().lower(), plt.get_fignums()) == ("agg", [])
    """
    agrees(trees, script, "matplotlib")


def test_pygame(trees):
    script = """
        os.environ["SDL_VIDEODRIVER"] = "x11"
        import pygame
        pygame.init()
        screen = pygame.display.set_mode((9, 9))
        screen.fill("red"), pygame.display.flip(), pygame.time.wait(10**6)
        assert (pygame.time.Clock().tick(0.001), pygame.display.get_driver()) == (10**6, "dummy")
        assert screen.get_at((1, 1))[:3] == (255, 0, 0)
    """
    agrees(trees, script, "pygame")


def test_opencv_and_pillow(trees):
    script = """
        import cv2, numpy, PIL.Image, PIL.ImageShow
        class Viewer(PIL.ImageShow.Viewer):
            def show(self, *given, **named):
                sys.exit("a viewer was started")
        PIL.ImageShow.register(Viewer, 0)
        frame = numpy.zeros((4, 4, 3), "uint8")
        cv2.namedWindow("a"), cv2.imshow("a", frame), PIL.Image.fromarray(frame).show()
        assert (cv2.waitKey(0), cv2.resize(frame, (2, 2)).shape) == (-1, (2, 2, 3))
        cv2.destroyAllWindows()
    """
    agrees(trees, script, "cv2", "PIL")


@pytest.mark.parametrize("has_pygame", [True, False])
def test_human_mode_changes_no_step(trees, has_pygame):
    script = f"""
        {"" if has_pygame else "sys.modules['pygame'] = None"}
        import gymnasium, inspect
        render = gymnasium.make("CartPole-v1").unwrapped.render
        assert inspect.getfullargspec(render)[:3] == (["self"], None, None) and render.__module__[:9] == "gymnasium"
        for name in ("CartPole-v1", "FrozenLake-v1"):
            seen = []
            for mode in ("human", None):
                env = gymnasium.make(name, render_mode=mode)
                env.unwrapped.metadata["render_fps"] = 0.001
                seen.append(repr([env.reset(seed=1), env.step(1), mode and env.render()]))
                env.close()
            assert seen[0] == seen[1]
        env = gymnasium.make("CartPole-v1", render_mode="rgb_array")
        env.reset()
        try:
            assert env.render().shape == (400, 600, 3) and {has_pygame}
        except gymnasium.error.DependencyNotInstalled:
            assert not {has_pygame}
    """
    agrees(trees, script, "gymnasium", *["pygame"] * has_pygame)


def test_the_viewer_of_old_gym_needs_no_display(trees, monkeypatch):
    pytest.importorskip("gymnasium")
    monkeypatch.delenv("DISPLAY", raising=False)
    script = """
        import gym
        from gym.envs.classic_control.rendering import Transform, Viewer
        env = gym.make("Acrobot-v1").unwrapped
        env.state = [0.0] * 4
        viewer = Viewer(9, 9)
        viewer.draw_circle(2).add_attr(Transform(translation=(1, 1)))
        assert env.render() is True and viewer.render() is True
        env.close(), viewer.close()
    """
    trees.write(PLAY + textwrap.dedent(script), PLAY)
    assert trees.verify("--from", "gym==0.21", python=None).status == 0
