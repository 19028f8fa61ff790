"""A stored model: plain arrays and a JSON description, in one safetensors file."""

import json
import mmap
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

_LENGTH_BYTES = 8
_DTYPE_KINDS = {"F": "float", "I": "int", "U": "uint"}


@dataclass(frozen=True)
class Artifact:
    description: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        return safetensors.numpy.save(arrays, {"description": json.dumps(self.description)})

    @classmethod
    def from_buffer(cls, buffer: bytearray | mmap.mmap) -> Self:
        """View the arrays in place, where the library would copy: processes share one mapping."""
        body = _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES], "little")
        header = json.loads(buffer[_LENGTH_BYTES:body])
        description = json.loads(header.pop("__metadata__")["description"])
        arrays = {
            name: np.ndarray(
                entry["shape"], _dtype(entry["dtype"]), buffer, body + entry["data_offsets"][0]
            )
            for name, entry in header.items()
        }
        return cls(description, arrays)


def _dtype(code: str) -> np.dtype[Any]:
    return np.dtype("bool" if code == "BOOL" else _DTYPE_KINDS[code[0]] + code[1:])
