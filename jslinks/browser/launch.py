"""How Chromium is started."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jslinks.browser.locate import find_chromium, installed_chromiums
from jslinks.browser.trust import trusting_environment

_FLAGS = (
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--autoplay-policy=user-gesture-required",
    "--dns-prefetch-disable",
    # One process for all of a tab's frames is cheaper, and holds only what its own pages were given.
    "--disable-site-isolation-trials",
    # Optimised code ends with its page, so only what is very hot repays compiling.
    "--js-flags=--max-old-space-size=1024 --single-threaded-gc"
    " --invocation-count-for-maglev=4000 --invocation-count-for-turbofan=30000",
)
# The headless shell can leave out every frame that nothing asks for, and with it a quarter of the CPU time.
_PACING = (
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--disable-gpu-process-crash-limit",
)
# Lets the cookies that a user gives be kept from other ports of their host. Playwright's API sets no port.
_PORT_BOUND_COOKIES = "--enable-features=EnablePortBoundCookies"
_FEATURES = {
    "--disable-features": (
        # A new frame or process for each page costs more than most pages do.
        "RenderDocument",
        "BackForwardCache",
        "ProactivelySwapBrowsingInstance",
        "IsolateSandboxedIframes",
        "SpareRendererForSitePerProcess",
        "OriginAgentClusterDefaultEnable",
        "PaintHolding",
        # Work on other threads ends a page sooner, for more CPU time. Other tabs keep the cores busy.
        *(
            "BackgroundResourceFetch",
            "ThreadedBodyLoader",
            "ThreadedPreloadScanner",
            "PrecompileInlineScripts",
        ),
        # This check takes any document that we supply for a public one, and so would block the scripts of a
        # plain-http intranet page.
        "LocalNetworkAccessChecks",
        # With partitions, clearing an origin's storage would miss what it stored in a frame.
        "ThirdPartyStoragePartitioning",
        # In Chromium 155 it aborts some redirects that the guard has seen.
        "AvoidCorsURLLoaderRestartOnRedirect",
        # These would send requests of their own.
        "AimEnabled",
        "PreconnectToSearch",
        "HttpsFirstBalancedModeAutoEnable",
        "Prerender2",
        "Reporting",
        "NetworkErrorLogging",
        "HttpsUpgrades",
        "MediaRouter",
        "OptimizationHints",
        "NetworkTimeServiceQuerying",
        "Translate",
    ),
    "--enable-features": (
        # Spares each request a hop between processes. Elsewhere that process has a sandbox to lose.
        *(["NetworkServiceInProcess2"] if sys.platform == "linux" else []),
        # Or a whole Chrome calls its maker's sign-in service.
        "SkipListAccountsWithoutGaiaCookies",
        # The guard never sees what speculation rules fetch. They have no switch, so their queue gets no room.
        "PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0"
        "/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
    ),
}
_COMPLAINT = re.compile(r"\[pid=\d+\]\[err\] (.+)")


def launch_choices(given: Mapping[str, Any], *, tuned: bool = True) -> list[dict[str, Any]]:
    """The launch options for each browser that is worth trying, the best first."""
    is_chosen = "channel" in given or "executable_path" in given
    paths = [] if is_chosen else installed_chromiums(windowed=not given.get("headless", True))
    choices = [{**given, "executable_path": path} for path in paths] or [{**given}]
    return [launch_options(choice, tuned=tuned) for choice in choices]


def launch_options(given: Mapping[str, Any], *, tuned: bool = True) -> dict[str, Any]:
    """Playwright's launch options: the user's, over ours."""
    own_flags = [*([_PORT_BOUND_COOKIES] if tuned else []), *given.get("args", ())]
    # Chromium heeds only the last list of features, so ours replace Playwright's, and the user's are joined.
    features = [f"{switch}={','.join(_features(switch, own_flags))}" for switch in _FEATURES]
    windowed, trusting = not given.get("headless", True), trusting_environment()
    is_chosen = "channel" in given or "executable_path" in given
    options = {
        **({} if is_chosen else {"executable_path": find_chromium(windowed=windowed)}),
        **({"env": {**os.environ, **trusting}} if trusting else {}),
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "handle_sigint": False,
        **given,
    }
    can_pace = sys.platform == "linux" and "headless" in Path(options.get("executable_path") or "").name
    flags = [*_FLAGS, *(_PACING if can_pace else ())] if tuned else []
    return {**options, "args": [*flags, *own_flags, *features]}


def _features(switch: str, own_flags: list[str]) -> list[str]:
    return [*_FEATURES[switch], *(flag.partition("=")[2] for flag in own_flags if flag.startswith(switch))]


def is_paced(options: Mapping[str, Any]) -> bool:
    return _PACING[0] in options.get("args", ())


def explain_failure(error: Exception) -> str:
    """One line on why the browser did not start, and what to do."""
    message = str(error)
    if "doesn't exist" in message:
        return "no Chromium found; to install one: python -m playwright install chromium-headless-shell"
    complaints = _COMPLAINT.findall(message)
    if "sandboxing failed" in message or any("sandbox" in line.lower() for line in complaints):
        return (
            "Chromium's sandbox cannot start here; allow user namespaces, or run without it: "
            """-s PLAYWRIGHT_LAUNCH_OPTIONS='{"chromium_sandbox": false}'"""
        )
    causes = [*complaints[-1:], *message.splitlines(), type(error).__name__]
    return f"the browser did not start: {causes[0]}"
