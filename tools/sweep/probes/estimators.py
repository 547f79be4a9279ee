"""Value estimators."""


def critic():
    return ValueOperator(fixed(nn.Linear(3, 1)), in_keys=["observation"])


def transitions():
    done = torch.zeros(2, 5, 1, dtype=torch.bool)
    done[0, 2] = True
    data = TensorDict({"observation": wave(2, 5, 3)}, [2, 5])
    if RELEASE < "0.0.3":
        data["next_observation"] = wave(2, 5, 3, phase=1.0)
    else:
        data["next"] = TensorDict({"observation": wave(2, 5, 3, phase=1.0)}, [2, 5])
    if RELEASE < "0.0.5":
        data["reward"], data["done"] = wave(2, 5, 1), done
    else:
        data["next", "reward"], data["next", "done"] = wave(2, 5, 1), done
    return data


@case(GAE, TDLambdaEstimator, values={"lmbda": [0.5]})
def advantage():
    subject = Subject(gamma=0.9, lmbda=0.8, value_network=critic())
    data = subject(transitions())
    see("advantage", data["advantage"])
    see("target", data["value_target"])
