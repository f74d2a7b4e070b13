"""The sizes past which input is refused."""

from tenor.errors import InputError

MAX_FILE_BYTES = 4 * 2**30
MAX_CELL_CHARACTERS = 10_000_000
MAX_COLUMNS = 5_000
MAX_PARQUET_ROWS = 100_000_000
MAX_SHEET_CELLS = 100_000_000
MAX_JSON_DEPTH = 50

# Text packs about 4 to 1. A small file may pack better by chance; a large one does not.
MAX_PACKING_RATIO = 100
ALWAYS_UNPACKED_BYTES = 256 * 2**20


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_FILE_BYTES / 2**30:g} GiB, the limit for one file.\n"
            "Split it, and pass the parts or their folder."
        )


def check_unpacked_size(name: str, packed: int, unpacked: int) -> None:
    check_size(name, unpacked)
    if unpacked > max(ALWAYS_UNPACKED_BYTES, packed * MAX_PACKING_RATIO):
        raise InputError(
            f"{name} unpacks to more than {MAX_PACKING_RATIO} times its size, which is past the "
            "limit.\nIf it is a real table, pass it as an unpacked CSV file."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit.\n"
            "Keep the columns you need, with one record to a row."
        )


def cell_too_long(place: str) -> InputError:
    return InputError(
        f"{place} has a cell of more than {MAX_CELL_CHARACTERS:,} characters, which is the "
        "limit.\nSplit it into several records."
    )
