"""How each of Playwright's browsers is started."""

import os
import shutil
from collections.abc import Mapping
from typing import Any

from jslinks.browser.launch import explain_failure as explain_chromium
from jslinks.browser.launch import launch_choices

_FIREFOXES = ("firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
_FIREFOX_PREFERENCES = {
    # Loopback, and a proxy that fails, would be ways round the gateway.
    "network.proxy.allow_hijacking_localhost": True,
    "network.proxy.failover_direct": False,
    "network.lna.blocking": False,
    # These would send requests of their own.
    "network.prefetch-next": False,
    "network.dns.disablePrefetch": True,
    "network.preconnect": False,
    "network.http.speculative-parallel-limit": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.reporting.enabled": False,
    # Or only the window in front gets focus events.
    "focusmanager.testmode": True,
    # Frames of all sites in the tab's one process.
    "fission.autostart": False,
}


def portable_choices(engine: str, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The launch options for each browser that is worth trying, the best first."""
    if engine == "chromium":
        return launch_choices(given, tuned=False)
    options = {"handle_sigint": False, **given}
    if engine == "webkit":
        return [options]
    options["firefox_user_prefs"] = _FIREFOX_PREFERENCES | given.get("firefox_user_prefs", {})
    # Without it, a release build ignores the setting for its maker's server.
    options.setdefault("env", {**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"})
    paths = (
        [] if given.keys() & {"channel", "executable_path"} else filter(None, map(shutil.which, _FIREFOXES))
    )
    return [options, *({**options, "channel": "moz-firefox", "executable_path": path} for path in paths)]


def explain_failure(engine: str, error: Exception) -> str:
    if engine == "chromium":
        return explain_chromium(error)
    message = str(error)
    if "doesn't exist" in message:
        return f"no {engine} found; to install one: python -m playwright install {engine}"
    if "unknown command" in message:
        return (
            "this Playwright cannot drive the installed Firefox; "
            "use playwright 1.62 to 1.64, or its own build: python -m playwright install firefox"
        )
    return f"{engine} did not start: {next(iter(message.splitlines()), type(error).__name__)}"
