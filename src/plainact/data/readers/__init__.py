"""The reader registry. To add a format, write a module with a `Reader` and list it in `READERS`."""

from plainact.data.readers.convlab import ConvlabReader
from plainact.data.readers.delimited_text import DelimitedTextReader
from plainact.data.readers.json_records import JsonRecordsReader, ParquetReader
from plainact.data.readers.protocol import Reader
from plainact.data.readers.schema_guided import SchemaGuidedReader
from plainact.data.readers.transcript import TranscriptReader
from plainact.data.readers.whatsapp import WhatsAppReader
from plainact.data.readers.workbook import WorkbookReader

# The first reader that detects a file reads it, so specific formats precede general ones.
READERS: list[Reader] = [
    WorkbookReader(),
    ParquetReader(),
    ConvlabReader(),
    SchemaGuidedReader(),
    JsonRecordsReader(),
    WhatsAppReader(),
    TranscriptReader(),
    DelimitedTextReader(),  # detects every file
]
# In a directory or archive, only the files with these suffixes are offered to the readers.
LOG_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt", ".log", ".json", ".jsonl", ".ndjson", ".parquet")
