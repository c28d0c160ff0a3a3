"""Opens an ONNX model from an optimised copy in the cache.

The copy's weights lie in a file of their own, which ONNX Runtime maps rather than reads. For the
default model that takes a quarter of the time, and 70 MB less.
"""

import hashlib
import os
import platform
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import onnxruntime

from graphmem.language.cache import building, cache_folder

_KEPT_COPIES = 3  # Each model, and each version of ONNX Runtime, has its own.
_Level = onnxruntime.GraphOptimizationLevel


def _open(model: Path, level: Any, save_in: Path | None = None) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.log_severity_level = 4  # Every failure is raised as well.
    # Spinning threads would take a core from the caller between requests.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if save_in:
        options.optimized_model_filepath = str(save_in / "model.onnx")
        weights = "session.optimized_model_external_initializers_file_name"
        options.add_session_config_entry(weights, "weights.bin")
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def _open_copy(folder: Path) -> Any:
    return _open(folder / "model.onnx", _Level.ORT_DISABLE_ALL)


def _make_copy(model: Path, folder: Path) -> None:
    partial = folder.with_name("onnx.partial")
    for stale in (partial, folder):
        shutil.rmtree(stale, ignore_errors=True)
    partial.mkdir()
    try:
        # The level above this one would tie the copy to this processor.
        _open(model, _Level.ORT_ENABLE_EXTENDED, partial)
        for file in partial.iterdir():
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())  # Weights lost in a power cut would load without error.
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    for old in sorted(folder.parent.glob("onnx-*"), key=os.path.getmtime)[:-_KEPT_COPIES]:
        shutil.rmtree(old, ignore_errors=True)


def open_session(model: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    file = model.stat()
    key = model.resolve(), file.st_size, file.st_mtime_ns, onnxruntime.__version__
    digest = hashlib.blake2b(f"{key} {platform.machine()}".encode(), digest_size=8).hexdigest()
    folder = cache_folder() / f"onnx-{digest}"
    # ONNX Runtime's errors have no narrower base class.
    with suppress(Exception):
        return _open_copy(folder)
    with suppress(Exception), building("onnx"):
        with suppress(Exception):
            return _open_copy(folder)
        _make_copy(model, folder)
        return _open_copy(folder)
    return _open(model, _Level.ORT_ENABLE_ALL)  # The cache is read-only or full.
