import pytest

OLD = {"source": ["torch==1.1"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("probs.multinomial()", "probs.multinomial(num_samples=1)"),
        ("torch.multinomial(p, replacement=True)", "torch.multinomial(p, replacement=True, num_samples=1)"),
        ("def f(p: torch.Tensor):\n    p.multinomial()", "def f(p: torch.Tensor):\n    p.multinomial(num_samples=1)"),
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
        "x[torch.ByteTensor([1])], x.masked_fill(torch.rand(2) > 0, 0), x.masked_fill(m > 0, 0), ~(torch.rand(2) > 0)",
        "torch.rand(2) / 2, torch.LongTensor([1]) / 2.0, torch.LongTensor([1]).float() / 2, np.arange(3) / 2",
        "torch.ByteTensor(x) / 255, (torch.rand(2) > 0).sum() / 2 / 3",
        "np.linalg.solve(a, b), torch.linalg.solve(a, b), torch.linalg.eig(a), problem.solve(), xp.linalg.eig(a)",
        "solver.solve(a), solver.solve(a, b)[0], solver.eig(a)",
        "nn.utils.clip_grad_norm(p, 1), nn.init.xavier_uniform(w), x.add_(2, y)",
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
        ("matrix.eig()", "torch.linalg.eig"),
        ("b.lstsq(a)", "torch.linalg.lstsq"),
        ("x, _ = b.solve(a)", "torch.linalg.solve(A, B)"),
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
        ("x.long() / x.size(1)", 'x.long().div(x.size(1), rounding_mode="trunc")'),
        ("x.long() * 2 / (len(a) - 1)", '(x.long() * 2).div((len(a) - 1), rounding_mode="trunc")'),
        ("i = x.long()\ni /= len(a) + 1", 'i = x.long()\ni.div_(len(a) + 1, rounding_mode="trunc")'),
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
        ("row = x.long().div(x.shape[0])\n(row + 1) / 2", "row = x.long().div(x.shape[0], {0})\n(row + 1).div(2, {0})"),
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
    project.migrate(files, **OLD)
    assert "set_to_none=False" in project.read()
    assert project.read("other.py") == files["other.py"]


def test_a_backward_that_may_be_the_projects_own_keeps_its_keyword(snippet):
    code = "class Loss:\n    def backward(self, retain_variables): ...\nx.backward(retain_variables=True)"
    snippet.stays(code, ["unsafe"])


def test_a_divisor_of_unknown_type_follows_the_source(snippet):
    code = "x.long() / width"
    snippet.becomes(code, 'x.long().div(torch.as_tensor(width).long(), rounding_mode="trunc")', **OLD)
    snippet.stays(code, ["unsafe"], source=["torch==1.4"])


def test_a_count_may_have_been_a_python_number(snippet):
    snippet.stays("x.long().sum() / 4", ["unsafe"], source=["torch==0.3"])
    snippet.stays("torch.arange(0, 4) / 4", source=["torch==0.3"])


@pytest.mark.parametrize(
    "code",
    [
        "totals = [0, 0]\ntotals[0] += 0.5\ntorch.tensor(totals) / 2",
        "a = torch.rand(2)\na[(a < 0) + (a > 1)] = 0\na.masked_fill((a < 0) + (a > 1), 0)",
        "class O(torch.optim.Adam):\n    def f(self):\n        self.stats = {}\n        self.stats['step'] = 0",
        "class B:\n    def chunk(self, n):\n        return [], []\na, b = B().chunk(2)\na += [1]\nx.backward()",
        "loss = f()\nloss.backward()\nloss.data[0].item(), loss.data[0]",
    ],
)
def test_old_code_that_works_stays(snippet, code):
    snippet.stays(code, **OLD)


@pytest.mark.parametrize(
    ("own", "call"),
    [("multinomial", "p.multinomial()"), ("zero_grad", "o.zero_grad()\na._grad = b.grad")],
)
def test_a_method_that_may_be_the_projects_own_keeps_its_arguments(snippet, own, call):
    snippet.stays(f"class Own:\n    def {own}(self): ...\n{call}", ["unsafe"], **OLD)


def test_a_scheduler_that_reads_verbose_is_reported(snippet):
    code = """
        class Mine(torch.optim.lr_scheduler._LRScheduler):
            def __init__(self, optimizer, verbose=False):
                super().__init__(optimizer, -1, verbose)
                print(self.verbose)
        """
    snippet.stays(code, ["manual"])


def test_a_single_value_that_is_used_as_a_tensor_stays_one(snippet):
    snippet.becomes("torch.rand(2).sum().data[0].cpu()", "torch.rand(2).sum().data.cpu()")
    code = "loss = f()\nloss.backward()\nloss.data{}[0].cpu()"
    snippet.becomes(code.format(""), code.format(".reshape(-1)"), source=["torch==0.4"])


@pytest.mark.parametrize(
    "body", ["yield net(Variable(x, volatile=True))", "return (net(Variable(a, volatile=True)) for a in x)"]
)
def test_no_grad_is_not_put_around_what_runs_later(snippet, body):
    snippet.stays(f"def values(net, x):\n    {body}", ["manual"])


def test_symeig_of_an_unknown_object_is_a_guess(snippet):
    snippet.may_become("a.symeig(True, False)", "torch.linalg.eigh(a)")
