"""Notices when an answer is suddenly in much greater demand, as after an outage or a new rule."""

from collections import Counter, deque

_RECENT = 200
_SURGE_FACTOR, _SURGE_LEAST = 3, 10


class Traffic:
    def __init__(self) -> None:
        self._window: deque[tuple[str, ...]] = deque()
        self._recent: Counter[str] = Counter()
        self._earlier: Counter[str] = Counter()
        self.total = 0

    def add(self, subjects: tuple[str, ...]) -> None:
        self.total += 1
        self._window.append(subjects)
        self._recent.update(subjects)
        if len(self._window) > _RECENT:
            oldest = self._window.popleft()
            self._recent.subtract(oldest)
            self._earlier.update(oldest)

    def is_surging(self, subject: str) -> bool:
        if self.total < 2 * _RECENT:
            return False
        expected = self._earlier[subject] * _RECENT / (self.total - _RECENT)
        return self._recent[subject] >= _SURGE_LEAST + _SURGE_FACTOR * expected
