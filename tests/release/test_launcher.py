"""The npm package's command, which must behave as the binary does."""

import shutil
import signal
from pathlib import Path

from user import NPM_PACKAGES, SYSTEM, User


class Launcher(User):
    def test_it_passes_everything_through(self) -> None:
        self.call("npm", "install", "--ignore-scripts", "--prefix", self.home, *NPM_PACKAGES)
        launcher = self.home / "node_modules/.bin/prompthost"
        (self.home / "as-on-windows.cjs").write_text("delete process.execve")
        for options, process in [([], "prompthost"), (["-r", "./as-on-windows.cjs"], "node")]:
            with self.subTest(process):
                command: list[str | Path] = ["node", *options, launcher]
                self.assertIn("a 'b' $c", self.call(*command, "a 'b' $c", status=2))
                server = self.start([*command, "serve"])
                self.get_prompt(server)
                self.assertEqual(Path(f"/proc/{server.pid}/exe").readlink().name, process)
                server.send_signal(signal.SIGTERM)
                self.assertEqual(server.wait(60), 0)
                self.assertIn("stopping once the calls", server.communicate()[1])

        binary = self.home / f"node_modules/prompthost-{SYSTEM}/bin/prompthost"
        binary.write_text("#!/bin/sh\nkill -HUP $$\n")
        self.call(*command, status=-signal.SIGHUP)
        binary.chmod(0o644)
        self.assertIn("cannot be started", self.call(launcher, status=1))
        shutil.rmtree(binary.parents[1])
        self.assertIn(f"prompthost-{SYSTEM} is not installed", self.call(launcher, status=1))
