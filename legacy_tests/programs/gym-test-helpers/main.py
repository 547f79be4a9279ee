import io
import unittest

import gym


def check_episode(case, subject, expected_length):
    case.assertTrue(subject.observation_space.contains(subject.reset()))
    for t in range(1, 1000):
        observation, reward, done, info = subject.step(1)
        case.assertIsInstance(info, dict)
        if done:
            break
    case.assertEqual(t, expected_length)


class CarTest(unittest.TestCase):
    def setUp(self):
        self.subject = gym.make("MountainCar-v0")
        self.subject.seed(0)

    def tearDown(self):
        self.subject.close()

    def test_time_limit(self):
        check_episode(self, self.subject, 200)

    def test_starts_differ(self):
        self.assertNotEqual(self.subject.reset()[0], self.subject.reset()[0])

    def test_seed_repeats(self):
        first = self.subject.reset()
        self.subject.seed(0)
        self.assertEqual(first.tolist(), self.subject.reset().tolist())
        print("%.5f" % first[0])


tests = unittest.defaultTestLoader.loadTestsFromTestCase(CarTest)
result = unittest.TextTestRunner(stream=io.StringIO()).run(tests)
print(result.testsRun, len(result.failures), len(result.errors))
