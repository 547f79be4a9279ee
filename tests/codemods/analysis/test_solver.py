import pytest

from rl_migrate.codemods.analysis.solver import Solver


@pytest.mark.parametrize("start", [0, 50, 99])
def test_a_circle_longer_than_the_stack_settles_from_any_start(start):
    solver = Solver("unknown")

    def reached(number):
        return solver.ask(number, lambda: {number, *reached((number + 1) % 100)})

    assert reached(start) == set(range(100))
    assert all(reached(number) == set(range(100)) for number in range(100))


@pytest.mark.parametrize(("keeps_large", "kept"), [(True, range(201)), (False, ())])
def test_an_answer_past_the_bound_is_unknown(keeps_large, kept):
    solver = Solver("unknown", keeps_large)
    assert solver.ask("small", range, 200) == set(range(200))
    assert solver.ask("large", range, 201) == {"unknown", *kept}


def test_a_question_that_fails_leaves_nothing_half_answered():
    solver, divisors = Solver("unknown"), [1, 0]

    def outer():
        return solver.ask("inner", lambda: [1 // divisors.pop(), *solver.ask("outer", outer)])

    with pytest.raises(ZeroDivisionError):
        solver.ask("outer", outer)
    divisors += [1] * 5
    assert solver.ask("outer", outer) == {1}


def test_a_whole_answer_is_final_at_any_depth_of_the_stack():
    def concluded(depth):
        solver = Solver("unknown")

        def chain(number):
            return solver.ask(("chain", number), lambda: chain(number - 1) if number else {"base"})

        def reader(number):
            return solver.ask(number, lambda: reader(number - 1) if number else solver.whole(chain, 40) or {"none"})

        return reader(depth)

    assert {concluded(depth) for depth in range(40)} == {frozenset({"base"})}
