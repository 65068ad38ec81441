"""Certificates for servers on loopback."""

import datetime
import ssl
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

_PEM = serialization.Encoding.PEM


class Authority:
    """A root that nobody trusts, written to `file`."""

    def __init__(self, file):
        self.file = file
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name.from_rfc4514_string(f"CN={file.stem}")
        file.write_bytes(self._sign(self._name, self._key, x509.BasicConstraints(True, None)))

    def server(self):
        key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=site")
        names = x509.SubjectAlternativeName(
            [x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName("cdn.example")]
        )
        secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (chain := self.file.with_suffix(".server")).write_bytes(self._sign(name, key, names) + secret)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(chain)
        return context

    def _sign(self, subject, key, extension):
        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(self._name, subject, key.public_key(), serial, now - day, now + day)
        return builder.add_extension(extension, True).sign(self._key, hashes.SHA256()).public_bytes(_PEM)
