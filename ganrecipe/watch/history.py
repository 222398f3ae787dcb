"""The versions in the strip."""

from ganrecipe.watch.version import Version

_BYTES = 4  # that a mask's pixel or a model's parameter takes, roughly


class History:
    """It has at most `most` versions that are not pinned.

    The masks and the models that only earlier ones use take at most `capacity` bytes.
    """

    def __init__(self, most: int = 40, capacity: int = 256 * 10**6) -> None:
        self.most, self.capacity = most, capacity
        self.versions: list[Version] = []  # oldest first

    def find(self, number: int | None) -> Version | None:
        return next((version for version in self.versions if version.number == number), None)

    def number_for(self, version: Version) -> int:
        """The latest one's, if the two differ only in comments and spacing."""
        if not self.versions:
            return 1
        last = self.versions[-1]
        return (last.number or 0) + (last.meaning != version.meaning)

    def add(self, version: Version) -> None:
        if same := self.find(version.number):
            version.is_pinned, version.started = same.is_pinned, same.started
        versions = [*(each for each in self.versions if each is not same), version]
        dropped = [each for each in versions if not each.is_pinned][: -self.most]
        self.versions = [each for each in versions if each not in dropped]
        self._release_oldest()

    def _release_oldest(self) -> None:
        room, counted = self.capacity, set[str]()
        earlier = sorted(self.versions[-2::-1], key=lambda each: not each.is_pinned)
        for version in [self.versions[-1], *earlier]:
            sizes = _inputs(version)
            if version in earlier:
                room -= _BYTES * sum(size for name, size in sizes.items() if name not in counted)
                if room < 0 and sizes.keys() - counted:
                    version.release()
                    continue
            counted |= sizes.keys()


def _inputs(version: Version) -> dict[str, int]:
    """How many numbers its model and each of its masks hold, by their hashes."""
    if (plan := version.first) is None:
        return {}
    masks = dict.fromkeys(each.sha256 for each in plan.loaded.inputs if each.kind == "mask")
    sizes = dict(zip(masks, plan.loaded.mask_areas, strict=False))
    return sizes | {plan.model.weights.key: plan.model.architecture.parameters()}
