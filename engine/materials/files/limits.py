"""The limits on a file's size, and on the time and memory that reading it may take."""

from pathlib import PurePath

from engine.text.words import Refusal

MIB = 2**20
MOST_FILES = 10
LARGEST_FILE = 10 * MIB
LARGEST_UNPACKED = 50 * MIB
LONGEST_TEXT = 2_000_000
MOST_PAGES = 500

LARGEST_TABLE = 100 * MIB  # as a file, and as the characters of all its sheets
LARGEST_UNPACKED_TABLE = 1_024 * MIB
MOST_SHEETS = 50
MOST_TABLES = 12  # in one sheet or CSV file

MOST_IMAGES = 20
LONGEST_SIDE = 2_000  # pixels
LARGEST_IMAGE = MIB  # as it is stored and sent

SECONDS = 60
TABLE_SECONDS = 300
MEMORY = 2_048 * MIB
SMALL_FILE = 2 * MIB


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_table(name: str) -> bool:
    return suffix_of(name) in (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def check_size(name: str, size: int) -> None:
    limit = LARGEST_TABLE if is_table(name) else LARGEST_FILE
    if size > limit:
        raise Refusal("material.too_large", name=name, limit=limit // MIB)
