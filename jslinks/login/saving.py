"""Writes the login file."""

import json
import os
import tempfile
from pathlib import Path

from jslinks.errors import InputError
from jslinks.login.form import SignInError
from jslinks.login.signin import SignedIn
from jslinks.login.signs import address, names_sign_in
from jslinks.login.state import FORMAT_VERSION, NOTE
from jslinks.model.urls import normalise, origin
from jslinks.policy.scope import Scope


def check_savable(path: Path) -> None:
    """Raise InputError if the file cannot be written. Called before anyone types a password."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a plain file")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def save_login(path: Path, signed_in: SignedIn, url: str) -> str | None:
    """Return the page that the site showed after signing in, if it is fit to be asked for again."""
    first, last = (normalise(page) or "" for page in (signed_in.first_page, signed_in.last_page))
    # A session with another site, such as an identity provider, is of no use to a crawl.
    own = Scope("domain", filter(origin, (url, last))).is_internal
    cookies = [entry for entry in signed_in.state["cookies"] if own(f"http://{entry['domain'].lstrip('.')}")]
    origins = [entry for entry in signed_in.state["origins"] if own(entry["origin"])]
    if not (cookies or origins):
        raise SignInError(f"{origin(url)} left no cookie and nothing in local storage, so nothing was saved")
    # A query may hold a one-time code.
    landing_page = last if last and last == address(last) and not names_sign_in(last) else None
    note = {
        "version": FORMAT_VERSION,
        "sign_in_page": address(first) if names_sign_in(first) else None,
        "landing_page": landing_page,
    }
    try:
        _write_privately(path, json.dumps({"cookies": cookies, "origins": origins, NOTE: note}, indent=2))
    except OSError as error:
        raise SignInError(f"cannot write {path}: {error.strerror}") from None
    return landing_page


def _write_privately(path: Path, text: str) -> None:
    """Replace the file in one step, with one that only its owner has ever been able to read."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(text)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
