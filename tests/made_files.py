"""Files that tests make in memory, and reading them with no server."""

import io
import struct
import zipfile

from mcp_local_semantics.server.files.file import File
from mcp_local_semantics.server.items.reading import ATTACHMENT_LEVELS, content_of, read_document
from mcp_local_semantics.server.readers.content import ReadOptions


def file_of(name, data):
    """`name` may be only an ending."""
    data = data if isinstance(data, bytes) else data.encode()
    name = f"file{name}" if name.startswith(".") else name
    return File(name, name, "", (len(data), 0, 0, 0), named=True, content=data)


def content_of_bytes(name, data):
    return content_of(file_of(name, data), ReadOptions(), attachment_levels=ATTACHMENT_LEVELS)


def document_of_bytes(name, data, **options):
    return read_document(file_of(name, data), ReadOptions(**options))


def printed(name, data):
    return content_of_bytes(name, data).printed()


def saved(save):
    data = io.BytesIO()
    save(data)
    return data.getvalue()


def zipped(members):
    def save(data):
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(save)


SECTOR = 512
MINI_SECTOR = 64
END_OF_CHAIN = -2
FREE = -1


def compound_file(tree):
    """A compound file of [MS-CFB], under 64 kB, from nested dictionaries whose leaves are bytes under 4 kB."""
    entries = []
    mini_stream = bytearray()
    mini_table = []

    def add(name, value, sibling):
        """Each entry has the one before it as its sibling, which is a valid if unbalanced tree."""
        entry = {"name": name, "sibling": sibling, "type": 1, "child": FREE, "start": END_OF_CHAIN, "size": 0}
        index = len(entries)
        entries.append(entry)
        if isinstance(value, dict):
            for child_name, child in value.items():
                entry["child"] = add(child_name, child, entry["child"])
        else:
            entry.update(type=2, size=len(value), start=chain(mini_table, mini_stream, value, MINI_SECTOR))
        return index

    add("Root Entry", tree, FREE)
    table = [-3]
    sectors = bytearray()
    entries[0].update(type=5, size=len(mini_stream), start=chain(table, sectors, mini_stream, SECTOR))
    mini_table_start = chain(table, sectors, numbers(mini_table), SECTOR)
    mini_table_sectors = len(table) - mini_table_start
    directory_start = chain(table, sectors, b"".join(map(directory_entry, entries)), SECTOR)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + struct.pack("<5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += numbers([0, 1, directory_start, 0, 4096, mini_table_start, mini_table_sectors, END_OF_CHAIN, 0, 0])
    return header.ljust(SECTOR, b"\xff") + numbers(table).ljust(SECTOR, b"\xff") + bytes(sectors)


def chain(table, sectors, data, size):
    """Add data in sectors, each of which names the next. Returns the first."""
    start = len(table)
    count = -(-len(data) // size)
    if not count:
        return END_OF_CHAIN
    table += [*range(start + 1, start + count), END_OF_CHAIN]
    sectors += data.ljust(count * size, b"\0")
    return start


def numbers(values):
    return struct.pack(f"<{len(values)}i", *values)


def directory_entry(entry):
    name = (entry["name"] + "\0").encode("utf-16-le")
    links = (entry["sibling"], FREE, entry["child"])
    return struct.pack("<64sHBB3i36xiQ", name, len(name), entry["type"], 1, *links, entry["start"], entry["size"])
