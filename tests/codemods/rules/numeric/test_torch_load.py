import pytest


@pytest.mark.parametrize(
    "code",
    [
        "net.load_state_dict(torch.load(path))",
        "weights = torch.load(path)\na.load_state_dict(weights)\nb.load_state_dict(state_dict=weights)",
        "torch.load(path, weights_only=True), torch.load(path, pickle_module=dill), np.load(path)",
        "torch.save({'net': net.state_dict(), 'epoch': 3}, path)\ntorch.load(path)['net']",
        "torch.save(torch.rand(2), 'a.pt')\ntorch.save(np.zeros(2), 'b.pt')\nx = torch.load('out/a.pt')",
    ],
)
def test_what_loads_today_stays(snippet, code):
    snippet.stays(code, source=["torch==1.9"])


@pytest.mark.parametrize(
    ("value", "is_plain"),
    [
        *((value, True) for value in ("max(0.05, rate * 0.99)", "round(sum(losses) / len(losses), 2)", "frame")),
        *((value, True) for value in ("str(path)", "'%d' % other", "'{}'.format(other)", "other.tolist()")),
        *((value, True) for value in ("random.getstate()", "torch.get_rng_state()")),
        *((value, False) for value in ("max(0.05, other)", "sum([np.mean(losses)])", "-other", "other.clone()")),
    ],
)
def test_what_is_computed_from_plain_data_is_plain(project, value, is_plain):
    code = f"""
        import itertools, random, torch
        import numpy as np
        rate, losses = 1.0, []
        for frame in itertools.count():
            losses.append(torch.rand(1).item())
            rate = max(0.1, rate / 2)
            torch.save({{"value": {value}}}, path)
        torch.load(path)["value"]
    """
    text = project.migrate(code, select=["torch"], source="torch==1.9").read()
    assert text.endswith(f'{"torch.load" if is_plain else "load_checkpoint"}(path)["value"]\n')


@pytest.mark.parametrize(
    "saving",
    [
        "pass",
        "torch.save({'best': np.mean(x)}, path)",
        "torch.save({'args': parser.parse_args()}, path)",
        "state = {'epoch': 1}\nstate['args'] = args\ntorch.save(state, path)",
    ],
)
def test_other_checkpoints_get_the_allow_list(snippet, saving):
    snippet.becomes(f"{saving}\ntorch.load(path, 'cpu')['best']", f"{saving}\nload_checkpoint(path, 'cpu')['best']")
    assert snippet.project.report.findings[0].differs


def test_a_whole_network_needs_trust_or_its_class(snippet):
    code = "class Net(nn.Module): ...\ntorch.save(Net(), path)\nnet = torch.load(path{})"
    snippet.may_become(code.format(""), code.format(", weights_only=False"))
    assert "safe_globals([Net])" in snippet.message


def test_a_file_from_before_the_zip_format_goes_through_the_helper(snippet):
    code = "torch.save(net.state_dict(), path)\nnet.load_state_dict({}('pretrained.pt'))"
    snippet.stays(code.format("torch.load"), source=["torch==1.4"], target=["torch==2.13"])
    snippet.stays(code.format("torch.load"), source=["torch==1.6"])
    assert [each.rule for each in snippet.project.report.unchecked] == ["torch-load"]
    for source in ("torch==1.4", "gym==0.17.3"):
        snippet.becomes(code.format("torch.load"), code.format("load_checkpoint"), source=[source])


@pytest.mark.parametrize("option", ["pickle_protocol=4", "pickle, protocol", "_use_new_zipfile_serialization=False"])
def test_so_does_one_in_another_format(snippet, option):
    code = f"torch.save(net.state_dict(), 'a.pt', {option})\nnet.load_state_dict({{}}('a.pt'))\n"
    code += "torch.save(net.state_dict(), 'b.pt')\nnet.load_state_dict(torch.load('b.pt'))"
    snippet.becomes(code.format("torch.load"), code.format("load_checkpoint"), source=["torch==2.0"])


@pytest.mark.parametrize(
    "making",
    [
        "x = torch.optim.SGD(parameters, rate)",
        "x = torch.optim.lr_scheduler.LambdaLR(optimizer, decay)",
        "x = build()\nx.step()",
        "class Scaler:\n    def state_dict(self):\n        return {'mean': np.zeros(2)}\nx = Scaler()",
    ],
)
@pytest.mark.parametrize("use", ["x.load_state_dict(%s(path))", "torch.save([x.state_dict()], path)\n%s(path)[0]"])
def test_a_state_that_is_not_a_networks_may_hold_numpy_values(snippet, making, use):
    code = f"{making}\n{use}"
    snippet.becomes(code % "torch.load", code % "load_checkpoint", source=["torch==2.0"])
    snippet.stays(code % "torch.load", source=["torch==2.6"])


def test_its_use_shows_a_whole_network(snippet):
    snippet.may_become("torch.load(path).eval()", "torch.load(path, weights_only=False).eval()")


def test_spread_keywords_may_hold_weights_only(snippet):
    snippet.stays("torch.load(path, **options)", ["manual"])


@pytest.mark.parametrize("options", [{"source": ["torch==2.6"]}, {"target": ["torch==2.5"]}])
def test_nothing_where_the_default_did_not_change(snippet, options):
    snippet.stays("torch.load(path)['best']", **options)


AGENT = "class Agent:\n    def act(self): ...\n    def to(self): ...\n"


@pytest.mark.parametrize("use", ["data['policy'].act()", "net = data['nets'][0]\nnet(x)", "data['policy'].eval()"])
def test_an_entry_that_is_used_as_an_object_needs_more_than_the_allow_list(snippet, use):
    snippet.stays(f"{AGENT}data = torch.load(path)\n{use}", ["unsafe"])


def test_an_entry_that_is_used_as_a_tensor_does_not(snippet):
    code = AGENT + "data = {}(path)\ndata['mean'].to(device), data['scale'].sqrt()"
    snippet.becomes(code.format("torch.load"), code.format("load_checkpoint"))


@pytest.mark.parametrize(("key", "is_reported"), [("weights", False), ("buffer", True)])
def test_code_that_may_be_current_is_judged_by_the_save_with_its_keys(project, key, is_reported):
    code = f"""
        import torch

        class Buffer:
            pass

        def save(net, first, second):
            torch.save({{"weights": net.state_dict()}}, first)
            torch.save({{"buffer": Buffer()}}, second)

        def load(path):
            return torch.load(path)["{key}"]
        """
    assert bool(project.migrate(code, source="torch>=1.12").report.findings) == is_reported
