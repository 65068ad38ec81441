"""Has Chromium on Linux trust the certificates that the user has added for OpenSSL, and so for Scrapy.

Chromium reads no such file, only an NSS database under $HOME. It gets a home of its own that holds one.
"""

import ctypes
import hashlib
import logging
import os
import re
import sys
from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import certifi
from platformdirs import user_cache_dir, user_cache_path, user_config_dir

logger = logging.getLogger(__name__)

# Where an administrator adds a certificate, on Debian and on Red Hat.
_ADDED = ("/usr/local/share/ca-certificates", "/etc/pki/ca-trust/source/anchors")
_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----([\w\s+/=]+)-----END")
_DATABASE = ".pki/nssdb"


@cache
def trusting_environment() -> dict[str, str]:
    """The variables to start Chromium with; none if the user has added no certificate."""
    places = [os.environ.get("SSL_CERT_FILE"), *os.environ.get("SSL_CERT_DIR", "").split(os.pathsep), *_ADDED]
    added = _certificates(filter(None, places)) if sys.platform == "linux" else set()
    if not added or not (added := added - _certificates([certifi.where()])):
        return {}
    home = user_cache_path("jslinks") / "trust" / hashlib.sha256(b"".join(sorted(added))).hexdigest()[:16]
    try:
        if not home.exists():
            _make_home(home, added)
    except OSError as error:
        logger.warning("The browser will not trust the certificates that were added for OpenSSL: %s", error)
        return {}
    return {
        "XDG_CACHE_HOME": user_cache_dir(),
        "XDG_CONFIG_HOME": user_config_dir(),
        "XAUTHORITY": os.environ.get("XAUTHORITY", str(Path.home() / ".Xauthority")),
        "HOME": str(home),
    }


def _certificates(places: Iterable[str]) -> set[bytes]:
    found: set[bytes] = set()
    for place in map(Path, places):
        for file in (place, *place.rglob("*")):
            with suppress(OSError, ValueError):
                found.update(map(b64decode, _PEM.findall(file.read_bytes())))
    return found


def _make_home(home: Path, certificates: set[bytes]) -> None:
    home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=home.parent) as scratch:
        draft = Path(scratch, "home")
        (draft / _DATABASE).mkdir(parents=True)
        _write_database(draft / _DATABASE, certificates)
        with suppress(OSError):  # another crawl has made it meanwhile
            draft.rename(home)


class _Item(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("data", ctypes.c_char_p), ("len", ctypes.c_uint))


def _write_database(folder: Path, certificates: set[bytes]) -> None:
    """What `certutil -A -t CP,,` does. That tool is seldom installed, and Chromium brings the library."""
    nss, pointer = ctypes.CDLL("libnss3.so"), ctypes.c_void_p
    for function in (nss.PK11_GetInternalKeySlot, nss.CERT_GetDefaultCertDB, nss.CERT_NewTempCertificate):
        function.restype = pointer
    if nss.NSS_InitReadWrite(b"sql:" + bytes(folder)):
        raise OSError(f"NSS cannot make a database in {folder}")
    slot, database = pointer(nss.PK11_GetInternalKeySlot()), pointer(nss.CERT_GetDefaultCertDB())
    nss.PK11_InitPin(slot, None, b"")
    trust = (ctypes.c_uint * 3)()
    nss.CERT_DecodeTrustString(trust, b"CP,,")
    for number, der in enumerate(certificates):
        item = _Item(0, der, len(der))
        if parsed := pointer(nss.CERT_NewTempCertificate(database, ctypes.byref(item), None, 0, 1)):
            nss.PK11_ImportCert(slot, parsed, ctypes.c_ulong(0), b"added %d" % number, 0)
            nss.CERT_ChangeCertTrust(database, parsed, trust)
            nss.CERT_DestroyCertificate(parsed)
    nss.PK11_FreeSlot(slot)
    nss.NSS_Shutdown()
