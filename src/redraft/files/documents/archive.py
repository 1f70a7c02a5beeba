"""The ZIP archive that a Word file or a workbook is."""

import io
import zipfile

from redraft.core.errors import UsageError
from redraft.files.documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES


def members(data: bytes, name: str) -> list[str]:
    """Lists the files in a ZIP archive, and refuses one that is too large once unpacked or is Strict Open
    XML.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        found = archive.infolist()
        if _is_strict(archive):
            raise UsageError(
                f"{name} is saved as Strict Open XML, which cannot be read. In Word or Excel, choose "
                "Save As, then Word Document (.docx) or Excel Workbook (.xlsx)."
            )
    markup = sum(member.file_size for member in found if member.filename.endswith((".xml", ".rels")))
    if markup > MAX_MARKUP_BYTES or sum(member.file_size for member in found) > 2 * MAX_FILE_BYTES:
        raise UsageError(
            f"{name} is too large once unpacked: the limit is {MAX_MARKUP_BYTES // 10**6} MB of markup. "
            "Save it as text."
        )
    return [member.filename for member in found]


def _is_strict(archive: zipfile.ZipFile) -> bool:
    if "_rels/.rels" not in archive.namelist():
        return False
    with archive.open("_rels/.rels") as relations:
        return b"purl.oclc.org/ooxml/officeDocument/relationships/officeDocument" in relations.read(100_000)
