"""Builds mail for tests."""

import struct


def mail(body="Where is my card?", headers="", sender="ann@example.org", subject="Question"):
    head = f"From: {sender}\nTo: help@desk.example\nSubject: {subject}\n{headers}".strip()
    return head.encode() + b"\n\n" + (body if isinstance(body, bytes) else body.encode())


def multipart(subtype, *parts, boundary="cut"):
    """The header and the body of a multipart, whose parts are each a header and a body."""
    body = "".join(f"--{boundary}\n{header}\n\n{text}\n" for header, text in parts) + f"--{boundary}--\n"
    return f"Content-Type: multipart/{subtype}; boundary={boundary}", body


def outlook_file(properties):
    """A .msg file with these text properties, by id: a compound file ([MS-CFB]) of small streams."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    streams = {f"__substg1.0_{id_:04X}001F": text.encode("utf-16-le") for id_, text in properties.items()}
    listed = b"".join(struct.pack("<HHIQ", 0x1F, id_, 6, 0) for id_ in properties)
    unicode_is_on = struct.pack("<HHIQ", 3, 0x340D, 6, 0x40000)
    streams["__properties_version1.0"] = bytes(32) + listed + unicode_is_on

    def store(contents, size):
        """The contents in sectors of that size, the table that chains those, and where each content starts."""
        sectors, table, starts = b"", [], []
        for content in contents:
            count = -(-len(content) // size)
            starts.append(len(table))
            table += [*range(len(table) + 1, len(table) + count), end]
            sectors += content.ljust(count * size, b"\0")
        return sectors, table, starts

    def packed(table, length=128):
        return struct.pack(f"<{length}I", *table, *[free] * (length - len(table)))

    def entry(name, kind, sibling, child, start, size):
        return struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, sibling, child, start, size
        )

    small, small_table, starts = store(streams.values(), 64)
    directory = entry("Root Entry", 5, free, 1, 0, len(small))
    for number, (name, content) in enumerate(streams.items(), 1):
        directory += entry(
            name, 2, number + 1 if number < len(streams) else free, free, starts[number - 1], len(content)
        )
    sectors, table, (_, small_table_at, directory_at) = store([small, packed(small_table), directory], 512)
    fields = (0x3E, 3, 0xFFFE, 9, 6, 0, 1, directory_at, 0, 4096, small_table_at, 1, end, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x9I", *fields) + packed([len(table)], 109)
    return header + sectors + packed([*table, 0xFFFFFFFD])
