"""Establish what the central limit theorem needs before any statement is made about a weight."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from lecturelib._arrays import Array
from lecturelib._errors import NotIdentifiedError
from lecturelib.inference.comparison import loss_gain
from lecturelib.inference.covariance import standard_sandwich
from lecturelib.inference.inputs import check_not_collinear
from lecturelib.inference.neurons import neuron_score
from lecturelib.learning.results import Fit
from lecturelib.learning.sample import Sample
from lecturelib.learning.search import LARGEST, Minimum
from lecturelib.learning.separation import separation_message
from lecturelib.learning.solver import Objective
from lecturelib.learning.surgery import by_importance, dense, keeping
from lecturelib.network.mlp import positions

NEEDED_AT = 0.01
"""The level at which each layer must show that it cannot spare a unit."""

_REMEDY = (
    "Fit fewer units, or let prune or select remove surplus ones. You can still use input_test "
    "and neuron_test, and bootstrap shows how the predictions vary."
)
_established: WeakKeyDictionary[Fit, Array] = WeakKeyDictionary()


def leverage_sandwich(sample: Sample, model: Minimum) -> Array:
    """The HC3 covariance of ``model`` in standard units, whether or not it may be trusted."""
    objective = Objective(model.net, sample.x, sample.y, sample.target.loss, model.decay)
    names = model.net.param_names(sample.columns.input_labels)
    theta = model.net.params[None]
    return np.asarray(
        standard_sandwich(objective, theta, model.free, "HC3", sample.groups, names)[0]
    )


def residual_df(sample: Sample, model: Minimum) -> int:
    """The denominator degrees of freedom for t and F references."""
    return sample.independent - (1 if sample.groups else int(model.free.sum()))


def _check_minimum(fit: Fit) -> None:
    model = fit._minimum
    check_not_collinear(fit._sample, model.used)
    if fit.separable:
        raise NotIdentifiedError(
            f"{separation_message(fit._sample, model.used)}, so the risk has no minimum and the "
            "weights no true values; use fewer inputs or units or more rows, and merge any factor "
            "level that lacks a class"
        )
    if len(model.net.sizes) > 2 and not model.net.activation.smooth:
        raise NotIdentifiedError(
            f"the {model.net.activation.name} activation has no continuous Hessian, which the "
            "sandwich needs; use tanh, logistic or softplus"
        )
    sizes = np.abs(model.net.params)
    largest = fit.param_names[int(sizes.argmax())]
    if not fit.converged:
        raise NotIdentifiedError(f"the fit has {fit.message} (the largest is {largest}). {_REMEDY}")
    if fit.weight_decay:
        raise NotIdentifiedError(
            f"the fit is held by weight decay ({fit.weight_decay:.2g}), so it is no minimum of the "
            f"risk. Unless you asked for that, the weights run away without it (the largest is "
            f"{largest}). {_REMEDY}"
        )
    if (
        fit.bound is not None
        and (edge := fit.free & (np.abs(fit.net.params) >= fit.bound * (1 - 1e-9))).any()
    ):
        name = fit.param_names[int(edge.argmax())]
        raise NotIdentifiedError(f"{name} lies on the boundary of the box; use a larger bound")
    weights = np.concatenate([where[:, :-1].ravel() for where in positions(model.net.sizes)])
    if len(model.net.sizes) > 2 and sizes[weights].max() > LARGEST:
        raise NotIdentifiedError(f"the weights have run away (the largest is {largest}). {_REMEDY}")


def _check_units(sample: Sample, model: Minimum) -> None:
    """Each hidden layer must beat the best network that has one unit fewer there."""
    from scipy.special import chdtrc

    rng, hidden = np.random.default_rng(0), list(model.net.sizes[1:-1])
    for layer, width in enumerate(hidden):
        order = by_importance(sample, model.net, layer)
        narrower = [h - (at == layer) for at, h in enumerate(hidden)]
        warm = [
            keeping(sample, model, layer, np.delete(order, k)).net.params
            for k in range(width if width > 1 else 0)
        ]
        null = dense(model.net, [h for h in narrower if h], model.used).fitted(sample, rng, warm)
        tested = min(layer, max(len(null.net.sizes) - 3, 0))
        pvalue = neuron_score(sample, null, [tested], rng).pvalue
        # The score counts a gross misfit as noise, and can miss what the losses show plainly.
        unit_size = model.net.sizes[layer] + 1 + model.net.sizes[layer + 2]
        pvalue = min(pvalue, chdtrc(unit_size, loss_gain(sample, model, null)))
        if pvalue > NEEDED_AT or null.risk <= model.risk:
            unit = f"h{layer + 1}.{order[-1] + 1}" if len(hidden) > 1 else f"h{order[-1] + 1}"
            raise NotIdentifiedError(
                f"hidden unit {unit} is not shown to be needed: the data do not reject hidden="
                f"{list(null.net.sizes[1:-1])} at the {NEEDED_AT:.0%} level, or it fits better, "
                f"and beside a surplus unit no weight is determined. {_REMEDY}"
            )


def established_covariance(fit: Fit) -> Array:
    """The HC3 covariance in standard units, once the fit is known to deserve one."""
    if fit not in _established:
        _check_minimum(fit)
        _check_units(fit._sample, fit._minimum)
        _established[fit] = leverage_sandwich(fit._sample, fit._minimum)
    return _established[fit]
