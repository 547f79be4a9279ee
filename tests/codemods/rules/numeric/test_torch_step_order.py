import textwrap

import pytest

STEPS = """
    critic, actor = nn.Linear(2, 1), nn.Linear(2, 2)
    optimizer = torch.optim.SGD({}.parameters(), lr=1)
    {}
    first.backward()
    optimizer.step()
    {}
    loss.backward()
    """


def test_two_steps_make_one_finding(snippet):
    code = """
        one, two = nn.Linear(2, 1), nn.Linear(2, 1)
        first, second = torch.optim.Adam(one.parameters()), torch.optim.Adam(two.parameters())
        loss = torch.min(one(x), two(x))
        first.step()
        second.step()
        loss.backward()
        """
    snippet.stays(code, ["manual"])
    assert "first.step() and second.step() changed the weights of one and two" in snippet.message


def test_a_step_between_forward_and_backward(snippet):
    snippet.stays(STEPS.format("critic", "q = critic(x)", "loss = -q.mean()"), ["manual"])


@pytest.mark.parametrize(
    "parts",
    [
        ("critic", "pass", "loss = critic(x).mean()"),
        ("critic", "q = critic(x)", "loss = (q.detach() * actor(x)).mean()"),
        ("actor", "q = critic(x)", "loss = q.mean()"),
    ],
)
def test_a_step_that_does_no_harm(snippet, parts):
    snippet.stays(STEPS.format(*parts))


UNSEEN = """
    import torch

    def update(critic, optimizer, batch, weights):
        scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 1)
        own, listed = torch.nn.Linear(2, 1), torch.optim.SGD(weights, lr=1)
        first = {}
        {}.step()
        (first + critic(batch)).mean().backward()
    """


@pytest.mark.parametrize(
    "parts", [("critic(batch)", "optimizer"), ("own(batch)", "optimizer"), ("own(batch)", "listed")]
)
def test_a_step_of_weights_that_are_out_of_sight(project, parts):
    project.migrate(UNSEEN.format(*parts), select="torch-step-order", source="torch==1.4")
    assert [kind for _, _, kind in project.left] == ["manual"]
    project.migrate(UNSEEN.format(*parts), select="torch-step-order", source="torch>=1.4")
    assert (project.left, [site.rule for site in project.report.unchecked]) == ([], ["torch-step-order"])


@pytest.mark.parametrize("parts", [("batch.to(device)", "optimizer"), ("critic(batch)", "scheduler")])
def test_it_needs_a_network_before_an_optimizer(project, parts):
    project.migrate(UNSEEN.format(*parts), select="torch-step-order", source="torch==1.4")
    assert project.left == []


