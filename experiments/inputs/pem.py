"""The certificates of a PEM bundle."""

import base64
import re

SUFFIXES = (".pem", ".crt", ".cer", ".crl")

_BOUNDARY = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ]{1,40})-----")
_DER_SEQUENCE = b"\x30"
_CRL_REFUSAL = (
    "it holds a certificate revocation list, which is not supported; list its serial numbers in a text file"
)


def has_blocks(text: str) -> bool:
    return _BOUNDARY.search(text) is not None


def read_certificates(text: str) -> list[bytes]:
    """Return each certificate as DER, passing over comments and other blocks, such as a private key."""
    certificates = []
    boundaries = _BOUNDARY.finditer(text)
    for number, begin in enumerate(boundaries, 1):
        label, end = begin[2], next(boundaries, None)
        if begin[1] != "BEGIN" or end is None or end.groups() != ("END", label):
            raise ValueError(f"PEM block {number} is damaged: its BEGIN or END line is missing")
        if label.endswith("CRL"):
            raise ValueError(_CRL_REFUSAL)
        if label == "CERTIFICATE":
            certificates.append(_decode_certificate(text[begin.end() : end.start()], number))
        elif label.endswith("CERTIFICATE"):
            raise ValueError(f"PEM block {number} is a {label}; rewrite it with `openssl x509`")
    if not certificates:
        raise ValueError("it holds no PEM certificate (no BEGIN CERTIFICATE line)")
    return certificates


def refuse_binary_crl(data: bytes) -> None:
    """Name a DER revocation list for what it is, where it would otherwise be called binary."""
    if not data.startswith(_DER_SEQUENCE):
        return
    from cryptography import x509

    try:
        x509.load_der_x509_crl(data)
    except (ValueError, x509.InvalidVersion):
        return
    raise ValueError(_CRL_REFUSAL)


def _decode_certificate(body: str, number: int) -> bytes:
    try:
        der = base64.b64decode("".join(body.split()), validate=True)
    except ValueError as error:
        raise ValueError(f"PEM block {number} is damaged: it is not valid base64") from error
    # Only the envelope is checked: trust stores hold roots that a strict X.509 parser objects to.
    if not _is_one_sequence(der):
        raise ValueError(f"PEM block {number} is damaged: it is not one whole certificate")
    return der


def _is_one_sequence(der: bytes) -> bool:
    """Whether this is a DER SEQUENCE whose long-form length, as any certificate has, covers all of it."""
    if len(der) < 2 or not der.startswith(_DER_SEQUENCE) or der[1] <= 0x80:
        return False
    start = 2 + der[1] - 0x80
    return int.from_bytes(der[2:start]) == len(der) - start
