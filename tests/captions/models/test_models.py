import platform
import shutil
import subprocess
import sys

import numpy as np
import pytest

# Runs every quantised network on the harshest picture, noise of pure black and white, and saves what each gives.
PROGRAM = """
import sys
import numpy as np
from captions import models

picture = np.random.default_rng(1).choice(np.uint8([0, 255]), (16, 32, 3)).repeat(4, 0).repeat(4, 1)
features = models.line_features(picture[: models.LINE_HEIGHT])
outputs = [features, *models.session(models.DETECTOR).run(None, models.paddle_input(picture))]
outputs += models.session(models.SCOUT).run(None, {"planes": picture.transpose(2, 0, 1)[None].copy()})
for path in (models.CLASSIFIER, models.RECOGNISER):
    outputs += models.session(path).run(None, {models.FEATURES: features})
np.save(sys.argv[1], np.concatenate([output.ravel() for output in outputs]))
"""


@pytest.mark.full
@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user on x86")
def test_a_processor_without_vnni_gives_the_same_results(tmp_path):
    for name, emulator in (("native", []), ("haswell", ["qemu-x86_64", "-cpu", "Haswell"])):
        subprocess.run([*emulator, sys.executable, "-c", PROGRAM, tmp_path / name], check=True, capture_output=True)
    np.testing.assert_allclose(np.load(tmp_path / "haswell.npy"), np.load(tmp_path / "native.npy"), atol=0.02)
