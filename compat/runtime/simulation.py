"""mujoco-py's interface on the package mujoco, which is imported late: only a simulation needs it."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rl_migrate.compat.runtime.layers import wrapper_attr


class MjSimState(NamedTuple):
    """mujoco-py's snapshot of a simulation."""

    time: float
    qpos: Any
    qvel: Any
    act: Any
    udd_state: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and np.array_equal(self.flatten(), other.flatten())

    def __ne__(self, other: object) -> bool:
        return not self == other

    def flatten(self) -> Any:
        return np.hstack([self.time, self.qpos, self.qvel, [] if self.act is None else self.act])

    @classmethod
    def from_flattened(cls, array: Any, sim: Any) -> Any:
        time, qpos, qvel, act, _ = np.split(array, np.cumsum([1, sim.model.nq, sim.model.nv, sim.model.na]))
        return cls(time[0], qpos, qvel, act if sim.model.na else None, {})


class MjSim:
    """mujoco-py's pair of a model and its data."""

    def __init__(self, model: Any, data: Any = None, nsubsteps: int = 1) -> None:
        import mujoco

        self.model, self.nsubsteps = model, nsubsteps
        self.data = mujoco.MjData(model) if data is None else data

    def step(self) -> None:
        self._call("mj_step", self.nsubsteps)

    def forward(self) -> None:
        self._call("mj_forward")

    def reset(self) -> None:
        self._call("mj_resetData")

    def set_constants(self) -> None:
        self._call("mj_setConst")

    def get_state(self) -> Any:
        act = self.data.act.copy() if self.model.na else None
        return MjSimState(self.data.time, self.data.qpos.copy(), self.data.qvel.copy(), act, {})

    def set_state(self, value: Any) -> None:
        self.data.time, self.data.qpos[:], self.data.qvel[:] = value.time, value.qpos, value.qvel
        if self.model.na:
            self.data.act[:] = value.act

    def set_state_from_flattened(self, value: Any) -> None:
        self.set_state(MjSimState.from_flattened(value, self))

    def _call(self, function: str, *arguments: Any) -> None:
        import mujoco

        getattr(mujoco, function)(self.model, self.data, *arguments)


def sim_of(env: Any) -> Any:
    """`env.sim`. One of gymnasium's MuJoCo envs gets one, and any other object gives its own."""
    base = getattr(env, "unwrapped", env)
    is_mujocos = type(getattr(base, "data", None)).__module__.startswith("mujoco.")
    if is_mujocos and isinstance(base, gymnasium.Env) and wrapper_attr(env, "sim", None) is None:
        return MjSim(vars(base)["model"], vars(base)["data"])  # Not kept: an env may load another model.
    return wrapper_attr(env, "sim")


def finish_mujoco_env(env: Any) -> None:
    """The end of the constructor of gym's `MujocoEnv`, which took one step to see what an observation is."""

    def space_of(seen: Any) -> Any:
        if isinstance(seen, dict):
            return gymnasium.spaces.Dict([(key, space_of(part)) for key, part in seen.items()])
        return gymnasium.spaces.Box(-np.inf, np.inf, seen.shape, seen.dtype)

    env.metadata = {"render_modes": ["human", "rgb_array", "depth_array"], "render_fps": round(1 / env.dt)}
    env.viewer = None
    env.observation_space = space_of(env.step(env.action_space.sample())[0])
    if hasattr(env, "seed"):
        env.seed()


def mujoco_names(model: Any, kind: str) -> Any:
    """Of the bodies, joints and so on that have a name."""
    count = getattr(model, "n" + {"joint": "jnt", "camera": "cam", "actuator": "u"}.get(kind, kind))
    return tuple(filter(None, (getattr(model, kind)(number).name for number in range(count))))


def mujoco_id(model: Any, kind: str, name: str) -> int:
    """With mujoco-py's ValueError for a name that the model lacks."""
    try:
        return int(getattr(model, kind)(name).id)
    except KeyError as error:
        raise ValueError(*error.args) from None


def joint_address(model: Any, field: str, name: str) -> Any:
    """In `qpos` or `qvel`: an index, or for a free or ball joint, a start and an end."""
    joint = mujoco_id(model, "joint", name)
    starts, size = (model.jnt_qposadr, model.nq) if field == "qpos" else (model.jnt_dofadr, model.nv)
    start, end = starts[joint], starts[joint + 1] if joint + 1 < len(starts) else size
    return start if end == start + 1 else (start, end)


def joint_value(data: Any, field: str, name: str) -> Any:
    """A number, or for a free or ball joint, a view."""
    address = joint_address(data.model, field, name)
    return getattr(data, field)[slice(*address) if isinstance(address, tuple) else address]


def set_joint_value(data: Any, field: str, name: str, value: Any) -> None:
    getattr(data.joint(mujoco_id(data.model, "joint", name)), field)[:] = value


def mocap_value(data: Any, field: str, name: str) -> Any:
    """A view of the `pos` or `quat` of a mocap body."""
    return getattr(data, f"mocap_{field}")[data.model.body_mocapid[mujoco_id(data.model, "body", name)]]


def set_mocap_value(data: Any, field: str, name: str, value: Any) -> None:
    mocap_value(data, field, name)[:] = value


def mujoco_jacobian(data: Any, kind: str, part: str, name: str) -> Any:
    """Flat, for the position ("p") or rotation ("r") of a body, geom or site."""
    import mujoco

    both = np.zeros((2, 3, data.model.nv))
    getattr(mujoco, f"mj_jac{kind.title()}")(data.model, data, *both, mujoco_id(data.model, kind, name))
    return both["pr".index(part)].ravel()


def mujoco_velocity(data: Any, kind: str, part: str, name: str) -> Any:
    return mujoco_jacobian(data, kind, part, name).reshape(3, -1) @ data.qvel


def sensor_value(data: Any, name: str) -> Any:
    """mujoco-py indexed by the sensor's number, which is its place only if each sensor before it gives one value."""
    return data.sensordata[mujoco_id(data.model, "sensor", name)]
