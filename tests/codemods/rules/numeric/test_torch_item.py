import pytest


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("nn.functional.mse_loss(a, b).data[0]", "nn.functional.mse_loss(a, b).item()"),
        ("f = nn.MSELoss()\nf(a, b).data.cpu().numpy()[0]", "f = nn.MSELoss()\nf(a, b).item()"),
        ("x = f()\nx.backward()\nx.data[0]", "x = f()\nx.backward()\nx.item()"),
        (
            "t = 0\nfor x in y:\n    t += x.pow(2).sum()\nt.data[0]",
            "t = 0\nfor x in y:\n    t += x.pow(2).sum()\nt.item()",
        ),
        ("torch.rand(3).max(0)[1].data[0]", "torch.rand(3).max(0)[1].item()"),
        ("_, i = torch.max(torch.rand(1, 3), 1)\ni.data[0]", "_, i = torch.max(torch.rand(1, 3), 1)\ni[0].item()"),
        ("mean = f(x).mean()\nmean.data[0]", "mean = f(x).mean()\nmean.item()"),
        ("torch.rand(2, 2).data[0, 1]", "torch.rand(2, 2)[0, 1].item()"),
        ("p.multinomial(1).data[0][0]", "p.multinomial(1)[0][0].item()"),
        ("(torch.rand(3) + 1).data[0]", "(torch.rand(3) + 1)[0].item()"),
        ("torch.rand(3).sum().data.double().numpy()[0]", "torch.rand(3).sum().item()"),
        ("a = torch.rand(3).sum().data.numpy()\na[0]", "a = torch.rand(3).sum().data.numpy()\na.item()"),
        ("t = torch.rand(3).sum().data\n(t - 1) [0]", "t = torch.rand(3).sum().data\n(t - 1) .item()"),
    ],
)
def test_numbers(snippet, before, after):
    snippet.becomes(before, after)


@pytest.mark.parametrize(
    "code",
    [
        "torch.rand(2, 3).data[0]",
        "x.view(n, -1).data[0]",
        "torch.rand(3).data[0].item()",
        "first = torch.rand(3).data[0]\ntorch.exp(first)",
        "torch.rand(3).data[0] = 1",
        "torch.rand(3).max(axis=0)[0], np.clip(0.5, low, high)[0]",
        "t = torch.rand(3).data\nt[0], t.max(0)[0], t.sum(0, keepdim=True)[0], torch.max(t, dim)[0], f(t)[0]",
        "torch.rand(3).data.numpy()[0], torch.rand(3).data[1:], torch.rand(3).data[mask]",
        "nn.functional.mse_loss(a, b, reduction='none').data[0].sum()",
        "class Memory:\n    data = []\n    def first(self):\n        return self.data[0]",
    ],
)
def test_rows_and_look_alikes_stay(snippet, code):
    snippet.stays(code)


def test_a_single_value_is_followed_through_a_callback(snippet):
    code = """
        def search(objective):
            before = objective().data
            gain = before - objective().data
            return gain{0} > 0, before{0}
        search(lambda: Variable(x).mean())
        """
    snippet.becomes(code.format("[0]"), code.format(".item()"))


def test_an_indexed_variable_keeps_its_gradient(snippet):
    snippet.becomes("total = Variable(x).sum()[0] * w", "total = Variable(x).sum() * w")


def test_an_unknown_rank_is_a_guess(snippet):
    snippet.may_become("f().data[0]", "f().item()")
    snippet.may_become("f().sum(1).data[0]", "f().sum(1).item()")


def test_an_element_needs_a_sign_of_age(project, snippet):
    project.leaves("import torch\ntorch.rand(3).data[0], f().data[0]\n")
    snippet.stays("torch.rand(3).data[0]", source=["torch==1.4"])


def test_an_index_that_an_env_takes_is_a_number(snippet):
    code = """
        import gym
        class Policy(nn.Module):
            def __init__(self):
                self.layers = nn.Sequential(nn.Linear(4, 2), nn.ReLU())
            def forward(self, x):
                return self.layers(x)
            def act(self, state):
                return self(state).max(1)[1]{}
        env = gym.make("CartPole-v1")
        env.step(Policy().act(state))
        env.step(torch.LongTensor([[1]])[0, 0]{})
        """
    snippet.becomes(code.format(".data[0]", ""), code.format("[0].item()", ".item()"))


def test_a_loss_is_followed_across_files(project):
    learner = "import torch\nclass A:\n    def learn(self):\n        self.loss = torch.rand(2).mean()\n"
    project.migrate({"learner.py": learner, "main.py": "from learner import A\nA().loss.data[0]\n"})
    assert project.read().endswith("A().loss.item()\n")
