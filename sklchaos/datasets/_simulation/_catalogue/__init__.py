"""The named systems.

To add one, decorate its equations with ``catalogued`` in a file here, and list it in
``_attractors``.
"""

from sklchaos.datasets._simulation._catalogue import (
    _driven,
    _flows,
    _hyperchaos,
    _maps,
    _sprott,
)
from sklchaos.datasets._simulation._catalogue._registry import SYSTEMS
