"""A user's folder with a study file, run by the command from a copy of the code that tests may edit."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from heatcheck.shipped import SHIPPED


class Project:
    def __init__(self, root, study):
        self.root, self.out = root, "out {x}"
        self.environment = os.environ | {"PYTHONPATH": str(root / "code/src"), "NO_PROXY": "127.0.0.1"}
        for name in ("src", "workflow", "profiles", "envs"):
            shutil.copytree(SHIPPED / name, root / "code" / name, dirs_exist_ok=True)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(SHIPPED / name, root / "code")
        (root / "study.yaml").write_text(study)

    @property
    def results(self):
        return self.root / self.out / "full/study"

    def start(self, *arguments, cores=2, first="pass", **variables):
        """`first` is Python that the process runs before the command."""
        command = [
            sys.executable,
            "-c",
            f"{first}; from heatcheck.cli import main; main()",
            "run",
            "study.yaml",
        ]
        return subprocess.Popen(
            [*command, "--out", self.out, "--cores", str(cores), "--", *arguments],
            cwd=self.root,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        printed = process.communicate()[0]
        assert bool(process.returncode) == fails, printed
        return printed

    def stale(self):
        """The rules that a run would start."""
        return set(re.findall(r"^(\w+) +\d+$", self.run("--dry-run"), re.MULTILINE)) - {"all", "total"}

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))
        return text

    @contextmanager
    def edited(self, name, old, new):
        text = self.edit(name, old, new)
        yield
        (self.root / name).write_text(text)
