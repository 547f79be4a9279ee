import pytest


def test_only_the_volatile_pass_loses_its_gradient(snippet):
    snippet.becomes(
        """
        def learn(online, target, s, s2):
            s2 = Variable(s2, volatile=True)
            q = online(s)
            best = online(s2).max(1)[1]  # double DQN
            value = target(
                s2,
            ).gather(1, best)
            value.volatile = False
            (q - value).sum().backward()
        """,
        """
        def learn(online, target, s, s2):
            s2 = Variable(s2)
            q = online(s)
            with torch.no_grad():
                best = online(s2).max(1)[1]  # double DQN
                value = target(
                    s2,
                ).gather(1, best)
            value = value.detach()
            (q - value).sum().backward()
        """,
    )


def test_the_block_takes_the_layout_of_the_file(project):
    head = "from torch.autograd import Variable\r\n"
    project.migrate(f"{head}def f(net, x):\r\n\treturn net(Variable(x, volatile=True))\r\n".encode())
    body = "def f(net, x):\r\n\twith torch.no_grad():\r\n\t\treturn net(Variable(x))\r\n"
    assert project.read() == f"import torch\r\n{head}{body}"


@pytest.mark.parametrize(
    "maker",
    [
        "make = lambda *a, **k: Variable(*a, **k).cpu()",
        "def make(x, volatile=False):\n    return Variable(x, volatile=volatile)",
        "class make(Variable): ...",
    ],
)
def test_wrappers_of_variable(snippet, maker):
    snippet.becomes(
        f"{maker}\ny = net(make(x, volatile=True))", f"{maker}\nwith torch.no_grad():\n    y = net(make(x))"
    )


@pytest.mark.parametrize(
    "code",
    [
        "def plain(x):\n    return net(x).data\ny = plain(Variable(x{}))",
        "with torch.no_grad():\n    y = net(Variable(x{}))",
        "loss = criterion(net(s), net(Variable(x{})).data)",
        "loss = net(s) - Variable(net(Variable(x{})).data)",
        "loss = (q - net(Variable(x{})).detach()).pow(2)",
        "loss -= Variable(net(Variable(x{})).data)",
    ],
)
def test_no_block_where_no_gradient_can_matter(snippet, code):
    snippet.becomes(code.format(", volatile=True"), code.format(""))


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    return Variable(x, volatile=True)",
        "agent.hidden = Variable(x, volatile=True)",
        "y = net(Variable(x, volatile=not training))",
        "y = net(Variable(x, volatile=True))\ny.sum().backward()",
        "q, target = net(s), net(Variable(x, volatile=True))",
        "def plain(y):\n    return y.data\nloss = q - plain(net(Variable(x, volatile=True)))",
        "if net(Variable(x, volatile=True)): pass",
        "if x: y = net(Variable(x, volatile=True))",
        "def learn(x):\n    net(x).backward()\nlearn(Variable(x, volatile=True))",
        "x = torch.rand(2)\nx.volatile = True",
    ],
)
def test_reported(snippet, code):
    snippet.stays(code, ["manual"])


@pytest.mark.parametrize(
    "code",
    [
        "y = net(Variable(x{})).data.max(1)[1].view(1, 1)",
        "y = reward + net(Variable(x{}))",
        "y, z = net(Variable(x{})), q",
        "kept.append(net(Variable(x{})))",
    ],
)
def test_a_block_around_what_was_all_volatile(snippet, code):
    snippet.becomes(code.format(", volatile=True"), f"with torch.no_grad():\n    {code.format('')}")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if inputs[0].volatile == False and due: pass", "if torch.is_grad_enabled() and due: pass"),
        ("keep = not x.volatile", "keep = torch.is_grad_enabled()"),
        ("if x.volatile or y: pass", "if not torch.is_grad_enabled() or y: pass"),
        ("1 + x.volatile", "1 + (not torch.is_grad_enabled())"),
    ],
)
def test_asking_for_the_flag(snippet, before, after):
    snippet.may_become(before, after)


def test_a_flag_that_is_only_handed_on_goes(snippet):
    snippet.becomes("zeros = Variable(z, volatile=x.volatile)", "zeros = Variable(z)")


def test_another_object_with_such_a_flag_stays(project, snippet):
    snippet.stays("class Market:\n    volatile = True\nprint(Market().volatile)")
    project.leaves("import torch\nprint(market.volatile)\n")


def test_look_alikes_stay(snippet):
    code = "market = Setting(volatile=True)\nVariable(x, volatile=False)\nmarket.volatile = False"
    snippet.stays(f"class Setting: ...\n{code}")


@pytest.mark.parametrize("code", ["wrap(x, volatile=True)", "x.volatile = True"])
def test_the_flag_on_an_unknown_value_is_reported(snippet, code):
    snippet.stays(code, ["manual"])


def test_code_for_a_torch_that_ignored_the_flag_stays(snippet):
    snippet.stays("y = net(Variable(x, volatile=True))", source=["torch==1.0"])
