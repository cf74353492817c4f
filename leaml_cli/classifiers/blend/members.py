"""What KernelBlend's classifier and learner share: their parameters and their kernel ridges."""

from collections.abc import Sequence

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.blend.kernels import Gaussian, Kernel, Laplacian
from leaml_cli.classifiers.blend.ridge import KernelRidge
from leaml_cli.classifiers.blend.views import Views
from leaml_cli.errors import InputError
from leaml_cli.estimator import Count, Method, Seed, method
from leaml_cli.progress import tracked

# Each is the name of one of the Views, and a kernel on it.
_Kernels = Sequence[tuple[str, Kernel]]

_DENSE: _Kernels = (("levels", Laplacian(3)), ("levels", Gaussian(5)), ("zscores", Gaussian(0.5)))
_SPARSE: _Kernels = (("tfidf", Gaussian(1)), ("levels", Gaussian(0.5)))


@method
class Blending(Method):
    source = "This project"
    origin = "ours"
    takes_any_units = True

    trees: Count = 100
    exact_rows: Count = 4000
    landmarks: Count = 2000
    random_state: Seed = 0

    def _fit_ridges(
        self, X: Matrix, Y: Array, also_if_dense: _Kernels = (), batched: bool = False
    ) -> dict[str, Matrix]:
        """Set `views_` and `ridges_`, and give the views of X."""
        if (n := len(Y)) < 2:
            raise InputError("KernelBlend holds rows out, so it needs at least 2, but there is 1.")
        self.views_ = Views(X)
        kernels, views = (
            _SPARSE if self.views_.is_sparse else [*_DENSE, *also_if_dense],
            self._viewed(X),
        )
        self.ridges_ = [
            (view, KernelRidge(kernel, views[view], Y, self._landmarks(n), batched))
            for view, kernel in tracked(kernels, "Fitting the kernels")
        ]
        return views

    def _viewed(self, X: Matrix) -> dict[str, Matrix]:
        levels = self.views_.levels(X)
        if self.views_.is_sparse:
            return {"levels": levels, "tfidf": self.views_.weighted(levels)}
        return {"levels": levels, "zscores": self.views_.zscores(X)}

    def _forget_held_out(self, *others: object) -> None:
        """Each member's are as large as the labels, and of no use in a saved model."""
        for member in (*(ridge for _, ridge in self.ridges_), *others):
            for name in vars(member).keys() & {"held_out", "batch_held_out"}:
                delattr(member, name)

    @property
    def _centres(self) -> int:
        return self.ridges_[0][1].centres.shape[0]

    def _landmarks(self, rows: int) -> int | None:
        return self.landmarks if rows > max(self.exact_rows, self.landmarks) else None

    def memory(self, rows: int, features: int, labels: int) -> int:
        centres = self._landmarks(rows) or rows
        kernel = 4 * rows * centres + 24 * centres**2
        return kernel + 120 * rows * labels + 40 * rows * self.trees + 16 * features * labels
