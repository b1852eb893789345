import os
import shutil
import subprocess
import sys
from pathlib import Path

import ninja


def test_the_api_loads_after_easyocrs_ninja_has_overwritten_django_ninjas(tmp_path):
    shutil.copytree(Path(ninja.__file__).parent, tmp_path / "ninja")
    (tmp_path / "ninja" / "__init__.py").write_text("BIN_DIR = None")
    program = "import ninja, moderation.api.root as m; print(ninja.BIN_DIR, *m.api.get_openapi_schema()['paths'])"
    command = [sys.executable, "-m", "moderation", "shell", "--no-imports", "--command", program]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "None /api/v1/videos " in subprocess.check_output(
        command, env=environment, cwd=Path(__file__).parents[3], text=True
    )
