"""The finished pictures that are remembered."""

from ganrecipe.watch.preview import Preview, PreviewBlock
from ganrecipe.watch.proofs import PreviewRegion


class History:
    """It holds at most `capacity` bytes, of at most `most` versions, and always the latest."""

    def __init__(self, capacity: int = 256 * 10**6, most: int = 40) -> None:
        self.capacity, self.most = capacity, most
        self.pictures: list[Preview] = []  # oldest first
        self._weights: dict[Preview, int] = {}

    def versions(self) -> list[Preview]:
        """The last picture of each version. Its others are frames or crops seen before."""
        return list({picture.version: picture for picture in self.pictures}.values())

    def add(self, picture: Preview) -> None:
        self._weights[picture] = picture.weight
        for other in self.pictures:
            if (other.version, other.regions) == (picture.version, picture.regions):
                self._drop(other)
        self.pictures = [*self.pictures, picture]
        while len(self.versions()) > self.most:
            self._drop(self.pictures[0])
        while sum(self._weights.values()) > self.capacity and len(self.pictures) > 1:
            shown = self.versions()
            self._drop(next((p for p in self.pictures if p not in shown), self.pictures[0]))

    def tiles(self, region: PreviewRegion) -> list[PreviewBlock] | None:
        """Its pixels, if it has been drawn before."""
        return next((p.finished[region] for p in self.pictures if region in p.finished), None)

    def _drop(self, picture: Preview) -> None:
        self.pictures = [other for other in self.pictures if other is not picture]
        del self._weights[picture]
