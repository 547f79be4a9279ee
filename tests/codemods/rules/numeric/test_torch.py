import pytest

OLD = {"source": ["torch==1.1"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("probs.multinomial()", "probs.multinomial(num_samples=1)"),
        ("torch.multinomial(p, replacement=True)", "torch.multinomial(p, replacement=True, num_samples=1)"),
        ("loss.backward(retain_variables=True)", "loss.backward(retain_graph=True)"),
        ("torch.autograd.backward(a, b, retain_variables=c)", "torch.autograd.backward(a, b, retain_graph=c)"),
        ("(1 - (torch.rand(2) > x)).float()", "(~(torch.rand(2) > x)).float()"),
        ("m = torch.rand(2).eq(0)\n1.0 - m * m", "m = torch.rand(2).eq(0)\n~(m * m)"),
        ("m = torch.rand(2) > 0\nm - m", "m = torch.rand(2) > 0\nm.byte() - m.byte()"),
        ("torch.masked_select(x, y.byte())", "torch.masked_select(x, y.byte().bool())"),
        ("torch.symeig(a, True, False)", "torch.linalg.eigh(a)"),
        ("torch.rand(2, 2).symeig()", 'torch.linalg.eigh(torch.rand(2, 2), UPLO="U")'),
        ("torch.solve(b, a).solution.t()", "torch.linalg.solve(a, b).t()"),
        ("torch.gesv(f(), g())[0]", "torch.linalg.solve(B=f(), A=g())"),
        ("torch._six.string_classes", "(str, bytes)"),
        ("torch.optim.lr_scheduler.StepLR(o, 1, verbose=False)", "torch.optim.lr_scheduler.StepLR(o, 1)"),
        ("o.zero_grad()\nw.grad.add_(1)", "o.zero_grad(set_to_none=False)\nw.grad.add_(1)"),
    ],
)
def test_fixed(snippet, before, after):
    snippet.becomes(before, after)


@pytest.mark.parametrize(
    "code",
    [
        "p.multinomial(1), np.random.multinomial(1, p), rng.multinomial(n=1, pvals=p)",
        "1 - (a > b), 1 - (np.zeros(2) > 0), 1 - (torch.rand(2) > 0).float(), 1 - torch.ByteTensor([1])",
        "x[torch.ByteTensor([1])], x.masked_fill(torch.rand(2) > 0, 0), x.masked_fill(m, 0), ~(torch.rand(2) > 0)",
        "torch.rand(2) / 2, torch.LongTensor([1]) / 2.0, torch.LongTensor([1]).float() / 2, np.arange(3) / 2",
        "torch.ByteTensor(x) / 255, (torch.rand(2) > 0).sum() / 2 / 3",
        "np.linalg.solve(a, b), torch.linalg.solve(a, b), torch.linalg.eig(a), problem.solve(), model.eig()",
        "nn.utils.clip_grad_norm(p, 1), nn.init.xavier_uniform(w), torch.cholesky(a), x.add_(2, y)",
        "fit(verbose=True), torch.onnx.export(m, verbose=True)",
        "o.zero_grad()\nloss.backward()\nw.grad.clamp_(-1, 1)",
        "state['step'] = 0",
        "def backward(retain_variables): ...\nbackward(retain_variables=True), learn(retain_variables=True)",
    ],
)
def test_look_alikes_stay(snippet, code):
    snippet.stays(code)


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("torch.eig(a)", "torch.linalg.eig"),
        ("action.reinforce(r)", "log_prob"),
        ("x, lu = torch.solve(b, a)\nprint(lu)", "torch.linalg.solve(A, B)"),
        ("torch.symeig(a, upper=flag)", "UPLO"),
        ("from torch._six import with_metaclass", "standard library"),
    ],
)
def test_reported(snippet, code, advice):
    snippet.stays(code, ["manual"])
    assert advice in snippet.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("~torch.ByteTensor([1])", "~torch.ByteTensor([1]).bool()"),
        ("x.long() / width", 'x.long().div(width, rounding_mode="trunc")'),
        ("x.long() * 2 / (a / b)", '(x.long() * 2).div((a / b), rounding_mode="trunc")'),
        ("i = x.long()\ni /= a + b", 'i = x.long()\ni.div_(a + b, rounding_mode="trunc")'),
    ],
)
def test_silent_changes_depend_on_the_source(snippet, before, after):
    snippet.may_become(before, after)
    snippet.becomes(before, after, **OLD)
    snippet.stays(before, source=["torch==1.8"])


@pytest.mark.parametrize("options", [OLD, {"unsafe_fixes": True}])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x.long() / 4 / 2", "x.long().div(4, {0}).div(2, {0})"),
        ("row = x.long().div(n)\n(row + 1) / 2", "row = x.long().div(n, {0})\n(row + 1).div(2, {0})"),
    ],
)
def test_a_quotient_of_integers_was_an_integer(snippet, before, after, options):
    snippet.becomes(before, after.format('rounding_mode="trunc"'), **options)


def test_a_scheduler_of_the_project(snippet):
    code = """
        class Mine(torch.optim.lr_scheduler._LRScheduler):
            def __init__(self, optimizer, verbose=False):
                super().__init__(optimizer, -1{})
        class Plain(torch.optim.lr_scheduler.StepLR): ...
        Mine(o, verbose=True), Plain(o, 1{})
        """
    snippet.becomes(code.format(", verbose", ", verbose=True"), code.format("", ""))
    assert all(finding.differs for finding in snippet.project.report.findings)


def test_the_step_count_follows_whose_step_runs(snippet):
    code = """
        class Shared(torch.optim.Adam):
            def share(self, p):
                self.state[p]["step"] = {}
        class Own(torch.optim.Adam):
            def step(self):
                self.state[0]["step"] = 0
        """
    snippet.becomes(code.format("0"), code.format("torch.tensor(0.0)"))


def test_shared_gradients_reach_the_caller_and_no_namesake(project):
    user = "import torch\n{}\noptimizer.zero_grad()\nshare(a, b)\n"
    files = {
        "sharing.py": "def share(mine, theirs):\n    theirs._grad = mine.grad\n",
        "main.py": user.format("from sharing import share"),
        "other.py": user.format("def share(a, b): ..."),
    }
    project.migrate(files)
    assert "set_to_none=False" in project.read()
    assert project.read("other.py") == files["other.py"]


def test_a_backward_that_may_be_the_projects_own_keeps_its_keyword(snippet):
    code = "class Loss:\n    def backward(self, retain_variables): ...\nx.backward(retain_variables=True)"
    snippet.stays(code, ["unsafe"])
