"""The reader's accuracy beside trafilatura's, its speed and its scaling: python -m benchmarks.reading --pages FOLDER.

The folder holds saved pages, and an expected.jsonl with one line of labels for each.
"""

import argparse
import copy
import json
import statistics
import time
from collections import defaultdict
from pathlib import Path

import lxml.html
import trafilatura
from w3lib.encoding import html_to_unicode

from voiced.reading.document import Document
from voiced.reading.read import read
from voiced.reading.words import squeezed

# trafilatura offers no document numbers, list items or tables, so the two are compared on these alone.
COMMON_FIELDS = ("title", "date", "body")


def with_voiced(body, url):
    return read(body, "text/html", url)


def with_trafilatura(body, url):
    found = trafilatura.bare_extraction(body, url=url, with_metadata=True)
    if not found:
        return Document()
    return Document(title=found.title or "", issuer=found.author, published_at=found.date, text=found.text or "")


def marks(found, label):
    """Whether each field that the page has a label for is right. Where the label is null, so must the field be."""
    text = squeezed(found.text)
    yield "title", squeezed(found.title) == squeezed(label["title"])
    yield "date", found.published_at == label["published"]
    yield "number", found.doc_number == label["doc_number"]
    if label["body_phrase"]:
        yield "body", squeezed(label["body_phrase"]) in text and squeezed(label["boilerplate_phrase"]) not in text
    if "item_count" in label:
        titles = [item.title for item in found.items]
        yield "list items", len(titles) == label["item_count"] and titles[0] == label["first_item"]
    else:
        yield "no false list", not found.items
    if label["issuer"]:
        yield "issuer", label["issuer"] in (found.issuer or "")
    if "table_rows" in label:
        yield "table", any(len(table) - 1 == label["table_rows"] for table in found.tables)
    yield "error page", bool(found.problem) == (label["kind"] == "error")


def milliseconds(reader, body, url, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        reader(body, url)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def enlarged(body, times):
    """The page with everything in its body repeated."""
    parser = lxml.html.HTMLParser(encoding="utf-8")
    root = lxml.html.document_fromstring(html_to_unicode("", body)[1].encode(), parser)
    root.body.extend([copy.deepcopy(child) for _ in range(times - 1) for child in root.body])
    return lxml.html.tostring(root, encoding="unicode").encode("utf-8-sig")


def report(name, reader, pages):
    results, missed = defaultdict(list), []
    for label, body, url in pages:
        for field, is_right in marks(reader(body, url), label):
            results[field].append(is_right)
            missed += [] if is_right else [f"{label['file']} ({field})"]
    print(name)
    for field, right in results.items():
        print(f"  {field}: {sum(right)} of {len(right)}")
    common = [is_right for field in COMMON_FIELDS for is_right in results[field]]
    print(f"  {', '.join(COMMON_FIELDS)} together: {sum(common)} of {len(common)}")
    times = [milliseconds(reader, body, url) for _, body, url in pages]
    print(f"  a page: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")
    growth = [
        milliseconds(reader, enlarged(body, 10), url, 3) / milliseconds(reader, enlarged(body, 1), url, 3)
        for _, body, url in pages
    ]
    print(f"  ten times the page: median {statistics.median(growth):.1f} times as long, worst {max(growth):.1f}")
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=Path, required=True, metavar="FOLDER")
    folder = parser.parse_args().pages
    labels = map(json.loads, (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines())
    pages = [
        (label, (folder / label["file"]).read_bytes(), label["url"] or f"https://{label['site']}/") for label in labels
    ]
    print("  missed:", ", ".join(report("voiced", with_voiced, pages)) or "nothing")
    report("trafilatura alone", with_trafilatura, pages)


if __name__ == "__main__":
    main()
