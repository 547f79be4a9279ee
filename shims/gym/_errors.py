"""`gym.error`: gymnasium's own classes where it still has them, so that either name catches them."""

from typing import TYPE_CHECKING

from gymnasium import error as _today

_CHILDREN = {
    "Error": """Unregistered DeprecatedEnv RegistrationError UnseedableEnv DependencyNotInstalled ResetNeeded
        ResetNotAllowed InvalidAction UnsupportedMode APIError VideoRecorderError InvalidFrame DoubleWrapperError
        WrapAfterConfigureError RetriesExceededError AlreadyPendingCallError NoAsyncCallError ClosedEnvironmentError
        CustomSpaceError""",
    "Unregistered": "UnregisteredEnv UnregisteredBenchmark",
    "UnregisteredEnv": "NamespaceNotFound NameNotFound VersionNotFound",
    "APIError": "APIConnectionError InvalidRequestError AuthenticationError RateLimitError",
}

Error = _today.Error


def _define() -> None:
    for parent, names in _CHILDREN.items():
        for name in names.split():
            today, base = getattr(_today, name, Error), globals()[parent]
            fits = today is not Error and (base is Error or issubclass(today, base))
            bases = (base,) if today is Error else (today, base)
            globals()[name] = today if fits else type(name, bases, {"__module__": __name__})


_define()

if TYPE_CHECKING:

    def __getattr__(name: str) -> type[Exception]: ...
