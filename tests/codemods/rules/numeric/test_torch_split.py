import pytest

OLD = {"source": "torch==1.6"}
TRAINS = "\nloss.backward()"


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("a, b = out.{}(2, dim=-1)\nb.clamp_(-2, 2)", "chunk", "unsafe_chunk"),
        ("a, b = torch.{}(out, 2)\nc = b\nc *= 2", "chunk", "unsafe_chunk"),
        ("out.{}(3, 1)[0].relu_()", "split", "unsafe_split"),
        ("a, b = torch.{}(out, [1, 2])\na[0] = 0", "split", "unsafe_split_with_sizes"),
        ("for part in out.{}(4):\n    part.mul_(2)", "chunk", "unsafe_chunk"),
        ("def heads(x):\n    return x.{}(2)\na, b = heads(out)\na.tanh_()", "chunk", "unsafe_chunk"),
    ],
)
def test_a_part_that_is_changed_gets_the_old_function(snippet, code, old, new):
    snippet.becomes(code.format(old) + TRAINS, code.format(new) + TRAINS, **OLD)


@pytest.mark.parametrize(
    "code",
    [
        "a, b = out.chunk(2)\nb = b.clamp(-2, 2)\nb.mul_(2)",
        "a, b = out.chunk(2)\nb.requires_grad_()\nb.__len__()\ntotal += b\nrows[b] = 1",
        "a, b = line.split(',')\nb += '!'",
        "a, b = np.split(rows, 2)\nb *= 2",
    ],
)
def test_look_alikes_stay(snippet, code):
    snippet.stays(code + TRAINS, **OLD)


def test_code_that_has_no_gradients_or_is_newer_stays(snippet):
    code = "a, b = out.chunk(2)\nb.mul_(2)"
    snippet.stays(code, **OLD)
    snippet.stays(code + TRAINS, source="torch==1.13")


def test_without_a_pin_it_is_a_guess(snippet):
    snippet.may_become("out.chunk(2)[0].mul_(2)" + TRAINS, "out.unsafe_chunk(2)[0].mul_(2)" + TRAINS)


def test_sizes_that_may_be_a_list_are_reported(snippet):
    snippet.stays("out.split(sizes)[0].mul_(2)" + TRAINS, ["manual"], **OLD)


@pytest.mark.parametrize(("source", "left"), [("torch==1.4", [(2, "torch-split", "manual")]), ("torch>=1.4", [])])
def test_a_store_into_a_part_of_an_unknown_object_is_reported_in_old_code(project, source, left):
    code = "import torch\na, b = x.split(2)\na[0] = 1\na.sum().backward()\n"
    assert project.migrate(code, source=source, select=["torch-split"]).left == left
