"""The rule of flatness, on made-up runs with a value for each second."""

import unittest

from gauges import trend

RUNS = [
    ("steady", lambda t: 300, 1200, False),
    ("noisy", lambda t: 300 + t * 37 % 50, 1200, False),
    ("a burst at the end", lambda t: 900 if t > 1100 else 300, 1200, False),
    ("libraries load during warm-up", lambda t: 300 + 10 * min(t, 400), 1200, False),
    ("libraries load throughout a short run", lambda t: 300 + 50 * t, 30, False),
    ("a leak of 64 KiB a second", lambda t: 300 + t / 16, 1200, True),
    ("a late step", lambda t: 400 if t > 850 else 300, 1200, True),
    ("a leak in the shortest run that is judged", lambda t: 300 + t, 300, True),
]


class Flatness(unittest.TestCase):
    def test_runs(self):
        for name, resident, seconds, has_grown in RUNS:
            with self.subTest(name):
                values = [resident(t) for t in range(seconds)]
                self.assertEqual(trend("resident MiB", values, seconds).has_grown, has_grown)


if __name__ == "__main__":
    unittest.main()
