import pytest

OLD = {"source": ["numpy==1.26"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("w, v = np.linalg.eig(a)", "w, v = map(np.real_if_close, np.linalg.eig(a))"),
        ("print(np.linalg.eig(a)[0].max())", "print(np.real_if_close(np.linalg.eig(a)[0]).max())"),
        ("print(np.linalg.eig(a).eigenvectors)", "print(np.real_if_close(np.linalg.eig(a).eigenvectors))"),
        ("print(np.linalg.eigvals(a).min())", "print(np.real_if_close(np.linalg.eigvals(a)).min())"),
    ],
)
def test_eigenvalues_stay_real(snippet, before, after):
    snippet.becomes(before, after, **OLD)


def test_eigenvalues_of_code_that_may_be_new(snippet):
    snippet.may_become("print(np.linalg.eigvals(a))", "print(np.real_if_close(np.linalg.eigvals(a)))")


@pytest.mark.stack
@pytest.mark.parametrize(("matrix", "dtype"), [([[2.0, 1], [1, 3]], "float64"), ([[0.0, -1], [1, 0]], "complex128")])
def test_the_dtypes_are_those_of_the_old_numpy(project, matrix, dtype):
    pytest.importorskip("numpy")
    names = {}
    exec(project.migrate(f"import numpy as np\nw, v = np.linalg.eig({matrix})\n", **OLD).read(), names)
    assert (names["w"].dtype, names["v"].dtype) == (dtype, dtype)


@pytest.mark.parametrize(
    "code",
    [
        "print(np.linalg.eig(a))",
        "np.cross([1, 0], b)",
        "heading = np.array([x, 0.5])\nnp.cross(a, heading)",
        "np.cross(a[:2], b[..., 0:2])",
        "np.cross([[1, 0], [0, 1], [1, 1]], b)",
        "np.bincount([1.0, 2.0])",
        "np.where(c, np.zeros(3, dtype=np.uint8), -1)",
    ],
)
def test_reported(snippet, code):
    snippet.stays(code, target=["numpy==2.4"], **OLD)
    snippet.stays(code, ["manual"], **OLD)


@pytest.mark.parametrize(
    "code",
    [
        "print(np.abs(np.linalg.eigvals(a)), np.linalg.eig(a)[1].real, np.linalg.eigh(a))",
        "np.cross([1, 0, 0], a[:3]), np.cross([[1, 0, 0], [0, 1, 0]], b), np.cross([a, b], c), np.cross(a, b)",
        "np.cross([[1, 0], [0, 1], [1, 1]], b, axis=0)",
        "np.bincount([1, 2]), np.where(c, np.zeros(3, dtype=np.uint8), 255), np.where(c, np.zeros(3), -1)",
    ],
)
def test_look_alikes(snippet, code):
    snippet.stays(code, **OLD)
