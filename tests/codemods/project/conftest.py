import pytest

OLD_PROJECT = {
    "world.py": """
        import gym

        class World(gym.Env):
            def step(self, action):
                return 0, 1.0, action > 2, {}
    """,
    "src/play.py": """
        from world import World

        state, reward, done, info = World().step(1)
    """,
    "src/typed.py": b"# coding: latin-1\r\nfrom typing import List\r\nnames: List[str] = ['\xe9']",
    "requirements.txt": "gym==0.21.0\r\n".encode("utf-16"),
}


@pytest.fixture
def old(project):
    """A project with both ends of a call in different files. `files()` gives all but the state."""
    project.write(OLD_PROJECT)

    def files(root=project.root, state=False):
        found = {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}
        return {name: data for name, data in found.items() if state or ".rl-migrate/" not in name}

    project.files, project.original = files, files()
    return project