HEAD = """\
import torch
from torch import nn
from torch.distributions import Categorical

class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
        self.saved = []

    def forward(self, x):
        choice = Categorical(logits=self.layers(x))
        action = choice.sample()
        return action, choice.log_prob(action)

net, policy = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2)), Policy()
optimizer = torch.optim.SGD([*net.parameters(), *policy.parameters()], lr=0.1)
states = torch.ones(3, 2)
"""
FAILING_LOOPS = {
    "one graph for all rounds": """
        out = net(states)
        for _ in range(2):
            out.sum().backward(retain_graph=True)
            optimizer.step()
        """,
    "a list, by index": """
        chosen = []
        for state in states:
            choice = Categorical(logits=net(state))
            chosen.append(choice.log_prob(choice.sample()))
        for i in range(len(chosen)):
            loss = -chosen[i] * 2
            loss.backward()
            optimizer.step()
        """,
    "a list in an attribute": """
        def act(state):
            action, log_prob = policy(state)
            policy.saved.append(log_prob)

        def learn(rewards):
            for i, (log_prob, reward) in enumerate(zip(policy.saved, rewards)):
                (-log_prob * reward).backward()
                optimizer.step()

        act(states[0]), act(states[1]), learn([1, 2])
        """,
    "a list that a second loss uses": """
        values = []
        for state in states:
            values.append(net(state).sum())
        torch.stack(values).sum().backward(retain_graph=True)
        optimizer.step()
        sum([value * 2 for value in values]).backward()
        """,
    "weights that are loaded": """
        for state in states:
            out = net(state)
            net.load_state_dict(net.state_dict())
            out.sum().backward()
        """,
    "a recurrent state": """
        hidden = torch.zeros(2)
        for state in states:
            hidden = net(state + hidden)
            hidden.sum().backward(retain_graph=True)
            optimizer.step()
        """,
    "the next value becomes this one": """
        value = net(states[0])
        for state in states:
            following = net(state)
            nn.functional.mse_loss(value, following.detach()).backward()
            optimizer.step()
            value = following
        """,
}
SOUND_LOOPS = {
    "a fresh pass in each round": """
        for state in states:
            net(state).sum().backward(retain_graph=True)
            optimizer.step()
        """,
    "one step after the loop": """
        out = net(states)
        for row in out:
            row.sum().backward(retain_graph=True)
        optimizer.step()
        """,
    "a pass after the step": """
        value = net(states[0])
        for state in states:
            value.sum().backward()
            optimizer.step()
            value = net(state)
        """,
    "epochs over a rollout": """
        actions, olds, values = [], [], []
        for state in states:
            action, log_prob = policy(state)
            actions.append(action)
            olds.append(log_prob)
            values.append(net(state))
        values = torch.tensor([each.sum() for each in values])
        for state, action, old, value in zip(states, actions, olds, values):
            new = Categorical(logits=net(state)).log_prob(action)
            ((new - old.detach()) * value * action).backward()
            optimizer.step()
        """,
    "records": """
        memory = []
        for state in states:
            memory.append((state, net(state)))
        for record in memory:
            net(record[0]).sum().backward()
            optimizer.step()
        """,
    "a target without a graph": """
        with torch.no_grad():
            target = net(states)
        for _ in range(2):
            (net(states) - target).sum().backward()
            optimizer.step()
        """,
    "a state that is cut with each step": """
        hidden = torch.zeros(2)
        for i in range(4):
            hidden = net(hidden)
            if i % 2:
                hidden.sum().backward()
                optimizer.step()
                hidden = hidden.detach()
        """,
    "a state that is cut after an inner loop": """
        hidden = torch.zeros(2)
        for _ in range(2):
            for state in states:
                hidden = net(state + hidden)
            hidden.sum().backward()
            optimizer.step()
            hidden = hidden.detach()
        """,
    "a state that is cut in place": """
        hidden = torch.zeros(2)
        for state in states:
            hidden = net(state + hidden) * 1
            hidden.sum().backward()
            optimizer.step()
            hidden.detach_()
        """,
    "a sum that starts anew": """
        for _ in range(2):
            loss = 0
            for state in states:
                loss += net(state).sum()
            loss.backward()
            optimizer.step()
        """,
    "a step that ends the loop": """
        first = net(states[0])
        for i in range(3):
            if i:
                first.sum().backward()
                optimizer.step()
                break
        """,
    "a list that a helper turns into numbers": """
        def total(values):
            return sum(each.item() for each in values)

        values = []
        for state in states:
            values.append(net(state).sum())
        torch.stack(values).sum().backward()
        optimizer.step()
        (net(states).sum() * total(values)).backward()
        """,
    "a lazy iterable": """
        for out in (net(state) for state in states):
            out.sum().backward()
            optimizer.step()
        """,
}
UNDER_A_MODE = """
    with torch.{}:
        out = net(states)
    optimizer.zero_grad()
    net(states).sum().backward()
    optimizer.step()
    (net(states) + out).sum().backward()
    """
FAILING_LOOPS |= {
    mode: UNDER_A_MODE.format(mode)
    for mode in ("set_grad_enabled(True)", "set_grad_enabled(net.training)", "inference_mode(False)")
}
SOUND_LOOPS |= {
    mode: UNDER_A_MODE.format(mode)
    for mode in ("set_grad_enabled(False)", "set_grad_enabled(mode=False)", "inference_mode()", "inference_mode(True)")
}
LOOPS = {name: HEAD + textwrap.dedent(code) for name, code in (FAILING_LOOPS | SOUND_LOOPS).items()}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_reported_if_it_fails(project, name):
    project.migrate(LOOPS[name], select=["torch-step-order"])
    assert project.read() == LOOPS[name]
    assert [kind for _, _, kind in project.left] == ["manual"] * (name in FAILING_LOOPS)


@pytest.mark.stack
@pytest.mark.parametrize("name", LOOPS)
def test_torch_agrees_on_which_loops_fail(name):
    try:
        exec(LOOPS[name], {})
        error = ""
    except RuntimeError as raised:
        error = str(raised)
    assert "modified by an inplace operation" in error if name in FAILING_LOOPS else not error


def test_a_comprehension_reads_this_rounds_result(snippet):
    code = """
        network = nn.Linear(2, 1)
        optimizer = torch.optim.SGD(network.parameters(), lr=1)
        for batch in batches:
            terms = network(batch)
            total = sum(term for name, term in terms.items() if name.startswith("loss"))
            total.backward()
            optimizer.step()
        """
    snippet.stays(code)
